//! The watcher's handling of files: which to watch, and what to read when one changes.
//!
//! Rollouts are watched through their date folders, so many open threads need few watches.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use deskimp_os::file_version::FileVersion;
use deskimp_os::{IS_LINUX, IS_MACOS};

use super::{CodexWatcher, POLL_INTERVAL};
use crate::clock::{Moment, TIME_GRAIN};
use crate::codex::home;

impl CodexWatcher {
    /// Marks the work that a change to this path calls for.
    pub(super) fn note_file(&mut self, path: PathBuf) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let folder = path.parent().unwrap_or(&path);
        let is_in = |other: PathBuf| folder.file_name() == other.file_name();
        if let Some(id) = home::id_of_rollout(&path) {
            self.note_rollout(id.to_owned(), path);
        } else if let Some(id) = home::id_of_lock(&path) {
            self.note_lock_file(id, &path);
        } else if home::is_process_list(folder) {
            self.note_process_folder(path);
        } else if is_in(self.home.control()) {
            self.work.daemon = true;
        } else if name.ends_with(".lock") {
            self.note_lock_taken();
        } else if name.ends_with(".jsonl") {
            (self.work.titles, self.work.watches) = (true, true);
        } else if !name.starts_with("rollout-") {
            self.note_everything();
        }
    }

    fn note_rollout(&mut self, id: String, path: PathBuf) {
        let marked = self.work.rollouts.entry(id).or_default();
        if marked.as_ref().is_none_or(|marked| !home::supersedes(marked, &path)) {
            *marked = Some(path);
        }
    }

    /// Marks everything that we follow to be read again.
    pub(super) fn note_everything(&mut self) {
        let work = &mut self.work;
        (work.watches, work.titles, work.daemon, work.checks) = (true, true, true, true);
        self.note_all_locks();
        for (id, _) in self.table.all().filter(|(_, thread)| thread.is_in_use()) {
            self.work.searches.insert(id.clone());
            self.work.rollouts.entry(id.clone()).or_default();
        }
        for folder in self.home.process_lists().iter().flat_map(|list| crate::folder::entries(list))
        {
            self.note_process_folder(folder);
        }
    }

    fn note_process_folder(&mut self, folder: PathBuf) {
        self.table.note_process_change();
        self.ephemeral.note_folder(Instant::now(), folder);
    }

    /// As [`Self::note_everything`], and also marks recently changed rollouts, since the lost
    /// events may have named new ones.
    pub(super) fn note_lost_events(&mut self) {
        self.note_everything();
        let away = self.freshness.absence.began(Moment::now());
        let is_recent =
            |path: &Path| FileVersion::of(path).and_then(|it| it.changed()) >= Some(away);
        let folders = self.newest.clone().unwrap_or_default();
        let rollouts = folders.iter().flat_map(|folder| home::rollouts(folder));
        rollouts
            .filter(|(_, path)| is_recent(path))
            .for_each(|(id, path)| self.note_rollout(id, path));
    }

    /// Has the turns that ended since this time reported. Open threads are found by their locks, so
    /// this marks the rollouts of those that may have closed.
    pub(super) fn look_back_to(&mut self, since: SystemTime) {
        self.freshness.missed_since = Some(since);
        let has_grown = |path: &Path| {
            path.metadata().and_then(|it| it.modified()).is_ok_and(|it| it + TIME_GRAIN >= since)
        };
        let rollouts = self.home.days_since(since).flat_map(|day| home::rollouts(&day));
        for (id, path) in rollouts.filter(|(_, path)| has_grown(path)) {
            self.note_rollout(id, path);
        }
        if !self.work.rollouts.is_empty() {
            self.titles.rewind();
        }
    }

    pub(super) fn read_rollouts(&mut self) {
        let searches = std::mem::take(&mut self.work.searches);
        for (id, path) in self.search(&searches, false) {
            self.note_rollout(id, path);
        }
        for (id, path) in std::mem::take(&mut self.work.rollouts) {
            self.read_rollout(&id, path);
        }
    }

    /// Finds these threads' latest rollouts. Without any thread, it reads no folder.
    pub(super) fn search(
        &self,
        ids: &BTreeSet<String>,
        searches_all_days: bool,
    ) -> Vec<(String, PathBuf)> {
        if ids.is_empty() {
            return Vec::new();
        }
        self.home.latest_rollouts(ids, searches_all_days).into_iter().collect()
    }

    /// Reads a thread's new lines. `found` is a rollout of it that we may not be following yet.
    pub(super) fn read_rollout(&mut self, id: &str, found: Option<PathBuf>) {
        // For an unknown thread, only its lock can say whether an open turn is really running.
        if self.table.get(id).is_none() {
            self.work.locks.insert(id.to_owned());
        }
        let thread = self.table.thread(id);
        let had_title = thread.title().is_some();
        let was_unread = thread.path().is_none();
        thread.catch_up(Moment::now(), found.as_deref(), self.freshness);
        if was_unread && !had_title && found.is_some_and(|path| home::is_continuation(&path)) {
            thread.recall_first_prompt(|| self.home.first_rollout(id));
        }
    }

    /// Reads a thread's new lines before other news of it is applied, since their events may lag.
    pub(super) fn read_rollout_now(&mut self, id: &str) {
        let is_unread = self.table.get(id).is_none_or(|thread| thread.path().is_none());
        let mut found = self.work.rollouts.remove(id).flatten();
        if found.is_none() && is_unread && self.home.lock(id).exists() {
            found = self.search(&[id.to_owned()].into(), false).pop().map(|(_, path)| path);
        }
        self.read_rollout(id, found);
    }

    /// Notes which folders a thread needs watched, and marks the watches if one is missing.
    pub(super) fn update_folders(&mut self, id: &str) {
        let thread = self.table.get(id).filter(|it| it.has_lock_file || it.turn.is_open());
        let folders = match thread.map(|thread| thread.path()) {
            Some(Some(path)) => path.parent().map(Path::to_owned).into_iter().collect(),
            Some(None) => self.home.likely(id),
            None => Vec::new(),
        };
        self.work.watches |= folders.iter().any(|folder| !self.watched.contains(folder));
        self.folders.set(id, folders);
        if !IS_LINUX {
            let owned = thread.filter(|thread| thread.owner.is_some());
            // macOS can report a lock's release. On Windows we rely on the removal of its file.
            let lock = owned.filter(|_| IS_MACOS).map(|_| self.home.lock(id));
            let files: Vec<_> = owned.and_then(|it| it.path()).into_iter().chain(lock).collect();
            self.work.watches |= self.open_files.set(id, files.clone()) != files;
        }
    }

    /// Watches the folders in which things appear, and those of the open threads' rollouts.
    pub(super) fn renew_watches(&mut self) {
        let newest = self.home.newest();
        let home = &self.home;
        let fixed = [home.locks(), home.control(), home.titles(), home.hooks(), home.temporary()];
        self.watched = (fixed.into_iter().chain(home.process_lists()))
            .chain(newest.iter().chain(self.folders.keys()).cloned())
            .collect();
        let open_files: HashSet<_> = self.open_files.keys().cloned().collect();

        let paths = self.watched.iter().cloned().collect();
        let has_new_watch = self.watch.follow_with_live(paths, open_files);
        let failure = self.watch.failure().map(str::to_owned);
        self.work.checks |= failure != self.watch_failure;
        self.next_poll =
            failure.as_ref().map(|_| self.next_poll.unwrap_or(Instant::now() + POLL_INTERVAL));
        self.watch_failure = failure;

        // What a new watch covers may have changed before it began.
        let known = self.newest.replace(newest.clone());
        let new_folders = newest
            .iter()
            .filter(|folder| known.as_ref().is_some_and(|known| !known.contains(folder)));
        for (id, path) in new_folders.flat_map(|folder| home::rollouts(folder)) {
            self.note_rollout(id, path);
        }
        if has_new_watch {
            self.note_everything();
        }
    }
}
