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
        let cheek = Shape::ellipse(37.0 * sign, 17.0, 5.6, 3.2).warped(bell::surface(pose));
        canvas.fill(&cheek, pose.glow.accent.colour);
        eye(canvas, pose, sign);
    }
    mouth(canvas, pose);
}

fn eye(canvas: &mut Drawing, pose: &Pose, sign: f32) {
    let (on_bell, light) = (bell::surface(pose), pose.glow.rim);
    let socket = Bone::at(pt(EYE.x * sign, EYE.y));
    let arc = |data: &str| socket.path(data).warped(on_bell);
    // A lid is a straight line: its height, and how far it falls toward the outer corner.
    let (lid, slope) = match pose.eyes {
        Eyes::Open => (-20.0, 0.0),
        Eyes::Intent => (-7.5, 0.06),
        Eyes::Sad => (-6.0, 0.5),
        Eyes::Shut => {
            return neon::line(canvas, &arc("M-10,1 Q0,11 10,1"), &[2.0, 3.8, 2.0], light);
        }
        Eyes::Smiling => {
            return neon::line(canvas, &arc("M-10,5 C-7,-8 7,-8 10,5"), &[2.2, 4.4, 2.2], light);
        }
    };
    let lidded = |grow: f32| {
        Shape::ellipse(0.0, 0.0, 10.6 + grow, 12.4 + grow)
            .warped(|p| on_bell(socket.point(pt(p.x, p.y.max(lid - grow + p.x * sign * slope)))))
    };
    canvas.tint(&lidded(3.0), light.haze, 0.5);
    canvas.fill(&lidded(0.4), light.core);
    canvas.inside(&lidded(-0.6), |canvas| {
        let pupil = socket.moved(pt(pose.look.x * 3.8 - sign * 0.7, pose.look.y * 4.0));
        let oval =
            |x, y, radius_x, radius_y| pupil.ellipse(x, y, radius_x, radius_y).warped(on_bell);
        canvas.fill(&oval(0.0, 0.0, 8.8, 10.6), INDIGO);
        canvas.fill(&oval(0.0, 4.6, 6.0, 4.4), light.colour);
        canvas.fill(&oval(0.0, 0.6, 7.0, 5.6), INDIGO);
        canvas.fill(&oval(-2.8, (lid + 4.0).max(-4.0), 3.1, 3.1), WHITE);
    });
}

fn mouth(canvas: &mut Drawing, pose: &Pose) {
    let place = |p: Vector| bell::surface(pose)(p + pt(0.0, 15.0));
    let hole = match pose.mouth {
        Mouth::Line(smile) => {
            let corner = 2.0 - smile * 2.0;
            let line =
                Shape::curve(&[pt(-6.0, corner), pt(0.0, 2.0 + smile * 5.0), pt(6.0, corner)]);
            return neon::line(canvas, &line.warped(place), &[1.6, 2.8, 1.6], pose.glow.rim);
        }
        Mouth::Laugh => Shape::path("M-7,-1 Q0,1 7,-1 C7,12 -7,12 -7,-1"),
        Mouth::Oh(size) => Shape::ellipse(0.0, 3.6, 3.8 * size, 4.6 * size),
    };
    let hole = hole.warped(place);
    canvas.tint(&hole.brush(&[4.0]), pose.glow.rim.haze, 0.4);
    canvas.fill(&hole, pose.glow.rim.colour);
    canvas.inside(&hole, |canvas| {
        canvas.fill(&Shape::ellipse(0.0, 9.0, 6.0, 4.6).warped(place), pose.glow.rim.core);
    });
}
