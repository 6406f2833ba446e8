//! The trunk, the neck and the bib.

use super::palette::{APRICOT, BISCUIT, CREAM, ORANGE, VERMILION};
use super::pose::Pose;
use super::ribbon::Ribbon;
use crate::pipeline::canvas::Drawing;
use crate::pipeline::rig::joint;
use crate::pipeline::shape::Shape;

/// On the neck, which runs from the chest to the head.
const BIB: &str = "M100,-9 C60,-10 30,-8 6,0 L14,3 C0,4 -14,8 -24,13 L-14,14 C-26,17 -36,21 -44,26 \
    L-20,40 L100,40 Z";
const BIB_DASHES: &str = "M22,5 L8,7 M16,14 L0,15";
/// On the back, which runs from the hips to the chest.
const BELLY: &str = "M0,6 C20,4 40,4 60,6 C75,7 90,10 100,14 L130,40 L-30,40 Z";
const DASHES: &str = "M48,-7 L66,-8 M56,-14 L76,-15";

fn neck(pose: &Pose) -> Ribbon {
    Ribbon::through(&[pose.chest, pose.head.at])
}

fn back(pose: &Pose) -> Ribbon {
    Ribbon::through(&[pose.hips, joint(pose.hips, pose.chest, pose.arch * 2.0), pose.chest])
}

/// The outline of the trunk and the neck together.
pub fn coat(pose: &Pose) -> Shape {
    back(pose).tube(&[21.0, 19.0, 21.0, 23.0]).union(neck(pose).tube(&[
        23.0,
        22.5 * pose.head.size,
        19.0,
    ]))
}

pub fn draw(canvas: &mut Drawing, pose: &Pose, coat: &Shape) {
    let (back, neck) = (back(pose), neck(pose));
    canvas.fill(coat, ORANGE);
    canvas.inside(coat, |canvas| {
        canvas.fill(&back.path(BELLY), VERMILION);
        canvas.fill(&back.grain([20.0, 90.0], 6.0, -4.0, 50), VERMILION);
        canvas.fill(&back.path(DASHES).brush(&[0.6, 2.4, 0.6]), APRICOT);
        canvas.fill(&neck.path(BIB), CREAM);
        canvas.fill(&neck.path(BIB_DASHES).brush(&[0.5, 2.0, 0.5]), BISCUIT);
    });
}
