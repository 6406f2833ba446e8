//! The interface between the pet and the code that follows one agent.

use std::path::PathBuf;
use std::sync::Arc;

use deskimp_core::activity::AgentEvent;
use deskimp_core::activity::dialog::{AnsweringMode, Instruction};
use deskimp_core::agents::AgentInfo;
use deskimp_os::paths::Paths;
use deskimp_os::worker::Worker;
use serde_json::Value;

use crate::claude::ClaudeAdapter;
use crate::codex::CodexAdapter;
use crate::copilot::CopilotAdapter;
use crate::first_look::FirstLook;
use crate::gemini::GeminiAdapter;
use crate::homes::{self, HomeKind, HomesCommand};
use crate::opencode::OpenCodeAdapter;
use crate::supervisor::RunningAdapter;
use crate::waiting_hook::WaitingHook;

/// Carries events from an adapter to the pet. It is called on the adapter's own thread.
pub type Emit = Arc<dyn Fn(AgentEvent) + Send + Sync>;

/// Carries commands from the pet to an adapter. It is called on the pet's thread.
pub type CommandSender = Box<dyn Fn(AdapterCommand) + Send>;

/// What the pet can tell an adapter.
#[derive(Debug, Clone)]
pub enum AdapterCommand {
    /// The agent ran `deskimp hook` with this payload.
    Hook(Value),
    /// A hook waits for an answer. Every adapter of the agent gets it, and drops it unless it has
    /// the thread.
    Waiting(WaitingHook),
    /// Every adapter of the agent gets this. The one that has the thread sends an
    /// [`AgentEvent::Outcome`], and the others do nothing.
    Instruct(Instruction),
    SetAnswering(AnsweringMode),
    /// Return from [`Adapter::run`].
    Stop,
}

/// Follows the sessions in one home folder of one agent. Events go out, and commands come in.
pub trait Adapter: Send + Sized + 'static {
    const AGENT: AgentInfo;

    /// Makes an adapter for `home`, which need not exist, and the sender of its commands.
    ///
    /// This does no I/O. Commands sent before [`Self::run`] wait for it.
    fn new(home: PathBuf, emit: Emit) -> (Self, CommandSender);

    /// Follows the agent on the calling thread until [`AdapterCommand::Stop`].
    ///
    /// An adapter that reads a home drops `first_look` once it has reported what it found there.
    fn run(self, first_look: FirstLook);
}

/// The agents that are followed through their home folders.
const HOME_KINDS: &[HomeKind] = &[
    HomeKind {
        agent: CodexAdapter::AGENT,
        live_folder: "thread-writer-locks",
        signs: &["thread-writer-locks"],
        usual: |paths| &paths.codex_home,
        start: RunningAdapter::start_with::<CodexAdapter>,
    },
    HomeKind {
        agent: ClaudeAdapter::AGENT,
        live_folder: "sessions",
        signs: &["projects", ".claude.json"],
        usual: |paths| &paths.claude_home,
        start: RunningAdapter::start_with::<ClaudeAdapter>,
    },
    HomeKind {
        agent: CopilotAdapter::AGENT,
        live_folder: "session-state",
        signs: &["session-state"],
        usual: |paths| &paths.copilot_home,
        start: RunningAdapter::start_with::<CopilotAdapter>,
    },
];

/// All the running adapters. Dropping this stops them.
pub struct Adapters {
    usual: Vec<RunningAdapter>,
    other_homes: Worker<HomesCommand>,
}

impl Adapters {
    /// Starts every adapter on a thread of its own, and returns at once. `listed_homes` are followed
    /// besides those that can be found.
    pub fn start(paths: &Paths, listed_homes: Vec<PathBuf>, emit: Emit) -> Self {
        Self::start_with(paths, listed_homes, emit, FirstLook::default())
    }

    /// As [`Self::start`]. The first look covers every home that there is now.
    pub fn start_with(
        paths: &Paths,
        listed_homes: Vec<PathBuf>,
        emit: Emit,
        first_look: FirstLook,
    ) -> Self {
        let start = |kind: &HomeKind| {
            (kind.start)((kind.usual)(paths).into(), Arc::clone(&emit), first_look.clone())
        };
        // Gemini's hooks name its files, so one adapter serves all its homes.
        let gemini = RunningAdapter::start::<GeminiAdapter>(paths.home.clone(), Arc::clone(&emit));
        let opencode = RunningAdapter::start::<OpenCodeAdapter>(PathBuf::new(), Arc::clone(&emit));
        let usual = HOME_KINDS.iter().map(start).chain([gemini, opencode]).collect();
        let paths = paths.clone();
        let search =
            move |inbox, _| homes::run(HOME_KINDS, &paths, &emit, listed_homes, first_look, inbox);
        Self { usual, other_homes: Worker::start("homes", || {}, search).detached() }
    }

    pub fn set_listed_homes(&self, homes: Vec<PathBuf>) {
        self.other_homes.send(HomesCommand::List(homes));
    }

    /// Passes a command to each adapter of the agent with this name.
    pub fn send(&self, agent: &str, command: AdapterCommand) {
        for adapter in self.usual.iter().filter(|adapter| adapter.agent() == agent) {
            adapter.send(command.clone());
        }
        self.other_homes.send(HomesCommand::Send(agent.into(), command));
    }

    pub fn set_answering(&self, mode: AnsweringMode) {
        self.usual.iter().for_each(|adapter| adapter.send(AdapterCommand::SetAnswering(mode)));
        self.other_homes.send(HomesCommand::SetAnswering(mode));
    }
}
