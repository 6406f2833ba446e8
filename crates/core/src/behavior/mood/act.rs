//! Playing a short list of poses.

use std::time::{Duration, Instant};

use super::marks::Mark;
use crate::model::transform::Transform;

/// After a longer delay the act carries on from now, so that no beat that matters goes unseen.
const LONGEST_CATCH_UP: Duration = Duration::from_millis(100);

/// What an act expresses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ActKind {
    Fidget,
    /// Its last beat is held until the pet wakes.
    Doze,
    Greeting,
    Pleasure,
    Cheer,
    Nudge,
}

/// One picture of an act.
#[derive(Debug, Clone)]
pub struct Beat {
    /// `None` leaves the row that is playing.
    pub cell: Option<usize>,
    pub transform: Transform,
    pub marks: Vec<Mark>,
    pub duration: Duration,
}

/// A list of beats, and how far it has got.
#[derive(Debug)]
pub struct Act {
    pub kind: ActKind,
    /// Never empty.
    beats: Vec<Beat>,
    index: usize,
    beat_started: Instant,
}

impl Act {
    pub fn new(now: Instant, kind: ActKind, beats: Vec<Beat>) -> Self {
        Self { kind, beats, index: 0, beat_started: now }
    }

    pub fn advance(&mut self, now: Instant) {
        while let Some(due) = self.next_beat().filter(|&due| due <= now) {
            self.beat_started = if now - due > LONGEST_CATCH_UP { now } else { due };
            self.index += 1;
        }
    }

    pub fn beat(&self) -> &Beat {
        &self.beats[self.index.min(self.beats.len() - 1)]
    }

    pub fn next_beat(&self) -> Option<Instant> {
        let is_held = self.kind == ActKind::Doze && self.index + 1 == self.beats.len();
        self.beats.get(self.index).filter(|_| !is_held).map(|it| self.beat_started + it.duration)
    }

    pub fn is_over(&self) -> bool {
        self.index == self.beats.len()
    }
}
