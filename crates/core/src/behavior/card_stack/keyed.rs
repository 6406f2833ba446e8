//! Which card has the keyboard, and which of its buttons the focus.

use super::CardStack;
use crate::activity::ThreadId;
use crate::activity::card::{Asked, ButtonAction, CardContent};

/// The card that has the keyboard.
pub struct KeyedCard {
    pub id: ThreadId,
    /// The button that Enter would press, and what it was for when it got the focus.
    pub focus: Option<(ButtonAction, Option<Asked>)>,
}

impl CardStack {
    /// Holds the cards still and this one open, wherever the pointer is.
    pub fn give_keys_to(&mut self, id: ThreadId) {
        self.keyed = Some(KeyedCard { id, focus: None });
    }

    pub fn finish_with_keys(&mut self) {
        if self.keyed.is_some() {
            self.contract();
        }
    }

    pub fn keyed_card(&self) -> Option<&CardContent> {
        self.card_of(&self.keyed.as_ref()?.id)
    }

    pub fn focus_button(&mut self, action: Option<ButtonAction>) {
        let focus = action.zip(self.keyed_card().map(|card| card.asked));
        self.keyed.iter_mut().for_each(|keyed| keyed.focus = focus);
    }

    /// Whether a button was given the focus, even if it has gone since.
    pub fn has_focused_a_button(&self) -> bool {
        self.keyed.as_ref().is_some_and(|keyed| keyed.focus.is_some())
    }
}
