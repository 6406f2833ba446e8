//! The rows that report on work. The plant's outline tells each one, and a prop confirms it.

use super::palette::{FERN, RUST};
use super::pose::{Crown, Eyes, GROUND, Mouth, Pose, stalk};
use super::{face, figure, foliage, pot, props};
use crate::pipeline::canvas::Drawing;
use crate::pipeline::geometry::pt;
use crate::pipeline::rig::{Bone, Turn, wave};

const REST: Pose = Pose::REST;

/// Puts on its spectacles and takes notes.
pub fn working(canvas: &mut Drawing, frame: usize) {
    let phase = frame as f32 / 6.0;
    let along = [0.4, 0.6, 0.8, 1.0, 0.0, 0.2][frame];
    let stroke = [1.0, -1.0][frame % 2];
    let pose = Pose {
        base: pt(82.0, GROUND),
        turn: Turn { yaw: 18.0, pitch: 6.0 },
        mouth: Mouth::Line(0.3),
        arms: [
            stalk(72.0, 36.0, 70.0),
            stalk(90.0 + along * 10.0, 58.0 + stroke * 0.6, 121.0 - along * 9.0),
        ],
        stem: stalk(72.0, -3.0, 28.0 + wave(phase - 0.2) * 4.0),
        ..REST
    };
    let grip = Bone::at(foliage::arm(&pose, 1).point(1.0) + pt(2.0, 2.0));
    figure::draw_holding(canvas, &pose, |canvas| {
        face::spectacles(canvas, &pose);
        props::notebook(canvas, Bone::at(pt(159.0, GROUND + 3.0)), (along * 5.0).round() as usize);
    });
    props::pencil(canvas, grip.rotated(16.0 + stroke * 4.0).moved(pt(0.0, 31.0)));
}

/// Curls its stem into a question, and raises a leaf to ask it.
pub fn waiting(canvas: &mut Drawing, frame: usize) {
    let phase = frame as f32 / 6.0;
    let (reach, lagging) = (wave(phase + 0.25), wave(phase + 0.05));
    let pose = Pose {
        turn: Turn { yaw: 0.0, pitch: -7.0 },
        eyes: Eyes::Wide,
        mouth: Mouth::Oh,
        arms: [
            stalk(112.0 + reach * 3.0, 54.0, -66.0 + lagging * 7.0),
            stalk(80.0, 48.0, 86.0 + lagging * 4.0),
        ],
        stem: stalk(44.0 + reach * 1.5, -1.0, 4.0 + lagging * 6.0),
        crown: Crown::Question,
        droop: 8.0,
        ..REST
    };
    figure::draw(canvas, &pose);
}

/// Comes into flower, and holds out a ticked tag.
pub fn review(canvas: &mut Drawing, frame: usize) {
    let phase = frame as f32 / 6.0;
    let (nod, lagging) = (wave(phase), wave(phase - 0.2));
    let pose = Pose {
        base: pt(88.0, GROUND),
        turn: Turn { yaw: 5.0, pitch: -4.0 },
        eyes: if (3..5).contains(&frame) { Eyes::Open } else { Eyes::Smiling },
        mouth: Mouth::Glad,
        arms: [stalk(84.0, 56.0, 4.0 + lagging * 4.0), stalk(83.0, 42.0, 72.0 + nod * 2.0)],
        stem: stalk(76.0, -4.0, 12.0 + nod * 6.0),
        crown: Crown::Flower(1.1 + wave(phase + 0.25) * 0.04),
        ..REST
    };
    let string = Bone::at(foliage::arm(&pose, 1).point(0.9)).rotated(lagging * 4.0).sized(1.1);
    figure::draw_holding(canvas, &pose, |canvas| props::tag(canvas, string, props::TICK, FERN));
}

/// Wilts, sighs, and drops a leaf.
pub fn failed(canvas: &mut Drawing, frame: usize) {
    let sigh = [0.0, -0.4, -0.9, -1.0, 0.2, 1.0, 0.8, 0.3][frame];
    let pose = Pose {
        turn: Turn { yaw: 0.0, pitch: 8.0 },
        eyes: if (4..7).contains(&frame) { Eyes::Shut } else { Eyes::Sad },
        mouth: Mouth::Line(-0.8),
        arms: [stalk(82.0, 52.0, 96.0), stalk(78.0, 54.0, 96.0)],
        stem: stalk(110.0, -4.0 + sigh * 2.0, 166.0 + sigh * 5.0),
        droop: 52.0 + sigh * 5.0,
        wilted: true,
        ..REST
    };
    figure::draw(canvas, &pose);
    let fall = frame as f32 / 7.0;
    props::tear(canvas, Bone::at(pot::surface(&pose)(pt(-21.0, -36.0 + fall * 9.0))));
    props::tag(canvas, Bone::at(pt(150.0, 141.0)).rotated(-9.0), props::CROSS, RUST);
    let drift = wave(fall * 1.25);
    let leaf = Bone::at(pt(23.0 + drift * 5.0, 160.0 + fall * 34.0))
        .rotated(-50.0 - fall * 40.0 - drift * 20.0);
    foliage::fallen_leaf(canvas, leaf);
}
