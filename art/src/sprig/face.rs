//! The tiny face on the pot's belly, and the spectacles that it works in.

use super::palette::{INK, PAPER, ROSE, RUST};
use super::pose::{Eyes, Mouth, Pose};
use super::pot;
use crate::pipeline::canvas::Drawing;
use crate::pipeline::geometry::{Vector, pt};
use crate::pipeline::rig::{Bone, SIDES};
use crate::pipeline::shape::Shape;

/// The middle of the right eye, on the pot.
const EYE: Vector = pt(17.0, -46.0);

pub fn draw(canvas: &mut Drawing, pose: &Pose) {
    let on_belly = pot::surface(pose);
    for sign in SIDES {
        let eye = Bone::default().scaled(sign, 1.0).moved(EYE);
        let line = |data: &str| eye.path(data).warped(on_belly);
        let oval =
            |x, y, radius_x, radius_y| eye.ellipse(x, y, radius_x, radius_y).warped(on_belly);
        canvas.tint(&oval(9.5, 8.5, 7.6, 4.8), ROSE.deep, 0.2);
        canvas.tint(&oval(10.0, 8.8, 5.0, 3.0), ROSE.deep, 0.2);
        let dot = |canvas: &mut Drawing, size: f32| {
            canvas.fill(&oval(0.0, 0.0, 3.5 * size, 4.3 * size), INK);
            canvas.fill(&oval(-1.1 * sign, -1.6 * size, 1.1 * size, 1.1 * size), PAPER);
        };
        match pose.eyes {
            Eyes::Open => dot(canvas, 1.0),
            Eyes::Wide => {
                dot(canvas, 1.2);
                canvas.line(&line("M-3,-11.6 Q1,-12.6 4.6,-9.6"), &[0.7, 1.5, 0.5]);
            }
            Eyes::Sad => {
                dot(canvas, 0.95);
                canvas.line(&line("M-4,-10 Q0,-6.4 6.4,-6"), &[0.9, 1.8, 0.6]);
            }
            Eyes::Shut => canvas.line(&line("M-5,0 Q0,5.6 5.4,0"), &[1.2, 2.6, 1.2]),
            Eyes::Smiling => canvas.line(&line("M-5,2 Q0,-6 5.4,2"), &[1.2, 2.6, 1.2]),
        }
    }
    mouth(canvas, pose.mouth, |p| on_belly(p + pt(0.0, EYE.y + 7.5)));
}

pub fn spectacles(canvas: &mut Drawing, pose: &Pose) {
    let on_belly = pot::surface(pose);
    for sign in SIDES {
        let eye = Bone::default().scaled(sign, 1.0).moved(EYE);
        let lens = eye.ellipse(-0.5, -1.5, 11.5, 11.0).warped(on_belly);
        canvas.line(&lens, &[1.4, 2.1, 1.5, 1.2, 1.4]);
        canvas
            .line(&eye.path("M-17,-5 Q-14,-5 -12,-3 M11,-4 L30,-9").warped(on_belly), &[1.4, 1.0]);
    }
}

fn mouth(canvas: &mut Drawing, mouth: Mouth, place: impl Fn(Vector) -> Vector) {
    let hole = match mouth {
        Mouth::Line(smile) => {
            let line = Shape::curve(&[
                pt(-4.6, 1.0 - smile),
                pt(0.0, 1.0 + smile * 4.6),
                pt(4.6, 1.0 - smile),
            ]);
            return canvas.line(&line.warped(place), &[1.0, 2.1, 1.0]);
        }
        Mouth::Glad => Shape::path("M-4.8,-0.6 Q0,0.8 4.8,-0.6 C4.4,7.4 -4.4,7.4 -4.8,-0.6"),
        Mouth::Oh => Shape::ellipse(0.0, 2.6, 2.6, 3.1),
    };
    let hole = hole.warped(place);
    canvas.outline(&hole, 0.9);
    canvas.fill(&hole, RUST.thin);
}
