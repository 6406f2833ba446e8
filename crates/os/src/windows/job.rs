//! Running a command in the foreground on Windows. The console sends Ctrl-C to both the command and
//! us, so we only have to survive it.

use std::ffi::OsString;
use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::process::{Child, Command, ExitCode};
use std::ptr::null;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use windows_sys::Win32::Foundation::STATUS_CONTROL_C_EXIT;
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, SetInformationJobObject,
};
use windows_sys::core::BOOL;

use super::{check, own};
use crate::job::JobExit;
use crate::program::{find, search_path};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// A running command. From its start, Ctrl-C no longer ends us. If we are ended by force, so is it.
pub struct ForegroundJob {
    child: Child,
    /// The job object whose closing ends the command.
    _tie: Option<OwnedHandle>,
}

impl ForegroundJob {
    pub fn start(program: &OsString, arguments: &[OsString]) -> io::Result<Self> {
        let program = find(program.as_ref(), &search_path()).unwrap_or_else(|| program.into());
        // For a batch file std escapes the arguments, or refuses those that can't be made safe.
        Self::start_command(Command::new(program).args(arguments))
    }

    pub fn start_command(command: &mut Command) -> io::Result<Self> {
        // SAFETY: the handler lives as long as the process, and touches only an atomic.
        check(unsafe { SetConsoleCtrlHandler(Some(handle), 1) })?;
        let child = command.spawn()?;
        // This fails if the command has already ended, and then there is nothing to tie.
        Ok(Self { _tie: tie_to_us(&child).ok(), child })
    }

    pub fn wait(mut self) -> io::Result<JobExit> {
        let code = self.child.wait()?.code().unwrap_or(1);
        let was_interrupted_by_key = INTERRUPTED.load(SeqCst);
        let was_interrupted = was_interrupted_by_key || code == STATUS_CONTROL_C_EXIT;
        Ok(JobExit { code, signal: None, was_interrupted, was_interrupted_by_key })
    }
}

impl JobExit {
    /// Ends as the command did. An `ExitCode` would hold only 8 of the status's 32 bits.
    pub fn imitate(self) -> ExitCode {
        std::process::exit(self.code)
    }
}

/// Makes the child end when the returned handle closes. Programs that the child starts are spared,
/// as they would be if the user had ended the child itself.
fn tie_to_us(child: &Child) -> io::Result<OwnedHandle> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK;
    let (information, size) = ((&raw const limits).cast(), size_of_val(&limits) as u32);
    // SAFETY: the new handle is checked and then owned, and `limits` is passed with its size.
    unsafe {
        let owned = own(CreateJobObjectW(null(), null()))?;
        let job = owned.as_raw_handle();
        check(SetInformationJobObject(job, JobObjectExtendedLimitInformation, information, size))?;
        check(AssignProcessToJobObject(job, child.as_raw_handle()))?;
        Ok(owned)
    }
}

extern "system" fn handle(event: u32) -> BOOL {
    let is_key = matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT);
    INTERRUPTED.fetch_or(is_key, SeqCst);
    is_key.into()
}
