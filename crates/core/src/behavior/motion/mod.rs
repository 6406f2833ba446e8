//! How the pet moves: it swings in the hand, can be thrown, and roams if the user wants it to.
//!
//! While anything moves there is a frame at the display's rate, and afterwards there is no timer.

mod body;
mod flight;
mod hand;
mod roaming;
pub mod room;
pub mod route;
mod walking;
mod wayfinding;
mod weight;

use std::time::{Duration, Instant};

use self::body::Body;
use self::flight::Flight;
use self::hand::HandTrack;
use self::roaming::Roaming;
use self::room::Room;
pub use self::walking::RoamingLimit;
use super::Behavior;
use crate::model::geometry::{Point, Rect};
use crate::model::transform::Transform;
use crate::pet::row::Row;

/// One step of the physics, in seconds.
const STEP: f64 = 0.001;

/// Everything about one pet that is moving.
#[derive(Debug, Default)]
pub struct Movement {
    hand: HandTrack,
    body: Body,
    flight: Option<Flight>,
    roaming: Roaming,
    limit: RoamingLimit,
    /// `None` while nothing moves.
    clock: Option<FrameClock>,
    /// As the last frame left it. Any other change to it ends a flight or a walk.
    footing: Option<Footing>,
}

#[derive(Debug, Clone, Copy)]
struct FrameClock {
    /// How far the physics has got.
    stepped_to: Instant,
    next_frame: Instant,
}

/// Where the pet is, and where it belongs.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Footing {
    pet: Rect,
    room: Room,
    /// The feet of the place that the user chose.
    home: Point,
}

impl Movement {
    /// `None` while the pet's picture is at rest.
    pub fn transform(&self) -> Option<Transform> {
        self.body.transform()
    }

    /// Whether it has been thrown, and has not yet trotted to a stop.
    pub fn is_flying(&self) -> bool {
        self.flight.is_some()
    }

    /// Whether the pet is changing its place by itself.
    pub fn is_travelling(&self) -> bool {
        self.is_flying() || self.roaming.row().is_some()
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        let next_frame = self.clock.map(|clock| clock.next_frame);
        next_frame.into_iter().chain(self.roaming.poll_timeout()).min()
    }

    /// `None` says that the pointer has gone out of sight.
    pub fn note_pointer(&mut self, now: Instant, point: Option<Point>) {
        self.roaming.note_pointer(now, point);
    }

    /// Starts or stops the frames. They keep their beat, unless one was missed.
    fn schedule(&mut self, now: Instant, interval: Duration) {
        if !self.is_travelling() && self.body.is_settled() {
            self.clock = None;
            return;
        }
        let clock = self.clock.get_or_insert(FrameClock { stepped_to: now, next_frame: now });
        if clock.next_frame <= now {
            let on_beat = clock.next_frame + interval;
            clock.next_frame = if on_beat > now { on_beat } else { now + interval };
        }
    }
}

impl Behavior {
    /// The row of a pet that is dragged, or is on its way somewhere. It comes before all others.
    pub(super) fn moving_row(&self) -> Option<Row> {
        let flying = self.movement.flight.as_ref().map(Flight::row);
        self.pointer.drag_row().or(flying).or(self.movement.roaming.row())
    }

    /// Moves the pet on, if a frame is due.
    pub(super) fn advance_movement(&mut self, now: Instant) {
        if self.has_stepped_aside() {
            // A pet that had roamed to another monitor is home again, where it may be free to show.
            self.mind_full_screen(now);
        }
        if !self.may_move() {
            return self.stop_moving();
        }
        if self.footing() != self.movement.footing {
            self.end_flight();
            self.movement.roaming.halt();
        }
        // The keyboard can open the cards of a pet that is in the air.
        if self.cards.is_expanded() {
            self.end_flight();
        }
        let is_frame_due = self.movement.clock.is_some_and(|clock| clock.next_frame <= now);
        if is_frame_due {
            self.step_physics(now);
        }
        self.roam(now, is_frame_due);
        self.movement.footing = self.footing();
        let interval = self.frame_interval();
        self.movement.schedule(now, interval);
    }

    /// Ends all movement at once. A thrown pet is then where it would have stopped, and a roaming
    /// one is home.
    pub(super) fn stop_moving(&mut self) {
        self.end_flight();
        self.placement.wander(None);
        let movement = &mut self.movement;
        movement.roaming.halt();
        (movement.hand, movement.body, movement.clock) = Default::default();
    }

    fn may_move(&self) -> bool {
        self.shows_character() && !self.preferences.reduced_motion && self.footing().is_some()
    }

    fn footing(&self) -> Option<Footing> {
        let placement = &self.placement;
        let room = placement.room_on(placement.monitor()?);
        Some(Footing { pet: placement.rect()?, room, home: placement.home()? })
    }
}
