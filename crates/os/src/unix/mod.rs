//! The implementations that Linux and macOS share.

pub mod background;
pub mod companion;
pub mod exit;
pub mod file_version;
pub mod job;
mod listener;
pub mod opener;
pub mod program;
pub mod relay_socket;
mod signal;
pub mod socket;
pub mod termination;
