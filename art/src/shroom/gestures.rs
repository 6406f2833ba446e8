//! The rows without a prop: idling, looking, running, waving and jumping.

use super::body::{BILLOWING, FLAT, HEEL_DOWN, STREAMING, TOE_DOWN};
use super::face::{CALL, Face, GRIN, HAPPY, OPEN, SHUT, SMILE, WIDE};
use super::pose::{Boot, Pose};
use super::props::{DUST, FLICKERING, LIT};
use super::{cap, figure};
use crate::pipeline::geometry::toward;
use crate::pipeline::pixel::{Map, Sprite, whole};

const REST: Pose = Pose::REST;

/// A breath, a blink and a look at the lantern. The cap settles a frame after the body.
pub fn idle(frame: usize) -> Sprite {
    figure::compose(&Pose {
        body: (0, [0, 1, 1, 0, 0, 0][frame]),
        cap_shift: [(0, 0), (0, -1), (0, 1), (0, 1), (1, 0), (0, 0)][frame],
        face: match frame {
            2 => Face::new(SHUT, SMILE),
            4 => Face::new(OPEN, GRIN).turned(2, 1),
            _ => REST.face,
        },
        lantern: Some(([LIT, FLICKERING][frame % 2], 0)),
        ..REST
    })
}

/// The face slides round the stalk, and the cap tips and leans after it.
pub fn gaze(degrees: f32) -> Sprite {
    let look = toward(degrees);
    let pitch = whole(look.y, 2.6);
    figure::compose(&Pose {
        head: (whole(look.x, 1.0), 0),
        face: REST.face.turned(whole(look.x, 4.0), pitch.min(2)),
        cap: match pitch {
            ..-1 => cap::RAISED,
            2.. => cap::LOWERED,
            _ => cap::LEVEL,
        },
        cap_shift: (whole(look.x, 0.6), whole(look.y, 0.56)),
        ..REST
    })
}

/// Two strides to the right, with the lantern held out in front.
pub fn run(frame: usize) -> Sprite {
    // One boot through a cycle: reach, land, bear, push, kick, and swing through.
    const STRIDE: [(Map, i32, i32); 8] = [
        (HEEL_DOWN, 29, 43),
        (FLAT, 27, 46),
        (FLAT, 23, 46),
        (TOE_DOWN, 16, 45),
        (TOE_DOWN, 12, 44),
        (TOE_DOWN, 13, 43),
        (TOE_DOWN, 17, 43),
        (HEEL_DOWN, 26, 42),
    ];
    let beat = frame % 4;
    let boots = [0, 4].map(|offset| {
        let (shape, x, y) = STRIDE[(frame + offset) % 8];
        Boot { shape, at: (x, y), points_left: false }
    });
    let mut scene = Sprite::default();
    if let Some(&dust) = DUST.get(beat) {
        scene.stamp(dust, [(6, 47), (3, 45)][beat]);
    }
    let pose = Pose {
        body: (0, [-3, -2, -1, -3][beat]),
        head: (2, 0),
        face: Face::new(OPEN, GRIN).turned(3, 0),
        cap: cap::SWEPT,
        cap_shift: (-1, [1, 0, 1, 2][beat]),
        scarf: Some([STREAMING, BILLOWING, BILLOWING, STREAMING][beat]),
        satchel: Some([2, 3, 2, 1][beat]),
        hands: [([13, 12, 11, 12][beat], 40), (40, [35, 34, 35, 36][beat])],
        lantern: Some((LIT, [-1, 0, 1, 0][beat])),
        boots,
    };
    scene.stamp(figure::compose(&pose), (0, 0));
    scene
}

pub fn greet(frame: usize) -> Sprite {
    figure::compose_waving(&Pose {
        body: (0, [0, 0, 1, 0][frame]),
        head: (1, 0),
        face: Face::new([OPEN, HAPPY, HAPPY, OPEN][frame], GRIN).turned(-1, 0),
        cap_shift: [(1, -1), (1, 0), (0, -1), (0, 0)][frame],
        hands: [[(8, 32), (7, 34), (6, 36), (7, 33)][frame], REST.hands[1]],
        lantern: Some((LIT, [0, 1, 0, -1][frame])),
        ..REST
    })
}

/// Crouch, launch, hang, fall, land. The cap catches the air on the way down.
pub fn jump(frame: usize) -> Sprite {
    let mut scene = figure::compose(&Pose {
        body: (0, [2, -3, -5, -2, 2][frame]),
        head: (0, [1, 0, 0, 0, 0][frame]),
        face: [
            Face::new(SHUT, SMILE).turned(0, 1),
            Face::new(WIDE, GRIN).turned(0, -1),
            Face::new(HAPPY, GRIN).turned(0, -1),
            Face::new(WIDE, CALL),
            Face::new(HAPPY, SMILE).turned(0, 1),
        ][frame],
        cap: [cap::SQUASHED, cap::LEVEL, cap::RAISED, cap::RAISED, cap::SQUASHED][frame],
        cap_shift: (0, [0, 0, 0, -2, 0][frame]),
        satchel: Some([0, -1, 1, 2, 0][frame]),
        hands: [
            [(11, 39), (38, 35)],
            [(11, 40), (37, 38)],
            [(7, 32), (40, 32)],
            [(7, 31), (40, 31)],
            [(9, 38), (39, 35)],
        ][frame],
        lantern: Some((LIT, [0, -1, 1, 0, 0][frame])),
        boots: [
            Pose::stance(FLAT, 1, 46),
            Pose::stance(TOE_DOWN, 0, 44),
            Pose::stance(HEEL_DOWN, 3, 40),
            Pose::stance(TOE_DOWN, 1, 43),
            Pose::stance(FLAT, 2, 46),
        ][frame],
        ..REST
    });
    if frame == 1 {
        scene.stamp(DUST[0], (10, 47));
        scene.stamp(DUST[0], (32, 47));
    }
    scene
}
