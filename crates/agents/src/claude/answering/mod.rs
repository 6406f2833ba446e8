//! Answering Claude Code's requests through its `PermissionRequest` hook.
//!
//! The hook runs beside the terminal's dialog. It has no id of its call, and is not told when the
//! user says Yes there. So it names the wait that the session file showed as it began, and is held
//! only while that wait lasts. It gets a dialog once the transcript has an open call that matches.

pub mod decision;
pub mod dialog;
pub mod hook;
mod outcome;
mod session_grant;

use std::time::{Duration, Instant, SystemTime};

use deskimp_core::activity::State;
use deskimp_core::activity::dialog::{Answer, Dialog, DialogId, InstructionId};
use deskimp_os::processes;
use serde::Deserialize;
use serde_json::Value;

use self::hook::PermissionRequest;
use self::outcome::SentAnswer;
use super::session::ClaudeSession;
use crate::hooks::{self, CLAUDE_HOOKS};
use crate::{AgentEvent, WaitingHook, ancestry};

/// More than Claude Code asks at once.
const MAX_HELD: usize = 16;
/// Claude Code starts the hook as its wait begins. An older process is some other child of it.
const LONGEST_HEAD_START: Duration = Duration::from_secs(5);

/// One session's hooks that wait, and the answers whose outcome is not known yet.
#[derive(Default)]
pub struct OpenRequests {
    /// Oldest first.
    held: Vec<HeldRequest>,
    sent: Vec<SentAnswer>,
    /// The dialog that was last reported.
    shown: Option<DialogId>,
}

/// A hook that waits, and what it asks.
struct HeldRequest {
    hook: WaitingHook,
    request: PermissionRequest,
    dialog: Dialog,
    /// The id of its call, once the transcript has that. It never changes after.
    call: Option<String>,
}

impl OpenRequests {
    /// Holds a hook if the process `agent` started it and a card can show its request.
    pub fn admit(&mut self, hook: &WaitingHook, agent: u32) -> Option<()> {
        let request = PermissionRequest::deserialize(hook.payload()).ok()?;
        if self.held.len() >= MAX_HELD || !is_hook_of(hook, agent, request.wait_began()?) {
            return None;
        }
        let dialog = dialog::of(&request).filter(Dialog::fits_a_card)?;
        self.held.push(HeldRequest { hook: hook.clone(), request, dialog, call: None });
        Some(())
    }

    pub fn release_all(&mut self) {
        self.held.clear();
    }

    /// Takes each new line of the transcript.
    pub fn handle_line(&mut self, line: &Value) {
        self.sent.iter_mut().for_each(|sent| sent.handle_line(line));
    }

    /// Releases the hooks whose requests are over, and adds what has changed to `events`, which has
    /// the session's own news.
    pub fn update(&mut self, now: Instant, session: &ClaudeSession, events: &mut Vec<AgentEvent>) {
        let wait = session.wait_began();
        self.held.retain_mut(|held| {
            held.request.wait_began() == wait && held.hook.is_waiting() && held.follow_call(session)
        });
        // The terminal asks in order, so the newest is the least likely to be answered already.
        let newest = self.held.iter().rfind(|held| held.call.is_some());
        // If two hooks tell of one call differently, one of them is forged.
        let is_contradicted = |held: &HeldRequest| {
            let words = |it: &HeldRequest| Dialog { id: held.dialog.id, ..it.dialog.clone() };
            self.held.iter().any(|other| other.call == held.call && words(other) != held.dialog)
        };
        let newest = newest.filter(|held| !is_contradicted(held));
        let dialog = newest.filter(|_| session.state() == State::Waiting).map(|held| &held.dialog);
        let id = dialog.map(|dialog| dialog.id);
        if std::mem::replace(&mut self.shown, id) != id {
            let dialog = dialog.cloned().map(Box::new);
            events.push(AgentEvent::Dialog { id: session.id(), dialog });
        }
        self.sent.retain(|sent| {
            let outcome = sent.outcome(now, session);
            events.extend(outcome.map(|it| AgentEvent::Outcome(sent.id, it.map_err(Into::into))));
            outcome.is_none()
        });
    }

    /// Gives an answer to the hook of this dialog, and returns whether that still waited. If so, a
    /// later [`Self::update`] reports the outcome.
    pub fn answer(
        &mut self,
        now: Instant,
        id: InstructionId,
        dialog: DialogId,
        answer: &Answer,
    ) -> bool {
        let Some(index) = self.held.iter().position(|held| held.dialog.id == dialog) else {
            return false;
        };
        let HeldRequest { hook, request, dialog, call } = self.held.remove(index);
        // The hook may be set up twice, as for the user and for the project.
        self.held.retain(|other| other.call != call);
        let Some((call, decision)) = call.zip(decision::of(&request, &dialog, answer)) else {
            return false;
        };
        let sent = SentAnswer::new(now, id, call, request.wait_began(), &decision);
        let is_sent = hook.is_waiting() && hook.answer(decision);
        self.sent.extend(is_sent.then_some(sent));
        is_sent
    }

    /// When to call [`Self::update`] if nothing changes.
    pub fn deadline(&self) -> Option<Instant> {
        self.sent.first().map(|sent| sent.due)
    }
}

impl HeldRequest {
    /// Looks for its call, and returns whether that may still be waiting.
    fn follow_call(&mut self, session: &ClaudeSession) -> bool {
        if let Some(id) = &self.call {
            return session.unstarted_calls().any(|call| call.id == *id);
        }
        let PermissionRequest { tool_name, tool_input, .. } = &self.request;
        let mut alike =
            session.unstarted_calls().filter(|call| call.digest.matches(tool_name, tool_input));
        if let (Some(call), None) = (alike.next(), alike.next()) {
            self.call = Some(call.id.clone());
        }
        true
    }
}

/// Whether the agent started this process as our hook, for the wait that began then. A command that
/// the agent runs descends from it too, but through another shell.
fn is_hook_of(hook: &WaitingHook, agent: u32, wait_began: SystemTime) -> bool {
    let shells: Vec<_> = ancestry::ancestors(hook.pid()).take_while(|&pid| pid != agent).collect();
    let started = shells.last().and_then(|&first| processes::started(first));
    started.is_some_and(|started| wait_began <= started + LONGEST_HEAD_START)
        && shells.iter().all(|&pid| hooks::is_hook_shell(&processes::arguments(pid), CLAUDE_HOOKS))
        && hook.descends_from(agent)
}
