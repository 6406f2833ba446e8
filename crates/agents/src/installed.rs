//! Finds which agents are on this computer, for the greeting.

use std::fs;
use std::path::{Path, PathBuf};

use deskimp_core::agents::{AGENTS, AgentInfo, FoundAgent};
use deskimp_os::paths::Paths;
use deskimp_os::program;

use crate::hooks::{self, HookAgent, HookStatus};

/// The agents that have their own folder here, or a program in one of `folders`. An agent in an
/// IDE or a desktop app has only its own folder.
pub fn agents(paths: &Paths, folders: &[PathBuf]) -> Vec<FoundAgent> {
    let find = |info: &'static AgentInfo| {
        let agent = HookAgent::named(info.name);
        let is_here = agent.is_some_and(|agent| is_used(&agent.folder(paths)))
            || program::find(info.program.as_ref(), folders).is_some();
        is_here.then(|| FoundAgent {
            info,
            needs_connect: agent.is_some_and(|it| is_unseen(it, paths)),
        })
    };
    AGENTS.iter().filter_map(find).collect()
}

/// Whether an agent has written to its folder. `deskimp install` makes `~/.codex/pets` by itself.
fn is_used(folder: &Path) -> bool {
    fs::read_dir(folder).into_iter().flatten().flatten().any(|entry| entry.file_name() != "pets")
}

/// Whether only hooks could show this agent, and they are not in place.
fn is_unseen(agent: HookAgent, paths: &Paths) -> bool {
    !agent.has_adapter()
        && !agent.is_retired()
        && hooks::status(agent, paths) != HookStatus::Connected
}
