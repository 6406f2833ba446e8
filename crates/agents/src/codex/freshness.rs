//! Decides which lines of a newly found rollout are recent enough to report.
//!
//! Such lines are called *news*. Older lines are history: they set a thread's state, but never show
//! it as just finished. Only a first look that goes back in time shows an old ending, with its age.

use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use deskimp_os::file_version::FileVersion;

use crate::absence::WatcherAbsence;
use crate::clock::Moment;

/// How long after its writing a line counts as fresh.
const FRESH: Duration = Duration::from_secs(10);

/// When the watcher started, and when it was last paused.
#[derive(Debug, Clone, Copy)]
pub struct RolloutFreshness {
    launched: Instant,
    pub absence: WatcherAbsence,
    /// During the first look, an ending that is history is still shown if it came after this.
    pub missed_since: Option<SystemTime>,
}

impl RolloutFreshness {
    pub fn new(launched: Instant) -> Self {
        Self { launched, absence: WatcherAbsence::new(launched), missed_since: None }
    }

    /// The range of timestamps that make a line of this rollout news. It never starts before the
    /// launch.
    ///
    /// A file that changed while the watcher was paused is judged as it would have been at that
    /// moment. So a run that ended during the pause is news, while an old rollout that was copied
    /// in is not.
    pub fn window(&self, now: Moment, rollout: Option<&Path>) -> Range<SystemTime> {
        let (away, launched) = (self.absence.began(now), now.wall_time_of(self.launched));
        let now = now.wall;
        let changed = rollout.and_then(|path| FileVersion::of(path)?.changed());
        let missed = changed.filter(|time| (away..now).contains(time));
        let earliest = missed.map_or(now - FRESH, |time| (time - FRESH).max(away).min(now - FRESH));
        // The range reaches into the future, in case the clock was set back after a line was written.
        earliest.max(launched)..now + FRESH
    }
}
