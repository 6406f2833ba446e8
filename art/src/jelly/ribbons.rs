//! What hangs from the bell: broad ribbons that twist, and fine threads that end in a bead.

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
    Strand { across: -0.4, length: 116.0, delay: 0.08, curl: -300.0 },
    Strand { across: 0.4, length: 108.0, delay: -0.08, curl: 320.0 },
    Strand { across: 0.0, length: 118.0, delay: 0.0, curl: 200.0 },
];
const THREADS: [Strand; 2] = [
    Strand { across: -0.84, length: 80.0, delay: 0.16, curl: -40.0 },
    Strand { across: 0.84, length: 72.0, delay: -0.16, curl: 40.0 },
];

pub fn ribbons(canvas: &mut Drawing, pose: &Pose) {
    // The ribbons' common root keeps the middle of the cell solid.
    canvas.fill(&pose.body().ellipse(0.0, 36.0, 31.0, 26.0), INDIGO);
    let lights = [pose.glow.accent, pose.glow.accent, pose.glow.rim];
    for (strand, light) in RIBBONS.iter().zip(lights) {
        ribbon(canvas, &strand.spine(pose), pose.flow.phase - strand.delay, light);
    }
}

pub fn threads(canvas: &mut Drawing, pose: &Pose) {
    for side in 0..2 {
        let spine = thread(pose, side);
        let (line, tip) = (spine.line_to(1.0), spine.point(1.0));
        canvas.line(&line, &[4.2, 3.4]);
        canvas.fill(&line.brush(&[2.4, 1.6]), pose.glow.rim.colour);
        neon::bead(canvas, &Shape::ellipse(tip.x, tip.y, 3.2, 3.2), pose.glow.rim);
    }
}

fn thread(pose: &Pose, side: usize) -> Spine {
    let strand = &THREADS[side];
    let Some(Reach { length, heading, bend }) = pose.reach[side] else {
        return strand.spine(pose);
    };
    Spine::new(strand.root(pose), length, |t| 180.0 - SIDES[side] * (heading + bend * t))
}

/// A band that twists as it tapers. Its edges cross at each twist, and show a bright side and a dim
/// one by turns.
fn ribbon(canvas: &mut Drawing, spine: &Spine, phase: f32, light: Light) {
    // How much of its width shows, which is negative where its back is to the viewer.
    let facing = |t: f32| wave(0.2 + t * 1.2 + t * 0.16 * wave(phase));
    let band = |width: &dyn Fn(f32) -> f32| {
        let edge = |sign: f32| {
            (0..=STEPS).map(move |step| {
                let t = step as f32 / STEPS as f32;
                spine.bone(t).point(pt(sign * width(t) * 10.0 * (1.0 - t * t * 0.72), 0.0))
            })
        };
        Shape::line(edge(1.0).chain(edge(-1.0).rev()))
    };
    let whole = band(&facing);
    canvas.outline(&whole, 2.1);
    canvas.fill(&whole, light.haze);
    canvas.fill(&band(&|t| facing(t).min(0.0)), light.colour);
    canvas.fill(&whole.brush(&[1.9]), light.colour);
}

impl Strand {
    fn root(&self, pose: &Pose) -> Vector {
        pose.on_bell(pt(self.across * 52.0, 28.0))
    }

    fn spine(&self, pose: &Pose) -> Spine {
        let Flow { phase, ripple, spread, trail, curl, length } = pose.flow;
        Spine::new(self.root(pose), self.length * length, |t| {
            let swing = ripple * wave(t * 1.1 - phase + self.delay) * (0.25 + t);
            let hang = pose.tilt * (1.0 - t) + trail * t - spread * self.across;
            180.0 + hang + swing - self.curl * curl * t.powi(7)
        })
    }
}
