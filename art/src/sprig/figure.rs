//! Stacks Sprig's parts from back to front.

use super::pose::Pose;
use super::{face, foliage, pot};
use crate::pipeline::canvas::Drawing;

pub fn draw(canvas: &mut Drawing, pose: &Pose) {
    draw_holding(canvas, pose, |_| {});
}

/// Draws Sprig with a prop under its two long leaves.
pub fn draw_holding(canvas: &mut Drawing, pose: &Pose, prop: impl FnOnce(&mut Drawing)) {
    pot::draw(canvas, pose);
    face::draw(canvas, pose);
    foliage::rosette(canvas, pose);
    foliage::stem(canvas, pose);
    prop(canvas);
    foliage::arms(canvas, pose);
}
