//! The card that opens when the pointer rests on it.

use std::time::{Duration, Instant};

use super::card_layout::{Arrangement, GAP};
use crate::activity::ThreadId;
use crate::activity::card::{Asked, BARE_HEIGHT, Card, CardContent, CardLayout};
use crate::model::geometry::{Point, Rect, scaled};

const OPENS_AFTER: Duration = Duration::from_millis(400);
/// A pointer that stays within this many logical pixels is at rest.
const SLOP: f64 = 6.0;
const ROWS_A_NOTCH: f32 = 3.0;

/// Whether a card is open, or about to be.
#[derive(Debug, Default)]
pub enum CardOpening {
    #[default]
    Closed,
    Resting {
        id: ThreadId,
        at: Point,
        opens: Instant,
    },
    Open(OpenCard),
}

/// An open card's place and how far it is scrolled.
#[derive(Debug)]
pub struct OpenCard {
    id: ThreadId,
    /// `None` while it has nothing to add to the closed card. It never shrinks.
    bounds: Option<Rect>,
    /// The state, dialog and number of rows that were scrolled. The next is read from its start.
    scrolled: (u64, Option<Asked>, usize),
    first_row: f32,
    /// How many rows from the first have been on screen.
    rows_read: usize,
    /// What that becomes once the card is drawn as it is now.
    rows_reached: usize,
}

impl CardOpening {
    /// Takes the pointer's place, and the thread whose card it could open there.
    pub fn follow(&mut self, now: Instant, point: Point, under: Option<ThreadId>, scale: f64) {
        let stays = match &*self {
            Self::Closed => false,
            Self::Resting { id, at, .. } => {
                under.as_ref() == Some(id) && at.distance_to(point) <= SLOP * scale
            }
            Self::Open(OpenCard { bounds: Some(bounds), .. }) => {
                bounds.grown(scaled(GAP, scale)).contains(point)
            }
            Self::Open(open) => under.as_ref() == Some(&open.id),
        };
        if !stays {
            let opens = now + OPENS_AFTER;
            *self = under.map_or(Self::Closed, |id| Self::Resting { id, at: point, opens });
        }
    }

    /// Scrolls the open card, or opens the one under the pointer at once.
    pub fn turn_wheel(&mut self, now: Instant, notches: f32) {
        match self {
            Self::Resting { opens, .. } => *opens = now,
            Self::Open(open) if notches.is_finite() => {
                open.first_row = (open.first_row - notches * ROWS_A_NOTCH).max(0.0)
            }
            _ => {}
        }
    }

    /// Opens a card now, unless it is open.
    pub fn open(&mut self, id: ThreadId) {
        if !matches!(self, Self::Open(open) if open.id == id) {
            let scrolled = (0, None, 0);
            *self = Self::Open(OpenCard {
                id,
                bounds: None,
                scrolled,
                first_row: 0.0,
                rows_read: 0,
                rows_reached: 0,
            });
        }
    }

    /// The cards are on screen as they are now. Returns whether that showed rows for the first time.
    pub fn note_drawn(&mut self) -> bool {
        let Self::Open(open) = self else { return false };
        let read = open.rows_read.max(open.rows_reached);
        std::mem::replace(&mut open.rows_read, read) < read
    }

    /// When a card will open.
    pub fn poll_timeout(&self) -> Option<Instant> {
        let Self::Resting { opens, .. } = self else { return None };
        Some(*opens)
    }

    /// The open card, which may have become so just now.
    pub fn open_card(&mut self, now: Instant) -> Option<&mut OpenCard> {
        if let Self::Resting { id, opens, .. } = self
            && *opens <= now
        {
            let id = id.clone();
            self.open(id);
        }
        let Self::Open(open) = self else { return None };
        Some(open)
    }

    pub fn bounds(&self) -> Option<Rect> {
        let Self::Open(open) = self else { return None };
        open.bounds
    }
}

impl OpenCard {
    pub fn id(&self) -> &ThreadId {
        &self.id
    }

    /// Puts `content` in the place of its closed card, and has the other cards make way.
    /// `adds` is whether it says more than the closed one.
    pub fn show(
        &mut self,
        layout: &mut CardLayout,
        room: &Arrangement,
        (mut content, serial): (CardContent, u64),
        adds: bool,
    ) {
        let is_own = |card: &Card| card.thread() == Some(&self.id);
        let Some(own) = layout.cards.iter_mut().find(|(_, card)| is_own(card)) else { return };
        let Some(before) = self.bounds.or(adds.then_some(own.0)) else { return };
        let bounds = room.open_bounds(before, content.height());
        let grants = content.buttons.iter().any(|button| button.action.grants());
        let scrolled = (serial, content.asked, if grants { content.rows.len() } else { 0 });
        if std::mem::replace(&mut self.scrolled, scrolled) != scrolled {
            (self.first_row, self.rows_read, self.rows_reached) = (0.0, 0, 0);
        }
        if grants {
            // No turn of the wheel skips a part of what would be allowed.
            self.first_row = self.first_row.min(self.rows_read as f32);
        }
        content.fit(logical_height(bounds, layout.scale), self.first_row as usize);
        if let Some(scroll) = content.scroll {
            self.rows_reached = scroll.first + content.rows.len();
            if self.rows_read < scroll.total {
                content.withhold_allow("Scroll to the end to allow");
            }
        }
        let last_first_row = content.scroll.map_or(0, |scroll| scroll.first);
        self.first_row = self.first_row.min(last_first_row as f32 + 0.99);
        (self.bounds, *own) = (Some(bounds), (bounds, Card::Thread(content)));
        let scale = layout.scale;
        layout.cards.retain_mut(|(rect, card)| is_own(card) || make_way(rect, card, bounds, scale));
    }
}

/// Cuts a card back to the part that an open card leaves free. Returns whether enough is left.
fn make_way(bounds: &mut Rect, card: &mut Card, open: Rect, scale: f64) -> bool {
    let taken = open.grown(scaled(GAP, scale));
    if bounds.intersection(taken).is_none() {
        return true;
    }
    let (top, bottom) = match bounds.y < open.y {
        true => (bounds.y, taken.y),
        false => (taken.bottom(), bounds.bottom()),
    };
    *bounds = Rect::from_edges(bounds.x, top, bounds.right(), bottom);
    let Card::Thread(content) = card else { return false };
    content.fit(logical_height(*bounds, scale), 0);
    logical_height(*bounds, scale) >= BARE_HEIGHT
}

pub fn logical_height(bounds: Rect, scale: f64) -> i32 {
    scaled(bounds.height, 1.0 / scale)
}
