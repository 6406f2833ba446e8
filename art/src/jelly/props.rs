//! Jelly's neon signs, and the bubbles and sparks around it.

use super::neon;
use super::palette::{AZURE, CYAN, INDIGO, Light, PINK, VIOLET};
use crate::pipeline::canvas::Drawing;
use crate::pipeline::geometry::pt;
use crate::pipeline::rig::Bone;

pub const QUESTION: &str = "M-12,-12 C-12,-29 13,-29 13,-13 C13,-3 0,-4 0,7 M0,20 v0.5";
pub const TICK: &str = "M-15,1 L-5,13 M-5,13 L15,-14";
pub const CROSS: &str = "M-11,-11 L11,11 M11,-11 L-11,11";
pub const HEART: &str = "M0,9 C-18,-3 -6,-15 0,-5 M0,-5 C6,-15 18,-3 0,9";

/// A sign bent from a tube of this width.
pub fn sign(canvas: &mut Drawing, at: Bone, strokes: &str, width: f32, light: Light) {
    let strokes = at.path(strokes);
    neon::halo(canvas, &strokes, width * 3.4, light);
    neon::tube(canvas, &strokes, &[width], light);
}

/// A floating terminal, whose last line is `typed` of the way across. The origin is its middle.
pub fn terminal(canvas: &mut Drawing, at: Bone, typed: f32) {
    let frame = at.path(
        "M0,-23 H24 Q30,-23 30,-17 V17 Q30,23 24,23 H-24 Q-30,23 -30,17 V-17 Q-30,-23 -24,-23 H0",
    );
    neon::halo(canvas, &frame, 11.0, AZURE);
    canvas.fill(&frame, INDIGO);
    neon::tube(canvas, &frame, &[2.2], CYAN);
    neon::line(canvas, &at.path("M-21,-15 L-14,-10 M-14,-10 L-21,-5"), &[3.0], CYAN);
    canvas.fill(&at.path("M-6,-10 H8 M-20,3 H-10").brush(&[3.6]), PINK.colour);
    canvas.fill(&at.path("M14,-10 H21 M-4,3 H17").brush(&[3.6]), VIOLET.colour);
    let line = at.moved(pt(-20.0, 13.0));
    canvas.fill(&line.scaled(typed, 1.0).path("M0,0 H34").brush(&[3.6]), AZURE.colour);
    canvas.fill(
        &line.moved(pt(typed * 34.0 + 6.0, 0.0)).path("M0,-2.4 V2.4").brush(&[3.4]),
        CYAN.core,
    );
}

pub fn bubble(canvas: &mut Drawing, at: Bone) {
    let rim = at.ellipse(0.0, 0.0, 5.0, 5.0);
    canvas.fill(&rim, AZURE.haze);
    neon::tube(canvas, &rim, &[1.2], CYAN);
    canvas.fill(&at.ellipse(-1.4, -1.4, 1.2, 1.2), CYAN.core);
}

pub fn spark(canvas: &mut Drawing, at: Bone, light: Light) {
    neon::bead(canvas, &at.path("M0,-8 Q1,-1 7,0 Q1,1 0,8 Q-1,1 -7,0 Q-1,-1 0,-8"), light);
}

pub fn tear(canvas: &mut Drawing, at: Bone) {
    neon::bead(canvas, &at.path("M0,-6 C7,2 4,6 0,6 C-4,6 -7,2 0,-6"), AZURE);
}
