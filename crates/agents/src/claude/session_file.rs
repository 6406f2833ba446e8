//! Parses `sessions/<pid>.json`, in which a Claude Code process describes itself.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::Value;

pub const MAX_SESSION_FILE_BYTES: u64 = 1 << 20;

/// What a Claude Code process says that it is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SessionStatus {
    Idle,
    Busy,
    Waiting,
}

/// The fields that we use of one `sessions/<pid>.json`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SessionFile {
    pub session_id: String,
    /// The process's start time. On Linux, it tells the process from a later one with the same pid.
    pub process_start: Option<u64>,
    pub started_at: Option<SystemTime>,
    /// The PID namespace in which the file's name is the process's pid. Only Linux has these.
    pub pid_namespace: Option<u64>,
    /// The folder that it works in.
    pub folder: Option<PathBuf>,
    pub name: Option<SessionName>,
    /// True for `claude -p` and the SDKs. They exit by themselves, so an exit does not mean that
    /// the user saw the result.
    pub is_headless: bool,
    /// True after `/fork`, `/background` or `--bg`. Claude Code's own service then runs the session,
    /// in no terminal.
    pub is_in_background: bool,
    /// `None` at start-up, and for a status that we don't know.
    pub status: Option<SessionStatus>,
    /// Whether a command runs on in the background, though the turn is over.
    pub has_background_command: bool,
    pub status_since: Option<SystemTime>,
    /// The kind of wait, such as "permission prompt".
    pub waiting_for: Option<String>,
}

/// A session's name, by where it came from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SessionName {
    /// The user chose it.
    Chosen(String),
    /// The model wrote it.
    Summary(String),
    /// It was made from the folder's name, such as `shop-82`.
    Derived(String),
}

impl SessionFile {
    /// Returns `None` if the file is invalid or only half written.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let json: Value = serde_json::from_slice(bytes).ok()?;
        let text = |key: &str| json[key].as_str().filter(|text| !text.is_empty());
        let time = |key: &str| {
            SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(json[key].as_u64()?))
        };
        let name = |name: &str| match text("nameSource") {
            Some("derived") => SessionName::Derived(name.into()),
            Some("user") => SessionName::Chosen(name.into()),
            _ => SessionName::Summary(name.into()),
        };
        Some(Self {
            session_id: text("sessionId").filter(|id| is_file_name(id))?.into(),
            process_start: json["procStart"].as_u64().or_else(|| text("procStart")?.parse().ok()),
            started_at: time("startedAt"),
            pid_namespace: text("pidDomain").and_then(pid_namespace),
            folder: text("cwd").map(PathBuf::from),
            name: text("name").map(name),
            is_headless: is_headless(&json),
            is_in_background: text("kind") == Some("bg"),
            status: match text("status") {
                Some("idle" | "shell") => Some(SessionStatus::Idle),
                Some("busy") => Some(SessionStatus::Busy),
                Some("waiting") => Some(SessionStatus::Waiting),
                _ => None,
            },
            has_background_command: text("status") == Some("shell"),
            status_since: time("statusUpdatedAt"),
            waiting_for: text("waitingFor").map(str::to_owned),
        })
    }

    /// The project's folder. For one of Claude Code's own worktrees, that is the repository.
    pub fn project_folder(&self) -> Option<&Path> {
        let folder = self.folder.as_deref()?;
        let worktrees = folder.parent().filter(|parent| parent.ends_with(".claude/worktrees"));
        worktrees.map_or(Some(folder), |worktrees| worktrees.ancestors().nth(2))
    }

    /// Whether the same process wrote both files. Processes in two containers can have one pid.
    pub fn has_writer_of(&self, other: &Self) -> bool {
        (self.process_start, self.pid_namespace) == (other.process_start, other.pid_namespace)
    }

    /// Whether a dialog is open. Claude Code calls that waiting even for a menu that the user
    /// opened, such as `/model`.
    pub fn is_in_dialog(&self) -> bool {
        self.status == Some(SessionStatus::Waiting)
            && self.waiting_for.as_deref() == Some("dialog open")
    }
}

/// Whether a session file or a transcript line comes from `claude -p` or an SDK.
pub fn is_headless(json: &Value) -> bool {
    json["entrypoint"].as_str().is_some_and(|kind| kind.starts_with("sdk"))
}

/// The pid that a session file is named after. The folder also holds keys, which we never open.
pub fn pid_of(path: &Path) -> Option<u32> {
    path.file_name()?.to_str()?.strip_suffix(".json")?.parse().ok()
}

/// Reads the number from `linux:<machine id>:pid:[4026531836]`.
fn pid_namespace(domain: &str) -> Option<u64> {
    domain.rsplit_once("pid:[")?.1.strip_suffix(']')?.parse().ok()
}

/// Whether an id is safe to use as a file name.
fn is_file_name(id: &str) -> bool {
    id.len() <= 128 && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}
