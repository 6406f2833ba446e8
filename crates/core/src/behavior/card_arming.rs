//! A button takes no click until its card has been on screen, still and unchanged, for a while.
//!
//! Only the passing of time arms a card, never an input. So a click that was made while the pet was
//! stalled finds the card as it was then.

use std::time::{Duration, Instant};

use crate::activity::State;
use crate::activity::card::{Card, CardContent, CardLayout};
use crate::model::geometry::Rect;

pub const HOLDS_STILL_FOR: Duration = Duration::from_millis(600);

/// How long each card that has buttons has held still.
#[derive(Debug, Default)]
pub struct CardArming(Vec<StillCard>);

#[derive(Debug)]
struct StillCard {
    look: (Rect, CardContent),
    readiness: Readiness,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Readiness {
    Undrawn,
    ArmsAt(Instant),
    Armed,
}

impl CardArming {
    /// Starts again for each card that has changed, and marks the others that are armed.
    pub fn follow(&mut self, layout: &mut CardLayout) {
        let before = std::mem::take(&mut self.0);
        for (bounds, card) in &mut layout.cards {
            let Card::Thread(content) = card else { continue };
            if content.buttons.is_empty() {
                continue;
            }
            let look = (*bounds, look_of(content));
            let same = before.iter().find(|old| old.look == look);
            let readiness = same.map_or(Readiness::Undrawn, |old| old.readiness);
            content.is_armed = readiness == Readiness::Armed;
            self.0.push(StillCard { look, readiness });
        }
    }

    /// The cards have been on screen, at rest, since this time. Returns whether that is news.
    pub fn note_drawn(&mut self, since: Instant) -> bool {
        let undrawn = self.0.iter_mut().filter(|card| card.readiness == Readiness::Undrawn);
        undrawn.map(|card| card.readiness = Readiness::ArmsAt(since + HOLDS_STILL_FOR)).count() > 0
    }

    pub fn handle_timeout(&mut self, now: Instant) {
        for card in &mut self.0 {
            if matches!(card.readiness, Readiness::ArmsAt(due) if due <= now) {
                card.readiness = Readiness::Armed;
            }
        }
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        let due = |card: &StillCard| match card.readiness {
            Readiness::ArmsAt(due) => Some(due),
            _ => None,
        };
        self.0.iter().filter_map(due).min()
    }
}

/// A card without its clock and its ticks. A working card's calls don't count, since they would
/// keep Stop from ever working.
fn look_of(content: &CardContent) -> CardContent {
    let mut look = CardContent { elapsed: String::new(), ..content.clone() };
    look.buttons.iter_mut().for_each(|button| button.is_ticked = false);
    if look.state == State::Working {
        (look.rows, look.footer) = Default::default();
    }
    look
}
