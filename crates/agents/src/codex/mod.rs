//! Codex, followed through its rollouts, its thread locks and, when there is one, its daemon.
//!
//! A *thread* is one Codex conversation, and its *rollout* is the file of JSON lines that records
//! it. The process that has a thread open is its *owner*, and holds a lock file for it. The lock
//! folder therefore says which few of thousands of rollouts to watch. The *daemon* is a background
//! server that owns the threads of several terminals.
//!
//! `watcher` does the waiting and reads the clock. `thread_table`, `thread` and `turn` hold the
//! rules, and take the time as an argument. So does `answering`, for what the user tells a thread.

mod answering;
mod call;
mod daemon;
mod diagnostics;
mod ephemeral;
mod facts;
mod first_prompt;
mod freshness;
mod home;
mod input;
mod key_index;
mod line;
mod owner;
mod patch;
mod report;
mod rollout;
mod rpc;
mod thread;
mod thread_table;
mod time;
mod titles;
mod turn;
mod watcher;

use std::path::{Path, PathBuf};
use std::time::Instant;

use deskimp_core::agents::{self, AgentInfo};
use serde_json::Value;

pub use self::first_prompt::{send as send_first_prompt, uses_daemon};
use self::input::{InputQueue, InputSender, WatcherInput};
use self::watcher::CodexWatcher;
// For the fuzz targets.
pub use self::{
    answering::{Answering, AnsweringMessage},
    line::RolloutLine,
    rpc::RpcSession,
    thread_table::ThreadTable,
};
use crate::{Adapter, AdapterCommand, CommandSender, Emit, FirstLook};

/// Every rollout, newest day first. Folders are listed lazily.
pub(super) fn rollouts(codex_home: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let days = home::CodexHome { path: codex_home.to_owned() }.all();
    days.flat_map(|day| home::rollouts(&day)).map(|(_, rollout)| rollout)
}

/// The project folder that a rollout's first line names.
pub(super) fn project_in(line: &Value) -> Option<PathBuf> {
    match RolloutLine::parse(line)?.entry {
        line::RolloutItem::Meta(meta) => meta.folder,
        _ => None,
    }
}

/// The adapter for one Codex home, such as `~/.codex`.
pub struct CodexAdapter {
    home: PathBuf,
    emit: Emit,
    sender: InputSender,
    queue: InputQueue,
    launched: Instant,
}

impl Adapter for CodexAdapter {
    const AGENT: AgentInfo = agents::CODEX;

    fn new(home: PathBuf, emit: Emit) -> (Self, CommandSender) {
        let (sender, queue) = input::channel();
        let inputs = sender.clone();
        let commands = move |command| match command {
            AdapterCommand::Hook(payload) if payload["hook_event_name"] == "PermissionRequest" => {
                inputs.offer(WatcherInput::Approval(payload));
            }
            AdapterCommand::Hook(_) | AdapterCommand::Waiting(_) => {}
            AdapterCommand::Instruct(it) => inputs.offer(WatcherInput::Instruct(it)),
            AdapterCommand::SetAnswering(mode) => inputs.offer(WatcherInput::SetAnswering(mode)),
            AdapterCommand::Stop => inputs.send(WatcherInput::Stop),
        };
        (Self { home, emit, sender, queue, launched: Instant::now() }, Box::new(commands))
    }

    fn run(self, first_look: FirstLook) {
        CodexWatcher::new(self.home, self.emit, self.sender, self.launched)
            .run(&self.queue, first_look);
    }
}
