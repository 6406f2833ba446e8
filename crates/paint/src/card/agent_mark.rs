//! Each agent's colour and mark. They are our own, and no maker's logo.

use deskimp_core::model::geometry::{Point, Rect, Size, scaled};

use crate::canvas::Shapes;
use crate::theme::Colour;

/// The side of a mark, in logical pixels.
pub const SIDE: i32 = 16;

/// White strokes around the mark's centre.
type Drawing = &'static [&'static [(f32, f32)]];

const BOOK: Drawing = &[&[
    (0.0, -3.4),
    (-6.5, -5.0),
    (-6.5, 3.8),
    (0.0, 5.4),
    (6.5, 3.8),
    (6.5, -5.0),
    (0.0, -3.4),
    (0.0, 5.4),
]];
const QUILL: Drawing = &[
    &[(-6.0, 6.0), (1.0, -1.0)],
    &[(-3.2, 3.2), (-3.0, -1.8), (0.8, -5.2), (6.0, -6.0), (5.2, -0.8), (1.8, 3.0), (-3.2, 3.2)],
];
const TWINS: Drawing = &[
    &[(-2.6, -5.0), (-7.0, 0.0), (-2.6, 5.0), (1.8, 0.0), (-2.6, -5.0)],
    &[(2.6, -5.0), (-1.8, 0.0), (2.6, 5.0), (7.0, 0.0), (2.6, -5.0)],
];
const PAPER_PLANE: Drawing =
    &[&[(6.0, -6.0), (-6.5, -0.8), (-1.2, 1.2), (0.8, 6.5), (6.0, -6.0), (-1.2, 1.2)]];
const TEXT_CARET: Drawing =
    &[&[(0.0, -5.5), (0.0, 5.5)], &[(-3.2, -5.5), (3.2, -5.5)], &[(-3.2, 5.5), (3.2, 5.5)]];
const BRACKETS: Drawing =
    &[&[(-2.5, -4.5), (-6.5, 0.0), (-2.5, 4.5)], &[(2.5, -4.5), (6.5, 0.0), (2.5, 4.5)]];
const PROMPT: Drawing = &[&[(-5.5, -4.0), (-1.2, 0.0), (-5.5, 4.0)], &[(1.2, 4.5), (6.0, 4.5)]];

pub fn paint(canvas: &mut impl Shapes, agent: &str, centre: Point, scale: f64) {
    let (colour, drawing): (Colour, Drawing) = match agent {
        "codex" => ([14, 148, 150, 255], BOOK),
        "claude" => ([208, 108, 60, 255], QUILL),
        "gemini" => ([92, 100, 226, 255], TWINS),
        "copilot" => ([168, 78, 204, 255], PAPER_PLANE),
        "cursor" => ([212, 70, 140, 255], TEXT_CARET),
        "opencode" => ([104, 146, 36, 255], BRACKETS),
        _ => ([112, 116, 134, 255], PROMPT),
    };
    let tile = Rect::at(centre, Size::default()).grown(scaled(SIDE / 2, scale));
    canvas.fill(tile, 4.5 * scale as f32, colour);
    drawing.iter().for_each(|line| canvas.stroke(centre, line, scale * 0.74, [255; 4]));
}
