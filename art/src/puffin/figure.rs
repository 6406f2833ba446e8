//! Stacks the puffin's parts from back to front.

use super::collage::Collage;
use super::pose::Pose;
use super::{body, head, limbs};

pub fn draw(collage: &mut Collage, pose: &Pose) {
    draw_holding(collage, pose, |_| {});
}

/// Draws the puffin with a prop in front of its body and under its near wing.
pub fn draw_holding(collage: &mut Collage, pose: &Pose, prop: impl FnOnce(&mut Collage)) {
    body::tail(collage, pose);
    limbs::wing(collage, pose, 1);
    limbs::leg(collage, pose, 1);
    limbs::leg(collage, pose, 0);
    body::draw(collage, pose);
    prop(collage);
    limbs::wing(collage, pose, 0);
    head::draw(collage, pose);
}
