//! How long a lost link waits before it tries again.

use std::time::Duration;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const MAX_PAUSE: Duration = Duration::from_secs(60);
/// After a connection that lasted this long, the pauses start again from the first.
const STEADY_AFTER: Duration = Duration::from_secs(3);

/// The pauses between one link's tries, each twice the last.
#[derive(Default)]
pub struct Backoff {
    last: Duration,
}

impl Backoff {
    /// The pause after a try that was connected for this long.
    pub fn pause_after(&mut self, connected: Duration) -> Duration {
        let doubled = (self.last * 2).clamp(FIRST_PAUSE, MAX_PAUSE);
        self.last = if connected >= STEADY_AFTER { FIRST_PAUSE } else { doubled };
        self.last
    }
}
