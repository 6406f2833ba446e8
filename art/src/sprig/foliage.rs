//! The plant: a low rosette, a stem, and two long leaves that act as arms.

use std::f32::consts::PI;

use super::palette::{
    NEW_GROWTH, OCHRE, OLIVE, PAPER, Pigment, ROSE, SAGE, SHADED_SAGE, STRAW, SUNLIGHT,
};
use super::pose::{Crown, Pose, Stalk, stalk};
use super::wash;
use crate::pipeline::canvas::Drawing;
use crate::pipeline::geometry::{Vector, pt};
use crate::pipeline::rig::{Bone, SIDES};
use crate::pipeline::shape::Shape;
use crate::pipeline::spine::Spine;

// A blade is 20 wide, and runs from y = 0 at its base to 100 at its tip.
const HALF_BLADE: &str = "M0,0 C6,4 11,20 10,42 C9,66 4,82 0,100";
const BLADE_EDGES: &str =
    "M0,0 C6,4 11,20 10,42 C9,66 4,82 0,100 M0,100 C-4,82 -9,66 -10,42 C-11,20 -6,4 -1,1";
const SHADED_HALF: &str = "M0,0 L0,100 L14,100 L14,0 Z";
const VEINS: &str = "M0,16 Q4,22 6.4,36 M0,42 Q3.4,48 5.2,61 M0,27 Q-4,33 -6,48 M0,55 Q-3,61 -4,72";

const PETAL: &str =
    "M0,0 C-11,-7 -14,-20 -6,-24 Q-2,-25.4 0,-22.6 Q2,-25.4 6,-24 C14,-20 11,-7 0,0";
const QUESTION: &str = "M0,-14 C-1,-27 17,-26 17,-41 C17,-58 -15,-60 -16,-40";

struct Leaf {
    spine: Spine,
    /// How much of the spine is bare stalk.
    bare: f32,
    width: f32,
    pigment: Pigment,
}

/// The broad leaves at the back. They keep the middle of the cell solid in every pose.
pub fn rosette(canvas: &mut Drawing, pose: &Pose) {
    let pigment = if pose.wilted { OLIVE } else { SHADED_SAGE };
    for (x, leaf, width) in [
        (0.0, stalk(36.0, 0.0, 4.0), 34.0),
        (5.0, stalk(64.0, 14.0, 36.0), 32.0),
        (-5.0, stalk(72.0, -12.0, -38.0), 34.0),
    ] {
        let bend = pose.sway * 0.5 + pose.droop * x * 0.2;
        let spine = grow(pose.soil().moved(pt(x, 0.0)), leaf, bend);
        Leaf { spine, bare: 0.0, width, pigment }.draw(canvas);
    }
}

pub fn stem(canvas: &mut Drawing, pose: &Pose) {
    let spine = if pose.wilted { crook(pose) } else { grow(pose.soil(), pose.stem, pose.sway) };
    let pigment = if pose.wilted { STRAW } else { NEW_GROWTH };
    let (spread, vigour) =
        if pose.wilted { (12.0, 0.8) } else { (40.0 + pose.droop.max(-12.0) * 0.5, 1.0) };
    let pair = |canvas: &mut Drawing, t: f32, lengths: [f32; 2]| {
        for (sign, length) in SIDES.into_iter().zip(lengths) {
            let leaf = stalk(length, spread * sign, (30.0 + pose.droop.clamp(-14.0, 10.0)) * sign);
            let spine = grow(spine.bone(t), leaf, pose.sway * 0.7);
            Leaf { spine, bare: 0.0, width: length * 0.52, pigment }.draw(canvas);
        }
    };
    twig(canvas, &spine.line_to(1.0), pigment);
    match pose.crown {
        Crown::Shoot => pair(canvas, 0.98, [38.0, 31.0].map(|length| length * vigour)),
        Crown::Flower(open) => {
            flower(canvas, spine.bone(1.0).sized(open));
        }
        Crown::Question => question(canvas, spine.bone(1.0)),
    }
}

pub fn arms(canvas: &mut Drawing, pose: &Pose) {
    let pigment = if pose.wilted { STRAW } else { SAGE };
    for side in 0..2 {
        let width = if pose.wilted { 21.0 } else { 29.0 };
        Leaf { spine: arm(pose, side), bare: 0.27, width, pigment }.draw(canvas);
    }
}

/// The spine of a long leaf, for a prop to hang from.
pub fn arm(pose: &Pose, side: usize) -> Spine {
    let sign = SIDES[side];
    let root = pose.soil().scaled(sign, 1.0).moved(pt(9.0, 0.0));
    grow(root, pose.arms[side], pose.droop + pose.sway * sign)
}

/// A dry leaf that has come off. The origin is its middle.
pub fn fallen_leaf(canvas: &mut Drawing, at: Bone) {
    let spine = grow(at.moved(pt(-3.0, 13.0)), stalk(27.0, -4.0, 50.0), 0.0);
    Leaf { spine, bare: 0.0, width: 13.0, pigment: STRAW }.draw(canvas);
}

/// A stalk is stiff at its root, so most of a bend happens near the tip.
fn grow(root: Bone, stalk: Stalk, bend: f32) -> Spine {
    let heading = |t: f32| stalk.heading + bend * 0.25 + (stalk.curl + bend) * t.powf(1.2);
    Spine::new(pt(0.0, 0.0), stalk.length, heading).placed(root)
}

/// A wilted stem stands for half its length, and then hangs its head.
fn crook(pose: &Pose) -> Spine {
    let Stalk { length, heading, curl } = pose.stem;
    let heading = |t: f32| heading + curl * (0.5 - 0.5 * (t.powf(2.3) * PI).cos());
    Spine::new(pt(0.0, 0.0), length, heading).placed(pose.soil())
}

fn twig(canvas: &mut Drawing, line: &Shape, pigment: Pigment) {
    canvas.line(&line.shifted(pt(0.3, 0.2)), &[5.0, 4.4, 3.6]);
    canvas.fill(&line.brush(&[3.2, 2.6, 2.2]), pigment.thin);
}

fn flower(canvas: &mut Drawing, at: Bone) {
    for petal in 0..5 {
        let petal = at.rotated(petal as f32 * 72.0);
        wash::coat(canvas, &petal.path(PETAL), ROSE, |canvas| {
            wash::glaze(canvas, &at.ellipse(0.0, 0.0, 13.0, 13.0), ROSE, 0.45);
        });
        wash::pen(canvas, &petal.path(PETAL), 0.7);
    }
    wash::sketch(canvas, &at.ellipse(0.0, 0.0, 6.0, 6.0), OCHRE);
}

/// The origin is the berry that dots it.
fn question(canvas: &mut Drawing, at: Bone) {
    let tendril = at.path(QUESTION).brush(&[7.0, 9.0, 11.0, 9.0, 6.0]);
    let shoot = grow(at.moved(pt(15.0, -50.0)), stalk(19.0, 42.0, 34.0), 0.0);
    Leaf { spine: shoot, bare: 0.1, width: 10.0, pigment: NEW_GROWTH }.draw(canvas);
    wash::sketch(canvas, &tendril, OCHRE);
    wash::sketch(canvas, &at.ellipse(0.0, 0.0, 6.4, 6.4), OCHRE);
}

impl Leaf {
    fn draw(&self, canvas: &mut Drawing) {
        let on_blade = |p: Vector| {
            let t = self.bare + (1.0 - self.bare) * p.y / 100.0;
            self.spine.bone(t).point(pt(p.x * self.width / 20.0, 0.0))
        };
        let path = |data: &str| Shape::path(data).warped(on_blade);
        if self.bare > 0.0 {
            twig(canvas, &self.spine.line_to(self.bare), self.pigment);
        }
        let blade = Shape::path(HALF_BLADE).symmetric().warped(on_blade);
        wash::coat(canvas, &blade, self.pigment, |canvas| {
            wash::glaze(canvas, &path(SHADED_HALF), self.pigment, 0.26);
            wash::glaze(
                canvas,
                &Shape::ellipse(0.0, 8.0, 13.0, 27.0).warped(on_blade),
                self.pigment,
                0.24,
            );
            // A warmer colour is dropped in at the tip, and creeps down the blade.
            let warmer = if self.pigment == SHADED_SAGE { SAGE.thin } else { SUNLIGHT };
            for reach in [52.0, 32.0] {
                let drop = Shape::ellipse(-4.0, 96.0, 13.0, reach).warped(on_blade);
                wash::drop_in(canvas, &drop, warmer);
            }
            canvas.tint(&path("M-6.5,26 Q-8,40 -7,52").brush(&[0.3, 1.8, 0.3]), PAPER, 0.7);
        });
        let weight = (self.width / 30.0).clamp(0.75, 1.0);
        wash::pen(canvas, &path(BLADE_EDGES), weight * 0.9);
        canvas.line(&path("M0,0 L0,80"), &[1.2 * weight, 0.7, 0.15]);
        if self.width > 20.0 {
            canvas.line(&path(VEINS), &[0.6, 0.4, 0.1]);
        }
    }
}
