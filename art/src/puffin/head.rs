//! The skull, its tuft, and the white mask that wraps round it.

use super::collage::Collage;
use super::palette::{BLUSH, DENIM, FROST, NAVY, WHITE};
use super::piece::{Piece, cut, oval};
use super::pose::{Pose, turned};
use super::{beak, eyes};
use crate::pipeline::geometry::{Vector, pt};
use crate::pipeline::rig::{SIDES, Turn};

const RADII: Vector = pt(47.0, 43.0);

// These are in degrees: round from the beak, and down from the skull's middle.
const HALF_MASK: &str =
    "0,-18 8,-32 22,-45 44,-50 68,-43 90,-27 110,-4 103,20 86,40 56,54 24,60 0,62";
const HALF_CHEEKS: &str = "0,-10 6,-36 44,-54 70,-40 88,-22 95,-2 86,19 68,35 38,46 0,48";

const TUFT_FEATHER: &str = "-4,6 -1.5,-4 -3,-11 -9,-18 0,-16 6,-9 7.5,-1 6,6";

pub fn skull(pose: &Pose) -> Piece {
    oval(pt(0.0, 0.0), RADII.x, RADII.y, 17).on(pose.head())
}

pub fn draw(collage: &mut Collage, pose: &Pose) {
    tuft(collage, pose);
    collage.paste(&skull(pose), NAVY);
    let wrapped = |piece: Piece| piece.warped(|p| pose.head().point(on_skull(pose, p).0));
    // Further round, the beak would hide all but a stray sliver of the far cheek.
    let in_view = |sign: &f32| sign * pose.turn.yaw < 34.0;
    let trimmed = |p: Vector| if in_view(&p.x.signum()) { p } else { pt(p.x, p.y.max(12.0)) };
    let [mask, cheeks] =
        [HALF_MASK, HALF_CHEEKS].map(|half| wrapped(cut(half).unfolded().warped(trimmed)));
    collage.lay(&mask, FROST);
    collage.within(&mask, |collage| {
        collage.paste(&cheeks, WHITE);
        // The eyes draw together from the front, where a real bird's would be lost at the rim.
        let round = 34.0 + pose.turn.yaw.powi(2) * 0.0068;
        for sign in SIDES.into_iter().filter(in_view) {
            let blush = oval(pt((round + 13.0) * sign, 21.0), 13.0, 8.0, 7);
            collage.paste(&wrapped(blush), BLUSH);
            let (at, depth) = on_skull(pose, pt(round * sign, -7.0));
            if depth > 0.2 {
                let socket = pose.head().moved(at).scaled(depth.powf(0.4), 1.0);
                eyes::draw(collage, pose, socket, sign);
            }
        }
    });
    beak::draw(collage, pose);
}

/// Where a place on the skull shows, and how squarely it faces the viewer, from -1 to 1.
/// A place that has turned out of sight stays at the rim.
fn on_skull(pose: &Pose, degrees: Vector) -> (Vector, f32) {
    // The mask nods less than the beak, so that the eyes stay in view.
    let turn = Turn { pitch: pose.turn.pitch * 0.55, ..pose.turn };
    let (round, down) = (degrees.x.to_radians(), degrees.y.to_radians());
    let (p, depth) =
        turned(turn, pt(round.sin() * down.cos(), down.sin()), round.cos() * down.cos());
    let p = if depth < 0.0 { p.unit() } else { p };
    (pt(p.x * RADII.x, p.y * RADII.y) * 0.92, depth)
}

fn tuft(collage: &mut Collage, pose: &Pose) {
    let root = pose.head().moved(pt(pose.turn.parallax(-3.0).x, -40.0)).rotated(pose.tuft);
    for (x, angle, size, colour) in [(-9.0, -36.0, 0.8, DENIM), (1.0, -4.0, 1.0, NAVY)] {
        collage
            .lay(&cut(TUFT_FEATHER).on(root.moved(pt(x, 0.0)).rotated(angle).sized(size)), colour);
    }
}
