//! Noticing when a name in a folder is created, removed or replaced. macOS has its own way.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::watch_set::WatchSet;
use super::{ChangeHandler, NAMES};
use crate::mutex::lock;

/// Reports when one of a set of paths is created, removed or renamed. It ignores writes, since a
/// folder such as `~/.codex` has them all day.
pub struct AncestorWatch {
    folders: WatchSet,
    paths: Arc<Mutex<HashSet<PathBuf>>>,
    /// How many of the paths are in each folder.
    counts: HashMap<PathBuf, usize>,
}

impl AncestorWatch {
    pub fn new(changed: ChangeHandler) -> notify::Result<Self> {
        let paths = Arc::<Mutex<HashSet<PathBuf>>>::default();
        let relevant = Arc::clone(&paths);
        let if_relevant = move |path: Option<&Path>| {
            if path.is_none_or(|path| lock(&relevant).contains(path)) {
                changed(path);
            }
        };
        Ok(Self {
            folders: WatchSet::new(NAMES, Arc::new(if_relevant))?,
            paths,
            counts: HashMap::new(),
        })
    }

    /// Returns whether any watch is new, and why not all are watched.
    pub fn keep(&mut self, paths: HashSet<PathBuf>) -> (bool, Option<String>) {
        self.counts.clear();
        for folder in paths.iter().filter_map(|path| path.parent()) {
            *self.counts.entry(folder.to_owned()).or_default() += 1;
        }
        *lock(&self.paths) = paths;
        (self.folders.keep(self.counts.keys().cloned().collect()), self.folders.failure.take())
    }

    /// As [`Self::keep`], but starts or stops watching only one path.
    pub fn set(&mut self, path: &Path, is_wanted: bool) -> (bool, Option<String>) {
        let Some(folder) = path.parent() else { return (false, None) };
        let count = self.counts.entry(folder.to_owned()).or_default();
        if is_wanted {
            *count += usize::from(lock(&self.paths).insert(path.to_owned()));
        } else {
            *count -= usize::from(lock(&self.paths).remove(path));
        }
        let is_folder_wanted = *count > 0;
        if !is_folder_wanted {
            self.counts.remove(folder);
        }
        (self.folders.set(folder, is_folder_wanted), self.folders.failure.take())
    }
}
