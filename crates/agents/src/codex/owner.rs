//! Finds the process that has a thread open, and the window in which the user sees that thread.

use std::path::{Path, PathBuf};

use deskimp_core::model::location::{ProcessAncestry, ProcessIdentity, SessionLocation};
use deskimp_os::processes;

use super::line::ThreadMeta;

/// The words after which comes a name of the user's choice, which could be `review`.
const BEFORE_NAMES: [&str; 9] =
    ["-C", "--cd", "--add-dir", "-p", "--profile", "-m", "--model", "resume", "fork"];

/// The kind of Codex process, judged by its command line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OwnerRole {
    /// Codex in a terminal, with or without the daemon.
    Terminal,
    /// `codex exec` and similar commands, which ask nothing and exit when done.
    Batch,
    Daemon,
    /// The private server of an editor or of the desktop app.
    Server,
    /// Not a command line that we know.
    Unknown,
}

impl OwnerRole {
    fn of(arguments: &[String]) -> Self {
        let program = arguments.first().map(|program| processes::short_name(program));
        let has = |words: &[&str]| {
            let mut pairs = arguments.windows(2).map(|pair| (pair[0].as_str(), pair[1].as_str()));
            pairs.any(|(before, word)| words.contains(&word) && !BEFORE_NAMES.contains(&before))
        };
        if !program.as_deref().is_some_and(is_codex) {
            Self::Unknown
        } else if has(&["--managed-daemon", "unix://"]) {
            Self::Daemon
        } else if has(&["app-server"]) {
            Self::Server
        } else if has(&["exec", "e", "review", "mcp-server", "exec-server", "sandbox", "login"]) {
            Self::Batch
        } else {
            Self::Terminal
        }
    }
}

/// The process that holds a thread's lock.
#[derive(Debug, Clone)]
pub struct LockOwner {
    pub pid: u32,
    pub role: OwnerRole,
    ancestry: ProcessAncestry,
}

impl LockOwner {
    pub fn of(pid: u32) -> Self {
        Self {
            pid,
            role: OwnerRole::of(&processes::arguments(pid)),
            ancestry: crate::ancestry::of(pid),
        }
    }
}

/// Where the user sees a thread.
#[derive(Debug, Default)]
pub struct ThreadLocation {
    pub location: SessionLocation,
    /// The process whose end means that the user has quit.
    pub viewer: Option<u32>,
}

impl ThreadLocation {
    /// `earlier` is where it was thought to be. It is `None` if its turn has only just begun.
    pub fn find(
        id: &str,
        meta: &ThreadMeta,
        role: OwnerRole,
        owner: Option<&LockOwner>,
        earlier: Option<&SessionLocation>,
    ) -> Self {
        let viewer = owner
            .filter(|_| matches!(role, OwnerRole::Terminal | OwnerRole::Server))
            .map(|owner| owner.pid);
        let ancestry =
            owner.filter(|_| role != OwnerRole::Daemon).map(|owner| owner.ancestry.clone());
        let location = match role {
            OwnerRole::Server | OwnerRole::Daemon if is_desktop_app(meta) => {
                SessionLocation::Link(format!("codex://threads/{id}"), ancestry)
            }
            OwnerRole::Daemon => return Self::of_client(id, meta.folder.as_deref(), earlier),
            _ => ancestry.map(SessionLocation::Process).unwrap_or_default(),
        };
        Self { location, viewer }
    }

    /// The running processes of which one may show the thread.
    pub fn possible_viewers(&self) -> impl Iterator<Item = u32> {
        let all = processes_in(&self.location).into_iter();
        all.filter(|it| !processes::has_ended(it.pid, Some(it.started))).map(|it| it.pid)
    }

    /// Whether the thread's terminal was looked for, and none is left.
    pub fn is_deserted(&self) -> bool {
        matches!(self.location, SessionLocation::Process(_) | SessionLocation::OneOf(_))
            && self.viewer.is_none()
            && self.possible_viewers().next().is_none()
    }

    /// Finds the terminal that shows one of the daemon's threads. The daemon does not say, so this
    /// looks for a `codex` that names the thread's id, or else for those in its folder.
    ///
    /// A lone `codex` there must have begun a new turn. Later in a turn it may be another thread's,
    /// since this thread's terminal may have closed.
    fn of_client(id: &str, folder: Option<&Path>, earlier: Option<&SessionLocation>) -> Self {
        let folder = folder.map(real);
        let (mut naming_it, mut in_folder) = (Vec::new(), Vec::new());
        for pid in processes::named(is_codex) {
            let arguments = processes::arguments(pid);
            let has = |word: &str| arguments.iter().any(|argument| argument == word);
            if OwnerRole::of(&arguments) != OwnerRole::Terminal || has("--no-daemon") {
                continue;
            }
            if has(id) {
                naming_it.push(pid);
            }
            let theirs = project_folder(pid, &arguments);
            if theirs.is_some() && theirs == folder {
                in_folder.push(pid);
            }
        }
        let only = |pids: &[u32]| pids.first().copied().filter(|_| pids.len() == 1);
        if let Some(pid) = only(&naming_it).or(only(&in_folder).filter(|_| earlier.is_none())) {
            let location = SessionLocation::Process(crate::ancestry::of(pid));
            return Self { location, viewer: Some(pid) };
        }
        // Those that have ended stay in the list, since one of them may have been the one.
        let mut candidates = earlier.map(processes_in).unwrap_or_default();
        let viewer = only(&in_folder).filter(|_| candidates.is_empty());
        for pid in in_folder.into_iter().chain(naming_it) {
            if candidates.iter().all(|known| known.pid != pid) {
                let started = processes::start_time(pid);
                candidates.extend(started.map(|started| ProcessIdentity { pid, started }));
            }
        }
        Self { location: SessionLocation::OneOf(candidates), viewer }
    }
}

/// The processes that a location says may show its thread.
fn processes_in(location: &SessionLocation) -> Vec<ProcessIdentity> {
    match location {
        SessionLocation::OneOf(candidates) => candidates.clone(),
        SessionLocation::Process(ancestry) => (ancestry.pids.first().zip(ancestry.started))
            .map(|(&pid, started)| ProcessIdentity { pid, started })
            .into_iter()
            .collect(),
        _ => Vec::new(),
    }
}

/// Guesses the role of a thread's owner from the program that created the thread.
pub fn role_of_originator(meta: &ThreadMeta) -> OwnerRole {
    match meta.originator.as_str() {
        name if name.contains("exec") || name.contains("sdk") => OwnerRole::Batch,
        name if name.contains("vscode") || is_desktop_app(meta) => OwnerRole::Server,
        _ => OwnerRole::Terminal,
    }
}

fn is_desktop_app(meta: &ThreadMeta) -> bool {
    meta.originator.to_lowercase().contains("desktop")
}

/// Whether a program's name is Codex's. Its release downloads have the platform in their names.
fn is_codex(name: &str) -> bool {
    name == "codex" || name.starts_with("codex-x86_64") || name.starts_with("codex-aarch64")
}

/// The real path of the folder that a Codex process works in.
pub fn project_folder(pid: u32, arguments: &[String]) -> Option<PathBuf> {
    Some(real(&processes::working_folder(pid)?.join(chosen_folder(arguments).unwrap_or("."))))
}

/// The folder that Codex was told to work in with `-C` or `--cd`.
fn chosen_folder(arguments: &[String]) -> Option<&str> {
    arguments.iter().enumerate().find_map(|(place, word)| match word.as_str() {
        "-C" | "--cd" => arguments.get(place + 1).map(String::as_str),
        _ => word.strip_prefix("--cd=").or(word.strip_prefix("-C")),
    })
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_the_folder_option_is_read() {
        for line in ["codex -C app", "codex -Capp", "codex --cd app", "codex -m o3 --cd=app"] {
            let arguments: Vec<_> = line.split(' ').map(str::to_owned).collect();
            assert_eq!(chosen_folder(&arguments), Some("app"), "{line}");
        }
    }
}
