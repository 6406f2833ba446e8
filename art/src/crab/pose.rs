//! Everything a frame can change. In each pair, screen left comes first.

use super::body::{INNER, OPEN, OUTER, SMILE};
use super::eyes::Eye;
use crate::pipeline::pixel::{Map, Spot};

#[derive(Clone, Copy)]
pub struct Pose {
    /// How far the cup and all in it are from their place at rest.
    pub cup: Spot,
    /// How far the tea bag's tag has swung to the right.
    pub swing: i32,
    /// How far the crab is from its place in the cup.
    pub crab: Spot,
    pub eyes: [Eye; 2],
    /// How far each eye is from its place over the crab.
    pub stalks: [Spot; 2],
    pub mouth: Map,
    /// How far the mouth and cheeks have slid round the carapace.
    pub turn: Spot,
    /// Each claw's shape, and how far it is from its place over the rim.
    pub claws: [(Map, Spot); 2],
    /// From left to right.
    pub legs: [Map; 4],
    /// How far the legs are off the ground.
    pub height: i32,
}

impl Pose {
    /// Standing, facing front. Every other pose is written as a change to this one.
    pub const REST: Self = Self {
        cup: (0, 0),
        swing: 0,
        crab: (0, 0),
        eyes: [Eye::Open((0, 0)); 2],
        stalks: [(0, 0); 2],
        mouth: SMILE,
        turn: (0, 0),
        claws: [(OPEN, (0, 0)); 2],
        legs: paired(OUTER.planted, INNER.planted),
        height: 0,
    };
}

/// The same legs on both sides.
pub const fn paired(outer: Map, inner: Map) -> [Map; 4] {
    [outer, inner, inner, outer]
}

/// The same offset for both sides, with x counted towards the middle.
pub const fn inward(x: i32, y: i32) -> [Spot; 2] {
    [(x, y), (-x, y)]
}
