//! The rows without a prop. The pot moves little, and the leaves follow it late.

use super::pose::{Eyes, GROUND, Mouth, Pose, Stalk, stalk};
use super::{figure, props};
use crate::pipeline::canvas::Drawing;
use crate::pipeline::geometry::{pt, toward};
use crate::pipeline::rig::{Bone, Turn};

const REST: Pose = Pose::REST;

/// A draught passes through the leaves, and the pot blinks.
pub fn idle(canvas: &mut Drawing, frame: usize) {
    let lagging = [0.0, 0.0, 2.0, 5.0, 3.0, -2.0][frame];
    let pose = Pose {
        eyes: if frame == 2 { Eyes::Shut } else { Eyes::Open },
        sway: [0.0, 2.0, 3.5, 2.0, -1.0, -2.0][frame],
        droop: [0.0, 1.5, 4.0, 1.0, -2.0, -1.5][frame],
        stem: Stalk { curl: REST.stem.curl + lagging, ..REST.stem },
        ..REST
    };
    figure::draw(canvas, &pose);
}

/// The pot turns, and the plant leans the same way, as it would toward a window.
pub fn gaze(canvas: &mut Drawing, degrees: f32) {
    let look = toward(degrees);
    let pose = Pose {
        turn: Turn { yaw: look.x * 34.0, pitch: look.y * 21.0 },
        stem: stalk(REST.stem.length - look.y, -4.0 + look.x * 5.0, 16.0),
        sway: look.x * 11.0,
        droop: look.y * 8.0,
        ..REST
    };
    figure::draw(canvas, &pose);
}

/// Rocks back, rolls onto the front of its foot, skips, and lands on the back of it.
/// `facing` is the sign of x ahead.
pub fn shuffle(canvas: &mut Drawing, frame: usize, facing: f32) {
    let (ahead, height, tip, stretch) = [
        (-2.0, 0.0, 7.0, 1.02),
        (0.0, 6.0, 6.0, 1.03),
        (3.0, 11.0, 1.5, 1.01),
        (6.0, 6.0, -4.0, 1.0),
        (6.0, 0.0, -6.0, 0.98),
        (3.0, 0.0, -1.5, 0.95),
        (0.0, 0.0, 1.0, 0.96),
        (-2.0, 0.0, 4.0, 0.99),
    ][frame];
    let pose = Pose {
        base: pt(96.0 + (ahead - 2.0) * facing, GROUND - height),
        tip: tip * facing,
        stretch,
        turn: Turn { yaw: 30.0 * facing, pitch: -2.0 },
        arms: [stalk(77.0, 38.0, 52.0); 2],
        stem: stalk(63.0, -5.0 * facing, -8.0 * facing),
        sway: [-27.0, -28.0, -20.0, -9.0, -2.0, -3.0, -11.0, -20.0][frame] * facing,
        droop: [4.0, 12.0, 4.0, -10.0, -13.0, 4.0, 13.0, 6.0][frame],
        ..REST
    };
    figure::draw(canvas, &pose);
    if frame < 4 {
        let behind = Bone::at(pt(96.0, GROUND))
            .scaled(facing, 1.0)
            .moved(pt(-54.0 - frame as f32 * 4.0, 0.0));
        props::flicks(
            canvas,
            behind.sized(1.0 - frame as f32 * 0.12),
            "M-4,-19 h-16 M2,-10 h-20 M6,-2 h-11",
        );
    }
}

/// Lifts one leaf and waves its tip.
pub fn greet(canvas: &mut Drawing, frame: usize) {
    let (heading, curl) = [(58.0, -62.0), (56.0, -30.0), (50.0, 4.0), (50.0, -30.0)][frame];
    let pose = Pose {
        base: pt(90.0, GROUND),
        tip: -2.0,
        turn: Turn { yaw: 4.0, pitch: -4.0 },
        eyes: Eyes::Smiling,
        mouth: Mouth::Glad,
        arms: [stalk(78.0, 48.0, 90.0), stalk(102.0, heading, curl)],
        stem: stalk(64.0, -8.0, [0.0, -5.0, 0.0, 5.0][frame]),
        ..REST
    };
    figure::draw(canvas, &pose);
    if frame == 0 {
        props::flicks(canvas, Bone::at(pt(163.0, 38.0)), "M0,-10 Q8,0 6,13 M9,-10 Q15,-2 14,7");
    }
}

/// Crouch, launch, hang, fall, land. The leaves open and close like an umbrella.
pub fn hop(canvas: &mut Drawing, frame: usize) {
    let (height, stretch, droop, stem) = [
        (0.0, 0.94, 8.0, 66.0),
        (9.0, 1.04, 30.0, 62.0),
        (20.0, 1.0, -12.0, 52.0),
        (9.0, 1.02, -32.0, 63.0),
        (0.0, 0.95, 20.0, 65.0),
    ][frame];
    let pose = Pose {
        base: pt(96.0, GROUND - height),
        tip: [0.0, -1.0, 3.0, 1.5, 0.0][frame],
        stretch,
        turn: Turn { yaw: 0.0, pitch: [8.0, -10.0, -6.0, 6.0, 5.0][frame] },
        eyes: [Eyes::Shut, Eyes::Open, Eyes::Smiling, Eyes::Open, Eyes::Smiling][frame],
        mouth: if (1..4).contains(&frame) { Mouth::Glad } else { Mouth::Line(1.0) },
        stem: Stalk { length: stem, ..REST.stem },
        droop,
        ..REST
    };
    figure::draw(canvas, &pose);
    if frame == 2 {
        props::flicks(canvas, Bone::at(pt(96.0, GROUND)), "M-24,-1 H22 M-11,4 H13");
    }
}
