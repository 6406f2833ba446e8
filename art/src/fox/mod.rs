//! The fox: flat gouache shapes with no outline, as in a mid-century picture book.

mod body;
mod face;
mod figure;
mod gallop;
mod gestures;
mod head;
mod legs;
mod palette;
mod pose;
mod pounce;
mod props;
mod ribbon;
mod scarf;
mod states;
mod tail;
mod view;

use pose::Pose;

use crate::pipeline::Character;
use crate::pipeline::canvas::Drawing;
use crate::pipeline::sheet::Cell;

pub const FOX: Character = Character {
    id: "fox",
    display_name: "Fox",
    description: "A picture-book fox who digs while your agents work, and fetches what they find.",
    ink: palette::SLOE,
    draw,
};

fn draw(canvas: &mut Drawing, cell: Cell) {
    match cell {
        Cell::Neutral => figure::draw(canvas, &Pose::SITTING),
        Cell::Idle(frame) => gestures::idle(canvas, frame),
        Cell::Gaze(degrees) => gestures::gaze(canvas, degrees),
        Cell::RunRight(frame) => gallop::draw(canvas, frame),
        Cell::RunLeft(frame) => {
            canvas.mirror();
            gallop::draw(canvas, frame);
        }
        Cell::Wave(frame) => gestures::greet(canvas, frame),
        Cell::Jump(frame) => pounce::draw(canvas, frame),
        Cell::Working(frame) => states::working(canvas, frame),
        Cell::Waiting(frame) => states::waiting(canvas, frame),
        Cell::Review(frame) => states::review(canvas, frame),
        Cell::Failed(frame) => states::failed(canvas, frame),
    }
}
