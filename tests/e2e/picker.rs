//! The window of pets and galleries, worked as a user would.

use std::fs;
use std::path::Path;

use deskimp_core::model::geometry::{Point, Rect};
use testkit::desktop::{Desk, TINT, WindowUnderTest, stays, until, wait_for};
use testkit::fake_gallery::{self, FakeReply, GalleryServer, PETDEX_INDEX};
use testkit::screen::Screen;
use testkit::test_pet;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ClientMessageEvent, ConnectionExt, EventMask, PropMode, SELECTION_NOTIFY_EVENT,
    SelectionNotifyEvent,
};
use x11rb::wrapper::ConnectionExt as _;

crate::run_on!(x11_cpu, x11, "cpu":
    a_click_switches_the_pet_and_the_mark_follows_other_changes,
    the_keyboard_alone_finds_and_chooses_among_many,
    a_tile_moves_and_the_large_picture_plays_and_gazes,
    broken_pets_say_why_and_are_fixed,
    a_pet_is_opened_and_removed,
    a_dropped_zip_is_installed_and_asks_before_replacing,
    a_dropped_collection_is_chosen_from,
    a_gallerys_pet_is_previewed_installed_and_used,
    a_download_is_cancelled,
    galleries_that_are_down_say_so_and_are_tried_again,
);

fn add(desk: &Desk, name: &str, tint: u8) {
    let manifest = format!(r#"{{"displayName": "{name}", "spritesheetPath": "spritesheet.png"}}"#);
    let folder = desk.home.pet(&name.to_lowercase());
    test_pet::write(&folder, &manifest, &test_pet::sheet((48, 52), 8, 9, tint));
}

#[track_caller]
fn wait_until_marked(window: &WindowUnderTest, name: &str) {
    wait_for(&format!("{name} is marked"), || window.wait_for(name).checked);
}

#[track_caller]
fn wait_for_focus(window: &WindowUnderTest, name: &str) {
    wait_for(&format!("{name} has the focus"), || window.wait_for(name).focused);
}

/// Where a tile shows its pet.
fn picture(window: &WindowUnderTest, name: &str) -> Rect {
    let tile = window.wait_for(name).area;
    Rect::new(tile.center().x - 4, tile.y + 70, 8, 8)
}

#[track_caller]
fn assert_all_are_named(window: &WindowUnderTest) {
    assert_eq!(window.unnamed(), []);
}

fn a_click_switches_the_pet_and_the_mark_follows_other_changes(mut desk: Desk) {
    desk.start();
    let window = desk.open(&["pets"]);
    wait_until_marked(&window, "swatch");
    add(&desk, "玲玲", 90);
    desk.click_on(&window, "玲玲");
    desk.wait_for_tint(90);
    wait_until_marked(&window, "玲玲");
    assert_all_are_named(&window);

    desk.home.run(&["use", "swatch"]);
    wait_until_marked(&window, "swatch");
    desk.click_on(&window, "Mini");
    wait_until_marked(&window, "Mini");
    assert_eq!(desk.home.json("status")["mini"], true);
    desk.click_on(&window, "swatch");
    desk.wait_for_tint(TINT);
    wait_until_marked(&window, "swatch");
}

fn the_keyboard_alone_finds_and_chooses_among_many(mut desk: Desk) {
    desk.start();
    (0..60).for_each(|number| add(&desk, &format!("Zed{number:02}"), 100 + number));
    let mut window = desk.open(&["pets"]);
    wait_for_focus(&window, "swatch");
    assert_eq!(window.find("Zed59"), None, "only the tiles in sight are made");

    desk.xdotool("key End Left");
    wait_for_focus(&window, "Zed58");
    desk.xdotool("key Return");
    desk.wait_for_tint(158);

    desk.type_text("zed07");
    window.wait_for("1 pet");
    desk.xdotool("key Return");
    desk.wait_for_tint(107);
    desk.xdotool("key Escape");
    window.wait_for("Zed08");
    wait_for_focus(&window, "Zed07");
    desk.tab_to(&window, "Remove");

    desk.type_text("nobody");
    window.wait_for("No pet matches");
    desk.xdotool("key ctrl+w");
    assert_eq!(window.exit_code(), Some(0), "{}", window.log());
}

fn a_tile_moves_and_the_large_picture_plays_and_gazes(desk: Desk) {
    test_pet::write_v2(&desk.home.pet("swatch"), TINT);
    desk.home.configure("reduced_motion = true\n");
    let window = desk.open(&["pets"]);
    let tile = picture(&window, "swatch");
    let still = || desk.cell_in(tile) == Some((0, 0, TINT));
    wait_for("the tile shows its pet", still);
    desk.point_at(tile.center());
    stays("reduced motion holds the tile still", still);
    desk.home.configure("reduced_motion = false\n");
    desk.wait_for_row(tile, 3);

    let middle = window.wait_for("Working").area;
    let stage = Rect::new(middle.center().x - 4, window.wait_for("Search pets").area.y + 122, 8, 8);
    desk.click_on(&window, "Failed");
    desk.wait_for_row(stage, 5);
    // It lets go of a pointer that has stopped, so the pointer keeps moving.
    let mut nudges = [0, 1].into_iter().cycle();
    wait_for("it looks to the right", || {
        desk.point_at(stage.center() + Point::new(120 + nudges.next().unwrap(), 0));
        desk.cell_in(stage) == Some((4, 9, TINT))
    });
}

fn broken_pets_say_why_and_are_fixed(desk: Desk) {
    add(&desk, "Pip", 90);
    let window = desk.open(&["pets"]);
    wait_until_marked(&window, "Pip");
    let sheet = desk.home.pet("pip/spritesheet.png");
    let whole = fs::read(&sheet).unwrap();
    fs::write(&sheet, &whole[..whole.len() / 2]).unwrap();
    assert!(window.wait_for_text("the file is cut short").name.contains("Download it again"));
    assert_eq!(window.find("Fix"), None);

    // Damage in the middle shows only once the tile's picture is decoded.
    let mut damaged = whole.clone();
    damaged[100..200].fill(0);
    fs::write(&sheet, damaged).unwrap();
    window.wait_for_text("the image is damaged");

    fs::write(&sheet, whole).unwrap();
    desk.home.write(".codex/pets/pip/pet.json", "\u{feff}{\"displayName\": \"Pip\"}");
    window.wait_for_text("byte order mark");
    desk.click_on(&window, "Fix");
    window.wait_for_text("Fixed Pip.");
    window.wait_until_gone("Fix");
    assert!(fs::read(desk.home.pet("pip/pet.json")).unwrap().starts_with(b"{"));

    desk.home.write(".codex/pets/boxed.zip", fake_gallery::zip());
    desk.click_on(&window, "boxed.zip");
    window.wait_for_text("still zipped");
    desk.click_on(&window, "Fix");
    window.wait_for("Served");
    window.wait_until_gone("boxed.zip");
    assert!(desk.home.pet("boxed/pet.json").is_file());
}

fn a_pet_is_opened_and_removed(mut desk: Desk) {
    desk.record_what_is_opened();
    add(&desk, "Pip", 90);
    let window = desk.open(&["pets"]);
    desk.click_on(&window, "Pip");
    window.wait_for_text("Pip will show when you start deskimp");
    assert!(desk.home.settings().contains("pet = \"pip\""));
    desk.click_on(&window, "Open folder");
    desk.wait_until_opened(desk.home.pet("pip").to_str().unwrap());

    desk.click_on(&window, "Remove");
    wait_for_focus(&window, "Cancel");
    assert_all_are_named(&window);
    desk.xdotool("key Return");
    wait_for_focus(&window, "Pip");
    assert!(desk.home.pet("pip").exists());

    desk.xdotool("key Delete");
    desk.click_on(&window, "Move to trash");
    window.wait_until_gone("Pip");
    assert!(desk.home.path(".local/share/Trash/files/pip/pet.json").is_file());
}

pub fn drop_on_focused_window(desk: &Desk, file: &Path) {
    drop_several(desk, &[file]);
}

/// Plays a file manager's part in X11's drag and drop.
fn drop_several(desk: &Desk, files: &[&Path]) {
    let screen = Screen::connect(desk.home.variable("DISPLAY"));
    let (x, target) = (&screen.x, desk.focus());
    let source = screen.create_window(Rect::new(0, 0, 1, 1));
    let (list, now) = (screen.atom("text/uri-list"), x11rb::CURRENT_TIME);
    x.set_selection_owner(source, screen.atom("XdndSelection"), now).unwrap();
    let send = |kind: &str, data: [u32; 5]| {
        let message = ClientMessageEvent::new(32, target, screen.atom(kind), data);
        x.send_event(false, target, EventMask::NO_EVENT, message).unwrap().check().unwrap();
    };
    send("XdndEnter", [source, 5 << 24, list, 0, 0]);
    send("XdndPosition", [source, 0, 640 << 16 | 400, now, screen.atom("XdndActionCopy")]);
    let request = until("the window asks for the file", || match x.poll_for_event().unwrap() {
        Some(Event::SelectionRequest(request)) => Some(request),
        _ => None,
    });
    let address: String =
        files.iter().map(|file| format!("file://{}\r\n", file.display())).collect();
    let property = request.property;
    x.change_property8(PropMode::REPLACE, target, property, list, address.as_bytes()).unwrap();
    let answer = SelectionNotifyEvent {
        response_type: SELECTION_NOTIFY_EVENT,
        sequence: 0,
        time: request.time,
        requestor: target,
        selection: request.selection,
        target: list,
        property,
    };
    x.send_event(false, target, EventMask::NO_EVENT, answer).unwrap();
    send("XdndDrop", [source, 0, now, 0, 0]);
    let finished = screen.atom("XdndFinished");
    wait_for(
        "the window has taken it",
        || matches!(x.poll_for_event().unwrap(), Some(Event::ClientMessage(it)) if it.type_ == finished),
    );
}

fn a_dropped_zip_is_installed_and_asks_before_replacing(desk: Desk) {
    desk.home.write("pip.zip", fake_gallery::zip());
    desk.home.write("notes.txt", "not a pet");
    let window = desk.open(&["pets"]);
    window.wait_for("Find more pets");
    drop_on_focused_window(&desk, &desk.home.path("notes.txt"));
    window.wait_for_text("neither a zip nor an image");
    drop_on_focused_window(&desk, &desk.home.path("pip.zip"));
    window.wait_for_text("Installed pip.");
    window.wait_for("Served");

    drop_on_focused_window(&desk, &desk.home.path("pip.zip"));
    desk.click_on(&window, "Keep both");
    window.wait_for_text("Installed pip-2.");

    let sheet = test_pet::sheet((48, 52), 8, 9, 90);
    test_pet::write(&desk.home.path("pip"), r#"{"displayName": "New"}"#, &sheet);
    drop_on_focused_window(&desk, &desk.home.path("pip"));
    window.wait_for("You already have pip");
    assert!(fs::read_to_string(desk.home.pet("pip/pet.json")).unwrap().contains("Served"));
    desk.click_on(&window, "Replace");
    window.wait_for("New");
}

fn a_dropped_collection_is_chosen_from(desk: Desk) {
    for (name, tint) in [("ant", 60), ("bee", 70), ("cow", 80), ("dog", 90)] {
        let manifest = format!(r#"{{"id": "{name}", "displayName": "The {name}"}}"#);
        let folder = desk.home.path(&format!("farm-main/art-{tint}"));
        test_pet::write(&folder, &manifest, &test_pet::sheet((48, 52), 8, 9, tint));
    }
    desk.home.write("farm-main/art-90/spritesheet.png", "damaged");
    add(&desk, "Cow", 10);
    let window = desk.open(&["pets"]);
    window.wait_for("Cow");
    drop_on_focused_window(&desk, &desk.home.path("farm-main"));
    window.wait_for("farm-main holds 4 pets");
    wait_for_focus(&window, "ant");
    assert_all_are_named(&window);
    wait_for("a row shows its pet", || {
        let row = window.wait_for("bee").area;
        desk.cell_in(Rect::new(row.x + 66, row.center().y, 4, 4)) == Some((0, 0, 70))
    });
    desk.xdotool("key Tab");
    wait_for_focus(&window, "bee");
    desk.xdotool("key space");
    wait_until_marked(&window, "bee");
    desk.click_on(&window, "Install 1 pet");
    window.wait_for_text("Installed bee.");
    assert!(!desk.home.pet("ant").exists());

    drop_on_focused_window(&desk, &desk.home.path("farm-main"));
    desk.click_on(&window, "Install all");
    window.wait_for_text("Installed 1 pet. You had 1 pet already. Could not install dog.");
    desk.click_on(&window, "Keep both");
    window.wait_for("The cow");
    assert!(desk.home.pet("ant").is_dir() && desk.home.pet("cow-2").is_dir());

    desk.home.write("pip.zip", fake_gallery::zip());
    desk.home.write("notes.txt", "not a pet");
    let [text, zip, dog] =
        ["notes.txt", "pip.zip", "farm-main/art-90"].map(|it| desk.home.path(it));
    drop_several(&desk, &[&text, &zip, &dog]);
    window.wait_for("Served");
    wait_for("both failures show", || window.wait_for_text("notes.txt").name.contains("art-90"));
}

fn a_gallerys_pet_is_previewed_installed_and_used(mut desk: Desk) {
    let server = GalleryServer::start();
    let crowd: Vec<_> = (0..60).map(|number| format!("pup{number:02}")).collect();
    server.stock_petdex(&crowd.iter().map(String::as_str).collect::<Vec<_>>());
    server.serve("/assets/pets/pup02/thumb.webp", FakeReply::status(404));
    server.stock_codex_pets(&["cat"]);
    server.stock_codexpet(&["rei--cy"]);
    desk.home.configure(&server.settings());
    desk.start();
    let window = desk.open(&["pets"]);
    window.wait_for("swatch");
    stays("the network is left alone", || server.take_requests().is_empty());

    desk.click_on(&window, "Galleries");
    window.wait_for("62 pets");
    for tile in ["PUP01", "PUP02"] {
        wait_for("a preview shows", || desk.cell_in(picture(&window, tile)) == Some((0, 0, 0)));
    }
    // Only a tile that has no thumbnail needs its sheet.
    let requests = server.take_requests().concat();
    assert!(requests.contains("pup01/thumb.webp") && requests.contains("pup02/sprite.png"));
    assert!(!requests.contains("pup01/sprite.png") && !requests.contains("pup59"));
    assert_all_are_named(&window);

    desk.type_text(&server.url("/codexpet/pets/rei--cy"));
    window.wait_for("1 pet");
    assert!(window.wait_for_text("Licence: CC BY-NC 4.0").name.contains("By Cy"));
    desk.click_on(&window, "Install REI");
    window.wait_for_text("Installed rei--cy.");
    desk.click_on(&window, "Use REI");
    desk.wait_for_tint(0);
    assert_eq!(desk.home.json("status")["pet"], "rei--cy");
}

fn a_download_is_cancelled(desk: Desk) {
    let server = GalleryServer::start();
    server.stock_codex_pets(&["cat"]);
    let path = "/codex-pets/api/pets/cat/download";
    let half = [&b"HTTP/1.1 200 X\r\nContent-Length: 8192\r\n\r\n"[..], &[0; 4096]].concat();
    server.serve(path, FakeReply::Stall(half));
    desk.home.configure(&server.settings());
    let window = desk.open(&["pets", "--page", "galleries"]);
    wait_for_focus(&window, "CAT");
    window.wait_for_text("petdex can't be reached, so its pets are left out");
    desk.xdotool("key Return");
    window.wait_for("4 KB so far");
    desk.click_on(&window, "Cancel CAT");
    window.wait_for("Install CAT");
    assert!(!desk.home.pet("cat").exists());

    server.serve(path, FakeReply::status(500));
    desk.click_on(&window, "Install CAT");
    window.wait_for_text("the server answered 500");
}

fn galleries_that_are_down_say_so_and_are_tried_again(desk: Desk) {
    let window = desk.open(&["pets", "--page", "galleries"]);
    window.wait_for("No gallery is turned on");

    // Nothing answers here, as when offline.
    let server = GalleryServer::start();
    server.serve(PETDEX_INDEX, FakeReply::Raw(Vec::new()));
    desk.home.configure(&format!("gallery_petdex = '{}'\n", server.url("/petdex")));
    window.wait_for("The galleries can't be reached");
    assert_all_are_named(&window);

    server.stock_petdex(&["pip"]);
    server.serve("/assets/pets/pip/thumb.webp", FakeReply::status(500));
    desk.click_on(&window, "Try again");
    window.wait_for("Install PIP");
    window.wait_for("Some previews failed");

    server.stock_petdex(&["pip"]);
    desk.click_on(&window, "Try again");
    window.wait_until_gone("Try again");
}
