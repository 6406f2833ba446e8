//! Claude Code, followed through the files that it keeps anyway.
//!
//! Each process has a session file in `sessions/`, which says whether it is busy, waiting or idle.
//! Its transcript in `projects/` adds what it is doing or waiting for, and how the turn ended.
//! Sub-agents have transcripts of their own, and the to-do list is in `tasks/`.
//!
//! With our hook set up, its requests can be answered too; see `answering`.

mod answering;
mod call;
mod call_digest;
mod facts;
mod followed;
mod inbox;
mod message;
mod missed;
mod open_calls;
mod process;
mod session;
mod session_file;
mod session_table;
mod steering;
mod subagents;
mod todos;
mod transcript;
mod transcript_reader;
mod watcher;

pub use self::answering::hook::run as run_hook;
// For the fuzz targets.
pub use self::answering::{
    decision::of as decision_for, dialog::of as dialog_for, hook::PermissionRequest,
};
pub use self::session::ClaudeSession;
pub use self::session_file::SessionFile;
pub use self::steering::listener_payload;
pub use self::watcher::ClaudeAdapter;
