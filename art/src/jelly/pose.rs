//! Everything an animation can change. In each pair, screen left comes first.

use super::palette::{CALM, Glow};
use crate::pipeline::geometry::{Vector, pt};
use crate::pipeline::rig::{Bone, Turn};

#[derive(Clone, Copy)]
pub struct Pose {
    /// The middle of the bell, in the cell.
    pub middle: Vector,
    pub tilt: f32,
    /// From -1, wide and flat, to 1, narrow and tall.
    pub squeeze: f32,
    /// How far the frill flicks outward, from -1 to 1.
    pub flare: f32,
    pub turn: Turn,
    pub eyes: Eyes,
    /// Where the pupils point, within the unit circle.
    pub look: Vector,
    pub mouth: Mouth,
    pub flow: Flow,
    /// A pose for either outer thread, which otherwise drifts with the rest.
    pub reach: [Option<Reach>; 2],
    pub glow: Glow,
    /// The phase of a light that runs along the frill.
    pub chase: Option<f32>,
}

/// How the ribbons and threads move in the water.
#[derive(Clone, Copy)]
pub struct Flow {
    /// Of the wave that runs from their roots to their tips.
    pub phase: f32,
    /// The wave's size, in degrees.
    pub ripple: f32,
    /// Degrees that the outermost fan out.
    pub spread: f32,
    /// Degrees that all of them trail to the left.
    pub trail: f32,
    /// How tightly their tips curl, about 1.
    pub curl: f32,
    /// Their length, about 1.
    pub length: f32,
}

/// A thread that does something. Its angles run outward from straight down.
#[derive(Clone, Copy)]
pub struct Reach {
    pub length: f32,
    pub heading: f32,
    /// How far it has turned by the tip.
    pub bend: f32,
}

#[derive(Clone, Copy)]
pub enum Eyes {
    Open,
    Intent,
    Sad,
    Shut,
    Smiling,
}

#[derive(Clone, Copy)]
pub enum Mouth {
    /// From -1, a frown, to 1, a smile.
    Line(f32),
    Laugh,
    /// Open by this much, about 1.
    Oh(f32),
}

impl Flow {
    pub const DRIFT: Self =
        Self { phase: 0.0, ripple: 40.0, spread: 14.0, trail: 0.0, curl: 1.0, length: 1.0 };
}

impl Pose {
    pub const REST: Self = Self {
        middle: pt(96.0, 66.0),
        tilt: 0.0,
        squeeze: 0.0,
        flare: 0.0,
        turn: Turn { yaw: 0.0, pitch: 0.0 },
        eyes: Eyes::Open,
        look: pt(0.0, 0.0),
        mouth: Mouth::Line(1.0),
        flow: Flow::DRIFT,
        reach: [None; 2],
        glow: CALM,
        chase: None,
    };

    /// Its origin is the middle of the bell.
    pub fn body(&self) -> Bone {
        Bone::at(self.middle).rotated(self.tilt)
    }

    /// Where a point of the resting bell lies in the cell. A pulse moves the hem most.
    pub fn on_bell(&self, p: Vector) -> Vector {
        let lowness = ((p.y + 48.0) / 80.0).max(0.0);
        let frill = ((p.y - 24.0) / 16.0).max(0.0);
        let width =
            1.0 - self.squeeze * (0.05 + 0.13 * lowness * lowness) + self.flare * frill * 0.07;
        let height = p.y * (1.0 + self.squeeze * 0.11) - self.flare * frill * p.x.abs() * 0.06;
        // The crown leans into a turn, over a hem that stays put.
        let lean = self.turn.parallax(9.0) * (1.0 - lowness).max(0.0);
        self.body().point(pt(p.x * width, height) + lean)
    }
}
