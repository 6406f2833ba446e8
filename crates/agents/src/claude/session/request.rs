//! Which call a waiting session waits on.
//!
//! No file names it. It is among the open calls of the agent and its sub-agents, but those may be
//! running instead. Where more than one is possible, the card names none.

use std::time::{Duration, Instant, SystemTime};

use deskimp_core::activity::State;

use super::ClaudeSession;
use super::rules::TRANSCRIPT_LAG;
use crate::card_text::CardText;
use crate::claude::call::{CallKind, ToolCall};

/// A call that a sub-agent makes during a wait casts doubt on its subject only after this long.
/// Most are over by then, and the card would flicker.
const QUICK_CALL: Duration = Duration::from_secs(2);

impl ClaudeSession {
    /// Takes the sub-agents' calls that may be waiting for the user.
    pub fn handle_subagent_calls(&mut self, now: Instant, calls: Vec<ToolCall>) {
        let former = std::mem::take(&mut self.subagent_calls);
        let seen = |call: &ToolCall| former.iter().find(|(_, it)| it.id == call.id).map(|it| it.0);
        self.subagent_calls = calls.into_iter().map(|it| (seen(&it).unwrap_or(now), it)).collect();
    }

    /// When its wait for the user began, which tells one wait from the next. `None` if it does not
    /// wait, or if nobody is there to answer.
    pub fn wait_began(&self) -> Option<SystemTime> {
        let is_attended = self.launch.is_none() && !self.session_file.is_headless;
        self.session_file.status_since.filter(|_| self.is_asking() && is_attended)
    }

    /// The main agent's calls that may be waiting for the user.
    pub fn unstarted_calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.transcript.calls.contenders()
    }

    /// The text for a waiting card.
    pub(super) fn request(&mut self, now: Instant) -> CardText {
        let (text, changes_at) = self.awaited_call(now);
        self.deadline = changes_at;
        text.unwrap_or_else(|| match self.session_file.waiting_for.as_deref() {
            Some("permission prompt") => CardText::message("Needs your approval"),
            Some("input needed") => CardText::message("Needs your answer"),
            Some("dialog open") => CardText::message("A dialog is open"),
            Some(other) => CardText::message(other),
            None => CardText::default(),
        })
    }

    /// The text of the call that waits, if that is sure, and when time alone may change this.
    fn awaited_call(&self, now: Instant) -> (Option<CardText>, Option<Instant>) {
        let fits = |call: &ToolCall| match self.session_file.waiting_for.as_deref() {
            Some("permission prompt") => call.kind != CallKind::Question,
            Some("input needed") => call.kind == CallKind::Question,
            kind => kind.is_none(),
        };
        let mut calls: Vec<_> = self.transcript.calls.contenders().filter(|it| fits(it)).collect();
        // Such a call of the main agent is sure to wait, whatever its sub-agents do.
        if let Some(call) = calls.first().filter(|call| call.kind != CallKind::Concurrent) {
            return (Some(call.text()), None);
        }
        let theirs = self.subagent_calls.iter().filter(|(_, call)| fits(call));
        // Until then, the call that waits may not have been written.
        let written_at = self.phase_since + TRANSCRIPT_LAG;
        if now < written_at && theirs.clone().next().is_some() {
            return (None, Some(written_at));
        }
        let (new, lasting): (Vec<_>, Vec<_>) =
            theirs.partition(|(seen, _)| written_at < *seen && now < *seen + QUICK_CALL);
        calls.extend(lasting.iter().map(|(_, call)| call));
        if calls.is_empty() {
            calls.extend(new.iter().map(|(_, call)| call));
        }
        let text = match calls[..] {
            [call] => Some(call.text()),
            // An approved call closes just before the status changes.
            [] if self.shown.0 == State::Waiting && self.shown_phase_since == self.phase_since => {
                Some(self.shown.1.clone()).filter(|text| text.subject.is_some())
            }
            _ => None,
        };
        (text, new.iter().map(|(seen, _)| *seen + QUICK_CALL).min())
    }
}

#[cfg(test)]
mod tests {
    use deskimp_core::activity::Subject;
    use deskimp_core::model::location::SessionLocation;
    use serde_json::json;

    use super::*;
    use crate::claude::SessionFile;

    /// Takes the sub-agents' open commands at these milliseconds, and returns what the card says at
    /// each. `own` is the main agent's open command.
    fn shown<const N: usize>(own: Option<&str>, steps: [(u64, &[&str]); N]) -> [String; N] {
        let bash = |command: &str| json!({"type": "tool_use", "id": command, "name": "Bash", "input": {"command": command}});
        let file = br#"{"sessionId": "a", "status": "waiting", "waitingFor": "permission prompt"}"#;
        let (file, start) = (SessionFile::parse(file).unwrap(), Instant::now());
        let mut session = ClaudeSession::new(start, file, Duration::ZERO, SessionLocation::Unknown);
        session.handle_line(&json!({"type": "assistant", "message": {"content": [own.map(bash)]}}));
        steps.map(|(time, commands)| {
            let now = start + Duration::from_millis(time);
            let calls = commands.iter().filter_map(|it| ToolCall::parse(it, &bash(it)));
            session.handle_subagent_calls(now, calls.collect());
            session.poll(now);
            match session.report().details.subject {
                Some(Subject::Command(command)) => command,
                _ => "-".into(),
            }
        })
    }

    #[test]
    fn a_subagents_call_is_shown_only_if_no_other_could_be_waiting() {
        assert_eq!(shown(None, [(0, &["a"]), (400, &["a"])]), ["-", "a"]);
        let late =
            shown(None, [(0, &["a"]), (200, &["a", "b"]), (400, &["a", "b"]), (500, &["b"])]);
        assert_eq!(late, ["-", "-", "-", "b"]);
        assert_eq!(shown(Some("cat pipe"), [(0, &["a"]), (400, &["a"])]), ["-", "-"]);
        assert_eq!(shown(Some("make"), [(0, &["a"]), (400, &["a"])]), ["make", "make"]);
    }

    #[test]
    fn a_later_call_hides_the_subject_only_if_it_lasts() {
        let both: &[&str] = &["a", "b"];
        let steps = [(0, &both[..1]), (400, &both[..1]), (1000, both), (2900, both), (3000, both)];
        assert_eq!(shown(None, steps), ["-", "a", "a", "a", "-"]);
    }
}
