//! Codex's one hook. It announces the approvals that Codex's adapter cannot see in files.

use deskimp_core::agents;
use deskimp_core::model::text::shortened;
use deskimp_core::protocol::Request;
use serde_json::{Value, json};

use crate::hooks::agent::{HookAgent, HookFormat, JsonHooks, PayloadUse, TIMEOUT_SECONDS};
use crate::jsonl::subject_text;

pub const AGENT: HookAgent = HookAgent {
    info: &agents::CODEX,
    blind_spots: "Codex runs the hook only once you have trusted it, and outside the daemon \
                  waiting lasts until the approved command ends",
    folder: |paths| paths.codex_home.clone(),
    file: "hooks.json",
    format: HookFormat::Json(JsonHooks {
        is_trusted_by_position: true,
        ..JsonHooks::new(&["PermissionRequest"], entry)
    }),
    payload: PayloadUse::Forward(request),
    output: None,
};

const LONGEST_FIELD: usize = 256;

fn entry(line: &str) -> Value {
    json!({"hooks": [
        {"type": "command", "command": line, "timeout": TIMEOUT_SECONDS, "async": true}
    ]})
}

/// Keeps only the fields that the adapter reads, so that the request is never too large or deep.
fn request(payload: &Value) -> Request {
    let cut = |field: &Value| field.as_str().map(|text| shortened(text, LONGEST_FIELD));
    let input = &payload["tool_input"];
    let mut kept = json!({"tool_input": {
        "command": input["command"].as_str().map(subject_text),
        "description": cut(&input["description"]),
    }});
    for key in ["hook_event_name", "session_id", "agent_id", "turn_id", "tool_name"] {
        kept[key] = cut(&payload[key]).into();
    }
    Request::CodexHook { payload: kept }
}
