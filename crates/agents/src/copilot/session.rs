//! The state machine of one session. It decides what is reported and when, and reads no clock.
//!
//! No event says that Copilot is done. After an answer it may go on with a queued prompt, with
//! autopilot or with a sub-agent's result. So an answer is held back while Copilot's list of open
//! sessions still marks the session as busy.

use std::time::{Duration, Instant, SystemTime};

use deskimp_core::activity::{ContextUse, Details, Launch, Report, State};
use deskimp_core::agents::COPILOT;
use deskimp_core::model::location::SessionLocation;
use serde_json::Value;

use super::turn::{CopilotEnding, CopilotStatus, CopilotTurn};
use super::workspace::Workspace;
use crate::AgentEvent;
use crate::card_text::{CardText, Shown, line_of, needs_report};
use crate::clock::{Moment, parse_timestamp};
use crate::first_look::date_endings;

/// Events that follow each other at once can still be written this far apart.
const WRITE_DELAY: Duration = Duration::from_millis(250);
/// The longest wait for Copilot to carry on by itself. A session stays marked as busy while a
/// command runs in the background, which may be for ever.
const FOLLOW_UP_DELAY: Duration = Duration::from_secs(5);
/// Where Copilot answers its own requests, one counts only after this long.
const OWN_ANSWER_DELAY: Duration = Duration::from_secs(2);
/// A session that shuts down this soon after its turn was not closed by the user.
const OWN_EXIT_DELAY: Duration = Duration::from_secs(2);

/// What is known of the process that has a session open.
#[derive(Debug, Clone, Default)]
pub struct SessionProcess {
    pub location: SessionLocation,
    /// Whether it runs with no user, as `copilot -p` does. Then its result outlasts it.
    pub is_headless: bool,
    pub launch: Launch,
}

/// The state of one Copilot session, and what was last reported of it.
#[derive(Debug)]
pub struct CopilotSession {
    id: String,
    workspace: Workspace,
    turn: CopilotTurn,
    /// The details that outlast a state.
    facts: Details,
    /// The process that has it open, or that last had.
    process: SessionProcess,
    has_process: bool,
    has_shut_down: bool,
    /// Whether it shut down right after its turn, as a headless run does.
    has_exited_by_itself: bool,
    /// Whether Copilot marks it as busy. `None` if it has not said so of this turn.
    is_marked_busy: Option<bool>,
    /// When we learned of the turn's last change.
    changed: Instant,
    /// When the turn last changed, by its events.
    changed_at: Option<SystemTime>,
    /// Events up to this time are history.
    history_until: SystemTime,
    /// Whether this turn was reported while it ran. Then its ending is news, whatever the clock says.
    was_seen_running: bool,
    /// Whether the last report is of an ending that still stands.
    has_result: bool,
    shown: Shown,
    shown_facts: Details,
    shown_workspace: Workspace,
    deadline: Option<Instant>,
}

impl CopilotSession {
    /// Makes a session that no process has open. A turn that ended by `history_until` is not
    /// reported.
    pub fn new(now: Instant, id: &str, history_until: SystemTime) -> Self {
        Self {
            id: format!("{}:{id}", COPILOT.name),
            workspace: Workspace::default(),
            turn: CopilotTurn::default(),
            facts: Details::default(),
            process: SessionProcess::default(),
            has_process: false,
            has_shut_down: false,
            has_exited_by_itself: false,
            is_marked_busy: None,
            changed: now,
            changed_at: None,
            history_until,
            was_seen_running: false,
            has_result: false,
            shown: (State::Idle, CardText::default()),
            shown_facts: Details::default(),
            shown_workspace: Workspace::default(),
            deadline: None,
        }
    }

    /// Takes a line of `events.jsonl`.
    pub fn handle_event(&mut self, now: Instant, event: &Value) {
        let time = event["timestamp"].as_str().and_then(parse_timestamp);
        let kind = event["type"].as_str().filter(|_| event["agentId"].is_null());
        kind.inspect(|kind| self.note_facts(kind, &event["data"]));
        match kind {
            Some("session.shutdown") => {
                let is_soon = |(exit, turn)| exit < turn + OWN_EXIT_DELAY;
                self.has_exited_by_itself = matches!(self.turn.status(), CopilotStatus::Ended(_))
                    && time.zip(self.changed_at).is_some_and(is_soon);
                self.has_shut_down = true;
            }
            Some("user.message" | "assistant.turn_start") => {
                (self.has_shut_down, self.has_exited_by_itself) = (false, false);
                // The mark is set a moment after a turn begins.
                self.is_marked_busy = self.is_marked_busy.filter(|&is_busy| is_busy);
            }
            _ => {}
        }
        if self.turn.handle_event(event) {
            (self.changed, self.changed_at) = (now, time);
        }
    }

    pub fn handle_workspace(&mut self, workspace: Workspace) {
        self.facts.folder = workspace.folder.clone();
        self.workspace = workspace;
    }

    /// Call this when the session's mark in Copilot's list of open sessions changes.
    pub fn handle_busy_mark(&mut self, is_busy: bool) {
        self.is_marked_busy = Some(is_busy);
    }

    /// Call this when a process opens the session.
    pub fn handle_opening(&mut self, process: SessionProcess) {
        if matches!(self.turn.status(), CopilotStatus::Ended(_)) {
            self.turn.forget();
        }
        (self.process, self.has_process, self.has_exited_by_itself) = (process, true, false);
    }

    /// Call this when its process has closed the session or died.
    pub fn handle_closing(&mut self) {
        (self.has_process, self.is_marked_busy) = (false, None);
    }

    /// Drops the turn and any result, and makes the events so far history. Call this if they are an earlier
    /// process's, or if Copilot has taken turns back.
    pub fn abandon_turn(&mut self) {
        self.turn.forget();
        self.history_until = self.changed_at.unwrap_or(self.history_until).max(self.history_until);
        (self.was_seen_running, self.has_result) = (false, false);
    }

    /// Returns what to report. Call it after each batch of input, and at [`Self::deadline`].
    pub fn poll(&mut self, now: Moment) -> Vec<AgentEvent> {
        self.deadline = None;
        let next = self.next_state(now.instant);
        let former = std::mem::replace(&mut self.shown_workspace, self.workspace.clone());
        let needs_report = next.as_ref().is_some_and(|next| needs_report(&self.shown, next));
        let has_changed =
            next.as_ref().is_some_and(|next| *next != self.shown) || self.facts != self.shown_facts;
        self.shown_facts.clone_from(&self.facts);
        if let Some(next) = next {
            self.has_result = next.0.is_finished();
            self.shown = next;
        }
        if needs_report || self.is_in_turn() && self.workspace.project != former.project {
            return vec![AgentEvent::Report(self.take_report(now))];
        }
        let (mut events, (state, text)) = (Vec::new(), &self.shown);
        if has_changed && self.is_in_turn() {
            let (message, details) = (text.message.clone(), text.with(&self.facts));
            events.push(AgentEvent::Describe { id: self.id.clone(), message, details });
        }
        if *state != State::Idle && self.workspace.title != former.title {
            let title = self.workspace.title.clone();
            events.extend(title.map(|title| AgentEvent::Retitle { id: self.id.clone(), title }));
        }
        events
    }

    /// As [`Self::poll`], for events that were written before we started. A turn that ended long
    /// ago has settled already, and its report has its true age.
    pub fn poll_past(&mut self, now: Moment) -> Vec<AgentEvent> {
        let age =
            self.changed_at.and_then(|time| now.wall.duration_since(time).ok()).unwrap_or_default();
        self.changed = now.instant.checked_sub(age).unwrap_or(self.changed);
        let mut events = self.poll(now);
        date_endings(&mut events, age);
        events
    }

    /// The report of what is shown.
    fn take_report(&mut self, now: Moment) -> Report {
        let began = self.changed_at.filter(|_| !self.is_news());
        self.was_seen_running = self.is_in_turn();
        let (state, text) = &mut self.shown;
        let details = text.with(&self.facts);
        // An answer may be long, and is never needed again.
        text.subject.take_if(|_| state.is_finished());
        Report {
            id: self.id.clone(),
            agent: COPILOT.name.into(),
            state: *state,
            title: self.workspace.title.clone(),
            project: self.workspace.project.clone(),
            message: text.message.clone(),
            details,
            location: self.process.location.clone(),
            launch: self.process.launch,
            age: began.and_then(|time| now.wall.duration_since(time).ok()).unwrap_or_default(),
            ..Report::default()
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    /// Whether the last report was working or waiting.
    pub fn is_in_turn(&self) -> bool {
        matches!(self.shown.0, State::Working | State::Waiting)
    }

    /// Takes the prompt or the context used from an event of the main agent.
    fn note_facts(&mut self, kind: &str, data: &Value) {
        let usage = &data["usage"];
        // Copilot's own prompts have no content, or name their source.
        if kind == "user.message" && data["source"].as_str().is_none_or(|it| it == "user") {
            self.facts.prompt = line_of(&data["content"]).or(self.facts.prompt.take());
        } else if kind == "session.usage_record"
            && usage["interactionType"] == "conversation-agent"
            && let Some(tokens @ 1..) = usage["inputTokens"].as_u64()
        {
            let window = usage["maxPromptTokens"].as_u64();
            self.facts.context = Some(ContextUse { tokens, window });
        }
    }

    fn working(&self) -> Option<Shown> {
        Some((State::Working, self.turn.running_call()))
    }

    /// The state and text to show, or `None` to leave them as they are.
    fn next_state(&mut self, now: Instant) -> Option<Shown> {
        let is_open = self.has_process && !self.has_shut_down;
        let is_headless = self.process.is_headless || self.has_exited_by_itself;
        // A headless run is never listed, so a mark is left over from another process.
        let is_marked_busy = self.is_marked_busy.filter(|_| !is_headless);
        match self.turn.status() {
            CopilotStatus::Waiting(request) if is_open => {
                let may_answer_itself = is_headless || self.turn.is_autopilot;
                let is_new = self.shown.0 != State::Waiting;
                if may_answer_itself && is_new && !self.has_lasted(now, OWN_ANSWER_DELAY) {
                    return self.working();
                }
                return Some((State::Waiting, request));
            }
            CopilotStatus::Working if is_open => {
                // This ends a turn that stopped in a way which no event records.
                let seems_over = is_marked_busy == Some(false) && !self.turn.is_in_step();
                if !(seems_over && self.has_lasted(now, FOLLOW_UP_DELAY)) {
                    return self.working();
                }
                self.turn.forget();
            }
            CopilotStatus::Ended(_) if !self.is_news() => self.turn.forget(),
            CopilotStatus::Ended(ending) if is_open || is_headless => {
                let may_go_on = is_marked_busy.unwrap_or(self.turn.expects_more());
                let delay = if may_go_on { FOLLOW_UP_DELAY } else { WRITE_DELAY };
                let finished = match ending {
                    CopilotEnding::Answered(_) if is_open && !self.has_lasted(now, delay) => {
                        return self.working();
                    }
                    CopilotEnding::Answered(answer) => (State::Review, answer),
                    CopilotEnding::Failed(cause) => (State::Failed, CardText::message(cause)),
                };
                self.turn.forget();
                return Some(finished);
            }
            _ => {}
        }
        // A user who quits has already seen the result.
        let keeps_result = self.has_result && (is_open || is_headless);
        (!keeps_result).then(|| (State::Idle, CardText::default()))
    }

    fn is_news(&self) -> bool {
        self.was_seen_running || self.changed_at.is_some_and(|time| time > self.history_until)
    }

    /// Whether the turn has been unchanged for `wait`. If not, the deadline is set to that time.
    fn has_lasted(&mut self, now: Instant, wait: Duration) -> bool {
        self.deadline = Some(self.changed + wait).filter(|&due| now < due);
        self.deadline.is_none()
    }
}
