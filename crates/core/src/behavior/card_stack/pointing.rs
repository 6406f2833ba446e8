//! What the pointer is on, among the cards.

use std::time::Instant;

use super::CardStack;
use crate::activity::ThreadId;
use crate::activity::card::{Asked, Button, ButtonAction, CLOSE_SIDE, Card, CardContent};
use crate::behavior::card_key_hints;
use crate::model::geometry::{Point, Rect, scaled};

/// What a point on the cards stands for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CardTarget {
    Thread(ThreadId),
    Close(ThreadId),
    /// `None` while it takes no click.
    Button(Option<PressedButton>),
    Tip,
    More,
}

/// A button that takes clicks, and what its card showed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PressedButton {
    pub thread: ThreadId,
    pub asked: Option<Asked>,
    pub action: ButtonAction,
}

impl PressedButton {
    pub fn of(card: &CardContent, button: &Button) -> Option<Self> {
        let thread = card.id.clone().filter(|_| card.is_armed)?;
        Some(Self { thread, asked: card.asked, action: button.action })
    }
}

impl CardStack {
    /// Expands the stack under the pointer. It stays expanded in the gaps between the pet and the cards.
    pub fn follow(&mut self, now: Instant, point: Point, pet: Rect, is_on_pet: bool) {
        self.pointer = Some(point);
        if self.keyed.is_some() {
            return;
        }
        let parts = || self.layout.cards.iter().map(|&(rect, _)| rect).chain(self.layout.handles());
        let covered = self.held.as_ref().and_then(|(_, held)| held.layout.bounds_of_cards());
        let is_between =
            self.is_expanded && parts().chain(covered).fold(pet, Rect::union).contains(point);
        self.is_expanded = is_on_pet || is_between || parts().any(|rect| rect.contains(point));
        let under = match self.target_at(point) {
            Some(CardTarget::Thread(id)) => Some(id),
            _ => None,
        };
        self.opening.follow(now, point, under, self.layout.scale);
    }

    pub fn turn_wheel(&mut self, now: Instant, notches: f32) {
        self.opening.turn_wheel(now, notches);
    }

    pub fn target_at(&self, point: Point) -> Option<CardTarget> {
        let (rect, Card::Thread(face)) =
            self.layout.cards.iter().find(|(rect, _)| rect.contains(point))?
        else {
            return Some(CardTarget::More);
        };
        let is_under = |button: &&Button| button.bounds(*rect, self.layout.scale).contains(point);
        if let Some(button) = face.buttons.iter().find(is_under) {
            return Some(CardTarget::Button(PressedButton::of(face, button)));
        }
        if face.withheld.iter().any(|advice| is_under(&advice)) {
            return Some(if face.is_open {
                CardTarget::Button(None)
            } else {
                CardTarget::Thread(face.id.clone()?)
            });
        }
        let side = scaled(CLOSE_SIDE, self.layout.scale);
        let is_on_close = Rect::new(rect.right() - side, rect.y, side, side).contains(point);
        Some(face.id.clone().map_or(
            CardTarget::Tip,
            if is_on_close { CardTarget::Close } else { CardTarget::Thread },
        ))
    }

    /// Marks the card and the button that have the pointer or the keyboard.
    pub(super) fn highlight(&mut self) {
        let pointer = self.pointer.filter(|_| self.is_expanded);
        let has_pointer = |bounds: Rect| pointer.is_some_and(|pointer| bounds.contains(pointer));
        for (bounds, card) in &mut self.layout.cards {
            let Card::Thread(face) = card else { continue };
            let keyed = self.keyed.as_ref().filter(|keyed| face.id.as_ref() == Some(&keyed.id));
            face.is_hovered = has_pointer(*bounds) || keyed.is_some();
            for button in &mut face.buttons {
                button.is_hovered = has_pointer(button.bounds(*bounds, self.layout.scale));
                button.is_focused =
                    keyed.is_some_and(|it| it.focus == Some((button.action, face.asked)));
            }
            if keyed.is_some() && face.is_open {
                card_key_hints::write(face);
            }
        }
    }
}
