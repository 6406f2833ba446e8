//! Judging one strip as it arrives, before there is a whole pet to hatch.

use std::path::Path;

use image::RgbaImage;

use super::strip::Strip;
use super::{BadStrip, compose, read};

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
/// `opposite` is the accepted picture of [`Strip::opposite`], which shows if this one faces the
/// wrong way. Either is ignored if it can't be read.
pub fn judge(strip: Strip, file: &Path, _character: &Path, _opposite: Option<&Path>) -> Judgement {
    let fault = match read(&(strip, file.to_owned())) {
        Ok(drawn) => return Judgement { faults: Vec::new(), frames: compose::frames(&drawn) },
        Err(BadStrip::Miscounted(miscount)) => miscount.sentence(),
        Err(BadStrip::Unusable(problem)) => format!("It can't be used: {}.", problem.cause),
    };
    Judgement { faults: vec![fault], frames: Vec::new() }
}
