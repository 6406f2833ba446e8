//! The state machine of one session, fed by its session file and its transcript. It reads no clock.
//!
//! The statuses busy and waiting are reported at once. Idle only says that a turn has stopped. The
//! transcript says how it ended, but is written a little later, and may never record an interrupt.

mod request;
mod rules;

use std::time::{Duration, Instant, SystemTime};

use deskimp_core::activity::{Details, Launch, Progress, Report, State};
use deskimp_core::agents::CLAUDE;
use deskimp_core::model::location::SessionLocation;
use serde_json::Value;

use super::call::ToolCall;
use super::session_file::{SessionFile, SessionName, SessionStatus};
use super::transcript::Transcript;
use crate::card_text::{CardText, Shown, needs_report};
use crate::{AgentEvent, project_name};

/// The state of one Claude Code session, and what was last reported of it.
#[derive(Debug)]
pub struct ClaudeSession {
    session_file: SessionFile,
    transcript: Transcript,
    /// During a wait, the sub-agents' calls that may be its cause, each with when we first saw it.
    subagent_calls: Vec<(Instant, ToolCall)>,
    location: SessionLocation,
    /// How it was started, if it is a headless run whose process we have seen.
    launch: Option<Launch>,
    phase: SessionPhase,
    phase_since: Instant,
    exit: ProcessExit,
    /// When the first status that we saw began. Older lines are from before this turn or run.
    first_status_since: Option<SystemTime>,
    /// Whether a turn has run and its ending is still to be reported. Otherwise endings are ignored
    /// as old.
    awaits_ending: bool,
    /// A turn that ended after this time is reported, though we never saw it run. Only the first
    /// poll uses it.
    unwatched_since: Option<SystemTime>,
    /// The time of the last message that has been reported, or was old when we found it.
    settled_at: Option<SystemTime>,
    /// How long the state had lasted when we found the session.
    age: Duration,
    /// The state and text that were last reported.
    shown: Shown,
    /// The start of the phase to which `shown` belongs.
    shown_phase_since: Instant,
    /// The details that were last reported, but for those in `shown`.
    shown_facts: Details,
    shown_title: Option<String>,
    deadline: Option<Instant>,
}

/// Whether the session's process is still running it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum SessionPhase {
    /// It is, with this status.
    Live(SessionStatus),
    /// It is, and a turn has stopped while a dialog is open. That is usually the user's own menu.
    Dialog,
    /// It is, but a process with the same pid in another container has taken over its session file.
    /// Only the transcript tells what it does.
    Displaced,
    /// The process removed its session file, or switched to another session.
    Left,
    /// The process died and left its session file behind.
    Killed,
}

/// What we know of the end of a session's process.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum ProcessExit {
    NotSeen,
    /// It is about to end, and we will be told.
    Expected,
    /// It has ended, with this exit code if the system told it.
    Seen(Option<u32>),
}

impl ClaudeSession {
    pub fn new(
        now: Instant,
        session_file: SessionFile,
        age: Duration,
        location: SessionLocation,
    ) -> Self {
        let mut session = Self {
            session_file: SessionFile::default(),
            transcript: Transcript::default(),
            subagent_calls: Vec::new(),
            location,
            phase: SessionPhase::Live(SessionStatus::Idle),
            phase_since: now,
            launch: None,
            exit: ProcessExit::NotSeen,
            first_status_since: None,
            awaits_ending: false,
            unwatched_since: None,
            settled_at: None,
            age,
            shown: (State::Idle, CardText::default()),
            shown_phase_since: now,
            shown_facts: Details::default(),
            shown_title: None,
            deadline: None,
        };
        session.handle_session_file(now, session_file);
        session
    }

    /// Says that the session may have run a whole turn since `time` without our seeing it.
    pub fn unwatched_since(self, time: SystemTime) -> Self {
        Self { unwatched_since: Some(time), ..self }
    }

    /// Says that this is a headless run, and how it was started.
    pub fn launched_headless(self, launch: Launch) -> Self {
        Self { launch: Some(launch), ..self }
    }

    pub fn session_file(&self) -> &SessionFile {
        &self.session_file
    }

    pub fn handle_session_file(&mut self, now: Instant, session_file: SessionFile) {
        let is_users_menu =
            session_file.is_in_dialog() && self.phase == SessionPhase::Live(SessionStatus::Idle);
        if let Some(status) = session_file.status.filter(|_| !is_users_menu) {
            // A short turn can start and end between two looks.
            let has_moved = self
                .session_file
                .status_since
                .is_some_and(|since| Some(since) != session_file.status_since);
            self.awaits_ending |= status != SessionStatus::Idle || has_moved;
            self.first_status_since = self.first_status_since.or(session_file.status_since);
            let phase = match session_file.is_in_dialog() {
                true => SessionPhase::Dialog,
                false => SessionPhase::Live(status),
            };
            if has_moved || self.phase != phase {
                (self.phase, self.phase_since) = (phase, now);
            }
        }
        self.session_file = session_file;
    }

    pub fn handle_line(&mut self, line: &Value) {
        self.transcript.handle_line(line);
    }

    /// Whether to read the tasks' folder for [`Self::handle_tasks`].
    pub fn needs_tasks(&self) -> bool {
        self.awaits_ending && self.transcript.facts.needs_tasks()
    }

    pub fn handle_tasks(&mut self, progress: Option<Progress>) {
        self.transcript.facts.handle_tasks(progress);
    }

    /// Call this after reading the transcript's past, which is read again when `/cd` moves it.
    pub fn handle_end_of_history(&mut self) {
        if self.settled_at.is_some() && self.settled_at == self.transcript.last_message_at {
            self.transcript.ending = None;
        }
    }

    /// Call this when the process removes its session file, or switches to another session.
    pub fn handle_leaving(&mut self, now: Instant) {
        (self.phase, self.phase_since) = (SessionPhase::Left, now);
    }

    /// Call this when another process with the same pid takes over the session file.
    pub fn handle_displacement(&mut self, now: Instant) {
        (self.phase, self.phase_since) = (SessionPhase::Displaced, now);
    }

    /// Says that the process has left in order to exit, so that [`Self::handle_exit`] will follow.
    pub fn expect_exit(&mut self) {
        self.exit = ProcessExit::Expected;
    }

    /// Call this when the process ends, with its exit code if that is known.
    pub fn handle_exit(&mut self, code: Option<u32>) {
        self.exit = ProcessExit::Seen(code);
        if self.phase != SessionPhase::Left {
            self.phase = SessionPhase::Killed;
        }
    }

    /// Returns what to report. Call it after each batch of input, and at [`Self::deadline`].
    pub fn poll(&mut self, now: Instant) -> Vec<AgentEvent> {
        self.deadline = None;
        let spoke = self.transcript.last_message_at;
        // A session that is found busy may not have written its prompt yet.
        let unwatched = self.unwatched_since.take();
        let is_old = unwatched.is_some()
            && self.is_busy()
            && spoke.zip(self.first_status_since).is_some_and(|(spoke, since)| spoke < since);
        self.awaits_ending |= self.phase == SessionPhase::Displaced
            || unwatched.zip(self.ended_at()).is_some_and(|(since, ended)| since < ended);
        if is_old || !self.awaits_ending {
            self.transcript.ending = None;
        }
        let next_state = self.next_state(now);
        if !self.awaits_ending {
            self.settled_at = spoke;
        }
        let age = std::mem::take(&mut self.age);
        let title = self.title().map(str::to_owned);
        let is_retitled = title != self.shown_title;
        self.shown_title = title;
        let mut events = Vec::new();
        if let Some(next) = next_state {
            let facts = self.facts();
            let is_news = needs_report(&self.shown, &next);
            let has_changed = next != self.shown || facts != self.shown_facts;
            (self.shown, self.shown_facts, self.shown_phase_since) =
                (next, facts, self.phase_since);
            if is_news {
                let report = Report { age, ..self.report() };
                // An answer may be long, and is never needed again.
                self.shown.1.subject.take_if(|_| report.state.is_finished());
                return vec![AgentEvent::Report(report)];
            }
            if has_changed && self.is_in_turn() {
                let Report { id, message, details, .. } = self.report();
                events.push(AgentEvent::Describe { id, message, details });
            }
        }
        if is_retitled && self.shown.0 != State::Idle {
            let title = self.shown_title.clone();
            events.extend(title.map(|title| AgentEvent::Retitle { id: self.id(), title }));
        }
        events
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    /// Whether the last report was working or waiting.
    pub fn is_in_turn(&self) -> bool {
        matches!(self.shown.0, State::Working | State::Waiting)
    }

    /// Whether its process says that it is working.
    pub fn is_busy(&self) -> bool {
        self.phase == SessionPhase::Live(SessionStatus::Busy)
    }

    /// Whether its process says that it waits for the user.
    pub fn is_asking(&self) -> bool {
        self.phase == SessionPhase::Live(SessionStatus::Waiting)
    }

    /// The state that was last reported.
    pub fn state(&self) -> State {
        self.shown.0
    }

    /// Whether its process has ended, or has moved on to another session.
    pub fn has_ended(&self) -> bool {
        matches!(self.phase, SessionPhase::Left | SessionPhase::Killed)
    }

    /// When its last turn ended, by its transcript.
    pub fn ended_at(&self) -> Option<SystemTime> {
        self.transcript.ended_at()
    }

    /// Whether it shows nothing, but may once its ending has settled.
    pub fn is_undecided(&self) -> bool {
        self.shown.0 == State::Idle && self.deadline.is_some()
    }

    pub fn awaits_ending(&self) -> bool {
        self.awaits_ending
    }

    pub fn id(&self) -> String {
        format!("claude:{}", self.session_file.session_id)
    }

    /// What was last reported.
    pub fn report(&self) -> Report {
        Report {
            id: self.id(),
            agent: CLAUDE.name.into(),
            state: self.shown.0,
            title: self.shown_title.clone(),
            project: self.session_file.project_folder().and_then(project_name),
            message: self.shown.1.message.clone(),
            details: self.shown.1.with(&self.shown_facts),
            location: self.location.clone(),
            launch: self.launch.unwrap_or_default(),
            ..Report::default()
        }
    }

    /// The details that outlast a state.
    fn facts(&self) -> Details {
        let folder = self.session_file.folder.as_ref().map(|it| it.to_string_lossy().into_owned());
        Details { folder, ..self.transcript.facts.details() }
    }

    fn title(&self) -> Option<&str> {
        let Transcript { title, first_prompt, .. } = &self.transcript;
        let best = match &self.session_file.name {
            Some(SessionName::Chosen(name)) => Some(name),
            Some(SessionName::Summary(name)) => title.as_ref().or(Some(name)),
            Some(SessionName::Derived(name)) => {
                title.as_ref().or(first_prompt.as_ref()).or(Some(name))
            }
            None => title.as_ref().or(first_prompt.as_ref()),
        };
        best.map(String::as_str)
    }
}

#[cfg(test)]
mod tests;
