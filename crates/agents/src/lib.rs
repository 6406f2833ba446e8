//! Follows coding agents: their files and messages come in, and activity events go out.
//!
//! Codex, Claude Code and Copilot CLI each have an [`Adapter`] that needs no set-up. The others
//! report through [`hooks`], and those of Gemini CLI feed an adapter too. All follow the same rules:
//!
//! - We never change what an agent does, unless an instruction from the user says so.
//! - A turn that ended before the pet started is not reported, unless a [`FirstLook`] asks for it.
//! - A thread that goes silent is still working.
//! - When a sub-agent waits, its parent shows as waiting.
//! - A turn that is interrupted, or whose agent dies, becomes idle.
//! - Agents' formats can change, so whatever is unknown is skipped.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod absence;
mod adapter;
pub mod ancestry;
mod card_text;
pub mod checkout;
pub mod claude;
pub mod clock;
pub mod codex;
pub mod control;
pub mod copilot;
mod first_look;
mod folder;
pub mod gemini;
mod home_copy;
mod homes;
pub mod hooks;
pub mod installed;
pub mod jsonl;
pub mod launch;
mod line_diff;
pub mod multiplexer;
pub mod opencode;
pub mod recent;
pub mod remote;
mod supervisor;
mod tool_input;
pub mod waiting_hook;

use std::path::Path;

pub use deskimp_core::activity::AgentEvent;

pub use self::adapter::{Adapter, AdapterCommand, Adapters, CommandSender, Emit};
pub use self::first_look::FirstLook;
pub use self::supervisor::RunningAdapter;
pub use self::waiting_hook::WaitingHook;

/// The message of a failure whose cause the agent does not give.
const UNKNOWN_ERROR: &str = "Stopped with an error";

/// What people call the project in this folder.
pub fn project_name(folder: &Path) -> Option<String> {
    Some(folder.file_name()?.to_string_lossy().into_owned())
}
