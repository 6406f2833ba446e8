//! Turns a hook's payload into the control request that is sent to the pet.

use deskimp_core::protocol::{Request, StateReport};
use serde_json::Value;

use super::agent::PayloadUse;
use super::agents::cursor;
use super::events::event_name;
use super::{Caller, HookAgent, HookReport, interpret};

/// Returns `None` for an event that changes nothing. The request names the agent's process if
/// [`Caller::add_to`] has been given the payload.
pub fn request_for(agent: HookAgent, event: Option<&str>, payload: &Value) -> Option<Request> {
    if let Some(request) = cursor::last_words_request(agent, event, payload) {
        return Some(request);
    }
    match agent.payload {
        PayloadUse::Ignore => None,
        PayloadUse::Forward(request) => Some(request(payload)),
        PayloadUse::Follow(request) => request(event_name(event, payload)?, payload),
        PayloadUse::Report { .. } => interpret(agent, event, payload)
            .map(|report| state_request(agent, report, Caller::named_in(payload))),
    }
}

fn state_request(agent: HookAgent, report: HookReport, caller: Caller) -> Request {
    let HookReport { id, state, title, project, message } = report;
    let Caller { pid, lineage, launch } = caller;
    let (id, agent) = (Some(id), Some(agent.name().into()));
    Request::State(StateReport {
        state,
        id,
        title,
        message,
        project,
        agent,
        pid,
        lineage,
        launch,
        details: None,
    })
}
