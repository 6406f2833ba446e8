//! The dark coat, the white breast and the tail.

use super::collage::Collage;
use super::head;
use super::palette::{DENIM, FROST, MIST, NAVY, SLATE, WHITE};
use super::piece::{Piece, cut};
use super::pose::Pose;
use crate::pipeline::canvas::HexColour;
use crate::pipeline::geometry::{Vector, pt};

/// Seen from the front, from one side of the neck round to the other.
const COAT: &str =
    "-44,-85 -52,-67 -55,-47 -51,-27 -38,-10 -17,-1 8,1 30,-5 46,-19 55,-39 54,-61 45,-83";
const HALF_BREAST: &str = "0,-65 16,-67 30,-71 39,-61 45,-44 42,-26 31,-11 15,-3 0,-2";
/// Each row of the breast's feathers: the y of its lower edge, its shift, and its paper.
const ROWS: [(f32, f32, HexColour); 2] = [(-16.0, 0.5, FROST), (-32.0, 0.0, WHITE)];
const TAIL_FEATHER: &str = "4,-10 -22,-7 -35,-5 -41,0 -34,6 -20,9 4,12";

pub fn draw(collage: &mut Collage, pose: &Pose) {
    let neck = [40.0, -40.0].map(|x| pose.head().point(pt(x, 8.0)));
    let coat = cut(COAT).warped(|p| on_body(pose, p)).through(neck);
    collage.lay(&head::skull(pose), NAVY);
    collage.lay(&coat, NAVY);
    let breast = cut(HALF_BREAST).unfolded().warped(|p| on_front(pose, p));
    collage.lay(&breast, MIST);
    collage.within(&breast, |collage| {
        for (y, shift, colour) in ROWS {
            collage.lay(&scalloped(y, shift).warped(|p| on_body(pose, p)), colour);
        }
    });
}

pub fn tail(collage: &mut Collage, pose: &Pose) {
    let root = pt(-30.0 - 14.0 * pose.body_yaw.to_radians().sin(), -25.0);
    for (angle, size, colour) in [(-22.0, 0.84, DENIM), (-6.0, 0.93, SLATE), (10.0, 1.0, NAVY)] {
        let feather = pose.body().moved(root).rotated(angle + pose.tail).sized(size);
        collage.lay(&cut(TAIL_FEATHER).on(feather), colour);
    }
}

/// Where a point of the body lies in the cell. The chest leads a turn and the rump lags.
fn on_body(pose: &Pose, p: Vector) -> Vector {
    let depth = 7.0 - ((p.y + 62.0) / 13.0).powi(2).min(15.0);
    pose.body().point(p + pt(depth * pose.body_yaw.to_radians().sin(), 0.0))
}

/// The same for a point on the breast, which slides round the body as it turns.
fn on_front(pose: &Pose, p: Vector) -> Vector {
    let reach = 52.0 * (1.0 - ((p.y + 48.0) / 52.0).powi(2)).sqrt();
    let round = (p.x / reach).clamp(-1.0, 1.0).asin().to_degrees() + pose.body_yaw * 0.7;
    on_body(pose, pt(reach * round.min(90.0).to_radians().sin(), p.y))
}

/// A sheet whose lower edge is a row of feather tips, sagging with the belly.
fn scalloped(y: f32, shift: f32) -> Piece {
    let tip = [pt(-9.0, -5.0), pt(-5.5, 0.5), pt(0.0, 3.0), pt(5.5, 0.5)];
    let edge = (-3..=3).flat_map(|index| tip.map(|p| p + pt((index as f32 + shift) * 18.0, 0.0)));
    let sagging = edge.map(|p| pt(p.x + 6.0, y + p.y - p.x * p.x * 0.005));
    Piece::from_iter(sagging).through([pt(70.0, -90.0), pt(-70.0, -90.0)])
}
