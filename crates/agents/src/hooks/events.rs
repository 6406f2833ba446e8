//! Turns a hook's payload into a report. What each event means is in the agent's own file in
//! `agents/`.

use std::path::Path;

use deskimp_core::activity::{Details, State, sanitize};
use deskimp_core::model::text::one_line;
use deskimp_core::protocol::LONGEST_ID;
use serde_json::Value;

use super::HookAgent;
use super::agent::PayloadUse;
use super::details::{fitted, in_folder};
use crate::clock::parse_timestamp;
use crate::project_name;

/// What one hook event says about a thread. Its texts are cut to fit a card.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HookReport {
    pub id: String,
    pub state: State,
    pub title: Option<String>,
    pub project: Option<String>,
    pub message: Option<String>,
    pub details: Details,
}

/// A thread's new state, and what to show with it.
#[derive(Debug, Default)]
pub struct StateChange {
    pub state: State,
    pub message: Option<String>,
    pub details: Details,
}

/// Reads a hook's payload. `event` is the event's name if the command line gave it.
///
/// Returns `None` for an event that changes nothing, and for an agent whose adapter reads its
/// payloads.
pub fn interpret(agent: HookAgent, event: Option<&str>, payload: &Value) -> Option<HookReport> {
    let PayloadUse::Report { state_change, title_at, .. } = agent.payload else { return None };
    let StateChange { state, message, details } =
        state_change(event_name(event, payload)?, payload)?;
    let titles = title_at.iter().filter_map(|pointer| text(payload, pointer));
    let folder = first_text(payload, &["/workspace_roots/0", "/cwd"]);
    let (message, details) = fitted(message, in_folder(folder, details));
    Some(HookReport {
        id: thread_id(agent.name(), payload),
        state,
        title: titles.filter(|title| !is_placeholder(title)).find_map(sanitize),
        project: folder.and_then(|folder| sanitize(&project_name(Path::new(folder))?)),
        message: message.as_deref().and_then(sanitize),
        details,
    })
}

/// The event's name, from the command line or else from the payload.
pub fn event_name<'a>(given: Option<&'a str>, payload: &'a Value) -> Option<&'a str> {
    given.or_else(|| first_text(payload, &["/hook_event_name", "/type"]))
}

/// The id of the thread that a payload is about.
pub fn thread_id(agent: &str, payload: &Value) -> String {
    let pointers = ["/conversation_id", "/session_id", "/sessionId", "/properties/sessionID"];
    let session = first_text(payload, &pointers).unwrap_or("default");
    one_line(&format!("{agent}:{session}"), LONGEST_ID)
}

/// OpenCode names a session after the time until its model has thought of a title.
fn is_placeholder(title: &str) -> bool {
    title.strip_prefix("New session - ").and_then(parse_timestamp).is_some()
}

fn first_text<'a>(value: &'a Value, pointers: &[&str]) -> Option<&'a str> {
    pointers.iter().find_map(|pointer| text(value, pointer))
}

pub fn change_to(state: State) -> Option<StateChange> {
    change_with_message(state, None)
}

pub fn change_with_message(state: State, message: Option<&str>) -> Option<StateChange> {
    Some(StateChange { state, message: message.map(str::to_owned), ..StateChange::default() })
}

/// The string at a JSON pointer, unless it is empty.
pub fn text<'a>(value: &'a Value, pointer: &str) -> Option<&'a str> {
    value.pointer(pointer)?.as_str().filter(|text| !text.is_empty())
}
