//! The tail, drawn straight and then bent along its spine.

use super::palette::{APRICOT, BUFF, CREAM, ORANGE, RUST, VERMILION};
use super::pose::Pose;
use super::ribbon::Ribbon;
use crate::pipeline::canvas::Drawing;

/// Like every path here, it runs from 0 at the root to 100 at the tip.
const PLUME: &str = "M0,-7 C6,-8 10,-10 15,-13 C20,-16 26,-20 33,-22 C42,-25 48,-26 55,-26 \
    L53,-22.5 C58,-23 61,-23 65,-22 L63,-19.5 C78,-18 90,-9 100,0 C94,5 90,11 82,16 L82,13 \
    C74,21 62,25 50,24 C42,23 36,21 28,17 C18,12 10,8 0,7 Z";
const LIT_SIDE: &str = "M0,-4 C20,-4 30,2 50,2 C65,2 80,0 100,0 C100,-40 100,-40 60,-40 \
    C30,-40 0,-40 0,-4 Z";
const TIP: &str = "M78,-34 C76,-24 74,-18 67,-14 C71,-14 74,-12 76,-10 C72,-10 68,-8 63,-5 \
    C68,-5 72,-3 75,0 C71,2 67,5 64,10 C68,8 72,8 75,10 C73,13 71,18 70,28 L104,24 L104,-24 Z";
const TIP_LIGHT: &str = "M60,-19 C78,-15 88,-7 96,-0.5 C88,2 84,8 76,11 C70,13 66,13 60,14 Z";
const DASHES: &str = "M30,-11 L38,-14 M42,-7 L51,-8 M46,-17 L54,-18 M55,-11 L61,-12";
const DARK_DASHES: &str = "M36,11 L45,13 M50,9 L58,9 M52,18 L61,17";

pub fn draw(canvas: &mut Drawing, pose: &Pose) {
    let spine = Ribbon::through(&[&[pose.hips], &pose.tail[..]].concat()).narrowed_below(140.0);
    let plume = spine.path(PLUME);
    canvas.fill(&plume, VERMILION);
    canvas.inside(&plume, |canvas| {
        canvas.fill(&spine.path(LIT_SIDE), ORANGE);
        canvas.fill(&spine.grain([26.0, 76.0], 1.5, 12.0, 110), ORANGE);
        canvas.fill(&spine.path(DASHES).brush(&[0.6, 2.6, 0.6]), APRICOT);
        canvas.fill(&spine.path(DARK_DASHES).brush(&[0.6, 2.4, 0.6]), RUST);
        let tip = spine.path(TIP);
        canvas.fill(&tip, BUFF);
        canvas.inside(&tip, |canvas| canvas.fill(&spine.path(TIP_LIGHT), CREAM));
    });
}
