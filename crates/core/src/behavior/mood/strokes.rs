//! Telling strokes from a pointer that crosses the pet, or trembles on it.

use std::time::{Duration, Instant};

/// As a fraction of the pet's width.
const SHORTEST_STROKE: f32 = 0.15;
const LONGEST_PAUSE: Duration = Duration::from_millis(900);
/// There, back and there again is also how a hand overshoots a target and corrects itself.
const STROKES_TO_PLEASE: u8 = 4;

/// Counts the pointer's moves to and fro across the pet.
#[derive(Debug, Default)]
pub struct Strokes {
    /// The furthest left and right that the pointer has been since a stroke was last recognised.
    reach: Option<(f32, f32)>,
    /// Whether this stroke goes right, and when it was recognised.
    stroke: Option<(bool, Instant)>,
    count: u8,
}

impl Strokes {
    /// Takes how far across the pet the pointer is, and returns whether the pet is being stroked.
    /// A stroke may run off the pet's edge.
    pub fn follow(&mut self, now: Instant, hand: Option<f32>) -> bool {
        if self.stroke.is_some_and(|(_, then)| then + LONGEST_PAUSE < now) {
            *self = Self::default();
        }
        let Some(hand) = hand else { return false };
        let (left, right) = self.reach.unwrap_or((hand, hand));
        self.reach = Some((left.min(hand), right.max(hand)));
        let goes_right = match self.stroke {
            Some((went_right, _)) => !went_right,
            None => hand - left > right - hand,
        };
        let moved = if goes_right { hand - left } else { right - hand };
        if moved >= SHORTEST_STROKE {
            (self.reach, self.stroke) = (Some((hand, hand)), Some((goes_right, now)));
            self.count = self.count.saturating_add(1);
        }
        self.count >= STROKES_TO_PLEASE
    }
}
