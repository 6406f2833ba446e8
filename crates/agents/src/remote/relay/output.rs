//! Writes the relay's lines on a thread of its own, so that a stalled link holds nothing else up.

use std::io::{self, ErrorKind, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use deskimp_core::remote::wire::{BEAT_EVERY, RelayLine, RelayMessage};
use deskimp_os::process;

/// With more than this unwritten, the relay ends. The pet then starts another, which catches up.
const MAX_QUEUED_BYTES: usize = 8 << 20;
/// How long the last lines get to be written.
const CLOSING_TIME: Duration = Duration::from_secs(1);

/// The lines on their way to the pet.
pub struct RelayOutput {
    lines: Sender<String>,
    queued_bytes: Arc<AtomicUsize>,
    writer: JoinHandle<()>,
    /// When the next line is due at the latest.
    pub beat_at: Instant,
}

impl RelayOutput {
    pub fn start(mut output: impl Write + Send + 'static) -> Self {
        let (lines, queue) = mpsc::channel::<String>();
        let queued_bytes = Arc::new(AtomicUsize::new(0));
        let unwritten = Arc::clone(&queued_bytes);
        let writer = process::spawn_named("pet out", move || {
            let _ = queue.iter().try_for_each(|line| {
                output.write_all(line.as_bytes())?;
                unwritten.fetch_sub(line.len(), Ordering::Relaxed);
                output.flush()
            });
        });
        Self { lines, queued_bytes, writer, beat_at: Instant::now() }
    }

    /// Never blocks. It fails if the pet has gone, or has stopped reading.
    pub fn send(&mut self, message: RelayMessage) -> io::Result<()> {
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        let line = serde_json::to_string(&RelayLine { time, message })? + "\n";
        if self.queued_bytes.fetch_add(line.len(), Ordering::Relaxed) > MAX_QUEUED_BYTES {
            return Err(io::Error::other("the pet has stopped reading from the relay"));
        }
        self.beat_at = Instant::now() + Duration::from_secs(BEAT_EVERY);
        self.lines.send(line).map_err(|_| ErrorKind::BrokenPipe.into())
    }

    pub fn close(self) {
        let Self { lines, writer, .. } = self;
        drop(lines);
        process::run_with_timeout(CLOSING_TIME, move || _ = writer.join());
    }
}
