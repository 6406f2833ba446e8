//! The description of an agent's hooks. Each file in `agents/` fills one in.

use std::path::PathBuf;

use deskimp_core::agents::AgentInfo;
use deskimp_core::protocol::Request;
use deskimp_os::IS_WINDOWS;
use deskimp_os::paths::{Paths, folder_in_variable};
use serde_json::Value;

use super::events::StateChange;

/// How long an agent should let our hook run. PowerShell alone can take seconds to start.
pub const TIMEOUT_SECONDS: u32 = if IS_WINDOWS { 10 } else { 3 };

/// An agent that can run `deskimp hook`: where its hooks are set up, and what their events mean.
#[derive(Debug, Clone, Copy)]
pub struct HookAgent {
    pub(super) info: &'static AgentInfo,
    /// What the hooks cannot see, as a clause for `doctor` and `connect`.
    pub(super) blind_spots: &'static str,
    /// The agent's own folder. If it is missing, the agent counts as not installed.
    pub(super) folder: fn(&Paths) -> PathBuf,
    /// The file that `connect` changes, relative to the folder.
    pub(super) file: &'static str,
    pub(super) format: HookFormat,
    pub(super) payload: PayloadUse,
    /// What the agent expects a hook to print, if anything.
    pub(super) output: Option<&'static str>,
}

/// What `connect` writes in an agent's file.
#[derive(Debug, Clone, Copy)]
pub enum HookFormat {
    /// Entries in a JSON file, which may also hold the user's own.
    Json(JsonHooks),
    /// A whole file of ours. In `source`, the first `"deskimp"` is replaced by our path.
    /// A file that starts with `mark` is known to be ours. `earlier` has the SHA-256 of each source
    /// that an earlier release wrote, so that they are not taken for the user's edits.
    Plugin { source: &'static str, earlier: &'static [&'static str], mark: &'static str },
}

/// An agent's variant of the usual layout, `{"hooks": {EVENT: [ENTRY, …]}}`.
#[derive(Debug, Clone, Copy)]
pub struct JsonHooks {
    /// The events that we hook. List none where a failing hook would block the agent.
    pub events: &'static [&'static str],
    /// Makes the entry that runs a command line.
    pub entry: fn(&str) -> Value,
    /// The key of the command line within an entry.
    pub command_key: &'static str,
    /// The file must say `"version": 1`.
    pub needs_version: bool,
    /// The agent remembers trusted hooks by their position, so the user's entries must not move.
    pub is_trusted_by_position: bool,
    /// The file is not only for hooks, so `disconnect` removes a `"hooks"` key that it empties.
    pub holds_other_settings: bool,
    /// On Windows the agent pipes into the command line or runs it with cmd, so that must be one
    /// simple command.
    pub pipes_into_command: bool,
}

/// What `deskimp hook` does with an agent's payload.
#[derive(Debug, Clone, Copy)]
pub enum PayloadUse {
    /// Drops it. Only an earlier release set up such hooks.
    Ignore,
    /// Turns it into a report of the thread's state.
    Report {
        /// Takes the event's name and its payload. `None` means that nothing changes.
        state_change: fn(&str, &Value) -> Option<StateChange>,
        /// JSON pointers to the thread's title. The first that has text is used.
        title_at: &'static [&'static str],
        /// For an agent whose answer comes in an event of its own, the name of that event and a
        /// JSON pointer to the answer.
        answer_at: Option<(&'static str, &'static str)>,
    },
    /// Makes it into a request for the agent's adapter, which runs in the pet.
    Forward(fn(&Value) -> Request),
    /// As `Forward`, for an adapter that learns of threads only from the hooks. It takes the event's
    /// name and its payload. `None` means that nothing changes.
    Follow(fn(&str, &Value) -> Option<Request>),
    /// Sends it whole to the agent's adapter, and waits for an answer to print.
    Wait,
}

impl HookAgent {
    /// Finds an agent by its name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|agent| agent.name().eq_ignore_ascii_case(name))
    }

    pub fn name(self) -> &'static str {
        self.info.name
    }

    pub fn label(self) -> &'static str {
        self.info.label
    }

    /// What the hooks cannot see.
    pub fn blind_spots(self) -> &'static str {
        self.blind_spots
    }

    /// What the agent expects a hook to print, if anything.
    pub fn hook_output(self) -> Option<&'static str> {
        self.output
    }

    /// Whether an adapter follows the agent even without hooks, which then only add to that.
    pub fn has_adapter(self) -> bool {
        matches!(self.payload, PayloadUse::Forward(_) | PayloadUse::Wait)
    }

    /// Whether its hooks have no use any more. `connect` adds none, and `disconnect` removes them.
    pub fn is_retired(self) -> bool {
        matches!(self.payload, PayloadUse::Ignore)
    }

    /// The agent's own folder.
    pub fn folder(self, paths: &Paths) -> PathBuf {
        (self.folder)(paths)
    }

    /// The file that `connect` changes.
    pub fn file(self, paths: &Paths) -> PathBuf {
        (self.folder)(paths).join(self.file)
    }

    /// The folder of the plugin that `connect` installs beside the hooks, if there is one.
    pub fn plugin_folder(self, paths: &Paths) -> Option<PathBuf> {
        Some((self.folder)(paths).join(self.plugin()?.path))
    }

    /// Every file that `connect` writes.
    pub fn files(self, paths: &Paths) -> Vec<PathBuf> {
        let (folder, plugin) = (self.plugin_folder(paths).unwrap_or_default(), self.plugin());
        let others = plugin.iter().flat_map(|it| it.files).map(|file| folder.join(file.path));
        std::iter::once(self.file(paths)).chain(others).collect()
    }

    /// What its plugin adds and what that needs of the agent, as a clause.
    pub fn plugin_needs(self) -> Option<&'static str> {
        Some(self.plugin()?.needs)
    }

    pub(super) fn pipes_into_command(self) -> bool {
        matches!(self.format, HookFormat::Json(layout) if layout.pipes_into_command)
    }
}

impl PartialEq for HookAgent {
    fn eq(&self, other: &Self) -> bool {
        self.info == other.info
    }
}

impl Eq for HookAgent {}

impl JsonHooks {
    /// The plainest layout, with every special case turned off.
    pub const fn new(events: &'static [&'static str], entry: fn(&str) -> Value) -> Self {
        Self {
            events,
            entry,
            command_key: "command",
            needs_version: false,
            is_trusted_by_position: false,
            holds_other_settings: false,
            pipes_into_command: false,
        }
    }
}

/// The folder that an environment variable names, or else `default` in the home folder.
pub fn folder_in(variable: &str, default: &str, paths: &Paths) -> PathBuf {
    folder_in_variable(variable, &paths.home).unwrap_or_else(|| paths.home.join(default))
}
