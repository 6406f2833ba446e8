//! What the puffin works with, and the scraps that float around it.

use super::collage::Collage;
use super::palette::{
    CORAL, DENIM, FLAME, GREEN, MINT, NAVY, NIGHT, ORANGE, RED, SEA, SKY, SPRING, STEEL, TEAL,
    WHITE, YELLOW,
};
use super::piece::{Piece, cut, oval, strip};
use crate::pipeline::geometry::pt;
use crate::pipeline::rig::Bone;

/// A typewriter that has fed its page up by `lines`. The origin is the middle of its base.
pub fn typewriter(collage: &mut Collage, at: Bone, lines: usize, pressed: usize) {
    // The machine leans away to the right, which leaves the keys within reach of a beak.
    let leaning = |piece: Piece| piece.warped(|p| at.point(pt(p.x - p.y * 0.3, p.y)));
    let carriage = at.moved(pt(17.0 - (lines % 3) as f32 * 2.0, -38.0)).scaled(0.86, 1.0);
    let page = carriage.moved(pt(7.0, -40.0 - lines as f32 * 2.0)).rotated(6.0);
    let top = cut("-21,0 22,-1").on(page);
    let sheet = top.through([21.0, -21.0].map(|x| carriage.point(pt(x, 0.0))));
    collage.lay(&sheet.warped(|p| p + pt(-3.0, -2.5)), SKY);
    collage.lay(&sheet, WHITE);
    let code = [(-15.0, 5.0, FLAME), (-9.0, 15.0, SEA), (-9.0, 7.0, DENIM), (-15.0, -3.0, FLAME)];
    for (line, (from, to, colour)) in code.into_iter().enumerate() {
        let y = 7.0 + line as f32 * 7.0;
        collage.paste(&strip(pt(from, y), pt(to, y), [3.6, 3.0]).on(page), colour);
    }
    collage.lay(&cut("-35,-6 35,-6 35,5 -35,5").on(carriage), YELLOW);
    collage.lay(&cut("-29,-5 29,-6 29,6 -29,6").on(carriage), NAVY);
    let case = "-27,-36 -12,-36 -7,-30 7,-30 12,-36 27,-36 32,-28 40,-4 37,0 -37,0 -40,-4 -32,-28";
    collage.lay(&leaning(cut(case)), MINT);
    collage.lay(&leaning(cut("-28,-25 28,-25 34,-5 -34,-5")), TEAL);
    for key in 0..10 {
        let (row, column) = ((key / 5) as f32, (key % 5) as f32 - 2.0);
        let centre = pt(column * (10.4 + row * 1.4), -20.0 + row * 9.0);
        let colour = if key == pressed { YELLOW } else { WHITE };
        collage.lay(&leaning(oval(centre, 3.9, 3.3, 7)), colour);
    }
}

/// A speech bubble with a question mark. The origin is its middle.
pub fn question(collage: &mut Collage, at: Bone) {
    let bubble = "-25,-14 -14,-27 6,-30 22,-21 28,-3 24,15 11,27 -2,28 -17,33 -15,22 -27,7";
    collage.lay(&cut(bubble).on(at), YELLOW);
    let hook =
        "-13,-11 -8,-19 2,-22 11,-18 14,-9 10,-1 4,3 4,8 -4,8 -4,-1 4,-7 5,-11 1,-14 -4,-12 -6,-7";
    collage.lay(&cut(hook).on(at), NAVY);
    collage.lay(&oval(pt(0.0, 16.5), 4.8, 4.8, 6).on(at), NAVY);
}

/// An envelope sealed with a tick. The origin is its middle.
pub fn letter(collage: &mut Collage, at: Bone) {
    let envelope = cut("-38,-26 38,-27 39,26 -38,27").on(at);
    collage.lay(&envelope, SPRING);
    collage.shade(&cut("-38,27 0,-6 39,26").on(at));
    collage.lay(&cut("-38,-26 38,-27 0,8").on(at), SPRING);
    collage.lay(&oval(pt(0.0, 1.0), 22.0, 22.0, 11).on(at), GREEN);
    collage.lay(&cut("-14,2 -9,-3 -4,3 9,-12 15,-7 -4,15").on(at), WHITE);
}

/// A little fish that hangs by its nose from the origin.
pub fn fish(collage: &mut Collage, at: Bone) {
    collage.lay(&cut("0,24 8,39 0,35 -8,39").on(at), SKY);
    collage.lay(&cut("0,-2 4.4,2 6.6,10 5.4,19 1.6,30 -1.6,30 -5.4,19 -6.6,10 -4.4,2").on(at), SKY);
    collage.paste(&cut("-6.4,11 0,13.4 6.4,11 5.4,19 1.6,30 -1.6,30 -5.4,19").on(at), SEA);
    collage.paste(&oval(pt(0.8, 6.0), 2.0, 2.0, 5).on(at), NIGHT);
}

/// The middle peak of a folded paper boat. The origin is the middle of the keel.
pub fn boat_peak(collage: &mut Collage, at: Bone) {
    collage.lay(&cut("-62,-26 -46,-92 -6,-20").on(at), CORAL);
    collage.shade(&cut("-44,-20 -46,-92 -6,-20").on(at));
}

/// The boat's near side.
pub fn boat_hull(collage: &mut Collage, at: Bone) {
    collage.lay(&cut("-80,-50 -10,-36 80,-52 54,0 -54,0").on(at), RED);
    collage.lay(&cut("-80,-50 -10,-36 -54,0").on(at), CORAL);
    collage.lay(&cut("80,-52 54,0 -10,-36").on(at), CORAL);
}

/// A red flag with a cross. The origin is the foot of its pole.
pub fn distress_flag(collage: &mut Collage, at: Bone, flutter: f32) {
    collage.lay(&strip(pt(0.0, 0.0), pt(0.0, -66.0), [4.0, 3.4]).on(at), ORANGE);
    let flag = at.moved(pt(-2.0, -44.0));
    let flown = |piece: Piece| piece.warped(|p| flag.point(pt(p.x, p.y + p.x * flutter * 0.08)));
    collage.lay(&flown(cut("0,-20 22,-22 46,-19 43,0 46,19 22,18 0,20")), RED);
    let cross = "10,-8 15,-13 22,-6 29,-13 34,-8 27,-1 34,6 29,11 22,4 15,11 10,6 17,-1";
    collage.lay(&flown(cut(cross)), WHITE);
}

/// Two strips of waves, which slide against each other. The origin is the middle of their base.
pub fn sea(collage: &mut Collage, at: Bone, swell: f32) {
    let crests = "-78,0 -82,-10 -76,-20 -67,-13 -56,-13 -46,-22 -37,-14 -25,-13 -15,-22 -6,-14 \
        6,-13 16,-22 25,-14 37,-13 47,-22 56,-14 67,-13 76,-21 82,-10 78,0";
    collage.lay(&cut(crests).on(at.moved(pt(swell * 3.0, -5.0))), SKY);
    collage.lay(&cut(crests).on(at.moved(pt(swell * -4.0, 0.0)).scaled(0.86, 0.72)), SEA);
}

/// The origin is the middle of the cloud.
pub fn rain_cloud(collage: &mut Collage, at: Bone, frame: usize) {
    for (x, delay) in [(10.0, 2), (25.0, 0)] {
        let fall = ((frame + delay) % 4) as f32;
        drop(collage, at.moved(pt(x + fall, 14.0 + fall * 8.0)).sized(0.7));
    }
    collage.lay(&cut("-4,6 -2,-10 8,-17 19,-14 24,-6 32,-3 35,5 29,11").on(at), DENIM);
    let front = "-27,12 -33,5 -30,-3 -22,-6 -17,-15 -6,-18 4,-13 8,-5 17,-3 21,6 16,13";
    collage.lay(&cut(front).on(at), STEEL);
}

pub fn drop(collage: &mut Collage, at: Bone) {
    collage.lay(&cut("0,-9 5,0 5,4 2,7 -2,7 -5,4 -5,0").on(at), SKY);
}

pub fn star(collage: &mut Collage, at: Bone) {
    collage.lay(&cut("0,-11 3,-3 10,0 3,3 0,11 -3,3 -10,0 -3,-3").on(at), YELLOW);
}
