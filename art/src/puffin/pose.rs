//! Everything an animation can change. In each pair, screen left comes first.

use crate::pipeline::geometry::{Vector, pt};
use crate::pipeline::rig::{Bone, Turn};

/// The y of the soles.
pub const GROUND: f32 = 197.0;

#[derive(Clone, Copy)]
pub struct Pose {
    /// The bottom of the belly, in the cell.
    pub seat: Vector,
    pub size: f32,
    pub lean: f32,
    pub stretch: f32,
    pub body_yaw: f32,
    /// How far the head is pushed from its place on the shoulders.
    pub crane: Vector,
    /// The head's angle in the cell, which a bird holds whatever its body does.
    pub head_tilt: f32,
    pub turn: Turn,
    pub eyes: Eyes,
    /// Where the pupils point, within the unit circle.
    pub look: Vector,
    /// From -1, worried, to 1, intent.
    pub frown: f32,
    /// The angle between the halves of the beak.
    pub gape: f32,
    /// How far the tuft trails to the right, in degrees.
    pub tuft: f32,
    /// Degrees of lift.
    pub tail: f32,
    pub wings: [Wing; 2],
    pub feet: [Foot; 2],
}

#[derive(Clone, Copy)]
pub enum Eyes {
    /// How far the lids are down, from 0 to 1.
    Open(f32),
    Shut,
    Happy,
}

#[derive(Clone, Copy)]
pub struct Wing {
    /// Degrees out from hanging straight down.
    pub lift: f32,
    /// From 0, folded, to 1, fanned.
    pub spread: f32,
}

#[derive(Clone, Copy)]
pub struct Foot {
    /// In the cell.
    pub heel: Vector,
    /// How far the toes point down, in degrees.
    pub tilt: f32,
    /// The sign of x that the toes point to.
    pub facing: f32,
}

impl Wing {
    /// Hides the far wing behind the breast.
    pub const TUCKED: Self = wing(-24.0, 0.0);
}

pub const fn wing(lift: f32, spread: f32) -> Wing {
    Wing { lift, spread }
}

/// Both feet flat on the ground, splayed either side of `x`.
pub const fn planted(x: f32) -> [Foot; 2] {
    [
        Foot { heel: pt(x - 15.0, GROUND), tilt: 0.0, facing: -1.0 },
        Foot { heel: pt(x + 15.0, GROUND), tilt: 0.0, facing: 1.0 },
    ]
}

impl Pose {
    /// Standing, turned enough to show the side of the beak.
    pub const REST: Self = Self {
        seat: pt(98.0, 180.0),
        size: 1.0,
        lean: 0.0,
        stretch: 1.0,
        body_yaw: 38.0,
        crane: pt(0.0, 0.0),
        head_tilt: 0.0,
        turn: Turn { yaw: 52.0, pitch: 0.0 },
        eyes: Eyes::Open(0.0),
        look: pt(0.0, 0.0),
        frown: 0.0,
        gape: 0.0,
        tuft: 0.0,
        tail: 0.0,
        wings: [wing(24.0, 0.0), Wing::TUCKED],
        feet: planted(99.0),
    };

    /// Whether the body has turned so far that both wings sweep back to the left.
    pub fn is_side_on(&self) -> bool {
        self.body_yaw > 55.0
    }

    /// Its origin is the seat.
    pub fn body(&self) -> Bone {
        Bone::at(self.seat).sized(self.size).rotated(self.lean).stretched(self.stretch)
    }

    /// Its origin is the middle of the skull.
    pub fn head(&self) -> Bone {
        Bone::at(self.body().point(pt(0.0, -112.0)) + self.crane)
            .sized(self.size)
            .rotated(self.head_tilt)
            .stretched(self.stretch.powf(0.4))
    }
}

/// Turns a point that lies `depth` in front of the skull's middle. Gives its new depth too.
pub fn turned(turn: Turn, p: Vector, depth: f32) -> (Vector, f32) {
    let side_view = pt(depth, p.y).rotated(turn.pitch);
    let top_view = pt(side_view.x, p.x).rotated(turn.yaw);
    (pt(top_view.y, side_view.y), top_view.x)
}
