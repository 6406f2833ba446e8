//! The small pictures that are drawn beside the pet: a "z", a heart, an exclamation mark and confetti.
//!
//! Each is a few round-ended lines, drawn at the size it shows at. A bright fill inside a dark outline
//! reads on any background. Marks shrink away and never fade, which also works without a compositor.
//!
//! On some systems whatever is drawn takes clicks. So a mark stays inside the pet's cell, where a click
//! on it is a click on the pet. Only a "z" leaves the cell, and it goes as soon as the pointer moves.

use std::sync::Arc;

use crate::model::geometry::{Point, Rect, Size};
use crate::model::scene::{Filter, Quad};
use crate::model::sprite::{Pixel, Sprite, over, premultiplied};
use crate::model::transform::Transform;

const OUTLINE: [u8; 3] = [44, 36, 72];
const CONFETTI: [[u8; 3]; 4] = [[255, 204, 51], [255, 105, 140], [72, 200, 255], [110, 225, 120]];
/// A line is drawn as this many discs.
const DISCS: u8 = 24;

/// The centre and radius of a line's end. A mark reaches from -1 to 1 both ways.
type End = [f32; 3];

/// What a mark is a picture of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Z,
    Heart,
    Exclamation,
    /// The number chooses the colour.
    Confetti(usize),
}

impl Shape {
    fn lines(self) -> &'static [[End; 2]] {
        match self {
            Self::Z => &[
                [[-0.62, -0.74, 0.22], [0.62, -0.74, 0.22]],
                [[0.62, -0.74, 0.22], [-0.62, 0.74, 0.22]],
                [[-0.62, 0.74, 0.22], [0.62, 0.74, 0.22]],
            ],
            Self::Heart => {
                &[[[-0.46, -0.36, 0.53], [0.0, 0.78, 0.1]], [[0.46, -0.36, 0.53], [0.0, 0.78, 0.1]]]
            }
            Self::Exclamation => {
                &[[[0.0, -0.7, 0.3], [0.0, 0.14, 0.16]], [[0.0, 0.78, 0.21], [0.0, 0.78, 0.21]]]
            }
            Self::Confetti(_) => &[[[-0.5, 0.0, 0.48], [0.5, 0.0, 0.48]]],
        }
    }

    fn colour(self) -> [u8; 3] {
        match self {
            Self::Z => [226, 238, 255],
            Self::Heart => [255, 105, 140],
            Self::Exclamation => [255, 196, 48],
            Self::Confetti(index) => CONFETTI[index % CONFETTI.len()],
        }
    }

    /// The fewest pixels across at which it can be made out.
    fn smallest(self) -> i32 {
        match self {
            Self::Z | Self::Heart => 10,
            Self::Exclamation => 16,
            Self::Confetti(_) => 6,
        }
    }
}

/// One mark in one beat.
#[derive(Debug, Clone, Copy)]
pub struct Mark {
    pub shape: Shape,
    /// As a fraction of the cell's width.
    pub size: f32,
    /// As fractions of the cell. A "z" goes to the other side if the pet has more room on its left.
    pub centre: (f32, f32),
    /// Shrinks it as it comes and goes. From 0 to 1.
    pub scale: f32,
    pub degrees: f32,
}

/// The sprites of the marks that the current act has shown.
#[derive(Default)]
pub struct MarkSprites(Vec<(Shape, Arc<Sprite>)>);

impl MarkSprites {
    pub fn quad(&mut self, mark: &Mark, cell: Size, has_room_on_right: bool) -> Quad {
        let side = ((mark.size * cell.width as f32).round() as i32).max(mark.shape.smallest());
        let may_leave = mark.shape == Shape::Z;
        let across =
            if may_leave && !has_room_on_right { 1.0 - mark.centre.0 } else { mark.centre.0 };
        let centre = (across * cell.width as f32, mark.centre.1 * cell.height as f32);
        let corner =
            Point::new(centre.0.round() as i32 - side / 2, centre.1.round() as i32 - side / 2);
        let beyond = if may_leave { cell.width / 3 } else { 0 };
        let room = Rect::from_edges(-beyond, 0, cell.width + beyond, cell.height);
        let target = Rect::at(corner, Size::new(side, side)).slid_into(room);
        let scale = mark.scale.max(0.05);
        Quad {
            transform: Transform {
                pivot: (0.5, 0.5),
                stretch: (scale, scale),
                degrees: mark.degrees,
                ..Transform::NONE
            },
            ..Quad::new(self.sprite(mark.shape, side), target, Filter::Smooth)
        }
    }

    fn sprite(&mut self, shape: Shape, side: i32) -> Arc<Sprite> {
        let is_wanted =
            |(known, sprite): &(Shape, Arc<Sprite>)| *known == shape && sprite.size().width == side;
        let index = self.0.iter().position(is_wanted).unwrap_or_else(|| {
            self.0.push((shape, Arc::new(draw(shape, side))));
            self.0.len() - 1
        });
        Arc::clone(&self.0[index].1)
    }
}

fn draw(shape: Shape, side: i32) -> Sprite {
    let outline = (side as f32 * 0.07).max(0.9);
    let (middle, unit) = (side as f32 / 2.0, side as f32 / 2.0 - outline);
    let along = |[from, to]: [End; 2]| {
        (0..=DISCS).map(move |step| -> End {
            let share = f32::from(step) / f32::from(DISCS);
            std::array::from_fn(|i| (from[i] + (to[i] - from[i]) * share) * unit)
        })
    };
    let discs: Vec<_> = shape.lines().iter().copied().flat_map(along).collect();
    let pixel = |index: i32| {
        let [x, y] = [index % side, index / side].map(|it| it as f32 + 0.5 - middle);
        let to_disc = |disc: &End| ((x - disc[0]).powi(2) + (y - disc[1]).powi(2)).sqrt() - disc[2];
        let distance = discs.iter().map(to_disc).fold(f32::MAX, f32::min);
        over(covered(shape.colour(), distance), covered(OUTLINE, distance - outline))
    };
    let pixels: Vec<_> = (0..side * side).map(pixel).collect();
    Sprite::new(Size::new(side, side), &pixels).expect("every shape covers some pixels")
}

/// The colour of a pixel whose centre is this far outside a filled shape.
fn covered([red, green, blue]: [u8; 3], distance: f32) -> Pixel {
    premultiplied([red, green, blue, ((0.5 - distance).clamp(0.0, 1.0) * 255.0).round() as u8])
}
