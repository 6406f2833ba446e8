//! One of the system's watchers, kept in step with the paths that should be watched.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::ChangeHandler;
use crate::IS_MACOS;
use crate::file_version::{FileIdentity, FileVersion};
use crate::mutex::lock;

const OUT_OF_WATCHES: &str = if IS_MACOS {
    "the system has run out of file watches; raise the limit on open files"
} else {
    "the system has run out of file watches; raise the sysctl fs.inotify.max_user_watches"
};

/// One system watcher, and the paths that it watches.
pub struct WatchSet {
    watcher: RecommendedWatcher,
    watched: HashMap<PathBuf, FileIdentity>,
    /// Watched paths that were removed or moved. Not every file system's `FileIdentity` shows that.
    ended: Arc<Mutex<HashSet<PathBuf>>>,
    changed: ChangeHandler,
    pub failure: Option<String>,
}

impl WatchSet {
    pub fn new(mask: EventKindMask, changed: ChangeHandler) -> notify::Result<Self> {
        const MAX_ENDED: usize = 4096;
        let ended = Arc::<Mutex<HashSet<PathBuf>>>::default();
        let (seen_ending, report) = (Arc::clone(&ended), Arc::clone(&changed));
        let handler = move |event: notify::Result<Event>| match event {
            Ok(event) if !event.need_rescan() => {
                if matches!(
                    event.kind,
                    EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
                ) {
                    let mut ended = lock(&seen_ending);
                    if ended.len() >= MAX_ENDED {
                        ended.clear();
                    }
                    ended.extend(event.paths.iter().cloned());
                }
                event.paths.iter().for_each(|path| report(Some(path)));
            }
            _ => report(None),
        };
        let watcher = RecommendedWatcher::new(handler, Config::default().with_event_kinds(mask))?;
        Ok(Self { watcher, watched: HashMap::new(), ended, changed, failure: None })
    }

    /// Watches exactly the `wanted` paths that exist. Returns whether changes may have been missed,
    /// as when a watch is new.
    pub fn keep(&mut self, wanted: HashSet<PathBuf>) -> bool {
        let ended = std::mem::take(&mut *lock(&self.ended));
        let wanted: HashMap<_, _> = wanted
            .into_iter()
            .filter_map(|path| FileVersion::of(&path).map(|version| (path, version.identity)))
            .collect();
        let before = self.watched.len();
        self.watched.retain(|path, identity| {
            let still_right = wanted.get(path) == Some(identity) && !ended.contains(path);
            if !still_right {
                // This fails where the system has already ended the watch.
                let _ = self.watcher.unwatch(path);
            }
            still_right
        });

        self.failure = None;
        let kept = self.watched.len();
        let mut missing: Vec<_> =
            wanted.into_iter().filter(|(path, _)| !self.watched.contains_key(path)).collect();
        // If watches run out, the outer folders should be the ones that have them.
        missing.sort_by_key(|(path, _)| path.components().count());
        for (path, identity) in missing {
            self.start(path, identity);
            if self.failure.as_deref() == Some(OUT_OF_WATCHES) {
                break;
            }
        }
        // FSEvents starts afresh to drop a path too, and misses what happens meanwhile.
        self.watched.len() > kept || (IS_MACOS && kept < before)
    }

    /// Starts, renews or stops the watch of one path. Returns whether it has a new watch.
    pub fn set(&mut self, path: &Path, is_wanted: bool) -> bool {
        let has_ended = lock(&self.ended).remove(path);
        let identity = is_wanted.then(|| FileVersion::of(path)).flatten().map(|it| it.identity);
        if self.watched.get(path) == identity.as_ref() && !has_ended {
            return false;
        }
        let was_watched = self.watched.remove(path).is_some();
        if was_watched {
            let _ = self.watcher.unwatch(path);
        }
        let is_new = identity.is_some_and(|identity| self.start(path.to_owned(), identity));
        // FSEvents starts afresh at each change, and misses events of the other paths meanwhile.
        if IS_MACOS && (was_watched || is_new) {
            (self.changed)(None);
        }
        is_new
    }

    /// Returns whether the path is now watched.
    fn start(&mut self, path: PathBuf, identity: FileIdentity) -> bool {
        match self.watcher.watch(&path, RecursiveMode::NonRecursive) {
            Ok(()) => {
                self.watched.insert(path, identity);
                return true;
            }
            Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                self.failure = Some(OUT_OF_WATCHES.into());
            }
            Err(_) if !path.exists() => {}
            Err(error) => self.failure = Some(format!("cannot watch {}: {error}", path.display())),
        }
        false
    }
}
