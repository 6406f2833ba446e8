//! Reply and Stop, which our mod carries out inside Claude Code.
//!
//! The mod keeps a child, the *listener*, that waits at the control socket like a hook. It gets one
//! order at a time, and brings the mod's outcome when it comes back for the next.
//!
//! A command that the agent runs could pose as the listener. So only Claude Code's own child counts,
//! a session with two listeners is not steered, and a reply counts as sent only once the transcript
//! shows it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use deskimp_core::activity::dialog::{
    AnsweringMode, Instruction, InstructionId, InstructionKind, Steering,
};
use deskimp_core::activity::sanitize;
use deskimp_os::processes::{self, ExitWatch};
use serde_json::{Value, json};

use super::followed::FollowedSession;
use super::inbox::ClaudeInbox;
use super::process::is_from_another_namespace;
use super::session_table::SessionTable;
use crate::hooks::claude_mod_manifest;
use crate::jsonl::JsonlTail;
use crate::{AdapterCommand, AgentEvent, WaitingHook};

/// The key that tells a listener's payload from a hook's. It holds the last outcome, or null.
const LISTENER: &str = "deskimp_listener";
/// How long an order may take to be confirmed. The core waits a little longer.
const CONFIRMED_WITHIN: Duration = Duration::from_secs(12);
const UNCONFIRMED: &str = "Claude Code has not confirmed it; see its terminal";

/// What a listener sends in order to wait. `outcome` is the mod's word on the last order, or null.
pub fn listener_payload(outcome: Value) -> Value {
    json!({LISTENER: outcome})
}

/// News for [`ClaudeSteering`].
#[derive(Debug)]
pub enum SteeringInput {
    Listener(WaitingHook),
    /// The listener with this pid has ended.
    Exit(u32),
    Instruct(Instruction),
    SetAnswering(AnsweringMode),
}

/// Leaves a command in the inbox if it is about steering. Returns it if the rest of the adapter
/// needs it.
pub fn divert(command: AdapterCommand, inbox: &ClaudeInbox) -> Option<AdapterCommand> {
    match command {
        AdapterCommand::Waiting(hook) if hook.payload().get(LISTENER).is_some() => {
            inbox.note_steering(SteeringInput::Listener(hook));
        }
        AdapterCommand::Instruct(order) if !matches!(order.kind, InstructionKind::Answer(..)) => {
            inbox.note_steering(SteeringInput::Instruct(order));
        }
        AdapterCommand::SetAnswering(mode) => {
            inbox.note_steering(SteeringInput::SetAnswering(mode));
            return Some(command);
        }
        other => return Some(other),
    }
    None
}

/// The listeners of one home's sessions, and the orders whose outcome is not known yet.
#[derive(Default)]
pub struct ClaudeSteering {
    /// A running session may keep the mod after `disconnect` has removed this file.
    manifest: PathBuf,
    mode: AnsweringMode,
    /// By their own pids.
    listeners: BTreeMap<u32, Listener>,
    orders: Vec<Order>,
    /// The threads that were last reported as steerable.
    reported: BTreeSet<String>,
}

/// One process that waits for orders.
struct Listener {
    /// The Claude Code process that started it. Its session changes at `/clear` and `/resume`.
    parent: u32,
    /// `None` while it is away with an order.
    hook: Option<WaitingHook>,
    _exit: ExitWatch,
}

/// A reply or a stop that a listener has been given.
struct Order {
    id: InstructionId,
    listener: u32,
    /// What the mod has said of it.
    outcome: Option<Result<(), String>>,
    /// The transcript's new lines, until they show the reply.
    unseen_in: Option<JsonlTail>,
    due: Instant,
}

impl ClaudeSteering {
    pub fn new(home: &Path) -> Self {
        Self { manifest: claude_mod_manifest(home), ..Self::default() }
    }

    /// When to call [`Self::update`] if there is no news.
    pub fn deadline(&self) -> Option<Instant> {
        self.orders.first().map(|order| order.due)
    }

    /// Returns what to report. Call it whenever the sessions or their transcripts may have changed.
    pub fn update(
        &mut self,
        now: Instant,
        inputs: Vec<SteeringInput>,
        sessions: &SessionTable,
        inbox: &Arc<ClaudeInbox>,
    ) -> Vec<AgentEvent> {
        let mut events = Vec::new();
        for input in inputs {
            match input {
                SteeringInput::Listener(hook) => _ = self.admit(hook, sessions, inbox),
                SteeringInput::Exit(pid) => _ = self.listeners.remove(&pid),
                SteeringInput::SetAnswering(mode) => self.mode = mode,
                SteeringInput::Instruct(Instruction { id, thread, kind }) => {
                    let mut own = sessions.with_id(session_id(&thread));
                    let result = own.next().map(|_| self.send(now, id, &thread, kind, sessions));
                    if let Some(Err(cause)) = result {
                        events.push(AgentEvent::Outcome(id, Err(cause.into())));
                    }
                }
            }
        }
        self.orders.retain_mut(|order| {
            let outcome = order.settle(now, self.listeners.contains_key(&order.listener));
            let is_open = outcome.is_none();
            events.extend(outcome.map(|outcome| AgentEvent::Outcome(order.id, outcome)));
            is_open
        });
        let steerable: BTreeSet<_> =
            self.steerable(sessions).map(|(_, it)| it.session.id()).collect();
        for id in steerable.symmetric_difference(&self.reported) {
            let can = steerable.contains(id);
            let steering = Steering { can_reply: can, can_stop: can };
            events.push(AgentEvent::Steering { id: id.clone(), steering });
        }
        self.reported = steerable;
        events
    }

    /// Keeps a listener if one of our sessions started it. Any other is released, and tries later.
    fn admit(
        &mut self,
        hook: WaitingHook,
        sessions: &SessionTable,
        inbox: &Arc<ClaudeInbox>,
    ) -> Option<()> {
        let (pid, said) = (hook.pid(), &hook.payload()[LISTENER]);
        if let Some(order) =
            self.orders.iter_mut().find(|it| it.listener == pid && said["id"] == it.id.0)
        {
            order.outcome = Some(said.get("error").map_or(Ok(()), |error| Err(refusal(error))));
        }
        if let Some(known) = self.listeners.get_mut(&pid) {
            known.hook = Some(hook);
            return Some(());
        }
        let parent = processes::parent(pid)?;
        sessions.all().find(|followed| steerable_process(followed) == Some(parent))?;
        let inbox = Arc::clone(inbox);
        let exit =
            ExitWatch::new(pid, move || inbox.note_steering(SteeringInput::Exit(pid))).ok()?;
        self.listeners.insert(pid, Listener { parent, hook: Some(hook), _exit: exit });
        Some(())
    }

    /// The sessions that can be steered now, each with its listener's pid.
    fn steerable<'a>(
        &'a self,
        sessions: &'a SessionTable,
    ) -> impl Iterator<Item = (u32, &'a FollowedSession)> {
        let is_on =
            self.mode != AnsweringMode::Off && !self.listeners.is_empty() && self.manifest.exists();
        is_on.then(|| sessions.all()).into_iter().flatten().filter_map(|followed| {
            let parent = followed.file_pid?;
            let (&pid, listener) =
                only(self.listeners.iter().filter(|(_, it)| it.parent == parent))?;
            steerable_process(followed)?;
            // If two terminals have the session open, we can't tell which one is meant.
            only(sessions.with_id(followed.session_id()).filter(|it| !it.session.has_ended()))?;
            let responds =
                listener.hook.is_some() || self.orders.iter().any(|it| it.listener == pid);
            responds.then_some((pid, followed))
        })
    }

    fn send(
        &mut self,
        now: Instant,
        id: InstructionId,
        thread: &str,
        kind: InstructionKind,
        sessions: &SessionTable,
    ) -> Result<(), &'static str> {
        const UNREACHABLE: &str = "Claude Code can't be reached from here; use its terminal";
        let found = self.steerable(sessions).find(|(_, it)| it.session.id() == thread);
        let (listener, followed) = found.ok_or(UNREACHABLE)?;
        let mut order = json!({"id": id.0, "session": followed.session_id()});
        let unseen_in = match kind {
            InstructionKind::Reply(text) if text.trim_start().starts_with('/') => {
                return Err("Claude Code takes no reply that starts with a slash");
            }
            InstructionKind::Reply(text) => {
                order["reply"] = text.into();
                let path = followed.transcript.path();
                Some(JsonlTail::at_line_of(path, path.metadata().map_or(0, |it| it.len())))
            }
            InstructionKind::Stop => {
                order["stop"] = true.into();
                None
            }
            InstructionKind::Answer(..) => return Err(UNREACHABLE),
        };
        let hook = self.listeners.get_mut(&listener).and_then(|it| it.hook.take());
        if !hook.ok_or("Claude Code is busy with your last click; try again")?.answer(order) {
            return Err(UNREACHABLE);
        }
        let due = now + CONFIRMED_WITHIN;
        self.orders.push(Order { id, listener, outcome: None, unseen_in, due });
        Ok(())
    }
}

impl Order {
    /// Its outcome, once that is known.
    fn settle(&mut self, now: Instant, has_listener: bool) -> Option<Result<(), String>> {
        self.unseen_in.take_if(|transcript| {
            let mut is_seen = false;
            // A transcript that can't be read confirms nothing.
            let _ = transcript.read(|line| is_seen |= shows_a_mods_prompt(&line));
            is_seen
        });
        match &self.outcome {
            Some(Err(_)) => self.outcome.take(),
            Some(Ok(())) if self.unseen_in.is_none() => Some(Ok(())),
            None if !has_listener => Some(Err(UNCONFIRMED.into())),
            _ => (self.due <= now).then(|| Err(UNCONFIRMED.into())),
        }
    }
}

/// Whether this transcript line queues a mod's prompt. Other prompts are queued with their text.
fn shows_a_mods_prompt(line: &Value) -> bool {
    let is_queued = line["type"] == "queue-operation" && line["operation"] == "enqueue";
    is_queued && line["content"].is_null() || line["origin"]["name"] == "deskimp"
}

/// The pid of a session's process, if a user is at that session and we can see the process.
fn steerable_process(followed: &FollowedSession) -> Option<u32> {
    let file = followed.session.session_file();
    let is_live = !followed.is_hidden() && !followed.session.has_ended();
    followed.file_pid.filter(|_| is_live && !file.is_headless && !is_from_another_namespace(file))
}

fn session_id(thread: &str) -> &str {
    thread.strip_prefix("claude:").unwrap_or_default()
}

fn refusal(error: &Value) -> String {
    let cause = error.as_str().and_then(sanitize).unwrap_or_else(|| "it gave no reason".into());
    format!("Claude Code refused: {cause}")
}

/// The item, if there is exactly one.
fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
