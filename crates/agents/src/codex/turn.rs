//! The rules for one thread's state.
//!
//! The rollout says when turns start and how they end. The daemon or a hook adds the waits for
//! approval. If the rollout has no recent lines, the daemon's status opens and closes turns
//! instead.
//!
//! A finished turn is not always finished work: a goal or a queued prompt starts another at once.
//! So an outcome first *settles*, and the thread shows as working meanwhile.

mod contents;
mod open_turn;

use std::time::{Duration, Instant, SystemTime};

use deskimp_core::activity::{State, Subject, last_words};

use self::contents::TurnContents;
use self::open_turn::OpenTurn;
use super::call::{Action, CallKind};
use super::line::{RolloutItem, RolloutLine, TurnOutcome, TurnTrigger};
use crate::jsonl::subject_text;

/// How long a thread still shows as waiting after an approval is answered. A denial looks like a
/// grant until the rollout records it.
const VERDICT_DELAY: Duration = Duration::from_millis(150);
/// How long the rollout has to close a turn that is known to be over.
const CLOSING_DELAY: Duration = Duration::from_secs(1);
/// How long an outcome settles in case a prompt is queued, which starts within 0.1 s.
const QUEUE_DELAY: Duration = Duration::from_millis(300);
/// How long an outcome settles under an active goal. The rollout does not record a goal's clearing,
/// so the next turn may never come.
const GOAL_DELAY: Duration = Duration::from_secs(5);
/// A turn that starts this soon after another was queued, so nobody has read the other's result.
const UNREAD_TIME: Duration = Duration::from_secs(1);
/// How long a plan still waits after a change of mode. Accepting it changes the mode first, and
/// then starts a turn.
const PLAN_DELAY: Duration = Duration::from_secs(2);
const PLAN_QUESTION: &str = "Implement this plan?";
/// The most bytes of an answer that an idle thread holds. Any last words fit.
const LONGEST_KEPT_ANSWER: usize = 800;

/// A thread's status according to the daemon.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ThreadStatus {
    NotLoaded,
    Idle,
    Active,
    AwaitsApproval,
    AwaitsAnswer,
    SystemError,
}

impl ThreadStatus {
    pub fn is_active(self) -> bool {
        self == Self::Active || self.is_waiting()
    }

    pub fn is_waiting(self) -> bool {
        matches!(self, Self::AwaitsApproval | Self::AwaitsAnswer)
    }
}

/// What to show for a thread.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TurnStatus {
    pub state: State,
    /// `None` where the subject says it all.
    pub message: Option<String>,
    pub action: Action,
    /// When the state began. It is known only if that was before we found the thread.
    pub since: Option<SystemTime>,
    /// While it is working, how many of its open calls could be awaiting approval.
    pub approvable_calls: usize,
}

/// Follows one thread's turns: the open one if there is one, and how the last one ended.
#[derive(Debug, Default)]
pub struct TurnTracker {
    open: Option<OpenTurn>,
    contents: TurnContents,
    outcome: TurnOutcome,
    /// When we learned of the outcome.
    ended_at: Option<Instant>,
    /// When the turn ended, if that was before our start and it is shown anyway.
    missed_at: Option<SystemTime>,
    /// Until when the outcome settles.
    settles_at: Option<Instant>,
    /// When the wait for an answer to a plan ends, once we know that it was answered.
    plan_ends_at: Option<Instant>,
    has_active_goal: bool,
    /// Whether the outcome has been reported, rather than held back.
    pub is_reported: bool,
    /// Whether the outcome needs no card, because it is history or the user has seen it.
    pub is_seen: bool,
    /// How many turns have ended while we were watching.
    pub endings: u64,
    /// Whether any line of the rollout was news, rather than history.
    pub is_live: bool,
    /// Whether the owner has released the lock since the last turn began.
    is_released: bool,
    is_auto_reviewed: bool,
    status: Option<ThreadStatus>,
}

impl TurnTracker {
    /// Takes a line of the rollout. `is_news` is false for a line that is only history.
    pub fn handle_line(&mut self, now: Instant, line: RolloutLine, is_news: bool) {
        let since = line.written.filter(|_| !is_news);
        self.note_contents(now, &line.entry, is_news);
        match (line.entry, &mut self.open) {
            (RolloutItem::Started { turn, .. }, _) => {
                self.settles_at = None;
                self.drop_plan();
                self.open = Some(OpenTurn::new(turn, since));
                self.is_released &= !is_news;
            }
            (RolloutItem::Ended(outcome), _) => self.finish(now, outcome, is_news),
            (RolloutItem::Call(call), Some(open)) => open.add_call(call, since),
            (RolloutItem::Output { call, was_aborted, session }, Some(open)) => {
                let before = (was_aborted && is_news).then(|| open.turn_status(self.status));
                open.answer_call(&call, session);
                if let Some(before) = before.filter(|before| before.state == State::Waiting) {
                    open.lingering = Some((before, now + CLOSING_DELAY));
                }
            }
            (RolloutItem::CallEnded(call), Some(open)) => open.end_call(&call),
            (RolloutItem::Context { is_auto_reviewed, .. }, _) => {
                self.is_auto_reviewed = is_auto_reviewed;
                return;
            }
            _ => return,
        }
        self.is_live |= is_news;
    }

    fn note_contents(&mut self, now: Instant, item: &RolloutItem, is_news: bool) {
        match item {
            RolloutItem::Started { trigger, .. } => {
                let is_queued = self.ended_at.is_some_and(|ended| now < ended + UNREAD_TIME);
                let is_unread =
                    !self.is_open() && !self.is_seen && (is_queued || !self.is_reported);
                let unread =
                    (is_news && is_unread && !self.has_plan()).then(|| self.outcome.clone());
                self.contents =
                    TurnContents { trigger: *trigger, unread, ..TurnContents::default() };
                self.has_active_goal |= *trigger == TurnTrigger::Goal;
            }
            RolloutItem::Prompt(_) => self.contents.has_model_work = true,
            RolloutItem::Call(call) => {
                self.contents.has_model_work = true;
                if let CallKind::Goal { is_active: Some(is_active) } = call.kind {
                    self.has_active_goal = is_active;
                }
            }
            RolloutItem::Plan(plan) => self.contents.plan = Some(plan.clone()),
            RolloutItem::Findings(answer) => self.contents.findings = Some(answer.clone()),
            RolloutItem::Errand => self.contents.has_errand = true,
            RolloutItem::Goal { is_active: true, .. } => self.has_active_goal = true,
            RolloutItem::Goal { is_active: false, .. } => self.stop_goal(),
            // Declining a plan leaves no trace, but no setting can change while its dialog is open.
            RolloutItem::Settings => {
                self.drop_plan_at(if is_news { now + PLAN_DELAY } else { now })
            }
            _ => {}
        }
    }

    /// Ends the turn as the rollout says, and lets its outcome settle.
    fn finish(&mut self, now: Instant, recorded: TurnOutcome, is_news: bool) {
        let contents = std::mem::take(&mut self.contents);
        let is_interactive = contents.trigger != TurnTrigger::Other;
        self.has_active_goal &= matches!(recorded, TurnOutcome::Done(_));
        self.end(contents.outcome(recorded), is_news);
        let delay = match self.outcome {
            _ if !is_news => None,
            TurnOutcome::Aborted => None,
            TurnOutcome::Done(_) if self.has_active_goal => Some(GOAL_DELAY),
            _ => is_interactive.then_some(QUEUE_DELAY),
        };
        (self.ended_at, self.settles_at) = (is_news.then_some(now), delay.map(|it| now + it));
    }

    /// Shows the outcome that was just read as history. The turn ended at this time.
    pub fn show_missed_ending(&mut self, time: SystemTime) {
        (self.missed_at, self.is_seen) = (Some(time), false);
    }

    /// Whether an outcome from before our start is still to be reported.
    pub fn has_missed_ending(&self) -> bool {
        self.missed_at.is_some() && !self.is_reported && !self.is_busy()
    }

    /// Records that the goal has been reached, paused or cleared.
    pub fn stop_goal(&mut self) {
        if std::mem::take(&mut self.has_active_goal) {
            self.settles_at = self.settles_at.and(self.ended_at).map(|ended| ended + QUEUE_DELAY);
        }
    }

    /// Ends the wait for an answer to a plan, if there is one.
    fn drop_plan(&mut self) {
        self.plan_ends_at = None;
        if self.has_plan() {
            self.outcome = TurnOutcome::Aborted;
        }
    }

    /// As [`Self::drop_plan`], at a later time.
    pub fn drop_plan_at(&mut self, time: Instant) {
        if self.has_plan() {
            self.plan_ends_at.get_or_insert(time);
        }
    }

    /// Records that the user has seen the thread's outcome.
    pub fn mark_seen(&mut self) {
        (self.is_seen, self.settles_at) = (true, None);
        self.drop_plan();
    }

    /// Takes the daemon's status of the thread. `None` means that the daemon has gone.
    pub fn handle_daemon(&mut self, now: Instant, status: Option<ThreadStatus>) {
        let before = self.turn_status();
        let old = std::mem::replace(&mut self.status, status);
        let was_active = old.is_some_and(ThreadStatus::is_active);
        let Some(status) = status else { return };
        match &mut self.open {
            Some(open) if status.is_active() => {
                open.closes_at = None;
                if old == Some(ThreadStatus::AwaitsApproval) && status == ThreadStatus::Active {
                    open.lingering.get_or_insert((before, now + VERDICT_DELAY));
                }
            }
            Some(open) if was_active => {
                open.closes_at = Some(now + CLOSING_DELAY);
                open.lingering =
                    (before.state == State::Waiting).then(|| (before, now + CLOSING_DELAY));
            }
            // The turn was killed, so it was never closed, and its thread has now been resumed.
            Some(_) if !self.is_live => self.abandon(),
            None if status.is_active() && !was_active && !self.is_live => {
                self.open = Some(OpenTurn::default())
            }
            // The thread was loaded again, so the user has opened it.
            None if old == Some(ThreadStatus::NotLoaded) && status == ThreadStatus::Idle => {
                self.mark_seen()
            }
            _ => {}
        }
    }

    /// Takes a hook's word that `action` awaits approval. No hook tells of the answer, so the wait
    /// lasts until the call has its output.
    pub fn handle_hook(&mut self, turn: Option<&str>, action: Action) {
        let is_superfluous = self.is_auto_reviewed || self.is_in_daemon();
        let Some(open) = self.open.as_mut().filter(|_| !is_superfluous) else { return };
        if turn.zip(open.id.as_deref()).is_none_or(|(theirs, ours)| theirs == ours) {
            open.announce(action);
        }
    }

    /// Keeps only the last words of an answer that has been reported, or that is history.
    pub fn shorten_answer(&mut self) {
        if let TurnOutcome::Done(answer) = &mut self.outcome
            && let Some(long) = answer.take_if(|answer| answer.len() > LONGEST_KEPT_ANSWER)
        {
            *answer = last_words(&long);
        }
    }

    /// Closes a turn that will never end, with no result to show.
    pub fn abandon(&mut self) {
        self.end(TurnOutcome::Aborted, false);
    }

    /// Records that the owner has released the thread's lock.
    pub fn release(&mut self) {
        (self.is_released, self.settles_at, self.has_active_goal) = (true, None, false);
        self.drop_plan();
        if self.is_open() {
            self.abandon();
        }
    }

    /// Records that a process has taken the lock. After a release, that means that the user has
    /// reopened the thread and seen its result.
    pub fn acquire(&mut self) {
        if std::mem::take(&mut self.is_released) {
            self.mark_seen();
        }
    }

    /// When [`Self::advance`] next has something to do.
    pub fn deadline(&self) -> Option<Instant> {
        let Some(open) = &self.open else {
            return self.settles_at.into_iter().chain(self.plan_ends_at).min();
        };
        open.lingering.iter().map(|(_, until)| *until).chain(open.closes_at).min()
    }

    /// Applies the timers that are due at `now`.
    pub fn advance(&mut self, now: Instant) {
        if self.plan_ends_at.is_some_and(|time| time <= now) {
            self.drop_plan();
        }
        if self.settles_at.take_if(|time| *time <= now).is_some() {
            self.has_active_goal = false;
        }
        let Some(open) = &mut self.open else { return };
        open.lingering.take_if(|(_, until)| *until <= now);
        if open.closes_at.is_some_and(|time| time <= now) {
            let outcome = match self.status {
                Some(ThreadStatus::SystemError) => TurnOutcome::Failed(None),
                Some(ThreadStatus::Idle) if !self.is_live => TurnOutcome::Done(None),
                _ => TurnOutcome::Aborted,
            };
            self.end(outcome, true);
        }
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Whether the last turn's plan awaits an answer.
    pub fn has_plan(&self) -> bool {
        matches!(self.outcome, TurnOutcome::Proposed(_))
    }

    /// Whether the thread is working or waiting.
    pub fn is_busy(&self) -> bool {
        self.is_open() || self.settles_at.is_some() || self.has_plan()
    }

    /// Whether the last turn ran to its end, and none has begun since.
    pub fn has_ended_well(&self) -> bool {
        !self.is_busy() && matches!(self.outcome, TurnOutcome::Done(_))
    }

    /// The daemon's last word on the thread.
    pub fn status(&self) -> Option<ThreadStatus> {
        self.status
    }

    pub fn is_in_daemon(&self) -> bool {
        self.status.is_some_and(|status| status != ThreadStatus::NotLoaded)
    }

    /// Whether the thread is busy according to old lines alone.
    pub fn is_unconfirmed(&self) -> bool {
        self.is_busy() && !self.is_live && !self.status.is_some_and(ThreadStatus::is_active)
    }

    /// What to show for the thread now.
    pub fn turn_status(&self) -> TurnStatus {
        let (state, message, subject) = match (&self.open, &self.outcome) {
            (Some(open), _) => return open.turn_status(self.status),
            _ if self.settles_at.is_some() => (State::Working, None, None),
            (None, TurnOutcome::Proposed(plan)) => {
                let plan = (!plan.is_empty()).then(|| Subject::Plan(subject_text(plan)));
                (State::Waiting, Some(PLAN_QUESTION.into()), plan)
            }
            (None, TurnOutcome::Done(answer)) if !self.is_seen => {
                let whole = answer.as_deref().map(|it| Subject::Answer(subject_text(it)));
                (State::Review, answer.as_deref().and_then(last_words), whole)
            }
            (None, TurnOutcome::Failed(cause)) if !self.is_seen => {
                (State::Failed, cause.clone(), None)
            }
            _ => return TurnStatus::default(),
        };
        TurnStatus {
            state,
            message,
            action: Action::of(subject),
            since: self.missed_at,
            ..TurnStatus::default()
        }
    }

    fn end(&mut self, outcome: TurnOutcome, is_news: bool) {
        (self.open, self.outcome, self.is_seen) = (None, outcome, !is_news);
        (self.settles_at, self.plan_ends_at, self.is_reported) = (None, None, false);
        self.missed_at = None;
        self.endings += u64::from(is_news);
    }
}

#[cfg(test)]
mod tests;
