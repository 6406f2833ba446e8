//! Everything an animation can change. In each pair, screen left comes first.

use crate::pipeline::geometry::{Vector, pt};
use crate::pipeline::rig::{Bone, Turn};

/// The y of the desk.
pub const GROUND: f32 = 198.0;
/// From the pot's base to its mouth.
pub const POT_HEIGHT: f32 = 85.0;
const FOOT_RADIUS: f32 = 29.0;

#[derive(Clone, Copy)]
pub struct Pose {
    /// The middle of the pot's base in the cell, before it tips.
    pub base: Vector,
    /// Degrees that the pot tips on the edge of its foot.
    pub tip: f32,
    pub stretch: f32,
    pub turn: Turn,
    pub eyes: Eyes,
    pub mouth: Mouth,
    /// The two long leaves. Their angles run outward.
    pub arms: [Stalk; 2],
    pub stem: Stalk,
    pub crown: Crown,
    /// Degrees that every leaf bends to the right.
    pub sway: f32,
    /// Degrees that every leaf bends outward and down.
    pub droop: f32,
    pub wilted: bool,
}

#[derive(Clone, Copy)]
pub struct Stalk {
    pub length: f32,
    /// Its heading at the root.
    pub heading: f32,
    /// How far it has turned by the tip.
    pub curl: f32,
}

/// What the stem bears.
#[derive(Clone, Copy)]
pub enum Crown {
    Shoot,
    /// A flower, open by this much, about 1.
    Flower(f32),
    /// The stem is a tendril, curled into a question mark.
    Question,
}

#[derive(Clone, Copy)]
pub enum Eyes {
    Open,
    Wide,
    Shut,
    Smiling,
    Sad,
}

#[derive(Clone, Copy)]
pub enum Mouth {
    /// From -1, a frown, to 1, a smile.
    Line(f32),
    Glad,
    Oh,
}

pub const fn stalk(length: f32, heading: f32, curl: f32) -> Stalk {
    Stalk { length, heading, curl }
}

impl Pose {
    pub const REST: Self = Self {
        base: pt(96.0, GROUND),
        tip: 0.0,
        stretch: 1.0,
        turn: Turn { yaw: 0.0, pitch: 0.0 },
        eyes: Eyes::Open,
        mouth: Mouth::Line(0.8),
        arms: [stalk(84.0, 42.0, 80.0), stalk(84.0, 40.0, 66.0)],
        stem: stalk(66.0, -5.0, 24.0),
        crown: Crown::Shoot,
        sway: 0.0,
        droop: 0.0,
        wilted: false,
    };

    /// Its origin is the middle of the base.
    pub fn pot(&self) -> Bone {
        let edge = pt(FOOT_RADIUS * self.tip.signum(), 0.0);
        Bone::at(self.base + edge).rotated(self.tip).moved(edge * -1.0).stretched(self.stretch)
    }

    /// Its origin is where the plant leaves the soil.
    pub fn soil(&self) -> Bone {
        let middle = pt(self.turn.parallax(5.0).x, 3.0 - POT_HEIGHT);
        Bone::at(self.pot().point(middle)).rotated(self.tip)
    }
}
