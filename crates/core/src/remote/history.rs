//! What a relay has told us on earlier connections, so that nothing is lost or told twice.

use std::collections::VecDeque;

use super::MAX_THREADS;
use crate::activity::State;

/// How late a relay may report a change, in milliseconds. A new connection looks back this much
/// further, and two changes of a thread that are this close are the same one.
const SLACK: u64 = 3000;
/// If the clocks move this much further apart, one was set. No delay on a live link is as long.
const STEP: u64 = 20_000;

/// One moment by both machines' clocks, in milliseconds since the Unix epoch.
#[derive(Debug, Clone, Copy)]
pub struct Moment {
    pub there: u64,
    pub here: u64,
}

impl Moment {
    fn skew(self) -> i128 {
        i128::from(self.there) - i128::from(self.here)
    }
}

/// A thread's report, as far as it tells one change of state from another.
pub struct ReportedChange {
    pub thread: String,
    pub state: State,
    pub message: Option<String>,
    pub reported: Moment,
    pub age_ms: u64,
}

impl ReportedChange {
    fn began(&self) -> u64 {
        self.reported.there.saturating_sub(self.age_ms)
    }
}

/// How far one remote has been heard, and each thread's latest change.
#[derive(Default)]
pub struct History {
    /// How many connections there have been.
    connections: u64,
    /// Everything up to this moment has been heard.
    heard_until: Option<Moment>,
    /// When the link was first found to be down, by our clock.
    first_failed: Option<u64>,
    /// Each change with the connection that last told of it, the latest first.
    changes: VecDeque<(ReportedChange, u64)>,
}

impl History {
    /// Counts a connection. Returns the relay's time from which finishes may have been missed.
    pub fn connect(&mut self, now: Moment) -> Option<u64> {
        self.connections += 1;
        let Some(heard) = self.heard_until else {
            let missed = self.first_failed.map_or(0, |then| now.here.saturating_sub(then));
            let from = Moment { there: now.there.saturating_sub(missed), here: now.here - missed };
            self.heard_until = Some(from);
            return self.first_failed.map(|_| from.there.saturating_sub(SLACK));
        };
        // The far clock may have been set back meanwhile.
        let by_our_clock = now.there.saturating_sub(now.here.saturating_sub(heard.here));
        Some(heard.there.min(by_our_clock).saturating_sub(SLACK))
    }

    pub fn note_failure(&mut self, here: u64) {
        self.first_failed.get_or_insert(here);
    }

    pub fn note_heard(&mut self, until: Moment) {
        self.heard_until = Some(until);
    }

    /// Whether a change of this age may have happened while the link was down.
    pub fn may_have_missed(&self, age_ms: u64) -> bool {
        self.first_failed.is_some() && age_ms > SLACK
    }

    /// Notes a change. Returns whether an earlier connection has told of it.
    pub fn note_change(&mut self, change: ReportedChange, is_catching_up: bool) -> bool {
        let is_same = |earlier: &ReportedChange| {
            if earlier.reported.skew().abs_diff(change.reported.skew()) > STEP.into() {
                // The times can't be compared, so the words must do.
                is_catching_up && earlier.message == change.message
            } else {
                change.began() <= earlier.began().saturating_add(SLACK)
            }
        };
        let index = self.changes.iter().position(|(it, _)| it.thread == change.thread);
        let repeated = index.and_then(|index| self.changes.remove(index)).filter(|(it, told)| {
            *told != self.connections && it.state == change.state && is_same(it)
        });
        let is_repeat = repeated.is_some();
        self.changes.truncate(2 * MAX_THREADS);
        self.changes.push_front((repeated.map_or(change, |(it, _)| it), self.connections));
        is_repeat
    }
}
