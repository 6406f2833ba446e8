//! Tinbot: an eager wind-up toy on one wheel.

mod body;
mod face;
mod figure;
mod gestures;
mod head;
mod limbs;
mod palette;
mod pose;
mod props;
mod solid;
mod states;

use pose::Pose;

use crate::pipeline::Character;
use crate::pipeline::canvas::Drawing;
use crate::pipeline::sheet::Cell;

pub const TINBOT: Character = Character {
    id: "tinbot",
    display_name: "Tinbot",
    description: "A wind-up tin robot on one wheel, fully wound and eager to help.",
    ink: palette::INK,
    draw,
};

fn draw(canvas: &mut Drawing, cell: Cell) {
    match cell {
        Cell::Neutral => figure::draw(canvas, &Pose::REST),
        Cell::Idle(frame) => gestures::idle(canvas, frame),
        Cell::Gaze(degrees) => gestures::gaze(canvas, degrees),
        Cell::RunRight(frame) => gestures::roll(canvas, frame),
        Cell::RunLeft(frame) => {
            canvas.mirror();
            gestures::roll(canvas, frame);
        }
        Cell::Wave(frame) => gestures::greet(canvas, frame),
        Cell::Jump(frame) => gestures::jump(canvas, frame),
        Cell::Working(frame) => states::working(canvas, frame),
        Cell::Waiting(frame) => states::waiting(canvas, frame),
        Cell::Review(frame) => states::review(canvas, frame),
        Cell::Failed(frame) => states::failed(canvas, frame),
    }
}
