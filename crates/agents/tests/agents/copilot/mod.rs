//! Copilot CLI: its recordings in virtual time, and its files with real locks and processes.

mod details;
mod files;
mod recordings;
pub mod rig;
