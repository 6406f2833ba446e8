//! Which hooks get a dialog, which hook an answer reaches, and what the user is told of it.

mod dialogs;
mod rig;

use deskimp_agents::{AdapterCommand, AgentEvent};
use deskimp_core::activity::State;
use deskimp_core::activity::dialog::{Answer, AnsweringMode, DialogBody};
use serde_json::{Value, json};
use testkit::fake_claude::{call, result};

use self::rig::{AS_HOOK, Rig};

fn make() -> Value {
    json!({"command": "make"})
}

#[test]
fn only_the_agents_own_hook_for_the_current_wait_is_held() {
    let mut rig = Rig::new();
    rig.wait_on("a", "Bash", &make());
    let sound = rig.payload("Bash", &make());
    let tool_shell = r#"/bin/sh -c '"$@"; true' sh"#;
    for shell in ["", tool_shell, &format!("{tool_shell} {AS_HOOK}")] {
        let forged = rig.start_through(shell, sound.clone());
        assert_eq!(rig.decision(&forged), Value::Null, "{shell}");
    }
    let mut other = rig.config.start("other");
    other.say(call("a", "Bash", make()));
    other.entry["status"] = "waiting".into();
    other.entry["statusUpdatedAt"] = sound["wait_began"].clone();
    other.write_entry();
    for (key, value) in [
        ("session_id", json!("other")),
        ("session_id", json!("unknown")),
        ("agent_id", json!("child")),
        ("hook_event_name", json!("Stop")),
        ("wait_began", json!(1000)),
        ("wait_began", Value::Null),
    ] {
        let mut payload = sound.clone();
        payload[key] = value;
        let hook = rig.hook(payload);
        assert_eq!(rig.decision(&hook), Value::Null, "{key}");
    }
    // This one may yet get its call, so it is held until the wait ends.
    let unmatched = rig.hook(rig.payload("Bash", &json!({"command": "make; rm x"})));
    rig.config.send(AdapterCommand::SetAnswering(AnsweringMode::Off));
    assert_eq!(rig.decision(&unmatched), Value::Null);
    let while_off = rig.hook(sound.clone());
    assert_eq!(rig.decision(&while_off), Value::Null);
    assert!(!rig.config.events().iter().any(|it| matches!(it, AgentEvent::Dialog { .. })));

    rig.config.send(AdapterCommand::SetAnswering(AnsweringMode::On));
    let hook = rig.hook(sound);
    rig.answer(&rig.wait_for_dialog(), Answer::Allow);
    assert_eq!(rig.decision(&hook), json!({"behavior": "allow"}));
}

#[test]
fn an_old_hook_or_answer_is_never_taken_for_a_later_request_with_the_same_text() {
    let mut rig = Rig::new();
    let first = rig.ask("Bash", make(), json!({}));
    let (old_dialog, old_payload) = (rig.wait_for_dialog(), rig.payload("Bash", &make()));
    // The session is never seen busy between its two waits.
    rig.claude.say(result("call"));
    rig.wait_on("b", "Bash", &make());
    assert_eq!(rig.decision(&first), Value::Null);
    let late = rig.hook(old_payload);
    assert_eq!(rig.decision(&late), Value::Null);
    rig.wait_for_no_dialog();

    let second = rig.hook(rig.payload("Bash", &make()));
    let dialog = rig.wait_for_dialog();
    let stale = rig.answer(&old_dialog, Answer::Allow);
    assert!(rig.outcome(stale).is_err());
    rig.answer(&dialog, Answer::Deny);
    assert_eq!(rig.decision(&second)["behavior"], "deny");
}

#[test]
fn with_several_open_an_answer_goes_to_the_request_on_show() {
    let mut rig = Rig::new();
    let [a, b] = ["/a", "/b"].map(|path| json!({"file_path": path}));
    rig.wait_on("a", "Read", &a);
    let first = rig.hook(rig.payload("Read", &a));
    let earlier = rig.wait_for_dialog();
    // The transcript may lag behind the hook.
    let second = rig.hook(rig.payload("Read", &b));
    rig.claude.say(call("b", "Read", b));
    let shown = rig.config.until("the other", || rig.dialog().filter(|it| it.id != earlier.id));
    assert!(matches!(&shown.body, DialogBody::Command { command, .. } if command.contains("/b")));
    rig.answer(&shown, Answer::Deny);
    assert_eq!(rig.decision(&second)["behavior"], "deny");

    rig.config.until("the first again", || rig.dialog().filter(|it| it.id == earlier.id));
    rig.claude.say(result("a"));
    assert_eq!(rig.decision(&first), Value::Null);
    rig.wait_for_no_dialog();
}

#[test]
fn the_outcome_says_whether_the_terminal_was_first() {
    let started =
        json!({"type": "call-started", "toolUseId": "call", "name": "Bash", "input": make()});
    let refused = json!({"type": "declined-call", "call": {"id": "call"}});
    for (answer, line, expected) in [
        (Answer::Allow, &started, Ok(())),
        (Answer::Allow, &refused, Err("It was refused in the terminal first")),
        (Answer::Deny, &refused, Ok(())),
        (Answer::Deny, &started, Err("It was allowed in the terminal first")),
    ] {
        let mut rig = Rig::new();
        let hook = rig.ask("Bash", make(), json!({}));
        let id = rig.answer(&rig.wait_for_dialog(), answer);
        assert!(rig.decision(&hook).is_object());
        rig.claude.say(line.clone());
        assert_eq!(rig.outcome(id), expected.map_err(String::from));
    }
}

#[test]
fn the_hook_is_offered_once_and_only_if_it_is_missing() {
    let line = format!("{AS_HOOK} deskimp hook claude PermissionRequest");
    let ours = json!({"hooks": {"PermissionRequest": [{"hooks": [{"command": line}]}]}});
    for (settings, expected) in [(json!({}), 1), (ours, 0)] {
        let mut rig = Rig::new();
        std::fs::write(rig.config.path("settings.json"), settings.to_string()).unwrap();
        for _ in 0..2 {
            rig.ask("Bash", make(), json!({}));
            rig.wait_for_dialog();
        }
        rig.claude.set_status("busy");
        rig.config.wait_for("s", State::Working);
        let offers =
            rig.config.events().into_iter().filter(|it| *it == AgentEvent::ClaudeNeedsHook);
        assert_eq!(offers.count(), expected);
    }
}
