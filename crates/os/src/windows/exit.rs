//! Waiting for any of several processes to end, on Windows. The system's thread pool does the
//! waiting.

use std::ffi::c_void;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{io, ptr};

use windows_sys::Win32::Foundation::{ERROR_INVALID_PARAMETER, HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::System::Threading::{
    GetExitCodeProcess, INFINITE, PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_SYNCHRONIZE,
    RegisterWaitForSingleObject, UnregisterWaitEx, WT_EXECUTEINWAITTHREAD, WT_EXECUTEONLYONCE,
};

use super::{check, is, processes};
use crate::channel::receive_by;
use crate::mutex::lock;

/// How many processes may be registered. Handles are not scarce.
pub fn capacity() -> usize {
    usize::MAX
}

/// The processes whose ends the system will report.
pub struct ExitQueue {
    /// Carries the pid of a process that has ended, or `None` for a wake.
    sender: Sender<Option<u32>>,
    receiver: Mutex<Receiver<Option<u32>>>,
}

/// One process's place in the queue. Dropping it takes the process off.
pub struct ExitRegistration {
    wait: HANDLE,
    process: OwnedHandle,
    _context: Arc<WaitContext>,
}

// SAFETY: any thread may unregister a wait.
unsafe impl Send for ExitRegistration {}

/// What the thread pool passes to [`report_end`].
struct WaitContext {
    pid: u32,
    sender: Sender<Option<u32>>,
}

impl ExitQueue {
    pub fn new() -> io::Result<Self> {
        let (sender, receiver) = mpsc::channel();
        Ok(Self { sender, receiver: Mutex::new(receiver) })
    }

    /// Returns `None` if the process has already gone.
    pub fn add(&self, pid: u32) -> io::Result<Option<ExitRegistration>> {
        let opened = processes::open(pid, PROCESS_SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION);
        let process = match opened.or_else(|_| processes::open(pid, PROCESS_SYNCHRONIZE)) {
            Err(error) if is(&error, ERROR_INVALID_PARAMETER) => return Ok(None),
            other => other?,
        };
        let context = Arc::new(WaitContext { pid, sender: self.sender.clone() });
        let mut wait = ptr::null_mut();
        // SAFETY: the registration keeps the handle and the context until the wait is unregistered.
        check(unsafe {
            RegisterWaitForSingleObject(
                &mut wait,
                process.as_raw_handle(),
                Some(report_end),
                Arc::as_ptr(&context).cast(),
                INFINITE,
                WT_EXECUTEINWAITTHREAD | WT_EXECUTEONLYONCE,
            )
        })?;
        Ok(Some(ExitRegistration { wait, process, _context: context }))
    }

    /// The exit code of a process that [`Self::wait`] has just returned, if the system tells it.
    pub fn exit_code(&self, _pid: u32, registration: &ExitRegistration) -> Option<u32> {
        let mut code = 0;
        // SAFETY: the handle is open, and `code` outlives the call.
        let result = unsafe { GetExitCodeProcess(registration.process.as_raw_handle(), &mut code) };
        check(result).ok().map(|()| code)
    }

    /// Makes the current or the next [`Self::wait`] return.
    pub fn wake(&self) {
        let _ = self.sender.send(None);
    }

    /// Sleeps until a process ends, a wake or the timeout. Returns the pids that have ended.
    pub fn wait(&self, timeout: Option<Duration>) -> Vec<u32> {
        let due = timeout.map(|timeout| Instant::now() + timeout);
        receive_by(&lock(&self.receiver), due).ok().flatten().into_iter().collect()
    }
}

impl Drop for ExitRegistration {
    fn drop(&mut self) {
        // SAFETY: the wait is registered. This returns only once its callback can't be running.
        unsafe { UnregisterWaitEx(self.wait, INVALID_HANDLE_VALUE) };
    }
}

/// # Safety
///
/// `context` points to a live [`WaitContext`].
unsafe extern "system" fn report_end(context: *mut c_void, _has_timed_out: bool) {
    // SAFETY: the caller promises it.
    let context = unsafe { &*context.cast::<WaitContext>() };
    let _ = context.sender.send(Some(context.pid));
}
