//! Undoing the damage of mirroring a strip slot by slot.
//!
//! OpenAI's hatch-pet skill makes running-left by dividing running-right into equal slots, and
//! mirroring each in its place. A pose that reached over the side of its slot is then cut flat, and
//! the missing part lies beside another pose. With the slots in reverse order, the parts meet again.

use std::ops::Range;

use deskimp_core::model::sprite::Pixel;
use image::{RgbaImage, imageops};

use super::key::Cutout;

/// The fewest lines of pixels that must meet again, so that chance is ruled out.
const MIN_JOINS: usize = 8;

/// The columns of each of `count` slots, rounded as the skill's Python rounds them.
fn slots(width: usize, count: usize) -> Vec<Range<usize>> {
    let side = |at: usize| (at as f64 * width as f64 / count as f64).round_ties_even() as usize;
    (0..count).map(|at| side(at)..side(at + 1)).filter(|slot| !slot.is_empty()).collect()
}

/// Whether the art carries on from slot to slot much better when their order is reversed.
pub fn are_mirrored(cutout: &Cutout, count: usize) -> bool {
    let carries_on = |a: Pixel, b: Pixel| {
        a[3].min(b[3]) > 128 && (0..3).all(|channel| a[channel].abs_diff(b[channel]) < 64)
    };
    let joins = |left: &Range<usize>, right: &Range<usize>| {
        let lines = cutout.pixels.chunks(cutout.width);
        lines.filter(|line| carries_on(line[left.end - 1], line[right.start])).count()
    };
    let (mut as_it_is, mut reversed) = (0, 0);
    for pair in slots(cutout.width, count).windows(2) {
        as_it_is += joins(&pair[0], &pair[1]);
        reversed += joins(&pair[1], &pair[0]);
    }
    reversed >= MIN_JOINS && reversed > 2 * as_it_is
}

/// The strip with its slots in reverse order.
pub fn reversed(strip: &RgbaImage, count: usize) -> RgbaImage {
    let (width, height) = strip.dimensions();
    let mut reversed = RgbaImage::new(width, height);
    for slot in slots(width as usize, count) {
        let art = imageops::crop_imm(strip, slot.start as u32, 0, slot.len() as u32, height);
        imageops::replace(&mut reversed, &*art, i64::from(width) - slot.end as i64, 0);
    }
    reversed
}
