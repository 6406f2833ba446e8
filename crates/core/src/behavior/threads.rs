//! The threads that one pet acts out: news of them, and what is known of each.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::Behavior;
use crate::activity::window::SoughtThread;
use crate::activity::{
    Activity, ActivityList, Attention, Details, FocusObservation, Host, Report, State, ThreadId,
};
use crate::pet::row::Row;

impl Behavior {
    pub fn report(&mut self, now: Instant, host: Host, report: Report) {
        let state =
            report.launch.shown_state(report.state, self.preferences.show_unattended_results);
        let id = ThreadId { host: host.clone(), key: report.id.clone() };
        self.activities.report_from(now, host, Report { state, ..report });
        if state != State::Waiting {
            self.dialogs.end_wait(&id);
        }
        self.note_name(&id);
        self.refresh(now);
    }

    pub fn retitle(&mut self, now: Instant, id: &ThreadId, title: &str) {
        self.activities.retitle(id, title);
        self.note_name(id);
        self.refresh(now);
    }

    pub fn describe(
        &mut self,
        now: Instant,
        id: &ThreadId,
        message: Option<&str>,
        details: Details,
    ) {
        self.activities.describe(id, message, details);
        self.refresh(now);
    }

    /// The threads that have come, changed or gone since the last call.
    pub fn take_changed(&mut self) -> HashSet<ThreadId> {
        self.activities.take_changed()
    }

    /// Takes whether each thread, as it was at this serial, is in front.
    pub fn set_attention<'a>(
        &mut self,
        now: Instant,
        found: impl Iterator<Item = (&'a ThreadId, u64, Attention)>,
    ) {
        found.for_each(|(id, serial, attention)| {
            self.activities.set_attention(id, serial, attention)
        });
        self.refresh(now);
    }

    /// Marks one finished activity as seen, or with `None` all of them. `id` is as `status` gives it.
    pub fn dismiss(&mut self, now: Instant, id: Option<&str>) -> Result<(), String> {
        match id {
            Some(id) => self.activities.dismiss(id)?,
            None => self.activities.dismiss_all(),
        }
        self.cards.rearrange();
        self.refresh(now);
        Ok(())
    }

    /// A finished thread's window was found to have the focus.
    pub fn handle_focus(&mut self, now: Instant, serial: u64, how: FocusObservation) {
        let review = self.frames.iter().flat_map(|frames| &frames.animations[Row::Review].frames);
        self.activities.observe_focus(
            now,
            serial,
            how,
            review.map(|frame| frame.duration).sum::<Duration>(),
        );
        self.refresh(now);
    }

    /// Whether the user is at the machine, with this thread's terminal in front.
    pub fn is_looked_at(&self, activity: &Activity) -> bool {
        activity.attention == Attention::InFront && !self.is_away
    }

    pub fn activities(&self) -> &ActivityList {
        &self.activities
    }

    /// When an activity next expires or yields. A hidden pet sets no timer for that.
    pub fn activities_change_at(&self) -> Option<Instant> {
        self.activities_change_at
    }

    /// What is needed to find an activity's terminal.
    pub fn sought(&self, activity: &Activity) -> SoughtThread {
        let has_namesake = self.namesakes.has_namesake(activity);
        SoughtThread { activity: activity.clone(), has_namesake }
    }

    pub(super) fn note_name(&mut self, id: &ThreadId) {
        if let Some(activity) = self.activities.get(id) {
            self.namesakes.note(activity);
        }
    }
}
