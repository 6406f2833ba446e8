//! The beak: two striped halves, each folded along its ridge, which turn in depth with the head.

use super::collage::Collage;
use super::palette::{CORAL, DENIM, FLAME, ORANGE, RED, WINE, YELLOW};
use super::piece::{Piece, oval};
use super::pose::{Pose, turned};
use crate::pipeline::canvas::HexColour;
use crate::pipeline::geometry::{Vector, pt};
use crate::pipeline::rig::SIDES;

/// A side view from the face to the tip, where x is the depth in front of the skull's middle.
type Edge = [Vector; 6];

const BITE: Edge =
    [pt(31.0, 9.0), pt(43.0, 15.0), pt(55.0, 17.0), pt(67.0, 17.0), pt(78.0, 16.0), pt(90.0, 16.5)];
const RIDGE: Edge = [
    pt(36.0, -21.0),
    pt(51.0, -19.5),
    pt(64.0, -14.0),
    pt(76.0, -5.5),
    pt(85.0, 5.0),
    pt(90.0, 16.5),
];
const KEEL: Edge = [
    pt(29.0, 33.0),
    pt(41.0, 36.0),
    pt(54.0, 34.5),
    pt(66.0, 30.0),
    pt(77.0, 23.5),
    pt(87.0, 16.3),
];
const HALF_WIDTHS: [f32; 6] = [16.0, 14.0, 11.5, 8.5, 4.5, 0.0];
const HINGE: Vector = BITE[0];

/// Where each stripe starts, in corners of an edge. Each runs on to the tip, under the next.
const STRIPES: [(f32, HexColour); 7] = [
    (0.0, YELLOW),
    (0.35, DENIM),
    (1.4, YELLOW),
    (1.9, ORANGE),
    (2.75, FLAME),
    (3.05, ORANGE),
    (3.5, RED),
];

/// One side of the upper or lower half.
#[derive(Clone, Copy)]
struct Panel<'a> {
    pose: &'a Pose,
    fold: &'a Edge,
    swing: f32,
    sign: f32,
}

pub fn draw(collage: &mut Collage, pose: &Pose) {
    let near = if pose.turn.yaw < 0.0 { 1.0 } else { -1.0 };
    let upper = Panel { pose, fold: &RIDGE, swing: pose.gape * -0.35, sign: near };
    let lower = Panel { fold: &KEEL, swing: pose.gape * 0.65, ..upper };
    // Further round, the near side hides the far one.
    if pose.turn.yaw.abs() < 36.0 {
        for half in [lower, upper] {
            let far = Panel { sign: -near, ..half };
            far.draw(collage);
            collage.shade(&far.beyond(0.0));
        }
    }
    if pose.gape > 0.0 {
        let rim = |half: Panel<'_>| [0.0, 1.0, 2.0, 3.6].map(|along| half.at(along, 0.15));
        let throat = rim(upper).into_iter().chain(rim(lower).into_iter().rev());
        collage.lay(&throat.collect(), WINE);
        let tongue = [(0.5, 0.1), (1.6, -0.3), (2.6, -0.34), (3.2, 0.1), (2.0, 0.3)];
        collage
            .paste(&tongue.into_iter().map(|(along, out)| lower.at(along, out)).collect(), CORAL);
    }
    lower.draw(collage);
    upper.draw(collage);
    for sign in SIDES.into_iter().filter(|&sign| sign == near || pose.turn.yaw.abs() < 15.0) {
        let corner = Panel { sign, ..upper }.at(0.0, 0.0);
        collage.lay(&oval(corner, 3.8 * pose.size, 4.2 * pose.size, 6), YELLOW);
    }
}

impl Panel<'_> {
    fn draw(self, collage: &mut Collage) {
        collage.lay(&self.beyond(0.0), STRIPES[0].1);
        for (start, colour) in &STRIPES[1..] {
            collage.paste(&self.beyond(*start), *colour);
        }
    }

    /// The part from `start` to the tip.
    fn beyond(self, start: f32) -> Piece {
        let corners = (start as usize + 1..6).map(|corner| corner as f32);
        let across = [0.0, 0.4, 0.75, 1.0].map(|out| self.at(start, out));
        let fold = corners.clone().map(|along| self.at(along, 1.0));
        let bite = corners.rev().map(|along| self.at(along, 0.0));
        across.into_iter().chain(fold).chain(bite).collect()
    }

    /// The point `along` the beak and `out` of the way from the bite to the fold, in the cell.
    fn at(self, along: f32, out: f32) -> Vector {
        let (from, to, t) = (along as usize, along.ceil() as usize, along.fract());
        let on = |edge: &Edge| edge[from].lerp(edge[to], t);
        let half_width = HALF_WIDTHS[from] + (HALF_WIDTHS[to] - HALF_WIDTHS[from]) * t;
        let side_view = HINGE + (on(&BITE).lerp(on(self.fold), out) - HINGE).rotated(self.swing);
        let x = self.sign * half_width * (1.0 - out * out);
        self.pose.head().point(turned(self.pose.turn, pt(x, side_view.y), side_view.x).0)
    }
}
