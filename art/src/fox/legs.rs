//! The four legs, which taper into dark stockings.

use super::palette::{APRICOT, DAMSON, ORANGE, PLUM, ROSE, RUST, VERMILION};
use super::pose::{GROUND, Leg, Pose};
use super::ribbon::{Ribbon, disc};
use crate::pipeline::canvas::Drawing;
use crate::pipeline::geometry::{Vector, pt};
use crate::pipeline::rig::{Bone, joint};
use crate::pipeline::shape::Shape;

pub const NEAR: usize = 0;
pub const FAR: usize = 1;

const PAW: &str = "M-3.8,0 C-3.8,-5 1,-5 4,-3.6 C8,-2 10,1 9.4,3 Q9,4 7,4 H-1 Q-3.8,4 -3.8,0 Z";
const SOLE: &str = "M-4,12 C-4,5 -8.5,3 -8.5,-3 C-8.5,-14 8.5,-14 8.5,-3 C8.5,3 4,5 4,12 Z";
/// The jagged top of a stocking, along the leg.
const CUFF: &str = "M14,-8 L-12,-9 L1,-3 L-10,0 L1,3 L-12,9 L14,8 Z";
const HAUNCH: &str = "M-12,25 C-27,22 -29,0 -18,-13 C-8,-24 12,-23 19,-9 C24,2 20,16 10,25 Z";
const THIGH_DASHES: &str = "M-13,-3 Q-10,-10 -2,-12 M-7,3 Q-4,-3 3,-4";
/// The length of the thigh and the shank together.
const HIND_REACH: f32 = 57.0;

pub fn fore(canvas: &mut Drawing, pose: &Pose, side: usize) {
    let leg = pose.forelegs[side];
    let shoulder = pose.chest + [pt(-5.0, 7.0), pt(8.0, 6.0)][side];
    let line = Ribbon::through(&[shoulder, shoulder.lerp(leg.joint, 0.6), leg.joint, leg.paw]);
    paint(canvas, &line, &line.tube(&[12.0, 9.0, 5.4, 3.9, 3.8]), side, 56.0);
    paw(canvas, leg, side);
}

/// With no line to mark it, the near thigh stands out by the shadow that it casts on the `coat`.
pub fn hind(canvas: &mut Drawing, pose: &Pose, side: usize, coat: &Shape) {
    let leg = pose.hind_legs[side];
    let hip = pose.hips + [pt(0.0, 2.0), pt(6.0, 2.0)][side];
    let folded = leg.joint.y >= GROUND;
    let slack = HIND_REACH.powi(2) - (leg.joint - hip).length().powi(2);
    let knee = joint(hip, leg.joint, slack.max(300.0).sqrt() * 0.42);
    let thigh = if folded {
        Bone::at(hip).path(HAUNCH)
    } else {
        disc(hip, 19.5).union(disc(hip.lerp(knee, 0.7), 12.0)).hull()
    };
    if side == NEAR {
        let ahead = (pose.chest - pose.hips).unit().rotated(35.0) * 3.4;
        canvas.inside(coat, |canvas| canvas.fill(&thigh.shifted(ahead), RUST));
    }
    canvas.fill(&thigh, [ORANGE, VERMILION][side]);
    if folded {
        let foot = Shape::curve(&[leg.joint + pt(0.0, 1.5), leg.paw]).brush(&[5.0, 8.0]);
        canvas.fill(&foot, [PLUM, DAMSON][side]);
    } else {
        let line = hind_line(hip, knee, leg);
        paint(canvas, &line, &line.tube(&[17.0, 13.5, 7.0, 4.8, 3.9, 3.8]), side, 66.0);
    }
    paw(canvas, leg, side);
    if side == NEAR {
        canvas.fill(&Bone::at(hip).path(THIGH_DASHES).brush(&[0.6, 2.4, 0.6]), APRICOT);
    }
}

/// Round at the knee and sharp at the hock.
fn hind_line(hip: Vector, knee: Vector, Leg { joint: hock, paw }: Leg) -> Ribbon {
    Ribbon::through(&[hip, knee, hock.lerp(knee, 0.3), hock, hock.lerp(paw, 0.35), paw])
}

/// The stocking starts at `top` along the line.
fn paint(canvas: &mut Drawing, line: &Ribbon, limb: &Shape, side: usize, top: f32) {
    let (fur, stocking) = [(ORANGE, PLUM), (VERMILION, DAMSON)][side];
    canvas.fill(limb, fur);
    canvas.inside(limb, |canvas| {
        for x in (top as usize + 10..=100).step_by(2) {
            canvas.fill(&disc(line.point(pt(x as f32, 0.0)), 6.4), stocking);
        }
        canvas.fill(&Shape::path(CUFF).warped(|p| line.point(p + pt(top, 0.0))), stocking);
    });
}

/// The sole of a paw that is held up to the viewer.
pub fn pads(canvas: &mut Drawing, leg: Leg) {
    let bone = Bone::at(leg.paw).rotated((leg.paw - leg.joint).heading());
    canvas.fill(&bone.path(SOLE), DAMSON);
    for (x, y, radius) in [(0.0, 0.5, 3.6), (-4.8, -4.6, 1.8), (0.0, -7.0, 1.9), (4.8, -4.6, 1.8)] {
        canvas.fill(&disc(bone.point(pt(x, y)), radius), ROSE);
    }
}

/// A planted paw lies flat, and a lifted one points along the leg.
fn paw(canvas: &mut Drawing, leg: Leg, side: usize) {
    let lifted = ((GROUND - leg.paw.y) / 8.0).clamp(0.0, 1.0);
    let pointing = (leg.paw - leg.joint).heading().rem_euclid(360.0) - 100.0;
    let bone = Bone::at(leg.paw).rotated(pointing * lifted);
    let shape = if lifted < 1.0 { bone.path(PAW) } else { bone.ellipse(1.5, 0.0, 7.5, 4.8) };
    canvas.fill(&shape, [PLUM, DAMSON][side]);
}
