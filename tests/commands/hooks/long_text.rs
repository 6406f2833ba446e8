//! Long text reaches the pet cut with an ellipsis, and never costs the report.

use deskimp_agents::hooks::{HookAgent, request_for};
use deskimp_agents::jsonl::read_object;
use deskimp_core::activity::LONGEST_SUBJECT;
use deskimp_core::protocol::MAX_REQUEST_BYTES;
use serde_json::{Value, json};
use testkit::home::Home;

use super::pet::MockPet;

#[track_caller]
fn assert_cut(text: &Value, start: &str) {
    let text = text.as_str().unwrap();
    assert!(
        text.starts_with(start) && text.ends_with('…') && text.chars().count() <= LONGEST_SUBJECT,
        "{text:?}"
    );
}

/// The request for a payload that also has a huge list, before the fields that matter.
fn request(agent: &str, event: &str, payload: Value) -> Value {
    let list = json!(vec!["x".repeat(1000); 1000]);
    let text = payload.to_string().replacen('{', &format!(r#"{{"list": {list}, "#), 1);
    let payload = read_object(text.as_bytes()).unwrap();
    let request = request_for(HookAgent::named(agent).unwrap(), Some(event), &payload).unwrap();
    assert!(serde_json::to_vec(&request).unwrap().len() < MAX_REQUEST_BYTES);
    serde_json::to_value(request).unwrap()
}

#[test]
fn every_agents_payload_is_cut() {
    // Spaces must not hide that more follows.
    for filling in ["x", " "] {
        let long = format!("echo {}; rm -r {}", filling.repeat(2 << 20), "y".repeat(300));
        let command = json!({"command": long, "type": "exec"});
        let ask = json!({"notification_type": "ToolPermission", "details": command});
        for (agent, event, payload, pointer, start) in [
            ("codex", "", json!({"tool_input": command}), "/payload/tool_input/command", "echo"),
            ("cursor", "beforeSubmitPrompt", json!({"prompt": long}), "/title", "echo"),
            ("gemini", "Notification", ask, "/payload/event/Asked/subject/command", "echo"),
            (
                "gemini",
                "BeforeAgent",
                json!({"prompt": long}),
                "/payload/event/TurnBegan/title",
                "echo",
            ),
            (
                "opencode",
                "permission.asked",
                json!({"properties": {"metadata": command}}),
                "/details/subject/command",
                "echo",
            ),
        ] {
            assert_cut(request(agent, event, payload).pointer(pointer).unwrap(), start);
        }
    }
}

#[test]
fn a_long_answer_keeps_its_closing_question() {
    let answer = format!("{}\n\nShall I push?", "All is well. ".repeat(100_000));
    let report = request("opencode", "session.idle", json!({"properties": {"answer": answer}}));
    assert_eq!(report["message"], "Shall I push?");
}

#[test]
fn no_payload_makes_a_request_too_large() {
    for unit in ["\u{1}", "\"", "🎉"] {
        let long = format!("a{}", unit.repeat(LONGEST_SUBJECT));
        let options = vec![json!({"label": long, "description": long}); 12];
        let properties = json!({
            "permission": "edit", "patterns": vec![&long; 100], "answer": long, "sessionID": long,
            "questions": vec![json!({"question": long, "options": options}); 2],
        });
        let mut payload = json!({
            "properties": properties, "notification_type": "ToolPermission",
            "tool_input": {"command": long, "description": long},
            "details": {"type": "exec", "command": long},
            "todos": [{"content": long, "status": "in_progress"}],
        });
        let keys = "session_id agent_id turn_id tool_name cwd title prompt lastPrompt text prompt_response";
        keys.split(' ').for_each(|key| payload[key] = json!(long));
        for (agent, events) in [
            ("codex", &["PermissionRequest"][..]),
            ("cursor", &["beforeSubmitPrompt", "afterAgentResponse"]),
            ("gemini", &["BeforeAgent", "Notification", "AfterAgent"]),
            ("opencode", &["permission.asked", "question.asked", "session.idle"]),
        ] {
            for event in events {
                let request = request_for(HookAgent::named(agent).unwrap(), Some(event), &payload);
                let size = serde_json::to_vec(&request.unwrap()).unwrap().len();
                assert!(size < MAX_REQUEST_BYTES, "{agent} {event} {unit:?}: {size}");
            }
        }
    }
}

#[test]
fn state_and_exec_cut_their_text() {
    let (home, long) = (Home::new(), "long ".repeat(20_000));
    let pet = MockPet::start(&home);
    home.run(&["state", "waiting", "--title", &long, "--message", &long, "--project", &long]);
    let report = pet.next();
    ["title", "message", "project"].iter().for_each(|field| assert_cut(&report[field], "long"));

    home.run(&["exec", "--title", &long, "--id", &long, "true"]);
    let report = pet.next();
    ["title", "id"].iter().for_each(|field| assert_cut(&report[field], "long"));
}
