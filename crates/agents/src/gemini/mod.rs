//! Gemini CLI, followed through its hooks and its transcript.
//!
//! The hooks name the process and the transcript, and tell of prompts, requests and answers. No hook
//! tells of an error, a denial or Esc, so the transcript is read while a turn lasts. Nothing tells
//! of a granted approval, so `shell` looks for the approved command's process.
//!
//! `watcher` does the waiting and reads the clock. `session` and `transcript` hold the rules.

mod calls;
mod hook;
mod session;
mod shell;
mod transcript;
mod transcript_files;
mod watcher;

pub use self::hook::GeminiHook;
pub use self::session::GeminiSession;
pub use self::watcher::GeminiAdapter;
