//! Stacks Jelly's parts from back to front.

use super::pose::Pose;
use super::{bell, face, ribbons};
use crate::pipeline::canvas::Drawing;

pub fn draw(canvas: &mut Drawing, pose: &Pose) {
    bell::halo(canvas, pose);
    ribbons::threads(canvas, pose);
    ribbons::ribbons(canvas, pose);
    bell::draw(canvas, pose);
    face::draw(canvas, pose);
}
