//! Keeps the pets and their cards out of each other's way.
//!
//! The pets lay out their cards in turn, each around the cards of those before it. The pet that is
//! in use goes first, so nothing moves under the pointer, and then those whose threads wait.

use std::time::Instant;

use super::{PetGroup, free_place};
use crate::activity::State;
use crate::behavior::{Behavior, Neighbours, RoamingLimit};
use crate::model::geometry::{Point, Rect};
use crate::model::scene::PetId;

impl PetGroup {
    /// Moves a project's pet to a free place beside the main one.
    pub fn reset_place(&mut self, now: Instant, id: PetId) {
        self.move_to_free_place(now, id);
        self.settle(now);
    }

    /// Keeps every pet from roaming, as while they are minimised or a menu is open.
    pub fn hold_still(&mut self, now: Instant, is_wanted: bool) {
        if std::mem::replace(&mut self.holds_still, is_wanted) != is_wanted {
            self.settle(now);
        }
    }

    pub(super) fn arrange(&mut self, now: Instant) {
        let turn = |(id, pet): (PetId, &Behavior)| {
            (!pet.is_in_use(), pet.activities().in_state(State::Waiting).len() == 0, id)
        };
        let mut order: Vec<_> = self.iter().map(turn).collect();
        order.sort_unstable();
        let mut cards = Vec::new();
        for (.., id) in order {
            let neighbours = Neighbours { cards: cards.clone(), pets: self.pets_around(id) };
            let others = self.iter().filter(|(other, _)| *other != id);
            let others: Vec<_> = others.map(|(_, pet)| pet).collect();
            let claimed = others.iter().filter_map(|pet| pet.claimed_rect()).collect();
            let limit = if self.holds_still {
                RoamingLimit::HoldStill
            } else if others.iter().any(|pet| !pet.layout().cards.is_empty()) {
                RoamingLimit::NoStrolls
            } else {
                RoamingLimit::None
            };
            let Some(pet) = self.get_mut(id) else { continue };
            pet.set_other_pets(claimed);
            pet.limit_roaming(now, limit);
            if pet.set_neighbours(neighbours) {
                pet.catch_up(now);
            }
            cards.extend(pet.layout().bounds_of_cards());
        }
    }

    /// What the other pets stand on.
    pub(super) fn pets_around(&self, id: PetId) -> Vec<Rect> {
        self.iter().filter(|(other, _)| *other != id).flat_map(|(_, pet)| pet.footprint()).collect()
    }

    /// Gives a project's pet the monitors, and a free place if it has none on them. With
    /// `gives_way`, it also leaves its own place to a pet that stands there.
    pub(super) fn put_on_screen(&mut self, now: Instant, id: PetId, gives_way: bool) {
        let (monitors, taken) = (self.monitors.clone(), self.taken_places(id));
        let Some(pet) = self.get_mut(id) else { return };
        pet.set_monitors(now, monitors);
        let Some(own) = pet.placement().rect() else { return };
        if !pet.placement().has_saved_place() {
            self.move_to_free_place(now, id);
        } else if gives_way && taken.iter().any(|it| it.intersection(own).is_some()) {
            self.move_to_free_place(now, id);
            // It goes back to its own place next time.
            self.get_mut(id).into_iter().for_each(Behavior::forget_unsaved_places);
        }
    }

    /// The other pets, hidden or not, their own places, and the cards that the user is at.
    fn taken_places(&self, id: PetId) -> Vec<Rect> {
        let taken = |(_, pet): (_, &Behavior)| {
            let cards = pet.layout().bounds_of_cards().filter(|_| pet.is_in_use());
            [pet.claimed_rect(), pet.home_rect(), cards]
        };
        self.iter().filter(|(other, _)| *other != id).flat_map(taken).flatten().collect()
    }

    fn move_to_free_place(&mut self, now: Instant, id: PetId) {
        let Some(beside) = self.main.home_rect() else { return };
        let Some(monitor) = self.main.placement().monitor_near(beside.center()).cloned() else {
            return;
        };
        let taken = self.taken_places(id);
        let Some(pet) = self.get_mut(id) else { return };
        let size = pet.placement().size_on(&monitor);
        let (x, y) = monitor.to_logical(free_place::find(size, beside, &taken, &monitor));
        pet.move_to(now, Some(Point::new(x.round() as i32, y.round() as i32)));
        pet.restart_roaming(now);
    }
}
