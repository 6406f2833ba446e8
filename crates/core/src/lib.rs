//! Every rule of deskimp. Nothing here reads a clock, a file or a window: time is an argument.
//!
//! [`app::Core`] is the way in: one `Event` at a time, with `Effect`s out.
#![deny(clippy::print_stdout, clippy::print_stderr)]

pub mod activity;
pub mod agents;
pub mod alerts;
pub mod app;
pub mod behavior;
pub mod group;
pub mod model;
pub mod pet;
pub mod projects;
pub mod protocol;
pub mod remote;
pub mod settings;
