//! One stride of a gallop: stretched in the air, onto the forelegs, gathered, and off again.

use super::figure;
use super::pose::{Head, Leg, Pose, leg};
use crate::pipeline::canvas::Drawing;
use crate::pipeline::geometry::{Vector, pt};
use crate::pipeline::rig::wave;

/// The hips, the chest and the arch of the back.
const TRUNK: [(Vector, Vector, f32); 8] = [
    (pt(62.0, 108.0), pt(116.0, 105.0), 2.0),
    (pt(63.0, 105.0), pt(117.0, 114.0), 4.0),
    (pt(65.0, 107.0), pt(118.0, 121.0), 8.0),
    (pt(67.0, 112.0), pt(118.0, 120.0), 10.0),
    (pt(68.0, 115.0), pt(117.0, 113.0), 11.0),
    (pt(67.0, 123.0), pt(116.0, 112.0), 11.0),
    (pt(65.0, 123.0), pt(115.0, 108.0), 9.0),
    (pt(63.0, 116.0), pt(115.0, 104.0), 6.0),
];

/// The near leg, then the far one, which is most of a frame behind it.
const FORELEGS: [[Leg; 2]; 8] = [
    [leg(152.0, 140.0, 174.0, 150.0), leg(160.0, 124.0, 179.0, 133.0)],
    [leg(138.0, 172.0, 150.0, 197.0), leg(159.0, 152.0, 176.0, 169.0)],
    [leg(114.0, 174.0, 114.0, 197.0), leg(138.0, 174.0, 146.0, 197.0)],
    [leg(102.0, 168.0, 86.0, 185.0), leg(116.0, 174.0, 110.0, 197.0)],
    [leg(124.0, 154.0, 104.0, 162.0), leg(122.0, 166.0, 110.0, 184.0)],
    [leg(138.0, 148.0, 124.0, 166.0), leg(126.0, 156.0, 106.0, 164.0)],
    [leg(146.0, 138.0, 142.0, 161.0), leg(140.0, 148.0, 124.0, 164.0)],
    [leg(153.0, 126.0, 167.0, 144.0), leg(153.0, 132.0, 152.0, 154.0)],
];
const HIND_LEGS: [[Leg; 2]; 8] = [
    [leg(28.0, 148.0, 12.0, 162.0), leg(40.0, 160.0, 24.0, 178.0)],
    [leg(30.0, 136.0, 13.0, 146.0), leg(36.0, 148.0, 19.0, 162.0)],
    [leg(48.0, 144.0, 42.0, 166.0), leg(40.0, 140.0, 26.0, 157.0)],
    [leg(60.0, 152.0, 68.0, 173.0), leg(48.0, 150.0, 44.0, 172.0)],
    [leg(72.0, 160.0, 90.0, 176.0), leg(62.0, 162.0, 70.0, 184.0)],
    [leg(72.0, 174.0, 84.0, 197.0), leg(86.0, 168.0, 104.0, 187.0)],
    [leg(48.0, 174.0, 50.0, 197.0), leg(70.0, 174.0, 80.0, 197.0)],
    [leg(34.0, 164.0, 21.0, 185.0), leg(50.0, 173.0, 46.0, 197.0)],
];

pub fn draw(canvas: &mut Drawing, frame: usize) {
    let (hips, chest, arch) = TRUNK[frame];
    let late = |frames: f32| wave((frame as f32 - frames) / 8.0);
    let head = Head {
        at: pt(140.0, 74.0 + late(1.0) * 5.0),
        size: 0.86,
        tilt: late(1.5) * 4.0,
        yaw: 1.0,
        ears: [22.0 - late(2.0) * 8.0, -20.0 + late(2.0) * 8.0],
        look: pt(0.6, 0.0),

        ..Head::CALM
    };
    let tail = [
        pt(38.0, hips.y - 12.0),
        pt(30.0 + late(1.0) * 3.0, 72.0 - late(1.0) * 4.0),
        pt(34.0 + late(2.0) * 6.0, 42.0 - late(2.0) * 4.0),
        pt(13.0 + late(3.0) * 7.0, 20.0 - late(3.0) * 9.0),
    ];
    let (forelegs, hind_legs) = (FORELEGS[frame], HIND_LEGS[frame]);
    let scarf = 296.0 + late(2.0) * 12.0;
    figure::draw(canvas, &Pose { hips, chest, arch, head, forelegs, hind_legs, tail, scarf });
}
