//! What the Activity page asks of the pet: the open threads and recent results, and going to one.

use std::collections::VecDeque;
use std::time::Instant;

use super::{Core, Effect, RequestId};
use crate::activity::kept::KeptThread;
use crate::activity::window::FindWindowError;
use crate::activity::{ActivityList, Host, State, ThreadId};
use crate::model::location::SessionLocation;
use crate::protocol::{Overview, OverviewEntry, Response};

/// The most open threads, and the most results, in one answer.
const MAX_ENTRIES: usize = 150;
/// A client that has gone is noticed only when it is answered, so few may wait at once.
const MAX_WAITING: usize = 16;

/// The requests that wait for a change to the threads, or for a visit to end.
#[derive(Default)]
pub struct OverviewClients {
    revision: u64,
    waiting: VecDeque<RequestId>,
    visiting: Vec<(ThreadId, RequestId)>,
}

impl Core {
    pub(super) fn handle_overview(&mut self, now: Instant, id: RequestId, after: Option<u64>) {
        let OverviewClients { revision, waiting, .. } = &mut self.overview_clients;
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
        let (activities, clock) = (self.behavior.activities(), self.behavior.clock());
        let is_private = self.behavior.preferences().privacy;
        let entry = |key: String, thread: KeptThread| {
            let can_visit = thread.location != SessionLocation::Unknown;
            let thread = KeptThread { location: SessionLocation::Unknown, owner: None, ..thread };
            let thread = if is_private { thread.without_text() } else { thread };
            OverviewEntry { key, can_visit, thread }
        };
        let open = activities.in_state(State::Waiting).chain(activities.in_state(State::Working));
        let open = open.take(MAX_ENTRIES).map(|it| {
            let thread = KeptThread::of(it, clock.unix_seconds(it.since), None);
            entry(format!("open {}", it.id), KeptThread { id: it.id.to_string(), ..thread })
        });
        let results = self.journal.results(clock.unix_seconds(now)).take(MAX_ENTRIES);
        let results = results.map(|(key, it)| entry(format!("result {key}"), it.clone()));
        let (revision, entries) = (self.overview_clients.revision, open.chain(results).collect());
        let overview = Some(Overview { revision, is_private, entries });
        self.reply(id, Response { overview, ..Response::done() });
    }

    /// Answers once the thread is in front, or can't be found.
    pub(super) fn handle_visit_request(&mut self, now: Instant, request: RequestId, id: &str) {
        match self.visit(now, id) {
            Ok(thread) => self.overview_clients.visiting.push((thread, request)),
            Err(error) => self.reply(request, Response::refused(error.to_string())),
        }
    }

    pub(super) fn answer_visit(&mut self, thread: &ThreadId, result: Result<(), FindWindowError>) {
        let visiting = &mut self.overview_clients.visiting;
        if let Some(position) = visiting.iter().position(|(id, _)| id == thread) {
            let (_, request) = visiting.remove(position);
            self.reply(request, result.map_err(|error| error.to_string()).into());
        }
    }

    /// Goes to a thread as a click on its card does, or else to where its last result was. Returns
    /// the thread if an [`Effect::Visit`] follows.
    pub(super) fn visit(&mut self, now: Instant, id: &str) -> Result<ThreadId, FindWindowError> {
        let mut listed = self.behavior.activities().ranked().iter();
        let activity = match listed.find(|it| it.id.to_string() == id).cloned() {
            Some(activity) => {
                self.behavior.visit(now, activity.clone());
                self.behavior.handle_timeout(now);
                activity
            }
            None => {
                let time = self.behavior.clock().unix_seconds(now);
                let found = self.journal.results(time).find(|(_, it)| it.id == id);
                let mut alone = ActivityList::default();
                alone.report(now, found.ok_or(FindWindowError::Unknown)?.1.to_report(time));
                let activity = alone.ranked()[0].clone();
                if activity.location != SessionLocation::Unknown {
                    self.effects
                        .push_back(Effect::Visit(Box::new(self.behavior.sought(&activity))));
                }
                activity
            }
        };
        let has_place =
            activity.id.host == Host::Local && activity.location != SessionLocation::Unknown;
        has_place.then_some(activity.id).ok_or(FindWindowError::Unknown)
    }
}
