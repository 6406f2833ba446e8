//! Finding cards' buttons through `status`, and clicking them for real.

use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::protocol::{ButtonStatus, CardStatus};

use super::{CORNER, Desk, until};

impl Desk {
    /// The threads' cards that are on screen.
    pub fn cards(&self) -> Vec<CardStatus> {
        serde_json::from_value(self.home.json("status")["cards"].take()).unwrap()
    }

    /// The names of the buttons on each card whose id starts like this.
    pub fn buttons(&self, id: &str) -> Vec<String> {
        let cards = self.cards().into_iter().filter(|card| card.id.starts_with(id));
        cards.flat_map(|card| card.buttons).map(|button| button.name).collect()
    }

    /// Points at the pet, which brings out every card, and waits for one whose id starts like this.
    #[track_caller]
    pub fn bring_out_card(&self, id: &str) -> Rect {
        self.point_at(Point::new(5, 5));
        self.point_at(CORNER.center());
        let find = || self.cards().into_iter().find(|card| card.id.starts_with(id));
        until(&format!("{id} has a card"), find).bounds
    }

    /// Puts the pointer on a button, and waits until it takes a click there.
    #[track_caller]
    pub fn aim_at_button(&self, id: &str, name: &str) -> Point {
        let mut pointer = None;
        until(&format!("{id} has the button {name}, ready under the pointer"), || {
            let cards = self.cards().into_iter().filter(|card| card.id.starts_with(id));
            let ButtonStatus { bounds, ready, .. } =
                cards.flat_map(|card| card.buttons).find(|button| button.name == name)?;
            if pointer.replace(bounds.center()) != pointer {
                self.point_at(bounds.center());
                return None;
            }
            pointer.filter(|_| ready)
        })
    }

    /// Clicks a button once it takes clicks, and moves the pointer off the cards.
    #[track_caller]
    pub fn press_button(&self, id: &str, name: &str) {
        if !self.buttons(id).iter().any(|button| button == name) {
            self.bring_out_card(id);
        }
        self.click(self.aim_at_button(id, name), 1);
        self.point_at(Point::new(5, 5));
    }
}
