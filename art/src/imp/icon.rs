//! The tray icon. The sheet's head turns to mud at 22 px, so this one has fewer, bolder shapes.

use super::palette::{GOLD, HAIR, HORN, INK, MOUTH, SKIN, WHITE};
use super::pose::SIDES;
use crate::pipeline::canvas::Drawing;
use crate::pipeline::geometry::pt;
use crate::pipeline::rig::Bone;
use crate::pipeline::shape::Shape;

const HALF_SKULL: &str = "M0,-26 C18,-26 26,-16 26.5,0 C32,18 19,29 0,29";
const EAR: &str = "M22,-3 Q30,-5 36.6,-12 Q38,9 25,14 Z";
const HORN_SHAPE: &str = "M12,-24 C19,-27 22,-33 20,-44 C33,-37 34,-23 25,-16 Q16,-16 12,-24 Z";
const HAIR_SHAPE: &str = "M-26,-4 C-30,-18 -22,-28 -10,-29 Q-9,-38 4,-41 Q1,-35 8,-29 \
    C22,-28 30,-18 26,-4 Q22,-15 9,-18 Q7,-11 -2,-8 Q-2,-14 -8,-18 Q-22,-15 -26,-4 Z";
const GRIN: &str = "M-10,17 Q0,19 11,16 C9,26 -7,27 -10,17 Z";

/// The head alone, filling a square.
pub fn draw_icon(side: u32) -> image::RgbaImage {
    const UNITS: f32 = 64.0;
    let mut canvas = Drawing::new(side, side, 1, super::IMP.ink);
    canvas.scale(side as f32 / UNITS);
    draw(&mut canvas);
    canvas.finish()
}

fn draw(canvas: &mut Drawing) {
    canvas.scale(0.8);
    let head = Bone::at(pt(40.0, 47.5));
    let sides = SIDES.map(|sign| head.scaled(sign, 1.0));
    for side in sides {
        canvas.form(&side.path(EAR), SKIN, 2.0);
    }
    canvas.form(&head.place(&Shape::path(HALF_SKULL).symmetric()), SKIN, 3.0);
    canvas.form(&head.path(HAIR_SHAPE), HAIR, 2.0);
    for (side, sign) in sides.into_iter().zip(SIDES) {
        canvas.form(&side.path(HORN_SHAPE), HORN, 2.6);
        // Whites around an iris would average to grey, so the eye is all iris.
        let eye = head.moved(pt(13.6 * sign, 3.0));
        canvas.fill(&eye.ellipse(0.0, 0.0, 8.6, 10.0), INK);
        canvas.fill(&eye.path("M-6,2.6 Q0,7.4 6,2.6 C4.6,9.6 -4.6,9.6 -6,2.6 Z"), GOLD.base);
        canvas.fill(&eye.ellipse(-2.4, -3.6, 3.0, 3.0), WHITE);
        canvas.line(&side.path("M19,-3 L24.6,-4.6"), &[3.6, 0.8]);
    }
    canvas.outline(&head.path(GRIN), 0.9);
    canvas.fill(&head.path(GRIN), MOUTH);
    canvas.fill(&head.path("M2.6,18 L8.4,16.8 L6,22.6 Z"), WHITE);
}
