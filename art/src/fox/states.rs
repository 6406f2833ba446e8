//! The rows that report on work. Each has its own silhouette, prop and colour.

use super::palette::{OCHRE, UMBER};
use super::pose::{Eyes, GROUND, Head, Mouth, Pose, leg};
use super::view::View;
use super::{face, figure, props};
use crate::pipeline::canvas::Drawing;
use crate::pipeline::geometry::pt;
use crate::pipeline::rig::{Bone, wave};

const STANDING: Pose = Pose::STANDING;

/// Digs with each forepaw in turn, rump in the air, and throws the earth out behind.
pub fn working(canvas: &mut Drawing, frame: usize) {
    let phase = frame as f32 / 6.0;
    let scoop = [
        leg(134.0, 178.0, 148.0, 190.0),
        leg(124.0, 178.0, 128.0, 194.0),
        leg(112.0, 176.0, 102.0, 188.0),
        leg(108.0, 168.0, 90.0, 168.0),
        leg(124.0, 170.0, 110.0, 178.0),
        leg(138.0, 170.0, 140.0, 184.0),
    ];
    let (shove, lagging) = (wave(phase * 2.0), wave(phase * 2.0 - 0.25));
    let head = Head {
        at: pt(144.0, 127.0 + lagging * 2.0),
        size: 0.88,
        tilt: 26.0 + shove * 2.0,
        yaw: 0.75,
        pitch: 0.3,
        ears: [8.0 + lagging * 5.0, -6.0 - lagging * 5.0],
        eyes: Eyes::Open(0.05),
        look: pt(0.4, 0.7),
        frown: 0.25,
        ..Head::CALM
    };
    let pose = Pose {
        hips: pt(94.0, 100.5 + wave(phase)),
        chest: pt(118.0, 136.0 + shove * 2.0),
        arch: 4.0,
        head,
        forelegs: [scoop[frame], scoop[(frame + 3) % 6]],
        hind_legs: [leg(62.0, 152.0, 54.0, 178.0), leg(80.0, 155.0, 78.0, 178.0)],
        tail: [pt(62.0, 84.0), pt(54.0, 48.0), pt(88.0, 27.0), pt(130.0, 20.0)],
        scarf: 356.0 + lagging * 7.0,
    };
    spray(canvas, phase);
    figure::draw(canvas, &pose.wagged(wave(phase - 0.2) * 7.0));
    props::earth(canvas);
}

/// Clods follow one another along three arcs, from between the hind legs.
fn spray(canvas: &mut Drawing, phase: f32) {
    for (height, size, delay, paint) in
        [(82.0, 0.9, 0.0, OCHRE), (54.0, 1.2, 0.4, UMBER), (26.0, 0.8, 0.7, OCHRE)]
    {
        for clod in 0..3 {
            let age = ((phase + delay).fract() + clod as f32) / 3.0;
            let at = pt(76.0 - age * 66.0, 178.0 - height * wave(age * 0.34));
            let size = size * (0.45 + 0.65 * wave(age * 0.5));
            props::clod(canvas, Bone::at(at).rotated(age * -200.0).sized(size), paint);
        }
    }
}

/// Cocks its head at the user, paws the air and yips a question.
pub fn waiting(canvas: &mut Drawing, frame: usize) {
    let yip = [0.7, 1.0, 0.3, -0.4, -0.6, 0.0][frame];
    let lagging = [0.0, 0.7, 1.0, 0.3, -0.4, -0.6][frame];
    let head = Head {
        at: pt(102.0, 82.0 - yip * 3.0),
        tilt: -13.0 + lagging * 3.0,
        yaw: 0.1,
        pitch: -yip * 0.3,
        ears: [14.0 + lagging * 6.0, -8.0 + lagging * 3.0],
        frown: -0.5,
        mouth: if yip > 0.0 { Mouth::Open(0.5 + yip * 0.5) } else { Mouth::Smile },
        ..Head::CALM
    };
    let raised = leg(148.0, 150.0 - yip * 8.0, 152.0 + yip * 5.0, 170.0 - yip * 12.0);
    let pose = Pose {
        chest: STANDING.chest - pt(0.0, yip * 1.5),
        head,
        forelegs: [STANDING.forelegs[0], raised],
        tail: [pt(30.0, 118.0), pt(26.0, 84.0), pt(32.0, 52.0), pt(16.0, 22.0)],
        ..STANDING
    };
    figure::draw(canvas, &pose.wagged(lagging * 3.0));
    let bubble = Bone::at(pt(163.0, 31.0 - lagging * 2.0)).rotated(6.0 + lagging * 5.0);
    props::question(canvas, bubble.sized(0.94 + yip * 0.05));
}

/// Stands proud, with what it fetched in its mouth.
pub fn review(canvas: &mut Drawing, frame: usize) {
    let phase = frame as f32 / 6.0;
    let (lift, lagging) = (wave(phase + 0.1), wave(phase - 0.1));
    let head = Head {
        at: pt(109.0, 76.0 - lift * 1.5),
        tilt: -7.0 - lift * 2.0,
        yaw: 0.8,
        ears: [4.0 + lagging * 4.0, -lagging * 4.0],
        eyes: if (3..5).contains(&frame) { Eyes::Open(0.0) } else { Eyes::Happy },
        look: pt(-0.5, 0.0),
        ..Head::CALM
    };
    let pose = Pose { head, scarf: 280.0 + lagging * 6.0, ..STANDING };
    figure::draw(canvas, &pose.wagged(lagging * 5.0));
    let bite = View::of(&head).bone.point(pt(30.0, 23.0));
    props::ticked_leaf(canvas, Bone::at(bite).rotated(-22.0 + lagging * 4.0));
    for (x, y, size, delay) in
        [(170.0, 40.0, 1.3, 0.0), (180.0, 68.0, 0.7, 0.4), (152.0, 16.0, 0.8, 0.7)]
    {
        let size = size * (0.85 + 0.25 * wave(phase + 0.25 - delay));
        props::twinkle(canvas, Bone::at(pt(x, y)).sized(size));
    }
}

/// Droops in the rain with its ears flat, and sighs.
pub fn failed(canvas: &mut Drawing, frame: usize) {
    let phase = frame as f32 / 8.0;
    let sigh = [0.0, 0.3, 0.8, 1.0, 0.1, -0.8, -1.0, -0.5][frame];
    let lagging = [-0.5, 0.0, 0.3, 0.8, 1.0, 0.1, -0.8, -1.0][frame];
    let head = Head {
        at: pt(102.0, 110.0 - sigh * 3.0),
        tilt: 5.0,
        pitch: 0.45 - sigh * 0.45,
        ears: [80.0 - lagging * 8.0, 74.0 - lagging * 8.0],
        eyes: if (4..7).contains(&frame) { Eyes::Shut } else { Eyes::Open(0.2) },
        look: pt(0.2, 0.3 - sigh),
        frown: -1.0,
        mouth: Mouth::Glum,
        ..Head::CALM
    };
    let pose = Pose {
        hips: pt(84.0, 174.0),
        chest: pt(102.0, 150.0 - sigh),
        head,
        forelegs: [leg(110.0, 184.0, 112.0, GROUND), leg(122.0, 184.0, 125.0, GROUND)],
        hind_legs: [leg(72.0, GROUND, 90.0, GROUND), leg(80.0, GROUND, 96.0, GROUND)],
        tail: [pt(66.0, 175.0), pt(44.0, 177.0), pt(22.0, 186.0), pt(4.0, 198.0)],
        scarf: 225.0,
        ..Pose::SITTING
    };
    figure::draw(canvas, &pose);
    let tear = View::of(&head).anchor(face::EYES[0]).moved(pt(-5.0, 11.0 + phase * 10.0));
    props::droplet(canvas, tear);
    for (x, delay) in [(76.0, 0.1), (92.0, 0.6), (108.0, 0.3), (124.0, 0.8)] {
        let fall = (phase * 2.0 + delay).fract();
        props::droplet(canvas, Bone::at(pt(x, 44.0 + fall * 30.0)).sized(0.85));
    }
    props::cloud(canvas, Bone::at(pt(101.0 + wave(phase) * 2.0, 32.0)));
    props::crossed_leaf(
        canvas,
        Bone::at(pt(160.0, 171.0)).rotated(16.0 + lagging * 3.0).sized(1.05),
    );
}
