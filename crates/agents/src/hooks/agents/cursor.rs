//! Cursor's hooks.

use deskimp_core::activity::{Details, State};
use deskimp_core::agents;
use serde_json::{Value, json};

use crate::UNKNOWN_ERROR;
use crate::hooks::agent::{HookAgent, HookFormat, JsonHooks, PayloadUse};
use crate::hooks::events::{StateChange, change_to, change_with_message, text};

pub const AGENT: HookAgent = HookAgent {
    info: &agents::CURSOR,
    blind_spots: "approvals and questions are not seen, so they show as working",
    folder: |paths| paths.home.join(".cursor"),
    file: "hooks.json",
    format: HookFormat::Json(JsonHooks {
        needs_version: true,
        pipes_into_command: true,
        ..JsonHooks::new(&["beforeSubmitPrompt", ANSWER_EVENT, "stop", "sessionEnd"], entry)
    }),
    payload: PayloadUse::Report {
        state_change,
        title_at: &["/prompt"],
        answer_at: Some((ANSWER_EVENT, "/text")),
    },
    output: None,
};

/// The event that has the answer's text. Cursor ignores what its hook returns.
const ANSWER_EVENT: &str = "afterAgentResponse";

fn entry(line: &str) -> Value {
    json!({"command": line})
}

fn state_change(event: &str, payload: &Value) -> Option<StateChange> {
    match (event, text(payload, "/status")) {
        ("beforeSubmitPrompt", _) => {
            let prompt = text(payload, "/prompt").map(str::to_owned);
            let details = Details { prompt, ..Details::default() };
            Some(StateChange { state: State::Working, message: None, details })
        }
        ("stop", Some("completed")) => change_to(State::Review),
        ("stop", Some("error")) => change_with_message(State::Failed, Some(UNKNOWN_ERROR)),
        ("sessionEnd", _) if payload["reason"] == "error" => change_with_message(
            State::Failed,
            text(payload, "/error_message").or(Some(UNKNOWN_ERROR)),
        ),
        ("stop" | "sessionEnd", _) => change_to(State::Idle),
        _ => None,
    }
}
