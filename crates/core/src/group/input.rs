//! Which pet gets the pointer, the wheel and the keys. Only one is in use at a time.

use std::time::Instant;

use super::PetGroup;
use crate::behavior::{Behavior, KeyOpener, Neighbours};
use crate::model::geometry::Point;
use crate::model::input::Button;
use crate::model::scene::PetId;

impl PetGroup {
    pub fn handle_pointer(&mut self, now: Instant, point: Point) {
        let current = self.current();
        let is_held = current.is_pressed() || current.wants_keys() || current.has_card_at(point);
        if let Some(id) = self.pet_at(point).filter(|_| !is_held) {
            self.turn_to(now, id);
        }
        let current = self.current_id();
        for id in self.iter().map(|(id, _)| id).collect::<Vec<_>>() {
            // The others follow it with their eyes, as long as it is not on them.
            let sees = |pet: &&mut Behavior| {
                id == current || !(pet.stands_at(point) || pet.has_card_at(point))
            };
            self.get_mut(id).filter(sees).into_iter().for_each(|it| it.handle_pointer(now, point));
        }
        self.settle(now);
    }

    pub fn handle_press(&mut self, now: Instant, button: Button, point: Point) {
        // Where a card and another pet overlap, either may be in front. The click is the pet's,
        // since it must not answer an agent by mistake.
        let is_dragging = self.current().is_pressed() && button != Button::Primary;
        if let Some(id) = self.pet_at(point).filter(|_| !is_dragging) {
            self.turn_to(now, id);
        }
        self.change_current(now, |pet| pet.handle_press(now, button, point));
    }

    /// As [`Self::change`], for the pet that last had the pointer or the keyboard.
    pub fn change_current(&mut self, now: Instant, change: impl FnOnce(&mut Behavior)) {
        self.change(now, self.current_id(), change);
    }

    /// Opens the leading card for keys, or the next one if a card has them already. After one
    /// pet's cards come the next pet's.
    pub fn open_for_keys(&mut self, now: Instant, opener: KeyOpener) {
        let unseen = self.activities().ranked().iter().filter(|it| !it.is_seen());
        let mut order = Vec::new();
        for (id, _) in unseen.filter_map(|it| self.holder_of(&it.id)) {
            if !order.contains(&id) && self.iter().any(|it| it.0 == id && it.1.is_visible()) {
                order.push(id);
            }
        }
        let current = self.current();
        let place =
            order.iter().position(|&id| id == self.current).filter(|_| current.wants_keys());
        let next = place.map_or(0, |place| place + usize::from(current.is_on_last_card()));
        let Some(&id) = order.get(next).or(order.first()) else { return };
        self.turn_to(now, id);
        self.change_current(now, |pet| pet.open_for_keys(now, opener));
    }

    /// Whether the desktop should send us the keyboard.
    pub fn wants_keys(&self) -> bool {
        self.current().wants_keys()
    }

    /// Whether the desktop should report pointer motion outside our windows.
    pub fn wants_pointer(&self, now: Instant) -> bool {
        self.iter().any(|(_, pet)| pet.wants_pointer(now))
    }

    fn current_id(&self) -> PetId {
        self.iter().map(|(id, _)| id).find(|&id| id == self.current).unwrap_or(PetId::MAIN)
    }

    fn pet_at(&self, point: Point) -> Option<PetId> {
        let tests: [fn(&Behavior, Point) -> bool; 3] =
            [Behavior::is_drawn_at, Behavior::has_card_at, Behavior::stands_at];
        tests.into_iter().find_map(|is_at| {
            let found = self.iter().filter(|(_, pet)| is_at(pet, point)).map(|(id, _)| id);
            found.max_by_key(|&id| id == self.current)
        })
    }

    /// Makes this the pet in use. The others' cards make way for its own from now on.
    fn turn_to(&mut self, now: Instant, id: PetId) {
        let before = self.current_id();
        if before != id {
            self.get_mut(before).into_iter().for_each(|pet| pet.stand_back(now));
        }
        self.current = id;
        let pets = self.pets_around(id);
        for pet in &self.others {
            self.main.share_guards(&pet.behavior);
        }
        self.others.iter_mut().for_each(|pet| pet.behavior.share_guards(&self.main));
        if let Some(pet) = self.get_mut(id).filter(|pet| !pet.is_in_use()) {
            pet.set_neighbours(Neighbours { cards: Vec::new(), pets });
        }
    }
}
