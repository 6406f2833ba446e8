//! Jelly: a floating jellyfish, drawn in neon on deep indigo.

mod bell;
mod face;
mod figure;
mod gestures;
mod neon;
mod palette;
mod pose;
mod props;
mod ribbons;
mod states;

use pose::Pose;

use crate::pipeline::Character;
use crate::pipeline::canvas::Drawing;
use crate::pipeline::sheet::Cell;

pub const JELLY: Character = Character {
    id: "jelly",
    display_name: "Jelly",
    description: "A jellyfish from the deep whose glow changes colour with your agents' work.",
    ink: palette::INDIGO,
    draw,
};

fn draw(canvas: &mut Drawing, cell: Cell) {
    if matches!(cell, Cell::RunLeft(_)) {
        canvas.mirror();
    }
    match cell {
        Cell::Neutral => figure::draw(canvas, &Pose::REST),
        Cell::Idle(frame) => gestures::idle(canvas, frame),
        Cell::Gaze(degrees) => gestures::gaze(canvas, degrees),
        Cell::RunRight(frame) | Cell::RunLeft(frame) => gestures::swim(canvas, frame),
        Cell::Wave(frame) => gestures::greet(canvas, frame),
        Cell::Jump(frame) => gestures::bob(canvas, frame),
        Cell::Working(frame) => states::working(canvas, frame),
        Cell::Waiting(frame) => states::waiting(canvas, frame),
        Cell::Review(frame) => states::review(canvas, frame),
        Cell::Failed(frame) => states::failed(canvas, frame),
    }
}
