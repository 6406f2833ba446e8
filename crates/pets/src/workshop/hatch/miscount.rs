//! Showing what was found in a strip that has the wrong number of poses.

use std::fmt;
use std::path::{Path, PathBuf};

use deskimp_core::model::geometry::Rect;
use image::{Rgba, RgbaImage};

use super::pose::StripPose;
use super::strip::Strip;
use crate::workshop::output::{OutputWriter, OverwritePolicy, OverwriteRefused};
use crate::workshop::sheet;

pub const PICTURE_PREFIX: &str = "found-in-";
const MAX_LISTED: usize = 16;
/// The digits' shapes, three squares wide and five tall. Each octal digit is one line.
const DIGITS: [u16; 10] =
    [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717];

/// The error when a strip has the wrong number of poses.
#[derive(Debug, thiserror::Error)]
pub struct Miscount {
    pub file: PathBuf,
    /// The bounds of the poses found, in reading order, in the strip's pixels.
    pub found: Vec<Rect>,
    /// The strip as a PNG, with a numbered box around each pose.
    pub picture: Vec<u8>,
    strip: Strip,
}

impl Miscount {
    /// `image` is the strip, made `shrunk_by` times smaller than it is in its file.
    pub(super) fn new(
        file: &Path,
        strip: Strip,
        mut image: RgbaImage,
        shrunk_by: i32,
        poses: &[StripPose],
    ) -> Self {
        let mut found = Vec::new();
        for (number, pose) in (1..).zip(poses) {
            mark(&mut image, pose.bounds, number);
            let Rect { x, y, width, height } = pose.bounds;
            let [x, y, width, height] = [x, y, width, height].map(|length| length * shrunk_by);
            found.push(Rect { x, y, width, height });
        }
        Self { file: file.to_owned(), found, picture: sheet::encode_png(&image), strip }
    }

    /// The fault as a sentence, without the file's name.
    pub(super) fn sentence(&self) -> String {
        let (needed, count) = (self.strip.pose_count(), self.found.len());
        format!("It has {count} separate poses, and needs exactly {needed}.")
    }

    /// Saves the picture beside the strip, under a name that no file of the user's has.
    pub fn save_picture(&self, output: &OutputWriter) -> anyhow::Result<PathBuf> {
        let folder = self.file.parent().unwrap_or(&self.file);
        let mut copy = 1;
        loop {
            let suffix = if copy == 1 { String::new() } else { format!("-{copy}") };
            let name = format!("{PICTURE_PREFIX}{}{suffix}.png", self.strip.name());
            match output.write(folder, &[(&name, &self.picture)], OverwritePolicy::Refuse("")) {
                Err(error) if error.is::<OverwriteRefused>() => copy += 1,
                written => return written.map(|_| folder.join(name)),
            }
        }
    }
}

impl fmt::Display for Miscount {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (name, needed, count) = (self.strip.name(), self.strip.pose_count(), self.found.len());
        let remedy =
            if count < needed { "with clear space between them" } else { "and nothing else" };
        let file = self.file.display();
        write!(
            f,
            "{file}: {name} needs {needed} poses, and it has {count}; ask for exactly {needed}, {remedy}"
        )?;
        for (number, Rect { x, y, width, height }) in (1..).zip(&self.found).take(MAX_LISTED) {
            write!(f, "\n  {number}: {width}×{height} at {x}, {y}")?;
        }
        Ok(())
    }
}

/// Draws a numbered box around a pose, in white on black so that it shows on any background.
fn mark(image: &mut RgbaImage, area: Rect, number: usize) {
    let pen = (area.height / 100).clamp(1, 8);
    let whole = Rect::new(0, 0, image.width() as i32, image.height() as i32);
    let mut fill = |area: Rect, shade: u8| {
        let Some(area) = area.intersection(whole) else { return };
        for (x, y) in
            (area.y..area.bottom()).flat_map(|y| (area.x..area.right()).map(move |x| (x, y)))
        {
            image[(x as u32, y as u32)] = Rgba([shade, shade, shade, 255]);
        }
    };
    for (frame, shade) in [(area.grown(2 * pen), 0), (area.grown(pen), 255)] {
        fill(Rect { height: pen, ..frame }, shade);
        fill(Rect { width: pen, ..frame }, shade);
        fill(Rect { y: frame.bottom() - pen, height: pen, ..frame }, shade);
        fill(Rect { x: frame.right() - pen, width: pen, ..frame }, shade);
    }
    let square = 2 * pen;
    for (place, digit) in (0..).zip(number.to_string().bytes()) {
        let left = area.x + place * 4 * square;
        fill(Rect::new(left, area.y, 5 * square, 7 * square), 0);
        for bit in (0..15).filter(|bit| (DIGITS[usize::from(digit - b'0')] >> (14 - bit)) & 1 == 1)
        {
            fill(
                Rect::new(
                    left + (1 + bit % 3) * square,
                    area.y + (1 + bit / 3) * square,
                    square,
                    square,
                ),
                255,
            );
        }
    }
}
