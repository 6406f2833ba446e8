//! `deskimp go` and its hotkey, with real terminals.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;

use serde_json::json;
use testkit::desktop::{Desk, Process, Window, until, wait_for};

crate::on_both_desktops!(the_command_and_the_hotkey_go_round_the_threads_of_a_hidden_pet);

/// Opens a terminal, and reports a thread in it that waits.
fn open_waiting(desk: &Desk, id: &str) -> (Process, Window) {
    let script = format!("echo $$ >{id}; exec cat");
    let (terminal, window) = desk.open_terminal(&["sh", "-c", &script]);
    let shell: u32 = until("the shell starts", || {
        std::fs::read_to_string(desk.home.path(id)).ok()?.trim().parse().ok()
    });
    desk.activate(desk.app);
    let lineage = json!({"pids": [shell, terminal.id()]});
    let report = json!({"command": "state", "state": "waiting", "id": id, "lineage": lineage});
    let mut socket =
        UnixStream::connect(desk.home.path(".local/state/deskimp/control.sock")).unwrap();
    writeln!(socket, "{report}").unwrap();
    assert_eq!(BufReader::new(socket).lines().next().unwrap().unwrap(), r#"{"ok":true}"#);
    (terminal, window)
}

fn the_command_and_the_hotkey_go_round_the_threads_of_a_hidden_pet(mut desk: Desk) {
    desk.home.configure("go_hotkey = 'ctrl+alt+g'");
    desk.start();
    desk.home.run(&["hide"]);
    assert_eq!(desk.home.fail(&["go"], 1), "deskimp: nothing needs you\n");
    assert!(desk.home.fail(&["go", "nobody"], 1).contains("there is no activity \"nobody\""));

    let (mut closing, old) = open_waiting(&desk, "old");
    let (_terminal, new) = open_waiting(&desk, "new");
    let wait_for_focus = |window| wait_for("it has the focus", || desk.focus() == window);
    assert_eq!(desk.home.run(&["go", "new"]), "Went to new\n");
    wait_for_focus(new);
    assert_eq!(desk.home.run(&["go"]), "Went to old\n");
    wait_for_focus(old);

    // On sway the user binds the key, with the line that `doctor` gives.
    let advice = desk.home.check("go hotkey");
    match advice.split('`').find(|quoted| quoted.starts_with("bindsym ")) {
        Some(line) => desk.tool("swaymsg", &["--", line]),
        None => assert_eq!(advice, "ctrl+alt+g goes to the thread that needs you"),
    }
    for window in [new, old, new] {
        desk.xdotool("key ctrl+alt+g");
        wait_for_focus(window);
    }

    closing.signal("TERM");
    closing.exit_code();
    assert!(desk.home.fail(&["go", "old"], 1).starts_with("deskimp: did not reach \"old\": "));
    assert_eq!(desk.home.json("status")["visible"], false);
}
