//! The rows that report on work. Each has its own colour, and a sign for whoever cannot tell colours apart.

use super::face::EYE;
use super::palette::{AMBER, ASKING, BUSY, EMBER, HURT, LIME, MINT, PROUD, RED};
use super::pose::{Eyes, Flow, Mouth, Pose, Reach};
use super::{bell, figure, props};
use crate::pipeline::canvas::Drawing;
use crate::pipeline::geometry::pt;
use crate::pipeline::rig::{Bone, Turn, wave};

const REST: Pose = Pose::REST;

/// Taps at a terminal, while a light runs along its frill.
pub fn working(canvas: &mut Drawing, frame: usize) {
    let phase = frame as f32 / 6.0;
    let typed = [0.5, 0.67, 0.83, 1.0, 0.17, 0.33][frame];
    let tap = [1.0, -1.0][frame % 2];
    let pose = Pose {
        middle: pt(86.0, 66.0 + wave(phase).round()),
        turn: Turn { yaw: 18.0, pitch: 9.0 },
        eyes: Eyes::Intent,
        look: pt(0.4 + typed * 0.5, 0.6),
        mouth: Mouth::Line(0.3),
        flow: Flow { phase, trail: 14.0, spread: 4.0, ..Flow::DRIFT },
        reach: [None, Some(Reach { length: 48.0, heading: 128.0 + tap * 7.0, bend: -150.0 })],
        glow: BUSY,
        chase: Some(phase),
        ..REST
    };
    figure::draw(canvas, &pose);
    let terminal = Bone::at(pt(152.0, 148.0 + wave(phase - 0.2).round()));
    props::terminal(canvas, terminal, typed);
}

/// Flashes amber, and holds up a question.
pub fn waiting(canvas: &mut Drawing, frame: usize) {
    let phase = frame as f32 / 6.0;
    let (pulse, lagging) = (wave(phase + 0.25), wave(phase + 0.05));
    let pose = Pose {
        middle: pt(82.0, 70.0 - (lagging * 3.0).round()),
        tilt: -8.0,
        squeeze: [0.45, 0.45, 0.0, 0.0, 0.0, 0.45][frame],
        flare: -lagging * 0.8,
        turn: Turn { yaw: 2.0, pitch: -4.0 },
        mouth: Mouth::Oh(1.0 + pulse * 0.15),
        flow: Flow { phase, trail: -4.0, length: 0.96, ..Flow::DRIFT },
        reach: [None, Some(Reach { length: 50.0, heading: 44.0, bend: 140.0 + lagging * 8.0 })],
        glow: ASKING,
        chase: Some(phase),
        ..REST
    };
    figure::draw(canvas, &pose);
    let question = Bone::at(pt(162.0, 45.0 - (lagging * 3.0).round())).rotated(8.0);
    props::sign(canvas, question.sized(1.1), props::QUESTION, 6.4, AMBER);
}

/// Turns green, flings its ribbons wide, and shows a tick.
pub fn review(canvas: &mut Drawing, frame: usize) {
    let phase = frame as f32 / 6.0;
    let (pulse, lagging) = (wave(phase), wave(phase - 0.2));
    let pose = Pose {
        middle: pt(86.0, 72.0 - (lagging * 3.0).round()),
        tilt: -6.0,
        flare: 0.6 - lagging * 0.4,
        turn: Turn { yaw: 4.0, pitch: -6.0 },
        eyes: if (3..5).contains(&frame) { Eyes::Open } else { Eyes::Smiling },
        mouth: Mouth::Laugh,
        flow: Flow { phase, spread: 20.0, trail: -12.0, curl: 1.25, length: 0.96, ..Flow::DRIFT },
        glow: PROUD,
        ..REST
    };
    figure::draw(canvas, &pose);
    props::sign(canvas, Bone::at(pt(162.0, 30.0 - (pulse * 2.0).round())), props::TICK, 6.4, MINT);
    for (at, delay) in [(pt(20.0, 22.0), 0.0), (pt(173.0, 82.0), 0.3), (pt(168.0, 172.0), 0.7)] {
        props::spark(canvas, Bone::at(at).sized(0.85 + 0.3 * wave(phase + 0.25 - delay)), LIME);
    }
}

/// Sinks and goes limp, under a red cross that flickers.
pub fn failed(canvas: &mut Drawing, frame: usize) {
    let phase = frame as f32 / 8.0;
    let lagging = wave(phase - 0.15);
    let pose = Pose {
        middle: pt(92.0, 96.0 - (lagging * 2.0).round()),
        tilt: -9.0,
        squeeze: if (1..4).contains(&frame) { -0.45 } else { -0.7 },
        flare: -1.0,
        turn: Turn { yaw: -4.0, pitch: 8.0 },
        eyes: if (5..7).contains(&frame) { Eyes::Shut } else { Eyes::Sad },
        look: pt(0.0, 0.3),
        mouth: Mouth::Line(-0.9),
        flow: Flow { phase, ripple: 14.0, spread: -8.0, trail: 2.0, curl: 0.2, length: 0.58 },
        glow: HURT,
        ..REST
    };
    figure::draw(canvas, &pose);
    let tear = bell::surface(&pose)(pt(EYE.x + 6.0, 17.0)) + pt(0.0, phase * phase * 44.0);
    props::tear(canvas, Bone::at(tear));
    let light = if frame == 3 || frame == 5 { EMBER } else { RED };
    props::sign(canvas, Bone::at(pt(158.0, 32.0)).rotated(8.0), props::CROSS, 6.4, light);
}
