//! The scarf, which parts the chin from the bib and shows the wind.

use super::palette::{MUSTARD, PINE, TEAL};
use super::pose::Pose;
use super::ribbon::{Ribbon, disc};
use crate::pipeline::canvas::Drawing;
use crate::pipeline::geometry::{pt, toward};
use crate::pipeline::rig::Bone;

const BAND: &str = "M-24,-22 H22 C26,-10 27,-3 25,1 C10,9 -10,8 -24,1 C-33,-4 -36,-19 -24,-22 Z";
const FOLD: &str = "M-24,-22 H22 Q25,-14 26,-5 C12,3 -10,3 -31,-8 Q-34,-20 -24,-22 Z";
const END: &str =
    "M0,-3 C25,-4 45,-7.5 62,-7 C78,-6 90,-3 100,0 C85,4 70,6.5 55,6.5 C35,6 20,4 0,3 Z";
const STRIPES: &str = "M52,-9 L52,9 M68,-9 L68,9";

pub fn draw(canvas: &mut Drawing, pose: &Pose) {
    let up = (pose.head.at - pose.chest).unit();
    let collar = Bone::at(pose.head.at - up * (34.0 * pose.head.size)).rotated(up.heading());
    let collar = collar.sized(pose.head.size);
    let knot = collar.point(pt(-26.0, -3.0));
    for (spread, length, paint) in [(-42.0, 29.0, PINE), (0.0, 35.0, TEAL)] {
        let bend = knot + toward(pose.scarf + spread - 18.0) * (length / 2.0);
        let line = Ribbon::through(&[knot, bend, knot + toward(pose.scarf + spread) * length]);
        let end = line.path(END);
        canvas.fill(&end, paint);
        canvas.inside(&end, |canvas| canvas.fill(&line.path(STRIPES).brush(&[2.2]), MUSTARD));
    }
    canvas.fill(&collar.path(BAND), TEAL);
    canvas.fill(&collar.path(FOLD), PINE);
    canvas.fill(&disc(knot, 6.5), TEAL);
}
