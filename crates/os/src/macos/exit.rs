//! Hearing of processes' ends through one kqueue.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Mutex;

use super::kqueue::Kqueue;
use crate::mutex::lock;

/// A process stays on the kqueue until it ends, so there is nothing to give back.
pub struct ExitRegistration;

/// How many processes may be registered. They take no descriptors.
pub fn capacity() -> usize {
    usize::MAX
}

/// A descriptor that is readable while a registered process has ended.
pub struct ExitEvents {
    queue: Kqueue,
    /// The wait status of the process that was last taken.
    last_status: Mutex<Option<i32>>,
}

impl ExitEvents {
    pub fn new() -> io::Result<Self> {
        Ok(Self { queue: Kqueue::new()?, last_status: Mutex::default() })
    }

    /// Fails with `ESRCH` if the process has gone.
    pub fn add(&self, pid: u32) -> io::Result<ExitRegistration> {
        let watch = |notes| self.queue.watch(pid as usize, libc::EVFILT_PROC, notes);
        // The status of a process that we may not signal is refused.
        watch(libc::NOTE_EXIT | libc::NOTE_EXITSTATUS).or_else(|_| watch(libc::NOTE_EXIT))?;
        Ok(ExitRegistration)
    }

    /// Takes one pid that has ended. Call it only while the descriptor is readable.
    pub fn take(&self) -> Vec<u32> {
        let Ok(event) = self.queue.wait_for_event() else { return Vec::new() };
        let has_status = event.fflags & libc::NOTE_EXITSTATUS != 0;
        *lock(&self.last_status) = has_status.then_some(event.data as i32);
        vec![event.ident as u32]
    }

    /// The status of the process that was just taken, as `wait` gives it to the parent.
    pub fn wait_status(&self, _pid: u32, _registration: &ExitRegistration) -> Option<i32> {
        *lock(&self.last_status)
    }
}

impl AsFd for ExitEvents {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.queue.0.as_fd()
    }
}
