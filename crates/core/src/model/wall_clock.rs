//! The time of day, for a core that reads no clock.

use std::time::{Instant, SystemTime};

/// What the system's clock said at one instant. Unlike an `Instant`, it counts sleep and restarts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WallClock {
    pub read_at: Instant,
    pub time: SystemTime,
}

impl WallClock {
    /// The time of day at an instant before or after the reading.
    pub fn at(self, instant: Instant) -> SystemTime {
        self.time + instant.saturating_duration_since(self.read_at)
            - self.read_at.saturating_duration_since(instant)
    }

    /// The same in seconds since the Unix epoch.
    pub fn unix_seconds(self, instant: Instant) -> u64 {
        self.at(instant).duration_since(SystemTime::UNIX_EPOCH).map_or(0, |time| time.as_secs())
    }
}
