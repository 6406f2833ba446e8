//! Stacks pieces of paper on a pale backing, which is cut to fit once they are all known.

use super::palette::{BACKING, BACKING_EDGE, SHADOW, WHITE};
use super::piece::{Piece, cut};
use crate::pipeline::canvas::{Drawing, HexColour};
use crate::pipeline::geometry::{Vector, pt};

/// How far the backing reaches past the pieces in each direction.
const MARGIN: &str = "-3.4,-1.8 0.4,-3.6 3.8,-1 3.4,3 -0.6,4 -3.4,1.8";
/// Where a layer's shadow falls.
const DROP: Vector = pt(1.3, 2.1);

#[derive(Default)]
pub struct Collage(Vec<Layer>);

enum Layer {
    Raised(Piece, HexColour),
    Flat(Piece, HexColour, f32),
    Trimmed(Piece, Collage),
}

impl Collage {
    /// Adds a piece that casts a shadow on those below.
    pub fn lay(&mut self, piece: &Piece, colour: HexColour) {
        self.0.push(Layer::Raised(piece.clone(), colour));
    }

    /// Adds a piece glued flat, with no shadow and no backing of its own.
    pub fn paste(&mut self, piece: &Piece, colour: HexColour) {
        self.0.push(Layer::Flat(piece.clone(), colour, 1.0));
    }

    /// Darkens the side of a fold that faces away from the light.
    pub fn shade(&mut self, piece: &Piece) {
        self.0.push(Layer::Flat(piece.clone(), SHADOW, 0.13));
    }

    /// Trims whatever `add` adds to the edge of a piece.
    pub fn within(&mut self, edge: &Piece, add: impl FnOnce(&mut Self)) {
        let mut inner = Self::default();
        add(&mut inner);
        self.0.push(Layer::Trimmed(edge.clone(), inner));
    }

    pub fn paint(&self, canvas: &mut Drawing) {
        let margin = cut(MARGIN);
        let outline = |layer: &Layer| match layer {
            Layer::Raised(piece, _) => Some(piece.widened(&margin)),
            _ => None,
        };
        let backing: Vec<_> = self.0.iter().filter_map(outline).collect();
        for (offset, colour) in [(DROP * 0.7, BACKING_EDGE), (pt(0.0, 0.0), BACKING)] {
            backing.iter().for_each(|part| canvas.fill(&part.shifted(offset), colour));
        }
        self.paint_layers(canvas);
    }

    fn paint_layers(&self, canvas: &mut Drawing) {
        for layer in &self.0 {
            match layer {
                Layer::Raised(piece, colour) => {
                    let shape = piece.shape();
                    canvas.tint(&shape.shifted(DROP), SHADOW, 0.27);
                    // The cut edge catches the light.
                    let edge = shape.shifted(DROP * -0.28);
                    canvas.fill(&edge, *colour);
                    canvas.tint(&edge, WHITE, 0.22);
                    canvas.fill(&shape, *colour);
                }
                Layer::Flat(piece, colour, opacity) => {
                    canvas.tint(&piece.shape(), *colour, *opacity);
                }
                Layer::Trimmed(edge, inner) => {
                    canvas.inside(&edge.shape(), |canvas| inner.paint_layers(canvas));
                }
            }
        }
    }
}
