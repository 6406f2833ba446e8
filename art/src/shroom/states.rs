//! The rows that report on work. Each first frame tells its state alone.

use super::body::{FLAT, HEEL_DOWN, TOE_DOWN};
use super::face::{self, Face};
use super::pose::Pose;
use super::{body, cap, figure, props};
use crate::pipeline::pixel::Sprite;

const REST: Pose = Pose::REST;

/// Sits by the lantern and writes up the log.
pub fn working(frame: usize) -> Sprite {
    let nib = [(26, 44), (28, 43), (29, 44), (31, 43), (32, 44), (28, 41)][frame];
    let mut desk = Sprite::default();
    desk.stamp([props::LIT, props::FLICKERING][frame / 3], (1, 41));
    desk.stamp(props::LOGBOOK, (11, 40));
    desk.stamp(props::FULL_PAGE, (13, 43));
    desk.stroke("s", (26, 43), (33, 43));
    desk.stroke("s", (26, 45), ([26, 27, 29, 30, 32, 33][frame], 45));
    desk.stamp(props::QUILL, (nib.0 + 1, nib.1 - 11));
    desk.stamp(body::HAND, (nib.0 + 3, nib.1 - 3));
    desk.stamp(body::HAND, (11, 40));
    desk.stamp(props::CODE_TAG, (30, [3, 3, 2, 2, 2, 3][frame]));
    let pose = Pose {
        body: (0, 3),
        face: Face::new(face::INTENT, face::TONGUE).turned([0, 1, 1, 2, 2, 1][frame], 1),
        cap_shift: (0, [0, 0, 1, 1, 0, 0][frame]),
        hands: [(18, 40), (28, 40)],
        lantern: None,
        satchel: None,
        boots: Pose::stance(HEEL_DOWN, 0, 43),
        ..REST
    };
    figure::compose_holding(&pose, desk)
}

/// Bobs on tiptoe, swings the lantern and calls out a question.
pub fn waiting(frame: usize) -> Sprite {
    let rise = [0, 1, 1, 0, -1, 0][frame];
    let pose = Pose {
        body: (0, -rise),
        face: Face::new(face::WIDE, [face::CALL, face::GRIN][frame / 3]).turned(0, -1),
        cap: cap::RAISED,
        cap_shift: (-1, [2, 2, 1, 0, 1, 2][frame]),
        hands: [([8, 7, 7, 8, 9, 9][frame], 34 - rise), (41, 31 - rise)],
        lantern: Some((props::LIT, [1, 1, 0, -1, -1, 0][frame])),
        boots: if rise > 0 { Pose::stance(TOE_DOWN, 0, 45) } else { Pose::stance(FLAT, 0, 46) },
        ..REST
    };
    let mut scene = figure::compose_waving(&pose).shifted((-2, 0));
    scene.stamp(props::QUESTION, (34, [2, 1, 1, 2, 3, 3][frame]));
    scene
}

/// Holds up the finished scroll.
pub fn review(frame: usize) -> Sprite {
    let dip = [0, 0, 1, 1, 0, 0][frame];
    let mut scroll = Sprite::default();
    scroll.stamp(props::TICKED_SCROLL, (-1, 30 + dip));
    scroll.stamp(body::HAND, (11, 38 + dip));
    let pose = Pose {
        body: (0, dip),
        face: match frame {
            0 | 1 => Face { eyes: [face::OPEN, face::HAPPY], ..Face::new(face::OPEN, face::GRIN) },
            2 => Face::new(face::HAPPY, face::GRIN),
            3 | 4 => Face::new(face::WIDE, face::GRIN).turned(-2, 1),
            _ => Face::new(face::OPEN, face::GRIN),
        },
        cap_shift: (0, [0, 0, -1, 0, 1, 0][frame]),
        ..REST
    };
    let mut scene = figure::compose_holding(&pose, scroll).shifted((2, 0));
    for (at, delay) in [((3, 4), 0), ((39, 2), 1), ((40, 25), 3)] {
        scene.stamp(props::SPARKLES[[2, 2, 1, 0, 0, 1][(frame + delay) % 6]], at);
    }
    scene
}

/// Wilts under a cloud of its own, with the lantern out.
pub fn failed(frame: usize) -> Sprite {
    let sobbing = (3..6).contains(&frame);
    let mut scene = Sprite::default();
    for (x, delay) in [(15, 0), (19, 2), (24, 1), (28, 3), (32, 1)] {
        scene.stamp(props::RAINDROP, (x, 8 + (frame as i32 + delay) % 4 * 2));
    }
    scene.stamp(props::CLOUD, (13 + [0, 0, 1, 1, 1, 1, 0, 0][frame], 1));
    let pose = Pose {
        body: (0, 4),
        head: (0, [2, 2, 1, 0, 1, 2, 3, 2][frame]),
        face: if sobbing {
            Face::new(face::CRYING, face::CALL)
        } else {
            Face::new(face::TEARY, face::FROWN)
        },
        cap: cap::WILTED,
        cap_shift: (0, [0, 0, 1, 1, 0, 0, 0, 1][frame]),
        hands: [(13, 39), (34, 39)],
        lantern: None,
        satchel: None,
        boots: Pose::stance(HEEL_DOWN, 5, 45),
        ..REST
    };
    scene.stamp(figure::compose(&pose), (0, 0));
    scene.stamp(props::SNUFFED, (38, 41));
    scene.stamp(props::RAINDROP, (8, 36 + frame as i32 % 4 * 4));
    scene
}
