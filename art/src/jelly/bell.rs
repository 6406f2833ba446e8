//! The bell: a dark dome lit from its rim, with rows of spots and a scalloped frill.

use super::neon;
use super::palette::INDIGO;
use super::pose::Pose;
use crate::pipeline::canvas::Drawing;
use crate::pipeline::geometry::{Vector, pt};
use crate::pipeline::rig::{dome, wave};
use crate::pipeline::shape::Shape;

/// From the left end of the hem, over the top, to its right end.
const DOME: &str = "M-54,24 C-64,6 -58,-20 -42,-34 C-31,-44 -16,-48 0,-48 C16,-48 31,-44 42,-34 C58,-20 64,6 54,24";
const HEM_RADIUS: f32 = 54.0;
const SCALLOPS: usize = 6;

/// Wraps flat art onto the bell, where it slides as the bell turns.
pub fn surface(pose: &Pose) -> impl Fn(Vector) -> Vector + Copy {
    move |p| pose.on_bell(p + pose.turn.parallax(36.0 * dome(p + pt(0.0, 2.0), pt(66.0, 56.0))))
}

/// A point on the front of the hem, from -1 at its left end to 1 at its right.
fn hem(pose: &Pose, across: f32) -> Vector {
    let sag = 9.0 + pose.turn.pitch * 0.3;
    pt(across * HEM_RADIUS, 24.0 + sag * (1.0 - across * across))
}

pub fn halo(canvas: &mut Drawing, pose: &Pose) {
    neon::halo(canvas, &Shape::path(DOME).warped(|p| pose.on_bell(p)), 16.0, pose.glow.rim);
}

pub fn draw(canvas: &mut Drawing, pose: &Pose) {
    frill(canvas, pose);
    let rim = pose.glow.rim;
    let top = Shape::path(DOME).warped(|p| pose.on_bell(p));
    let hem = Shape::line((-12..=12).map(|step| pose.on_bell(hem(pose, step as f32 / 12.0))));
    let body = top.clone().union(hem.clone());
    canvas.fill(&top.brush(&[5.6]), INDIGO);
    canvas.fill(&body.brush(&[1.0]), INDIGO);
    canvas.fill(&body, INDIGO);
    canvas.inside(&body, |canvas| {
        for width in [38.0, 24.0, 12.0] {
            canvas.tint(
                &top.brush(&[width * 0.4, width, width * 1.2, width * 0.8, width * 0.4]),
                rim.haze,
                0.22,
            );
        }
        markings(canvas, pose);
    });
    neon::line(canvas, &hem, &[1.6, 2.4, 1.6], rim);
    canvas.fill(&top.brush(&[2.2, 3.2, 3.0, 2.6, 2.2]), rim.colour);
    canvas.fill(&top.brush(&[0.0, 1.7, 1.4, 0.0, 0.0]), rim.core);
    let shine = Shape::path("M-49,-8 Q-47,-22 -37,-30").warped(|p| pose.on_bell(p));
    canvas.fill(&shine.brush(&[1.0, 3.6, 1.6]), rim.core);
}

/// Rows of spots that fan out from the crown.
fn markings(canvas: &mut Drawing, pose: &Pose) {
    for row in -2..=2_i32 {
        let light = if row % 2 == 0 { pose.glow.accent } else { pose.glow.rim };
        for (x, y, radius) in [(10.0, -37.0, 1.8), (16.5, -26.0, 2.9)] {
            let (x, sag) = (x * row as f32, (row * row) as f32 * (y + 46.0) * 0.09);
            let spot = Shape::ellipse(x, y + sag, radius, radius);
            neon::spot(canvas, &spot.warped(surface(pose)), light);
        }
    }
}

fn frill(canvas: &mut Drawing, pose: &Pose) {
    let accent = pose.glow.accent;
    // The scallops go round the bell, so they narrow toward its sides and slide as it turns.
    let across = |scallop: f32| {
        let flat = scallop / SCALLOPS as f32 * 2.0 - 1.0;
        let round = (flat * 1.05).sin() / 1.05_f32.sin();
        round + pose.turn.parallax(0.26).x * (1.0 - round * round)
    };
    for scallop in [0, 5, 1, 4, 2, 3].map(|scallop| scallop as f32) {
        let on_frill = |p: Vector| {
            let across = across(scallop + 0.5 + p.x / 16.0);
            pose.on_bell(hem(pose, across) + pt(across * p.y * 0.7, p.y))
        };
        let edge = Shape::path("M-8,-2 C-9,16 9,16 8,-2").warped(on_frill);
        canvas.outline(&edge, 2.2);
        canvas.fill(&edge, INDIGO);
        canvas.tint(&edge, accent.haze, 0.5);
        canvas.fill(&edge.brush(&[1.0, 2.8, 1.0]), accent.colour);
        let flash = pose.chase.map_or(0.0, |phase| wave(phase - scallop / SCALLOPS as f32));
        let (lamp, radius) = (on_frill(pt(0.0, 5.8)), 1.7 + flash);
        canvas.fill(&Shape::ellipse(lamp.x, lamp.y, radius, radius), accent.core);
    }
}
