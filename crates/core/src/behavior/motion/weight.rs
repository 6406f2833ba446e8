//! Swinging, throwing and catching the pet.
//!
//! A throw makes the end of its path the pet's place at once, and the flight only shows the way
//! there. So whatever cuts a flight short leaves the pet on its feet. The place is saved at the end.

use std::time::{Duration, Instant};

use super::body::{Body, Support};
use super::flight::Flight;
use super::hand::HandTrack;
use super::room::feet_of;
use super::{Footing, STEP};
use crate::behavior::Behavior;
use crate::model::geometry::Point;

/// After a longer gap between frames, such as a suspend, all movement is over.
const LONGEST_CATCH_UP: Duration = Duration::from_secs(10);

impl Behavior {
    /// The pointer has dragged the pet, which it holds at `grip`, to this point.
    pub(in crate::behavior) fn swing(&mut self, now: Instant, point: Point, grip: (f64, f64)) {
        let scale = self.placement.monitor_near(point).map_or(1.0, |monitor| monitor.scale);
        let distance = self.movement.hand.note(now, point, scale);
        self.movement.body.pull(grip, distance);
    }

    /// Ends a drag with a throw, if it was fast enough to be one.
    pub(in crate::behavior) fn throw(&mut self, now: Instant) {
        let hand = std::mem::take(&mut self.movement.hand);
        let Some(velocity) = hand.throw(now).filter(|_| self.may_move()) else { return };
        self.placement.put_down();
        let Some(Footing { pet, room, .. }) = self.footing() else { return };
        let flight = Flight::new(room, feet_of(pet), velocity, &self.movement.roaming.other_pets);
        self.placement.remember(Some(flight.end()));
        self.placement.wander(Some(flight.feet()));
        (self.movement.flight, self.movement.footing) = (Some(flight), self.footing());
        self.movement.clock.iter_mut().for_each(|clock| clock.stepped_to = now);
        self.pointer.leave();
        self.cards.forget_pointer();
        self.cards.contract();
    }

    /// Takes a flying pet in hand, and returns whether it did. The screen shows the pet a frame or
    /// two behind, so a press near it counts.
    pub(in crate::behavior) fn catch(&mut self, now: Instant, point: Point) -> bool {
        let near = self.placement.rect().filter(|pet| pet.grown(pet.width).contains(point));
        let Some((pet, row)) = near.zip(self.movement.flight.as_ref().map(Flight::row)) else {
            return false;
        };
        (self.movement.flight, self.movement.hand) = (None, HandTrack::default());
        let grip = self.pointer.catch(point, pet, row);
        self.placement.carry(point, grip);
        self.swing(now, point, grip);
        true
    }

    pub(super) fn end_flight(&mut self) {
        if self.movement.flight.take().is_some() {
            self.placement.wander(None);
            self.save_places();
        }
    }

    pub(super) fn step_physics(&mut self, now: Instant) {
        let is_held = self.pointer.drag_row().is_some();
        let movement = &mut self.movement;
        let Some(clock) = &mut movement.clock else { return };
        if now > clock.stepped_to + LONGEST_CATCH_UP {
            (clock.stepped_to, movement.body) = (now, Body::default());
            return self.end_flight();
        }
        let step = Duration::from_secs_f64(STEP);
        while clock.stepped_to + step <= now {
            clock.stepped_to += step;
            let mut support = if is_held { Support::Hand } else { Support::Feet };
            if let Some(flight) = movement.flight.as_mut().filter(|flight| !flight.is_over()) {
                flight.step(|impact| movement.body.hit(impact));
                if !flight.is_on_floor() {
                    support = Support::Air(flight.speed_across());
                }
            }
            movement.body.step(support);
        }
        match &movement.flight {
            Some(flight) if flight.is_over() => self.end_flight(),
            Some(flight) => self.placement.wander(Some(flight.feet())),
            None => {}
        }
    }
}
