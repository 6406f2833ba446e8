//! The state of one Gemini session. It does no I/O, and takes the time as an argument.

use std::time::{Duration, Instant};

use deskimp_core::activity::{ContextUse, Details, Report, State, Subject, is_question};
use deskimp_core::agents::GEMINI;
use deskimp_core::model::location::SessionLocation;
use serde_json::Value;

use super::calls::OpenCall;
use super::hook::{Answer, Ask, GeminiHook, HookEvent};
use super::transcript::{self, GeminiTranscript, Stop};
use crate::hooks::Caller;
use crate::{AgentEvent, UNKNOWN_ERROR};

/// An ending is held back this long, since a queued message starts another turn at once.
const SETTLE: Duration = Duration::from_millis(500);
/// How long a headless run's last hook may take to arrive after the process has ended.
const LAST_HOOK: Duration = Duration::from_secs(3);
const MAX_ASKS: usize = 32;

/// A state, and what to show with it.
#[derive(Debug, Clone, Default, PartialEq)]
struct GeminiStatus {
    state: State,
    message: Option<String>,
    subject: Option<Subject>,
    reason: Option<String>,
}

impl GeminiStatus {
    fn failed(message: Option<&str>) -> Self {
        Self { state: State::Failed, message: message.map(str::to_owned), ..Self::default() }
    }

    fn review(Answer { last_words, whole }: Answer) -> Self {
        Self { state: State::Review, message: last_words, subject: whole, reason: None }
    }
}

/// One conversation with Gemini CLI. Give it what happens, and then call [`Self::poll`].
#[derive(Debug, Default)]
pub struct GeminiSession {
    id: String,
    title: Option<String>,
    project: Option<String>,
    /// The folder, and what is checked out there.
    place: Details,
    caller: Caller,
    transcript: GeminiTranscript,
    turn: Option<GeminiTurn>,
    /// The session has ended between turns, so its card must go.
    must_clear: bool,
}

/// A turn whose ending has not been reported.
#[derive(Debug, Default)]
struct GeminiTurn {
    /// The requests that are still unanswered, oldest first.
    asks: Vec<Ask>,
    /// Set once a hook has told of the turn's end, to all that the model said in it.
    replies: Option<Answer>,
    has_session_ended: bool,
    has_process_ended: bool,
    /// Since when the turn has seemed to be over.
    ending_since: Option<Instant>,
    reported: Option<Report>,
}

impl GeminiSession {
    /// Takes a hook, after the transcript's lines that were written before it.
    pub fn handle_hook(&mut self, hook: GeminiHook) {
        let GeminiHook { id, event, project, place, caller, transcript } = hook;
        // With no transcript to say otherwise, a session's first hook comes from within a turn.
        self.transcript.has_begun |= self.id.is_empty() && transcript.is_none();
        (self.id, self.project, self.caller) = (id, project, caller);
        if let Some(place) = place {
            self.place = place;
        }
        if self.turn.is_none() && self.reveals_turn(&event) {
            self.title = self.transcript.title.clone().or(self.title.take());
            self.turn = Some(GeminiTurn::default());
        }
        match (event, &mut self.turn) {
            (HookEvent::TurnBegan { title }, turn) => {
                *turn = Some(GeminiTurn::default());
                (self.title, self.transcript) =
                    (title.or(self.title.take()), GeminiTranscript::default());
            }
            (HookEvent::Asked(ask), Some(turn)) if turn.asks.len() < MAX_ASKS => {
                turn.asks.push(ask)
            }
            (HookEvent::ToolEnded { key }, _) => self.handle_tool_run(key.as_deref()),
            (HookEvent::TurnEnded(replies), Some(turn)) => {
                turn.asks.clear();
                turn.replies = Some(replies);
            }
            (HookEvent::SessionEnded, Some(turn)) => turn.has_session_ended = true,
            (HookEvent::SessionEnded, None) => self.clear(),
            _ => {}
        }
    }

    /// Takes a line of the session's own transcript.
    pub fn handle_line(&mut self, line: &Value) {
        self.transcript.handle_line(line);
        if let Some(turn) = self.turn.as_mut().filter(|_| transcript::ends_calls(line)) {
            turn.asks.clear();
        }
    }

    /// Takes a line of a sub-agent's transcript. A sub-agent goes on after a denial.
    pub fn handle_subagent_line(&mut self, line: &Value) {
        if let Some(turn) = self.turn.as_mut().filter(|turn| !turn.asks.is_empty())
            && transcript::has_cancelled_call(line)
        {
            turn.asks.remove(0);
        }
    }

    /// Takes the news that a tool has started or ended. `key` is its command or file name.
    pub fn handle_tool_run(&mut self, key: Option<&str>) {
        let Some(turn) = &mut self.turn else { return };
        // Gemini runs a reply's calls only once all are answered, but sub-agents run side by side.
        let is_another_agents =
            |ask: &Ask| self.transcript.is_running_subagent && ask.key.as_deref() != key;
        turn.asks.retain(is_another_agents);
    }

    pub fn handle_process_end(&mut self) {
        if let Some(turn) = &mut self.turn {
            turn.has_process_ended = true;
        }
    }

    /// Removes the card of a finished turn, because the user has left. Nobody has seen the result
    /// of a headless run, so that stays.
    pub(super) fn clear(&mut self) {
        self.must_clear = self.turn.is_none() && !self.caller.is_headless();
    }

    /// Returns an event if anything has changed. Call it again at [`Self::deadline`].
    pub fn poll(&mut self, now: Instant) -> Option<AgentEvent> {
        if std::mem::take(&mut self.must_clear) {
            return Some(AgentEvent::Report(self.report(GeminiStatus::default())));
        }
        let ending = self.ending();
        let turn = self.turn.as_mut()?;
        turn.ending_since = ending.as_ref().map(|_| turn.ending_since.unwrap_or(now));
        if let Some(((status, delay), since)) = ending.zip(turn.ending_since)
            && now >= since + delay
        {
            let report = self.report(status);
            (self.turn, self.transcript) = (None, GeminiTranscript::default());
            return Some(AgentEvent::Report(report));
        }
        let report = self.report(self.status_in_turn());
        match self.turn.as_mut()?.reported.replace(report.clone()) {
            Some(last) if (last.state, &last.title) == (report.state, &report.title) => {
                let Report { id, message, details, .. } = report;
                let has_changed = (&message, &details) != (&last.message, &last.details);
                has_changed.then_some(AgentEvent::Describe { id, message, details })
            }
            _ => Some(AgentEvent::Report(report)),
        }
    }

    fn status_in_turn(&self) -> GeminiStatus {
        let calls = &self.transcript.open_calls;
        let about = |state, call: Option<&OpenCall>| GeminiStatus {
            state,
            message: None,
            subject: call.map(|call| call.subject.clone()),
            reason: call.and_then(|call| call.reason.clone()),
        };
        match self.asks().first() {
            // The transcript does not say which of several calls is running.
            None => about(
                State::Working,
                calls.first().filter(|it| calls.len() == 1 && !it.is_question()),
            ),
            Some(Ask { message: None, subject: None, .. }) => {
                about(State::Waiting, calls.iter().find(|call| call.is_question()))
            }
            Some(Ask { message, subject, .. }) => {
                let call = calls.iter().find(|call| Some(&call.subject) == subject.as_ref());
                let (message, subject) = (message.clone(), subject.clone());
                GeminiStatus { message, subject, ..about(State::Waiting, call) }
            }
        }
    }

    /// When an ending that is being held back will be reported.
    pub fn deadline(&self) -> Option<Instant> {
        let since = self.turn.as_ref()?.ending_since?;
        Some(since + self.ending()?.1)
    }

    pub(super) fn is_in_turn(&self) -> bool {
        self.turn.is_some()
    }

    pub(super) fn is_running_subagent(&self) -> bool {
        self.transcript.is_running_subagent
    }

    pub(super) fn asks(&self) -> &[Ask] {
        self.turn.as_ref().map_or(&[], |turn| &turn.asks)
    }

    pub(super) fn pid(&self) -> Option<u32> {
        self.caller.pid
    }

    /// Whether this event belongs to a turn whose beginning was missed. Hooks also run just after
    /// an interrupt, and for tools that slash commands call.
    fn reveals_turn(&self, event: &HookEvent) -> bool {
        let GeminiTranscript { has_begun, stop, answer, .. } = &self.transcript;
        match event {
            HookEvent::Asked(_) | HookEvent::ToolEnded { .. } => {
                *has_begun && stop.is_none() && answer.is_none()
            }
            HookEvent::TurnEnded(_) => *has_begun,
            HookEvent::TurnBegan { .. } | HookEvent::SessionEnded => false,
        }
    }

    /// How the turn seems to have ended, and how long to wait before saying so.
    fn ending(&self) -> Option<(GeminiStatus, Duration)> {
        let (turn, transcript) = (self.turn.as_ref()?, &self.transcript);
        let (idle, is_headless) = (GeminiStatus::default(), self.caller.is_headless());
        let settle = if turn.has_session_ended { Duration::ZERO } else { SETTLE };
        let may_have_failed =
            transcript.is_rolled_back || (is_headless && transcript.awaits_reply_to_results);
        Some(match (&transcript.stop, &turn.replies) {
            (Some(Stop::Interrupted), _) => (idle, Duration::ZERO),
            (Some(Stop::Failed(reason)), _) => {
                (GeminiStatus::failed(reason.as_deref()), Duration::ZERO)
            }
            (None, Some(replies)) => (self.result(replies), settle),
            // A headless run records no error. It runs this hook after one, but not after Ctrl-C.
            _ if turn.has_session_ended && may_have_failed => {
                (GeminiStatus::failed(Some(UNKNOWN_ERROR)), settle)
            }
            _ if turn.has_session_ended => (idle, settle),
            _ if turn.has_process_ended && is_headless => {
                let may_have_result = may_have_failed || transcript.answer.is_some();
                (idle, if may_have_result { LAST_HOOK } else { settle })
            }
            _ if turn.has_process_ended || (transcript.is_rolled_back && !is_headless) => {
                (idle, settle)
            }
            _ => return None,
        })
    }

    /// The result of a turn that ran to its end, given all its replies together.
    fn result(&self, replies: &Answer) -> GeminiStatus {
        let GeminiTranscript { answer, notice, .. } = &self.transcript;
        let answer = answer.as_deref().map(Answer::new).filter(|it| it.last_words.is_some());
        // The transcript has the last reply alone, but only the hook surely has its end.
        let question = replies.last_words.clone().filter(|words| is_question(words));
        match (answer, notice) {
            (Some(answer), _) => GeminiStatus::review(Answer {
                last_words: question.or(answer.last_words),
                ..answer
            }),
            (None, Some(notice)) => GeminiStatus::failed(Some(notice)),
            (None, None) if replies.last_words.is_some() => GeminiStatus::review(replies.clone()),
            (None, None) => GeminiStatus::failed(Some("Stopped without an answer")),
        }
    }

    fn report(&self, GeminiStatus { state, message, subject, reason }: GeminiStatus) -> Report {
        let details = Details {
            subject,
            reason,
            progress: self.transcript.progress.clone(),
            prompt: self.title.clone(),
            context: self.transcript.tokens.map(|tokens| ContextUse { tokens, window: None }),
            ..self.place.clone()
        };
        let Caller { lineage, launch, .. } = self.caller.clone();
        Report {
            id: self.id.clone(),
            agent: GEMINI.name.into(),
            state,
            title: self.title.clone(),
            project: self.project.clone(),
            message,
            details: Box::new(details),
            location: lineage.map_or(SessionLocation::Unknown, SessionLocation::Process),
            launch: launch.unwrap_or_default(),
            ..Report::default()
        }
    }
}
