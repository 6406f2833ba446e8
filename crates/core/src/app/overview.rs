//! What the Activity page asks of the pet: the open threads and recent results.

use std::collections::VecDeque;
use std::time::Instant;

use super::{Core, RequestId};
use crate::activity::kept::KeptThread;
use crate::activity::{Activity, ActivityList, State};
use crate::model::location::SessionLocation;
use crate::protocol::{Overview, OverviewEntry, Response};

/// The most open threads, and the most results, in one answer.
const MAX_ENTRIES: usize = 150;
/// A client that has gone is noticed only when it is answered, so few may wait at once.
const MAX_WAITING: usize = 16;

/// The requests that wait for a change to the threads.
#[derive(Default)]
pub struct OverviewClients {
    revision: u64,
    waiting: VecDeque<RequestId>,
}

impl Core {
    pub(super) fn handle_overview(&mut self, now: Instant, id: RequestId, after: Option<u64>) {
        let OverviewClients { revision, waiting } = &mut self.overview_clients;
        let due = if after == Some(*revision) {
            waiting.push_back(id);
            if waiting.len() > MAX_WAITING { waiting.pop_front() } else { None }
        } else {
            Some(id)
        };
        due.into_iter().for_each(|id| self.send_overview(now, id));
    }

    pub(super) fn announce_overview(&mut self, now: Instant) {
        self.overview_clients.revision += 1;
        for id in std::mem::take(&mut self.overview_clients.waiting) {
            self.send_overview(now, id);
        }
    }

    fn send_overview(&mut self, now: Instant, id: RequestId) {
        let (activities, clock) = (self.pets.activities(), self.pets.clock());
        let is_private = self.pets.preferences().privacy;
        let entry = |key: String, thread: KeptThread| {
            let can_visit = thread.location != SessionLocation::Unknown;
            let thread = KeptThread { location: SessionLocation::Unknown, owner: None, ..thread };
            let thread = if is_private { thread.without_text() } else { thread };
            OverviewEntry { key, can_visit, thread }
        };
        let open = [State::Waiting, State::Working, State::Unreachable];
        let open = open.into_iter().flat_map(|state| activities.in_state(state));
        let open = open.take(MAX_ENTRIES).map(|it| {
            let thread = KeptThread::of(it, clock.unix_seconds(it.since), None);
            entry(format!("open {}", it.id), thread)
        });
        let results = self.journal.results(clock.unix_seconds(now)).take(MAX_ENTRIES);
        let results = results.map(|(key, it)| entry(format!("result {key}"), it.clone()));
        let (revision, entries) = (self.overview_clients.revision, open.chain(results).collect());
        let overview = Some(Overview { revision, is_private, entries });
        self.reply(id, Response { overview, ..Response::done() });
    }

    /// The last result of a thread that is no longer listed.
    pub(super) fn past_result(&self, now: Instant, id: &str) -> Option<Activity> {
        let time = self.pets.clock().unix_seconds(now);
        let (_, kept) = self.journal.results(time).find(|(_, it)| it.id == id)?;
        let mut alone = ActivityList::default();
        alone.report_from(now, kept.thread_id().host, kept.to_report(time));
        alone.ranked().first().cloned().filter(Activity::has_window)
    }
}
