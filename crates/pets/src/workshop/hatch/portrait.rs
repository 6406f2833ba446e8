//! The character alone on a clear background, to show to the user or to an image model.

use std::path::Path;

use anyhow::Context;
use deskimp_core::model::geometry::Size;
use deskimp_core::model::sprite::straight;
use fast_image_resize::ResizeAlg;
use image::RgbaImage;

use super::drawn::DrawnStrip;
use super::pose::{SHARP, StripPose};
use super::strip::Strip;
use super::{compose, folder, key, poses, shrink, standard_sheet};
use crate::pet::Problem;
use crate::pet::grid::Grid;
use crate::workshop::{PetSource, sheet};

/// The share of the portrait's width and height that the character may fill.
const FILL: f64 = 0.94;

/// Checks that the file is a picture that can be decoded.
pub fn verify(file: &Path) -> Result<(), Problem> {
    folder::decode(file).map(drop)
}

/// The character in a picture of it alone. A background that can't be removed stays.
pub fn of_picture(file: &Path, size: Size) -> Option<RgbaImage> {
    let mut image = folder::decode(file).ok()?;
    shrink::to_working_size(&mut image.pixels);
    let cut = key::cut_out(&image).and_then(|cutout| poses::whole(&cutout));
    Some(draw(&cut.or_else(|| compose::pose_in(&image, 1))?, size, false))
}

/// The first pose of a strip, if the strip can be used.
pub fn of_strip(strip: Strip, file: &Path, size: Size) -> Option<RgbaImage> {
    let drawn = DrawnStrip::read(strip, file).ok()?;
    Some(draw(&drawn.poses[0], size, drawn.is_pixel_art))
}

/// A pet's first idle frame. It fails if new rows can't be added to that pet.
pub fn of_pet(pet: &PetSource, size: Size) -> anyhow::Result<RgbaImage> {
    pet.manifest_to_edit()?;
    let cell = sheet::cell(&standard_sheet(pet)?, Grid::V2, 0);
    let pose = compose::pose_in(&cell, 32)
        .with_context(|| format!("the first idle frame of {:?} is blank", pet.name))?;
    Ok(draw(&pose, size, key::has_small_palette(&pose.pixels)))
}

fn draw(pose: &StripPose, size: Size, is_pixel_art: bool) -> RgbaImage {
    let [width, height] = [size.width, size.height].map(f64::from);
    let [x, y, across, down] =
        [pose.bounds.x, pose.bounds.y, pose.bounds.width, pose.bounds.height].map(f64::from);
    let scale = FILL * (width / across).min(height / down);
    let filter = if is_pixel_art { ResizeAlg::Nearest } else { SHARP };
    let (from, to) = ([x + across / 2.0, y + down / 2.0], [width / 2.0, height / 2.0]);
    let pixels = pose.draw(size, scale, from, to, filter);
    let bytes = pixels.into_iter().map(straight).collect::<Vec<_>>().into_flattened();
    RgbaImage::from_raw(size.width as u32, size.height as u32, bytes).expect("it has that size")
}
