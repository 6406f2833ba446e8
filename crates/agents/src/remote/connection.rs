//! One run of the command that reaches a relay.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::process::ChildStderr;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use deskimp_core::activity::sanitize;
use deskimp_core::remote::wire::{LOST_AFTER, MAX_LINE_BYTES, PetMessage};
use deskimp_core::remote::{Remote, Throttle};
use deskimp_os::background::ProcessTree;
use deskimp_os::process;
use deskimp_os::timed_reader::TimedReader;

use super::command::SET_PATH;

/// The `echo` ends any line that a start-up file has left open, which would spoil the hello.
const START_RELAY: &str = "command -v deskimp >/dev/null || { echo 'deskimp is not installed there' >&2; exit 127; }; \
    echo; exec deskimp relay\n";
/// How many messages may wait for a relay that has stopped reading.
const MAX_UNSENT: usize = 32;
/// How long a command that has failed gets to finish saying why.
const LAST_WORDS_WITHIN: Duration = Duration::from_millis(300);
const LONGEST_COMPLAINT: usize = 2048;

/// The running command. Dropping this ends it, and all that it started here.
pub struct RelayConnection {
    lines: BufReader<TimedReader>,
    throttle: Throttle,
    /// Gets the end of its standard error, once that closes.
    complaint: Receiver<Vec<u8>>,
    handle: ConnectionHandle,
}

/// Lets another thread write to a connection, or end it.
#[derive(Clone)]
pub struct ConnectionHandle {
    unsent: SyncSender<String>,
    tree: Arc<ProcessTree>,
}

impl ConnectionHandle {
    /// Never blocks. Returns whether the message is on its way.
    pub fn send(&self, message: &PetMessage) -> bool {
        serde_json::to_string(message).is_ok_and(|line| self.unsent.try_send(line + "\n").is_ok())
    }

    pub fn close(&self) {
        self.tree.kill();
    }
}

impl RelayConnection {
    /// Starts the relay there. Nothing may be sent before its hello, since `sh` would read that.
    pub fn open(remote: &Remote) -> Result<Self, String> {
        super::wsl::check_running(remote)?;
        let (mut child, tree) = ProcessTree::spawn(&mut super::shell_on(remote))
            .map_err(|error| format!("cannot run {}: {error}", remote.prefix()[0]))?;
        let streams = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((mut input, output), errors) = streams.expect("all three streams are piped");
        let (unsent, outbox) = mpsc::sync_channel::<String>(MAX_UNSENT);
        process::spawn_named("link-writer", move || {
            for line in [format!("{SET_PATH}; {START_RELAY}")].into_iter().chain(outbox) {
                let _ = input.write_all(line.as_bytes());
            }
            // No handle is left that could signal its id. A command that we may not kill, such as
            // `sudo`, ends with its input, and holds up only this thread until then.
            drop(input);
            let _ = child.wait();
        });
        let (complain, complaint) = mpsc::channel();
        process::spawn_named("link-errors", move || _ = complain.send(end_of(errors)));
        Ok(Self {
            lines: BufReader::new(TimedReader::new(output, Duration::from_secs(LOST_AFTER))),
            throttle: Throttle::new(Instant::now()),
            complaint,
            handle: ConnectionHandle { unsent, tree: Arc::new(tree) },
        })
    }

    pub fn handle(&self) -> ConnectionHandle {
        self.handle.clone()
    }

    /// The next line, or why there will be no more.
    pub fn read_line(&mut self) -> Result<Vec<u8>, String> {
        let (mut line, deadline) = (Vec::new(), Instant::now() + Duration::from_secs(LOST_AFTER));
        while !line.ends_with(b"\n") {
            // A line that trickles in does not count as a sign of life.
            self.lines.get_mut().timeout = deadline.saturating_duration_since(Instant::now());
            let mut bytes = match self.lines.fill_buf() {
                Ok([]) => return Err(self.cause_of_end()),
                Ok(bytes) => bytes,
                Err(error) if error.kind() == ErrorKind::TimedOut => {
                    return Err(format!("it has said nothing for {LOST_AFTER} s"));
                }
                Err(error) => return Err(error.to_string()),
            };
            let count = bytes.read_until(b'\n', &mut line).unwrap_or_default();
            self.lines.consume(count);
            if line.len() > MAX_LINE_BYTES {
                return Err(format!("it sent a line of over {} KB", MAX_LINE_BYTES >> 10));
            }
        }
        thread::sleep(self.throttle.pause_after(Instant::now(), line.len()));
        Ok(line)
    }

    fn cause_of_end(&mut self) -> String {
        let complaint = self.complaint.recv_timeout(LAST_WORDS_WITHIN).unwrap_or_default();
        let last = String::from_utf8_lossy(&complaint).lines().rev().find_map(sanitize);
        last.unwrap_or_else(|| "the connection has closed".into())
    }
}

impl Drop for RelayConnection {
    fn drop(&mut self) {
        self.handle.close();
    }
}

/// Reads a stream to its end at a bounded rate, and keeps only the last of it.
fn end_of(mut errors: ChildStderr) -> Vec<u8> {
    let (mut kept, mut buffer) = (Vec::new(), [0; LONGEST_COMPLAINT]);
    let mut throttle = Throttle::new(Instant::now());
    while let io::Result::Ok(count @ 1..) = errors.read(&mut buffer) {
        kept.extend_from_slice(&buffer[..count]);
        kept.drain(..kept.len().saturating_sub(LONGEST_COMPLAINT));
        thread::sleep(throttle.pause_after(Instant::now(), count));
    }
    kept
}
