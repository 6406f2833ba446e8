//! Noticing when a name in a folder is created, removed or replaced, through a kqueue.
//!
//! FSEvents would wake us for every write anywhere below the folder, which is often the user's home.

use std::collections::{HashMap, HashSet};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::open_file_watch::OpenFileWatch;
use crate::mutex::lock;
use crate::watch::ChangeHandler;

/// A device and an inode, or `None` while there is no such name.
type EntryIdentity = Option<(u64, u64)>;

/// Reports when one of a set of paths leads to another file than before.
pub struct AncestorWatch {
    folders: OpenFileWatch,
    seen: Arc<Mutex<HashMap<PathBuf, EntryIdentity>>>,
}

impl AncestorWatch {
    pub fn new(changed: ChangeHandler) -> io::Result<Self> {
        let seen = Arc::<Mutex<HashMap<PathBuf, EntryIdentity>>>::default();
        let shared = Arc::clone(&seen);
        let folders = OpenFileWatch::new(move |folder| {
            let mut moved = Vec::new();
            for (path, before) in lock(&shared).iter_mut() {
                if path.parent() == Some(folder)
                    && std::mem::replace(before, identity_of(path)) != *before
                {
                    moved.push(path.clone());
                }
            }
            moved.iter().for_each(|path| changed(Some(path)));
        })?;
        Ok(Self { folders, seen })
    }

    /// Watches exactly these paths. Returns whether any may have changed unseen, and the cause if a
    /// watch failed.
    pub fn keep(&mut self, paths: HashSet<PathBuf>) -> (bool, Option<String>) {
        let folders = paths.iter().filter_map(|path| path.parent()).map(Path::to_owned).collect();
        let failure = self.folders.follow(folders).err();
        let mut seen = lock(&self.seen);
        let now: HashMap<_, _> =
            paths.iter().map(|path| (path.clone(), identity_of(path))).collect();
        let has_changes = now.iter().any(|(path, identity)| seen.get(path) != Some(identity));
        *seen = now;
        (has_changes, failure.map(|error| format!("cannot watch a folder: {error}")))
    }

    /// As [`Self::keep`], but starts or stops watching only one path.
    pub fn set(&mut self, path: &Path, is_wanted: bool) -> (bool, Option<String>) {
        let is_current = path.parent().is_some_and(|folder| self.folders.is_current(folder));
        let mut seen = lock(&self.seen);
        if seen.contains_key(path) == is_wanted && (is_current || !is_wanted) {
            return (false, None);
        }
        let is_new = is_wanted && !seen.contains_key(path);
        if is_new {
            seen.insert(path.to_owned(), identity_of(path));
        } else if !is_wanted {
            seen.remove(path);
        }
        let folders = seen.keys().filter_map(|path| path.parent()).map(Path::to_owned).collect();
        drop(seen);
        match self.folders.follow(folders) {
            Ok(has_new_folder) => (is_new || has_new_folder, None),
            Err(error) => (false, Some(format!("cannot watch a folder: {error}"))),
        }
    }
}

fn identity_of(path: &Path) -> EntryIdentity {
    path.symlink_metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
}
