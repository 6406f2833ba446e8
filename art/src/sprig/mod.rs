//! Sprig: a potted plant in pen and wash, quiet enough for an office.

mod face;
mod figure;
mod foliage;
mod gestures;
mod palette;
mod pose;
mod pot;
mod props;
mod states;
mod wash;

use pose::Pose;

use crate::pipeline::Character;
use crate::pipeline::canvas::Drawing;
use crate::pipeline::sheet::Cell;

pub const SPRIG: Character = Character {
    id: "sprig",
    display_name: "Sprig",
    description: "A quiet potted plant that tells you how the work is going with its leaves.",
    ink: palette::INK,
    draw,
};

fn draw(canvas: &mut Drawing, cell: Cell) {
    match cell {
        Cell::Neutral => figure::draw(canvas, &Pose::REST),
        Cell::Idle(frame) => gestures::idle(canvas, frame),
        Cell::Gaze(degrees) => gestures::gaze(canvas, degrees),
        Cell::RunRight(frame) => gestures::shuffle(canvas, frame, 1.0),
        Cell::RunLeft(frame) => gestures::shuffle(canvas, frame, -1.0),
        Cell::Wave(frame) => gestures::greet(canvas, frame),
        Cell::Jump(frame) => gestures::hop(canvas, frame),
        Cell::Working(frame) => states::working(canvas, frame),
        Cell::Waiting(frame) => states::waiting(canvas, frame),
        Cell::Review(frame) => states::review(canvas, frame),
        Cell::Failed(frame) => states::failed(canvas, frame),
    }
}
