//! Claude Code's hook, which waits only where that holds nothing up. This process plays the agent.

use std::io::Write;
use std::thread;

use serde_json::{Value, json};
use testkit::home::Home;

use crate::hooks::pet::{feed, hung};

/// Runs the hook, with one field changed in its input and in the session's file.
#[track_caller]
fn run_silently(home: &Home, key: &str, value: Value) {
    let mut session =
        json!({"sessionId": "s", "status": "waiting", "statusUpdatedAt": 1, "entrypoint": "cli"});
    let mut input = json!({
        "hook_event_name": "PermissionRequest", "session_id": "s", "tool_name": "Bash",
        "tool_input": {"command": "make"},
    });
    (session[key], input[key]) = (value.clone(), value);
    home.write(&format!(".claude/sessions/{}.json", std::process::id()), session.to_string());
    let output = feed(home.deskimp(&["hook", "claude", "PermissionRequest"]), input.to_string());
    assert!(
        output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(),
        "{output:?}"
    );
}

#[test]
fn it_asks_no_pet_unless_the_terminal_shows_a_dialog_that_a_card_could() {
    let home = Home::new();
    let pet = hung(&home);
    pet.set_nonblocking(true).unwrap();
    for (key, value) in [
        ("agent_id", json!("child")),
        ("entrypoint", json!("sdk-cli")),
        ("status", json!("busy")),
        ("session_id", json!("other")),
        ("tool_input", json!({"command": "x".repeat(70_000)})),
        ("tool_name", json!([])),
    ] {
        run_silently(&home, key, value);
        assert!(pet.accept().is_err(), "{key}");
    }
}

#[test]
fn it_takes_no_answer_from_another_program_at_the_socket() {
    let home = Home::new();
    run_silently(&home, "cwd", json!("/"));
    let listener = hung(&home);
    let impostor = thread::spawn(move || {
        let mut stream = listener.accept().unwrap().0;
        let _ = writeln!(stream, "{}", json!({"ok": true, "answer": {"behavior": "allow"}}));
        stream
    });
    run_silently(&home, "cwd", json!("/"));
    impostor.join().unwrap();
}
