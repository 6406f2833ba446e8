//! Rounds the corners of an opaque frame, and puts a shadow around it.

use deskimp_core::model::geometry::{Rect, Size};

use crate::desktop::app_window::Outline;

const OPAQUE: u32 = 0xff00_0000;
/// The cards' shadow colour.
const SHADOW_COLOUR: [f32; 3] = [10.0, 6.0, 30.0];
/// The shadow's opacity where it meets the window.
const DARKEST: f32 = 0.2;
/// How far down the shadow is moved, as a share of the margin.
const DROP: f32 = 0.2;

/// What an [`Outline`] does to each pixel of a frame of one size.
pub struct Mask {
    /// For each row, the pixels that are at least half inside the outline.
    pub rows: Vec<Rect>,
    edge: Vec<EdgePixel>,
}

/// A pixel that is not wholly inside the outline.
struct EdgePixel {
    index: usize,
    /// How much of the frame shows, in 255ths.
    coverage: u32,
    /// What shows of the shadow, as premultiplied `0xAARRGGBB`.
    shadow: u32,
}

impl Mask {
    pub fn new(outline: Outline, size: Size, scale: f32) -> Self {
        let (margin, radius) = ((outline.margin * scale).round(), outline.radius * scale);
        let (middle_x, middle_y) = (size.width as f32 / 2.0, size.height as f32 / 2.0);
        let distance_outside = |x: f32, y: f32| {
            let across = (x - middle_x).abs() - (middle_x - margin - radius);
            let down = (y - middle_y).abs() - (middle_y - margin - radius);
            across.max(0.0).hypot(down.max(0.0)) - radius
        };
        let mut mask = Self { rows: Vec::new(), edge: Vec::new() };
        for row in 0..size.height {
            let mut cut = 0;
            // The outline is the same from the left and from the right.
            for column in 0..(size.width + 1) / 2 {
                let (x, y) = (column as f32 + 0.5, row as f32 + 0.5);
                let coverage = (0.5 - distance_outside(x, y)).clamp(0.0, 1.0);
                if coverage == 1.0 {
                    break;
                }
                cut += i32::from(coverage < 0.5);
                let away = distance_outside(x, y - margin * DROP) / (margin * (1.0 - DROP));
                let opacity = DARKEST * (1.0 - away.clamp(0.0, 1.0)).powf(2.2) * (1.0 - coverage);
                let [red, green, blue] = SHADOW_COLOUR.map(|it| (it * opacity) as u8);
                let shadow = u32::from_be_bytes([(255.0 * opacity) as u8, red, green, blue]);
                let mirrored = Some(size.width - 1 - column).filter(|&it| it != column);
                for column in [column].into_iter().chain(mirrored) {
                    let index = (row * size.width + column) as usize;
                    mask.edge.push(EdgePixel {
                        index,
                        coverage: (255.0 * coverage) as u32,
                        shadow,
                    });
                }
            }
            if size.width > 2 * cut {
                mask.rows.push(Rect::new(cut, row, size.width - 2 * cut, 1));
            }
        }
        mask
    }

    /// Turns a frame of `0x00RRGGBB` into premultiplied `0xAARRGGBB`.
    pub fn apply(&self, pixels: &mut [u32]) {
        make_opaque(pixels);
        for &EdgePixel { index, coverage, shadow } in &self.edge {
            let fade = |channel: u8| (u32::from(channel) * coverage / 255) as u8;
            pixels[index] = match coverage {
                0 => shadow,
                _ => u32::from_be_bytes(pixels[index].to_be_bytes().map(fade)) + shadow,
            };
        }
    }
}

pub fn make_opaque(pixels: &mut [u32]) {
    for pixel in pixels {
        *pixel |= OPAQUE;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_body_stays_as_it_is_and_the_shadow_fades_out_within_the_margin() {
        for (width, scale) in [(101, 1.0), (150, 1.5), (200, 2.0)] {
            let size = Size::new(width, 120);
            let mask = Mask::new(Outline { margin: 12.0, radius: 14.0 }, size, scale);
            let mut pixels = vec![0xffffff; size.area()];
            mask.apply(&mut pixels);
            let at = |x: i32, y: i32| pixels[(y * width + x) as usize];
            let (margin, middle) = ((12.0 * scale) as i32, width / 2);
            assert_eq!([at(margin, 60), at(width - 1 - margin, 60), at(middle, margin)], [!0; 3]);
            assert_eq!([at(0, 60), at(middle, 0), at(middle, 119)], [0; 3]);
            for shadow in [at(margin - 1, 60), at(margin + 1, margin + 3), at(middle, 120 - margin)]
            {
                assert!((1..60).contains(&(shadow >> 24)), "{shadow:x}");
            }
            let is_premultiplied = |[alpha, rest @ ..]: [u8; 4]| rest.iter().all(|&it| it <= alpha);
            assert!(pixels.iter().all(|pixel| is_premultiplied(pixel.to_be_bytes())));
            let body = mask.rows.iter().copied().reduce(Rect::union);
            assert_eq!(body, Some(Rect::new(0, 0, width, 120).grown(-margin)));
        }
    }
}
