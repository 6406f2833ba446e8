//! Whole sheets and their cells, in straight RGBA.

use std::borrow::Cow;

use deskimp_core::model::geometry::{Rect, Size};
use image::{RgbaImage, imageops};

use crate::pet::codec;
use crate::pet::grid::Grid;

/// The cell of a v2 sheet that holds the pose that looks straight ahead.
pub const NEUTRAL_CELL: usize = 6;

/// Copies one cell out of a sheet.
pub fn cell(sheet: &RgbaImage, grid: Grid, index: usize) -> RgbaImage {
    let Rect { x, y, width, height } = grid.cell_rect(index);
    imageops::crop_imm(sheet, x as u32, y as u32, width as u32, height as u32).to_image()
}

/// The box around the pixels that have at least this alpha.
pub fn bounds(image: &RgbaImage, min_alpha: u8) -> Option<Rect> {
    let is_drawn = |pixel: &[u8; 4]| pixel[3] >= min_alpha;
    let lines = image.as_raw().as_chunks().0.chunks_exact(image.width().max(1) as usize);
    let spans = lines.zip(0..).filter_map(|(line, y)| {
        let (left, right) = (line.iter().position(is_drawn)?, line.iter().rposition(is_drawn)?);
        Some(Rect::from_edges(left as i32, y, right as i32 + 1, y + 1))
    });
    spans.reduce(Rect::union)
}

/// Whether a pixel is fully transparent but has a colour.
pub fn hides_colour(pixel: [u8; 4]) -> bool {
    pixel[3] == 0 && pixel != [0; 4]
}

pub fn clear_hidden_colour(image: &mut RgbaImage) {
    let hiding = image.as_chunks_mut().0.iter_mut().filter(|pixel| hides_colour(**pixel));
    hiding.for_each(|pixel| *pixel = [0; 4]);
}

/// Refuses a sheet that would not fit in memory beside the encoder's copy of it and the result.
pub fn allow_encoding(size: Size) -> Result<(), String> {
    const MAX_MEGAPIXELS: usize = 32;
    if size.area() <= MAX_MEGAPIXELS * 1_000_000 {
        return Ok(());
    }
    Err(format!("its sheet is over {MAX_MEGAPIXELS} million pixels, too large to save again"))
}

/// Encodes a lossless WebP, clearing any colour hidden under transparent pixels.
pub fn encode_webp(image: &RgbaImage) -> Vec<u8> {
    codec::encode_webp(&without_hidden_colour(image))
}

/// Encodes a PNG, clearing any colour hidden under transparent pixels.
pub fn encode_png(image: &RgbaImage) -> Vec<u8> {
    codec::encode_png(&without_hidden_colour(image))
}

fn without_hidden_colour(image: &RgbaImage) -> Cow<'_, RgbaImage> {
    let mut clean = Cow::Borrowed(image);
    if image.pixels().any(|pixel| hides_colour(pixel.0)) {
        clear_hidden_colour(clean.to_mut());
    }
    clean
}
