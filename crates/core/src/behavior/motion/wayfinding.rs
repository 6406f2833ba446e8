//! Where a roaming pet goes: clear of the pointer on the way, and of other pets at the end.

use fastrand::Rng;

use super::room::Room;
use super::route::{Pace, Route, Spot};
use crate::model::geometry::{Point, Rect};

const STROLLING: Pace = Pace { widths: 0.8, longest: 8.0 };
const HURRYING: Pace = Pace { widths: 2.6, longest: 3.0 };
/// The shortest and the longest stroll, in the pet's widths.
const STROLL_LENGTHS: (f64, f64) = (1.5, 4.5);
const TRIES: usize = 12;
/// The pet and its cards come no nearer to the pointer, in logical pixels.
const CLEARANCE: f64 = 70.0;
/// How often a route is checked against the pointer, in seconds.
const CHECK_EVERY: f64 = 0.05;

/// What is around a pet that may set off.
#[derive(Debug, Clone, Copy)]
pub struct Surroundings<'a> {
    pub here: Spot,
    /// Around the pet, its badge and its cards.
    pub extent: Rect,
    pub pointer: Option<Point>,
    pub other_pets: &'a [Rect],
}

impl Surroundings<'_> {
    /// A short way along the bottom of the work area.
    pub fn stroll(&self, random: &mut Rng) -> Option<Route> {
        let (Spot { feet, room }, (shortest, longest)) = (self.here, STROLL_LENGTHS);
        (0..TRIES).find_map(|_| {
            let widths = shortest + random.f64() * (longest - shortest);
            let length = (widths * f64::from(room.pet.width)) as i32;
            let to = Spot::on_floor(room, feet.x + if random.bool() { length } else { -length });
            self.route(to, STROLLING).filter(|_| self.is_worth_going(to))
        })
    }

    pub fn way_home(&self, home: Spot) -> Option<Route> {
        self.route(home, STROLLING).filter(|_| home != self.here)
    }

    /// To the floor below a window in `room`, or as near to there as is free. `None` if it is there.
    pub fn way_to_window(&self, window: Rect, room: Room) -> Option<Route> {
        let from = self.here.feet.x;
        if room == self.here.room && (window.x..window.right()).contains(&from) {
            return None;
        }
        // A terminal's text is at its left, so the pet and its card go to its right end.
        let goal = (window.right() - room.pet.width * 2 / 3).max(window.center().x);
        let step = (room.pet.width / 2).max(1);
        let back = step * (from - goal).signum();
        (0..=(from - goal).abs() / step)
            .map(|count| Spot::on_floor(room, goal + back * count))
            .take_while(|&to| self.is_worth_going(to))
            .find_map(|to| self.route(to, HURRYING))
    }

    /// Whether moving the feet there would bring the pet or its cards too near to the pointer.
    pub fn would_crowd_pointer(&self, feet: Point) -> bool {
        let moved = Rect::at(self.extent.origin() + (feet - self.here.feet), self.extent.size());
        self.pointer.is_some_and(|pointer| {
            let least = self.extent.distance_to(pointer).min(CLEARANCE * self.here.room.scale);
            moved.distance_to(pointer) < least
        })
    }

    fn is_worth_going(&self, to: Spot) -> bool {
        to.room != self.here.room || (to.feet.x - self.here.feet.x).abs() >= to.room.pet.width / 2
    }

    fn route(&self, to: Spot, pace: Pace) -> Option<Route> {
        let (route, cell) = (Route::new(self.here, to, pace), to.cell());
        let on_the_way = (0..).map_while(|count| route.at(f64::from(count) * CHECK_EVERY));
        let mut places = on_the_way.map(|(feet, _)| feet).chain([to.feet]);
        let is_free = self.other_pets.iter().all(|other| other.intersection(cell).is_none())
            && !places.any(|feet| self.would_crowd_pointer(feet));
        is_free.then_some(route)
    }
}
