//! Drawing the simple shapes that cards, menus and the badge are made of.

use deskimp_core::model::geometry::{Point, Rect, Size};
use deskimp_core::model::sprite::{Pixel, Sprite, over, premultiplied};
use tiny_skia::{
    FillRule, FilterQuality, LineCap, LineJoin, Paint, PathBuilder, Pixmap, PixmapPaint, PixmapRef,
    Stroke, Transform,
};

use super::theme::{Colour, Theme};

/// The width of a stroke, in logical pixels.
pub(crate) const STROKE_WIDTH: f32 = 1.7;

/// Something that shapes are drawn on.
pub trait Shapes {
    /// Fills a rectangle with rounded corners.
    fn fill(&mut self, area: Rect, radius: f32, colour: Colour);

    /// Draws a round-ended line through `points`, which are logical pixels from `centre`.
    fn stroke(&mut self, centre: Point, points: &[(f32, f32)], scale: f64, colour: Colour);

    /// Fills a circle whose diameter is `side`.
    fn disc(&mut self, centre: Point, side: i32, colour: Colour) {
        self.fill(Rect::at(centre, Size::default()).grown(side / 2), side as f32, colour);
    }
}

/// An image in memory that shapes and text are drawn on.
pub struct Canvas {
    pixmap: Pixmap,
    size: Size,
}

impl Canvas {
    /// Makes a transparent canvas, or `None` if the size is empty.
    pub fn new(size: Size) -> Option<Self> {
        Some(Self {
            pixmap: Pixmap::new(size.width.try_into().ok()?, size.height.try_into().ok()?)?,
            size,
        })
    }

    pub fn into_sprite(self) -> Option<Sprite> {
        Sprite::new(self.size, self.pixels())
    }

    pub(crate) fn pixels(&self) -> &[Pixel] {
        self.pixmap.data().as_chunks().0
    }

    /// Returns the pixels as premultiplied RGBA.
    pub fn into_bytes(self) -> Vec<u8> {
        self.pixmap.take()
    }

    /// Blends a colour over one pixel. A point outside the canvas is ignored.
    pub fn blend(&mut self, point: Point, colour: Colour) {
        if Rect::at(Point::default(), self.size).contains(point) {
            let pixel = &mut self.pixmap.data_mut().as_chunks_mut().0
                [(point.y * self.size.width + point.x) as usize];
            *pixel = over(premultiplied(colour), *pixel);
        }
    }

    /// Draws a background with a hairline border.
    pub fn panel(&mut self, area: Rect, radius: f32, scale: f64, theme: Theme) {
        let line = scale.max(1.0) as i32;
        self.fill(area, radius, theme.border);
        self.fill(area.grown(-line), radius - line as f32, theme.background);
    }

    pub fn polygon(&mut self, corners: &[Point], colour: Colour) {
        let corners = corners.iter().map(|corner| (corner.x as f32, corner.y as f32));
        self.fill_path(through(corners), colour);
    }

    fn fill_path(&mut self, path: PathBuilder, colour: Colour) {
        if let Some(path) = path.finish() {
            self.pixmap.fill_path(
                &path,
                &paint(colour),
                FillRule::Winding,
                Transform::identity(),
                None,
            );
        }
    }

    /// Draws a sprite, scaled to the area's width.
    pub fn image(&mut self, sprite: &Sprite, area: Rect) {
        let content = sprite.content();
        let bytes = sprite.content_pixels().as_flattened();
        let Some(source) =
            PixmapRef::from_bytes(bytes, content.width as u32, content.height as u32)
        else {
            return;
        };
        let scale = area.width as f32 / sprite.size().width as f32;
        let place =
            Transform::from_scale(scale, scale).post_translate(area.x as f32, area.y as f32);
        let paint = PixmapPaint { quality: FilterQuality::Bilinear, ..PixmapPaint::default() };
        self.pixmap.draw_pixmap(content.x, content.y, source, &paint, place, None);
    }
}

impl Shapes for Canvas {
    fn fill(&mut self, area: Rect, radius: f32, colour: Colour) {
        // How far a Bézier's handles stay from the corner when it draws a quarter circle.
        const HANDLE: f32 = 0.448;
        let [left, top, right, bottom] =
            [area.x, area.y, area.right(), area.bottom()].map(|edge| edge as f32);
        let radius = radius.min(area.width.min(area.height) as f32 / 2.0);
        let handle = radius * HANDLE;
        let mut path = PathBuilder::new();
        path.move_to(left + radius, top);
        path.line_to(right - radius, top);
        path.cubic_to(right - handle, top, right, top + handle, right, top + radius);
        path.line_to(right, bottom - radius);
        path.cubic_to(right, bottom - handle, right - handle, bottom, right - radius, bottom);
        path.line_to(left + radius, bottom);
        path.cubic_to(left + handle, bottom, left, bottom - handle, left, bottom - radius);
        path.line_to(left, top + radius);
        path.cubic_to(left, top + handle, left + handle, top, left + radius, top);
        self.fill_path(path, colour);
    }

    fn stroke(&mut self, centre: Point, points: &[(f32, f32)], scale: f64, colour: Colour) {
        let path = through(points.iter().copied());
        let stroke = Stroke {
            width: STROKE_WIDTH,
            line_cap: LineCap::Round,
            line_join: LineJoin::Round,
            ..Stroke::default()
        };
        let place = Transform::from_scale(scale as f32, scale as f32)
            .post_translate(centre.x as f32, centre.y as f32);
        if let Some(path) = path.finish() {
            self.pixmap.stroke_path(&path, &paint(colour), &stroke, place, None);
        }
    }
}

/// A path of straight lines through the points.
fn through(points: impl Iterator<Item = (f32, f32)>) -> PathBuilder {
    let mut path = PathBuilder::new();
    for (x, y) in points {
        if path.is_empty() { path.move_to(x, y) } else { path.line_to(x, y) }
    }
    path
}

fn paint([red, green, blue, alpha]: Colour) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, alpha);
    paint
}
