//! Carries what the user tells an agent to its adapter, and the outcome back to the user.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::{Core, Effect};
use crate::activity::Host;
use crate::activity::dialog::{AnsweringMode, Instruction, InstructionId, InstructionKind};
use crate::behavior::{ReplyHeading, ReplyTarget};

/// How long an adapter has to say what became of an instruction.
const OUTCOME_WITHIN: Duration = Duration::from_secs(15);

/// Names a prompt window that the pet has opened for a reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct PromptId(pub u64);

/// The open prompts, and the instructions whose outcome is not known yet.
#[derive(Default)]
pub struct Instructions {
    prompts: HashMap<PromptId, ReplyTarget>,
    pending: Vec<PendingInstruction>,
    last_id: u64,
    /// As the adapters were last told.
    mode: AnsweringMode,
}

struct PendingInstruction {
    id: InstructionId,
    target: ReplyTarget,
    /// The window that waits to hear the outcome. Without one, a failure shows on the card.
    prompt: Option<PromptId>,
    due: Instant,
}

impl Instructions {
    pub fn poll_timeout(&self) -> Option<Instant> {
        self.pending.first().map(|pending| pending.due)
    }

    /// Whether an instruction went to this host, which alone may say what became of it.
    pub fn is_for(&self, id: InstructionId, host: &Host) -> bool {
        self.pending.iter().any(|pending| pending.id == id && pending.target.thread.host == *host)
    }

    pub fn forget_prompt(&mut self, prompt: PromptId) {
        self.prompts.remove(&prompt);
        self.pending.iter_mut().for_each(|it| _ = it.prompt.take_if(|own| *own == prompt));
    }

    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }
}

impl Core {
    /// A second click for the same reply opens no second window.
    pub(super) fn open_reply(&mut self, target: ReplyTarget, heading: ReplyHeading) {
        if !self.instructions.prompts.values().any(|open| *open == target) {
            let prompt = PromptId(self.instructions.next_id());
            self.instructions.prompts.insert(prompt, target);
            self.effects.push_back(Effect::OpenReply(prompt, heading));
        }
    }

    pub(super) fn handle_typed(&mut self, now: Instant, prompt: PromptId, text: String) {
        let Some(target) = self.instructions.prompts.get(&prompt).cloned() else { return };
        match self.pets.change_holder(now, &target.thread, |pet| pet.take_text(now, &target, text))
        {
            Ok(Some(kind)) => self.instruct(now, target, kind, Some(prompt)),
            other => {
                let outcome = other.map(drop).map_err(String::from);
                self.effects.push_back(Effect::ReplyOutcome(prompt, outcome))
            }
        }
    }

    pub(super) fn instruct(
        &mut self,
        now: Instant,
        target: ReplyTarget,
        kind: InstructionKind,
        prompt: Option<PromptId>,
    ) {
        let id = InstructionId(self.instructions.next_id());
        let instruction = Instruction { id, thread: target.thread.key.clone(), kind };
        let (host, agent) = (target.thread.host.clone(), target.agent.clone());
        self.effects.push_back(Effect::Instruct { host, agent, instruction });
        self.instructions.pending.push(PendingInstruction {
            id,
            target,
            prompt,
            due: now + OUTCOME_WITHIN,
        });
    }

    pub(super) fn handle_outcome(
        &mut self,
        now: Instant,
        id: InstructionId,
        outcome: Result<(), String>,
    ) {
        let Some(index) = self.instructions.pending.iter().position(|it| it.id == id) else {
            return;
        };
        let PendingInstruction { target, prompt, .. } = self.instructions.pending.remove(index);
        match (prompt, outcome) {
            (Some(prompt), outcome) => {
                self.effects.push_back(Effect::ReplyOutcome(prompt, outcome))
            }
            (None, Err(_)) if self.pets.has_dialog(&target.thread) => {}
            (None, Err(cause)) => {
                let id = &target.thread;
                self.pets.change_holder(now, id, |pet| pet.show_notice(now, id, &cause))
            }
            (None, Ok(())) => {}
        }
    }

    /// Gives up on adapters that say nothing, and tells them when answering is turned on or off.
    pub(super) fn follow_instructions(&mut self, now: Instant) {
        while let Some(late) = self.instructions.pending.first().filter(|it| it.due <= now) {
            self.handle_outcome(
                now,
                late.id,
                Err("The agent has not confirmed it; see its terminal".into()),
            );
        }
        let mode = match self.pets.preferences().answering {
            _ if self.pet.is_none() => return,
            false => AnsweringMode::Off,
            true if self.is_on_screen() => AnsweringMode::On,
            true => AnsweringMode::Hidden,
        };
        if std::mem::replace(&mut self.instructions.mode, mode) != mode {
            self.effects.push_back(Effect::SetAnswering(mode));
        }
    }
}
