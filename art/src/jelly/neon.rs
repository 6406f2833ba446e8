//! Lines and spots of light.

use super::palette::{INDIGO, Light};
use crate::pipeline::canvas::Drawing;
use crate::pipeline::shape::Shape;

/// A lit line on the body: haze, colour, and a hot core.
pub fn line(canvas: &mut Drawing, lines: &Shape, widths: &[f32], light: Light) {
    canvas.tint(&brush(lines, widths, 1.0, 3.6), light.haze, 0.4);
    lit(canvas, lines, widths, light);
}

/// A lit line in the open. Its dark casing keeps it clear on a light desktop.
pub fn tube(canvas: &mut Drawing, lines: &Shape, widths: &[f32], light: Light) {
    canvas.fill(&brush(lines, widths, 1.25, 1.8), INDIGO);
    lit(canvas, lines, widths, light);
}

/// A lit patch on the body, with haze around it.
pub fn spot(canvas: &mut Drawing, shape: &Shape, light: Light) {
    canvas.tint(&resized(shape, 1.8), light.haze, 0.45);
    lamp(canvas, shape, light);
}

/// A lit patch in the open, with a dark casing.
pub fn bead(canvas: &mut Drawing, shape: &Shape, light: Light) {
    canvas.outline(shape, 1.1);
    lamp(canvas, shape, light);
}

/// Light in the air around a line. It stays under half opacity, so that a cut-out drops it cleanly.
pub fn halo(canvas: &mut Drawing, lines: &Shape, width: f32, light: Light) {
    for share in [1.0, 0.62] {
        canvas.tint(&lines.brush(&[width * share]), light.haze, 0.16);
    }
}

fn lamp(canvas: &mut Drawing, shape: &Shape, light: Light) {
    canvas.fill(shape, light.colour);
    canvas.fill(&resized(shape, 0.55), light.core);
}

fn lit(canvas: &mut Drawing, lines: &Shape, widths: &[f32], light: Light) {
    canvas.fill(&lines.brush(widths), light.colour);
    canvas.fill(&brush(lines, widths, 0.42, 0.0), light.core);
}

fn brush(lines: &Shape, widths: &[f32], factor: f32, extra: f32) -> Shape {
    lines.brush(&widths.iter().map(|width| width * factor + extra).collect::<Vec<_>>())
}

fn resized(shape: &Shape, factor: f32) -> Shape {
    let (min, max) = shape.bounds();
    shape.warped(|p| min.lerp(max, 0.5).lerp(p, factor))
}
