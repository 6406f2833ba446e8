//! A bendy line to lay art along, such as a leaf or a ribbon.

use super::geometry::Vector;
use super::rig::{Bone, chain};
use super::shape::Shape;

/// A place on it is a `t`, from 0 at the root to 1 at the tip.
pub struct Spine(Vec<Vector>);

impl Spine {
    /// Grows from `root`, pointing along `heading(t)`.
    pub fn new(root: Vector, length: f32, heading: impl Fn(f32) -> f32) -> Self {
        Self(chain(root, length, heading))
    }

    pub fn placed(self, bone: Bone) -> Self {
        Self(self.0.into_iter().map(|p| bone.point(p)).collect())
    }

    pub fn point(&self, t: f32) -> Vector {
        let link = t.clamp(0.0, 1.0) * (self.0.len() - 1) as f32;
        self.0[link as usize].lerp(self.0[link.ceil() as usize], link.fract())
    }

    /// A bone at `t`, whose up points toward the tip.
    pub fn bone(&self, t: f32) -> Bone {
        let along = self.point(t + 0.03) - self.point(t - 0.03);
        Bone::at(self.point(t)).rotated(along.heading())
    }

    /// The line from the root to `t`.
    pub fn line_to(&self, t: f32) -> Shape {
        let links = self.0.len() - 1;
        Shape::line((0..=links).map(|link| self.point(t * link as f32 / links as f32)))
    }
}
