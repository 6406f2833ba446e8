//! Approvals that only a terminal's title shows, as those of Codex outside its daemon.
//!
//! Titles are read only while a thread is in a call that may need approval.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::activity::window::SoughtThread;
use crate::activity::{Details, Host, Report, State, ThreadId};
use crate::group::PetGroup;
use crate::model::location::SessionLocation;

/// Most calls need no approval, and are over by then.
const FIRST_CHECK_AFTER: Duration = Duration::from_millis(300);
const RECHECK_AFTER: Duration = Duration::from_secs(1);
/// After this many checks that read no title, the next ones wait for [`RETRY_AFTER`].
const PATIENT_CHECKS: u64 = 10;
const RETRY_AFTER: Duration = Duration::from_secs(5);

/// Schedules checks of terminals' titles, one at a time, and turns their answers into reports.
#[derive(Default)]
pub struct ApprovalChecks {
    /// The last report of each thread that may await approval, with the state that is shown for it.
    reports: HashMap<ThreadId, Report>,
    due: Option<Instant>,
    is_checking: bool,
    /// How many checks in a row have read no title.
    unread_checks: u64,
}

impl ApprovalChecks {
    /// Takes each of the adapters' reports, and returns the one to show.
    pub fn note_report(&mut self, now: Instant, host: &Host, mut report: Report) -> Report {
        let id = ThreadId { host: host.clone(), key: report.id.clone() };
        let earlier = self.reports.remove(&id);
        if report.may_await_approval && report.state == State::Working && *host == Host::Local {
            report.state = earlier.map_or(State::Working, |earlier| earlier.state);
            // With no title, a repeat of this report does not undo a later renaming.
            self.reports.insert(id, Report { title: None, age: Duration::ZERO, ..report.clone() });
            let soon = now + FIRST_CHECK_AFTER;
            self.due = Some(self.due.map_or(soon, |due| due.min(soon)));
        } else if self.reports.is_empty() {
            self.due = None;
        }
        report
    }

    /// Keeps what a thread's card says now, for the report that a title may cause.
    pub fn note_description(&mut self, id: &ThreadId, message: &Option<String>, details: &Details) {
        if let Some(report) = self.reports.get_mut(id) {
            (report.message, *report.details) = (message.clone(), details.clone());
        }
    }

    /// Takes whether each thread's title asks for the user. One that could not be read stays as it was.
    pub fn note_answer(
        &mut self,
        now: Instant,
        asking: Vec<(ThreadId, bool)>,
        pets: &mut PetGroup,
    ) {
        self.is_checking = false;
        self.unread_checks = if asking.is_empty() { self.unread_checks + 1 } else { 0 };
        let is_unreadable = self.unread_checks > PATIENT_CHECKS;
        self.due.get_or_insert(now + if is_unreadable { RETRY_AFTER } else { RECHECK_AFTER });
        for (id, is_asking) in asking {
            let state = if is_asking { State::Waiting } else { State::Working };
            if let Some(report) = self.reports.get_mut(&id).filter(|it| it.state != state) {
                report.state = state;
                pets.report(now, id.host, report.clone());
            }
        }
    }

    /// The threads whose titles to read now.
    pub fn next(&mut self, now: Instant, pets: &PetGroup) -> Option<Vec<SoughtThread>> {
        self.poll_timeout().filter(|&due| due <= now)?;
        let mut wanted = Vec::new();
        self.reports.retain(|id, _| {
            let listed = pets.activities().get(id);
            let in_terminal =
                listed.filter(|it| matches!(it.location, SessionLocation::Process(_)));
            wanted.extend(in_terminal.map(|activity| pets.sought(activity)));
            in_terminal.is_some()
        });
        (self.due, self.is_checking) = (None, !wanted.is_empty());
        self.is_checking.then_some(wanted)
    }

    /// When [`Self::next`] will have something.
    pub fn poll_timeout(&self) -> Option<Instant> {
        self.due.filter(|_| !self.is_checking && !self.reports.is_empty())
    }
}
