//! The imp: deskimp's built-in pet and its face.

mod body;
mod face;
mod figure;
mod gestures;
mod head;
mod icon;
mod limbs;
mod palette;
mod pose;
mod props;
mod states;

pub use icon::draw_icon;
use pose::Pose;

use crate::pipeline::Character;
use crate::pipeline::canvas::Drawing;
use crate::pipeline::sheet::Cell;

pub const IMP: Character = Character {
    id: "imp",
    display_name: "Imp",
    description: "A small imp in a hoodie who minds your agents while you look away.",
    ink: palette::INK,
    draw,
};

fn draw(canvas: &mut Drawing, cell: Cell) {
    match cell {
        Cell::Neutral => figure::draw(canvas, &Pose::REST),
        Cell::Idle(frame) => gestures::idle(canvas, frame),
        Cell::Gaze(degrees) => gestures::gaze(canvas, degrees),
        Cell::RunRight(frame) => gestures::run(canvas, frame),
        Cell::RunLeft(frame) => {
            canvas.mirror();
            gestures::run(canvas, frame);
        }
        Cell::Wave(frame) => gestures::greet(canvas, frame),
        Cell::Jump(frame) => gestures::jump(canvas, frame),
        Cell::Working(frame) => states::working(canvas, frame),
        Cell::Waiting(frame) => states::waiting(canvas, frame),
        Cell::Review(frame) => states::review(canvas, frame),
        Cell::Failed(frame) => states::failed(canvas, frame),
    }
}
