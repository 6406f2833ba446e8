//! What an agent writes to `deskimp hook`, up to the request that the pet is sent.

use std::io::BufReader;

use deskimp_agents::hooks::{HookAgent, request_for};
use deskimp_agents::jsonl::read_object;
use deskimp_core::protocol::{LONGEST_ID, MAX_REQUEST_BYTES, Request};
use serde_json::{Value, json};

use crate::invariants::assert_fit_to_show;
use crate::{Target, samples};

pub const TARGET: Target = Target {
    name: "hooks",
    check,
    seeds,
    sources: &[
        "crates/agents/src/gemini/hook.rs",
        "crates/agents/src/hooks/events.rs",
        "crates/agents/src/hooks/agents/codex.rs",
        "crates/agents/src/hooks/agents/cursor.rs",
        "crates/agents/src/hooks/agents/gemini.rs",
        "crates/agents/src/hooks/agents/opencode.rs",
        "crates/agents/src/tool_input.rs",
    ],
};

fn check(input: &[u8]) {
    let payload = read_object(input);
    assert_eq!(read_object(BufReader::with_capacity(7, input)), payload, "pieces read otherwise");
    if let Ok(whole @ Value::Object(_)) = serde_json::from_slice(input) {
        assert!(payload.is_some(), "a sound payload was lost");
        assert!(input.len() > 1024 || payload == Some(whole), "a short payload was changed");
    }
    let Some(payload) = payload else { return };
    for agent in HookAgent::ALL {
        request_for(agent, None, &payload).iter().for_each(assert_the_pet_takes);
    }
}

fn assert_the_pet_takes(request: &Request) {
    let line = serde_json::to_vec(request).unwrap();
    assert!(line.len() < MAX_REQUEST_BYTES);
    if let Request::State(report) = serde_json::from_slice(&line).unwrap() {
        assert_fit_to_show(&report.id.unwrap(), LONGEST_ID);
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let error = json!({"name": "APIError", "message": "Quota", "data": {"message": "Overloaded"}});
    let opencode = |kind, properties| json!({"type": kind, "title": "A", "properties": properties});
    let mut seeds = samples::one_each([
        json!({"hook_event_name": "PermissionRequest", "session_id": "s", "turn_id": "t",
            "tool_name": "Bash", "tool_input": {"command": "x".repeat(1020)}}),
        json!({"hook_event_name": "BeforeAgent", "session_id": "s", "cwd": "/a/b", "prompt": "{\""}),
        json!({"hook_event_name": "Notification", "notification_type": "ToolPermission"}),
        json!({"hook_event_name": "stop", "conversation_id": "c", "workspace_roots": ["/a"],
            "status": "error"}),
        json!({"hook_event_name": "afterAgentResponse", "conversation_id": "c", "text": "Go on?"}),
        json!({"hook_event_name": "sessionEnd", "reason": "error", "error_message": "Quota"}),
        opencode("session.status", json!({"sessionID": "s", "status": {"type": "busy"}})),
        opencode("permission.asked", json!({"permission": "bash", "patterns": ["ls"]})),
        opencode("permission.replied", json!({"reply": "reject"})),
        opencode("question.asked", json!({"questions": [{"question": "Which?"}]})),
        opencode("session.error", json!({"error": error})),
    ]);
    seeds.push(format!("{{\r\n\"prompt\": \"{}\"\r\n}}", "玲\\ud83c\\udf89".repeat(80)).into());
    seeds
}
