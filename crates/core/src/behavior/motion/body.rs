//! How the pet's picture gives: it swings in the hand, leans in flight and squashes against an edge.
//!
//! Each of those is a damped spring. Once all have settled there is no transform, and so no cost.

use std::f64::consts::TAU;

use super::STEP;
use super::flight::{Edge, Impact};
use crate::model::transform::Transform;

/// In degrees.
const WIDEST_SWING: f64 = 14.0;
const WIDEST_LEAN: f64 = 24.0;
/// The speed at which it has three quarters of those, in logical pixels a second.
const BRISK: f64 = 1100.0;
/// The hand's speed is averaged over about this many seconds.
const HAND_SMOOTHING: f64 = 0.06;
/// Held lower than this share of its height, it is the head that trails.
const WAIST: f64 = 0.72;
/// The share of its height that the hardest hit takes, and the speed of a hit that takes most of that.
const DEEPEST_SQUASH: f64 = 0.3;
const HARD_HIT: f64 = 1500.0;
/// How much it widens for what it loses in height.
const BULGE: f64 = 0.75;
/// How long the pivot takes to go most of the way to a new place, in seconds.
const PIVOT_EASING: f64 = 0.05;

const SWINGING: Stiffness = Stiffness { hertz: 1.8, damping: 0.21 };
const FLYING: Stiffness = Stiffness { hertz: 2.0, damping: 0.5 };
const STANDING: Stiffness = Stiffness { hertz: 4.0, damping: 0.7 };
const SQUASHING: Stiffness = Stiffness { hertz: 4.6, damping: 0.36 };
/// The speed that takes a squashing spring as far as 1.
const SQUASH_KICK: f64 = 46.0;

/// What bears the pet's weight.
#[derive(Debug, Clone, Copy)]
pub enum Support {
    Hand,
    /// It flies this many logical pixels a second to the right.
    Air(f64),
    Feet,
}

/// The tilt and the squash of the pet's picture.
#[derive(Debug, Default)]
pub struct Body {
    /// Where it is held, and what it turns about, as fractions of its width and height.
    grip: (f64, f64),
    pivot: (f64, f64),
    /// In logical pixels a second, to the right.
    hand_speed: f64,
    degrees: Spring,
    /// The shares of its width and height that it has lost.
    squash: (Spring, Spring),
    /// The side that stays put in each of those, as 0 or 1.
    anchor: (f64, f64),
}

#[derive(Clone, Copy)]
struct Stiffness {
    hertz: f64,
    /// At 1 it no longer overshoots.
    damping: f64,
}

#[derive(Debug, Default)]
struct Spring {
    value: f64,
    speed: f64,
}

impl Spring {
    fn step(&mut self, target: f64, Stiffness { hertz, damping }: Stiffness) {
        let rate = TAU * hertz;
        self.speed += (rate * (target - self.value) - 2.0 * damping * self.speed) * rate * STEP;
        self.value += self.speed * STEP;
    }

    /// Whether it will stay within about this distance of zero.
    fn is_within(&self, distance: f64, stiffness: Stiffness) -> bool {
        self.value.hypot(self.speed / (TAU * stiffness.hertz)) < distance
    }
}

impl Body {
    /// The hand that holds it at `grip` has moved this many logical pixels to the right.
    pub fn pull(&mut self, grip: (f64, f64), distance: f64) {
        // A pet that is dragged by its badge is held from outside its cell.
        self.grip = (grip.0.clamp(0.0, 1.0), grip.1.clamp(0.0, 1.0));
        if self.is_settled() {
            self.pivot = self.grip;
        }
        self.hand_speed =
            (self.hand_speed + distance / HAND_SMOOTHING).clamp(-4.0 * BRISK, 4.0 * BRISK);
    }

    pub fn hit(&mut self, Impact { edge, speed }: Impact) {
        let (spring, anchor) = match edge {
            Edge::Left | Edge::Right => (&mut self.squash.0, &mut self.anchor.0),
            Edge::Top | Edge::Bottom => (&mut self.squash.1, &mut self.anchor.1),
        };
        *anchor = if matches!(edge, Edge::Left | Edge::Top) { 0.0 } else { 1.0 };
        spring.speed = SQUASH_KICK * DEEPEST_SQUASH * (speed / HARD_HIT).tanh();
    }

    pub fn step(&mut self, support: Support) {
        let (degrees, stiffness, pivot) = match support {
            Support::Hand => {
                let lever = if self.grip.1 < WAIST { 1.0 } else { -0.6 };
                (lever * WIDEST_SWING * (self.hand_speed / BRISK).tanh(), SWINGING, self.grip)
            }
            Support::Air(speed) => (WIDEST_LEAN * (speed / BRISK).tanh(), FLYING, (0.5, 0.5)),
            Support::Feet => (0.0, STANDING, (0.5, 1.0)),
        };
        self.degrees.step(degrees, stiffness);
        self.squash.0.step(0.0, SQUASHING);
        self.squash.1.step(0.0, SQUASHING);
        self.hand_speed *= 1.0 - STEP / HAND_SMOOTHING;
        self.pivot.0 += (pivot.0 - self.pivot.0) * STEP / PIVOT_EASING;
        self.pivot.1 += (pivot.1 - self.pivot.1) * STEP / PIVOT_EASING;
    }

    /// Whether what is left of its movement is too small to see.
    pub fn is_settled(&self) -> bool {
        self.hand_speed.abs() < BRISK / 20.0
            && self.degrees.is_within(0.4, SWINGING)
            && [&self.squash.0, &self.squash.1].iter().all(|it| it.is_within(0.005, SQUASHING))
    }

    pub fn transform(&self) -> Option<Transform> {
        let (across, down) = (self.squash.0.value, self.squash.1.value);
        // The shift keeps the anchored side in its place, wherever the pivot is.
        let along = |lost: f64, gained: f64, anchor: f64, pivot: f64| {
            let shift = (anchor - pivot) * lost - (0.5 - pivot) * gained;
            ((1.0 - lost + gained) as f32, shift as f32)
        };
        let x = along(across, down * BULGE, self.anchor.0, self.pivot.0);
        let y = along(down, across * BULGE, self.anchor.1, self.pivot.1);
        (!self.is_settled()).then_some(Transform {
            pivot: (self.pivot.0 as f32, self.pivot.1 as f32),
            stretch: (x.0, y.0),
            degrees: self.degrees.value as f32,
            shift: (x.1, y.1),
        })
    }
}
