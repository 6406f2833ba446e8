//! Shroom: a mushroom adventurer in 16-bit pixel art, on a grid of 48×52.

mod body;
mod cap;
mod face;
mod figure;
mod gestures;
mod palette;
mod pose;
mod props;
mod states;

use pose::Pose;

use crate::pipeline::Character;
use crate::pipeline::canvas::Drawing;
use crate::pipeline::sheet::{CELL_WIDTH, Cell};

/// The side of one pixel of the art, in pixels of the sheet.
const PIXEL: i32 = 4;
const COLUMNS: i32 = CELL_WIDTH as i32 / PIXEL;

pub const SHROOM: Character = Character {
    id: "shroom",
    display_name: "Shroom",
    description: "A pixel mushroom with a satchel and a lantern, who keeps the log of your quests.",
    ink: palette::INK,
    draw,
};

fn draw(canvas: &mut Drawing, cell: Cell) {
    let sprite = match cell {
        Cell::Neutral => figure::compose(&Pose::REST),
        Cell::Idle(frame) => gestures::idle(frame),
        Cell::Gaze(degrees) => gestures::gaze(degrees),
        Cell::RunRight(frame) => gestures::run(frame),
        Cell::RunLeft(frame) => gestures::run(frame).mirrored(COLUMNS),
        Cell::Wave(frame) => gestures::greet(frame),
        Cell::Jump(frame) => gestures::jump(frame),
        Cell::Working(frame) => states::working(frame),
        Cell::Waiting(frame) => states::waiting(frame),
        Cell::Review(frame) => states::review(frame),
        Cell::Failed(frame) => states::failed(frame),
    };
    sprite.paint(canvas, palette::COLOURS, PIXEL);
}
