//! Agents that tell us what they are doing through hooks, and putting those hooks in place.

mod agent;
mod agents;
mod caller;
mod command;
mod details;
mod edit;
mod entries;
mod events;
mod jsonc;
mod plugin_folder;
mod powershell;
mod preview;
mod request;
mod setup;

use std::path::Path;

pub use agent::HookAgent;
pub(crate) use agents::claude::AGENT as CLAUDE_HOOKS;
pub(crate) use agents::claude_mod::manifest as claude_mod_manifest;
pub use caller::Caller;
pub(crate) use command::is_hook_shell;
pub use command::quoted;
use deskimp_core::model::diagnostic::Diagnostic;
use deskimp_os::paths::Paths;
pub(crate) use details::{fitted, in_folder};
pub use edit::HookEdit;
pub use events::{HookReport, interpret};
pub(crate) use events::{text, thread_id};
pub use request::request_for;

/// Whether our hook is in Codex's `hooks.json`.
pub fn is_codex_connected(codex_home: &Path) -> bool {
    is_connected_in(agents::codex::AGENT, codex_home)
}

/// Whether our hook is in Claude Code's `settings.json`.
pub fn is_claude_connected(claude_home: &Path) -> bool {
    is_connected_in(CLAUDE_HOOKS, claude_home)
}

fn is_connected_in(agent: HookAgent, home: &Path) -> bool {
    let text = edit::read(&home.join(agent.file));
    text.is_ok_and(|text| text.is_some_and(|text| setup::is_present(agent, &text)))
}

/// A line for `doctor` about each agent: whether it is connected, how to connect it, and what its
/// hooks cannot see.
pub fn checks(paths: &Paths) -> Vec<Diagnostic> {
    HookAgent::ALL.into_iter().map(|agent| check(agent, paths)).collect()
}

/// Whether our hooks are set up in an agent.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum HookStatus {
    /// The agent's folder was not found.
    Absent,
    Unconnected,
    Connected,
    /// The hooks are incomplete or from an earlier release, or run another copy of deskimp.
    Stale,
    /// The agent's file cannot be used, for this reason.
    Unreadable(String),
}

/// Reads the agent's file to see whether our hooks are in it.
pub fn status(agent: HookAgent, paths: &Paths) -> HookStatus {
    if !(agent.folder)(paths).is_dir() {
        return HookStatus::Absent;
    }
    match HookEdit::connecting(agent, paths) {
        Err(error) => HookStatus::Unreadable(format!("{error:#}")),
        Ok(edit) if edit.is_empty() => HookStatus::Connected,
        Ok(edit) if edit.was_connected() => HookStatus::Stale,
        Ok(_) => HookStatus::Unconnected,
    }
}

fn retired_check(agent: HookAgent, paths: &Paths) -> Diagnostic {
    let (name, label) = (agent.name(), agent.label());
    let mut detail = format!("none is needed, since {label} is followed through its files");
    if matches!(status(agent, paths), HookStatus::Connected | HookStatus::Stale) {
        detail += &format!("; `deskimp disconnect {name}` removes the old ones, which do nothing");
    }
    Diagnostic::ok(format!("{name} hook"), detail)
}

fn check(agent: HookAgent, paths: &Paths) -> Diagnostic {
    if agent.is_retired() {
        return retired_check(agent, paths);
    }
    // An adapter already reports under the agent's own name.
    let name =
        if agent.has_adapter() { format!("{} hook", agent.name()) } else { agent.name().into() };
    let (label, connect) = (agent.label(), format!("`deskimp connect {}`", agent.name()));
    match status(agent, paths) {
        HookStatus::Absent => Diagnostic::ok(
            name,
            format!("{label}'s folder was not found; once it has run here, run {connect}"),
        ),
        HookStatus::Unreadable(cause) => Diagnostic::missing(name, cause),
        HookStatus::Connected => {
            let needs = agent.plugin_needs().map(|needs| format!("; {needs}")).unwrap_or_default();
            Diagnostic::ok(name, format!("connected; {}{needs}", agent.blind_spots()))
        }
        HookStatus::Stale => Diagnostic::missing(
            name,
            format!("its hooks are out of date or name another copy of deskimp; run {connect}"),
        ),
        HookStatus::Unconnected if agent == CLAUDE_HOOKS => Diagnostic::ok(
            name,
            format!("{label} is followed; to answer it from the pet, run {connect}"),
        ),
        HookStatus::Unconnected if agent.has_adapter() => Diagnostic::ok(
            name,
            format!(
                "{label} is followed, but its approvals in an IDE or the desktop app go unseen; run {connect}"
            ),
        ),
        HookStatus::Unconnected => {
            Diagnostic::missing(name, format!("not connected, so {label} is unseen; run {connect}"))
        }
    }
}
