//! What is about X11 itself: hints, doing without a compositor, XSETTINGS, grabs and managers.

use std::io::{Read, Write};
use std::os::unix::net::UnixListener;

use deskimp_core::model::geometry::Rect;
use testkit::desktop::{CORNER, Desk, Process, TINT, eighths, settles, stays, until, wait_for};
use testkit::home::Home;
use testkit::screen::{BACKDROP, BOUNDS};
use testkit::test_pet;
use x11rb::protocol::xproto::{ConnectionExt as _, GrabMode, ModMask, PropMode};
use x11rb::wrapper::ConnectionExt as _;

use crate::cards::{DARK_CARD, LIGHT_CARD};
use crate::drawing::{TOLERANCE, difference, has_soft_edges};
use crate::monitors::{LEFT, RIGHT, corner_of};
use crate::resting::assert_it_rests;
use crate::system::wait_for_card_in;
use crate::window::assert_only_drawn_pixels_take_clicks;

crate::on_x11!(without_a_compositor_it_is_cut_out, it_asks_to_be_above_and_unlisted);

fn without_a_compositor_it_is_cut_out(mut desk: Desk) {
    desk.home.configure("reduced_motion = true");
    desk.start();
    desk.as_x11().compositor = None;
    let solid = test_pet::colour(0, 0, TINT);
    wait_for("only the pet's colour and the backdrop show", || {
        let is_either =
            |pixel: &[u8; 3]| *pixel == BACKDROP || difference(&[*pixel], &[solid]) <= TOLERANCE;
        desk.cell_in(CORNER).is_some() && desk.screen.pixels(CORNER).iter().all(is_either)
    });
    assert_eq!(desk.screen.pixel(CORNER.origin()), BACKDROP);
    assert_only_drawn_pixels_take_clicks(&desk);

    desk.as_x11().start_compositor();
    wait_for("the edges are soft again", || has_soft_edges(&desk));
}

fn it_asks_to_be_above_and_unlisted(mut desk: Desk) {
    desk.start();
    for _before_and_after_being_hidden in 0..2 {
        let screen = &desk.screen;
        let clients = screen.numbers(screen.root, "_NET_CLIENT_LIST");
        let pet = *clients.iter().find(|&&window| window != desk.app).unwrap();
        for name in
            ["_NET_WM_STATE_ABOVE", "_NET_WM_STATE_SKIP_TASKBAR", "_NET_WM_STATE_SKIP_PAGER"]
        {
            wait_for(name, || screen.numbers(pet, "_NET_WM_STATE").contains(&screen.atom(name)));
        }
        desk.home.run(&["hide"]);
        desk.wait_until_hidden();
        desk.home.run(&["show"]);
        desk.wait_for_place(CORNER);
    }
}

#[test]
fn a_cut_out_wakes_at_most_twice_a_second() {
    let mut desk = Desk::x11("cpu");
    desk.as_x11().compositor = None;
    wait_for("the app shows again", || desk.screen.pixel(BOUNDS.center()) == BACKDROP);
    desk.launch();
    assert_it_rests(&desk);
}

#[test]
fn it_starts_on_the_primary_monitor() {
    let mut desk = Desk::x11("cpu");
    desk.start();
    desk.set_monitors(&[RIGHT, LEFT]);
    desk.wait_for_place(corner_of(RIGHT));
}

#[test]
fn it_is_the_fallback_when_wayland_is_gone_or_has_no_layer_shell() {
    let mut desk = Desk::x11("cpu");
    desk.home.environment.push(("WAYLAND_DISPLAY", "wayland-0".into()));
    desk.start();
    desk.quit();
    desk.wait_until_hidden();

    serve_wayland_with_no_globals(UnixListener::bind(desk.home.path("../run/wayland-0")).unwrap());
    desk.start();
    assert!(desk.home.check("display").starts_with("X11"));
}

/// It answers `wl_display.sync`, which is all that a client needs to list the globals.
fn serve_wayland_with_no_globals(listener: UnixListener) {
    // Both of the display's requests are three words: the object, length and opcode, and a new id.
    const HEADER: u32 = 12 << 16;
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let mut request = [0_u32; 3];
            while client.read_exact(bytemuck::cast_slice_mut(&mut request)).is_ok() {
                if let [1, HEADER, callback] = request {
                    let done_and_deleted = [callback, HEADER, 0, 1, HEADER | 1, callback];
                    let _ = client.write_all(bytemuck::cast_slice(&done_and_deleted));
                }
            }
        }
    });
}

#[test]
fn xsettings_set_the_theme_and_reduce_motion() {
    let mut desk = Desk::x11("cpu");
    desk.start();
    desk.home.run(&["state", "waiting"]);
    wait_for_card_in(&desk, LIGHT_CARD);

    let settings = [
        &[0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0][..],
        b"\x00\x00\x14\x00Gtk/EnableAnimations\0\0\0\0\0\0\0\0",
        b"\x01\x00\x0D\x00Net/ThemeName\0\0\0\0\0\0\0\x0C\0\0\0Adwaita-dark",
    ];
    let (screen, name) = (&desk.screen, desk.screen.atom("_XSETTINGS_SETTINGS"));
    let daemon = screen.create_window(Rect::new(0, 0, 1, 1));
    screen.x.change_property8(PropMode::REPLACE, daemon, name, name, &settings.concat()).unwrap();
    screen
        .x
        .set_selection_owner(daemon, screen.atom("_XSETTINGS_S0"), x11rb::CURRENT_TIME)
        .unwrap();
    wait_for_card_in(&desk, DARK_CARD);
    settles("the first frame is held", || desk.cell_in(CORNER) == Some((0, 6, TINT)));
}

#[test]
fn it_keeps_up_with_a_manager_that_moves_or_minimises_it() {
    let mut desk = Desk::x11("cpu");
    desk.start();
    let pet = *desk.screen.numbers(desk.screen.root, "_NET_CLIENT_LIST").last().unwrap();
    // The window has a clear margin around the pet.
    let window = desk.screen.x.translate_coordinates(pet, desk.screen.root, 0, 0).unwrap();
    let window = window.reply().unwrap();
    let (x, y) =
        (i32::from(window.dst_x) + 300 - CORNER.x, i32::from(window.dst_y) + 200 - CORNER.y);
    desk.xdotool(&format!("windowmove {pet} {x} {y}"));
    wait_for("it knows where it is", || desk.home.json("status")["x"] == 300);

    desk.xdotool(&format!("windowminimize {pet}"));
    wait_for("it knows that it is gone", || desk.home.json("status")["visible"] == false);
    desk.wait_until_hidden();
    desk.xdotool("key super+alt+p");
    desk.wait_for_place(Rect { x: 300, y: 200, ..CORNER });
}

#[test]
fn a_hotkey_held_by_another_program_is_reported() {
    const KEYCODE_OF_P: u8 = 33;
    let mut desk = Desk::x11("cpu");
    let (modifiers, mode) = (ModMask::M1 | ModMask::M4, GrabMode::ASYNC);
    desk.screen
        .x
        .grab_key(false, desk.screen.root, modifiers, KEYCODE_OF_P, mode, mode)
        .unwrap()
        .check()
        .unwrap();
    desk.start();
    let complaint = "super+alt+p is held by another program";
    assert!(desk.log().contains(complaint));
    assert!(desk.home.run(&["doctor"]).contains(complaint));
}

#[test]
fn a_tiling_manager_neither_tiles_nor_focuses_it() {
    let mut desk = Desk::x11("cpu");
    desk.as_x11().manager = None;
    desk.home
        .write("i3", "# i3 config file (v4)\nfont pango:monospace 8\nfocus_follows_mouse yes\n");
    wait_for("openbox has gone", || !desk.screen.is_owned("WM_S0"));
    desk.as_x11().manager = Some(desk.spawn("i3", &["-c", "i3"]));
    wait_for("i3 has the app", || {
        !desk.screen.numbers(desk.screen.root, "I3_PID").is_empty() && desk.focus() == desk.app
    });
    desk.start();
    desk.wait_for_place(CORNER);

    desk.click(CORNER.center(), 1);
    stays("the app has the focus", || desk.focus() == desk.app);
    let hole = eighths(CORNER, 5.5, 2.5);
    desk.click(hole, 1);
    assert_eq!(until("the click arrives", || desk.clicks().pop()), hole);

    desk.home.run(&["move", "100", "100"]);
    let cell = Rect { x: 100, y: 100, ..CORNER };
    desk.wait_for_place(cell);
    let newcomer = desk.screen.create_window(BOUNDS);
    desk.screen.map(newcomer);
    wait_for("a new app has the focus", || desk.focus() == newcomer);
    desk.tool("i3-msg", &["floating enable, move position 0 0"]);
    desk.wait_for_place(cell);
    desk.tool("i3-msg", &["workspace", "2"]);
    wait_for("the app is gone and the pet is not", || {
        desk.screen.pixel(BOUNDS.center()) != BACKDROP && desk.cell_in(cell).is_some()
    });
}

#[test]
fn a_wheel_sent_as_buttons_sizes_one_step_a_notch() {
    let mut desk = Desk::x11("cpu");
    desk.start();
    let size = || desk.home.json("status")["size"].as_i64().unwrap();
    desk.point_at(CORNER.center());
    stays("the pointer comes to rest", || size() == 112);
    desk.tap(4);
    wait_for("the size is saved", || desk.home.settings().contains(&format!("size = {}", size())));
    assert_eq!(size(), 121);
}

/// With `-terminate`, the server ends where it would otherwise reset and refuse clients for a while.
#[test]
fn it_starts_as_the_servers_only_client() {
    let mut home = Home::new();
    let arguments = ["-displayfd", "1", "-terminate", "-nolisten", "tcp"];
    let (_server, display) = Process::serve(&mut home.command("Xvfb", &arguments));
    home.environment.push(("DISPLAY", format!(":{display}")));
    let mut pet = home.spawn(&home.program, &["--renderer", "cpu"]);
    wait_for("it answers", || home.deskimp(&["status"]).output().unwrap().status.success());
    home.run(&["quit"]);
    assert_eq!(pet.exit_code(), Some(0));
}
