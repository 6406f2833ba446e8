//! Lamp-like eyes, cheeks and a small mouth, all drawn in light.

use super::palette::{INDIGO, WHITE};
use super::pose::{Eyes, Mouth, Pose};
use super::{bell, neon};
use crate::pipeline::canvas::Drawing;
use crate::pipeline::geometry::{Vector, pt};
use crate::pipeline::rig::{Bone, SIDES};
use crate::pipeline::shape::Shape;

/// The middle of the right eye, on the bell.
pub const EYE: Vector = pt(22.0, 3.0);

pub fn draw(canvas: &mut Drawing, pose: &Pose) {
    for sign in SIDES {
        let cheek = Shape::ellipse(37.0 * sign, 17.0, 4.6, 2.5).warped(bell::surface(pose));
        canvas.tint(&cheek.brush(&[4.0]), pose.glow.accent.haze, 0.4);
        canvas.fill(&cheek, pose.glow.accent.colour);
        eye(canvas, pose, sign);
    }
    mouth(canvas, pose);
}

fn eye(canvas: &mut Drawing, pose: &Pose, sign: f32) {
    let (on_bell, light) = (bell::surface(pose), pose.glow.rim);
    let socket = Bone::at(pt(EYE.x * sign, EYE.y));
    let arc = |data: &str| socket.path(data).warped(on_bell);
    // A lid is a shallow arc: its height, and how far it falls toward the outer corner.
    let (lid, slope) = match pose.eyes {
        Eyes::Open => (-20.0, 0.0),
        Eyes::Intent => (-9.0, 0.04),
        Eyes::Sad => (-7.0, 0.5),
        Eyes::Shut => {
            return neon::line(canvas, &arc("M-10,1 Q0,11 10,1"), &[2.0, 3.8, 2.0], light);
        }
        Eyes::Smiling => {
            return neon::line(canvas, &arc("M-10,5 C-7,-8 7,-8 10,5"), &[2.2, 4.4, 2.2], light);
        }
    };
    let lidded = |grow: f32| {
        Shape::ellipse(0.0, 0.0, 10.6 + grow, 12.4 + grow).warped(|p| {
            on_bell(
                socket.point(pt(p.x, p.y.max(lid - grow + p.x * sign * slope + p.x * p.x * 0.02))),
            )
        })
    };
    canvas.tint(&lidded(3.0), light.haze, 0.5);
    canvas.fill(&lidded(0.4), light.core);
    canvas.inside(&lidded(-0.6), |canvas| {
        let pupil = socket.moved(pt(pose.look.x * 4.2 - sign * 0.7, pose.look.y * 4.0));
        let oval =
            |x, y, radius_x, radius_y| pupil.ellipse(x, y, radius_x, radius_y).warped(on_bell);
        canvas.fill(&oval(0.0, 0.0, 8.8, 10.6), INDIGO);
        canvas.fill(&oval(0.0, 4.6, 6.0, 4.4), light.colour);
        canvas.fill(&oval(0.0, 0.6, 7.0, 5.6), INDIGO);
        canvas.fill(&oval(-2.8, (lid + 4.0).max(-4.0), 3.1, 3.1), WHITE);
    });
}

fn mouth(canvas: &mut Drawing, pose: &Pose) {
    let (light, on_bell) = (pose.glow.rim, bell::surface(pose));
    let place = |shape: Shape| shape.warped(|p| on_bell(p + pt(0.0, 15.0)));
    match pose.mouth {
        Mouth::Line(smile) => {
            let (corner, middle) = (2.0 - smile * 2.0, 2.0 + smile * 5.0);
            let line = Shape::curve(&[pt(-6.0, corner), pt(0.0, middle), pt(6.0, corner)]);
            neon::line(canvas, &place(line), &[1.6, 2.8, 1.6], light);
        }
        Mouth::Oh(size) => {
            let lips = Shape::ellipse(0.0, 3.0, 3.8 * size, 4.4 * size);
            neon::line(canvas, &place(lips), &[2.2], light);
        }
        Mouth::Laugh => {
            let laugh = place(Shape::path("M-7,-1 Q0,1 7,-1 C7,12 -7,12 -7,-1"));
            canvas.tint(&laugh.brush(&[4.0]), light.haze, 0.4);
            canvas.fill(&laugh, light.colour);
            canvas.inside(&laugh, |canvas| {
                canvas.fill(&place(Shape::ellipse(0.0, 9.0, 6.0, 4.6)), light.core);
            });
        }
    }
}
