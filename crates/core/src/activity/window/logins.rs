//! A relay's half of finding a remote thread: which logins on its machine have the thread on show.
//!
//! `SSH_CONNECTION` is inherited by daemons and multiplexers that outlive their connection. So it
//! counts only in a terminal whose holder, the SSH server, does not have the same value itself.

use std::mem::discriminant;

use serde::{Deserialize, Serialize};

use super::{FindWindowError, SoughtThread, TerminalProbe, WindowlessTerminal};
use crate::model::location::{ProcessAncestry, SessionLocation};

/// The most terminals that a place lists, and that the pet considers.
pub(super) const MAX_TERMINALS: usize = 8;
/// Variables, with their values, that mark a terminal in an editor's remote window.
const EDITOR_MARKS: [(&str, &str); 3] = [
    ("TERM_PROGRAM", "vscode"),
    ("TERM_PROGRAM", "zed"),
    ("TERMINAL_EMULATOR", "JetBrains-JediTerm"),
];

/// Where a thread is on show on a relay's machine.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RemotePlace {
    /// The best first.
    pub terminals: Vec<RemoteTerminal>,
    /// Why there are none. `Unknown` means that it may be in any terminal.
    pub error: FindWindowError,
}

/// A login that holds a thread, or a client of its multiplexer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct RemoteTerminal {
    pub login: LoginKind,
    /// The user has another login of this kind there.
    pub has_others: bool,
    /// Another login uses the same connection, as through a ControlMaster.
    pub is_shared: bool,
    /// The thread is what it shows now.
    pub shows_thread: bool,
    /// A switch of pane could change that.
    pub can_switch: bool,
}

/// How a terminal is connected to the user.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LoginKind {
    /// `port` is the client's, as the server sees it.
    Ssh {
        port: u16,
    },
    Mosh,
    /// With no network, as by `wsl` or `docker exec`.
    Direct,
}

/// The further facts that a relay needs about its machine's processes.
pub trait LoginProbe: TerminalProbe {
    /// The first process of each of the user's terminals.
    fn terminals(&self) -> Vec<u32>;

    fn is_first_in_terminal(&self, pid: u32) -> bool;

    /// A variable that the process was started with.
    fn variable(&self, pid: u32, name: &str) -> Option<String>;

    fn program_name(&self, pid: u32) -> Option<String>;
}

/// The user's logins on a relay's machine, at one moment.
pub struct Logins<'a, P> {
    probe: &'a P,
    all: Vec<Login>,
}

#[derive(Clone, Copy)]
struct Login {
    /// The first process of its terminal.
    pid: u32,
    kind: LoginKind,
}

impl RemotePlace {
    /// The place of a thread that may be in any terminal.
    pub fn unknown() -> Self {
        Self { terminals: Vec::new(), error: FindWindowError::Unknown }
    }
}

impl<'a, P: LoginProbe> Logins<'a, P> {
    pub fn read(probe: &'a P) -> Self {
        let login = |pid: u32| {
            let ancestry = probe.ancestry(pid);
            let is_servers = |server| ancestry.pids.get(1) == Some(&server);
            let is_pane = probe.panes(&ancestry).iter().any(|it| it.server.is_some_and(is_servers));
            login_of(&ancestry, probe).filter(|login| login.pid == pid && !is_pane)
        };
        Self { probe, all: probe.terminals().into_iter().filter_map(login).collect() }
    }

    pub fn place_of(&self, thread: &SoughtThread) -> RemotePlace {
        let found = thread.locate(self.probe);
        let terminals = found.windowless.iter().filter_map(|it| self.describe(it));
        // Only titles tell such processes apart, and a login's title can be read only at its far end.
        let needs_title = matches!(thread.activity.location, SessionLocation::OneOf(_))
            && found.windowless.is_empty()
            && matches!(found.error, FindWindowError::Ambiguous | FindWindowError::NoWindow);
        match needs_title {
            true => RemotePlace::unknown(),
            false => RemotePlace {
                terminals: terminals.take(MAX_TERMINALS).collect(),
                error: found.error,
            },
        }
    }

    fn describe(&self, terminal: &WindowlessTerminal) -> Option<RemoteTerminal> {
        let Login { pid, kind } = login_of(&terminal.ancestry, self.probe)?;
        let others = || self.all.iter().filter(|other| other.pid != pid);
        Some(RemoteTerminal {
            login: kind,
            has_others: others().any(|other| discriminant(&other.kind) == discriminant(&kind)),
            is_shared: others().any(|other| other.kind == kind),
            // A terminal inside the login's, such as Vim's, may be hidden.
            shows_thread: terminal.shows_pane && terminal.ancestry.terminal == Some(pid),
            can_switch: terminal.is_multiplexed,
        })
    }
}

/// The nearest login among a process's terminals. `None` if it has no terminal, or if that is held
/// by an editor or a daemon, which no terminal at the far end shows.
fn login_of(ancestry: &ProcessAncestry, probe: &impl LoginProbe) -> Option<Login> {
    let pids = &ancestry.pids;
    let is_running = |pid: &u32| probe.is_running(*pid, ancestry.started);
    let (mut outermost, mut first_inside) = (None, 0);
    for (depth, &pid) in pids.iter().enumerate() {
        if !is_running(&pid) || !probe.is_first_in_terminal(pid) {
            continue;
        }
        // The first process may be root's `login`, whose variables can't be read.
        let inside = pids[first_inside..=depth].iter().copied().rev().filter(is_running);
        let variable = |name: &str| inside.clone().find_map(|pid| probe.variable(pid, name));
        let holder = pids.get(depth + 1).copied();
        let connection = variable("SSH_CONNECTION");
        if holder.and_then(|it| probe.program_name(it)).is_some_and(|it| it == "mosh-server") {
            return Some(Login { pid, kind: LoginKind::Mosh });
        } else if EDITOR_MARKS.iter().any(|(name, mark)| variable(name).as_deref() == Some(mark)) {
            return None;
        } else if let Some(own) = &connection
            && connection != holder.and_then(|it| probe.variable(it, "SSH_CONNECTION"))
        {
            return Some(Login {
                pid,
                kind: LoginKind::Ssh { port: own.split(' ').nth(1)?.parse().ok()? },
            });
        }
        outermost = connection.is_none().then_some(Login { pid, kind: LoginKind::Direct });
        first_inside = depth + 1;
    }
    outermost
}
