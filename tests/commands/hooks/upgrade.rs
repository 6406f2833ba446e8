//! What becomes of the hooks that the first release set up in Copilot CLI and Cursor.

use std::fs;

use serde_json::{Value, json};
use testkit::home::Home;

use super::pet::{MockPet, feed};

const COPILOT: &str = ".copilot/hooks/deskimp.json";
const CURSOR: &str = ".cursor/hooks.json";

/// Leaves what the release's `connect` left. Returns the file's text.
fn connect_as_released(home: &Home, agent: &str, file: &str, released: &str) -> String {
    let text = released.replace("PROGRAM", &deskimp_agents::hooks::quoted(&home.program));
    home.write(file, &text);
    let created = home.path(file).display().to_string();
    home.write(&format!(".local/state/deskimp/created/{agent}"), created);
    text
}

fn hooks_in(home: &Home, file: &str) -> Value {
    serde_json::from_slice::<Value>(&fs::read(home.path(file)).unwrap()).unwrap()["hooks"].take()
}

#[track_caller]
fn run_silently(home: &Home, line: &Value, payload: &Value) {
    let shell = home.command("/bin/sh", &["-c", line.as_str().unwrap()]);
    let output = feed(shell, payload.to_string());
    assert_eq!((output.status.code(), output.stdout, output.stderr), (Some(0), vec![], vec![]));
}

fn is_ok(home: &Home, prefix: &str) -> bool {
    let checks = home.json("doctor");
    let is_about = |check: &&Value| check["name"].as_str().unwrap().starts_with(prefix);
    checks.as_array().unwrap().iter().filter(is_about).all(|check| check["ok"] == true)
}

#[test]
fn copilot_needs_no_set_up_and_gets_none() {
    let home = Home::new();
    home.write(".copilot/config.json", "{}");
    assert!(home.run(&["connect", "copilot"]).contains("needs no set-up"));
    assert_eq!(fs::read_dir(home.path(".copilot")).unwrap().count(), 1);
    assert!(is_ok(&home, "copilot") && !home.check("copilot hook").contains("connect"));
    assert!(home.run(&["disconnect", "copilot"]).contains("no hooks"));
}

#[test]
fn copilots_old_hooks_do_nothing_and_can_be_removed() {
    let home = Home::new();
    let text =
        connect_as_released(&home, "copilot", COPILOT, include_str!("released/copilot.json"));
    assert!(home.run(&["connect", "copilot"]).contains("deskimp disconnect copilot"));
    assert_eq!(fs::read_to_string(home.path(COPILOT)).unwrap(), text);
    assert!(is_ok(&home, "copilot") && home.check("copilot hook").contains("disconnect"));

    let pet = MockPet::start(&home);
    let payload = json!({"sessionId": "s", "notification_type": "permission_prompt"});
    for entries in hooks_in(&home, COPILOT).as_object().unwrap().values() {
        run_silently(&home, &entries[0]["bash"], &payload);
    }
    feed(home.deskimp(&["hook", "cursor", "stop"]), "{}");
    assert_eq!(pet.next()["agent"], "cursor");

    home.run(&["disconnect", "copilot"]);
    assert_eq!(fs::read_dir(home.path(".copilot/hooks")).unwrap().count(), 0);
}

#[test]
fn cursors_old_hooks_still_report_and_can_be_removed() {
    let home = Home::new();
    connect_as_released(&home, "cursor", CURSOR, include_str!("released/cursor.json"));
    let pet = MockPet::start(&home);
    let payload = json!({"conversation_id": "c", "reason": "error"});
    run_silently(&home, &hooks_in(&home, CURSOR)["sessionEnd"][0]["command"], &payload);
    assert_eq!(pet.next()["state"], "failed");

    home.run(&["disconnect", "cursor"]);
    assert_eq!(fs::read_dir(home.path(".cursor")).unwrap().count(), 0);
}

#[test]
fn connecting_cursor_again_adds_the_hook_for_its_last_words() {
    let home = Home::new();
    connect_as_released(&home, "cursor", CURSOR, include_str!("released/cursor.json"));
    let mut expected = hooks_in(&home, CURSOR);
    home.run(&["connect", "cursor"]);
    let hooks = hooks_in(&home, CURSOR);
    expected["afterAgentResponse"] = hooks["afterAgentResponse"].clone();
    assert!(hooks == expected && is_ok(&home, "cursor"), "{hooks:#}");

    let pet = MockPet::start(&home);
    let payload = json!({"conversation_id": "c", "text": "It builds. **Shall I push?**"});
    run_silently(&home, &hooks["afterAgentResponse"][0]["command"], &payload);
    let words = json!({"command": "last_words", "id": "cursor:c", "message": "Shall I push?",
        "subject": {"answer": "It builds. **Shall I push?**"}});
    assert_eq!(pet.next(), words);

    home.run(&["disconnect", "cursor"]);
    assert!(!home.path(CURSOR).exists());
}
