//! The settings page, and the ways to it and to the prompt.

use std::fs;

use deskimp_core::model::geometry::{Point, Rect};
use testkit::desktop::{CORNER, Desk, WindowUnderTest, until, wait_for};
use testkit::screen::BOUNDS;

use crate::menus::wait_for_menu;

const SLIDER: &str = "Size of the pet";
const TOGGLE: &str = "Hotkey to show or hide";
const ASK: &str = "Hotkey to ask";

crate::run_on!(x11_cpu, x11, "cpu":
    the_pet_follows_the_slider_and_is_reset,
    a_recorded_hotkey_works_at_once,
    the_pets_own_hotkeys_can_be_pressed_while_recording,
    with_no_pet_it_edits_the_file_and_follows_other_edits,
    an_agent_is_connected_and_disconnected,
    what_was_typed_is_saved_when_the_system_ends_the_window,
    the_menu_and_the_second_hotkey_open_their_windows,
);

fn open(desk: &Desk) -> WindowUnderTest {
    let window = desk.open(&["pets", "--page", "settings"]);
    window.wait_for(SLIDER);
    window
}

/// By keyboard, which also scrolls to it.
#[track_caller]
fn operate(desk: &Desk, window: &WindowUnderTest, name: &str) {
    desk.tab_to(window, name);
    desk.xdotool("key space");
}

#[track_caller]
fn wait_for_line(desk: &Desk, line: &str) {
    wait_for(&format!("{line} is saved"), || desk.home.settings().lines().any(|it| it == line));
}

#[track_caller]
fn record(desk: &Desk, window: &WindowUnderTest, name: &str) {
    operate(desk, window, name);
    window.wait_for_text("Esc cancels");
}

/// The pet's children, ended ones included, each with its arguments.
fn children(desk: &Desk) -> Vec<(u32, String)> {
    let pet = desk.pet.as_ref().unwrap().id().to_string();
    let child = |entry: fs::DirEntry| {
        let status = fs::read_to_string(entry.path().join("status")).ok()?;
        status.lines().find(|line| line.strip_prefix("PPid:").map(str::trim) == Some(&pet))?;
        let line = fs::read_to_string(entry.path().join("cmdline")).ok()?;
        let arguments: Vec<_> = line.split_terminator('\0').skip(1).collect();
        Some((entry.file_name().to_str()?.parse().ok()?, arguments.join(" ")))
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(child).collect()
}

/// Waits until the pet has started a deskimp with these arguments.
#[track_caller]
pub fn wait_for_window(desk: &Desk, arguments: &str) -> u32 {
    until(&format!("`deskimp {arguments}` runs"), || {
        children(desk).into_iter().find_map(|(pid, theirs)| (theirs == arguments).then_some(pid))
    })
}

fn the_pet_follows_the_slider_and_is_reset(mut desk: Desk) {
    desk.start();
    let window = open(&desk);
    let rail = window.wait_for(SLIDER).area;
    let shown_width = || desk.solid_part(BOUNDS).map_or(0, |solid| solid.width * 8 / 6);
    desk.point_at(Point::new(rail.x + rail.width / 4, rail.center().y));
    desk.press();
    wait_for("it grows", || shown_width() > 140);
    desk.point_at(rail.center());
    wait_for("it follows while the button is down", || shown_width() > 290);
    desk.release();
    let width = until("the slider has the pet's width", || {
        let width = window.wait_for(SLIDER).value? as i64;
        (desk.home.json("status")["size"] == width).then_some(width)
    });
    wait_for_line(&desk, &format!("size = {width}"));

    operate(&desk, &window, "Reset the size");
    wait_for_line(&desk, "size = 112");
    desk.wait_for_place(CORNER);
    desk.tab_to(&window, SLIDER);
    desk.xdotool("key Right");
    wait_for_line(&desk, "size = 116");
}

fn a_recorded_hotkey_works_at_once(mut desk: Desk) {
    desk.start();
    let window = open(&desk);
    record(&desk, &window, TOGGLE);
    desk.xdotool("key k");
    window.wait_for_text("K won't do: without super, ctrl or alt");
    desk.xdotool("key Escape");
    window.wait_for_text("super+alt+p shows and hides the pet");

    record(&desk, &window, TOGGLE);
    desk.xdotool("key super+ctrl+c");
    window.wait_for_text("super+ctrl+c shows and hides the pet");
    wait_for_line(&desk, "hotkey = \"super+ctrl+c\"");
    desk.xdotool("key super+ctrl+c");
    wait_for("it is hidden", || desk.home.json("status")["visible"] == false);

    operate(&desk, &window, "Turn off the hotkey to show or hide");
    wait_for_line(&desk, "hotkey = \"off\"");
    desk.set_up_hotkey(None);
}

fn the_pets_own_hotkeys_can_be_pressed_while_recording(mut desk: Desk) {
    desk.start();
    let window = open(&desk);
    record(&desk, &window, ASK);
    let is_hidden = || desk.home.json("status")["visible"] == false;
    let is_refused = || window.controls().iter().any(|it| it.name.contains("it already shows"));
    // The window asks the pet for its keys a moment after it says that it is recording.
    wait_for("a press is refused, and hides nothing", || {
        desk.home.run(&["show"]);
        desk.xdotool("key super+alt+p");
        wait_for("the press has arrived", || is_refused() || is_hidden());
        !is_hidden()
    });
    desk.xdotool("key F9");
    window.wait_for_text("f9 opens the prompt");
    desk.xdotool("key super+alt+p");
    wait_for("its own key works again", is_hidden);
}

fn with_no_pet_it_edits_the_file_and_follows_other_edits(desk: Desk) {
    let mine = "# Mine.\nPrivacy = false # for now\npace = 0.25\n";
    desk.home.configure(mine);
    let window = open(&desk);
    window.wait_for_text("the pet is not running");
    window.wait_for_text("an X11 window can't be kept out of a screen capture");
    operate(&desk, &window, "Privacy");
    assert_eq!(window.unnamed(), []);
    wait_for("only the value changes", || desk.home.settings() == mine.replace("false", "true"));

    operate(&desk, &window, "Start at login");
    wait_for("it starts at login", || desk.home.run(&["autostart"]).starts_with("on"));
    desk.tab_to(&window, "Terminal to start agents in");
    desk.type_text("st -T 'my agent' -e");
    desk.xdotool("key Return");
    wait_for_line(&desk, r#"terminal = ["st", "-T", "my agent", "-e"]"#);

    desk.home.configure("size = 200\ngaze = 'sideways'\n");
    wait_for("the slider follows", || window.wait_for(SLIDER).value == Some(200.0));
    window.wait_for_text("line 2: gaze = 'sideways' is ignored");

    desk.home.configure("size = = 3");
    window.wait_for_text("line 1 is not valid TOML");
    assert!(!window.wait_for(SLIDER).enabled);

    desk.home.configure(mine);
    wait_for("it can be used again", || window.wait_for(SLIDER).enabled);
    desk.tool("chmod", &["a-w", ".config/deskimp/config.toml"]);
    operate(&desk, &window, "Always");
    window.wait_for_text("config.toml is read-only");
    assert_eq!(desk.home.settings(), mine);
}

fn what_was_typed_is_saved_when_the_system_ends_the_window(desk: Desk) {
    const FIELD: &str = "Terminal to start agents in";
    let mut window = open(&desk);
    desk.tab_to(&window, FIELD);
    desk.type_text("kitty");
    wait_for("it is typed", || window.wait_for(FIELD).text == "kitty");
    window.process.as_ref().unwrap().signal("TERM");
    let code = window.exit_code();
    assert!(desk.home.settings().lines().any(|line| line == r#"terminal = "kitty""#));
    assert_eq!(code, Some(0), "{}", window.log());
}

fn an_agent_is_connected_and_disconnected(desk: Desk) {
    let theirs = "{\n  \"theme\": \"mine\"\n}\n";
    desk.home.write(".gemini/settings.json", theirs);
    let read = |name: &str| fs::read_to_string(desk.home.path(".gemini").join(name)).unwrap();
    let window = open(&desk);
    window.wait_for_text("Not connected. The switch changes ~/.gemini/settings.json");
    assert!(!window.wait_for("Connect Cursor").enabled);

    operate(&desk, &window, "Connect Gemini CLI");
    wait_for("it is connected", || desk.home.check("gemini").starts_with("connected"));
    assert_eq!(read("settings.json.deskimp-backup"), theirs);
    desk.xdotool("key space");
    wait_for("the file is as it was", || read("settings.json") == theirs);

    desk.home.run(&["connect", "gemini"]);
    window.wait_for_text("Connected, in sessions started since");

    // Agents that need no hooks have no switch to read as off.
    window.wait_for("Extra hook for Codex's approvals");
    let old_hooks = include_str!("../commands/hooks/released/copilot.json");
    desk.home.write(".copilot/hooks/deskimp.json", old_hooks);
    operate(&desk, &window, "Remove Copilot CLI's old hooks");
    wait_for("they are gone", || !desk.home.check("copilot hook").contains("disconnect"));
}

fn the_menu_and_the_second_hotkey_open_their_windows(mut desk: Desk) {
    desk.home.configure("ask_hotkey = 'ctrl+alt+a'\n");
    desk.start();
    let close = |pid: u32| {
        desk.tool("kill", &[&pid.to_string()]);
        wait_for("it is reaped", || children(&desk).is_empty());
        wait_for("only the pet shows", || {
            let rest = Rect { width: CORNER.x, ..BOUNDS };
            desk.screen.extent(rest, |pixel| pixel != testkit::screen::BACKDROP).is_none()
        });
    };
    // Counted from the end, since the pets come first.
    for (ups, arguments) in
        [(4, "pets --page settings"), (5, "pets --page activity"), (11, "ask"), (12, "pets")]
    {
        desk.click(CORNER.center(), 3);
        wait_for_menu(&desk);
        desk.xdotool(&format!("key {}Return", "Up ".repeat(ups)));
        close(wait_for_window(&desk, arguments));
    }

    assert_eq!(desk.home.check("ask hotkey"), "ctrl+alt+a opens the prompt");
    desk.xdotool("key ctrl+alt+a");
    let pid = wait_for_window(&desk, "ask");
    wait_for("the prompt has the keys", || desk.focus() != desk.app);
    close(pid);
}
