//! The pixels of a quad that has a transform. Drawing and clicks both use them, so they agree.
//!
//! `shaders/quad.wgsl` does the same arithmetic; change the two together.

use super::geometry::{Point, Rect};
use super::scene::{Filter, Quad};
use super::sprite::{CLEAR, Pixel};

/// Places in the sprite are counted in this many parts of a texel.
const TEXEL: i64 = 1 << 20;
/// The weight that stands for 1.
const WHOLE: i64 = 256;

/// Turns a place in the window into a place in the sprite, in texels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mapping {
    /// For the window's top left corner.
    pub origin: [f32; 2],
    /// The step for one pixel to the right.
    pub right: [f32; 2],
    /// The step for one pixel down.
    pub down: [f32; 2],
    /// How much steeper than bilinear the step between texels is, along each of the sprite's axes.
    pub sharpness: [f32; 2],
}

impl Mapping {
    pub fn of(quad: &Quad) -> Self {
        let (target, size, transform) = (quad.target, quad.sprite.size(), quad.transform);
        let pixels_per_texel = [
            target.width as f32 * transform.stretch.0 / size.width as f32,
            target.height as f32 * transform.stretch.1 / size.height as f32,
        ];
        let (sin, cos) = transform.degrees.to_radians().sin_cos();
        let right = [cos / pixels_per_texel[0], -sin / pixels_per_texel[1]];
        let down = [sin / pixels_per_texel[0], cos / pixels_per_texel[1]];
        let (x, y) = transform.apply(target, (target.x as f32, target.y as f32));
        let sharpness = match quad.filter {
            Filter::Smooth => [1.0; 2],
            Filter::Crisp => pixels_per_texel.map(|pixels| pixels.max(1.0)),
        };
        Self { origin: [0, 1].map(|i| -x * right[i] - y * down[i]), right, down, sharpness }
    }
}

/// A transformed quad, ready to be read pixel by pixel.
pub struct Posed<'a> {
    texels: &'a [Pixel],
    width: i64,
    height: i64,
    /// From the centre of the first stored texel to the centre of the window's first pixel.
    origin: [i64; 2],
    right: [i64; 2],
    down: [i64; 2],
    sharpness: [i64; 2],
}

impl<'a> Posed<'a> {
    pub fn new(quad: &'a Quad) -> Self {
        let Mapping { origin, right, down, sharpness } = Mapping::of(quad);
        let content = quad.sprite.content();
        let first = [content.x, content.y];
        let origin = [0, 1].map(|i| origin[i] + (right[i] + down[i] - 1.0) / 2.0 - first[i] as f32);
        // The bound keeps a stretch of nearly nothing from overflowing the sums.
        let fixed = |value: f32| (value.clamp(-1e6, 1e6) * TEXEL as f32).round() as i64;
        Self {
            texels: quad.sprite.content_pixels(),
            width: content.width.into(),
            height: content.height.into(),
            origin: origin.map(fixed),
            right: right.map(fixed),
            down: down.map(fixed),
            sharpness: sharpness.map(|it| (it.min(1e6) * WHOLE as f32).round() as i64),
        }
    }

    /// The colour of a pixel of the window.
    #[inline]
    pub fn pixel(&self, point: Point) -> Pixel {
        let (x, y) = (i64::from(point.x), i64::from(point.y));
        let along = |i: usize| self.origin[i] + x * self.right[i] + y * self.down[i];
        let (u, v) = (along(0), along(1));
        let (left, top) = (u >> TEXEL.ilog2(), v >> TEXEL.ilog2());
        let above = (self.texel(left, top), self.texel(left + 1, top));
        let below = (self.texel(left, top + 1), self.texel(left + 1, top + 1));
        if above == below && above.0 == above.1 {
            return above.0.to_le_bytes();
        }
        let across = weight(u, self.sharpness[0]);
        let (above, below) = (mix(above.0, above.1, across), mix(below.0, below.1, across));
        mix(above, below, weight(v, self.sharpness[1])).to_le_bytes()
    }

    /// It is clear beyond the sprite, which makes a turned edge smooth.
    #[inline]
    fn texel(&self, x: i64, y: i64) -> u32 {
        let is_stored = 0 <= x && x < self.width && 0 <= y && y < self.height;
        u32::from_le_bytes(if is_stored {
            self.texels[(y * self.width + x) as usize]
        } else {
            CLEAR
        })
    }
}

/// How much of the later of two texels shows at a place between them.
#[inline]
fn weight(place: i64, sharpness: i64) -> u32 {
    let from_middle = (place & (TEXEL - 1)) - TEXEL / 2;
    (((from_middle * sharpness + TEXEL / 2) >> TEXEL.ilog2()) + WHOLE / 2).clamp(0, WHOLE) as u32
}

/// Mixes two colours, two channels at a time.
#[inline]
fn mix(first: u32, second: u32, weight: u32) -> u32 {
    const EVEN: u32 = 0x00ff_00ff;
    let pair = |first: u32, second: u32| {
        (((first & EVEN) * (WHOLE as u32 - weight) + (second & EVEN) * weight + 0x0080_0080) >> 8)
            & EVEN
    };
    pair(first, second) | pair(first >> 8, second >> 8) << 8
}

/// A rectangle of the window outside which the quad draws nothing.
pub(super) fn extent(quad: &Quad) -> Rect {
    let (target, size, content) = (quad.target, quad.sprite.size(), quad.sprite.content());
    let corner = |(x, y): (f32, f32)| {
        let x = target.x as f32 + x * target.width as f32 / size.width as f32;
        let y = target.y as f32 + y * target.height as f32 / size.height as f32;
        let (x, y) = quad.transform.apply(target, (x, y));
        Rect::new(x.floor() as i32, y.floor() as i32, 1, 1)
    };
    // The edge fades over half a texel more.
    let (left, right) = (content.x as f32 - 0.5, content.right() as f32 + 0.5);
    let (top, bottom) = (content.y as f32 - 0.5, content.bottom() as f32 + 0.5);
    let [first, others @ ..] = [(left, top), (right, top), (left, bottom), (right, bottom)];
    others.into_iter().map(corner).fold(corner(first), Rect::union)
}
