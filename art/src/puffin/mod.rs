//! The puffin: a seabird in layers of cut paper.

mod beak;
mod body;
mod collage;
mod eyes;
mod figure;
mod gestures;
mod head;
mod limbs;
mod palette;
mod piece;
mod pose;
mod props;
mod states;

use collage::Collage;
use pose::Pose;

use crate::pipeline::Character;
use crate::pipeline::canvas::Drawing;
use crate::pipeline::sheet::Cell;

pub const PUFFIN: Character = Character {
    id: "puffin",
    display_name: "Puffin",
    description: "A cut-paper puffin who types by hunt and peck and brings the news with fish.",
    ink: palette::NIGHT,
    draw,
};

fn draw(canvas: &mut Drawing, cell: Cell) {
    let collage = &mut Collage::default();
    match cell {
        Cell::Neutral => figure::draw(collage, &Pose::REST),
        Cell::Idle(frame) => gestures::idle(collage, frame),
        Cell::Gaze(degrees) => gestures::gaze(collage, degrees),
        Cell::RunRight(frame) => gestures::run(collage, frame),
        Cell::RunLeft(frame) => {
            canvas.mirror();
            gestures::run(collage, frame);
        }
        Cell::Wave(frame) => gestures::greet(collage, frame),
        Cell::Jump(frame) => gestures::jump(collage, frame),
        Cell::Working(frame) => states::working(collage, frame),
        Cell::Waiting(frame) => states::waiting(collage, frame),
        Cell::Review(frame) => states::review(collage, frame),
        Cell::Failed(frame) => states::failed(collage, frame),
    }
    collage.paint(canvas);
}
