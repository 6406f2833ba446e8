//! The rows without a prop: idling, looking, scuttling, waving and jumping.

use super::body::{GASP, GRIN, INNER, Leg, OPEN, OUTER, PINCHED, SMILE, WIDE};
use super::eyes::{Eye, HAPPY, SHUT};
use super::figure;
use super::pose::{Pose, inward, paired};
use super::props::{BUBBLE, DROP, POP};
use crate::pipeline::geometry::toward;
use crate::pipeline::pixel::{Spot, Sprite, whole};

const REST: Pose = Pose::REST;
/// Above the eyes at their highest, so that the top of the picture holds still as they move.
const BUBBLE_AT: Spot = (27, 3);

pub fn neutral() -> Sprite {
    with_bubble(&REST)
}

/// Nods off, wakes one eye at a time, and pops its bubble.
pub fn idle(frame: usize) -> Sprite {
    let (open, shut) = (Eye::Open((0, 0)), Eye::Drawn(SHUT));
    let mut scene = figure::compose(&Pose {
        eyes: [
            [open; 2],
            [Eye::Open((0, 1)); 2],
            [shut; 2],
            [shut, open],
            [Eye::Open((1, -1)); 2],
            [Eye::Open((1, -1)); 2],
        ][frame],
        stalks: [
            REST.stalks,
            REST.stalks,
            inward(0, 1),
            [(0, 1), (0, -1)],
            [(1, -1), (0, -1)],
            [(-1, -1), (-2, -1)],
        ][frame],
        mouth: [SMILE, SMILE, SMILE, SMILE, GASP, GRIN][frame],
        claws: match frame {
            1 | 3 => [(OPEN, (0, 1)); 2],
            2 => [(PINCHED, (0, 1)); 2],
            4 => [(OPEN, (0, 0)), (WIDE, (0, 0))],
            5 => [(OPEN, (0, 0)), (PINCHED, (0, -4))],
            _ => REST.claws,
        },
        ..REST
    });
    let (x, y) = BUBBLE_AT;
    scene.stamp(if frame == 5 { POP } else { BUBBLE }, (x, y + [0, -1, 0, 1, 2, 1][frame]));
    scene
}

/// The pupils lead, the stalks crane after them, and the mouth follows.
pub fn gaze(degrees: f32) -> Sprite {
    let look = toward(degrees);
    let (lean, drop) = (whole(look.x, 2.6), whole(look.y, 2.1).min(1));
    // The far eye trails, and stands taller to see over the near one.
    let trailing = (lean, drop - lean.abs() / 3);
    let leading = (lean - lean.signum() * (lean.abs() / 2), drop);
    with_bubble(&Pose {
        eyes: [Eye::Open((whole(look.x, 1.4), whole(look.y, 1.4))); 2],
        stalks: if lean > 0 { [trailing, leading] } else { [leading, trailing] },
        turn: (whole(look.x, 1.6), whole(look.y, 0.8).min(0)),
        claws: [-look.x, look.x].map(|towards| (OPEN, (0, whole(towards.max(look.y), 1.0)))),
        ..REST
    })
}

/// Sideways, as crabs go. `heading` is the sign of x that it travels to.
pub fn scuttle(frame: usize, heading: i32) -> Sprite {
    let beat = frame % 4;
    // A leading leg lifts, reaches and pulls; a trailing leg lifts, tucks and pushes.
    let step = |leg: Leg, side: i32, delay: usize| {
        let (first, last) =
            if side == heading { (leg.reaching, leg.tucked) } else { (leg.tucked, leg.reaching) };
        [leg.lifted, first, leg.planted, last][(beat + delay) % 4]
    };
    let rock = [0, -1, -1, 0, 0, 1, 1, 0][frame];
    let mut scene = figure::compose(&Pose {
        cup: (0, [-1, 0, -1, 0][beat]),
        swing: -heading * [2, 1, 2, 3][beat],
        crab: (heading, 0),
        eyes: [Eye::Open((heading, 0)); 2],
        stalks: [0, 1]
            .map(|side| (-heading * [1, 2, 1, 0][beat], [1, 0, 0, 0][(beat + side * 2) % 4])),
        mouth: GRIN,
        turn: (heading, 0),
        claws: [-1, 1].map(|side| {
            let is_leading = side == heading;
            let shape = if is_leading { [WIDE, OPEN, PINCHED, OPEN][beat] } else { PINCHED };
            (shape, (0, rock * side + if is_leading { -1 } else { 1 }))
        }),
        legs: [step(OUTER, -1, 0), step(INNER, -1, 2), step(INNER, 1, 1), step(OUTER, 1, 3)],
        ..REST
    });
    let mut wake = Sprite::default();
    wake.stamp("ttt", (1 + beat as i32 % 2, 5));
    wake.stamp("ttt", (2 - beat as i32 % 2, 8));
    scene.stamp(if heading > 0 { wake } else { wake.mirrored(super::COLUMNS) }, (0, 0));
    scene
}

pub fn greet(frame: usize) -> Sprite {
    let raised = [(WIDE, (0, -7)), (OPEN, (0, -6)), (WIDE, (0, -5)), (PINCHED, (0, -8))][frame];
    figure::compose(&Pose {
        swing: [0, 1, 0, -1][frame],
        eyes: [if frame == 1 || frame == 2 { Eye::Drawn(HAPPY) } else { Eye::Open((0, 0)) }; 2],
        stalks: [[(3, -1), (2, 0)], [(3, -2), (2, -1)], [(3, 0), (3, 1)], [(3, -1), (3, 0)]][frame],
        mouth: GRIN,
        claws: [raised, (PINCHED, (0, 1))],
        ..REST
    })
}

/// Crouch, launch, hang, fall, land. The crab leaves the cup a little, and the tea splashes.
pub fn jump(frame: usize) -> Sprite {
    let height = [0, 2, 4, 2, 0][frame];
    let mut scene = figure::compose(&Pose {
        cup: (0, [2, -3, -4, -2, 2][frame]),
        swing: [0, 0, -2, 2, 1][frame],
        crab: (0, [0, 0, -1, -2, 0][frame]),
        eyes: [[
            Eye::Open((0, -1)),
            Eye::Open((0, -1)),
            Eye::Drawn(HAPPY),
            Eye::Open((0, 1)),
            Eye::Drawn(HAPPY),
        ][frame]; 2],
        stalks: [inward(1, 3), inward(0, 1), inward(0, 1), inward(0, 0), inward(1, 3)][frame],
        mouth: [SMILE, GRIN, GRIN, GASP, SMILE][frame],
        claws: [
            [(PINCHED, (0, 1)); 2],
            [(OPEN, (0, 2)); 2],
            [(WIDE, (0, -1)); 2],
            [(WIDE, (0, -2)); 2],
            [(OPEN, (0, 1)); 2],
        ][frame],
        legs: match frame {
            1 => paired(OUTER.tucked, INNER.tucked),
            2 => paired(OUTER.lifted, INNER.lifted),
            3 => REST.legs,
            _ => paired(OUTER.reaching, INNER.reaching),
        },
        height,
        ..REST
    });
    if frame == 4 {
        for at in [(2, 10), (5, 8), (26, 8), (29, 10)] {
            scene.stamp(DROP, at);
        }
    }
    scene
}

fn with_bubble(pose: &Pose) -> Sprite {
    let mut scene = Sprite::from(BUBBLE).shifted(BUBBLE_AT);
    scene.stamp(figure::compose(pose), (0, 0));
    scene
}
