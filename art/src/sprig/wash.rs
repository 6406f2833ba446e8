//! Pen and wash: paper, a wet coat that misses the line a little, and a nib that swells and thins.

use super::palette::{PAPER, Pigment};
use crate::pipeline::canvas::{Drawing, HexColour};
use crate::pipeline::geometry::{Vector, pt};
use crate::pipeline::shape::Shape;

/// How far the brush lands from the pen's line.
const SLIP: Vector = pt(2.1, 1.2);

/// The nib's width along a stroke.
const PRESSURE: [f32; 8] = [0.5, 1.5, 1.9, 1.1, 0.8, 1.6, 1.3, 0.5];

/// Lays a coat on opaque paper. Whatever `while_wet` paints stays within the coat.
pub fn coat(
    canvas: &mut Drawing,
    shape: &Shape,
    pigment: Pigment,
    while_wet: impl FnOnce(&mut Drawing),
) {
    let (min, max) = shape.bounds();
    let care = ((max - min).length() / 60.0).clamp(0.4, 1.25);
    let wet = wander(shape, care * 0.8).shifted(SLIP * care);
    canvas.fill(shape, PAPER);
    canvas.fill(&wet, pigment.thin);
    canvas.inside(&wet, |canvas| {
        while_wet(canvas);
        // Pigment gathers at the edge as a coat dries.
        canvas.tint(&wet.brush(&[1.5, 3.5, 1.0, 2.5, 4.0, 1.5]), pigment.deep, 0.3);
    });
}

/// A second, transparent coat, whose edge shows.
pub fn glaze(canvas: &mut Drawing, shape: &Shape, pigment: Pigment, strength: f32) {
    let wet = wander(shape, 1.1);
    canvas.tint(&wet, pigment.deep, strength);
    canvas.tint(&wet.brush(&[0.2, 1.2, 0.4, 1.0, 0.2]), pigment.deep, strength * 0.5);
}

/// The frilled mark that a drop of another colour leaves in a wet coat.
pub fn drop_in(canvas: &mut Drawing, shape: &Shape, colour: HexColour) {
    canvas.tint(&wander(shape, 1.6), colour, 0.27);
}

/// Draws each line with one stroke of the pen. A `weight` of 1 suits an outline.
pub fn pen(canvas: &mut Drawing, lines: &Shape, weight: f32) {
    canvas.line(lines, &PRESSURE.map(|width| width * weight));
}

/// A small thing: one coat, and one stroke around it.
pub fn sketch(canvas: &mut Drawing, shape: &Shape, pigment: Pigment) {
    coat(canvas, shape, pigment, |_| {});
    pen(canvas, shape, 0.85);
}

/// Makes an edge uneven. The unevenness travels with the shape, so it does not boil between frames.
fn wander(shape: &Shape, reach: f32) -> Shape {
    let (min, max) = shape.bounds();
    let ripple = |a: f32, b: f32| (a * 0.17 + b * 0.07).sin() + 0.45 * (a * 0.47 - b * 0.31).sin();
    shape.warped(|p| {
        let from_middle = p - min.lerp(max, 0.5);
        p + pt(ripple(from_middle.y, from_middle.x), ripple(from_middle.x + 9.0, from_middle.y))
            * reach
    })
}
