//! An eye, and the wedge above it that a puffin has for a brow.

use super::collage::Collage;
use super::palette::{DENIM, MIST, NIGHT, STEEL, WHITE};
use super::piece::{cut, oval};
use super::pose::{Eyes, Pose};
use crate::pipeline::geometry::pt;
use crate::pipeline::rig::Bone;

// The outer corner is at +x.
const BROW: &str = "-5,1 -0.5,-6.5 5.5,1.6 0,0";
const CREASE: &str = "5,-1 14,1.4 21,7 13,4 5,3";
const IRIS: &str = "-6,4 -1,5.6 4,4 7,0.4 6,5.4 1.6,8.6 -3.4,7.8";
const LID: &str = "-11,-0.8 0,-1.8 14,-0.6 10,1.8 -10,1.6";
const SHUT: &str = "-10,-2 -5,2 1,3 6,1.6 11,-2.6 8.6,4 2,7.4 -6,5.6";
const HAPPY: &str = "-10,5 -7,-3 0,-7 7,-3.6 10.6,5 5,0.6 0,-1.6 -5,0.6";

/// `sign` is that of x on this eye's side of the face.
pub fn draw(collage: &mut Collage, pose: &Pose, socket: Bone, sign: f32) {
    let sided = socket.scaled(sign, 1.0);
    let brow = sided.moved(pt(0.0, -14.5 + pose.look.y * 1.5)).rotated(pose.frown * -24.0);
    collage.paste(&cut(BROW).on(brow), STEEL);
    collage.paste(&cut(CREASE).on(sided), MIST);
    match pose.eyes {
        Eyes::Shut => collage.paste(&cut(SHUT).on(sided), NIGHT),
        Eyes::Happy => collage.paste(&cut(HAPPY).on(sided), NIGHT),
        Eyes::Open(droop) => {
            let lid = sided.moved(pt(0.0, -17.0 + droop * 26.0)).rotated(pose.frown * -28.0);
            collage.within(&cut("-18,0 18,0 18,34 -18,34").on(lid), |collage| {
                let ball = socket.moved(pose.look * 3.0);
                collage.paste(&oval(pt(0.0, 0.0), 9.4, 10.8, 12).on(ball), NIGHT);
                let glint = pt(-2.4, -4.2 + droop * 9.0) + pose.look * 1.8;
                collage.paste(&cut(IRIS).on(ball), DENIM);
                collage.paste(&oval(glint, 3.3, 3.5, 6).on(ball), WHITE);
            });
            if droop > 0.0 {
                collage.paste(&cut(LID).on(lid), NIGHT);
            }
        }
    }
}
