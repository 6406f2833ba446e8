//! An image that stores only its visible part.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::geometry::{Point, Rect, Size};

/// Red, green, blue and alpha, with the colour premultiplied.
pub type Pixel = [u8; 4];

pub const CLEAR: Pixel = [0; 4];

/// Bytes that several sprites share, such as a mapped file.
pub type SharedBytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// An image, with its clear border left out of memory.
#[derive(Clone)]
pub struct Sprite {
    size: Size,
    content: Rect,
    store: Store,
}

#[derive(Clone)]
enum Store {
    Own(Box<[Pixel]>),
    File(SharedBytes, Range<usize>),
}

impl Sprite {
    /// Trims the clear border off `pixels`. Returns `None` if that leaves nothing.
    pub fn new(size: Size, pixels: &[Pixel]) -> Option<Self> {
        assert_eq!(pixels.len(), size.area());
        let rows = || pixels.chunks_exact(size.width.max(1) as usize);
        let visible = |pixel: &Pixel| pixel[3] > 0;
        let top = rows().position(|row| row.iter().any(visible))?;
        let bottom = rows().rposition(|row| row.iter().any(visible))? + 1;
        let left = rows().filter_map(|row| row.iter().position(visible)).min()?;
        let right = rows().filter_map(|row| row.iter().rposition(visible)).max()? + 1;
        let content = Rect::from_edges(left as i32, top as i32, right as i32, bottom as i32);
        let mut kept = Vec::with_capacity(content.size().area());
        for row in rows().take(bottom).skip(top) {
            kept.extend_from_slice(&row[left..right]);
        }
        Some(Self { size, content, store: Store::Own(kept.into()) })
    }

    /// One whose content's pixels start at this byte. `None` if they don't fit the file or the size.
    pub fn in_file(size: Size, content: Rect, file: &SharedBytes, start: usize) -> Option<Self> {
        let fits = |start, length, room| start >= 0 && length > 0 && length <= room - start;
        let is_inside = fits(content.x, content.width, size.width)
            && fits(content.y, content.height, size.height);
        let end = is_inside.then(|| start + content.size().area() * size_of::<Pixel>())?;
        let store = Store::File(Arc::clone(file), start..end);
        (end <= (**file).as_ref().len()).then_some(Self { size, content, store })
    }

    /// A copy whose every pixel is `opacity` 255ths as opaque.
    pub fn faded(&self, opacity: u8) -> Self {
        let fade = |pixel: &Pixel| pixel.map(|value| times(value, opacity));
        let store = Store::Own(self.content_pixels().iter().map(fade).collect());
        Self { size: self.size, content: self.content, store }
    }

    /// Copies `area` from an image of the same size. Returns `None`, and changes nothing, unless this
    /// sprite holds its own pixels for all of that area.
    pub fn overwrite(&mut self, area: Rect, image: &[Pixel]) -> Option<()> {
        let Self { size, content, store: Store::Own(pixels) } = self else { return None };
        content.intersection(area).filter(|&inside| inside == area)?;
        for y in area.y..area.bottom() {
            let from = &image[(y * size.width + area.x) as usize..][..area.width as usize];
            let to = ((y - content.y) * content.width + area.x - content.x) as usize;
            pixels[to..][..from.len()].copy_from_slice(from);
        }
        Some(())
    }

    /// The size before trimming.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Where in the image the stored pixels lie.
    pub fn content(&self) -> Rect {
        self.content
    }

    pub fn content_pixels(&self) -> &[Pixel] {
        match &self.store {
            Store::Own(pixels) => pixels,
            Store::File(file, bytes) => (**file).as_ref()[bytes.clone()].as_chunks().0,
        }
    }

    /// The stored part of a row of the image. It starts at the content's left edge.
    pub fn content_row(&self, y: i32) -> &[Pixel] {
        let (width, inside) = (self.content.width as usize, usize::try_from(y - self.content.y));
        inside
            .ok()
            .and_then(|y| self.content_pixels().chunks_exact(width).nth(y))
            .unwrap_or_default()
    }

    pub fn pixel(&self, point: Point) -> Pixel {
        if !self.content.contains(point) {
            return CLEAR;
        }
        let inside = point - self.content.origin();
        self.content_pixels()[(inside.y * self.content.width + inside.x) as usize]
    }

    /// The whole image as straight RGBA bytes, for toolkits and files.
    pub fn to_straight_rgba(&self) -> Vec<u8> {
        let points =
            (0..self.size.height).flat_map(|y| (0..self.size.width).map(move |x| Point::new(x, y)));
        points.flat_map(|point| straight(self.pixel(point))).collect()
    }
}

impl PartialEq for Sprite {
    fn eq(&self, other: &Self) -> bool {
        (self.size, self.content) == (other.size, other.content)
            && self.content_pixels() == other.content_pixels()
    }
}

/// With this, two `Arc`s of one sprite are found equal without a look at its pixels.
impl Eq for Sprite {}

impl fmt::Debug for Sprite {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Sprite({}×{})", self.size.width, self.size.height)
    }
}

/// `value × fraction / 255`, rounded.
#[inline]
pub fn times(value: u8, fraction: u8) -> u8 {
    ((u32::from(value) * u32::from(fraction) + 127) / 255) as u8
}

#[inline]
pub fn premultiplied([red, green, blue, alpha]: [u8; 4]) -> Pixel {
    match alpha {
        0 => CLEAR,
        255 => [red, green, blue, alpha],
        _ => [times(red, alpha), times(green, alpha), times(blue, alpha), alpha],
    }
}

pub fn straight([red, green, blue, alpha]: Pixel) -> [u8; 4] {
    if alpha == 0 {
        return CLEAR;
    }
    let divisor = u32::from(alpha);
    let divide = |value: u8| ((u32::from(value) * 255 + divisor / 2) / divisor).min(255) as u8;
    [divide(red), divide(green), divide(blue), alpha]
}

#[inline]
pub fn over(top: Pixel, bottom: Pixel) -> Pixel {
    std::array::from_fn(|i| top[i].saturating_add(times(bottom[i], 255 - top[3])))
}
