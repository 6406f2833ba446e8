//! One end of a named pipe, which reads and writes like a socket with time-outs.

use std::io::{self, Read, Write};
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use windows_sys::Win32::Foundation::{
    ERROR_BROKEN_PIPE, ERROR_IO_PENDING, ERROR_NO_DATA, ERROR_OPERATION_ABORTED,
    ERROR_PIPE_CONNECTED, ERROR_PIPE_NOT_CONNECTED, HANDLE, WAIT_OBJECT_0,
};
use windows_sys::Win32::Storage::FileSystem::{ReadFile, WriteFile};
use windows_sys::Win32::System::IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED};
use windows_sys::Win32::System::Pipes::{
    ConnectNamedPipe, DisconnectNamedPipe, GetNamedPipeClientProcessId,
    GetNamedPipeServerProcessId, PeekNamedPipe,
};
use windows_sys::Win32::System::Threading::{INFINITE, WaitForSingleObject};
use windows_sys::core::BOOL;

use super::{check, is, new_event};

/// One end of a named pipe. Dropping it disconnects, and the other end can still read what was
/// written.
pub struct Stream {
    /// Opened for overlapped use, the only kind that can time out.
    handle: OwnedHandle,
    timeout_ms: AtomicU32,
}

impl Stream {
    pub(super) fn new(handle: OwnedHandle) -> Self {
        Self { handle, timeout_ms: AtomicU32::new(INFINITE) }
    }

    /// Another handle to the same end. The pipe stays open until both are dropped.
    pub fn try_clone(&self) -> io::Result<Self> {
        self.handle.try_clone().map(Self::new)
    }

    pub(super) fn wait_for_client(&self) -> io::Result<()> {
        // SAFETY: `complete` keeps `overlapped` alive until the operation is over.
        match self.complete(|pipe, overlapped| unsafe { ConnectNamedPipe(pipe, overlapped) }) {
            // The client came first. If it has left too, what it wrote is still there.
            Err(error) if is(&error, ERROR_PIPE_CONNECTED) || is(&error, ERROR_NO_DATA) => Ok(()),
            other => other.map(drop),
        }
    }

    /// Starts an operation, and returns only once the system has let go of its buffers.
    fn complete(&self, start: impl FnOnce(HANDLE, *mut OVERLAPPED) -> BOOL) -> io::Result<usize> {
        let (pipe, done) = (self.handle.as_raw_handle(), new_event()?);
        let mut overlapped = OVERLAPPED { hEvent: done.as_raw_handle(), ..Default::default() };
        let (overlapped, mut count) = (&raw mut overlapped, 0);
        let is_pending = match check(start(pipe, overlapped)) {
            Err(error) if !is(&error, ERROR_IO_PENDING) => return Err(error),
            started => started.is_err(),
        };
        // SAFETY: both handles are open, and the last call waits for the end, cancelled or not.
        let ended = check(unsafe {
            if is_pending
                && WaitForSingleObject(
                    done.as_raw_handle(),
                    self.timeout_ms.load(Ordering::Relaxed),
                ) != WAIT_OBJECT_0
            {
                CancelIoEx(pipe, overlapped);
            }
            GetOverlappedResult(pipe, overlapped, &mut count, 1)
        });
        match ended {
            Err(error) if is(&error, ERROR_OPERATION_ABORTED) => {
                Err(io::ErrorKind::TimedOut.into())
            }
            other => other.map(|()| count as usize),
        }
    }
}

/// Ends a client's connection, and any read or write that another thread is waiting in.
pub fn hang_up(stream: &Stream) {
    // SAFETY: the handle is open for as long as `stream` is borrowed.
    unsafe { DisconnectNamedPipe(stream.handle.as_raw_handle()) };
}

/// The process at the other end.
pub fn peer_pid(stream: &Stream) -> Option<u32> {
    let (pipe, mut client, mut server) = (stream.handle.as_raw_handle(), 0, 0);
    // SAFETY: the handle is open, and both numbers can be written to.
    let is_known = unsafe {
        GetNamedPipeClientProcessId(pipe, &raw mut client) != 0
            && GetNamedPipeServerProcessId(pipe, &raw mut server) != 0
    };
    is_known.then(|| if client == std::process::id() { server } else { client })
}

/// Whether a read would return at once.
pub fn is_readable(stream: &Stream) -> bool {
    let (pipe, none, mut bytes) = (stream.handle.as_raw_handle(), ptr::null_mut(), 0);
    // SAFETY: the handle is open, `bytes` can be written to, and the other pointers may be null.
    let is_open = unsafe { PeekNamedPipe(pipe, none, 0, none.cast(), &raw mut bytes, none.cast()) };
    is_open == 0 || bytes > 0
}

/// Waits as a read would, but takes nothing.
pub fn wait_until_readable(mut stream: &Stream) -> io::Result<()> {
    // On a pipe, a read of no bytes waits for data.
    stream.read(&mut []).map(drop)
}

/// From now on, a read or write that waits this long fails.
pub fn limit_waits(stream: &Stream, timeout: Duration) -> io::Result<()> {
    let timeout_ms = timeout.as_millis().try_into().map_err(io::Error::other)?;
    stream.timeout_ms.store(timeout_ms, Ordering::Relaxed);
    Ok(())
}

/// From now on, a read or write may wait for ever.
pub fn allow_any_wait(stream: &Stream) {
    stream.timeout_ms.store(INFINITE, Ordering::Relaxed);
}

impl Read for &Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let room = buffer.len().try_into().unwrap_or(u32::MAX);
        // SAFETY: `buffer` has that much room, and `complete` outlasts the operation.
        let read = self.complete(|pipe, overlapped| unsafe {
            ReadFile(pipe, buffer.as_mut_ptr(), room, ptr::null_mut(), overlapped)
        });
        match read {
            Err(error) if is(&error, ERROR_BROKEN_PIPE) || is(&error, ERROR_PIPE_NOT_CONNECTED) => {
                Ok(0)
            }
            other => other,
        }
    }
}

impl Write for &Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = bytes.len().try_into().unwrap_or(u32::MAX);
        // SAFETY: `bytes` is that long, and `complete` outlasts the operation.
        self.complete(|pipe, overlapped| unsafe {
            WriteFile(pipe, bytes.as_ptr(), length, ptr::null_mut(), overlapped)
        })
    }

    /// Does nothing, since writes are not buffered.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
