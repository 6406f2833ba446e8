//! The picker's Create page, with a stand-in for Codex.

use std::fs;
use std::thread::sleep;
use std::time::{Duration, Instant};

use deskimp_core::model::geometry::Rect;
use testkit::desktop::{Desk, WindowUnderTest, wait_for};
use testkit::fake_artist::{FakeArtist, Outcome, picture};
use testkit::strips::STRIPS;

use crate::picker::drop_on_focused_window;

crate::once!(
    a_described_pet_is_drawn_resumed_and_installed,
    dropped_strips_make_a_pet_without_codex
);

fn open(desk: &Desk) -> WindowUnderTest {
    desk.open(&["pets", "--page", "create"])
}

fn drop_picture(desk: &Desk, file: &str, subject: &str) {
    desk.home.write(file, picture(subject));
    drop_on_focused_window(desk, &desk.home.path(file));
}

/// Waits for words that come after pictures are judged or hatched, which is slow in a debug build.
#[track_caller]
fn wait_long_for(window: &WindowUnderTest, words: &str) {
    let start = Instant::now();
    while !window.controls().iter().any(|control| control.name.contains(words)) {
        assert!(start.elapsed() < Duration::from_secs(180), "gave up waiting for {words:?}");
        sleep(Duration::from_millis(200));
    }
}

#[track_caller]
fn wait_until_ready(window: &WindowUnderTest, titles: &[&str]) {
    for title in titles {
        wait_long_for(window, &format!("{title}: Ready"));
    }
}

fn a_described_pet_is_drawn_resumed_and_installed(mut desk: Desk) {
    let artist = FakeArtist::install(&mut desk.home);
    artist.plan("waving", &[Outcome::Draw("failed"), Outcome::Hold]);
    artist.plan("look-row-9", &[Outcome::Limit, Outcome::Hold, Outcome::Hold]);
    desk.start();
    let state = || desk.home.json("status")["activities"][0]["state"].take();
    let mut window = open(&desk);
    window.wait_for_text("Spends 12 pictures");
    wait_for("the description has the focus", || window.wait_for("Description").focused);
    desk.type_text("a quick fox in a scarf");
    drop_picture(&desk, "photo.png", "character");
    window.wait_for("Remove picture 1");
    assert_eq!((window.unnamed(), artist.orders("").len()), (vec![], 0));

    desk.click_on(&window, "Draw it");
    desk.click_on(&window, "What should change");
    wait_for("the pet asks", || state() == "waiting");
    desk.type_text("redder");
    desk.xdotool("key Return");
    wait_for("it is redrawn", || artist.orders("").len() == 2);
    let redraw = &artist.orders("character")[1];
    assert!(redraw.prompt.contains("a quick fox in a scarf") && redraw.prompt.contains("redder"));
    assert_eq!(redraw.references.len(), 2);
    wait_for("the new one shows", || {
        window.find("What should change").is_some_and(|field| field.text.is_empty())
    });
    desk.click_on(&window, "Keep it");
    wait_until_ready(&window, &["Idle", "Run left", "Failed", "Working", "Done"]);
    window.wait_for("Waving: Trying again…");
    wait_for("the pet works", || state() == "working");
    let tile = window.wait_for("Run right: Ready").area;
    let middle = Rect::new(tile.center().x - 40, tile.y + 30, 80, 80);
    let first = desk.screen.pixels(middle);
    wait_for("the row plays", || desk.screen.pixels(middle) != first);

    wait_for("waving is held", || artist.orders("waving").len() == 2);
    artist.release();
    wait_long_for(&window, "usage limit is reached");
    wait_long_for(&window, "It has hatched!");
    desk.click_on(&window, "Draw 2 more");
    wait_for("the gaze is held", || artist.orders("look-row-9").len() == 2);
    desk.click_on(&window, "Stop");
    wait_for("Codex has ended", || !artist.is_running());
    desk.click_on(&window, "Draw 2 more");
    wait_for("the gaze is held", || artist.orders("look-row-9").len() == 3);
    desk.xdotool("key ctrl+w");
    assert_eq!(window.exit_code(), Some(0), "{}", window.log());
    wait_for("Codex has ended", || !artist.is_running());

    let window = open(&desk);
    wait_long_for(&window, "v1");
    desk.click_on(&window, "Draw 2 more");
    wait_until_ready(&window, &["Look right", "Look left"]);
    wait_long_for(&window, "v2");
    assert_eq!((window.unnamed(), artist.orders("idle").len()), (vec![], 1));
    assert!(!desk.home.pet("fox").exists());
    desk.click_on(&window, "Name");
    desk.type_text("Red Fox");
    desk.click_on(&window, "Install");
    wait_long_for(&window, "Installed red-fox.");
    window.wait_for("Red Fox");
    desk.home.run(&["check", "red-fox", "--strict"]);
}

fn dropped_strips_make_a_pet_without_codex(mut desk: Desk) {
    let path = desk.home.variable("PATH").to_owned();
    desk.home.environment.push(("PATH", desk.home.path("nothing").display().to_string()));
    let window = open(&desk);
    desk.home.environment.push(("PATH", path));
    window.wait_for_text("Codex was not found");
    drop_picture(&desk, "download.png", "character");
    window.wait_for("Character: Ready");
    wait_for("the next tile is picked", || window.wait_for("Idle: 6 poses").checked);
    desk.click_on(&window, "Waving: 4 poses");
    wait_for("it is picked", || window.wait_for("Waving: 4 poses").checked);
    drop_picture(&desk, "download (1).png", "failed");
    window.wait_for_text("can't be the waving strip");
    drop_picture(&desk, "download (2).png", "waving");
    window.wait_for("Waving: Ready");
    drop_picture(&desk, "idle.png", "idle");
    window.wait_for("Idle: Ready");

    // A picture that is saved in the draft's folder counts too.
    desk.home.write(".local/state/deskimp/drafts/1/review.png", picture("review"));
    window.wait_for("Done: Ready");
    for (name, _) in &STRIPS[1..8] {
        desk.home.write(&format!("run/decoded/{name}.png"), picture(name));
    }
    drop_on_focused_window(&desk, &desk.home.path("run"));
    wait_long_for(&window, "It has hatched!");
    desk.click_on(&window, "Install");
    wait_long_for(&window, "Installed my-pet.");

    desk.click_on(&window, "Create");
    desk.click_on(&window, "Start over");
    window.wait_for("Describe a pet");
    let kept = desk.home.path(".local/state/deskimp/drafts/1/waving.png");
    assert_eq!(fs::read(kept).unwrap(), picture("waving"));
}
