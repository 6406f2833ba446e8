//! Stacks the crab's parts from back to front, and inks round each.

use super::pose::Pose;
use super::{COLUMNS, body, cup};
use crate::pipeline::pixel::Sprite;

/// The row of the cup's rim at rest.
const RIM: i32 = 21;

pub fn compose(pose: &Pose) -> Sprite {
    compose_holding(pose, Sprite::default())
}

/// The crab with a prop between its cup and its claws.
pub fn compose_holding(pose: &Pose, prop: Sprite) -> Sprite {
    let mut figure = Sprite::default();
    for place in [0, 3, 1, 2] {
        let leg = sided(place / 2, Sprite::from(pose.legs[place]).shifted((2, 26)));
        figure.stamp(leg.outlined('K'), (0, -pose.height));
    }
    figure.stamp(tenant(pose).above(RIM).outlined('K'), pose.cup);
    figure.stamp(cup::compose(pose.swing).shifted((6, RIM)), pose.cup);
    figure.stamp(prop, (0, 0));
    for (side, (shape, shift)) in pose.claws.into_iter().enumerate() {
        let claw = sided(side, Sprite::from(shape).shifted((2, 13))).shifted(shift);
        figure.stamp(claw.outlined('K'), pose.cup);
    }
    figure
}

/// The carapace with its eyes and arms, which share one outline.
fn tenant(pose: &Pose) -> Sprite {
    let (x, y) = pose.crab;
    let mut tenant = Sprite::default();
    for (side, (_, (claw_x, claw_y))) in pose.claws.into_iter().enumerate() {
        tenant.stroke("rr rr", ([9, 21][side], 19), ([4, 26][side] + claw_x, 18 + claw_y));
    }
    tenant.stamp(body::CARAPACE, (9 + x, 15 + y));
    let (face_x, face_y) = (x + pose.turn.0, y + pose.turn.1);
    tenant.tint(body::CHEEKS, (10 + face_x, 18 + face_y), &[('r', 'y')]);
    tenant.stamp(pose.mouth, (14 + face_x, 17 + face_y));
    for (side, (lean, drop)) in pose.stalks.into_iter().enumerate() {
        let (left, top) = ([8, 18][side] + x + lean, 6 + y + drop);
        tenant.stroke("rr", ([11, 19][side] + x, 15 + y), (left + [3, 1][side], top + 6));
        let eye = pose.eyes[side].compose(side);
        // An eye that has sunk onto the carapace needs a line of its own.
        if drop > 2 {
            tenant.tint(eye.clone().outlined('K'), (left, top), &[('r', 'K')]);
        }
        tenant.stamp(eye, (left, top));
    }
    tenant
}

/// A part drawn for screen left, on the given side.
fn sided(side: usize, part: Sprite) -> Sprite {
    if side == 0 { part } else { part.mirrored(COLUMNS) }
}
