//! Wings that fan out from a brass pin, and webbed feet.

use super::collage::Collage;
use super::palette::{DENIM, FLAME, ORANGE, RED, SLATE, STEEL, YELLOW};
use super::piece::{cut, oval, strip};
use super::pose::{Pose, Wing};
use crate::pipeline::geometry::pt;
use crate::pipeline::rig::{Bone, SIDES};

// A wing hangs down from the origin, with its leading edge at +x.
const FEATHER: &str = "-6,0 6,0 8,24 6,40 1,52 -5,42 -8,24";
const SHOULDER: &str = "-2,-11 8,-8 14,2 15,16 10,31 5,23 0,29 -4,20 -11,23 -14,8 -11,-5";

// The toes point to +x from the heel.
const WEB: &str = "-6,-9 3,-12 25,-15 23,-9 31,-5 22,-2 20,3 6,0 -6,-2";
const TOES: [(f32, f32); 3] = [(25.0, -14.4), (30.6, -5.0), (20.0, 2.4)];

pub fn wing(collage: &mut Collage, pose: &Pose, side: usize) {
    let Wing { lift, spread } = pose.wings[side];
    let round = (SIDES[side] * 70.0 + pose.body_yaw * 0.9).to_radians();
    let (x, sign) = match side {
        _ if pose.is_side_on() => ([-16.0, -24.0][side], -1.0),
        _ => (42.0 * round.sin(), SIDES[side]),
    };
    let shoulder = pose.body().moved(pt(x, -63.0)).scaled(sign, 1.0).rotated(-lift);
    // A spread wing shows more of its length.
    let shoulder = shoulder.sized(1.0 + spread * 0.1);
    for (length, colour) in [(0.94, SLATE), (0.64, DENIM)] {
        for index in (0..4).rev() {
            let step = index as f32;
            let root = pt(7.0 - step * 5.0, 12.0 - step * 3.0);
            let reach = length * (1.0 - step * (0.09 - spread * 0.02));
            let feather =
                shoulder.moved(root).rotated(4.0 + step * (spread * 21.0 - 1.0)).scaled(0.9, reach);
            collage.lay(&cut(FEATHER).on(feather), colour);
        }
    }
    collage.lay(&cut(SHOULDER).on(shoulder.sized(0.92)), STEEL);
    collage.lay(&oval(pt(0.0, 0.0), 2.8, 2.8, 7).on(shoulder), YELLOW);
}

pub fn leg(collage: &mut Collage, pose: &Pose, side: usize) {
    let foot = pose.feet[side];
    let bone = Bone::at(foot.heel).scaled(foot.facing * pose.size, pose.size).rotated(foot.tilt);
    let hip = pose.body().point(pt(15.0 * SIDES[side] * pose.body_yaw.to_radians().cos(), -12.0));
    let ankle = pt(-1.0, -6.0);
    // Side on, the far leg is darker, so that the two strides differ.
    let (web, bones) = if pose.is_side_on() && side == 1 { (FLAME, RED) } else { (ORANGE, FLAME) };
    collage.lay(&strip(hip, bone.point(ankle), [11.0, 8.0]), bones);
    collage.lay(&cut(WEB).on(bone), web);
    for (x, y) in TOES {
        collage.paste(&strip(ankle, pt(x, y), [4.4, 1.8]).on(bone), bones);
    }
}
