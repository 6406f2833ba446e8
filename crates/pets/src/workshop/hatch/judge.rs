//! Judging one strip as it arrives, before there is a whole pet to hatch.

use std::path::Path;

use image::RgbaImage;

use super::drawn::DrawnStrip;
use super::pose::StripPose;
use super::scale::{self, NormalizedPose};
use super::strip::Strip;
use super::{BadStrip, compose, folder, key, poses, shrink};

/// The least share of its colours that a strip has in common with its character. Real strips
/// share over 0.8, and those of another character up to 0.5.
const MIN_SHARED_COLOUR: f64 = 0.55;
/// Two runs face the same way if they agree this many times better than with one mirrored.
const SAME_WAY: f64 = 2.0;
/// How many levels of each channel are told apart when colours are compared.
const LEVELS: usize = 4;

/// What is wrong with one strip, and how its animation looks.
pub struct Judgement {
    /// The reasons to draw it again, as sentences for a user or an image model. None if it is good.
    pub faults: Vec<String>,
    /// The row's frames, each the size of a cell. None if `hatch` would refuse the strip.
    pub frames: Vec<RgbaImage>,
}

impl Judgement {
    /// Whether `hatch` takes the strip. It may still have faults, which `hatch` mends or names.
    pub fn is_usable(&self) -> bool {
        !self.frames.is_empty()
    }
}

/// Judges the picture in `file` as `strip`. `character` is the picture that it was drawn from, and
/// `opposite` is the accepted picture of [`Strip::opposite`], which shows if a run faces the wrong
/// way. Either is ignored if it can't be read.
pub fn judge(strip: Strip, file: &Path, character: &Path, opposite: Option<&Path>) -> Judgement {
    let refused = |fault| Judgement { faults: vec![fault], frames: Vec::new() };
    let drawn = match DrawnStrip::read(strip, file) {
        Ok(drawn) => drawn,
        Err(BadStrip::Miscounted(miscount)) => return refused(miscount.sentence()),
        Err(BadStrip::Unusable(problem)) => {
            return refused(format!("It can't be used: {}.", problem.cause));
        }
    };
    let mut faults: Vec<_> = drawn.flaws.iter().filter_map(|flaw| flaw.fault(strip)).collect();
    if character_in(character).is_some_and(|pose| !has_colours_of(&pose, &drawn.poses)) {
        faults.push("Its colours are not those of the character in the reference picture.".into());
    }
    let other_run = strip.opposite().zip(opposite).filter(|_| strip.is_run());
    let other_run = other_run.and_then(|(other, file)| DrawnStrip::read(other, file).ok());
    if other_run.is_some_and(|other| face_the_same_way(&drawn.poses, &other.poses)) {
        let side = strip.name().trim_start_matches("running-");
        faults.push(format!(
            "It faces the same way as the other run, and must run to the picture's {side}."
        ));
    }
    Judgement { faults, frames: compose::frames(&drawn) }
}

fn character_in(file: &Path) -> Option<StripPose> {
    let mut image = folder::decode(file).ok()?;
    shrink::to_working_size(&mut image.pixels);
    poses::whole(&key::cut_out(&image)?)
}

/// Whether some pose has much of the character's colours. Others may hide them behind a prop.
fn has_colours_of(character: &StripPose, poses: &[StripPose]) -> bool {
    let wanted = colour_shares(character);
    let shared =
        |pose| colour_shares(pose).iter().zip(&wanted).map(|(a, b)| a.min(*b)).sum::<f64>();
    poses.iter().any(|pose| shared(pose) >= MIN_SHARED_COLOUR)
}

/// The share of a pose that has each colour. A pixel is divided between the levels nearest to it,
/// so that a slight change of shade changes little.
fn colour_shares(pose: &StripPose) -> Vec<f64> {
    let mut shares = vec![0.0; LEVELS.pow(3)];
    for pixel in pose.pixels.iter().step_by(7).filter(|pixel| pixel[3] > 200) {
        let places = [0, 1, 2].map(|i| f64::from(pixel[i]) / 256.0 * (LEVELS - 1) as f64);
        for corner in 0..8 {
            let (mut index, mut weight) = (0, 1.0);
            for (i, place) in places.into_iter().enumerate() {
                let level = place as usize + ((corner >> i) & 1);
                index = index * LEVELS + level;
                weight *= 1.0 - (place - level as f64).abs();
            }
            shares[index] += weight;
        }
    }
    let total = shares.iter().sum::<f64>().max(1.0);
    shares.into_iter().map(|share| share / total).collect()
}

fn face_the_same_way(run: &[StripPose], other: &[StripPose]) -> bool {
    let (mut as_drawn, mut mirrored) = (0.0, 0.0);
    for (pose, other) in run.iter().zip(other).step_by(2) {
        let (pose, mut other) = (NormalizedPose::of(pose), other.clone());
        as_drawn += scale::agreement(&pose, &NormalizedPose::of(&other));
        other.mirror();
        mirrored += scale::agreement(&pose, &NormalizedPose::of(&other));
    }
    as_drawn > SAME_WAY * mirrored
}
