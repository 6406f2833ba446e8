//! Stacks Shroom's parts from back to front.

use super::pose::Pose;
use super::{body, cap};
use crate::pipeline::pixel::Sprite;

const BOOT_WIDTH: i32 = 7;

pub fn compose(pose: &Pose) -> Sprite {
    compose_holding(pose, Sprite::default())
}

/// Shroom with the hand on screen left open.
pub fn compose_waving(pose: &Pose) -> Sprite {
    let (x, y) = pose.hands[0];
    compose_holding(pose, Sprite::from(body::PALM).shifted((x - 3, y - 4)).shifted(pose.body))
}

/// Shroom with a prop in front of it.
pub fn compose_holding(pose: &Pose, prop: Sprite) -> Sprite {
    let (x, y) = pose.body;
    let mut figure = Sprite::default();
    for (boot, hip) in pose.boots.iter().zip([20, 26]) {
        let ankle = (boot.at.0 + 2 + i32::from(boot.points_left), boot.at.1);
        figure.stamp(body::leg((hip + x, (44 + y).min(48)), ankle), (0, 0));
    }
    for (shoulder, hand) in [(16, 39), (30, 39)].into_iter().zip(pose.hands) {
        figure.stamp(body::arm(shoulder, hand), pose.body);
    }
    if let Some(scarf) = pose.scarf {
        figure.stamp(scarf, (4 + x, 32 + y));
    }
    figure.stamp(body::TORSO, (14 + x, 34 + y));
    if let Some(lift) = pose.satchel {
        figure.stamp(body::SATCHEL, (12 + x, 41 + y - lift));
    }
    for boot in pose.boots {
        let shape = Sprite::from(boot.shape);
        figure.stamp(if boot.points_left { shape.mirrored(BOOT_WIDTH) } else { shape }, boot.at);
    }
    figure.stamp(head(pose), pose.body);
    figure.stamp(prop, (0, 0));
    if let Some((lantern, swing)) = pose.lantern {
        let (hand_x, hand_y) = pose.hands[1];
        figure.stamp(lantern, (hand_x + x + swing - 4, hand_y + y + 2));
    }
    figure
}

/// The cap and the face, where they would be with the body at rest.
pub fn head(pose: &Pose) -> Sprite {
    let (x, y) = pose.face.turn;
    let cap = cap::spotted(pose.cap, (x, y.signum()));
    let cap = cap.shifted((4 + pose.cap_shift.0, 6 + pose.cap_shift.1));
    let mut head = cap.clone();
    head.stamp(pose.face.compose(), (13, 18));
    head.stamp(cap.only(cap::DOME), (0, 0));
    head.shifted(pose.head)
}
