//! Which state a session shows, given its phase and its transcript.

use std::time::{Duration, Instant};

use deskimp_core::activity::State;

use super::{ClaudeSession, ProcessExit, SessionPhase};
use crate::card_text::{CardText, Shown};
use crate::claude::call::ToolCall;
use crate::claude::session_file::SessionStatus;
use crate::claude::transcript::{Transcript, TurnEnding, is_question};
use crate::clock::TIME_GRAIN;

/// The status dips to idle for about 20 ms between a turn and one that was queued behind it.
const IDLE_DEBOUNCE: Duration = Duration::from_millis(120);
/// How long to wait for the transcript, which lags by 100 to 200 ms. A later ending is still
/// reported.
pub(super) const TRANSCRIPT_LAG: Duration = Duration::from_millis(330);
/// How long to wait when there is a reason to expect more: a sub-agent's result, a queued message
/// or a verdict on a goal.
const FOLLOW_UP_DELAY: Duration = Duration::from_secs(2);
/// After a refused approval, the status can be busy for a moment before it is idle.
const BUSY_DEBOUNCE: Duration = Duration::from_millis(25);
/// How long a process may take to exit after it has removed its session file.
const EXIT_DELAY: Duration = Duration::from_secs(20);

impl ClaudeSession {
    /// The state and text to show, or `None` to leave them as they are.
    pub(super) fn next_state(&mut self, now: Instant) -> Option<Shown> {
        let Transcript { ending, is_turn_open, has_running_subagents, .. } = &self.transcript;
        let is_unfinished = ending.is_none() && *is_turn_open;
        match self.phase {
            SessionPhase::Live(SessionStatus::Waiting) => Some((State::Waiting, self.request(now))),
            SessionPhase::Live(SessionStatus::Busy) => {
                if self.shown.0 == State::Waiting {
                    self.after(
                        now,
                        if self.was_refused() { TRANSCRIPT_LAG } else { BUSY_DEBOUNCE },
                    )?;
                }
                Some(self.working())
            }
            SessionPhase::Dialog | SessionPhase::Displaced if *has_running_subagents => {
                Some(self.working())
            }
            // The turn has not ended, so the dialog is Claude Code's own.
            SessionPhase::Dialog if is_unfinished && self.is_in_turn() && !self.was_refused() => {
                self.after(now, FOLLOW_UP_DELAY)?;
                Some((State::Waiting, self.request(now)))
            }
            SessionPhase::Displaced if ending.is_none() => {
                let is_approved =
                    self.transcript.calls.contenders().next().is_none() && !self.was_refused();
                let is_working =
                    self.shown.0 == State::Working || self.shown.0 == State::Waiting && is_approved;
                is_working.then(|| self.working())
            }
            SessionPhase::Live(SessionStatus::Idle)
            | SessionPhase::Dialog
            | SessionPhase::Displaced => self.state_after_turn(now),
            SessionPhase::Left | SessionPhase::Killed => self.state_after_leaving(now),
        }
    }

    /// As [`Self::next_state`], when a turn has stopped and the session goes on.
    fn state_after_turn(&mut self, now: Instant) -> Option<Shown> {
        let Transcript { has_running_subagents, has_queued_message, has_goal, .. } =
            self.transcript;
        let expects_more =
            has_running_subagents || has_queued_message || has_goal && self.transcript.is_turn_open;
        match &self.transcript.ending {
            None if self.was_refused() => {}
            None if self.is_in_turn() => self.after(now, TRANSCRIPT_LAG)?,
            None => return None,
            Some(TurnEnding::Interrupted) => {}
            // The next three last until there is more news, so their endings are not taken.
            // A goal is judged only once the background commands have ended.
            Some(TurnEnding::Answered(answer))
                if has_goal && self.session_file.has_background_command && !is_question(answer) =>
            {
                return Some(self.working());
            }
            Some(TurnEnding::GoalRetrying(notice)) => {
                return Some((State::Working, CardText::message(notice)));
            }
            Some(TurnEnding::GoalPaused(notice)) => {
                return Some((State::Waiting, CardText::message(notice)));
            }
            Some(_) => {
                self.after(now, if expects_more { FOLLOW_UP_DELAY } else { IDLE_DEBOUNCE })?
            }
        }
        Some(self.take_ending())
    }

    /// As [`Self::next_state`], when the process no longer runs the session.
    fn state_after_leaving(&mut self, now: Instant) -> Option<Shown> {
        let is_headless = self.session_file.is_headless || self.launch.is_some();
        let has_ending = self.transcript.ending.is_some();
        // A user who quits has already seen the result.
        if !is_headless && !self.session_file.is_in_background
            || self.phase == SessionPhase::Killed && self.transcript.has_running_subagents
        {
            return Some((State::Idle, CardText::default()));
        }
        if self.shown.0.is_finished() && !has_ending {
            return None;
        }
        if !has_ending && self.awaits_ending && is_headless {
            if self.exit == ProcessExit::Expected {
                self.after(now, EXIT_DELAY)?;
            } else if self.phase == SessionPhase::Left && self.is_in_turn() {
                self.after(now, TRANSCRIPT_LAG)?;
            }
            self.transcript.ending = self.ending_by_exit();
        }
        Some(self.take_ending())
    }

    /// How a headless run ended if its transcript does not say. With `--no-session-persistence` it
    /// writes none, and only its exit code tells.
    fn ending_by_exit(&self) -> Option<TurnEnding> {
        let ProcessExit::Seen(code) = self.exit else { return None };
        let is_unrecorded = self.transcript.last_input_at.is_none_or(|input| {
            self.first_status_since.is_some_and(|start| input + TIME_GRAIN < start)
        });
        let words = match code {
            Some(code @ 1..128) => {
                return Some(TurnEnding::Failed(format!("Exited with status {code}")));
            }
            // Ctrl-C gives 0 too, so this does not say that it succeeded.
            Some(0) => "Ended with no error, and saved no answer",
            None if self.phase == SessionPhase::Left => "Ended, and did not save its result",
            _ => return None,
        };
        is_unrecorded.then(|| TurnEnding::Answered(CardText::message(words)))
    }

    /// Takes the transcript's ending, so that it is reported only once.
    fn take_ending(&mut self) -> Shown {
        let ending = self.transcript.ending.take();
        self.awaits_ending &= ending.is_none();
        match ending {
            Some(TurnEnding::Answered(answer)) => (State::Review, answer),
            Some(
                TurnEnding::Failed(cause)
                | TurnEnding::GoalRetrying(cause)
                | TurnEnding::GoalPaused(cause),
            ) => (State::Failed, CardText::message(cause)),
            Some(TurnEnding::Quiet | TurnEnding::Interrupted) | None => {
                (State::Idle, CardText::default())
            }
        }
    }

    /// Whether the user has refused the request that is shown.
    fn was_refused(&self) -> bool {
        self.shown.0 == State::Waiting && self.transcript.user_declined_call
    }

    /// Returns `Some` once the phase has lasted for `wait`. Until then, it sets the deadline to
    /// that time.
    fn after(&mut self, now: Instant, wait: Duration) -> Option<()> {
        self.deadline = Some(self.phase_since + wait).filter(|&due| now < due);
        self.deadline.is_none().then_some(())
    }

    fn working(&self) -> Shown {
        (State::Working, self.transcript.calls.running().map(ToolCall::text).unwrap_or_default())
    }
}
