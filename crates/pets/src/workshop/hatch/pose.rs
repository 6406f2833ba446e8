//! One drawing of the character, and drawing it again at another size.

use deskimp_core::model::geometry::{Point, Rect, Size};
use deskimp_core::model::sprite::{CLEAR, Pixel};
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};

use crate::pet::frames;

pub const SHARP: ResizeAlg = ResizeAlg::Convolution(FilterType::CatmullRom);
pub const SOFT: ResizeAlg = ResizeAlg::Convolution(FilterType::Bilinear);

/// One drawing of the character, cut from a strip. All lengths are in the strip's pixels.
#[derive(Clone)]
pub struct StripPose {
    /// The bounds of the character with its props and sparkles.
    pub bounds: Rect,
    /// The premultiplied pixels that fill `bounds`.
    pub pixels: Vec<Pixel>,
    /// The bounds of the character without what floats beside it.
    pub body: Rect,
    /// The number of pixels in the body. `centre` is their average position.
    pub area: f64,
    pub centre: [f64; 2],
    /// How far it is above the lowest pose in its line.
    pub lift: i32,
    /// Whether it overlapped the next pose, and had to be cut from it.
    pub overlapped: bool,
}

impl StripPose {
    /// The pixel at a place in the strip.
    pub fn pixel(&self, x: i32, y: i32) -> Pixel {
        let Rect { x: left, y: top, width, .. } = self.bounds;
        match self.bounds.contains(Point::new(x, y)) {
            true => self.pixels[((y - top) * width + x - left) as usize],
            false => CLEAR,
        }
    }

    /// Turns the pose into its mirror image, within the same bounds.
    pub fn mirror(&mut self) {
        self.pixels.chunks_mut(self.bounds.width as usize).for_each(<[_]>::reverse);
        let sides = self.bounds.x + self.bounds.right();
        self.body.x = sides - self.body.right();
        self.centre[0] = f64::from(sides) - self.centre[0];
    }

    /// Draws the pose into a picture of `size`, so that the strip's point `from` lands on `to`.
    pub fn draw(
        &self,
        size: Size,
        scale: f64,
        from: [f64; 2],
        to: [f64; 2],
        filter: ResizeAlg,
    ) -> Vec<Pixel> {
        let place = |at: i32, axis: usize| ((f64::from(at) - from[axis]) * scale + to[axis]) as i32;
        let reach = self.bounds.grown(2);
        let reach = Rect::from_edges(
            place(reach.x, 0),
            place(reach.y, 1),
            place(reach.right(), 0),
            place(reach.bottom(), 1),
        );
        let mut picture = vec![CLEAR; size.area()];
        let whole = Rect::new(0, 0, size.width, size.height);
        // Resample only near the pose. For a small pose the whole picture would span a vast area.
        if let Some(area) = reach.grown(3).intersection(whole) {
            let corner = [
                from[0] + (f64::from(area.x) - to[0]) / scale,
                from[1] + (f64::from(area.y) - to[1]) / scale,
            ];
            copy(&self.resample(area.size(), scale, corner, filter), area, &mut picture, whole);
        }
        picture
    }

    fn resample(
        &self,
        size: Size,
        scale: f64,
        [left, top]: [f64; 2],
        filter: ResizeAlg,
    ) -> Vec<Pixel> {
        let [width, height] = [size.width, size.height].map(|side| f64::from(side) / scale);
        let window =
            Rect::new(left.floor() as i32, top.floor() as i32, width as i32 + 3, height as i32 + 3);
        let mut padded = vec![CLEAR; window.size().area()];
        copy(&self.pixels, self.bounds, &mut padded, window);
        let (x, y) = (left - left.floor(), top - top.floor());
        let options = ResizeOptions::new().resize_alg(filter).crop(x, y, width, height);
        let mut drawn =
            frames::resample(&mut Resizer::new(), &padded, window.size(), size, options);
        for pixel in &mut drawn {
            // The filter rings around edges, and colour above its alpha would glow.
            *pixel = if pixel[3] < 8 { CLEAR } else { pixel.map(|channel| channel.min(pixel[3])) };
        }
        drawn
    }

    /// The side of one square of pixel art, which may have been enlarged.
    pub fn grain(&self) -> usize {
        let runs = self
            .pixels
            .chunks(self.bounds.width as usize)
            .flat_map(|row| row.chunk_by(|a, b| a == b));
        runs.fold(0, |mut a, run| {
            let mut b = run.len();
            while b > 0 {
                (a, b) = (b, a % b);
            }
            a
        })
    }
}

/// Copies the pixels where two pictures' areas overlap.
fn copy(source: &[Pixel], from: Rect, target: &mut [Pixel], to: Rect) {
    let Some(shared) = from.intersection(to) else { return };
    let start = |area: Rect, y: i32| ((y - area.y) * area.width + shared.x - area.x) as usize;
    let length = shared.width as usize;
    for y in shared.y..shared.bottom() {
        target[start(to, y)..][..length].copy_from_slice(&source[start(from, y)..][..length]);
    }
}
