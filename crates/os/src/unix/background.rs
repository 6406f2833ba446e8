//! Processes with no terminal on Unix, where each gets a session of its own.
#![allow(unsafe_code)]
#![allow(clippy::disallowed_methods, reason = "nothing is printed here")]

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, RawFd};
use std::process::{Child, Command};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Pid, Signal, kill_process_group};

use super::program::detach;
use super::signal::keep_child_statuses;
use crate::process::spawn_named;

/// Starts a program that outlives our terminal. It gets no stream but the three that it is given.
pub fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    // Our caller may have left us more descriptors, and may be waiting for them to close.
    let open = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let numbers = open.filter_map(|entry| entry.file_name().to_str()?.parse::<RawFd>().ok());
    for descriptor in numbers.filter(|&it| it > libc::STDERR_FILENO) {
        // SAFETY: it takes only numbers, and sets a flag that matters only to other programs.
        unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
    keep_child_statuses();
    detach(command).spawn()
}

/// From now on, what we and our children write to standard error goes nowhere.
pub fn discard_stderr() {
    if let Ok(nowhere) = File::options().write(true).open("/dev/null") {
        // SAFETY: both descriptors are open, and standard error stays open.
        unsafe { libc::dup2(nowhere.as_raw_fd(), libc::STDERR_FILENO) };
    }
}

/// Calls `closed`, on another thread, once nobody can read our standard output any more.
pub fn on_stdout_closed(closed: impl FnOnce() + Send + 'static) {
    spawn_named("output", move || {
        let stdout = io::stdout();
        let mut wait = [PollFd::new(&stdout, PollFlags::HUP)];
        let _ = rustix::io::retry_on_intr(|| poll(&mut wait, None));
        if wait[0].revents().intersects(PollFlags::HUP | PollFlags::ERR) {
            closed();
        }
    });
}

/// A program and all that it starts, unless they leave its process group.
pub struct ProcessTree(Pid);

impl ProcessTree {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        keep_child_statuses();
        let child = detach(command).spawn()?;
        let tree = Self(Pid::from_child(&child));
        Ok((child, tree))
    }

    pub fn kill(&self) {
        let _ = kill_process_group(self.0, Signal::KILL);
    }
}
