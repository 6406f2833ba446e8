//! The rows without a prop: idling, looking, running, waving and jumping.

use super::collage::Collage;
use super::figure;
use super::pose::{Eyes, Foot, GROUND, Pose, planted, wing};
use crate::pipeline::geometry::{pt, toward};
use crate::pipeline::rig::{SIDES, Turn, wave};

const REST: Pose = Pose::REST;

/// One breath, a blink, and a cock of the head at the viewer.
pub fn idle(collage: &mut Collage, frame: usize) {
    let breath = [0.0, 0.4, -0.6, 0.6, 1.0, 0.4][frame];
    let lagging = [0.0, 0.2, -0.4, 0.1, 1.0, 0.6][frame];
    let (yaw, pitch, head_tilt) = [
        (52.0, 0.0, -3.0),
        (52.0, 1.0, -2.0),
        (51.0, 8.0, 2.0),
        (46.0, 0.0, -7.0),
        (42.0, -2.0, -13.0),
        (49.0, -1.0, -6.0),
    ][frame];
    let pose = Pose {
        stretch: 1.0 + breath * 0.02,
        head_tilt,
        turn: Turn { yaw, pitch },
        eyes: if frame == 2 { Eyes::Shut } else { REST.eyes },
        tuft: lagging * -12.0,
        tail: lagging * 8.0,
        wings: REST.wings.map(|rest| wing(rest.lift + lagging * 5.0, lagging * 0.12)),
        ..REST
    };
    figure::draw(collage, &pose);
}

/// The beak points the way, and the breast follows a little.
pub fn gaze(collage: &mut Collage, degrees: f32) {
    let look = toward(degrees);
    let pose = Pose {
        seat: REST.seat + pt(look.x * 2.0, 0.0),
        body_yaw: 30.0 + look.x * 12.0,
        lean: look.x,
        crane: pt(-2.0 - look.x.powi(3) * 7.0, look.y * 2.0),
        head_tilt: look.x * (look.y * 3.0 - 6.0),
        turn: Turn {
            // Most of the turn comes early, since the beak reads best from the side.
            yaw: look.x * (60.0 - look.x.powi(2) * 9.0),
            pitch: look.y * if look.y < 0.0 { 34.0 } else { 26.0 },
        },
        look,
        ..REST
    };
    figure::draw(collage, &pose);
}

/// A take-off run to the right that never quite takes off: two strides and two wingbeats.
pub fn run(collage: &mut Collage, frame: usize) {
    // One heel's x, height and tilt through a cycle: reach, slap, bear, push, trail, swing through.
    const STRIDE: [(f32, f32, f32); 8] = [
        (26.0, 5.0, -34.0),
        (12.0, 0.0, 0.0),
        (-3.0, 0.0, 0.0),
        (-26.0, 16.0, 42.0),
        (-40.0, 27.0, 104.0),
        (-33.0, 27.0, 88.0),
        (-20.0, 22.0, 54.0),
        (14.0, 16.0, -8.0),
    ];
    let (phase, beat) = (frame as f32 / 8.0, frame % 4);
    let foot = |offset: usize| {
        let (x, height, tilt) = STRIDE[(frame + offset) % 8];
        Foot { heel: pt(83.0 + x, GROUND - height), tilt, facing: 1.0 }
    };
    let lagging = wave(phase * 2.0 - 0.15);
    let (lift, spread) = [(98.0, 1.0), (62.0, 1.0), (4.0, 0.7), (52.0, 0.3)][beat];
    let pose = Pose {
        seat: pt(74.0, [162.0, 168.0, 171.0, 164.0][beat]),
        size: 0.9,
        lean: 24.0 + wave(phase) * 2.5,
        stretch: [1.02, 0.98, 0.94, 1.03][beat],
        body_yaw: 60.0,
        crane: pt(-4.0 + lagging * 2.0, 2.0),
        head_tilt: lagging * 3.0,
        turn: Turn { yaw: 58.0, pitch: -4.0 },
        look: pt(0.6, 0.0),
        gape: 16.0 + lagging * 5.0,
        tuft: -24.0 + lagging * 12.0,
        tail: -32.0 - lagging * 10.0,
        wings: [wing(lift, spread), wing(lift + 18.0, spread)],
        feet: [foot(0), foot(4)],
        ..REST
    };
    figure::draw(collage, &pose);
}

pub fn greet(collage: &mut Collage, frame: usize) {
    let swing = [1.0, 0.0, -1.0, 0.2][frame];
    let lagging = [0.3, 1.0, -0.2, -1.0][frame];
    let pose = Pose {
        seat: pt(106.0, 180.0),
        lean: 3.0 + swing * 1.5,
        stretch: 1.0 + swing * 0.02,
        body_yaw: 20.0,
        head_tilt: 3.0 + lagging * 2.0,
        turn: Turn { yaw: 46.0, pitch: -9.0 },
        eyes: if frame == 2 { Eyes::Happy } else { REST.eyes },
        gape: 20.0 + swing * 5.0,
        tuft: lagging * 12.0,
        tail: lagging * 8.0,
        wings: [wing(122.0 + swing * 22.0, 0.85 - lagging * 0.15), REST.wings[1]],
        feet: planted(106.0),
        ..REST
    };
    figure::draw(collage, &pose);
}

/// Crouches with wings raised, beats them down to launch, hangs, drops and lands.
pub fn jump(collage: &mut Collage, frame: usize) {
    let (seat, stretch) =
        [(188.0, 0.85), (169.0, 1.05), (153.0, 0.96), (165.0, 1.0), (187.0, 0.89)][frame];
    let (height, tilt) = [(0.0, 0.0), (20.0, 52.0), (29.0, -14.0), (16.0, 22.0), (0.0, 0.0)][frame];
    let (lift, spread) = [(30.0, 0.2), (34.0, 0.8), (126.0, 0.9), (136.0, 0.6), (34.0, 0.5)][frame];
    let pose = Pose {
        seat: pt(90.0, seat),
        size: 0.91,
        stretch,
        body_yaw: 13.0,
        turn: Turn { yaw: 52.0, pitch: [10.0, -22.0, -14.0, 0.0, 8.0][frame] },
        eyes: [REST.eyes, REST.eyes, Eyes::Happy, REST.eyes, Eyes::Happy][frame],
        look: pt(0.0, [-0.5, -0.7, 0.0, 0.8, 0.0][frame]),
        gape: [0.0, 0.0, 26.0, 16.0, 0.0][frame],
        tuft: [0.0, -34.0, -24.0, 18.0, -20.0][frame],
        tail: [16.0, -22.0, -10.0, 14.0, 4.0][frame],
        // The far wing stays below the beak.
        wings: [wing(lift, spread), wing(lift.min(118.0), spread.min(0.7))],
        feet: SIDES.map(|facing| Foot {
            heel: pt(92.0 + 16.0 * facing, GROUND - height),
            tilt,
            facing,
        }),
        ..REST
    };
    figure::draw(collage, &pose);
}
