//! Answering and steering OpenCode, through hooks that our plugin starts and that wait for the pet.
//!
//! The plugin, `hooks/agents/opencode.js`, reports states by itself. Besides that it keeps one hook
//! waiting for each session's oldest request, and one for replies and stops. It carries out what a
//! hook prints through OpenCode's API, and starts another to tell the outcome.
//!
//! `hook` is the waiting process, and `origin` checks who started it. `request` and `offers` hold
//! the rules, and `adapter` does the waiting.

mod adapter;
mod hook;
mod offers;
mod origin;
mod request;

pub use self::adapter::OpenCodeAdapter;
pub use self::hook::{is_wait, wait_for_pet};
// For the fuzz targets.
pub use self::request::{Ask, answer_body};
