//! Settings apply at once, and what the user changes is saved.

use std::fs;
use std::time::Duration;

use deskimp_core::model::geometry::{Point, Rect, Size};
use deskimp_core::model::hotkey::HotkeyAction;
use deskimp_core::model::input::{Button, Input};
use deskimp_core::model::menu::Action;
use deskimp_core::model::scene::Layer;
use serde_json::json;

use super::{CORNER, STATE, TestApp, greeted_home, write_pet};

fn place(app: &TestApp) -> Option<Rect> {
    app.desktop.scene(Layer::Pet).map(|scene| scene.cell())
}

#[test]
fn settings_apply_live_and_a_broken_file_leaves_the_pet_as_it_is() {
    let home = greeted_home();
    let mut app = TestApp::start(&home);
    write_pet(&home.path("more/extra"), 90);
    home.configure("\u{feff}Pet = 'extra'\r\npet_folders = ['~/more']\r\n");
    app.wait_for_tint(90);

    app.configure(&home, "pet = 'swatch'\nsize = 96\ngaze = 'sideways'\nhotkey = 'f9'\n");
    let smaller = Some(Rect::new(CORNER.x + 8, CORNER.bottom() - 104, 96, 104));
    assert_eq!(
        (place(&app), app.desktop.hotkeys[HotkeyAction::Toggle]),
        (smaller, "f9".parse().ok())
    );

    app.configure(&home, "pet = 'swatch\nsize = 200\n");
    assert_eq!(place(&app), smaller);
    let refusal = app.ask(json!({"command": "set_size", "width": 100})).error.unwrap();
    assert!(
        refusal.contains("not saved") && refusal.contains("line 1 is not valid TOML"),
        "{refusal}"
    );
    assert_eq!(home.settings(), "pet = 'swatch\nsize = 200\n");
}

#[test]
fn settings_in_doubt_hide_titles_and_a_card_names_the_line() {
    let home = greeted_home();
    let mut app = TestApp::start(&home);
    app.run(json!({"command": "state", "state": "waiting", "title": "Sack Bob"}));
    for (settings, line) in [
        ("size = 99\nprivacy = True", 2),
        ("[general]\nprivacy = true", 1),
        ("\n\nprivcy = true", 3),
    ] {
        app.configure(&home, settings);
        assert_eq!(app.status().activities[0].title, None);
        let cards = format!("{:?}", app.cards());
        assert!(cards.contains(&format!("Line {line} of")) && !cards.contains("Bob"), "{cards}");
        assert!(app.desktop.options.hide_from_capture);

        app.configure(&home, "privacy = false");
        assert_eq!(app.cards().iter().map(|card| &card.title).collect::<Vec<_>>(), ["Sack Bob"]);
    }
}

#[test]
fn requests_size_it_about_its_feet_and_each_is_saved() {
    let home = greeted_home();
    home.configure("# My own words.\n");
    let mut app = TestApp::start(&home);
    app.run(json!({"command": "move", "x": 600, "y": 650}));
    let feet = Point::new(600 + CORNER.width / 2, 650 + CORNER.height);
    for (request, width) in [
        (json!({"command": "set_size", "width": 300}), 300),
        (json!({"command": "change_size", "by": -100}), 200),
        (json!({"command": "change_size", "by": 999}), 576),
        (json!({"command": "set_size", "width": 48}), 48),
        (json!({"command": "reset_size"}), 112),
    ] {
        app.run(request);
        let size = Size::new(192, 208).with_width(width);
        assert_eq!(place(&app), Some(Rect::at(feet - Point::new(width / 2, size.height), size)));
        assert_eq!(home.settings(), format!("# My own words.\nsize = {width}\n"));
    }
}

#[test]
fn quitting_in_mid_drag_saves_the_place() {
    let home = greeted_home();
    let mut app = TestApp::start(&home);
    app.input(Input::Pressed(Button::Primary, CORNER.center()));
    app.input(Input::PointerMoved(Point::new(300, 300)));
    let held = place(&app);
    app.input(Input::Chose(Action::Quit));
    assert!(app.has_quit);
    drop(app);
    assert_eq!(place(&TestApp::launch(&home)), held);
}

#[test]
fn it_greets_once_with_the_agents_and_the_hotkey_and_the_card_goes_after_a_minute() {
    let home = greeted_home();
    home.write(".cursor/cli-config.json", "{}");
    fs::remove_file(home.path(STATE)).unwrap();
    let mut app = TestApp::start(&home);
    app.wait_for("it greets", |app| format!("{:?}", app.cards()).contains("Press super+alt+p"));
    assert!(format!("{:?}", app.cards()).contains("To see Cursor, run deskimp connect cursor"));
    app.advance(Duration::from_secs(60));
    assert_eq!(app.cards(), []);
    drop(app);
    assert_eq!(TestApp::start(&home).cards(), []);
}

#[test]
fn the_hotkey_shows_a_minimized_pet_and_a_hidden_one_never_wakes() {
    let home = greeted_home();
    let mut app = TestApp::start(&home);
    app.input(Input::Minimized(true));
    assert!(!app.status().visible);
    app.input(Input::Hotkey(HotkeyAction::Toggle));
    assert!(app.status().visible);

    app.input(Input::Hotkey(HotkeyAction::Toggle));
    assert_eq!(app.desktop.scenes, []);
    assert_eq!(app.advance(Duration::from_secs(86_400)), 0);
}

#[test]
fn titles_stay_hidden_while_the_file_is_empty_or_gone() {
    let home = greeted_home();
    home.configure("privacy = true");
    let mut app = TestApp::start(&home);
    app.run(json!({"command": "state", "state": "waiting", "title": "Sack Bob"}));
    let is_hidden = |app: &mut TestApp| {
        let cards = format!("{:?}", app.cards());
        cards.contains("empty or gone") && !cards.contains("Bob")
    };
    app.configure(&home, "");
    assert!(is_hidden(&mut app));

    app.configure(&home, "privacy = true");
    fs::remove_file(home.path(".config/deskimp/config.toml")).unwrap();
    app.run(json!({"command": "reload"}));
    assert!(is_hidden(&mut app));

    app.configure(&home, "# The defaults.");
    assert_eq!(app.status().activities[0].title.as_deref(), Some("Sack Bob"));
}

/// macOS sends this in place of starting a second process.
#[test]
fn opening_the_app_again_shows_a_hidden_pet_and_never_hides_it() {
    let home = greeted_home();
    let mut app = TestApp::start(&home);
    app.run(json!({"command": "hide"}));
    assert_eq!(place(&app), None);
    for _ in 0..2 {
        app.input(Input::Reopened);
        assert_eq!(place(&app), Some(CORNER));
    }
}
