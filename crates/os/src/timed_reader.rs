//! Reading a child's output, and giving up if it falls silent.

use std::io::{self, Read};
use std::process::ChildStdout;
use std::time::Duration;

/// A child's output. A read fails with [`io::ErrorKind::TimedOut`] if nothing comes in time.
pub struct TimedReader {
    #[cfg(unix)]
    output: ChildStdout,
    /// A pipe on Windows has no time limit, so another thread reads it.
    #[cfg(windows)]
    chunks: (std::sync::mpsc::Receiver<Vec<u8>>, io::Cursor<Vec<u8>>),
    pub timeout: Duration,
}

#[cfg(unix)]
impl TimedReader {
    pub fn new(output: ChildStdout, timeout: Duration) -> Self {
        Self { output, timeout }
    }
}

#[cfg(unix)]
impl Read for TimedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        use std::os::fd::AsFd;
        match crate::unix::socket::poll([self.output.as_fd()], Some(self.timeout))? {
            [true] => self.output.read(buffer),
            [false] => Err(io::ErrorKind::TimedOut.into()),
        }
    }
}

#[cfg(windows)]
impl TimedReader {
    pub fn new(mut output: ChildStdout, timeout: Duration) -> Self {
        let (sender, chunks) = std::sync::mpsc::sync_channel(1);
        crate::process::spawn_named("pipe", move || {
            let mut buffer = [0; 8192];
            while let Ok(count @ 1..) = output.read(&mut buffer)
                && sender.send(buffer[..count].to_vec()).is_ok()
            {}
        });
        Self { chunks: (chunks, io::Cursor::default()), timeout }
    }
}

#[cfg(windows)]
impl Read for TimedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        use std::sync::mpsc::RecvTimeoutError;
        let (chunks, current) = &mut self.chunks;
        if current.position() == current.get_ref().len() as u64 {
            *current = match chunks.recv_timeout(self.timeout) {
                Ok(chunk) => io::Cursor::new(chunk),
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
                Err(RecvTimeoutError::Timeout) => return Err(io::ErrorKind::TimedOut.into()),
            };
        }
        current.read(buffer)
    }
}
