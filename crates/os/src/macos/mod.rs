//! The macOS implementations.
#![allow(unsafe_code)]

pub mod ancestor_watch;
pub mod exit;
mod kqueue;
pub(crate) mod libproc;
pub mod limits;
pub mod locks;
pub mod memory;
pub mod open_file_watch;
pub mod peer;
pub mod processes;
pub mod trash;
