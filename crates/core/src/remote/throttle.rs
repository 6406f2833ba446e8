//! Bounds how fast a relay's lines are read.

use std::time::{Duration, Instant};

/// What one line costs, so that at most 500 are read a second.
const EACH_LINE: Duration = Duration::from_millis(2);
/// What one byte costs, so that at most 2 MB are read a second.
const EACH_BYTE: Duration = Duration::from_nanos(500);
/// This much may be spent at once, as when a relay first reports its threads.
const BURST: Duration = Duration::from_secs(2);

/// Slows the reader of a relay that says too much. Nothing is dropped.
pub struct Throttle {
    /// When all that has been read will have been paid for.
    paid_until: Instant,
}

impl Throttle {
    pub fn new(now: Instant) -> Self {
        Self { paid_until: now }
    }

    /// Counts a line, and returns how long to wait before reading the next.
    pub fn pause_after(&mut self, now: Instant, bytes: usize) -> Duration {
        let cost = EACH_LINE + EACH_BYTE * bytes.try_into().unwrap_or(u32::MAX);
        self.paid_until = self.paid_until.max(now) + cost;
        self.paid_until.saturating_duration_since(now + BURST)
    }
}
