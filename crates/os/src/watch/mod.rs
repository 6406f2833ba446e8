//! Following files and folders that may not exist yet, may be links, and may be replaced.
//!
//! The system watches objects, not names. So besides each target we watch some of its *ancestors*:
//! the directory entries whose creation, removal or renaming would make its path lead somewhere
//! else.

#[cfg(not(target_os = "macos"))]
mod ancestor_watch;
mod route;
mod watch_set;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use notify::EventKindMask;

#[cfg(not(target_os = "macos"))]
use self::ancestor_watch::AncestorWatch;
use self::route::PathRoute;
pub(super) use self::watch_set::WatchSet;
#[cfg(target_os = "macos")]
use super::sys::ancestor_watch::AncestorWatch;

/// How often to resolve a path that keeps changing while its watches are being set.
const MAX_ATTEMPTS: usize = 8;
/// The events that change which names a folder holds.
#[cfg(not(target_os = "macos"))]
pub(super) const NAMES: EventKindMask =
    EventKindMask::CREATE.union(EventKindMask::REMOVE).union(EventKindMask::MODIFY_NAME);

/// Called with the path that changed, or with `None` if events were lost.
pub(super) type ChangeHandler = Arc<dyn Fn(Option<&Path>) + Send + Sync>;

/// Watches a changing set of paths. It takes nothing from the system until the first
/// [`Self::follow`] or [`Self::add`]. If the system refuses, each later call tries again.
///
/// [`Self::follow`] sets all the paths at once. With many paths, [`Self::add`], [`Self::remove`]
/// and [`Self::affected_by`] handle one at a cost that does not grow with their number.
pub struct Watch {
    mask: EventKindMask,
    changed: ChangeHandler,
    started: Option<ActiveWatches>,
    failure: Option<String>,
}

/// The system's watches behind a [`Watch`].
struct ActiveWatches {
    targets: WatchSet,
    ancestors: AncestorWatch,
    /// Where each followed path led when it was last resolved.
    routes: HashMap<PathBuf, PathRoute>,
    by_target: RouteIndex,
    by_ancestor: RouteIndex,
    /// Watches the files that another process keeps open. It is made when the first such file is
    /// followed.
    #[cfg(not(target_os = "linux"))]
    live: Option<super::sys::open_file_watch::OpenFileWatch>,
}

/// For each real path, the followed paths whose routes have it.
#[derive(Default)]
struct RouteIndex(HashMap<PathBuf, HashSet<PathBuf>>);

impl Watch {
    /// `changed` is called on another thread with the real path concerned, or with `None` when
    /// events were lost. After it, call [`Self::follow`] again, or [`Self::add`] for each path
    /// that is [affected](Self::affected_by).
    pub fn new(changed: impl Fn(Option<&Path>) + Send + Sync + 'static) -> Self {
        Self { mask: EventKindMask::CORE, changed: Arc::new(changed), started: None, failure: None }
    }

    /// As [`Self::new`], but also reports when a writer closes a file. That is the only event that
    /// a file lock causes.
    pub fn with_closes(changed: impl Fn(Option<&Path>) + Send + Sync + 'static) -> Self {
        Self { mask: EventKindMask::CORE | EventKindMask::ACCESS_CLOSE, ..Self::new(changed) }
    }

    /// Watches exactly these files and folders; a folder's watch covers the files directly in it.
    ///
    /// Returns whether any watch is new. What it covers may have changed unseen, so look again.
    pub fn follow(&mut self, paths: impl IntoIterator<Item = PathBuf>) -> bool {
        let Some(started) = self.start() else { return false };
        let (has_new_watch, failure) = started.follow(paths);
        self.failure = failure;
        has_new_watch
    }

    /// As [`Self::follow`]. `live` are the covered files that another process has open now. Except
    /// on Linux, their writes and unlocks need a watch of their own.
    #[cfg_attr(target_os = "linux", expect(unused_variables))]
    pub fn follow_with_live(&mut self, paths: Vec<PathBuf>, live: HashSet<PathBuf>) -> bool {
        let has_new_watch = self.follow(paths);
        #[cfg(not(target_os = "linux"))]
        match self.started.as_mut().map(|started| started.follow_live(live, &self.changed)) {
            Some(Ok(true)) => return true,
            Some(Err(error)) => self.failure = Some(format!("cannot follow open files: {error}")),
            _ => {}
        }
        has_new_watch
    }

    /// Watches one more file or folder, or renews its watch. Read it after this call, and every
    /// later change is reported.
    ///
    /// Returns whether it is new, or may lead to another file or folder than before.
    pub fn add(&mut self, path: &Path) -> bool {
        let Some(started) = self.start() else { return true };
        let changes =
            (0..MAX_ATTEMPTS).position(|_| !started.set_route(path, Some(PathRoute::of(path))));
        self.failure = started.targets.failure.take().or(self.failure.take());
        if changes.is_none() {
            (self.changed)(None);
        }
        changes != Some(0)
    }

    /// Stops watching one path, however often it was added.
    pub fn remove(&mut self, path: &Path) {
        if let Some(started) = &mut self.started {
            started.set_route(path, None);
            self.failure = started.targets.failure.take().or(self.failure.take());
        }
    }

    /// The followed paths that lead to or through a real path that has changed. A folder is not
    /// affected by the files in it.
    pub fn affected_by(&self, changed: &Path) -> HashSet<PathBuf> {
        let indexes = self.started.iter().flat_map(|it| [&it.by_target, &it.by_ancestor]);
        indexes.filter_map(|index| index.0.get(changed)).flatten().cloned().collect()
    }

    /// Why not everything is watched. Only [`Self::follow`] tries everything again and clears it.
    pub fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    fn start(&mut self) -> Option<&mut ActiveWatches> {
        if self.started.is_none() {
            match ActiveWatches::new(self.mask, &self.changed) {
                Ok(started) => self.started = Some(started),
                Err(error) => self.failure = Some(format!("files cannot be watched: {error}")),
            }
        }
        self.started.as_mut()
    }
}

impl ActiveWatches {
    fn new(mask: EventKindMask, changed: &ChangeHandler) -> notify::Result<Self> {
        #[cfg(target_os = "macos")]
        super::macos::limits::allow_more_open_files();
        Ok(Self {
            targets: WatchSet::new(mask, Arc::clone(changed))?,
            ancestors: AncestorWatch::new(Arc::clone(changed))?,
            routes: HashMap::new(),
            by_target: RouteIndex::default(),
            by_ancestor: RouteIndex::default(),
            #[cfg(not(target_os = "linux"))]
            live: None,
        })
    }

    fn follow(&mut self, paths: impl IntoIterator<Item = PathBuf>) -> (bool, Option<String>) {
        self.routes.clear();
        (self.by_target, self.by_ancestor) = Default::default();
        for path in paths {
            let route = PathRoute::of(&path);
            self.record(&path, Some(route));
        }
        let ancestors = self.by_ancestor.0.keys().filter(|path| self.needs_ancestor_watch(path));
        let (has_new_ancestor, failure) = self.ancestors.keep(ancestors.cloned().collect());
        let has_new_target = self.targets.keep(self.by_target.0.keys().cloned().collect());
        (has_new_ancestor || has_new_target, self.targets.failure.take().or(failure))
    }

    /// Replaces or removes one path's route, and the watches that it needs. Returns whether the
    /// route or any watch is new. A failure is left in `targets`.
    fn set_route(&mut self, path: &Path, route: Option<PathRoute>) -> bool {
        let old = self.record(path, route.clone());
        let mut is_new = old != route;
        let (old, new) = (old.unwrap_or_default(), route.unwrap_or_default());
        let left = old.target.filter(|old| new.target.as_ref() != Some(old));
        let mut ancestors = &old.ancestors | &new.ancestors;
        // The ancestors in a folder relied on that folder's own watch.
        if let Some(folder) = left.as_deref().filter(|left| !left.is_file()) {
            let is_inside = |path: &&PathBuf| path.parent() == Some(folder);
            ancestors.extend(self.by_ancestor.0.keys().filter(is_inside).cloned());
        }
        // New watches start before old ones stop, so that no event falls between them.
        is_new |= new.target.is_some_and(|target| self.targets.set(&target, true));
        for ancestor in ancestors {
            let is_wanted = self.needs_ancestor_watch(&ancestor);
            let (has_new_watch, failure) = self.ancestors.set(&ancestor, is_wanted);
            is_new |= has_new_watch;
            self.targets.failure = self.targets.failure.take().or(failure);
        }
        if let Some(left) = left {
            self.targets.set(&left, self.by_target.0.contains_key(&left));
        }
        is_new
    }

    /// Notes one path's route, and returns the one that it had.
    fn record(&mut self, path: &Path, route: Option<PathRoute>) -> Option<PathRoute> {
        let old = self.routes.remove(path);
        if let Some(old) = &old {
            old.target.iter().for_each(|real| self.by_target.remove(real, path));
            old.ancestors.iter().for_each(|real| self.by_ancestor.remove(real, path));
        }
        if let Some(route) = route {
            route.target.iter().for_each(|real| self.by_target.insert(real, path));
            route.ancestors.iter().for_each(|real| self.by_ancestor.insert(real, path));
            self.routes.insert(path.to_owned(), route);
        }
        old
    }

    /// Whether a route has this ancestor, and no target's watch covers it.
    fn needs_ancestor_watch(&self, ancestor: &Path) -> bool {
        self.by_ancestor.0.contains_key(ancestor)
            && ancestor.parent().is_some_and(|folder| !self.by_target.0.contains_key(folder))
    }

    #[cfg(not(target_os = "linux"))]
    fn follow_live(
        &mut self,
        files: HashSet<PathBuf>,
        changed: &ChangeHandler,
    ) -> std::io::Result<bool> {
        if self.live.is_none() && !files.is_empty() {
            let changed = Arc::clone(changed);
            self.live = Some(super::sys::open_file_watch::OpenFileWatch::new(move |path| {
                changed(Some(path))
            })?);
        }
        self.live.as_mut().map_or(Ok(false), |live| live.follow(files))
    }
}

impl RouteIndex {
    fn insert(&mut self, real: &Path, followed: &Path) {
        self.0.entry(real.to_owned()).or_default().insert(followed.to_owned());
    }

    fn remove(&mut self, real: &Path, followed: &Path) {
        let Some(paths) = self.0.get_mut(real) else { return };
        paths.remove(followed);
        if paths.is_empty() {
            self.0.remove(real);
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;
    use std::sync::mpsc::{self, Receiver};
    use std::time::Duration;

    use super::*;

    fn watch() -> (Watch, Receiver<PathBuf>) {
        let (sender, changes) = mpsc::channel();
        (Watch::new(move |path| _ = sender.send(path.unwrap().to_owned())), changes)
    }

    /// Waits for an event that affects `path`, and returns the paths of those before it.
    fn hear(watch: &Watch, changes: &Receiver<PathBuf>, path: &Path) -> Vec<PathBuf> {
        let next = || changes.recv_timeout(Duration::from_secs(60)).unwrap();
        let events = std::iter::repeat_with(next);
        events.take_while(|changed| !watch.affected_by(changed).contains(path)).collect()
    }

    #[test]
    fn an_added_path_is_followed_through_a_link_from_before_it_exists() {
        let (folder, (mut watch, changes)) = (tempfile::tempdir().unwrap(), watch());
        let root = folder.path().canonicalize().unwrap();
        symlink("real", root.join("link")).unwrap();
        let log = root.join("link/log");
        watch.add(&log);
        fs::create_dir(root.join("real")).unwrap();
        hear(&watch, &changes, &log);
        watch.add(&log);
        fs::File::create(&log).unwrap();
        hear(&watch, &changes, &log);
        assert!(watch.add(&log));
        assert!(!watch.add(&log));
        fs::write(&log, "a line").unwrap();
        hear(&watch, &changes, &log);
        assert_eq!(watch.failure(), None);
    }

    #[test]
    fn removing_a_path_leaves_the_watches_that_others_share_with_it() {
        let (folder, (mut watch, changes)) = (tempfile::tempdir().unwrap(), watch());
        let root = folder.path().canonicalize().unwrap();
        let (kept, removed) = (root.join("kept"), root.join("removed"));
        watch.follow([root.clone(), kept.clone(), removed.clone()]);
        watch.remove(&root);
        watch.remove(&removed);
        fs::write(&removed, "").unwrap();
        fs::write(&kept, "").unwrap();
        assert!(!hear(&watch, &changes, &kept).contains(&removed));
    }
}
