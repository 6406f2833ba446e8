//! Finding and removing a rim in one cell: the edge pixels in which the art is mixed with the key.
//!
//! A rim is thin, and each of its pixels is a blend of the key and the art just inside it. The
//! pet's own colour is wider than that, and a coloured outline is no such blend.

use std::cmp::Reverse;

use image::RgbaImage;

use super::cells::SOLID;
use super::key::{Blend, Key, mix, rgb};

type Pixel = [u8; 4];

/// A pixel with less alpha than this counts as transparent.
const FAINTEST: u8 = 16;
/// How many pixels deep a rim is looked for.
pub const RIM_DEPTH: u8 = 2;
/// How deep it is cleaned, since resizing and lossy compression smear it inwards.
const SMEAR_DEPTH: u8 = 3;
/// How deep it is followed into a narrow gap, such as one between strands of hair.
const GAP_DEPTH: u8 = 8;
/// The least tint, over the art's own, that is plain to see, and the least that is worth removing.
const PLAIN_TINT: u8 = 32;
const SLIGHT_TINT: u8 = 8;
/// The least product of tint and alpha that shows on a desktop.
const SHOWS: u32 = 12 * 255;
/// The least tint for a patch at the very edge to be the art's own, rather than a smear.
const VIVID_TINT: u8 = 48;
/// The most tint that a dark outline has of its own.
const OUTLINE_TINT: u8 = 64;
/// A pixel that is more than this share of the key holds too little art to recover.
const ALL_KEY: f32 = 0.85;

/// A cell's pixels, with how far each is from transparency.
pub struct Silhouette<'a> {
    pub pixels: &'a [Pixel],
    /// It is 0 for a transparent pixel, and 1 for one beside it.
    pub depths: Vec<u8>,
    width: usize,
}

impl<'a> Silhouette<'a> {
    pub fn of(cell: &'a RgbaImage) -> Self {
        let (pixels, width) = (cell.as_raw().as_chunks::<4>().0, cell.width() as usize);
        let mut depths: Vec<u8> =
            pixels.iter().map(|pixel| if pixel[3] < FAINTEST { 0 } else { u8::MAX }).collect();
        // Carry the distances down and to the right, and then do the same with the cell turned over.
        for _ in 0..2 {
            for at in 0..depths.len() {
                if depths[at] > 1 {
                    let left = if at % width > 0 { depths[at - 1] } else { u8::MAX };
                    let above = if at >= width { depths[at - width] } else { u8::MAX };
                    depths[at] = depths[at].min(left.min(above).saturating_add(1));
                }
            }
            depths.reverse();
        }
        Self { pixels, depths, width }
    }

    /// The key whose rim this pixel belongs to, if any.
    pub fn rim_at(&self, at: usize) -> Option<Key> {
        if !(1..=RIM_DEPTH).contains(&self.depths[at]) {
            return None;
        }
        let pixel = self.pixels[at];
        let key = Key::ALL.into_iter().max_by_key(|key| key.tint(pixel))?;
        let shows = |tint: u8| tint >= PLAIN_TINT && u32::from(tint) * u32::from(pixel[3]) >= SHOWS;
        let is_rim = shows(key.tint(pixel))
            && self.blend(at, key, self.pixels).is_some()
            && shows(key.tint(pixel).saturating_sub(self.patch_tint(at, key)));
        is_rim.then_some(key)
    }

    /// Returns the cell's pixels with the key taken out of its edge. No pixel gains alpha, and art
    /// with hard edges keeps them.
    pub fn without_rim(&self, key: Key) -> Vec<Pixel> {
        let visible = || self.pixels.iter().filter(|pixel| pixel[3] > 0);
        let is_hard = visible().filter(|pixel| pixel[3] < 250).count() * 200 < visible().count();
        let mut cleaned = self.pixels.to_vec();
        // Work from the inside out, so that each pixel is compared with clean art.
        let mut edge = self.edge_and_gaps(key);
        edge.sort_by_key(|&(at, _)| Reverse(self.depths[at]));
        for (at, own_tint) in edge {
            let (pixel, depth) = (self.pixels[at], self.depths[at]);
            let excess = key.tint(pixel).saturating_sub(own_tint);
            let by_tint = match excess {
                ..SLIGHT_TINT => 0.0,
                _ => f32::from(excess) / f32::from(u8::MAX - own_tint),
            };
            // Orange mixed with green has little green tint, but it lies on the line between them.
            let may_hide_key = own_tint < PLAIN_TINT && (by_tint > 0.0 || depth <= 1);
            let blend = may_hide_key.then(|| self.blend(at, key, &cleaned)).flatten();
            let blend = blend.filter(|it| it.share > by_tint && it.error * 3.0 < it.shift);
            let share = blend.map_or(by_tint, |blend| blend.share);
            if share == 0.0 {
                continue;
            }
            if share > ALL_KEY || is_hard && share > 0.5 {
                cleaned[at] = [0; 4];
                continue;
            }
            let art = mix(key.colour(), rgb(pixel), 1.0 / (1.0 - share));
            // The less art a pixel holds, the noisier its recovered colour is.
            let art = blend.map_or(art, |blend| mix(art, blend.art, share));
            let [red, green, blue] = art.map(|channel| channel.round() as u8);
            let keeps_alpha = is_hard || depth > RIM_DEPTH && share < 0.5;
            let alpha = f32::from(pixel[3]) * if keeps_alpha { 1.0 } else { 1.0 - share };
            cleaned[at] = [red, green, blue, alpha.round() as u8];
        }
        cleaned
    }

    /// The pixels that may hold some of the key, each with the tint that the art has there.
    fn edge_and_gaps(&self, key: Key) -> Vec<(usize, u8)> {
        let with_tint = |at: usize| {
            let outline = self.around(at, 1).map(|near| self.outline_tint(near, key)).max();
            (at, self.patch_tint(at, key).max(outline.unwrap_or(0)))
        };
        let is_stained = |(at, own_tint): (usize, u8)| {
            key.tint(self.pixels[at]).saturating_sub(own_tint) >= PLAIN_TINT
        };
        let mut is_seen: Vec<_> = self.depths.iter().map(|&depth| depth <= SMEAR_DEPTH).collect();
        let edge = (0..self.pixels.len()).filter(|&at| is_seen[at] && self.pixels[at][3] > 0);
        let mut found: Vec<_> = edge.map(with_tint).collect();
        let mut stains: Vec<_> = found.iter().copied().filter(|&it| is_stained(it)).collect();
        while let Some((at, _)) = stains.pop() {
            for near in self.around(at, 1).filter(|&near| self.depths[near] <= GAP_DEPTH) {
                if !std::mem::replace(&mut is_seen[near], true) {
                    let stain = Some(with_tint(near)).filter(|&it| is_stained(it));
                    found.extend(stain);
                    stains.extend(stain);
                }
            }
        }
        found
    }

    /// The strongest tint nearby that fills a square of three by three, and so is the art's own.
    fn patch_tint(&self, at: usize, key: Key) -> u8 {
        let tint = |at: usize| if self.depths[at] == 0 { 0 } else { key.tint(self.pixels[at]) };
        let middles = self.around(at, 2).filter(|&middle| tint(middle) > 0);
        let patches = middles.filter_map(|middle| {
            let least = self.around(middle, 1).map(tint).min()?;
            (least >= VIVID_TINT || self.depths[middle] > RIM_DEPTH).then_some(least)
        });
        patches.max().unwrap_or(0)
    }

    /// The pixel's tint if it is in a dark outline that has the key's hue, such as plum. Else 0.
    fn outline_tint(&self, at: usize, key: Key) -> u8 {
        let pixel = self.pixels[at];
        let tint = key.tint(pixel);
        let is_outline = (2..=SMEAR_DEPTH).contains(&self.depths[at])
            && (SLIGHT_TINT..OUTLINE_TINT).contains(&tint)
            && pixel[..3].iter().all(|&channel| channel < 128)
            // A black outline that the key has stained is a blend of the two.
            && key.blend([0.0; 3], rgb(pixel)).error > 6.0 + f32::from(tint) / 4.0
            && self.blend(at, key, self.pixels).is_none();
        if is_outline { tint } else { 0 }
    }

    /// Explains a pixel as the key mixed with one of the deeper pixels of `art` near it, if it can.
    fn blend(&self, at: usize, key: Key, art: &[Pixel]) -> Option<Blend> {
        let is_inner = |&near: &usize| self.depths[near] > self.depths[at] && art[near][3] >= SOLID;
        let seen = rgb(self.pixels[at]);
        let blends =
            self.around(at, 2).filter(is_inner).map(|near| key.blend(rgb(art[near]), seen));
        let close = blends.filter(|it| it.share >= 0.1 && it.error <= (it.shift / 2.0).min(32.0));
        close.min_by(|a, b| a.error.total_cmp(&b.error))
    }

    /// The pixels in the square that reaches this far from a pixel, itself included.
    fn around(&self, at: usize, reach: usize) -> impl Iterator<Item = usize> + use<> {
        let (width, height) = (self.width, self.pixels.len() / self.width);
        let span = move |at: usize, end: usize| at.saturating_sub(reach)..end.min(at + reach + 1);
        span(at / width, height)
            .flat_map(move |y| span(at % width, width).map(move |x| y * width + x))
    }
}
