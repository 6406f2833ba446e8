//! The axolotl: soft, calm and watery. It floats where others hop, and feels with its gills.

mod body;
mod face;
mod figure;
mod gestures;
mod gills;
mod palette;
mod pose;
mod props;
mod states;

use pose::Pose;

use crate::pipeline::Character;
use crate::pipeline::canvas::Drawing;
use crate::pipeline::sheet::Cell;

pub const AXOLOTL: Character = Character {
    id: "axolotl",
    display_name: "Axolotl",
    description: "A calm pink axolotl whose gills give every feeling away.",
    ink: palette::INK,
    draw,
};

fn draw(canvas: &mut Drawing, cell: Cell) {
    match cell {
        Cell::Neutral => figure::draw(canvas, &Pose::REST),
        Cell::Idle(frame) => gestures::idle(canvas, frame),
        Cell::Gaze(degrees) => gestures::gaze(canvas, degrees),
        Cell::RunRight(frame) => gestures::swim(canvas, frame),
        Cell::RunLeft(frame) => {
            canvas.mirror();
            gestures::swim(canvas, frame);
        }
        Cell::Wave(frame) => gestures::greet(canvas, frame),
        Cell::Jump(frame) => gestures::jump(canvas, frame),
        Cell::Working(frame) => states::working(canvas, frame),
        Cell::Waiting(frame) => states::waiting(canvas, frame),
        Cell::Review(frame) => states::review(canvas, frame),
        Cell::Failed(frame) => states::failed(canvas, frame),
    }
}
