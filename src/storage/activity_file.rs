//! Reading and writing `activity.json`, which holds the results and waits that outlast the pet.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, ensure};
use deskimp_core::activity::kept::{KeptChange, KeptThread};
use deskimp_os::{backup, private, processes, text_file};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
/// More than the limits on threads and their text allow for.
const MAX_BYTES: u64 = 1 << 30;

/// The part of the file that every version has.
#[derive(Deserialize)]
struct Header {
    version: u32,
}

/// The whole file.
#[derive(Serialize, Deserialize)]
struct Content {
    version: u32,
    /// The [`processes::epoch`] that the threads' pids belong to.
    epoch: Option<String>,
    /// The oldest first.
    threads: Vec<SavedThread>,
}

/// One thread in the file.
#[derive(Serialize, Deserialize)]
struct SavedThread {
    #[serde(flatten)]
    thread: KeptThread,
    /// The start time of its owner, which tells that from a later process with the same pid.
    owner_started: Option<u64>,
}

/// The file, and what it is to hold.
pub struct ActivityFile {
    path: PathBuf,
    epoch: Option<String>,
    /// Each thread, with its owner's start time.
    threads: BTreeMap<u64, (Arc<KeptThread>, Option<u64>)>,
    is_private: bool,
    /// The hash of what is on disk, or `None` if there is no file.
    written: Option<u64>,
    /// The file could be neither read nor set aside, so it must not be replaced.
    is_blocked: bool,
}

impl ActivityFile {
    pub fn new(path: PathBuf) -> Self {
        let (epoch, threads) = (processes::epoch(), BTreeMap::new());
        Self { path, epoch, threads, is_private: false, written: None, is_blocked: false }
    }

    /// The threads that still hold, the oldest first. A file that can't be read is renamed and kept,
    /// and the error says where.
    pub fn read(&mut self) -> Result<Vec<KeptThread>, String> {
        self.try_read().map_err(|error| {
            let aside = backup::free_name(&self.path.with_extension("json.damaged"));
            let moved = fs::rename(&self.path, &aside);
            self.is_blocked = moved.is_err();
            let outcome = match moved {
                Ok(()) => format!("it is now {}", aside.display()),
                Err(error) => format!("it can't be moved aside either: {error}"),
            };
            format!("cannot read {}: {error:#}; {outcome}", self.path.display())
        })
    }

    fn try_read(&mut self) -> anyhow::Result<Vec<KeptThread>> {
        let bytes = match text_file::read_bytes(&self.path, MAX_BYTES) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(Vec::new());
            }
            read => read?,
        };
        let Header { version } = serde_json::from_slice(&bytes)?;
        ensure!(version == VERSION, "it is of version {version}, and this deskimp reads {VERSION}");
        let content: Content = serde_json::from_slice(&bytes)?;
        self.written = Some(hash(&bytes));
        let still_holds = |SavedThread { thread, owner_started }| match thread.owner {
            _ if content.epoch != self.epoch => thread.after_reboot(),
            Some(pid) if owner_started.is_none() || processes::has_ended(pid, owner_started) => {
                None
            }
            _ => Some(thread),
        };
        Ok(content.threads.into_iter().filter_map(still_holds).collect())
    }

    pub fn apply(&mut self, change: KeptChange) {
        match change {
            KeptChange::Put(key, thread) => {
                let owner_started = thread.owner.and_then(processes::start_time);
                self.threads.insert(key, (thread, owner_started));
            }
            KeptChange::Remove(key) => drop(self.threads.remove(&key)),
            KeptChange::SetPrivate(is_private) => self.is_private = is_private,
        }
    }

    /// Replaces the file, unless it would stay the same. Returns the size of its content.
    pub fn write(&mut self) -> anyhow::Result<usize> {
        if self.threads.is_empty() && self.written.is_none() {
            return Ok(0);
        }
        let saved = |(thread, owner_started): &(Arc<KeptThread>, Option<u64>)| {
            let thread = KeptThread::clone(thread);
            let thread = if self.is_private { thread.without_text() } else { thread };
            SavedThread { thread, owner_started: *owner_started }
        };
        let (epoch, threads) = (self.epoch.clone(), self.threads.values().map(saved).collect());
        let bytes = serde_json::to_vec(&Content { version: VERSION, epoch, threads })?;
        let (hash, path) = (Some(hash(&bytes)), self.path.display());
        if hash != self.written {
            ensure!(!self.is_blocked, "{path} could not be read, so it is not replaced");
            private::write(&self.path, &bytes).with_context(|| format!("cannot write {path}"))?;
            self.written = hash;
        }
        Ok(bytes.len())
    }
}

fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    hasher.finish()
}
