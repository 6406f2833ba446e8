//! The sitting rows without a prop: idling, looking and waving.

use super::pose::{Eyes, Head, Mouth, Pose, leg};
use super::{figure, legs};
use crate::pipeline::canvas::Drawing;
use crate::pipeline::geometry::{pt, toward};

const SITTING: Pose = Pose::SITTING;

/// A breath, a slow blink, and an ear that catches a sound before the eyes follow it.
pub fn idle(canvas: &mut Drawing, frame: usize) {
    let breath = [0.0, 0.7, -1.0, 0.3, 0.8, 0.2][frame];
    let head = Head {
        at: SITTING.head.at - pt(0.0, breath * 1.5),
        tilt: [-4.0, -2.0, 3.0, 0.0, -3.0, -5.0][frame],
        yaw: [0.2, 0.2, 0.2, 0.25, 0.5, 0.3][frame],
        pitch: if frame == 2 { 0.3 } else { 0.0 },
        ears: [[0.0, 0.0], [2.0, 2.0], [10.0, 10.0], [0.0, 20.0], [-5.0, -2.0], [-2.0, 0.0]][frame],
        eyes: if frame == 2 { Eyes::Shut } else { Eyes::Open(0.0) },
        look: pt([-0.1, -0.1, 0.0, 0.6, 0.8, -0.2][frame], 0.0),
        ..SITTING.head
    };
    let pose = Pose { chest: SITTING.chest - pt(0.0, breath), head, ..SITTING };
    figure::draw(canvas, &pose.wagged([0.0, 1.5, 2.5, 0.0, -3.0, -2.0][frame]));
}

/// The muzzle points like a compass needle, and the body holds still.
pub fn gaze(canvas: &mut Drawing, degrees: f32) {
    let look = toward(degrees);
    let head = Head {
        at: SITTING.head.at + pt(look.x.abs() * 3.2, look.y),
        tilt: look.x * look.y * 9.0,
        yaw: look.x * 0.82,
        pitch: look.y,
        eyes: Eyes::Open(look.y.max(0.0) * 0.16),
        look,
        ..SITTING.head
    };
    figure::draw(canvas, &Pose { head, ..SITTING });
}

/// Lifts a forepaw and wags.
pub fn greet(canvas: &mut Drawing, frame: usize) {
    let swing = [1.0, 0.0, -1.0, 0.2][frame];
    let lagging = [0.2, 1.0, -0.1, -1.0][frame];
    let head = Head {
        at: pt(104.0, 77.0 - swing),
        tilt: -9.0 + lagging * 2.0,
        ears: [4.0 + lagging * 4.0, -2.0 - lagging * 4.0],
        eyes: if frame == 2 { Eyes::Happy } else { Eyes::Open(0.0) },
        mouth: Mouth::Open(1.0),
        ..SITTING.head
    };
    let paw = pt(150.0, 138.0) + toward(28.0 + swing * 20.0) * 27.0;
    let forelegs = [SITTING.forelegs[0], leg(150.0, 141.0, paw.x, paw.y)];
    let pose = Pose { head, forelegs, scarf: 244.0 + lagging * 4.0, ..SITTING };
    figure::draw(canvas, &pose.wagged(lagging * 4.0 - 2.0));
    legs::pads(canvas, forelegs[legs::FAR]);
}
