//! Processes that run with no terminal: the pet that `deskimp start` leaves behind, and the
//! programs that it runs.

pub use super::sys_family::background::{
    ProcessTree, discard_stderr, on_stdout_closed, spawn_detached,
};
