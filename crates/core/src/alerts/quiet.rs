//! A time without sounds and notifications. It follows the wall clock, so sleep and restarts count.

use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use crate::model::menu::{Action, Item, Kind};
use crate::model::wall_clock::WallClock;

pub const LONGEST_QUIET: Duration = Duration::from_secs(30 * 24 * 3600);

/// A quiet period. In JSON it is its end, in seconds since the Unix epoch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct QuietPeriod(pub u64);

impl QuietPeriod {
    pub fn starting(now: Instant, clock: WallClock, length: Duration) -> Self {
        Self(clock.unix_seconds(now) + length.as_secs())
    }

    /// How much of it is left at this time of day, or `None` if it is over.
    pub fn left_at(self, time: SystemTime) -> Option<Duration> {
        let since_epoch = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Duration::from_secs(self.0).checked_sub(since_epoch).filter(|left| !left.is_zero())
    }
}

/// The menu's row for starting, changing and ending a quiet period.
pub fn quiet_menu(is_quiet: bool) -> Item {
    let choice = |label, minutes: u64| {
        Item::action(label, Action::SetQuiet(Duration::from_secs(minutes * 60)))
    };
    let end =
        [choice("Turn alerts back on", 0), Item::separator()].into_iter().filter(|_| is_quiet);
    let lengths = [
        choice("For 30 minutes", 30),
        choice("For 1 hour", 60),
        choice("For 4 hours", 4 * 60),
        choice("For 12 hours", 12 * 60),
    ];
    // No label starts with Q, which is the key for Quit.
    let label = if is_quiet { "Keeping quiet" } else { "Keep quiet" };
    Item::new(label, Kind::Submenu(end.chain(lengths).collect()))
}
