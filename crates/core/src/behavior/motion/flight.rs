//! A thrown pet's path: through the air, off the work area's edges, and along its bottom to a stop.
//!
//! It goes in fixed steps, so the path is the same at any frame rate and its end is known from the
//! start. Lengths are logical pixels, and times are seconds.

use super::STEP;
use super::room::{Room, standing};
use crate::model::geometry::{Point, Rect};
use crate::pet::row::Row;

pub const GRAVITY: f64 = 2800.0;
/// The share of its sideways speed that the air takes in a second.
const AIR_DRAG: f64 = 0.45;
/// The shares of its speed that a bounce keeps.
const WALL_BOUNCE: f64 = 0.5;
const CEILING_BOUNCE: f64 = 0.3;
const FLOOR_BOUNCE: f64 = 0.33;
const FLOOR_SKID: f64 = 0.6;
/// A slower fall ends with no bounce.
const SLOWEST_BOUNCE: f64 = 1100.0;
/// How long it stays against an edge, which is while it is squashed.
const CONTACT: f64 = 0.075;
const TROT_SPEEDS: (f64, f64) = (220.0, 330.0);
/// With less sideways speed it lands on the spot.
const SLOWEST_DRIFT: f64 = 25.0;
const BRAKING: f64 = 240.0;
const STOPPED: f64 = 30.0;

/// An edge of the work area.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edge {
    Left,
    Right,
    Top,
    Bottom,
}

/// A hit on an edge.
#[derive(Debug, Clone, Copy)]
pub struct Impact {
    pub edge: Edge,
    pub speed: f64,
}

/// A thrown pet, until it has stopped.
#[derive(Debug, Clone)]
pub struct Flight {
    across: Axis,
    down: Axis,
    scale: f64,
    has_landed: bool,
    faces_left: bool,
    /// Where it trots on to, if another pet stands where it stops.
    aside: Option<f64>,
}

/// The feet's movement in one direction.
#[derive(Debug, Clone)]
struct Axis {
    place: f64,
    speed: f64,
    limits: (f64, f64),
    /// How much longer it stays against an edge.
    contact: f64,
}

impl Axis {
    /// Moves on one step. Returns the speed with which it has hit a limit, if it has.
    fn step(&mut self, acceleration: f64) -> Option<f64> {
        if self.contact > 0.0 {
            self.contact -= STEP;
            return None;
        }
        self.speed += acceleration * STEP;
        let free = self.place + self.speed * STEP;
        self.place = free.max(self.limits.0).min(self.limits.1);
        (self.place != free).then_some(self.speed)
    }

    fn bounce(&mut self, share: f64) {
        (self.speed, self.contact) = (-self.speed * share, CONTACT);
    }
}

impl Flight {
    pub fn new(room: Room, feet: Point, velocity: (f64, f64), other_pets: &[Rect]) -> Self {
        let ((least, most), logical) = (room.limits(), |it: i32| f64::from(it) / room.scale);
        let axis = |place, speed, least, most| Axis {
            place: logical(place),
            speed,
            limits: (logical(least), logical(most)),
            contact: 0.0,
        };
        let mut flight = Self {
            across: axis(feet.x, velocity.0, least.x, most.x),
            down: axis(feet.y, velocity.1, least.y, most.y),
            scale: room.scale,
            has_landed: false,
            faces_left: velocity.0 < 0.0,
            aside: None,
        };
        flight.aside = free_place_beside(flight.end(), room, other_pets).map(logical);
        flight
    }

    /// In desktop pixels.
    pub fn feet(&self) -> Point {
        let pixel = |axis: &Axis| (axis.place * self.scale).round() as i32;
        Point::new(pixel(&self.across), pixel(&self.down))
    }

    /// Where its feet will stop, in desktop pixels.
    pub fn end(&self) -> Point {
        let mut rest = self.clone();
        while !rest.is_over() {
            rest.step(|_| {});
        }
        rest.feet()
    }

    pub fn is_over(&self) -> bool {
        self.has_stopped() && self.aside.is_none()
    }

    fn has_stopped(&self) -> bool {
        self.has_landed && self.across.speed.abs() < STOPPED
    }

    /// Whether it is on the bottom edge, if only for a bounce.
    pub fn is_on_floor(&self) -> bool {
        self.has_landed || self.down.place >= self.down.limits.1
    }

    pub fn speed_across(&self) -> f64 {
        self.across.speed
    }

    pub fn row(&self) -> Row {
        if self.faces_left { Row::RunningLeft } else { Row::RunningRight }
    }

    pub fn step(&mut self, mut hit: impl FnMut(Impact)) {
        if let Some(aside) = self.aside.filter(|_| self.has_stopped()) {
            let (left, stride) = (aside - self.across.place, TROT_SPEEDS.0 * STEP);
            self.across.place += left.clamp(-stride, stride);
            (self.faces_left, self.aside) = (left < 0.0, (left.abs() > stride).then_some(aside));
            return;
        }
        let slowing = match self.has_landed {
            true => BRAKING * self.across.speed.signum(),
            false => AIR_DRAG * self.across.speed,
        };
        if let Some(speed) = self.across.step(-slowing) {
            let edge = if speed < 0.0 { Edge::Left } else { Edge::Right };
            hit(Impact { edge, speed: speed.abs() });
            self.across.bounce(WALL_BOUNCE);
        }
        // It turns round as it leaves a wall, and not as it hits.
        if self.across.contact <= 0.0 && self.across.speed.abs() >= STOPPED {
            self.faces_left = self.across.speed < 0.0;
        }
        if self.has_landed {
            return;
        }
        let Some(speed) = self.down.step(GRAVITY) else { return };
        hit(Impact {
            edge: if speed < 0.0 { Edge::Top } else { Edge::Bottom },
            speed: speed.abs(),
        });
        if speed < 0.0 {
            return self.down.bounce(CEILING_BOUNCE);
        }
        self.across.speed *= FLOOR_SKID;
        if speed >= SLOWEST_BOUNCE {
            return self.down.bounce(FLOOR_BOUNCE);
        }
        self.has_landed = true;
        let drift = self.across.speed;
        self.across.speed = match drift.abs() < SLOWEST_DRIFT {
            true => 0.0,
            false => drift.abs().clamp(TROT_SPEEDS.0, TROT_SPEEDS.1).copysign(drift),
        };
    }
}

/// The nearest x at which the feet are clear of other pets. `None` if they are already, or if the
/// floor is full.
fn free_place_beside(feet: Point, room: Room, other_pets: &[Rect]) -> Option<i32> {
    let cell = standing(feet, room.pet);
    let is_free = |x: i32| {
        let feet = Point::new(x, feet.y);
        let covers = |other: &Rect| other.intersection(standing(feet, room.pet)).is_some();
        room.clamp(feet) == feet && !other_pets.iter().any(covers)
    };
    let steps = other_pets.iter().flat_map(|it| [it.x - cell.right(), it.right() - cell.x]);
    let step = steps.filter(|step| is_free(feet.x + step)).min_by_key(|step| step.abs())?;
    (!is_free(feet.x)).then_some(feet.x + step)
}
