//! Turns a hook's payload into the control request that is sent to the pet.

use deskimp_core::activity::{Details, Subject, last_words};
use deskimp_core::protocol::{Request, StateReport};
use serde_json::Value;

use super::agent::PayloadUse;
use super::events::event_name;
use super::{Caller, HookAgent, HookReport, fitted, interpret, text, thread_id};
use crate::jsonl::subject_text;

/// Returns `None` for an event that changes nothing. The request names the agent's process if
/// [`Caller::add_to`] has been given the payload.
pub fn request_for(agent: HookAgent, event: Option<&str>, payload: &Value) -> Option<Request> {
    match agent.payload {
        PayloadUse::Ignore | PayloadUse::Wait => None,
        PayloadUse::Forward(request) => Some(request(payload)),
        PayloadUse::Follow(request) => request(event_name(event, payload)?, payload),
        PayloadUse::Report { answer_at: Some((name, pointer)), .. }
            if event_name(event, payload) == Some(name) =>
        {
            answer_request(thread_id(agent.name(), payload), text(payload, pointer)?)
        }
        PayloadUse::Report { .. } => interpret(agent, event, payload)
            .map(|report| state_request(agent, report, Caller::named_in(payload))),
    }
}

/// This changes no state, since an answer may come before or after the end of its turn.
fn answer_request(id: String, answer: &str) -> Option<Request> {
    let subject = Some(Subject::Answer(subject_text(answer)));
    let (message, details) = fitted(last_words(answer), Details { subject, ..Details::default() });
    Some(Request::LastWords { id, message: message?, subject: details.subject })
}

fn state_request(agent: HookAgent, report: HookReport, caller: Caller) -> Request {
    let HookReport { id, state, title, project, message, details } = report;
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
        details: Some(Box::new(details)),
    })
}
