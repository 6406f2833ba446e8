//! Everything a frame can change. In each pair, screen left comes first.

use super::face::{Face, OPEN, SMILE};
use super::{body, cap, props};
use crate::pipeline::pixel::{Map, Spot};

#[derive(Clone, Copy)]
pub struct Pose {
    /// How far everything but the boots is from its place at rest.
    pub body: Spot,
    /// From its place on the body.
    pub head: Spot,
    pub face: Face,
    pub cap: Map,
    /// From its place on the head.
    pub cap_shift: Spot,
    /// The scarf's end, when it flies.
    pub scarf: Option<Map>,
    /// How far the satchel has bounced up, when it is worn.
    pub satchel: Option<i32>,
    /// Where the hands would be with the body at rest.
    pub hands: [Spot; 2],
    /// The lantern in the right hand, and how far it has swung to the right.
    pub lantern: Option<(Map, i32)>,
    pub boots: [Boot; 2],
}

#[derive(Clone, Copy)]
pub struct Boot {
    pub shape: Map,
    /// Its top left, in the cell.
    pub at: Spot,
    pub points_left: bool,
}

impl Pose {
    /// Standing, facing front. Every other pose is written as a change to this one.
    pub const REST: Self = Self {
        body: (0, 0),
        head: (0, 0),
        face: Face::new(OPEN, SMILE),
        cap: cap::LEVEL,
        cap_shift: (0, 0),
        scarf: None,
        satchel: Some(0),
        hands: [(13, 40), (38, 38)],
        lantern: Some((props::LIT, 0)),
        boots: Self::stance(body::FLAT, 0, 46),
    };

    /// Both boots with their toes turned out, each `spread` further apart than at rest.
    pub const fn stance(shape: Map, spread: i32, y: i32) -> [Boot; 2] {
        [
            Boot { shape, at: (16 - spread, y), points_left: true },
            Boot { shape, at: (25 + spread, y), points_left: false },
        ]
    }
}
