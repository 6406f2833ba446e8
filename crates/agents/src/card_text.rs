//! What Claude Code's and Copilot's sessions put on a card, and which changes of it need a report.

use std::path::Path;

use deskimp_core::activity::{Details, State, Subject, last_words, sanitize};
use serde_json::Value;

use crate::jsonl::subject_text;
use crate::{AgentEvent, checkout};

/// A state, and the text that goes with it.
pub type Shown = (State, CardText);

/// The part of a card's text that belongs to one state.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct CardText {
    /// `None` where the subject's summary will do.
    pub message: Option<String>,
    pub subject: Option<Subject>,
    pub reason: Option<String>,
}

impl CardText {
    pub fn message(message: impl Into<String>) -> Self {
        Self { message: Some(message.into()), ..Self::default() }
    }

    pub fn about(subject: Subject, reason: Option<String>) -> Self {
        Self { message: None, subject: Some(subject), reason }
    }

    /// For an answer in Markdown. Its last words may come from beyond where its subject is cut.
    pub fn answer(markdown: &str) -> Self {
        let message = last_words(markdown);
        let subject = message.is_some().then(|| Subject::Answer(subject_text(markdown)));
        Self { message, subject, reason: None }
    }

    /// This text, with the details that outlast a state.
    pub fn with(&self, lasting: &Details) -> Box<Details> {
        let (subject, reason) = (self.subject.clone(), self.reason.clone());
        Box::new(Details { subject, reason, ..lasting.clone() })
    }
}

/// Whether going from `shown` to `next` needs a report. Any other change is only described.
///
/// Each ending is found only once, so it is reported even if the last report was the same. So is
/// each request, since the user may have dismissed the one before.
pub fn needs_report((state, text): &Shown, (next_state, next_text): &Shown) -> bool {
    next_state != state
        || next_state.is_finished()
        || next_text.message != text.message
        || *next_state == State::Waiting && next_text.subject != text.subject
}

/// Adds the branch and worktree that the event's folder has now.
pub fn with_checkout(mut event: AgentEvent) -> AgentEvent {
    let details = match &mut event {
        AgentEvent::Report(report) if report.state != State::Idle => &mut report.details,
        AgentEvent::Describe { details, .. } => details,
        _ => return event,
    };
    // A container's folder may not exist here, and a repository above that path is not its own.
    if let Some(folder) = details.folder.as_deref().map(Path::new).filter(|it| it.is_dir()) {
        let checkout = checkout::of(folder);
        (details.branch, details.worktree) = (checkout.branch, checkout.worktree);
    }
    event
}

/// A string as one line of a card. `None` if it is missing or blank.
pub fn line_of(value: &Value) -> Option<String> {
    sanitize(value.as_str()?)
}

/// A string as a card's subject, with its line breaks. `None` if it is missing or blank.
pub fn subject_of(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.trim().is_empty()).map(subject_text)
}
