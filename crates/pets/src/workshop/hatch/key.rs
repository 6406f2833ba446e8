//! Finding a strip's background colour, and removing it without leaving a fringe.

use std::array::from_fn;
use std::collections::HashSet;

use deskimp_core::model::sprite::{CLEAR, Pixel, premultiplied};
use image::RgbaImage;

use crate::workshop::check::key::{Rgb, mix, rgb};

/// The side of the squares in which the background's colour is measured, to follow gradients.
const BLOCK: usize = 16;
/// How many pixels deep smoothing and JPEG carry the background into the art.
const BAND: u8 = 4;
const SOLID: u8 = u8::MAX;
/// Alpha below this is haze that a background remover left behind, and is cleared.
const HAZE: u8 = 10;
/// The strongest tint that sharpening leaves inside an edge. A stronger one is the art's own.
const HALO: f32 = 40.0;
const LARGEST_PALETTE: usize = 64;

/// A strip with its background removed.
pub struct Cutout {
    pub width: usize,
    /// The pixels, premultiplied.
    pub pixels: Vec<Pixel>,
    pub is_pixel_art: bool,
}

/// Removes a strip's background. Returns `None` if it is neither transparent nor one vivid colour.
pub fn cut_out(image: &RgbaImage) -> Option<Cutout> {
    let (width, source) = (image.width() as usize, image.as_raw().as_chunks::<4>().0);
    let is_pixel_art = has_small_palette(source);
    let border: Vec<Pixel> = border(width, source.len()).map(|at| source[at]).collect();
    let pixels = if border.iter().filter(|pixel| pixel[3] < HAZE).count() * 2 > border.len() {
        source.iter().map(|&p| if p[3] < HAZE { CLEAR } else { premultiplied(p) }).collect()
    } else {
        KeyBackground::find(source, width, &border)?.remove(is_pixel_art)
    };
    Some(Cutout { width, pixels, is_pixel_art })
}

/// Whether a picture looks like pixel art: it has few colours and no partial transparency.
pub fn has_small_palette(pixels: &[Pixel]) -> bool {
    let mut palette = HashSet::new();
    pixels.chunk_by(|a, b| a == b).map(|run| run[0]).filter(|pixel| pixel[3] > 0).all(|pixel| {
        palette.insert(pixel);
        pixel[3] == 255 && palette.len() <= LARGEST_PALETTE
    })
}

/// The indices of the pixels near the picture's edge. They are a little way in, since some exports
/// draw a line around the picture.
fn border(width: usize, count: usize) -> impl Iterator<Item = usize> {
    let height = count / width;
    let inset = width.min(height) / 100;
    let across = (0..width).flat_map(move |x| [inset, height - 1 - inset].map(|y| y * width + x));
    across.chain((0..height).flat_map(move |y| [inset, width - 1 - inset].map(|x| y * width + x)))
}

/// A strip's background. Its colour, such as pure green, is called the key.
struct KeyBackground<'a> {
    source: &'a [Pixel],
    width: usize,
    /// The channels that are bright in the key: green for green, red and blue for magenta.
    bright: [bool; 3],
    /// How far noise takes a background pixel from its block's colour.
    tolerance: f32,
    blocks: Vec<Rgb>,
}

impl<'a> KeyBackground<'a> {
    /// Detects the background from the pixels near the edge. `None` if they are not one vivid
    /// colour.
    fn find(source: &'a [Pixel], width: usize, border: &[Pixel]) -> Option<Self> {
        let key = median_colour(border.iter().copied());
        let middle =
            (key.into_iter().fold(0.0, f32::max) + key.into_iter().fold(255.0, f32::min)) / 2.0;
        let bright = key.map(|channel| channel > middle);
        let mut found = Self { source, width, bright, tolerance: 0.0, blocks: Vec::new() };
        let alike = border.iter().filter(|&&pixel| distance(rgb(pixel), key) < 80.0).count();
        if !bright.contains(&true) || found.tint(key) < 40.0 || alike * 2 < border.len() {
            return None;
        }
        found.blocks = found.follow_gradient(key);
        let mut noise: Vec<f32> = self::border(width, source.len())
            .map(|at| distance(rgb(source[at]), found.key_at(at)))
            .collect();
        noise.sort_by(f32::total_cmp);
        found.tolerance = (20.0 + 3.0 * noise[noise.len() / 2]).min(48.0);
        Some(found)
    }

    /// Finds the background's colour in each block. It spreads from the blocks that match the key
    /// to similar neighbours, and blocks under the art take a neighbour's colour.
    fn follow_gradient(&self, key: Rgb) -> Vec<Rgb> {
        let (columns, height) = (self.width.div_ceil(BLOCK), self.source.len() / self.width);
        let count = columns * height.div_ceil(BLOCK);
        let own_colour = |block: usize| {
            let (left, top) = (block % columns * BLOCK, block / columns * BLOCK);
            let xs = (left..self.width.min(left + BLOCK)).step_by(4);
            let ys = (top..height.min(top + BLOCK)).step_by(4);
            median_colour(ys.flat_map(|y| xs.clone().map(move |x| self.source[y * self.width + x])))
        };
        let own: Vec<Rgb> = (0..count).map(own_colour).collect();
        let mut known: Vec<_> =
            own.iter().map(|&c| (distance(c, key) < 12.0).then_some(c)).collect();
        let mut queue: Vec<usize> = (0..count).filter(|&block| known[block].is_some()).collect();
        for is_under_art in [false, true] {
            let mut next = 0;
            while let Some(&block) = queue.get(next) {
                next += 1;
                let here = known[block].unwrap_or(key);
                for beside in around(block, columns, count) {
                    if known[beside].is_none()
                        && (is_under_art || distance(own[beside], here) < 12.0)
                    {
                        known[beside] = Some(if is_under_art { here } else { own[beside] });
                        queue.push(beside);
                    }
                }
            }
        }
        known.into_iter().map(|block| block.unwrap_or(key)).collect()
    }

    /// The background's colour at a pixel.
    fn key_at(&self, at: usize) -> Rgb {
        self.blocks[at / self.width / BLOCK * self.width.div_ceil(BLOCK) + at % self.width / BLOCK]
    }

    /// How much of the key's hue a colour has. Greys have none.
    fn tint(&self, colour: Rgb) -> f32 {
        let (mut least_bright, mut most_dim) = (f32::MAX, f32::MIN);
        for (channel, is_bright) in colour.into_iter().zip(self.bright) {
            if is_bright {
                least_bright = least_bright.min(channel);
            } else {
                most_dim = most_dim.max(channel);
            }
        }
        least_bright - most_dim
    }

    /// How much of the hue opposite the key's a colour has: green for magenta, and the reverse.
    fn opposite_tint(&self, colour: Rgb) -> f32 {
        self.tint(colour.map(|channel| -channel))
    }

    /// Returns the strip's premultiplied pixels with the background made transparent.
    fn remove(&self, is_pixel_art: bool) -> Vec<Pixel> {
        let count = self.source.len();
        let is_key = |at| distance(rgb(self.source[at]), self.key_at(at)) < self.tolerance;
        let mut depth: Vec<u8> = (0..count).map(|at| if is_key(at) { 0 } else { SOLID }).collect();
        let layers = if is_pixel_art { Vec::new() } else { self.peel(&mut depth) };
        let kept = |(&[r, g, b, _], &depth): (&Pixel, &u8)| {
            if depth == 0 { CLEAR } else { [r, g, b, 255] }
        };
        let mut pixels: Vec<Pixel> = self.source.iter().zip(&depth).map(kept).collect();
        // Work from the inside out, so that each pixel can be compared with clean art beside it.
        for &at in layers.iter().rev().flatten() {
            let mut sum = [0.0; 4];
            for inner in around(at, self.width, count).filter(|&inner| depth[inner] > depth[at]) {
                sum = from_fn(|i| sum[i] + f32::from(pixels[inner][i]));
            }
            let inner = (sum[3] > 64.0).then(|| from_fn(|i| sum[i] * 255.0 / sum[3]));
            pixels[at] = self.unmix(at, inner, depth[at]);
        }
        pixels
    }

    /// Marks shadows and smudges as background, and returns the art's outer layers of pixels.
    fn peel(&self, depth: &mut [u8]) -> Vec<Vec<usize>> {
        let (width, count) = (self.width, depth.len());
        let mut reached: Vec<usize> = (0..count)
            .filter(|&at| {
                depth[at] != 0 && around(at, width, count).any(|beside| depth[beside] == 0)
            })
            .collect();
        // Also start from thin gaps, since a gap of a pixel or two never shows the pure key colour.
        reached.extend((0..count).filter(|&at| depth[at] != 0 && self.is_crack(at, 0.5, depth)));
        let mut edge = Vec::new();
        while let Some(at) = reached.pop() {
            if depth[at] == SOLID && (self.is_tinted(at, 0.8) || self.is_shadow(at)) {
                depth[at] = 0;
                reached.extend(around(at, width, count));
            } else if depth[at] == SOLID {
                depth[at] = 1;
                edge.push(at);
                let beside = around(at, width, count).filter(|&beside| depth[beside] == SOLID);
                reached.extend(beside.filter(|&beside| self.is_crack(beside, 0.15, depth)));
            }
        }
        let mut layers = vec![edge];
        for level in 2..=BAND {
            let mut layer = Vec::new();
            for at in layers.last().into_iter().flatten().flat_map(|&at| around(at, width, count)) {
                if depth[at] == SOLID {
                    depth[at] = level;
                    layer.push(at);
                }
            }
            layers.push(layer);
        }
        layers
    }

    /// Whether a pixel has more than this share of the background's hue.
    fn is_tinted(&self, at: usize, share: f32) -> bool {
        let tint = self.tint(rgb(self.source[at]));
        tint > 0.0 && tint > share * self.tint(self.key_at(at))
    }

    /// Whether a pixel is in a patch of darkened background. The rim of a black outline has the
    /// same colour, but is too thin to count.
    fn is_shadow(&self, at: usize) -> bool {
        let is_shade = |at: usize| {
            let (seen, key) = (rgb(self.source[at]), self.key_at(at));
            let light = self.tint(seen) / self.tint(key);
            light > 0.4 && distance(seen, key.map(|channel| channel * light)) < 24.0
        };
        is_shade(at) && self.is_in_patch(at, |at| is_shade(at) && !self.is_tinted(at, 0.95))
    }

    /// Whether this is background seen through a thin gap, rather than a patch of the art's own.
    fn is_crack(&self, at: usize, share: f32, depth: &[u8]) -> bool {
        self.is_tinted(at, share)
            && !self.is_in_patch(at, |at| depth[at] != 0 && self.is_tinted(at, share))
    }

    /// Whether this pixel is in some five-by-five square whose sampled pixels all pass
    /// `is_of_kind`.
    fn is_in_patch(&self, at: usize, is_of_kind: impl Fn(usize) -> bool) -> bool {
        let square = |at: usize| {
            let rows = [at.wrapping_sub(2 * self.width), at, at + 2 * self.width];
            rows.into_iter().flat_map(|at| [at.wrapping_sub(2), at, at.wrapping_add(2)])
        };
        let fits = |at: usize| at < self.source.len() && is_of_kind(at);
        square(at).any(|middle| fits(middle) && square(middle).all(fits))
    }

    /// Splits an edge pixel into art and background. `inner` is the art just inside it.
    fn unmix(&self, at: usize, inner: Option<Rgb>, depth: u8) -> Pixel {
        let (seen, key) = (rgb(self.source[at]), self.key_at(at));
        let own_tint = inner.map_or(0.0, |inner| self.tint(inner).max(0.0));
        let share = (self.tint(seen) - own_tint) / (self.tint(key) - own_tint).max(40.0);
        let mut alpha = 1.0 - share.clamp(0.0, 1.0);
        // Red mixed with green shows no green tint, but it does lie on the line between the two.
        if let Some(inner) = inner {
            let (step, span) = (from_fn(|i| seen[i] - key[i]), from_fn(|i| inner[i] - key[i]));
            let along = (product(step, span) / product(span, span).max(1.0)).clamp(0.0, 1.0);
            if distance(seen, mix(key, inner, along)) < 60.0 {
                alpha = along;
            }
        }
        if alpha < 0.15 && depth == 1 {
            return CLEAR;
        }
        let mut art = mix(key, seen, 1.0 / alpha.max(0.15)).map(|c| c.clamp(0.0, 255.0));
        // The less art a pixel holds, the noisier its unmixed colour is, so lean on the inner
        // colour.
        art = inner.map_or(art, |inner| mix(inner, art, alpha.powi(3)));
        let spill = (self.tint(art) - own_tint).max(0.0);
        // Pale art is too bright for its share, so too much key comes out and leaves the opposite
        // hue. Sharpening draws a halo of that hue too. An edge keeps only as much as the art has.
        let own = inner.map_or(0.0, |inner| self.opposite_tint(inner));
        let shown = self.opposite_tint(seen);
        let allowed = own.max(if shown > HALO { shown } else { 0.0 });
        let overshoot = (self.opposite_tint(art) - allowed).max(0.0);
        let [r, g, b] =
            from_fn(|i| (art[i] - if self.bright[i] { spill } else { overshoot }).round() as u8);
        // Deeper in, the tint is colour that JPEG smeared, and the art is solid.
        let is_solid = depth > 2 && alpha > 0.6 || alpha > 0.92;
        premultiplied([r, g, b, if is_solid { 255 } else { (alpha * 255.0) as u8 }])
    }
}

/// The indices of a pixel's four neighbours, without those past an edge.
fn around(at: usize, width: usize, count: usize) -> impl Iterator<Item = usize> {
    let x = at % width;
    let (left, right) =
        (if x > 0 { at - 1 } else { count }, if x + 1 < width { at + 1 } else { count });
    [left, right, at.wrapping_sub(width), at + width].into_iter().filter(move |&at| at < count)
}

fn median_colour(pixels: impl Iterator<Item = Pixel>) -> Rgb {
    let mut pixels: Vec<Pixel> = pixels.collect();
    let middle = pixels.len() / 2;
    from_fn(|i| pixels.select_nth_unstable_by_key(middle, |pixel| pixel[i]).1[i].into())
}

fn distance(a: Rgb, b: Rgb) -> f32 {
    let (red, green, blue) = (a[0] - b[0], a[1] - b[1], a[2] - b[2]);
    (red * red + green * green + blue * blue).sqrt()
}

/// A dot product that gives extra weight to brightness, which JPEG keeps sharper than colour.
fn product(a: Rgb, b: Rgb) -> f32 {
    let brightness = |[red, green, blue]: Rgb| 0.3 * red + 0.59 * green + 0.11 * blue;
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + 12.0 * brightness(a) * brightness(b)
}
