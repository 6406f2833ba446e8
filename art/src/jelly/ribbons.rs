//! What hangs from the bell: broad ribbons that curl, and fine threads that end in a bead.

use super::neon;
use super::palette::{INDIGO, Light};
use super::pose::{Flow, Pose, Reach};
use crate::pipeline::canvas::Drawing;
use crate::pipeline::geometry::{Vector, pt};
use crate::pipeline::rig::{SIDES, wave};
use crate::pipeline::shape::Shape;
use crate::pipeline::spine::Spine;

const STEPS: usize = 64;

/// One ribbon or thread.
struct Strand {
    /// Where it hangs, from -1 at the bell's left to 1 at its right.
    across: f32,
    length: f32,
    /// How late the wave reaches it.
    delay: f32,
    /// Degrees that its tip curls to the right.
    curl: f32,
}

/// Back to front.
const RIBBONS: [Strand; 3] = [
    Strand { across: -0.36, length: 118.0, delay: 0.05, curl: -400.0 },
    Strand { across: 0.36, length: 116.0, delay: -0.05, curl: 400.0 },
    Strand { across: 0.0, length: 127.0, delay: 0.0, curl: 260.0 },
];
/// The first two can reach.
const THREADS: [Strand; 4] = [
    Strand { across: -0.94, length: 50.0, delay: 0.2, curl: -20.0 },
    Strand { across: 0.94, length: 54.0, delay: -0.1, curl: 20.0 },
    Strand { across: -0.72, length: 74.0, delay: 0.12, curl: -40.0 },
    Strand { across: 0.72, length: 68.0, delay: -0.12, curl: 40.0 },
];

pub fn ribbons(canvas: &mut Drawing, pose: &Pose) {
    // The ribbons' common root keeps the middle of the cell solid.
    canvas.fill(
        &pose.body().path("M-24,30 H26 C30,50 28,58 18,64 Q0,70 -18,64 Q-24,50 -24,30"),
        INDIGO,
    );
    let lights = [pose.glow.accent, pose.glow.accent, pose.glow.rim];
    for (strand, light) in RIBBONS.iter().zip(lights) {
        ribbon(canvas, &strand.spine(pose), pose.flow.phase - strand.delay, light);
    }
}

pub fn threads(canvas: &mut Drawing, pose: &Pose) {
    for index in 0..THREADS.len() {
        let spine = thread(pose, index);
        let (line, tip) = (spine.line_to(1.0), spine.point(1.0));
        canvas.line(&line, &[3.8, 3.0]);
        canvas.fill(&line.brush(&[2.1, 1.4]), pose.glow.rim.colour);
        neon::bead(canvas, &Shape::ellipse(tip.x, tip.y, 2.7, 2.7), pose.glow.rim);
    }
}

fn thread(pose: &Pose, index: usize) -> Spine {
    let strand = &THREADS[index];
    let Some(Reach { length, heading, bend }) = pose.reach.get(index).copied().flatten() else {
        return strand.spine(pose);
    };
    Spine::new(strand.root(pose), length, |t| 180.0 - SIDES[index] * (heading + bend * t))
}

/// A band with ruffled edges, which brightens as it tapers.
fn ribbon(canvas: &mut Drawing, spine: &Spine, phase: f32, light: Light) {
    let edge = |sign: f32| {
        (0..=STEPS).map(move |step| {
            let t = step as f32 / STEPS as f32;
            let ruffle = 1.0 + 0.36 * (1.0 - t * t) * wave(t * 4.5 - phase + sign * 0.2);
            spine.bone(t).point(pt(sign * 10.0 * (1.0 - t).powf(0.9) * ruffle, 0.0))
        })
    };
    let band = Shape::line(edge(1.0).chain(edge(-1.0).rev()));
    canvas.outline(&band, 2.0);
    canvas.fill(&band, INDIGO);
    canvas.inside(&band, |canvas| {
        let middle = spine.line_to(1.0);
        canvas.tint(&middle.brush(&[0.0, 8.0, 26.0, 20.0, 14.0, 10.0, 8.0]), light.haze, 0.5);
        canvas.fill(&middle.brush(&[0.0, 0.0, 3.0, 14.0, 14.0, 10.0, 8.0]), light.haze);
        canvas.tint(&middle.brush(&[0.0, 0.0, 0.0, 0.0, 5.0, 10.0, 8.0]), light.colour, 0.5);
    });
    canvas.fill(&Shape::line(edge(1.0)).brush(&[1.0, 1.6, 2.2]), light.colour);
    let lit_edge = Shape::line(edge(-1.0));
    canvas.fill(&lit_edge.brush(&[1.4, 2.6, 2.2]), light.colour);
    canvas.fill(&lit_edge.brush(&[0.0, 0.9, 1.1]), light.core);
}

impl Strand {
    fn root(&self, pose: &Pose) -> Vector {
        pose.on_bell(pt(self.across * 52.0, 28.0))
    }

    fn spine(&self, pose: &Pose) -> Spine {
        let Flow { phase, ripple, spread, trail, curl, length } = pose.flow;
        Spine::new(self.root(pose), self.length * length, |t| {
            // A short strand holds fewer bends of the same wave.
            let along = t * self.length / 120.0;
            let swing = ripple * wave(along * 1.55 - phase + self.delay + 0.35) * (0.2 + t);
            let hang = pose.tilt * (1.0 - t) + trail * t - spread * self.across;
            180.0 + hang + swing - self.curl * curl * t.powi(7)
        })
    }
}
