//! Finding the idle frame in which the pet blinks.
//!
//! An open eye has upright edges, at the sides of its pupil and its highlight. A closed one is a level
//! line. So the blink is the frame with the least contrast from left to right where a face usually is.
//! In a row with no blink this finds some other idle frame, which does no harm.

use crate::model::sprite::{Pixel, Sprite};
use crate::pet::frames::Frames;
use crate::pet::row::Row;

const MAX_CELLS: usize = 16;
/// The middle of the face, and how far it reaches from there, as fractions of the pet's height.
const FACE_DOWN: (f32, f32) = (0.42, 0.3);
/// The same, as fractions of its width.
const FACE_ACROSS: (f32, f32) = (0.5, 0.42);
/// The outline, which has fainter pixels beside it, changes with the pose and is left out.
const SOLID: u8 = 200;
/// A clear blink has less than this share of the median frame's contrast.
const CLEAR_BLINK: f32 = 0.8;

/// The idle cell whose eyes look the most closed.
#[derive(Debug, Clone, Copy)]
pub struct ShutEyes {
    pub cell: usize,
    /// Whether it stands out from the other cells.
    pub is_clear: bool,
}

pub fn find_shut(frames: &Frames) -> Option<ShutEyes> {
    let mut cells: Vec<_> = frames.animations[Row::Idle].frames.iter().map(|it| it.cell).collect();
    cells.sort_unstable();
    cells.dedup();
    let score = |cell| Some((upright_contrast(frames.cell(cell)?), cell));
    let mut scores: Vec<_> = cells.into_iter().take(MAX_CELLS).filter_map(score).collect();
    scores.sort_by(|a, b| a.0.total_cmp(&b.0));
    let &(least, cell) = scores.first()?;
    Some(ShutEyes { cell, is_clear: least < scores[scores.len() / 2].0 * CLEAR_BLINK })
}

fn upright_contrast(sprite: &Sprite) -> f32 {
    let content = sprite.content();
    let weight = |index: usize, length: i32, (middle, reach): (f32, f32)| {
        (1.0 - ((index as f32 / length as f32 - middle) / reach).powi(2)).max(0.0)
    };
    let brightness = |pixel: Pixel| f32::from(pixel[0]) + f32::from(pixel[1]) + f32::from(pixel[2]);
    let mut sum = 0.0;
    for (y, row) in sprite.content_pixels().chunks_exact(content.width as usize).enumerate() {
        let down = weight(y, content.height, FACE_DOWN);
        if down == 0.0 {
            continue;
        }
        for (x, pair) in row.windows(2).enumerate() {
            if pair[0][3] > SOLID && pair[1][3] > SOLID {
                let step = brightness(pair[0]) - brightness(pair[1]);
                sum += down * weight(x, content.width, FACE_ACROSS) * step * step;
            }
        }
    }
    sum
}
