//! The watcher's handling of owners: who holds each thread's lock, and when a process ends.

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use deskimp_core::activity::State;
use deskimp_os::processes::{self, ExitWatch};
use deskimp_os::{IS_WINDOWS, locks, text_file};

use super::CodexWatcher;
use super::answering::can_be_answered;
use crate::clock::Moment;
use crate::codex::diagnostics::DaemonState;
use crate::codex::input::WatcherInput;
use crate::codex::owner::{LockOwner, OwnerRole};
use crate::codex::time;
use crate::launch;

/// How long after a lock file's event its lock is checked again. A lock is taken a moment after its
/// file is opened, and dropped a moment after it is closed.
const RECHECK_DELAY: Duration = Duration::from_millis(200);
/// How much longer a recheck may wait, to share one reading of the system's locks with others.
const RECHECK_SLACK: Duration = Duration::from_millis(50);
/// How long after that a hidden owner's lock is checked once more. We cannot watch for its end, and
/// a busy system may still have been closing the file.
const HIDDEN_RECHECK_DELAY: Duration = Duration::from_secs(2);
/// A thread that is locked this soon after its creation is new, so no old rollout is searched for.
const NEW_THREAD_AGE: Duration = Duration::from_secs(60);

/// The threads whose locks must be checked again, in batches by time.
#[derive(Default)]
pub struct LockRechecks(VecDeque<(Instant, BTreeSet<String>)>);

impl LockRechecks {
    /// Schedules a check. `due` must not be earlier than at the last call.
    fn add(&mut self, due: Instant, id: &str) {
        match self.0.back_mut().filter(|(time, _)| *time >= due) {
            Some((_, ids)) => _ = ids.insert(id.to_owned()),
            None => self.0.push_back((due + RECHECK_SLACK, [id.to_owned()].into())),
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.0.front().map(|(time, _)| *time)
    }

    pub fn take_due(&mut self, now: Instant) -> BTreeSet<String> {
        let count = self.0.iter().take_while(|(time, _)| *time <= now).count();
        self.0.drain(..count).flat_map(|(_, ids)| ids).collect()
    }
}

/// What a thread's lock file says of its owner.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LockState {
    NoFile,
    Free,
    HeldBy(u32),
    /// It is open in a process that the system does not name to us, as in another container.
    HeldUnseen,
}

impl LockState {
    fn of(path: &Path, holder: Option<u32>) -> Self {
        let has_writer = || locks::has_writer(&text_file::open_limited(path, u64::MAX).ok()?);
        match holder {
            Some(pid) => Self::HeldBy(pid),
            None if !path.exists() => Self::NoFile,
            None if has_writer() == Some(true) => Self::HeldUnseen,
            None => Self::Free,
        }
    }
}

impl CodexWatcher {
    /// Marks the work for a thread's lock file, which was made, closed or removed.
    pub(super) fn note_lock_file(&mut self, id: &str, path: &Path) {
        self.lock_rechecks.add(Instant::now() + RECHECK_DELAY, id);
        let (thread, exists) = (self.table.get(id), path.exists());
        // Each Codex that starts opens and closes every lock file, so a held one can wait.
        if !exists || thread.is_none_or(|thread| !thread.is_owned()) {
            self.work.locks.insert(id.to_owned());
        }
        // The lock file is already gone, so an old thread may have been resumed and closed unseen.
        if !exists && thread.is_none_or(|thread| !thread.has_lock_file) {
            self.work.searches.insert(id.to_owned());
        }
    }

    /// Marks the locks without a known holder. Codex has just taken a lock, which caused no event
    /// of its own if a killed owner had left the file.
    pub(super) fn note_lock_taken(&mut self) {
        self.work.locks.extend(self.unheld_locks.iter().cloned());
    }

    pub(super) fn note_all_locks(&mut self) {
        let known = self.table.all().filter(|(_, thread)| thread.has_lock_file);
        self.work.locks.extend(known.map(|(id, _)| id.clone()));
        self.work.locks.extend(self.home.lock_files().into_iter().map(|(id, _)| id));
    }

    /// Finds who holds the marked locks, and updates their threads' owners. `rechecked` are the
    /// threads whose lock files had events a moment ago.
    pub(super) fn check_locks(&mut self, rechecked: &BTreeSet<String>) {
        let ids = &std::mem::take(&mut self.work.locks) | rechecked;
        if ids.is_empty() {
            return;
        }
        let paths: Vec<_> = ids.iter().map(|id| self.home.lock(id)).collect();
        let holders = locks::holders(paths.iter().map(|path| path.as_path()));
        let states = paths.iter().zip(holders).map(|(path, pid)| LockState::of(path, pid));
        let locks: Vec<_> = ids.into_iter().zip(states).collect();

        let mut released = Vec::new();
        for (id, state) in &locks {
            let Some(thread) = self.table.get_mut(id) else { continue };
            if *state == LockState::HeldUnseen && rechecked.contains(id) {
                self.hidden_rechecks.add(Instant::now() + HIDDEN_RECHECK_DELAY, id);
            }
            let is_free = matches!(state, LockState::NoFile | LockState::Free);
            let has_lost_owner = match &thread.owner {
                Some(owner) => *state != LockState::HeldBy(owner.pid),
                None => is_free && (thread.has_hidden_owner || rechecked.contains(id)),
            };
            if has_lost_owner {
                thread.catch_up(Moment::now(), None, self.freshness);
                (thread.owner, thread.has_hidden_owner) = (None, false);
                released.push(id.clone());
            }
        }
        self.table.release(&released);

        let (mut new_threads, mut old_threads) = (BTreeSet::new(), BTreeSet::new());
        for (id, state) in &locks {
            match self.note_lock_state(id, *state) {
                Some(ThreadAge::New) => new_threads.insert(id.clone()),
                Some(ThreadAge::Old) => old_threads.insert(id.clone()),
                None => false,
            };
        }
        self.read_opened_threads(&new_threads, &old_threads);
        let has_new_owner = !(new_threads.is_empty() && old_threads.is_empty());
        self.work.daemon |= self.daemon_state == DaemonState::Absent || has_new_owner;
    }

    /// Records a lock's state. If its thread has just been opened, returns how old that is.
    fn note_lock_state(&mut self, id: &str, state: LockState) -> Option<ThreadAge> {
        match state {
            LockState::Free | LockState::HeldUnseen => self.unheld_locks.insert(id.to_owned()),
            LockState::NoFile | LockState::HeldBy(_) => self.unheld_locks.remove(id),
        };
        if state == LockState::NoFile {
            self.table.get_mut(id)?.has_lock_file = false;
            return None;
        }
        let thread = self.table.thread(id);
        thread.has_lock_file = true;
        let was_hidden =
            std::mem::replace(&mut thread.has_hidden_owner, state == LockState::HeldUnseen);
        let pid = match state {
            LockState::HeldBy(pid) if thread.owner.is_none() => Some(pid),
            LockState::HeldUnseen if !was_hidden => None,
            _ => return None,
        };
        let locked = self.home.lock(id).metadata().and_then(|it| it.modified()).ok();
        let is_first_scan = self.newest.is_none();
        thread.owned_since = if is_first_scan {
            pid.and_then(processes::started).max(locked)
        } else {
            Some(SystemTime::now())
        };
        if let Some(pid) = pid {
            (thread.owner, thread.launch) = (Some(LockOwner::of(pid)), None);
            thread.turn.acquire();
        }
        let is_new = time::in_id(id)
            .zip(locked.max(thread.owned_since))
            .is_some_and(|(born, locked)| locked < born + NEW_THREAD_AGE);
        Some(if is_new { ThreadAge::New } else { ThreadAge::Old })
    }

    /// Finds the rollouts and names of threads that have just been opened.
    fn read_opened_threads(&mut self, new: &BTreeSet<String>, old: &BTreeSet<String>) {
        let is_first_scan = self.newest.is_none();
        // Once the folders are watched, an event announces a new thread's rollout.
        let mut found = if is_first_scan { self.search(new, false) } else { Vec::new() };
        found.extend(self.search(old, true));
        let mut needs_old_name = false;
        for (id, path) in found {
            self.read_rollout(&id, Some(path));
            needs_old_name |= self.table.get(&id).is_some_and(|thread| thread.name.is_none());
        }
        if needs_old_name {
            self.titles.rewind();
            self.work.titles = true;
        }
    }

    /// Marks a lock to be checked if its thread began a turn with no owner that is known to live.
    pub(super) fn confirm_owner(&mut self, id: &str) {
        let Some(thread) = self.table.get(id).filter(|thread| thread.has_begun) else { return };
        if thread.owner.as_ref().is_none_or(|owner| processes::start_time(owner.pid).is_none()) {
            self.work.locks.insert(id.to_owned());
        }
    }

    /// Finds how a headless owner was started, once.
    pub(super) fn examine_launch(&mut self, id: &str) {
        let thread = self.table.thread(id);
        if thread.launch.is_none() && thread.is_top_level() && thread.role() == OwnerRole::Batch {
            thread.launch = thread.owner.as_ref().map(|owner| launch::of(owner.pid));
        }
    }

    /// Handles the end of a process. If it showed a thread, the user has quit and so has seen the
    /// result.
    pub(super) fn note_exit(&mut self, pid: u32) {
        self.ephemeral.note_exit(pid);
        for id in self.awaited_exits.threads(&pid) {
            self.work.locks.insert(id.clone());
            let thread = self.table.thread(id);
            if thread.place.viewer.take_if(|viewer| *viewer == pid).is_some() {
                thread.catch_up(Moment::now(), None, self.freshness);
                thread.turn.mark_seen();
            }
        }
    }

    /// Watches for the end of a busy thread's owner, and of the process that shows a listed thread.
    pub(super) fn update_exit_watches(&mut self, id: &str) {
        let mut pids = Vec::new();
        if let Some(thread) = self.table.get(id) {
            let owner = thread.owner.as_ref().map(|owner| owner.pid);
            // An owner's end shows at its lock file first, except on Windows.
            let is_covered = |viewer: &u32| Some(*viewer) == owner && !IS_WINDOWS;
            let viewer = thread.place.viewer.filter(|viewer| !is_covered(viewer));
            pids.extend(owner.filter(|_| thread.turn.is_busy()));
            pids.extend(viewer.filter(|_| thread.last_report.state != State::Idle));
            if thread.place.viewer.is_none() && can_be_answered(thread) {
                pids.extend(thread.place.possible_viewers());
            }
            pids.dedup();
        }
        for &pid in &pids {
            // Where this fails, the closing of the lock file still tells us of an owner's end.
            self.exits.entry(pid).or_insert_with(|| {
                let sender = self.sender.clone();
                ExitWatch::new(pid, move || sender.offer(WatcherInput::Exited(pid))).ok()
            });
        }
        for pid in self.awaited_exits.set(id, pids) {
            if !self.awaited_exits.contains(&pid) {
                self.exits.remove(&pid);
            }
        }
    }
}

/// Whether a thread was created by its present owner, or resumed.
enum ThreadAge {
    New,
    Old,
}
