//! A turn under way: its tool calls, and whether it waits at one.

use std::time::{Instant, SystemTime};

use deskimp_core::activity::State;

use super::{ThreadStatus, TurnStatus};
use crate::codex::call::{Action, CallKind, ToolCall};

pub const MAX_OPEN_CALLS: usize = 256;
const MAX_SESSIONS: usize = 8;

/// A turn that has started and not ended.
#[derive(Debug, Default)]
pub struct OpenTurn {
    pub id: Option<String>,
    pub since: Option<SystemTime>,
    /// The tool calls that have not ended, each with the time when it was made.
    calls: Vec<(ToolCall, Option<SystemTime>)>,
    /// The [`Action::key`] of the call that ended last.
    last_ended: Option<String>,
    /// The commands that outlasted their calls, by the number of their shell session.
    sessions: Vec<(u64, Action)>,
    /// The approvals that hooks announced, each with its call's id if we know it.
    announced: Vec<(Option<String>, Action)>,
    /// A wait that has ended, and until when it is still shown, in case the turn is about to be
    /// aborted.
    pub lingering: Option<(TurnStatus, Instant)>,
    /// When to close the turn ourselves, if the daemon says that it is over and the rollout does
    /// not.
    pub closes_at: Option<Instant>,
}

impl OpenTurn {
    pub fn new(id: Option<String>, since: Option<SystemTime>) -> Self {
        Self { id, since, ..Self::default() }
    }

    /// Adds a call. A full list forgets the oldest call that is least likely to be waiting.
    pub fn add_call(&mut self, mut call: ToolCall, since: Option<SystemTime>) {
        if self.calls.len() == MAX_OPEN_CALLS {
            let least_needed = self.calls.iter().enumerate().min_by_key(|(_, (call, _))| {
                (call.kind == CallKind::Question || self.is_announced(call), call.leaves_sandbox)
            });
            self.calls.remove(least_needed.map_or(0, |(position, _)| position));
        }
        let is_polled = |(session, _): &(u64, Action)| call.kind == CallKind::Poll(*session);
        if let Some(position) = self.sessions.iter().position(is_polled) {
            call.action = self.sessions.remove(position).1;
        }
        self.calls.push((call, since));
    }

    /// Takes a call's output. Its command is remembered if it goes on in a shell `session`.
    pub fn answer_call(&mut self, id: &str, session: Option<u64>) {
        let position = self.calls.iter().position(|(call, _)| call.id == id);
        if let Some((call, _)) = position.map(|position| self.calls.remove(position)) {
            self.last_ended = call.action.key();
            self.sessions.extend(session.map(|session| (session, call.action)));
            self.sessions.drain(..self.sessions.len().saturating_sub(MAX_SESSIONS));
        }
        self.announced.retain(|(call, _)| call.as_ref().is_some_and(|call| call != id));
    }

    /// Takes the end of a call whose output may be yet to come. A call that a hook announced stays
    /// until then, since only the output tells a denial from a grant.
    pub fn end_call(&mut self, id: &str) {
        if self.calls.iter().any(|(call, _)| call.id == id && !self.is_announced(call)) {
            self.answer_call(id, None);
        }
    }

    /// Takes a hook's word that this action awaits approval.
    pub fn announce(&mut self, action: Action) {
        let key = action.key();
        let calls = || self.calls.iter().map(|(call, _)| call);
        let meant = calls().find(|call| call.action.key() == key);
        // Hooks run in the background, so one can arrive after its approval was answered.
        let is_late = meant.is_none() && key.is_some() && self.last_ended == key;
        let call = meant.or(calls().next_back()).map(|call| call.id.clone());
        if !is_late && self.announced.iter().all(|(known, _)| *known != call) {
            self.announced.push((call, action));
        }
    }

    pub fn turn_status(&self, status: Option<ThreadStatus>) -> TurnStatus {
        let waiting = |action: Option<&Action>, since| TurnStatus {
            state: State::Waiting,
            action: action.cloned().unwrap_or_default(),
            since,
            ..TurnStatus::default()
        };
        let of_kind = |kind| self.calls.iter().filter(move |(call, _)| call.kind == kind);
        let approvable: Vec<_> = of_kind(CallKind::Approvable).collect();
        let is_flagged = status.is_some_and(ThreadStatus::is_waiting);
        if let Some((call, since)) = of_kind(CallKind::Question).next() {
            waiting(Some(&call.action), *since)
        } else if let Some((call, since)) = approvable.last().filter(|_| is_flagged) {
            // The daemon does not say which of several calls waits.
            waiting((approvable.len() == 1).then_some(&call.action), *since)
        } else if let [(_, action), others @ ..] = &self.announced[..] {
            // No hook says which of several has been answered.
            waiting(others.is_empty().then_some(action), None)
        } else if let Some((turn_status, _)) = &self.lingering {
            turn_status.clone()
        } else if is_flagged {
            waiting(None, None)
        } else {
            let mut running = approvable.iter().copied().chain(&self.calls);
            let shown = running.find(|(call, _)| call.action.subject.is_some());
            TurnStatus {
                state: State::Working,
                action: shown.map(|(call, _)| call.action.clone()).unwrap_or_default(),
                since: self.since,
                approvable_calls: approvable.len(),
                ..TurnStatus::default()
            }
        }
    }

    fn is_announced(&self, call: &ToolCall) -> bool {
        self.announced.iter().any(|(id, _)| id.as_ref() == Some(&call.id))
    }
}
