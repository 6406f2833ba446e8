//! The skull, the muzzle, their markings, and the ears.

use super::face;
use super::palette::{APRICOT, BISCUIT, CREAM, ORANGE, PLUM, RUST, VERMILION};
use super::pose::{Head, Mouth};
use super::view::{View, Views};
use crate::pipeline::canvas::Drawing;
use crate::pipeline::geometry::pt;
use crate::pipeline::rig::{SIDES, dome};
use crate::pipeline::shape::Shape;

const SKULL: Views = [
    "M0,-29 C15,-29 27,-23 33,-11 C36,-4 41,1 49,3 C47,6 44,8 41,9 C42,11 43,12 45,13 \
     C34,23 16,28 0,28 C-16,28 -34,23 -45,13 C-43,12 -42,11 -41,9 C-44,8 -47,6 -49,3 \
     C-41,1 -36,-4 -33,-11 C-27,-23 -15,-29 0,-29 Z",
    "M2,-29 C16,-29 26,-22 29,-11 C30,-7 32,-2 34,2 C33,4 32,6 31,8 C31,10 30,12 30,13 \
     C24,22 14,27 0,27 C-14,27 -28,23 -38,15 C-36,14 -35,13 -34,11 C-38,10 -41,8 -43,5 \
     C-36,2 -32,-4 -29,-11 C-24,-23 -13,-29 2,-29 Z",
];
const MUZZLE: Views = [
    "M0,-4 C6,-2 10,6 13,16 C17,22 14,26 9,28.6 C4,31.4 -4,31.4 -9,28.6 C-20,24 -16,14 0,-4 Z",
    "M28,-12 C30,-1 38,3 48,4 C52,8 48,14 43,17 C32,24 16,27.4 0,27 C-8,20 -4,4 28,-12 Z",
];
const MASK: Views = [
    "M-56,3 C-44,7 -38,3 -27,5 C-16,7 -9,9 -5,18 L5,18 C9,9 16,7 27,5 C38,3 44,7 56,3 \
     L56,-44 L-56,-44 Z",
    "M-52,5 C-38,9 -28,4 -12,6 C6,8 24,14 44,10 L50,9 C50,5 48,4 50,2 C52,2 54,2 56,2 \
     L56,-44 L-56,-44 Z",
];
const BLAZE: Views = [
    "M0,-22 C5,-14 4,2 2.5,14 L-2.5,14 C-4,2 -5,-14 0,-22 Z",
    "M15,-22 C21,-8 26,2 44,5 L43,8 C22,7 15,-6 15,-22 Z",
];

const EAR: &str = "M-16,8 C-20,-12 -12,-32 0,-46 C13,-33 20,-12 16,8 Z";
const EAR_TIP: &str = "M-20,-22 L-8,-29 L-5,-25 L0,-31 L5,-25 L8,-29 L20,-22 L0,-60 Z";
const EAR_HOLLOW: &str = "M-10,6 C-12,-8 -7,-21 0,-31 C8,-21 12,-8 10,6 Z";
const EAR_TUFT: &str = "M-10,6 C-11,-4 -9,-12 -5,-19 L-3,-10 L2,-15 L2,-6 L7,-9 L5,6 Z";

pub fn draw(canvas: &mut Drawing, head: &Head) {
    let view = View::of(head);
    for side in [1, 0] {
        ear(canvas, head, &view, side);
    }
    let gape = if let Mouth::Open(gape) = head.mouth { gape } else { 0.0 };
    let chin = pt(view.between([0.0, 28.0]), view.between([30.0, 24.0]));
    let jaw =
        view.blend(MUZZLE).warped(|p| p + pt(0.0, dome(p - chin, pt(26.0, 16.0)) * gape * 5.0));
    let skull = view.path(SKULL).union(view.place(&jaw));
    canvas.fill(&skull, BISCUIT);
    canvas.inside(&skull, |canvas| {
        canvas.fill(&skull.shifted(pt(0.0, -2.6)), CREAM);
        canvas.fill(&view.path(MASK), ORANGE);
        canvas.fill(&view.path(BLAZE), APRICOT);
        face::draw(canvas, head, &view);
    });
    face::nose(canvas, &view);
}

fn ear(canvas: &mut Drawing, head: &Head, view: &View, side: usize) {
    let droop = head.ears[side];
    let root = pt(view.between([[-20.0, -14.0], [20.0, 14.0]][side]), -18.0 - head.pitch * 1.5);
    let splay = view.between([[17.0, 20.0], [17.0, 6.0]][side]);
    let bone =
        view.bone.moved(root).scaled(SIDES[side], 1.0).moved(pt(0.08, 0.08) * droop.max(0.0));
    let bone = bone
        .rotated(splay)
        .scaled(view.between([1.0, [1.0, 0.8][side]]), 1.0 + head.pitch.min(0.0) * 0.1);
    // The ear bends along its length, so that it flops rather than swivels.
    let bent = |data: &str, shift: f32| {
        Shape::path(data)
            .warped(|p| bone.point((p + pt(shift, 0.0)).rotated(droop * (0.62 - p.y / 120.0))))
    };
    let ear = bent(EAR, 0.0);
    canvas.fill(
        &ear,
        if droop > 50.0 || (side == 1 && view.turn > 0.88) { VERMILION } else { ORANGE },
    );
    canvas.inside(&ear, |canvas| {
        canvas.fill(&bent(EAR_TIP, 0.0), PLUM);
        let opening = view.turn * [-2.5, 4.0][side];
        canvas.fill(&bent(EAR_HOLLOW, opening), RUST);
        canvas.fill(&bent(EAR_TUFT, opening), CREAM);
    });
}
