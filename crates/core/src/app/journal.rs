//! What outlasts the pet: unseen results, waits that no adapter would find again, and the last day's
//! cleared results.
//!
//! Only the threads that have changed are looked at, and only a real difference is passed on.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Core, Effect};
use crate::activity::kept::{KeptChange, KeptThread};
use crate::activity::{Host, State, ThreadId};

const DAY: Duration = Duration::from_secs(24 * 3600);
/// Anything older is not restored.
const WEEK: Duration = Duration::from_secs(7 * 24 * 3600);
const MAX_CLEARED: usize = 100;

/// The kept threads, each under a key that rises with time.
#[derive(Default)]
pub struct Journal {
    threads: BTreeMap<u64, Arc<KeptThread>>,
    /// The key of each kept thread that is listed, and when its activity began.
    listed: HashMap<ThreadId, (u64, Instant)>,
    /// The keys of the results that are no longer listed.
    cleared: BTreeSet<u64>,
    last_key: u64,
    is_private: bool,
    changes: Vec<KeptChange>,
}

impl Journal {
    /// The results that are listed or at most a day old, the latest first, each with its key.
    pub fn results(&self, now: u64) -> impl Iterator<Item = (u64, &KeptThread)> {
        let all = self.threads.iter().rev().map(|(key, thread)| (*key, &**thread));
        all.filter(move |(_, it)| it.state.is_finished() && (!it.is_cleared || it.age(now) <= DAY))
    }

    /// Takes what is now to be kept of a thread, if anything, and when that activity began.
    fn update(&mut self, id: &ThreadId, latest: Option<(KeptThread, Instant)>) {
        if let Some(&(key, began)) = self.listed.get(id) {
            let old = KeptThread::clone(&self.threads[&key]);
            match latest {
                Some((same, since)) if (same.state, since) == (old.state, began) => {
                    return self.put(key, KeptThread { since: old.since, ..same });
                }
                _ if old.state.is_finished() => self.put_cleared(key, old),
                _ => self.remove(key),
            }
            self.listed.remove(id);
        }
        if let Some((thread, since)) = latest {
            let key = self.new_key();
            self.listed.insert(id.clone(), (key, since));
            self.put(key, thread);
        }
    }

    fn new_key(&mut self) -> u64 {
        self.last_key += 1;
        self.last_key
    }

    fn put(&mut self, key: u64, thread: KeptThread) {
        if self.threads.get(&key).is_none_or(|old| **old != thread) {
            let thread = Arc::new(thread);
            self.threads.insert(key, Arc::clone(&thread));
            self.changes.push(KeptChange::Put(key, thread));
        }
    }

    fn put_cleared(&mut self, key: u64, thread: KeptThread) {
        self.put(key, KeptThread { is_cleared: true, ..thread });
        self.cleared.insert(key);
    }

    fn remove(&mut self, key: u64) {
        self.threads.remove(&key);
        self.cleared.remove(&key);
        self.changes.push(KeptChange::Remove(key));
    }

    /// Drops the cleared results that are too old or too many.
    fn prune(&mut self, now: u64) {
        while let Some(&oldest) = self.cleared.first()
            && self.threads[&oldest].age(now) > DAY
        {
            self.remove(oldest);
        }
        // Remotes' results go first once they fill half of the room, so none can push out the rest.
        while self.cleared.len() > MAX_CLEARED {
            let mut remote = self.cleared.iter().filter(|key| self.threads[key].host.is_some());
            let is_crowding = remote.clone().count() > MAX_CLEARED / 2;
            let oldest = remote.next().filter(|_| is_crowding).or(self.cleared.first());
            let Some(&oldest) = oldest else { break };
            self.remove(oldest);
        }
    }
}

impl Core {
    /// Lists again what an earlier run kept. `threads` are in the order in which they were kept.
    pub(super) fn restore(&mut self, now: Instant, threads: Vec<KeptThread>) {
        let time = self.pets.clock().unix_seconds(now);
        for thread in threads.into_iter().filter(|thread| thread.age(time) <= WEEK) {
            let id = thread.thread_id();
            let is_followed =
                |name: &String| self.settings.remotes.iter().any(|it| it.name == *name);
            let has_moved_on = self.pets.activities().get(&id).is_some();
            if !thread.is_cleared && !has_moved_on && thread.host.as_ref().is_none_or(is_followed) {
                match id.host.clone() {
                    Host::Local => self.follow_report(now, thread.to_report(time), thread.owner),
                    remote => self.pets.report(now, remote, thread.to_report(time)),
                }
                let latest = self.to_keep(&id);
                let latest =
                    latest.map(|(it, began)| (KeptThread { since: thread.since, ..it }, began));
                self.journal.update(&id, latest);
            } else if thread.state.is_finished() {
                let key = self.journal.new_key();
                self.journal.put_cleared(key, thread);
            }
        }
    }

    /// Brings the journal up to date, and asks for its changes to be saved. Returns whether a list
    /// of the threads may look different now.
    pub(super) fn update_journal(&mut self, now: Instant) -> bool {
        let changed = self.pets.take_changed();
        for id in &changed {
            let latest = self.to_keep(id);
            self.journal.update(id, latest);
        }
        let (journal, is_private) = (&mut self.journal, self.pets.preferences().privacy);
        if std::mem::replace(&mut journal.is_private, is_private) != is_private {
            journal.changes.push(KeptChange::SetPrivate(is_private));
            // The tray must not go on showing titles, even for a moment.
            self.menu.invalidate();
        }
        if journal.changes.is_empty() {
            return !changed.is_empty();
        }
        journal.prune(self.pets.clock().unix_seconds(now));
        self.effects.push_back(Effect::Keep(std::mem::take(&mut journal.changes)));
        true
    }

    /// What to keep of a listed thread, and when its activity began.
    fn to_keep(&self, id: &ThreadId) -> Option<(KeptThread, Instant)> {
        let activity = self.pets.activities().get(id)?;
        let owner = match activity.state {
            State::Review | State::Failed => None,
            State::Waiting => self.owners.get(id)?,
            State::Idle | State::Unreachable | State::Working => return None,
        };
        let since = self.pets.clock().unix_seconds(activity.since);
        Some((KeptThread::of(activity, since, owner), activity.since))
    }
}
