//! The rows that report on work. The first frame of each tells the state alone.

use super::collage::Collage;
use super::pose::{Eyes, Foot, GROUND, Pose, planted, turned, wing};
use super::{figure, props};
use crate::pipeline::geometry::pt;
use crate::pipeline::rig::{Bone, Turn, wave};

const REST: Pose = Pose::REST;

/// Types by hunt and peck.
pub fn working(collage: &mut Collage, frame: usize) {
    let peck = [0.0, 0.55, 1.0, 0.5, 0.95, 0.3][frame];
    let lagging = [0.2, -0.8, -0.4, 1.0, -0.5, 1.0][frame];
    let pose = Pose {
        seat: pt(68.0, 184.0),
        size: 0.88,
        lean: 2.0 + peck * 14.0,
        stretch: 1.0 - peck * 0.08,
        body_yaw: 44.0,
        crane: pt(peck * 3.0, 2.0 + peck * 22.0),
        head_tilt: 8.0 + peck * 22.0,
        turn: Turn { yaw: 56.0, pitch: 14.0 + peck * 10.0 },
        look: pt(0.6, 0.4),
        frown: 0.5,
        tuft: lagging * 16.0,
        tail: 54.0 - peck * 16.0,
        wings: [wing(-34.0 - lagging * 8.0, 0.2), REST.wings[1]],
        feet: planted(66.0),
        ..REST
    };
    let desk = Bone::at(pt(138.0, GROUND + 2.0)).stretched(1.0 - peck.max(0.0) * 0.04);
    figure::draw_holding(collage, &pose, |collage| {
        props::typewriter(collage, desk, frame, [6, 8, 1, 5, 2, 7][frame]);
    });
}

/// Calls a question at the user, with a wing up and a foot tapping.
pub fn waiting(collage: &mut Collage, frame: usize) {
    let call = [1.0, 0.6, -0.4, 0.8, 0.2, -0.6][frame];
    let lagging = [0.2, 1.0, 0.3, -0.4, 0.8, -0.2][frame];
    let [standing, tapping] = planted(86.0);
    let pose = Pose {
        seat: pt(85.0, 184.0),
        size: 0.88,
        lean: -4.0,
        stretch: 1.0 + call * 0.03,
        body_yaw: 22.0,
        head_tilt: -4.0 + lagging * 2.0,
        turn: Turn { yaw: 52.0, pitch: 6.0 },
        frown: -0.5,
        gape: 15.0 + call * 13.0,
        tuft: lagging * 12.0,
        tail: lagging * 8.0,
        wings: [wing(138.0 + lagging * 10.0, 0.7), wing(62.0 + lagging * 12.0, 0.7)],
        feet: [standing, Foot { tilt: [-26.0, 0.0][frame % 2], ..tapping }],
        ..REST
    };
    figure::draw(collage, &pose);
    let bubble = Bone::at(pt(152.0, 38.0 - call * 2.0)).rotated(6.0 + lagging * 5.0);
    props::question(collage, bubble.sized(0.98 + call * 0.05));
}

/// Comes home with a beakful of fish and the finished letter.
pub fn review(collage: &mut Collage, frame: usize) {
    let phase = frame as f32 / 6.0;
    let (bounce, lagging) = (wave(phase + 0.1), wave(phase - 0.1));
    let pose = Pose {
        seat: pt(96.0, 180.0),
        feet: planted(97.0),
        lean: -2.0 + lagging,
        stretch: 1.0 + bounce * 0.02,
        head_tilt: -3.0 + lagging * 2.0,
        turn: Turn { yaw: 52.0, pitch: -12.0 },
        eyes: if frame < 3 { Eyes::Happy } else { REST.eyes },
        tuft: lagging * 12.0,
        tail: lagging * 10.0,
        wings: [wing(8.0, 0.15), REST.wings[1]],
        ..REST
    };
    let letter = pose.body().moved(pt(16.0, -25.0)).rotated(-7.0 + lagging * 2.0);
    figure::draw_holding(collage, &pose, |collage| props::letter(collage, letter));
    for (depth, angle) in [(46.0, 16.0), (63.0, 0.0), (80.0, -16.0)] {
        let bite = pose.head().moved(turned(pose.turn, pt(-11.0, 17.0), depth).0);
        props::fish(collage, bite.rotated(angle + lagging * 8.0));
    }
    for (x, y, size, delay) in [(22.0, 44.0, 1.1, 0.0), (168.0, 22.0, 0.85, 0.5)] {
        let twinkle = 0.9 + 0.25 * wave(phase + 0.25 - delay);
        props::star(collage, Bone::at(pt(x, y)).sized(size * twinkle));
    }
}

/// Slumps in a sinking paper boat, and sheds a tear.
pub fn failed(collage: &mut Collage, frame: usize) {
    let phase = frame as f32 / 8.0;
    let (swell, lagging) = (wave(phase), wave(phase - 0.15));
    let sigh = [0.0, 0.3, 0.8, 1.0, -0.4, -1.0, -0.8, -0.3][frame];
    let boat = Bone::at(pt(90.0, 187.0 + swell)).rotated(11.0 + swell * 2.0);
    let seat = boat.point(pt(9.0, -9.0));
    let pose = Pose {
        seat,
        size: 0.85,
        lean: 6.0 + swell * 2.0,
        stretch: 0.95 + sigh * 0.04,
        crane: pt(0.0, 6.0 - sigh * 2.0),
        head_tilt: 8.0 + lagging * 2.0,
        turn: Turn { yaw: 50.0, pitch: 15.0 - sigh * 10.0 },
        eyes: if (4..7).contains(&frame) { Eyes::Shut } else { Eyes::Open(0.42) },
        look: pt(0.0, 0.4),
        tail: -40.0,
        frown: -1.0,
        tuft: -42.0 + lagging * 10.0,
        wings: [wing(2.0 - lagging * 4.0, 0.1), REST.wings[1]],
        feet: [Foot { heel: seat, tilt: 0.0, facing: -1.0 }; 2],
        ..REST
    };
    props::distress_flag(
        collage,
        boat.moved(pt(-46.0, -86.0)).rotated(-15.0).scaled(-1.0, 1.0),
        lagging,
    );
    props::boat_peak(collage, boat);
    figure::draw_holding(collage, &pose, |collage| props::boat_hull(collage, boat));
    props::rain_cloud(collage, Bone::at(pt(145.0 + lagging * 2.0, 25.0)), frame);
    let fall = (frame % 4) as f32;
    props::drop(collage, pose.head().moved(pt(-6.0, 17.0 + fall * fall * 2.6)));
    props::sea(collage, Bone::at(pt(96.0, GROUND + 3.0)), swell);
}
