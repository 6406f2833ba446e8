//! Telling a throw from a drag that ends.
//!
//! A move is timed when we handle it, so on a busy machine several moves share a time, or follow a
//! gap. A throw must therefore show as an unbroken run of moves that is still fast at its end.
//! Anything doubtful puts the pet down where it is.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::model::geometry::Point;

/// Speeds are in logical pixels a second.
const SLOWEST_THROW: f64 = 900.0;
const FASTEST_THROW: f64 = 3200.0;
/// A longer time with no move is a pause of the hand or of the machine.
const LONGEST_GAP: Duration = Duration::from_millis(40);
/// A speed is measured over at least this long.
const SPAN: Duration = Duration::from_millis(24);
/// A hand that keeps less of its speed from one span to the next is braking.
const LEAST_KEPT: f64 = 0.7;
/// This holds two spans, however the moves fall.
const MEMORY: Duration = Duration::from_millis(150);

/// The latest unbroken run of a drag's moves.
#[derive(Debug, Default)]
pub struct HandTrack {
    moves: VecDeque<(Instant, Point)>,
    scale: f64,
}

impl HandTrack {
    /// Returns how far to the right the hand has moved, in logical pixels.
    pub fn note(&mut self, now: Instant, point: Point, scale: f64) -> f64 {
        // The pixels of monitors with different scales can't be compared.
        if std::mem::replace(&mut self.scale, scale) != scale {
            self.moves.clear();
        }
        let last = self.moves.back().copied();
        if last.is_some_and(|(then, _)| now > then + LONGEST_GAP) {
            self.moves.clear();
        }
        self.moves.retain(|&(then, _)| then < now && now <= then + MEMORY);
        self.moves.push_back((now, point));
        last.map_or(0.0, |(_, from)| f64::from(point.x - from.x) / scale)
    }

    /// The velocity in logical pixels a second, if letting go now is a throw.
    pub fn throw(&self, now: Instant) -> Option<(f64, f64)> {
        let end = *self.moves.back().filter(|(then, _)| now <= *then + LONGEST_GAP)?;
        let middle = self.span_before(end.0)?;
        let start = self.span_before(middle.0)?;
        let (earlier, (x, y)) = (self.velocity(start, middle), self.velocity(middle, end));
        let (earlier, speed) = (earlier.0.hypot(earlier.1), x.hypot(y));
        // One leap of the pointer, as a tablet or a remote desktop makes, has no run-up.
        let has_run_up = earlier >= SLOWEST_THROW / 3.0;
        let share = (FASTEST_THROW / speed).min(1.0);
        (has_run_up && speed >= SLOWEST_THROW && speed >= earlier * LEAST_KEPT)
            .then_some((x * share, y * share))
    }

    fn span_before(&self, end: Instant) -> Option<(Instant, Point)> {
        self.moves.iter().rev().copied().find(|&(then, _)| then + SPAN <= end)
    }

    fn velocity(&self, from: (Instant, Point), to: (Instant, Point)) -> (f64, f64) {
        let (step, divisor) = (to.1 - from.1, (to.0 - from.0).as_secs_f64() * self.scale);
        (f64::from(step.x) / divisor, f64::from(step.y) / divisor)
    }
}
