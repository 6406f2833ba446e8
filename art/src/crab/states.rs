//! The rows that report on work. Each first frame tells its state alone.

use super::body::{DOWNWARD, FROWN, GASP, GRIN, INNER, OPEN, OUTER, PINCHED, WIDE};
use super::eyes::{Eye, HAPPY, TEARY, WEEPING};
use super::pose::{Pose, inward, paired};
use super::{cup, figure, props};
use crate::pipeline::pixel::Sprite;

const REST: Pose = Pose::REST;

/// Pecks at a keyboard with both claws, while bits rise on either side.
pub fn working(frame: usize) -> Sprite {
    let [left, right] = [
        [(3, 9), (-2, 6)],
        [(4, 6), (-3, 9)],
        [(5, 9), (-4, 7)],
        [(4, 7), (-5, 9)],
        [(2, 9), (-4, 6)],
        [(2, 7), (-2, 9)],
    ][frame];
    let pose = Pose {
        eyes: [Eye::Open(([0, 0, -1, 0, 0, 1][frame], 1)); 2],
        stalks: [(0, [1, 0][frame % 2]), (0, [0, 1][frame % 2])],
        claws: [(DOWNWARD, left), (DOWNWARD, right)],
        ..REST
    };
    let mut scene = figure::compose_holding(&pose, Sprite::from(props::KEYBOARD).shifted((3, 27)));
    for (x, delay) in [(2, 0), (27, 3)] {
        let age = (frame + delay) % 6;
        scene.stamp(props::BITS[0], (x, 12 - (age as i32 * 2)));
        scene.stamp(props::BITS[1], (x, 12 - ((age as i32 + 3) % 6 * 2)));
    }
    scene
}

/// Holds a question up high, snaps the other claw and taps a foot.
pub fn waiting(frame: usize) -> Sprite {
    let lift = [1, 2, 1, 0, 0, 0][frame];
    let mut legs = REST.legs;
    legs[0] = [OUTER.planted, OUTER.lifted][frame % 2];
    let pose = Pose {
        eyes: [Eye::Open(if frame == 3 || frame == 4 { (1, -1) } else { (0, 0) }); 2],
        crab: (-1, 0),
        stalks: [(-1, -lift), (-2, [-1, -1, -2, -1, 0, 0][frame])],
        mouth: GASP,
        claws: [([WIDE, PINCHED][frame % 2], (0, 1)), (WIDE, (0, 2 - lift))],
        legs,
        ..REST
    };
    figure::compose_holding(
        &pose,
        Sprite::from(props::QUESTION).outlined('K').shifted((23, 4 - lift)),
    )
}

/// Shows a tick, and is pleased with it.
pub fn review(frame: usize) -> Sprite {
    let lift = [1, 1, 0, 0, 0, 1][frame];
    let pose = Pose {
        swing: [0, 1, 1, 0, -1, -1][frame],
        eyes: [if frame == 3 || frame == 4 { Eye::Open((1, -1)) } else { Eye::Drawn(HAPPY) }; 2],
        crab: (-1, 0),
        stalks: [(-2, -lift), (-3, -lift)],
        mouth: GRIN,
        claws: [([WIDE, OPEN][frame % 2], (0, 1)), (PINCHED, (-1, -2 - lift))],
        ..REST
    };
    let tick = Sprite::from(props::TICK).outlined('K').shifted((21, 3 - lift));
    let mut scene = figure::compose_holding(&pose, tick);
    scene.stamp(props::SPARKLES[frame % 2], (1, 1));
    scene.stamp(props::SPARKLES[1], ([17, 15][frame % 2], 0));
    scene
}

/// Weeps in a cracked cup, which drips into a puddle.
pub fn failed(frame: usize) -> Sprite {
    let sag = [0, 0, 1, 1, 0, -1, -1, 0][frame];
    let pose = Pose {
        cup: (0, 1),
        crab: (0, -1),
        eyes: [Eye::Drawn(if sag > 0 { WEEPING } else { TEARY }); 2],
        stalks: inward(-1, 2 + sag.min(0)),
        mouth: FROWN,
        claws: inward(0, 6 + sag.max(0)).map(|shift| (DOWNWARD, shift)),
        legs: paired(OUTER.reaching, INNER.reaching),
        ..REST
    };
    let mut damage = Sprite::from(cup::CRACK).shifted((16, 22));
    damage.stamp(props::PUDDLE, (11, 32));
    damage.stamp("W", (17, 29 + frame as i32 % 4));
    damage.stamp(Sprite::from(props::CROSS).outlined('K'), (13, 2));
    for (x, delay) in [(3, 0), (28, 2)] {
        damage.stamp(props::DROP, (x, 10 + (frame as i32 + delay) % 4 * 2));
    }
    figure::compose_holding(&pose, damage)
}
