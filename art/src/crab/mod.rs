//! Crab: a hermit crab in a teacup, in 8-bit pixel art on a grid of 32×34.

mod body;
mod cup;
mod eyes;
mod figure;
mod gestures;
mod palette;
mod pose;
mod props;
mod states;

use crate::pipeline::Character;
use crate::pipeline::canvas::Drawing;
use crate::pipeline::sheet::{CELL_WIDTH, Cell};

/// The side of one pixel of the art, in pixels of the sheet.
const PIXEL: i32 = 6;
const COLUMNS: i32 = CELL_WIDTH as i32 / PIXEL;

pub const CRAB: Character = Character {
    id: "crab",
    display_name: "Crab",
    description: "An 8-bit hermit crab who moved into a teacup, and keeps both eyes on your work.",
    ink: palette::INK,
    draw,
};

fn draw(canvas: &mut Drawing, cell: Cell) {
    let sprite = match cell {
        Cell::Neutral => gestures::neutral(),
        Cell::Idle(frame) => gestures::idle(frame),
        Cell::Gaze(degrees) => gestures::gaze(degrees),
        Cell::RunRight(frame) => gestures::scuttle(frame, 1),
        Cell::RunLeft(frame) => gestures::scuttle(frame, -1),
        Cell::Wave(frame) => gestures::greet(frame),
        Cell::Jump(frame) => gestures::jump(frame),
        Cell::Working(frame) => states::working(frame),
        Cell::Waiting(frame) => states::waiting(frame),
        Cell::Review(frame) => states::review(frame),
        Cell::Failed(frame) => states::failed(frame),
    };
    sprite.paint(canvas, palette::COLOURS, PIXEL);
}
