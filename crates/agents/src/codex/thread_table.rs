//! All the known threads, and the reports of their changes.
//!
//! A top-level thread and its sub-agents are a *family*, which is reported as one activity.
//!
//! The table notes each thread that is borrowed for a change, and looks only at those. So an event
//! costs the same however many threads there are. No open thread is ever dropped.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::{Duration, Instant};

use deskimp_core::activity::State;

use super::key_index::KeyIndex;
use super::report::report;
use super::rpc::DaemonEvent;
use super::thread::CodexThread;
use super::turn::TurnStatus;
use crate::Emit;
use crate::clock::Moment;

/// How many closed threads are remembered, so that reopening one clears its card.
const MAX_CLOSED: usize = 512;
/// A thread that closed within this time is kept anyway, or its last lines could be news again.
const RECENTLY: Duration = Duration::from_secs(30);
/// How long a plan still waits after a fresh thread took it over, so that the pet never idles
/// between.
const HANDOVER_DELAY: Duration = Duration::from_millis(100);
/// How deeply sub-agents may nest.
const MAX_GENERATIONS: usize = 16;

/// The threads of one Codex home.
#[derive(Default)]
pub struct ThreadTable {
    /// The threads by id. Ids begin with a time, so the oldest come first.
    threads: BTreeMap<String, Box<CodexThread>>,
    /// The threads that may have changed since they were last published.
    changed: BTreeSet<String>,
    /// The busy threads, by the id of their family's top thread.
    families: KeyIndex<String>,
    /// The busy sub-agents of which an ancestor is still unknown.
    orphans: BTreeSet<String>,
    /// The threads that are not reported until the daemon has been joined.
    held_back: BTreeSet<String>,
    deadlines: KeyIndex<Instant>,
    /// The threads that nothing has open, in the order of their closing.
    closed: VecDeque<(Instant, String)>,
    /// Rises whenever a Codex process starts or quits. `None` while the home does not show that.
    process_epoch: Option<u64>,
}

impl ThreadTable {
    pub fn get(&self, id: &str) -> Option<&CodexThread> {
        self.threads.get(id).map(Box::as_ref)
    }

    pub fn get_mut(&mut self, id: &str) -> Option<&mut CodexThread> {
        self.threads.contains_key(id).then(|| self.thread(id))
    }

    /// Returns the thread with this id, adding it if it is new.
    pub fn thread(&mut self, id: &str) -> &mut CodexThread {
        self.changed.insert(id.to_owned());
        self.threads.entry(id.to_owned()).or_default()
    }

    pub fn all(&self) -> impl Iterator<Item = (&String, &CodexThread)> {
        self.threads.iter().map(|(id, thread)| (id, thread.as_ref()))
    }

    /// The ids of the threads that may have changed since they were last published.
    pub fn changed(&self) -> Vec<String> {
        self.changed.iter().cloned().collect()
    }

    /// Records that a Codex process may have started or quit, so terminals must be found again.
    pub fn note_process_change(&mut self) {
        self.process_epoch = Some(self.process_epoch.map_or(0, |epoch| epoch + 1));
    }

    pub fn handle_daemon(&mut self, now: Instant, event: DaemonEvent) {
        match event {
            DaemonEvent::Thread { id, meta, title, status } => {
                let thread = self.thread(&id);
                thread.meta.get_or_insert(meta);
                thread.name = title.or(thread.name.take());
                // A reply can be older than a notification that came before it.
                if status.is_some() && !thread.turn.is_in_daemon() {
                    thread.turn.handle_daemon(now, status);
                }
            }
            DaemonEvent::Status { id, status } => {
                self.thread(&id).turn.handle_daemon(now, Some(status))
            }
            DaemonEvent::Title { id, title } => self.thread(&id).name = Some(title),
            DaemonEvent::GoalStopped { id } => self.thread(&id).turn.stop_goal(),
            DaemonEvent::Answering(_) | DaemonEvent::Joined => {}
            DaemonEvent::Gone(_) => {
                self.changed.extend(self.threads.keys().cloned());
                self.threads.values_mut().for_each(|thread| thread.turn.handle_daemon(now, None));
            }
        }
    }

    /// Records that these threads have lost their owner. A family that was in a turn becomes idle.
    pub fn release(&mut self, ids: &[String]) {
        if ids.is_empty() {
            return;
        }
        self.update_families();
        let is_in_turn = |id: &String| self.get(id).is_some_and(|thread| thread.turn.is_open());
        // A dying process drops its locks one by one, so a parent may still seem to have an owner.
        let left_by_child = ids.iter().filter(|id| is_in_turn(id)).filter_map(|id| self.top(id));
        let cut_short: Vec<String> = (left_by_child.map(str::to_owned))
            .filter(|top| !is_in_turn(top))
            .chain(ids.iter().filter(|id| self.families.threads(id).any(is_in_turn)).cloned())
            .collect();
        cut_short.iter().for_each(|id| self.thread(id).turn.abandon());
        ids.iter().for_each(|id| self.thread(id).turn.release());
    }

    /// When [`Self::advance`] next has something to do.
    pub fn deadline(&self) -> Option<Instant> {
        self.deadlines.keys().next().copied()
    }

    /// Applies the timers that are due at `now`, and the rules that depend on a thread's owner.
    pub fn advance(&mut self, now: Instant) {
        let due = self.deadlines.keys().take_while(|time| **time <= now);
        self.changed.extend(due.flat_map(|time| self.deadlines.threads(time)).cloned());
        for id in self.changed() {
            let thread = self.thread(&id);
            thread.drop_orphaned_turn();
            thread.turn.advance(now);
            let (deadline, takes_over_plan) =
                (thread.turn.deadline(), std::mem::take(&mut thread.takes_over_plan));
            self.deadlines.set(&id, deadline.into_iter().collect());
            if takes_over_plan {
                self.drop_plan_taken_by(&id, now);
            }
        }
    }

    /// Ends the wait of the thread whose plan a fresh thread implements. Codex does not name it, so
    /// it must be the only one with a plan in that folder and that process.
    fn drop_plan_taken_by(&mut self, id: &str, now: Instant) {
        fn origin(thread: &CodexThread) -> impl PartialEq {
            let folder = thread.meta.as_ref().map(|meta| &meta.folder);
            (folder, thread.owner.as_ref().map(|owner| owner.pid))
        }
        let is_source = |top: &&String| {
            let thread = self.get(top).filter(|thread| thread.turn.has_plan());
            thread.map(origin) == self.get(id).map(origin)
        };
        if let [source] = &self.families.keys().filter(is_source).cloned().collect::<Vec<_>>()[..] {
            let turn = &mut self.thread(source).turn;
            turn.drop_plan_at(now + HANDOVER_DELAY);
            let deadline = turn.deadline();
            self.deadlines.set(source, deadline.into_iter().collect());
        }
    }

    /// Emits an event for each family that has changed since the last call. Returns the ids of the
    /// threads that may have changed.
    ///
    /// While `is_joining_daemon`, turns known only from old lines are held back, since the daemon
    /// may correct them.
    pub fn publish(
        &mut self,
        now: Moment,
        emit: &Emit,
        is_joining_daemon: bool,
    ) -> BTreeSet<String> {
        if !is_joining_daemon {
            self.changed.extend(std::mem::take(&mut self.held_back));
        }
        self.update_families();
        let changed = std::mem::take(&mut self.changed);
        for id in &changed {
            let (family, is_busy) = (self.family_status(id), self.families.contains(id));
            let Some(thread) = self.threads.get_mut(id) else { continue };
            let is_closed = !(is_busy || thread.is_in_use());
            if is_closed && thread.closed_at.is_none() {
                self.closed.push_back((now.instant, id.clone()));
            }
            thread.closed_at = is_closed.then(|| thread.closed_at.unwrap_or(now.instant));
            if is_joining_daemon && !thread.turn.is_live && thread.last_report.state == State::Idle
            {
                self.held_back.insert(id.clone());
                continue;
            }
            if thread.is_top_level() {
                report(id, thread, family, self.process_epoch, now, emit);
            }
            if !is_busy {
                thread.turn.shorten_answer();
            }
        }
        self.forget_old_threads(now.instant);
        changed
    }

    /// Puts each changed thread in its family while it is busy, and marks the top thread changed.
    fn update_families(&mut self) {
        for id in &self.changed | &std::mem::take(&mut self.orphans) {
            let thread = self.get(&id).filter(|thread| thread.turn.is_busy());
            let top = thread.and_then(|_| self.top(&id)).map(str::to_owned);
            if top.is_none()
                && thread.and_then(|it| it.meta.as_ref()).is_some_and(|it| !it.is_internal)
            {
                self.orphans.insert(id.clone());
            }
            self.changed.extend(self.families.set(&id, top.iter().cloned().collect()));
            self.changed.extend(top);
        }
    }

    /// The most urgent status among the busy threads of a family.
    fn family_status(&self, top: &String) -> Option<TurnStatus> {
        let members = self.families.threads(top).filter_map(|id| self.get(id));
        members.map(|thread| thread.turn.turn_status()).reduce(|best, other| {
            let approvable_calls = best.approvable_calls + other.approvable_calls;
            let rank =
                |it: &TurnStatus| (it.state, it.approvable_calls > 0, it.action.subject.is_some());
            TurnStatus { approvable_calls, ..if rank(&other) > rank(&best) { other } else { best } }
        })
    }

    /// The id of the top thread of a thread's family. `None` for an internal thread, or if an
    /// ancestor is unknown.
    fn top<'a>(&'a self, mut id: &'a str) -> Option<&'a str> {
        for _ in 0..MAX_GENERATIONS {
            let meta = self.threads.get(id)?.meta.as_ref().filter(|meta| !meta.is_internal)?;
            let Some(parent) = &meta.parent else { return Some(id) };
            id = parent;
        }
        None
    }

    fn forget_old_threads(&mut self, now: Instant) {
        while self.closed.len() > MAX_CLOSED && self.closed[0].0 + RECENTLY < now {
            let Some((closed_at, id)) = self.closed.pop_front() else { return };
            if self.get(&id).is_some_and(|thread| thread.closed_at == Some(closed_at)) {
                self.threads.remove(&id);
            }
        }
    }
}

#[cfg(test)]
mod tests;
