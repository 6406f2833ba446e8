//! The watcher's part in answering: which threads can be answered or steered, and passing on what
//! the user tells them.

use std::collections::BTreeSet;
use std::time::Instant;

use deskimp_core::activity::State;
use deskimp_core::activity::dialog::{AnsweringMode, Instruction, InstructionKind, Steering};

use super::CodexWatcher;
use crate::AgentEvent;
use crate::codex::answering::NOT_RUNNING;
use crate::codex::diagnostics::DaemonState;
use crate::codex::owner::OwnerRole;
use crate::codex::report::{activity_id, thread_id};
use crate::codex::thread::CodexThread;

impl CodexWatcher {
    pub(super) fn set_answering(&mut self, mode: AnsweringMode) {
        (self.answering_mode, self.work.offers) = (mode, true);
    }

    pub(super) fn handle_instruction(&mut self, Instruction { id, thread, kind }: Instruction) {
        // Otherwise the thread is another home's.
        let known = thread_id(&thread).and_then(|id| Some((id, self.table.get(id)?)));
        let Some((thread, state)) = known else { return };
        let (steering, is_in_daemon) = (self.steering_of(state), state.turn.is_in_daemon());
        let answering = &mut self.answering;
        match kind {
            _ if self.answering_mode == AnsweringMode::Off => {
                answering.refuse(id, "Answering has been turned off in the settings")
            }
            InstructionKind::Answer(dialog, answer) => {
                answering.answer(Instant::now(), id, thread, dialog, answer)
            }
            InstructionKind::Reply(_) if !steering.can_reply => {
                answering.refuse(id, "That thread has closed, or takes no reply now")
            }
            InstructionKind::Reply(text) if is_in_daemon => answering.reply(id, thread, &text),
            InstructionKind::Reply(text) => answering.queue_reply(id, thread, &text),
            InstructionKind::Stop if steering.can_stop => answering.stop(id, thread),
            InstructionKind::Stop => answering.refuse(id, NOT_RUNNING),
        }
        self.flush_answering();
    }

    /// Brings dialogs and steering up to date, once the `changed` threads have been reported.
    pub(super) fn update_offers(&mut self, now: Instant, mut changed: BTreeSet<String>) {
        if std::mem::take(&mut self.work.offers) {
            changed.extend(self.table.all().map(|(id, _)| id.clone()));
        }
        for id in changed {
            let thread = self.table.get(&id);
            let is_wanted = self.answering_mode == AnsweringMode::On
                && thread.is_some_and(|it| can_be_answered(it) && !it.place.is_deserted());
            self.answering.set_wanted(&id, is_wanted);

            let steering = thread.map(|thread| self.steering_of(thread)).unwrap_or_default();
            let before = match steering == Steering::default() {
                true => self.steered.remove(&id),
                false => self.steered.insert(id.clone(), steering),
            };
            if steering != before.unwrap_or_default() {
                (self.emit)(AgentEvent::Steering { id: activity_id(&id), steering });
            }
        }
        self.answering.advance(now);
        self.flush_answering();
    }

    fn steering_of(&self, thread: &CodexThread) -> Steering {
        if self.answering_mode == AnsweringMode::Off || !thread.is_top_level() {
            return Steering::default();
        }
        let turn = &thread.turn;
        let can_reply = if turn.is_in_daemon() {
            // A prompt would leave the plan's dialog open, or start a turn that nobody can see.
            !turn.has_plan() && !thread.place.is_deserted()
        } else {
            // After an interrupt, Codex holds a queued prompt back until the user's next turn ends.
            self.daemon_state == DaemonState::Live
                && thread.owner.as_ref().is_some_and(|owner| owner.role == OwnerRole::Terminal)
                && turn.has_ended_well()
        };
        Steering { can_reply, can_stop: turn.status().is_some_and(|status| status.is_active()) }
    }

    fn flush_answering(&mut self) {
        for message in self.answering.take_unsent() {
            self.connection.iter_mut().for_each(|connection| connection.send(&message));
        }
        self.answering.take_events().into_iter().for_each(&*self.emit);
    }
}

/// Whether the thread itself waits in the daemon, and the pet knows. A sub-agent's request could be
/// answered too, but its dialog would stay in the terminal.
pub(super) fn can_be_answered(thread: &CodexThread) -> bool {
    thread.is_top_level()
        && thread.last_report.state == State::Waiting
        && thread.turn.status().is_some_and(|status| status.is_waiting())
}
