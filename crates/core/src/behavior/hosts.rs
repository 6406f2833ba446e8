//! What a lost link does to the threads of its host.

use std::time::Instant;

use super::Behavior;
use crate::activity::{Activity, Host, Report, State, ThreadId};

impl Behavior {
    /// Its unfinished threads become unreachable, and all its buttons go.
    pub fn lose_host(&mut self, now: Instant, host: &Host) {
        self.lost_hosts.insert(host.clone());
        self.dialogs.forget_host(host);
        for activity in
            self.threads_of(host, |state| matches!(state, State::Working | State::Waiting))
        {
            let Activity { id, agent, state, .. } = activity;
            let (key, message) = (id.key.clone(), Some(host.cannot_be_reached()));
            let report =
                Report { id: key, agent, state: State::Unreachable, message, ..Report::default() };
            self.activities.report_from(now, host.clone(), report);
            // A thread that had no card of its own gets none now.
            if let Some(unreachable) = self.activities.get(&id).filter(|_| state == State::Working)
            {
                self.cards.collapse(unreachable);
            }
        }
        self.refresh(now);
    }

    pub fn regain_host(&mut self, now: Instant, host: &Host) {
        self.lost_hosts.remove(host);
        self.refresh(now);
    }

    /// Makes a thread's state news, though it began long ago.
    pub fn note_missed(&mut self, now: Instant, id: &ThreadId) {
        self.activities.renew(now, id);
    }

    /// The host has reported all that is still at work, so its other threads have ended.
    pub fn drop_unreachable(&mut self, now: Instant, host: &Host) {
        self.drop_threads(now, self.threads_of(host, |state| state == State::Unreachable));
    }

    pub fn forget_host(&mut self, now: Instant, host: &Host) {
        self.lost_hosts.remove(host);
        self.dialogs.forget_host(host);
        self.drop_threads(now, self.threads_of(host, |_| true));
    }

    fn threads_of(&self, host: &Host, is_wanted: impl Fn(State) -> bool) -> Vec<Activity> {
        let all = self.activities.ranked().iter().rev();
        all.filter(|it| it.id.host == *host && is_wanted(it.state)).cloned().collect()
    }

    fn drop_threads(&mut self, now: Instant, threads: Vec<Activity>) {
        for Activity { id: ThreadId { host, key }, .. } in threads {
            self.activities.report_from(now, host, Report { id: key, ..Report::default() });
        }
        self.refresh(now);
    }
}
