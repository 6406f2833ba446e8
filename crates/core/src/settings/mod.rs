//! The user's settings in `config.toml`, and the state that deskimp saves in `state.json`.
//!
//! `table.rs` lists the settings. This module only transforms text; `src/storage` does the I/O.

mod change;
mod edit;
pub mod galleries;
mod parse;
mod pending;
mod privacy;
mod project_pets;
mod read;
mod remotes;
pub mod state;
mod table;
mod tables;
pub mod template;
mod write;

pub use edit::edit;
pub use parse::{Parsed, parse};
pub use pending::PendingChanges;
pub use privacy::Doubt;
pub use project_pets::ProjectPets;
pub use remotes::RemoteEdit;
pub use table::{CLEAR_AFTER_MINUTES, Change, PACES, Settings};

/// The `terminal` setting: the terminal in which the prompt starts an agent.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum TerminalChoice {
    /// The first terminal that is found on this computer.
    #[default]
    Detect,
    /// A program's name or path.
    Named(String),
    /// A program and its arguments, which the agent's command follows. Never empty.
    Words(Vec<String>),
}
