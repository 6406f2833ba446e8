//! The spool: what scripts and hooks last said of each thread, in a private file each.
//!
//! A relay writes what it is told there, since its link may have died unnoticed. While none runs,
//! the scripts and hooks write there themselves. Every relay reads it at its start, and follows it.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use deskimp_os::file_version::FileVersion;
use deskimp_os::paths::Paths;
use deskimp_os::{private, relay_socket, text_file};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

/// How long an entry is kept, and how long the spool is used after the last relay has ended.
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);
const MAX_ENTRIES: usize = 128;
/// How many are left when the limit has been passed.
const TRIMMED_ENTRIES: usize = 96;
const MAX_ENTRY_BYTES: u64 = 512 << 10;
/// The file whose time says when a relay last ran.
const LAST_RUN: &str = "last-run";

/// What is kept of one thread.
pub trait SpoolEntry: Clone + Serialize + DeserializeOwned {
    /// The name of the folder for this kind.
    const KIND: &str;

    /// Whether its work goes on. Such entries are the last to be dropped.
    fn is_open(&self) -> bool;
}

/// An entry as it was last seen, if it was, and as it is.
pub type Change<T> = (Option<T>, T);

/// The entries of one kind. They are also held in memory, so a relay works on a full disk.
pub struct Spool<T> {
    folder: PathBuf,
    known: HashMap<PathBuf, (Option<FileVersion>, T)>,
}

/// Pids mean something on one machine only, so each that shares a home has its own spool.
fn root(paths: &Paths) -> PathBuf {
    paths.state.join(format!("spool-{}", relay_socket::machine_tag()))
}

/// Notes that a relay runs now.
pub fn mark_in_use(paths: &Paths) {
    if let Err(error) = private::write(&root(paths).join(LAST_RUN), b"") {
        tracing::warn!("cannot keep reports for when the link is down: {error}");
    }
}

/// Whether a relay has run here lately. If it was long ago, the spool is removed.
pub fn is_in_use(paths: &Paths) -> bool {
    let Some(last_run) = modified(&root(paths).join(LAST_RUN)) else { return false };
    if is_expired(last_run) {
        let _ = fs::remove_dir_all(root(paths));
    }
    !is_expired(last_run)
}

impl<T: SpoolEntry> Spool<T> {
    pub fn new(paths: &Paths) -> Self {
        Self { folder: root(paths).join(T::KIND), known: HashMap::new() }
    }

    pub fn folder(&self) -> PathBuf {
        self.folder.clone()
    }

    pub fn get(&self, id: &str) -> Option<&T> {
        self.known.get(&self.file(id)).map(|(_, entry)| entry)
    }

    /// What others have changed since the last look, the oldest first.
    pub fn changes(&mut self) -> Vec<Change<T>> {
        let files = self.files();
        let (listed, has_room) = (files.iter().collect::<HashSet<_>>(), self.has_room());
        self.known
            .retain(|file, (version, _)| listed.contains(file) || (version.is_none() && has_room));
        files.iter().filter_map(|file| self.refresh(file)).collect()
    }

    /// Replaces an entry, unless `change` gives `None`. Returns any change by others and then this
    /// one, and whether it could be written.
    pub fn update(
        &mut self,
        id: &str,
        change: impl FnOnce(Option<&T>) -> Option<T>,
    ) -> (Vec<Change<T>>, io::Result<()>) {
        let (lock, file) = (self.lock(), self.file(id));
        let mut changes = Vec::from_iter(self.refresh(&file));
        let Some(entry) = change(self.get(id)) else { return (changes, Ok(())) };
        let written = self.write(&file, &entry);
        if !self.has_room() {
            self.known.retain(|file, _| file.exists());
        }
        let old = self.known.insert(file.clone(), (FileVersion::of(&file), entry.clone()));
        changes.push((old.map(|(_, old)| old), entry));
        drop(lock);
        (changes, written)
    }

    fn has_room(&self) -> bool {
        self.known.len() <= 2 * MAX_ENTRIES
    }

    fn file(&self, id: &str) -> PathBuf {
        let name: String = Sha256::digest(id)[..16].iter().map(|it| format!("{it:02x}")).collect();
        self.folder.join(name + ".json")
    }

    /// The entries' files, the oldest first. It removes those that have expired.
    fn files(&self) -> Vec<PathBuf> {
        let all = crate::folder::entries(&self.folder);
        let entries = all.filter(|file| file.extension().is_some_and(|it| it == "json"));
        let mut files: Vec<_> = entries.filter_map(|file| Some((modified(&file)?, file))).collect();
        for (_, file) in files.extract_if(.., |(time, _)| is_expired(*time)) {
            let _ = fs::remove_file(file);
        }
        files.sort_unstable();
        files.into_iter().map(|(_, file)| file).collect()
    }

    fn refresh(&mut self, file: &Path) -> Option<Change<T>> {
        let version = Some(FileVersion::of(file)?);
        if self.known.get(file).is_some_and(|(known, _)| *known == version) {
            return None;
        }
        let entry: T = read(file)?;
        let old = self.known.insert(file.into(), (version, entry.clone()));
        Some((old.map(|(_, old)| old), entry))
    }

    /// Makes the folder, and keeps other writers out until the result is dropped.
    fn lock(&self) -> io::Result<File> {
        self.folder.parent().map_or(Ok(()), private::create_folder)?;
        private::create_folder(&self.folder)?;
        let lock = File::create(self.folder.with_extension("lock"))?;
        lock.lock().map(|()| lock)
    }

    /// It does not wait for the disk, since a hook must be quick.
    fn write(&self, file: &Path, entry: &T) -> io::Result<()> {
        let (is_new, draft) = (!file.exists(), self.folder.join("draft"));
        fs::write(&draft, serde_json::to_vec(entry)?)?;
        fs::rename(&draft, file)?;
        let mut files = if is_new { self.files() } else { Vec::new() };
        if files.len() > MAX_ENTRIES {
            files.sort_by_cached_key(|it| {
                it == file || read::<T>(it).is_some_and(|it| it.is_open())
            });
            files.iter().rev().skip(TRIMMED_ENTRIES).for_each(|file| _ = fs::remove_file(file));
        }
        Ok(())
    }
}

fn read<T: SpoolEntry>(file: &Path) -> Option<T> {
    serde_json::from_slice(&text_file::read_bytes(file, MAX_ENTRY_BYTES).ok()?).ok()
}

fn modified(file: &Path) -> Option<SystemTime> {
    FileVersion::of(file)?.modified
}

fn is_expired(time: SystemTime) -> bool {
    time.elapsed().is_ok_and(|age| age > KEPT_FOR)
}
