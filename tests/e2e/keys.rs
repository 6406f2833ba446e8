//! Working a card with real keys, and giving the keyboard back.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;

use deskimp_core::activity::card::CARD_WIDTH;
use deskimp_core::model::geometry::{Point, Rect};
use serde_json::json;
use testkit::desktop::{Desk, Process, TINT, Window, lasts, until, wait_for};
use testkit::test_pet;

crate::on_both_desktops!(a_card_borrows_the_keyboard_and_gives_it_back);

/// Opens a terminal that writes what is typed to the file `id`, and reports a thread in it that waits.
fn open_waiting(desk: &Desk, id: &str) -> (Process, Window) {
    let script = format!("stty -icanon; echo $$ >{id}.pid; exec cat >{id}");
    let (terminal, window) = desk.open_terminal(&["sh", "-c", &script]);
    let shell: u32 = until("the shell starts", || {
        fs::read_to_string(desk.home.path(&format!("{id}.pid"))).ok()?.trim().parse().ok()
    });
    desk.activate(desk.app);
    let plan: String = (1..80).map(|step| format!("- Step {step}\n")).collect();
    let details = json!({"subject": deskimp_core::activity::Subject::Plan(plan)});
    let lineage = json!({"pids": [shell, terminal.id()]});
    let report = json!({
        "command": "state", "state": "waiting", "id": id, "lineage": lineage, "details": details,
    });
    let mut socket =
        UnixStream::connect(desk.home.path(".local/state/deskimp/control.sock")).unwrap();
    writeln!(socket, "{report}").unwrap();
    assert_eq!(BufReader::new(socket).lines().next().unwrap().unwrap(), r#"{"ok":true}"#);
    (terminal, window)
}

pub fn is_x11(desk: &Desk) -> bool {
    desk.home.environment.iter().any(|(name, _)| *name == "DISPLAY")
}

fn open_card(desk: &Desk) -> Option<(String, Rect)> {
    let open = desk.cards().into_iter().find(|card| card.bounds.width > CARD_WIDTH);
    open.map(|card| (card.id, card.bounds))
}

/// Presses the hotkey while the desk's app has the focus, and waits until this card has the keyboard.
#[track_caller]
pub fn press_hotkey(desk: &Desk, id: &str) -> Rect {
    let is_x11 = is_x11(desk);
    let active = || desk.screen.numbers(desk.screen.root, "_NET_ACTIVE_WINDOW");
    wait_for("the manager has announced the focus", || !is_x11 || active() == [desk.app]);
    desk.xdotool("key ctrl+alt+k");
    let (_, bounds) =
        until("the card opens", || open_card(desk).filter(|(open, _)| open.starts_with(id)));
    // X11's grab is taken before the next request is answered, and leaves the focus where it is.
    desk.cards();
    wait_for("it has the keyboard", || is_x11 || desk.focus() == 0);
    bounds
}

#[track_caller]
pub fn wait_until_back(desk: &Desk, window: Window) {
    wait_for("the card closes", || open_card(desk).is_none());
    wait_for("the window has the focus", || desk.focus() == window);
}

pub fn start_with_hotkey(desk: &mut Desk) {
    // A test may have moved Codex's home, and the tests' pet is in the usual one.
    let folders = "pet_folders = ['~/.codex/pets']";
    desk.home.configure(&format!("card_hotkey = 'ctrl+alt+k'\nreduced_motion = true\n{folders}"));
    test_pet::write_v2(&desk.home.pet("swatch"), TINT);
    desk.launch();
    // On sway the user binds the key, with the line that `doctor` gives.
    let advice = desk.home.check("card hotkey");
    match advice.split('`').find(|quoted| quoted.starts_with("bindsym ")) {
        Some(line) => desk.tool("swaymsg", &["--", line]),
        None => assert_eq!(advice, "ctrl+alt+k opens the leading card for keys"),
    }
}

fn a_card_borrows_the_keyboard_and_gives_it_back(mut desk: Desk) {
    start_with_hotkey(&mut desk);
    assert_eq!(desk.home.fail(&["card"], 1), "deskimp: there is no card to open\n");
    let (_old, old) = open_waiting(&desk, "old");
    let _new = open_waiting(&desk, "new");
    desk.home.run(&["hide"]);

    // Keys scroll. The header is left out of the picture, since its clock runs.
    let card = press_hotkey(&desk, "new");
    let rows = Rect::new(card.x + 20, card.y + 60, 200, 100);
    let top = until("the card is drawn", || {
        let pixels = desk.screen.pixels(rows);
        let is_drawn = pixels.iter().any(|pixel| *pixel != pixels[0]);
        (is_drawn && lasts(|| desk.screen.pixels(rows) == pixels)).then_some(pixels)
    });
    desk.xdotool("key Shift_L Control_L Page_Down");
    wait_for("it scrolls", || desk.screen.pixels(rows) != top);
    desk.xdotool("key Page_Up");
    wait_for("it scrolls back", || desk.screen.pixels(rows) == top);

    press_hotkey(&desk, "old");
    desk.xdotool("key Escape");
    wait_until_back(&desk, desk.app);

    press_hotkey(&desk, "new");
    desk.clicks();
    desk.click(Point::new(600, 20), 1);
    wait_until_back(&desk, desk.app);
    wait_for("the app gets the click", || !desk.clicks().is_empty());

    // Enter goes to the thread, whose terminal then gets keys, but not that one.
    desk.point_at(Point::new(5, 400));
    press_hotkey(&desk, "new");
    press_hotkey(&desk, "old");
    desk.xdotool("key KP_Enter");
    wait_until_back(&desk, old);
    let typed = until("the terminal gets keys", || {
        desk.xdotool("key x");
        fs::read_to_string(desk.home.path("old")).ok().filter(|typed| !typed.is_empty())
    });
    assert_eq!(typed.trim_matches('x'), "");

    // Enter with a modifier is typing, after which no program can open a card for a while.
    desk.activate(desk.app);
    press_hotkey(&desk, "new");
    desk.xdotool("key ctrl+Return");
    wait_until_back(&desk, desk.app);
    assert!(desk.home.fail(&["card"], 1).contains("interrupted your typing"));
}
