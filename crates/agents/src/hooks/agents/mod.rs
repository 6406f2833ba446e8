//! One file for each agent that has hooks.
//!
//! To add an agent, give it a row in `deskimp_core::agents`, write its file here, and list it below.

pub mod claude;
pub mod claude_mod;
pub mod codex;
mod copilot;
pub mod cursor;
mod gemini;
mod opencode;

use super::HookAgent;
use super::plugin_folder::PluginFolder;

impl HookAgent {
    /// Every agent that `deskimp connect` can set up, or once could.
    pub const ALL: [Self; 6] = [
        claude::AGENT,
        codex::AGENT,
        copilot::AGENT,
        cursor::AGENT,
        gemini::AGENT,
        opencode::AGENT,
    ];

    /// The plugin that `connect` installs beside the hooks.
    pub(super) fn plugin(self) -> Option<&'static PluginFolder> {
        (self == claude::AGENT).then_some(&claude_mod::MOD)
    }
}
