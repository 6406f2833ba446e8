//! The jump is a mousing pounce: crouch, spring, arch over, dive, and land on both forepaws.

use super::palette::{LEAF, MUSTARD};
use super::pose::{Eyes, GROUND, Head, Mouth, Pose, leg};
use super::{figure, props};
use crate::pipeline::canvas::Drawing;
use crate::pipeline::geometry::pt;
use crate::pipeline::rig::Bone;

const HUNTING: Head = Head { size: 0.88, yaw: 0.9, look: pt(0.6, 0.5), ..Head::CALM };

const CROUCH: Pose = Pose {
    hips: pt(60.0, 150.0),
    chest: pt(106.0, 164.0),
    arch: 2.0,
    head: Head {
        at: pt(109.0, 114.0),
        size: 0.96,
        tilt: 6.0,
        yaw: 0.55,
        pitch: 0.4,
        frown: 0.5,
        ears: [-6.0, 4.0],
        ..HUNTING
    },
    forelegs: [leg(106.0, 190.0, 124.0, GROUND), leg(130.0, 186.0, 146.0, GROUND)],
    hind_legs: [leg(36.0, 180.0, 42.0, GROUND), leg(58.0, 182.0, 66.0, GROUND)],
    tail: [pt(26.0, 136.0), pt(28.0, 92.0), pt(48.0, 62.0), pt(30.0, 28.0)],
    scarf: 280.0,
};

const SPRING: Pose = Pose {
    hips: pt(85.0, 132.0),
    chest: pt(104.0, 97.0),
    arch: 3.0,
    head: Head {
        at: pt(125.0, 61.0),
        tilt: -14.0,
        ears: [26.0, -16.0],
        look: pt(0.6, -0.4),
        ..HUNTING
    },
    forelegs: [leg(140.0, 110.0, 140.0, 130.0), leg(152.0, 100.0, 156.0, 120.0)],
    hind_legs: [leg(66.0, 178.0, 58.0, 196.0), leg(82.0, 180.0, 76.0, GROUND)],
    tail: [pt(58.0, 146.0), pt(30.0, 134.0), pt(30.0, 96.0), pt(12.0, 72.0)],
    scarf: 250.0,
};

const ARCH: Pose = Pose {
    hips: pt(68.0, 108.0),
    chest: pt(116.0, 109.0),
    arch: 7.0,
    head: Head {
        at: pt(143.0, 78.0),
        tilt: 12.0,
        ears: [18.0, -16.0],
        eyes: Eyes::Happy,
        mouth: Mouth::Open(0.8),
        ..HUNTING
    },
    forelegs: [leg(142.0, 138.0, 147.0, 159.0), leg(154.0, 130.0, 163.0, 150.0)],
    hind_legs: [leg(38.0, 138.0, 25.0, 156.0), leg(52.0, 148.0, 43.0, 168.0)],
    tail: [pt(38.0, 90.0), pt(30.0, 66.0), pt(38.0, 38.0), pt(16.0, 12.0)],
    scarf: 300.0,
};

const DIVE: Pose = Pose {
    hips: pt(82.0, 94.0),
    chest: pt(111.0, 128.0),
    arch: 6.0,
    head: Head { at: pt(145.0, 122.0), tilt: 34.0, ears: [24.0, -22.0], frown: 0.2, ..HUNTING },
    forelegs: [leg(118.0, 170.0, 126.0, 188.0), leg(132.0, 168.0, 141.0, 187.0)],
    hind_legs: [leg(42.0, 102.0, 22.0, 94.0), leg(48.0, 118.0, 26.0, 116.0)],
    tail: [pt(62.0, 70.0), pt(58.0, 42.0), pt(78.0, 20.0), pt(112.0, 8.0)],
    scarf: 345.0,
};

const LANDING: Pose = Pose {
    hips: pt(62.0, 142.0),
    chest: pt(106.0, 156.0),
    head: Head {
        at: pt(109.0, 110.0),
        size: 0.98,
        tilt: -5.0,
        yaw: 0.3,
        ears: [18.0, 18.0],
        eyes: Eyes::Happy,
        mouth: Mouth::Open(1.0),
        ..HUNTING
    },
    forelegs: [leg(112.0, 188.0, 126.0, GROUND), leg(128.0, 186.0, 142.0, GROUND)],
    hind_legs: [leg(42.0, 178.0, 48.0, GROUND), leg(62.0, 180.0, 70.0, GROUND)],
    tail: [pt(28.0, 124.0), pt(26.0, 76.0), pt(46.0, 46.0), pt(76.0, 26.0)],
    ..CROUCH
};

pub fn draw(canvas: &mut Drawing, frame: usize) {
    figure::draw(canvas, &[CROUCH, SPRING, ARCH, DIVE, LANDING][frame]);
    if frame == 4 {
        for (x, y, tilt, paint) in
            [(166.0, 184.0, 60.0, LEAF), (160.0, 160.0, 20.0, MUSTARD), (176.0, 138.0, 45.0, LEAF)]
        {
            props::leaflet(canvas, Bone::at(pt(x, y)).rotated(tilt), paint);
        }
    }
}
