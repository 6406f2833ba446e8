//! A desktop pet that shows what coding agents are doing.
//!
//! The library exists for the `deskimp` binary and its tests. The stable interfaces are the command
//! line, the control protocol and the files; `docs/agents.md` says what stays compatible.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod app;
mod ask;
pub mod cli;
mod desktop;
mod drawing_activity;
mod picker;
mod project_pets;
mod remotes;
pub mod render;
mod self_test;
mod storage;
mod ui;

use deskimp_agents::control;
