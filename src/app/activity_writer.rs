//! The worker that saves results and waits, so that a slow disk never holds up the pet.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use deskimp_core::activity::kept::{KeptChange, KeptThread};
use deskimp_core::model::diagnostic::Diagnostic;
use deskimp_os::paths::Paths;
use deskimp_os::{mutex, process};

use crate::storage::activity_file::ActivityFile;

/// After a write, changes are gathered for this long and for [`PAUSE_PER_BYTE`]. So a flood of
/// results costs at most a megabyte of writing a second, however large the file has grown.
const PAUSE: Duration = Duration::from_millis(100);
const PAUSE_PER_BYTE: Duration = Duration::from_micros(1);
const TOPIC: &str = "activity file";

/// Why the last write failed.
type Failure = Arc<Mutex<Option<String>>>;

/// The main thread's end of the worker.
pub struct ActivityWriter {
    running: Option<(Sender<Vec<KeptChange>>, JoinHandle<()>)>,
    /// Why the file could not be read at the start.
    damage: Option<String>,
    failure: Failure,
}

impl ActivityWriter {
    /// Also returns what the last run kept. Nothing is written before the first call to [`Self::save`].
    pub fn start(paths: &Paths) -> (Self, Vec<KeptThread>) {
        let mut file = ActivityFile::new(paths.activity_file());
        let read = file.read().inspect_err(|damage| tracing::warn!("{damage}"));
        let ((sender, changes), failure) = (mpsc::channel(), Failure::default());
        let shared = Arc::clone(&failure);
        let thread = process::spawn_named("activity", move || run(file, &changes, &shared));
        let damage = read.as_ref().err().cloned();
        (Self { running: Some((sender, thread)), damage, failure }, read.unwrap_or_default())
    }

    pub fn save(&self, changes: Vec<KeptChange>) {
        if let Some((sender, _)) = &self.running {
            let _ = sender.send(changes);
        }
    }

    /// Lines for `doctor`, if anything is wrong.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let failure = mutex::lock(&self.failure).clone();
        let damage = self.damage.iter().map(|damage| Diagnostic::limited(TOPIC, damage));
        damage.chain(failure.map(|failure| Diagnostic::missing(TOPIC, failure))).collect()
    }

    /// Waits until everything is written.
    pub fn finish(&mut self) {
        if let Some((sender, thread)) = self.running.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}

fn run(mut file: ActivityFile, changes: &Receiver<Vec<KeptChange>>, failure: &Failure) {
    let mut next_write = Instant::now();
    while let Ok(first) = changes.recv() {
        let mut received: Result<_, RecvTimeoutError> = Ok(first);
        while let Ok(batch) = received {
            batch.into_iter().for_each(|change| file.apply(change));
            received = changes.recv_timeout(next_write.saturating_duration_since(Instant::now()));
        }
        let bytes = write(&mut file, failure);
        next_write = Instant::now() + PAUSE + PAUSE_PER_BYTE * bytes.try_into().unwrap_or(u32::MAX);
    }
    // The disk may have room again.
    if failure.lock().is_ok_and(|failure| failure.is_some()) {
        write(&mut file, failure);
    }
}

/// Returns the size of the file. A failure is logged once.
fn write(file: &mut ActivityFile, failure: &Failure) -> usize {
    let written = file.write().map_err(|error| format!("{error:#}"));
    let mut failure = mutex::lock(failure);
    if let (None, Err(error)) = (&*failure, &written) {
        tracing::warn!("{error}");
    }
    *failure = written.as_ref().err().cloned();
    written.unwrap_or(0)
}
