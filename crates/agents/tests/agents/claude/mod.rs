//! Claude Code, played by real files and real processes.

mod answering;
mod containers;
mod crowds;
mod details;
mod recordings;
mod sessions;
mod steering;
mod troubles;
