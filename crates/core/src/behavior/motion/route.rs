//! The way from one place to another: down to the bottom of the work area, along it, and up again.

use super::flight::GRAVITY;
use super::room::{Room, standing};
use crate::model::geometry::{Point, Rect};
use crate::pet::row::Row;

/// How far a hop goes sideways and how far it rises, as shares of the pet's width and height.
const HOP_LENGTH: f64 = 0.6;
const HOP_HEIGHT: f64 = 0.22;
/// How long a walk takes to reach its speed, and to stop, in seconds.
const EASING: f64 = 0.25;

/// A place for the pet's feet, on one monitor.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spot {
    pub feet: Point,
    pub room: Room,
}

/// How fast the pet goes.
#[derive(Debug, Clone, Copy)]
pub struct Pace {
    /// Its own widths in a second.
    pub widths: f64,
    /// It goes faster if crossing a monitor would take more seconds than this.
    pub longest: f64,
}

/// Walks and hops, one after another. Times are seconds from its start.
#[derive(Debug)]
pub struct Route {
    legs: Vec<Leg>,
    pub end: Spot,
}

#[derive(Debug)]
struct Leg {
    from: Point,
    to: Point,
    starts: f64,
    lasts: f64,
    /// For a hop, the time until its top, and gravity in desktop pixels.
    hop: Option<(f64, f64)>,
}

impl Spot {
    /// The pet's cell while it stands here.
    pub fn cell(self) -> Rect {
        standing(self.feet, self.room.pet)
    }

    /// The nearest to `x` on the bottom of the work area.
    pub fn on_floor(room: Room, x: i32) -> Self {
        Self { feet: room.clamp(Point::new(x, room.area.bottom())), room }
    }
}

impl Route {
    pub fn new(from: Spot, to: Spot, pace: Pace) -> Self {
        let mut route = Self { legs: Vec::new(), end: to };
        if from.room == to.room {
            route.cross(from, to.feet, pace);
        } else {
            // Monitors need not touch or line up, so it leaves one and hops in on the other.
            let exit = Spot::on_floor(from.room, to.feet.x);
            let entry = Spot::on_floor(to.room, exit.feet.x);
            route.cross(from, exit.feet, pace);
            route.hop(to.room, entry.feet, entry.feet);
            route.cross(entry, to.feet, pace);
        }
        route
    }

    pub fn seconds(&self) -> f64 {
        self.legs.last().map_or(0.0, Leg::ends)
    }

    /// The feet and the row at this time, or `None` once it has arrived.
    pub fn at(&self, time: f64) -> Option<(Point, Row)> {
        let leg = self.legs.iter().find(|leg| time < leg.ends())?;
        let goes_left = leg.to.x < leg.from.x || self.end.feet.x < leg.from.x;
        let row = if goes_left { Row::RunningLeft } else { Row::RunningRight };
        Some((leg.feet_at(time - leg.starts), row))
    }

    /// The speed in logical pixels of a landing between these times.
    pub fn landing(&self, after: f64, until: f64) -> Option<f64> {
        let mut ended = self.legs.iter().filter(|leg| after < leg.ends() && leg.ends() <= until);
        ended.find_map(|leg| Some((leg.lasts - leg.hop?.0) * GRAVITY))
    }

    fn cross(&mut self, Spot { feet: from, room }: Spot, to: Point, pace: Pace) {
        let reach = (f64::from(room.pet.width) * HOP_LENGTH) as i32;
        // Where a place above the floor is hopped to or from, on the way to `other`.
        let step_off = |place: Point, other: Point| match Spot::on_floor(room, place.x).feet {
            floor if floor == place => place,
            floor => floor + Point::new((other.x - place.x).clamp(-reach, reach), 0),
        };
        let first = step_off(from, to);
        let last = step_off(to, first);
        if from != first {
            self.hop(room, from, first);
        }
        if first != last {
            let distance = first.distance_to(last);
            let seconds = distance / (f64::from(room.pet.width) * pace.widths);
            self.add(first, last, seconds.min(pace.longest) + EASING, None);
        }
        if last != to {
            self.hop(room, last, to);
        }
    }

    fn hop(&mut self, room: Room, from: Point, to: Point) {
        let gravity = GRAVITY * room.scale;
        let top = f64::from(from.y.min(to.y)) - f64::from(room.pet.height) * HOP_HEIGHT;
        let [rise, fall] = [from, to].map(|end| (2.0 * (f64::from(end.y) - top) / gravity).sqrt());
        self.add(from, to, rise + fall, Some((rise, gravity)));
    }

    fn add(&mut self, from: Point, to: Point, lasts: f64, hop: Option<(f64, f64)>) {
        self.legs.push(Leg { from, to, starts: self.seconds(), lasts, hop });
    }
}

impl Leg {
    fn ends(&self) -> f64 {
        self.starts + self.lasts
    }

    fn feet_at(&self, time: f64) -> Point {
        let (share, drop) = match self.hop {
            Some((rise, gravity)) => (time / self.lasts, gravity * time * (time / 2.0 - rise)),
            None => (eased(time, self.lasts), 0.0),
        };
        let across = f64::from(self.to.x - self.from.x) * share;
        self.from + Point::new(across.round() as i32, drop.round() as i32)
    }
}

/// The share of a walk that is done by this time. It speeds up, holds its speed, and slows down.
fn eased(time: f64, lasts: f64) -> f64 {
    let ramp = EASING.min(lasts / 2.0);
    let lost = |time: f64| (ramp - time).max(0.0).powi(2) / (2.0 * ramp);
    (time - ramp / 2.0 + lost(time) - lost(lasts - time)) / (lasts - ramp)
}
