//! Sprig's stationery, and the marks around it.

use super::palette::{CARD, CLAY, INK, OCHRE, Pigment, ROSE, SAGE, SLATE};
use super::wash;
use crate::pipeline::canvas::Drawing;
use crate::pipeline::geometry::pt;
use crate::pipeline::rig::Bone;

pub const TICK: &str = "M-10,1 L-3.4,8.6 M-3.4,8.6 Q2,-2 10.6,-9";
pub const CROSS: &str = "M-8.6,-8.6 Q0,-1 8.6,8.6 M8.6,-8.6 Q0,-1 -8.6,8.6";

/// A notebook that stands on its cover, with `written` words on its last line. The origin is the
/// middle of its lower edge.
pub fn notebook(canvas: &mut Drawing, at: Bone, written: usize) {
    wash::sketch(canvas, &at.path("M-17,-52 H23 L27,-1 H-17 Z"), SLATE);
    wash::sketch(canvas, &at.path("M-21,-53 H22 Q21,-20 18,0 H-26 Q-22,-20 -21,-53"), CARD);
    for x in [-15.0, -5.0, 5.0, 15.0] {
        canvas.line(&at.moved(pt(x, -53.0)).path("M0,4 C-4,0 -1,-6 2.6,-2"), &[1.5, 1.0]);
    }
    let lines = [(-16.0, -39.0, 6), (-17.0, -27.0, written)];
    for (x, y, words) in lines {
        for word in 0..words {
            let scribble = at.moved(pt(x + word as f32 * 5.2, y)).path("M0,1 Q2,-4 2.6,-1 T5.2,1");
            canvas.fill(&scribble.brush(&[1.5]), SLATE.deep);
        }
    }
}

/// A pencil with the tip of a leaf wrapped around it. The origin is its point.
pub fn pencil(canvas: &mut Drawing, at: Bone) {
    wash::sketch(canvas, &at.path("M-4,-50 V-56 Q0,-60 4,-56 V-50 Z"), ROSE);
    wash::sketch(canvas, &at.path("M0,0 L-4,-11 H4 L0,0"), CLAY);
    wash::sketch(canvas, &at.path("M-4,-11 V-50 H4 V-11 H-4"), OCHRE);
    canvas.fill(&at.path("M0,1 L-2,-5 H2 Z"), INK);
    wash::sketch(canvas, &at.path("M-5,-33 Q0,-27 5,-29").brush(&[6.0, 5.0, 2.5]), SAGE);
}

/// A gardener's tag with a mark brushed on it. The origin is the top of its string.
pub fn tag(canvas: &mut Drawing, at: Bone, mark: &str, pigment: Pigment) {
    let card = at.moved(pt(0.0, 36.0));
    wash::sketch(canvas, &card.path("M-8,-25 H8 L18,-15 V19 H-18 V-15 L-8,-25"), CARD);
    canvas.fill(&card.ellipse(0.0, -19.0, 2.2, 2.2), CLAY.deep);
    canvas.fill(&at.path("M0,0 V17").brush(&[1.8]), CLAY.deep);
    let mark = card.moved(pt(0.0, 2.0)).path(mark);
    canvas.fill(&mark.brush(&[5.0, 6.4, 5.0]), pigment.deep);
    canvas.fill(&mark.brush(&[3.4, 5.0, 3.4]), pigment.thin);
}

pub fn tear(canvas: &mut Drawing, at: Bone) {
    wash::sketch(canvas, &at.path("M0,-5 C6,2 3,5 0,5 C-3,5 -6,2 0,-5"), SLATE);
}

/// Flicks of the brush that show movement, in a tone that holds on any desktop.
pub fn flicks(canvas: &mut Drawing, at: Bone, lines: &str) {
    canvas.fill(&at.path(lines).brush(&[0.8, 2.2, 0.8]), CLAY.deep);
}
