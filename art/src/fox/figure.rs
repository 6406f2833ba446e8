//! Stacks the fox's parts from back to front.

use super::legs::{self, FAR, NEAR};
use super::pose::Pose;
use super::{body, head, scarf, tail};
use crate::pipeline::canvas::Drawing;

pub fn draw(canvas: &mut Drawing, pose: &Pose) {
    let coat = body::coat(pose);
    tail::draw(canvas, pose);
    legs::hind(canvas, pose, FAR, &coat);
    legs::fore(canvas, pose, FAR);
    body::draw(canvas, pose, &coat);
    legs::hind(canvas, pose, NEAR, &coat);
    legs::fore(canvas, pose, NEAR);
    scarf::draw(canvas, pose);
    head::draw(canvas, &pose.head);
}
