//! The eyes, brows, nose and mouth.

use super::palette::{CREAM, IVORY, PLUM, ROSE, SLOE};
use super::pose::{Eyes, Head, Mouth};
use super::ribbon::disc;
use super::view::{NOSE, View, Views};
use crate::pipeline::canvas::Drawing;
use crate::pipeline::geometry::{Vector, pt};
use crate::pipeline::rig::{Bone, SIDES};
use crate::pipeline::shape::Shape;

/// The trailing eye and the leading one, each from the front and from the side.
pub const EYES: [[Vector; 2]; 2] =
    [[pt(-17.0, -3.5), pt(2.0, -4.0)], [pt(17.0, -3.5), pt(24.5, -6.5)]];

/// An eye's x runs outward from the nose.
const EYE: &str =
    "M-7.5,5.5 C-8.5,-3 -4,-8.5 1.5,-8.5 C5,-8.5 7.5,-6.5 9,-4 C9,3 5,7 -0.5,7 Q-5,7 -7.5,5.5 Z";
const LASH: &str = "M-7.5,5 C-8.5,-3 -4,-8.5 1.5,-8.5 C5,-8.5 7,-6 9,-5.4 Q10.5,-5.2 12,-6.6";
const SHUT: &str = "M-7.5,1.5 C-4,6 5,6 10.5,-1.5";
const HAPPY: &str = "M-7.5,3.5 C-5,-5 5,-6 9.5,1.5";

const SNOUT: &str = "M-6,-2 C-6,-5.4 6,-5.4 6,-2 C6,1.4 2.4,4.4 0,4.4 C-2.4,4.4 -6,1.4 -6,-2 Z";
const SMILE: Views = [
    "M0,21 C-1,25.5 -8,25.5 -11,21 M0,21 C1,25.5 8,25.5 11,21",
    "M45,12 C38,18 25,20 18,15 M45,12 C45,12.5 45,12.5 46,12",
];
const GLUM: Views = [
    "M0,21 C0,25 -5,23 -9,27 M0,21 C0,25 5,23 9,27",
    "M44,13 C36,17 24,14 16,21 M44,13 C44,13.5 45,13.5 46,13",
];
const LIP: Views = [
    "M-12,21 C-7,24.5 -3,24.5 0,22 C3,24.5 7,24.5 12,21 C9,34 -9,34 -12,21 Z",
    "M15,14.5 C22,18 30,17 37,15.5 C40,15 42,14 44,13 C38,25 22,28 15,14.5 Z",
];
const TONGUE: [Vector; 2] = [pt(0.0, 32.0), pt(31.0, 26.0)];

pub fn draw(canvas: &mut Drawing, head: &Head, view: &View) {
    for side in 0..2 {
        let cheek =
            view.anchor([[pt(-27.0, 12.5), pt(-9.0, 14.0)], [pt(27.0, 12.5), pt(44.0, 9.0)]][side]);
        let width = view.between([6.0, [6.0, 0.0][side]]);
        canvas.tint(&cheek.ellipse(0.0, 0.0, width, width * 0.6), ROSE, 0.7);
        let width = view.between([1.0, [1.0, 0.5][side]]);
        let bone = view.anchor(EYES[side]).scaled(SIDES[side] * width, 1.0);
        // The leading brow moves in from the edge of the skull.
        brow(canvas, head, bone.moved(pt(-7.0, 2.0) * (view.turn * side as f32)));
        eye(canvas, head, bone, SIDES[side] * head.yaw.signum());
    }
    mouth(canvas, head.mouth, view);
}

fn brow(canvas: &mut Drawing, head: &Head, eye: Bone) {
    let brow = eye.moved(pt(-1.5, -14.5 + head.frown * 1.5)).rotated(head.frown * -24.0);
    canvas.fill(&brow.path("M-3,0 Q0,-1.6 4,0.4").brush(&[3.4, 3.2, 1.2]), CREAM);
}

/// `outward` is the sign of the cell's x along the bone's.
fn eye(canvas: &mut Drawing, head: &Head, bone: Bone, outward: f32) {
    let lid = match head.eyes {
        Eyes::Shut => return canvas.line(&bone.path(SHUT), &[1.6, 3.4, 3.2, 1.0]),
        Eyes::Happy => return canvas.line(&bone.path(HAPPY), &[1.6, 3.6, 3.4, 1.2]),
        Eyes::Open(lid) => lid,
    };
    let lidded = |p: Vector| {
        let edge = -9.0 + lid * 14.0 - p.x * head.frown * 0.35;
        bone.point(pt(p.x, p.y.max(edge)))
    };
    let white = Shape::path(EYE).warped(lidded);
    canvas.fill(&white, IVORY);
    canvas.inside(&white, |canvas| {
        let pupil = bone.moved(pt(head.look.x * outward * 3.6 - 0.7, head.look.y * 3.6 - 0.8));
        canvas.fill(&pupil.ellipse(0.0, 0.0, 6.2, 7.4), SLOE);
        let glint =
            pt((1.9 - head.look.x.max(0.0) * 4.0) * outward, -2.6 - head.look.y.min(0.0) * 2.4);
        canvas.fill(&disc(pupil.point(glint), 1.9), IVORY);
    });
    canvas.line(&Shape::path(LASH).warped(lidded), &[0.6, 2.2, 2.8, 0.8]);
}

fn mouth(canvas: &mut Drawing, mouth: Mouth, view: &View) {
    match mouth {
        Mouth::Smile => canvas.line(&view.path(SMILE), &[1.6, 1.8, 1.2]),
        Mouth::Glum => canvas.line(&view.path(GLUM), &[1.6, 1.8, 1.2]),
        Mouth::Open(gape) => {
            let lip = view.between([24.0, 18.0]);
            let dropped = |p: Vector| p + pt(0.0, (p.y - lip).max(0.0) * (gape - 0.6));
            let hollow = view.place(&view.blend(LIP).warped(dropped));
            canvas.fill(&hollow, SLOE);
            let tongue = view.anchor(TONGUE).ellipse(0.0, 0.0, view.between([6.5, 11.0]), 4.8);
            canvas.inside(&hollow, |canvas| canvas.fill(&tongue, ROSE));
        }
    }
}

/// The plum rim keeps the nose on a black desktop when it leads the silhouette.
pub fn nose(canvas: &mut Drawing, view: &View) {
    let bone = view.anchor(NOSE).scaled(view.between([1.0, 0.85]), 1.0);
    canvas.fill(&bone.path(SNOUT), PLUM);
    canvas.fill(&bone.moved(pt(-view.turn, 0.5)).sized(0.9).path(SNOUT), SLOE);
    canvas.fill(&bone.ellipse(1.2, -2.0, 2.0, 0.9), CREAM);
}
