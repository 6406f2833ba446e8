//! Opening a card for keys: `deskimp card` and its hotkey.

use std::time::Instant;

use super::{Core, PopupState};
use crate::behavior::KeyOpener;

const NO_CARD: &str = "there is no card to open";

impl Core {
    /// Shows the pet if need be, and gives the keyboard to the leading card or to the next.
    pub(super) fn open_card(&mut self, now: Instant, opener: KeyOpener) -> Result<(), String> {
        if self.pets.activities().ranked().iter().all(|activity| activity.is_seen()) {
            return Err(NO_CARD.into());
        }
        if !self.shows_all_news() {
            self.set_visible(now, true);
        }
        self.popup = PopupState::Closed;
        self.pets.open_for_keys(now, opener);
        self.pets.wants_keys().then_some(()).ok_or_else(|| NO_CARD.into())
    }

    /// An agent can send the request too, hoping that the user's typing lands on Allow.
    pub(super) fn open_card_on_request(&mut self, now: Instant) -> Result<(), String> {
        self.pets.iter().try_for_each(|(_, pet)| pet.check_request_for_keys(now))?;
        self.open_card(now, KeyOpener::Request { has_tabbed: false })
    }
}
