//! Processes with no console on Windows.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Console::{
    GetStdHandle, STD_ERROR_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{CREATE_NO_WINDOW, DETACHED_PROCESS};

use super::own;

/// Starts a program that outlives our console. It gets no stream but the three that it is given.
pub fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    // A child inherits every handle that allows it, and our caller may wait for these to close.
    for stream in [STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE] {
        // SAFETY: neither call takes memory of ours, and the second refuses a missing handle.
        unsafe { SetHandleInformation(GetStdHandle(stream), HANDLE_FLAG_INHERIT, 0) };
    }
    command.creation_flags(DETACHED_PROCESS).spawn()
}

/// From now on, what we and our children write to standard error goes nowhere.
pub fn discard_stderr() {
    // SAFETY: std takes a null handle for a stream that discards everything.
    unsafe { SetStdHandle(STD_ERROR_HANDLE, null_mut()) };
}

/// Never calls `closed`, since Windows tells of a closed pipe only at the next write.
pub fn on_stdout_closed(_closed: impl FnOnce() + Send + 'static) {}

/// A program and all that it starts, held in a job object.
pub struct ProcessTree(OwnedHandle);

impl ProcessTree {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        // SAFETY: both pointers may be null, and the handle is new.
        let job = unsafe { own(CreateJobObjectW(null(), null())) }?;
        let child = command.creation_flags(CREATE_NO_WINDOW).spawn()?;
        // SAFETY: both handles are open. It fails if the program has already ended.
        unsafe { AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) };
        Ok((child, Self(job)))
    }

    pub fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}
