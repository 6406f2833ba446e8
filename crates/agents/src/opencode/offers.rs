//! Which buttons each thread has, given the hooks that wait, and which hook gets an instruction.

use std::collections::{BTreeMap, HashMap, VecDeque};

use deskimp_core::activity::dialog::{
    Dialog, Instruction, InstructionId, InstructionKind, Steering,
};
use deskimp_core::activity::{AgentEvent, sanitize};
use serde::Deserialize;
use serde_json::{Value, json};

use super::request::{Ask, answer_body};

/// How many of a process's threads are remembered.
const MAX_CLAIMS: usize = 1000;
/// How many instructions may wait for their outcome. The core gives up on older ones by itself.
const MAX_PENDING: usize = 64;

/// What the plugin sends through a hook.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum PluginMessage {
    Request(Ask),
    Steering { sessions: Vec<String> },
    Outcome { instruction: u64, error: Option<String> },
}

/// What a waiting hook can take.
enum Offer {
    Answer { thread: String, dialog: Box<Dialog> },
    Steering { threads: Vec<String> },
}

/// A thread's buttons.
#[derive(Default, PartialEq)]
struct Buttons {
    dialog: Option<Box<Dialog>>,
    can_steer: bool,
}

/// What the waiting hooks offer. Hooks and OpenCode's processes are named by their pids.
#[derive(Default)]
pub struct Offers {
    /// Each hook, its OpenCode and its offer, oldest first.
    held: Vec<(u32, u32, Offer)>,
    /// The threads that each running OpenCode has called its own, oldest first.
    claims: HashMap<u32, VecDeque<String>>,
    /// The instructions that have been sent, and the OpenCode that owes each one's outcome.
    pending: VecDeque<(InstructionId, u32)>,
    /// As the core was last told.
    shown: BTreeMap<String, Buttons>,
    outcomes: Vec<AgentEvent>,
}

impl Offers {
    /// Takes the payload of a hook that `opencode` started. [`Self::holds`] then says whether it waits.
    pub fn add(&mut self, hook: u32, opencode: u32, payload: &Value) {
        let offer = match PluginMessage::deserialize(payload) {
            Ok(PluginMessage::Request(ask)) => {
                let Some(dialog) = ask.dialog() else { return };
                Offer::Answer { thread: thread_of(&ask.session), dialog: Box::new(dialog) }
            }
            Ok(PluginMessage::Steering { sessions }) => {
                Offer::Steering { threads: sessions.iter().map(|it| thread_of(it)).collect() }
            }
            Ok(PluginMessage::Outcome { instruction, error }) => {
                let outcome = error.map_or(Ok(()), |it| Err(sanitize(&it).unwrap_or_default()));
                return self.settle(|it| *it == (InstructionId(instruction), opencode), outcome);
            }
            Err(error) => return tracing::debug!("an OpenCode hook made no sense: {error}"),
        };
        let claims = self.claims.entry(opencode).or_default();
        claims.retain(|thread| !offer.threads().contains(thread));
        claims.extend(offer.threads().iter().cloned());
        claims.drain(..claims.len().saturating_sub(MAX_CLAIMS));
        self.held.push((hook, opencode, offer));
    }

    pub fn holds(&self, hook: u32) -> bool {
        self.held.iter().any(|(held, ..)| *held == hook)
    }

    /// Takes the end of a hook, or of an OpenCode.
    pub fn forget_process(&mut self, pid: u32) {
        self.held.retain(|(hook, opencode, _)| *hook != pid && *opencode != pid);
        self.claims.remove(&pid);
        self.settle(|(_, opencode)| *opencode == pid, Err("OpenCode has closed".into()));
    }

    pub fn release_hooks(&mut self) {
        self.held.clear();
    }

    /// Passes an instruction to the hook that can take it. `send` says whether the hook got it.
    pub fn instruct(&mut self, instruction: Instruction, send: impl FnOnce(u32, Value) -> bool) {
        let sent = self.message_for(&instruction).and_then(|(index, message)| {
            let (hook, opencode, _) = self.held.remove(index);
            send(hook, message).then_some(opencode)
        });
        let Some(opencode) = sent else {
            let cause = match instruction.kind {
                InstructionKind::Answer(..) => "That request is no longer open",
                _ => "OpenCode can't be reached just now; use its terminal",
            };
            return self.outcomes.push(AgentEvent::Outcome(instruction.id, Err(cause.into())));
        };
        self.pending.push_back((instruction.id, opencode));
        self.pending.drain(..self.pending.len().saturating_sub(MAX_PENDING));
    }

    /// What the core has yet to hear.
    pub fn take_events(&mut self) -> Vec<AgentEvent> {
        let mut now = BTreeMap::<String, Buttons>::new();
        for (_, _, offer) in &self.held {
            for thread in offer.threads().iter().filter(|thread| !self.is_contested(thread)) {
                let buttons = now.entry(thread.clone()).or_default();
                match offer {
                    Offer::Answer { dialog, .. } => buttons.dialog = Some(dialog.clone()),
                    Offer::Steering { .. } => buttons.can_steer = true,
                }
            }
        }
        let (mut events, none) = (std::mem::take(&mut self.outcomes), Buttons::default());
        for id in now.keys().chain(self.shown.keys().filter(|id| !now.contains_key(*id))) {
            let [old, new] = [&self.shown, &now].map(|all| all.get(id).unwrap_or(&none));
            if old.dialog != new.dialog {
                events.push(AgentEvent::Dialog { id: id.clone(), dialog: new.dialog.clone() });
            }
            if old.can_steer != new.can_steer {
                let steering = Steering { can_reply: new.can_steer, can_stop: new.can_steer };
                events.push(AgentEvent::Steering { id: id.clone(), steering });
            }
        }
        self.shown = now;
        events
    }

    /// The place in `held` of the hook for this instruction, and what to send it.
    fn message_for(
        &self,
        Instruction { id, thread, kind }: &Instruction,
    ) -> Option<(usize, Value)> {
        let message = |offer: &Offer| match (offer, kind) {
            _ if !offer.threads().contains(thread) || self.is_contested(thread) => None,
            (Offer::Answer { dialog, .. }, InstructionKind::Answer(answered, answer)) => {
                let body = answer_body(dialog, answer).filter(|_| dialog.id == *answered)?;
                Some(json!({"instruction": id.0, "body": body}))
            }
            (Offer::Steering { .. }, InstructionKind::Reply(text)) => {
                Some(json!({"instruction": id.0, "session": session_of(thread)?, "text": text}))
            }
            (Offer::Steering { .. }, InstructionKind::Stop) => {
                Some(json!({"instruction": id.0, "session": session_of(thread)?}))
            }
            _ => None,
        };
        let mut newest_first = self.held.iter().enumerate().rev();
        newest_first.find_map(|(index, (_, _, offer))| Some((index, message(offer)?)))
    }

    /// Whether two processes call the thread their own. Either could be posing, so neither is heard.
    fn is_contested(&self, thread: &String) -> bool {
        self.claims.values().filter(|threads| threads.contains(thread)).count() > 1
    }

    fn settle(
        &mut self,
        is_settled: impl Fn(&(InstructionId, u32)) -> bool,
        outcome: Result<(), String>,
    ) {
        let settled = self.pending.iter().filter(|it| is_settled(it));
        self.outcomes.extend(settled.map(|(id, _)| AgentEvent::Outcome(*id, outcome.clone())));
        self.pending.retain(|it| !is_settled(it));
    }
}

impl Offer {
    fn threads(&self) -> &[String] {
        match self {
            Self::Answer { thread, .. } => std::slice::from_ref(thread),
            Self::Steering { threads } => threads,
        }
    }
}

/// The id under which the plugin's reports list a session.
fn thread_of(session: &str) -> String {
    format!("opencode:{session}")
}

fn session_of(thread: &str) -> Option<&str> {
    thread.strip_prefix("opencode:")
}

#[cfg(test)]
mod tests;
