//! A companion is another process of this program, joined to its parent by a private channel.
//!
//! The channel has no name, so only those two can use it. It reaches the companion as its standard
//! streams, and no other child of either process inherits it.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::process::{Child, Command};

use anyhow::Context;

use super::sys_family::companion as system;

/// One process's end of the channel. The other sees it close once both halves are dropped.
pub struct Channel {
    pub reader: File,
    pub writer: File,
}

/// Starts a companion. It has no console, and outlives us and a Ctrl-C to us.
pub fn start(arguments: &[&str]) -> anyhow::Result<(Child, Channel)> {
    let program = running_program().context("cannot tell where deskimp itself is")?;
    let mut command = Command::new(&program);
    command.args(arguments);
    system::spawn(command).with_context(|| format!("cannot run {}", program.display()))
}

/// In a companion, takes the channel off the standard streams. Call it before starting any program.
pub fn take_channel() -> io::Result<Channel> {
    system::take_channel()
}

/// Only Linux can run the very program that is running, after its file has been replaced.
fn running_program() -> io::Result<PathBuf> {
    if crate::IS_LINUX { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}
