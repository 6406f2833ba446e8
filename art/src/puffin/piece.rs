//! Pieces of paper. Every edge is one straight cut of the scissors, and stays straight in any pose.

use svgtypes::PointsParser;

use crate::pipeline::geometry::{Vector, pt, toward};
use crate::pipeline::rig::Bone;
use crate::pipeline::shape::Shape;

/// The corners of a polygon.
#[derive(Clone)]
pub struct Piece(Vec<Vector>);

impl FromIterator<Vector> for Piece {
    fn from_iter<I: IntoIterator<Item = Vector>>(corners: I) -> Self {
        Self(corners.into_iter().collect())
    }
}

/// Reads corners written as in an SVG polygon.
pub fn cut(corners: &str) -> Piece {
    PointsParser::from(corners).map(|(x, y)| pt(x as f32, y as f32)).collect()
}

/// An oval in this many cuts, no two quite the same length.
pub fn oval(centre: Vector, radius_x: f32, radius_y: f32, cuts: usize) -> Piece {
    let corner = |index: usize| {
        let slip = [0.0, 0.14, -0.1, 0.06, -0.16][index % 5];
        let rim = toward((index as f32 + 0.3 + slip) * 360.0 / cuts as f32);
        centre + pt(rim.x * radius_x, rim.y * radius_y)
    };
    (0..cuts).map(corner).collect()
}

/// A straight strip, with its width at each end.
pub fn strip(from: Vector, to: Vector, widths: [f32; 2]) -> Piece {
    let across = (to - from).unit().rotated(90.0);
    let [start, end] = widths.map(|width| across * (width / 2.0));
    Piece(vec![from + start, to + end, to - end, from - start])
}

impl Piece {
    pub fn warped(&self, warp: impl Fn(Vector) -> Vector) -> Self {
        self.0.iter().map(|&corner| warp(corner)).collect()
    }

    pub fn on(&self, bone: Bone) -> Self {
        self.warped(|corner| bone.point(corner))
    }

    /// Carries the edge on through more corners before it closes.
    pub fn through(mut self, corners: impl IntoIterator<Item = Vector>) -> Self {
        self.0.extend(corners);
        self
    }

    /// Completes a right half with its mirror image, as if cut from a folded sheet.
    pub fn unfolded(&self) -> Self {
        let left = self.0.iter().rev().map(|corner| pt(-corner.x, corner.y));
        self.0.iter().copied().chain(left).collect()
    }

    pub fn shape(&self) -> Shape {
        Shape::line(self.0.iter().copied())
    }

    /// The piece and all that `nib` covers on its way round the edge. The corners stay sharp.
    pub fn widened(&self, nib: &Self) -> Shape {
        let edges = self.0.iter().zip(self.0.iter().cycle().skip(1));
        let swept = edges.map(|(&from, &to)| {
            Shape::line(nib.0.iter().flat_map(|&offset| [from + offset, to + offset])).hull()
        });
        swept.fold(self.shape(), Shape::union)
    }
}
