//! Claude Code's one hook. It waits beside the terminal's dialog, for an answer from the pet.

use deskimp_core::agents;
use serde_json::{Value, json};

use crate::hooks::agent::{HookAgent, HookFormat, JsonHooks, PayloadUse};

pub const AGENT: HookAgent = HookAgent {
    info: &agents::CLAUDE,
    blind_spots: "the requests of sub-agents and of `claude -p` get no buttons",
    folder: |paths| paths.claude_home.clone(),
    file: "settings.json",
    format: HookFormat::Json(JsonHooks {
        holds_other_settings: true,
        pipes_into_command: true,
        ..JsonHooks::new(&["PermissionRequest"], entry)
    }),
    payload: PayloadUse::Wait,
    output: None,
};

/// A person may come back to a request days later. The terminal's dialog works meanwhile.
const TIMEOUT_SECONDS: u32 = 7 * 24 * 60 * 60;

fn entry(line: &str) -> Value {
    json!({"hooks": [{"type": "command", "command": line, "timeout": TIMEOUT_SECONDS}]})
}
