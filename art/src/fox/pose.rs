//! Everything an animation can change. The body faces right, and points are in the cell.

use crate::pipeline::geometry::{Vector, pt};

/// The y of a planted paw's middle.
pub const GROUND: f32 = 197.0;

#[derive(Clone, Copy)]
pub struct Pose {
    pub hips: Vector,
    pub chest: Vector,
    /// How far the back bows upward.
    pub arch: f32,
    pub head: Head,
    /// The near leg, then the far one.
    pub forelegs: [Leg; 2],
    pub hind_legs: [Leg; 2],
    /// The corners that the tail rounds on its way from the hips, then its tip.
    pub tail: [Vector; 4],
    /// The heading of the scarf's ends.
    pub scarf: f32,
}

#[derive(Clone, Copy)]
pub struct Head {
    pub at: Vector,
    pub size: f32,
    pub tilt: f32,
    /// From -1, facing left, to 1, facing right.
    pub yaw: f32,
    /// From -1, nose up, to 1, nose down.
    pub pitch: f32,
    /// Degrees of droop: the ear that trails in a turn, then the one that leads.
    pub ears: [f32; 2],
    pub eyes: Eyes,
    /// Where the pupils point, within the unit circle.
    pub look: Vector,
    /// From -1, worried, to 1, intent.
    pub frown: f32,
    pub mouth: Mouth,
}

#[derive(Clone, Copy)]
pub enum Eyes {
    /// How far the lids are down, from 0 to 1.
    Open(f32),
    Shut,
    Happy,
}

#[derive(Clone, Copy)]
pub enum Mouth {
    Smile,
    Glum,
    /// By this much, about 1.
    Open(f32),
}

#[derive(Clone, Copy)]
pub struct Leg {
    /// The wrist of a foreleg, or the hock of a hind leg.
    pub joint: Vector,
    pub paw: Vector,
}

pub const fn leg(joint_x: f32, joint_y: f32, paw_x: f32, paw_y: f32) -> Leg {
    Leg { joint: pt(joint_x, joint_y), paw: pt(paw_x, paw_y) }
}

impl Head {
    pub const CALM: Self = Self {
        at: pt(108.0, 76.0),
        size: 1.0,
        tilt: 0.0,
        yaw: 0.15,
        pitch: 0.0,
        ears: [0.0; 2],
        eyes: Eyes::Open(0.0),
        look: pt(0.0, 0.0),
        frown: 0.0,
        mouth: Mouth::Smile,
    };
}

impl Pose {
    pub const SITTING: Self = Self {
        hips: pt(83.0, 174.0),
        chest: pt(108.0, 130.0),
        arch: 5.0,
        head: Head::CALM,
        forelegs: [leg(116.0, 176.0, 118.0, GROUND), leg(128.0, 176.0, 134.0, GROUND)],
        hind_legs: [leg(73.0, GROUND, 93.0, GROUND), leg(82.0, GROUND, 101.0, GROUND)],
        tail: [pt(40.0, 180.0), pt(26.0, 124.0), pt(41.0, 68.0), pt(20.0, 28.0)],
        scarf: 248.0,
    };

    pub const STANDING: Self = Self {
        hips: pt(60.0, 128.0),
        chest: pt(108.0, 126.0),
        arch: -1.0,
        head: Head::CALM,
        forelegs: [leg(106.0, 174.0, 106.0, GROUND), leg(122.0, 174.0, 126.0, GROUND)],
        hind_legs: [leg(43.0, 175.0, 42.0, GROUND), leg(63.0, 176.0, 67.0, GROUND)],
        tail: [pt(31.0, 112.0), pt(28.0, 76.0), pt(42.0, 44.0), pt(24.0, 12.0)],
        scarf: 280.0,
    };

    /// Swings the tail by `degrees` at its tip, and less toward its root.
    pub fn wagged(mut self, degrees: f32) -> Self {
        for (corner, share) in self.tail.iter_mut().zip([0.0, 0.2, 0.45, 1.0]) {
            *corner = self.hips + (*corner - self.hips).rotated(degrees * share);
        }
        self
    }
}
