//! The rows that report nothing. The bell pulses first, then the frill, and then the ribbons.
//!
//! Here and in the states, the bell moves by whole pixels and has few shapes, which keeps the sheet small.

use super::palette::{CALM, FOND, PINK};
use super::pose::{Eyes, Flow, Mouth, Pose, Reach};
use super::{figure, props};
use crate::pipeline::canvas::Drawing;
use crate::pipeline::geometry::{pt, toward};
use crate::pipeline::rig::{Bone, SIDES, Turn, wave};

const REST: Pose = Pose::REST;

/// Hangs in the water, with one slow pulse.
pub fn idle(canvas: &mut Drawing, frame: usize) {
    let phase = frame as f32 / 6.0;
    let pose = Pose {
        middle: REST.middle + pt(0.0, [0.0, -1.0, -3.0, -4.0, -2.0, 0.0][frame]),
        squeeze: [0.0, 0.25, 0.25, 0.0, 0.0, -0.25][frame],
        flare: [0.0, 0.0, -0.6, -0.6, 0.5, 0.5][frame],
        eyes: if frame == 2 { Eyes::Shut } else { Eyes::Open },
        flow: Flow { phase, ..Flow::DRIFT },
        ..REST
    };
    figure::draw(canvas, &pose);
}

/// The bell turns over ribbons that hang as they are, so the baseline holds.
pub fn gaze(canvas: &mut Drawing, degrees: f32) {
    let look = toward(degrees);
    let turn = Turn { yaw: look.x * 30.0, pitch: look.y * if look.y < 0.0 { 22.0 } else { 16.0 } };
    figure::draw(canvas, &Pose { turn, look, ..REST });
}

/// One stroke to the right: a sharp squeeze, a glide, and a slow refill.
pub fn swim(canvas: &mut Drawing, frame: usize) {
    let squeeze: [f32; 8] = [0.3, 1.0, 1.0, 0.3, -0.3, -0.8, -0.8, -0.3];
    let ago = |frames: usize| squeeze[(frame + 8 - frames) % 8];
    let pose = Pose {
        middle: pt(120.0, 80.0) + pt(1.0, -1.0) * (ago(1) * 4.0).round(),
        tilt: 36.0,
        squeeze: ago(0),
        flare: ago(0) * 0.5 - ago(1),
        turn: Turn { yaw: 20.0, pitch: -8.0 },
        look: pt(0.7, -0.5),
        flow: Flow {
            phase: frame as f32 / 8.0,
            ripple: 36.0 - ago(1) * 10.0,
            spread: 2.0 - ago(1) * 9.0,
            trail: 48.0,
            curl: 0.75 - ago(2) * 0.25,
            length: 0.9 + ago(1) * 0.07,
        },
        ..REST
    };
    for (start, size) in [(pt(128.0, 170.0), 1.0), (pt(50.0, 42.0), 0.75)] {
        let age = frame as f32 / 8.0;
        props::bubble(
            canvas,
            Bone::at(start + pt(-26.0, 20.0) * age).sized(size * (1.0 - age * 0.7)),
        );
    }
    figure::draw(canvas, &pose);
}

/// Blushes pink, and waves a thread.
pub fn greet(canvas: &mut Drawing, frame: usize) {
    let phase = frame as f32 / 4.0;
    let (swing, lagging) = (wave(phase + 0.25), wave(phase));
    let pose = Pose {
        middle: pt(88.0, 66.0 - swing.round() * 2.0),
        tilt: -8.0,
        flare: lagging * 0.6,
        eyes: Eyes::Smiling,
        mouth: Mouth::Laugh,
        flow: Flow { phase, trail: 6.0, ..Flow::DRIFT },
        reach: [
            None,
            Some(Reach { length: 68.0, heading: 70.0 + lagging * 4.0, bend: 146.0 + swing * 26.0 }),
        ],
        glow: FOND,
        ..REST
    };
    figure::draw(canvas, &pose);
    let heart = Bone::at(pt(163.0, 26.0 - lagging * 2.0)).rotated(12.0).sized(1.1 + swing * 0.12);
    props::sign(canvas, heart, props::HEART, 3.0, PINK);
}

/// Sinks and fills, shoots up, opens like a parachute, and floats down.
pub fn bob(canvas: &mut Drawing, frame: usize) {
    let (y, squeeze, flare) = [
        (88.0, -0.9, 0.2),
        (70.0, 1.0, -1.0),
        (59.0, -0.4, 1.0),
        (62.0, -0.7, 0.8),
        (74.0, -0.1, -0.4),
    ][frame];
    let (spread, curl, length) = [
        (28.0, 1.2, 0.82),
        (-4.0, 0.3, 0.8),
        (8.0, 0.7, 1.0),
        (32.0, 1.3, 0.98),
        (26.0, 1.2, 0.92),
    ][frame];
    let pose = Pose {
        middle: pt(96.0, y),
        squeeze,
        flare,
        turn: Turn { yaw: 0.0, pitch: [8.0, -14.0, -6.0, 6.0, 3.0][frame] },
        eyes: [Eyes::Shut, Eyes::Open, Eyes::Smiling, Eyes::Smiling, Eyes::Open][frame],
        look: pt(0.0, if frame == 1 { -0.8 } else { 0.0 }),
        mouth: [REST.mouth, Mouth::Oh(0.9), Mouth::Laugh, Mouth::Laugh, REST.mouth][frame],
        flow: Flow {
            phase: frame as f32 / 5.0,
            ripple: 12.0 + curl * 22.0,
            spread,
            trail: 0.0,
            curl,
            length,
        },
        glow: if (2..4).contains(&frame) { FOND } else { CALM },
        ..REST
    };
    if frame > 0 {
        let age = frame as f32;
        for sign in SIDES {
            let at = pt(96.0 + sign * (48.0 + age * 8.0), 194.0 - age * 7.0 + sign * 5.0);
            props::bubble(canvas, Bone::at(at).sized(1.3 - age * 0.2));
        }
    }
    figure::draw(canvas, &pose);
}
