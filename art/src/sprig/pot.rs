//! The stoneware pot: a speckled glaze, dipped over bare clay.

use super::palette::{CLAY, GLAZE, PAPER, SOIL};
use super::pose::{POT_HEIGHT, Pose};
use super::wash;
use crate::pipeline::canvas::Drawing;
use crate::pipeline::geometry::{Vector, pt};
use crate::pipeline::rig::{SIDES, dome};
use crate::pipeline::shape::Shape;

const HALF_BELLY: &str = "M0,-85 L42,-85 Q41,-78 45,-73 C58,-55 57,-22 34,-7 Q18,-1 0,-1";
const FLANK: &str = "M42,-80 Q42.5,-76 45,-73 C58,-55 57,-22 34,-7";
const UNDERSIDE: &str = "M-35,-7.6 Q-18,-1 0,-1 Q16,-1 30,-5.4";
const FOOT: &str = "M-30,-8 L-29,-1 Q-16,4 0,4 Q16,4 29,-1 L30,-8";
const BARE_CLAY: &str = "M-70,-31 C-52,-29 -46,-24 -39,-23 C-33,-23 -37,-14 -32,-14 \
    C-27,-14 -30,-21 -25,-20 C-21,-19 -23,-15 -19,-15 C-15,-15 -17,-18 -11,-17 C0,-15 8,-16 15,-17 \
    C21,-18 18,-10 23,-10 C28,-10 24,-19 31,-21 C38,-23 48,-29 70,-31 V9 H-70 Z";
const SHADED_SIDE: &str =
    "M-46,-80 L-44,-72 Q-10,-63 27,-70 C42,-52 38,-24 6,-9 Q-10,-5 -26,-7 V6 H64 V-80 Z";
const DEEPEST_SHADE: &str = "M39,-76 C52,-54 48,-26 22,-7 V4 H64 V-76 Z";
const HATCHING: &str = "M49,-45 l-5,6 M48.6,-38 l-7,8 M46,-30 l-8,8.6 M41,-20 l-7,7";
const SPECKLES: [(f32, f32, f32); 11] = [
    (-42.0, -40.0, 0.9),
    (-38.0, -33.0, 0.6),
    (-45.0, -34.0, 0.5),
    (-27.0, -65.0, 0.7),
    (-20.0, -62.0, 0.5),
    (30.0, -63.0, 0.9),
    (37.0, -58.0, 0.6),
    (24.0, -66.0, 0.5),
    (40.0, -64.0, 0.5),
    (19.0, -26.0, 0.6),
    (-14.0, -26.0, 0.5),
];

/// Wraps flat art onto the pot's belly, where it slides as the pot turns.
pub fn surface(pose: &Pose) -> impl Fn(Vector) -> Vector + Copy {
    let (pot, turn) = (pose.pot(), pose.turn);
    move |p| pot.point(p + turn.parallax(38.0 * dome(p + pt(0.0, 44.0), pt(62.0, 52.0))))
}

pub fn draw(canvas: &mut Drawing, pose: &Pose) {
    let (pot, on_belly) = (pose.pot(), surface(pose));
    wash::sketch(canvas, &pot.path(FOOT), CLAY);
    wash::coat(canvas, &pot.place(&Shape::path(HALF_BELLY).symmetric()), GLAZE, |canvas| {
        wash::drop_in(canvas, &pot.ellipse(-13.0, -47.0, 31.0, 21.0), PAPER);
        let clay = Shape::path(BARE_CLAY).warped(|p| on_belly(p).lerp(pot.point(p), 0.45));
        canvas.fill(&clay, CLAY.thin);
        canvas.tint(&clay.brush(&[1.6]), CLAY.deep, 0.6);
        wash::glaze(canvas, &pot.path(SHADED_SIDE), GLAZE, 0.26);
        wash::glaze(canvas, &pot.path(DEEPEST_SHADE), GLAZE, 0.26);
        canvas.fill(&pot.path("M-37,-66 Q-44,-58 -44,-48").brush(&[1.0, 4.2, 1.4]), PAPER);
    });
    for (x, y, radius) in SPECKLES {
        canvas.fill(&Shape::ellipse(x, y, radius, radius).warped(on_belly), CLAY.deep);
    }
    // The line is heavier on the side away from the light.
    for (sign, weight) in SIDES.into_iter().zip([0.95, 1.25]) {
        wash::pen(canvas, &pot.scaled(sign, 1.0).path(FLANK), weight);
    }
    wash::pen(canvas, &pot.path(UNDERSIDE), 1.1);
    canvas.line(&pot.path(HATCHING), &[0.7, 0.5, 0.2]);
    mouth(canvas, pose);
}

/// The rolled lip and the soil. More of both shows when the pot looks down.
fn mouth(canvas: &mut Drawing, pose: &Pose) {
    let top = pose.pot().moved(pt(0.0, -POT_HEIGHT));
    let depth = 10.0 + pose.turn.pitch * 0.12;
    let rim = top.ellipse(0.0, -1.0, 46.0, depth);
    let lip = rim.clone().union(top.ellipse(0.0, 3.0, 46.0, depth)).hull();
    let soil = top.ellipse(0.0, -1.0, 39.5, depth - 3.4);
    canvas.fill(&lip, PAPER);
    canvas.fill(&top.ellipse(1.5, 3.4, 45.0, depth), GLAZE.thin);
    wash::pen(canvas, &lip, 0.9);
    wash::sketch(canvas, &soil, SOIL);
}
