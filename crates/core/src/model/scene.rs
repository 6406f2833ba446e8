//! What one window shows. The same Scene says what takes clicks, so the two cannot drift apart.

use std::sync::Arc;

use super::geometry::{Point, Rect};
use super::posed::{self, Posed};
use super::sprite::Sprite;
use super::transform::Transform;

/// Fainter pixels, such as a glow's outer edge, pass clicks on.
pub const CLICKABLE_ALPHA: u8 = 32;

/// One of the pets on screen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PetId(pub u8);

impl PetId {
    /// The pet that is always there.
    pub const MAIN: Self = Self(0);
}

/// Which window a Scene belongs in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct WindowId {
    pub pet: PetId,
    pub layer: Layer,
}

/// What one of a pet's windows shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Pet,
    Tag,
    Badge,
    Cards,
    /// A level of the pop-up menu, counted from its root.
    Menu(usize),
}

/// The pictures in one window, and where that window is.
#[derive(Debug, Clone, PartialEq)]
pub struct Scene {
    /// The window's place on the desktop.
    pub bounds: Rect,
    /// A place around `bounds` that stays the same when a pet's window grows for a pose. A back end
    /// that can't resize a window and draw it in one step keeps its window here.
    pub room: Rect,
    /// Back to front.
    pub quads: Vec<Quad>,
}

/// One sprite, stretched over a rectangle.
#[derive(Debug, Clone, PartialEq)]
pub struct Quad {
    pub sprite: Arc<Sprite>,
    /// Inside the window.
    pub target: Rect,
    pub filter: Filter,
    pub transform: Transform,
}

/// How a sprite is enlarged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Filter {
    Smooth,
    /// Keeps enlarged pixels square, blending only the one screen pixel where two of them meet.
    Crisp,
}

impl Quad {
    pub fn new(sprite: Arc<Sprite>, target: Rect, filter: Filter) -> Self {
        Self { sprite, target, filter, transform: Transform::NONE }
    }

    /// How much steeper than bilinear the step from one texel to the next is.
    pub fn sharpness(&self) -> f32 {
        match self.filter {
            Filter::Smooth => 1.0,
            Filter::Crisp => (self.target.width as f32 / self.sprite.size().width as f32).max(1.0),
        }
    }

    /// A rectangle of the window outside which it draws nothing.
    pub fn extent(&self) -> Rect {
        if self.transform.is_none() { self.target } else { posed::extent(self) }
    }

    fn alpha_at(&self, point: Point) -> u8 {
        if !self.transform.is_none() {
            return Posed::new(self).pixel(point)[3];
        }
        if !self.target.contains(point) {
            return 0;
        }
        let (inside, size) = (point - self.target.origin(), self.sprite.size());
        let x = texel_under(inside.x, self.target.width, size.width);
        self.sprite.pixel(Point::new(x, texel_under(inside.y, self.target.height, size.height)))[3]
    }

    /// Adds the left and right ends of each stretch of the window's row that has this alpha.
    fn spans(&self, y: i32, min_alpha: u8, spans: &mut Vec<(i32, i32)>) {
        if !self.transform.is_none() {
            return self.posed_spans(y, min_alpha, spans);
        }
        let (target, size) = (self.target, self.sprite.size());
        if !(target.y..target.bottom()).contains(&y) {
            return;
        }
        let row = self.sprite.content_row(texel_under(y - target.y, target.height, size.height));
        // The first pixel whose centre is over this texel or a later one.
        let pixel = |index: usize| {
            let texel = self.sprite.content().x + index as i32;
            target.x + (2 * texel * target.width + size.width - 1) / (2 * size.width)
        };
        let mut end = 0;
        while let Some(gap) = row[end..].iter().position(|texel| texel[3] >= min_alpha) {
            let start = end + gap;
            end = start + row[start..].iter().take_while(|texel| texel[3] >= min_alpha).count();
            spans.push((pixel(start), pixel(end)));
        }
    }

    fn posed_spans(&self, y: i32, min_alpha: u8, spans: &mut Vec<(i32, i32)>) {
        let extent = self.extent();
        if !(extent.y..extent.bottom()).contains(&y) {
            return;
        }
        let (posed, mut start) = (Posed::new(self), None);
        // The last pixel is outside the extent, so it ends any span.
        for x in extent.x..=extent.right() {
            if posed.pixel(Point::new(x, y))[3] >= min_alpha {
                start = start.or(Some(x));
            } else if let Some(start) = start.take() {
                spans.push((start, x));
            }
        }
    }
}

/// Along one axis, for the pixel's centre.
fn texel_under(pixel: i32, pixels: i32, texels: i32) -> i32 {
    (2 * pixel + 1) * texels / (2 * pixels)
}

impl Scene {
    /// A window that needs no room to grow.
    pub fn new(bounds: Rect, quads: Vec<Quad>) -> Self {
        Self { bounds, room: bounds, quads }
    }

    /// A window filled by one image.
    pub fn single(bounds: Rect, sprite: Arc<Sprite>, filter: Filter) -> Self {
        let target = Rect::at(Point::default(), bounds.size());
        Self::new(bounds, vec![Quad::new(sprite, target, filter)])
    }

    /// Where on the desktop the first picture is, before its transform. That is a pet's cell, which
    /// is smaller than its window while the pet is posed.
    pub fn cell(&self) -> Rect {
        let on_desktop = |it: Rect| Rect::at(self.bounds.origin() + it.origin(), it.size());
        self.quads.first().map_or(self.bounds, |quad| on_desktop(quad.target))
    }

    /// Whether it is one picture with no transform, as a pet at rest is.
    pub fn is_plain(&self) -> bool {
        matches!(&self.quads[..], [only] if only.transform.is_none())
    }

    /// The same pictures at the same places on the desktop, in another window.
    pub fn reframed(&self, bounds: Rect) -> Self {
        let step = self.bounds.origin() - bounds.origin();
        let moved = |quad: &Quad| Quad {
            target: Rect::at(quad.target.origin() + step, quad.target.size()),
            ..quad.clone()
        };
        Self::new(bounds, self.quads.iter().map(moved).collect())
    }

    /// What shows in this part of the window, as a window of its own.
    pub fn part(&self, part: Rect) -> Self {
        self.reframed(Rect::at(self.bounds.origin() + part.origin(), part.size()))
    }

    /// The same pictures in a window that fills [`Self::room`].
    pub fn in_room(&self) -> Self {
        self.reframed(self.room)
    }

    /// The same pictures in a window that has no empty margin.
    pub fn cropped(&self) -> Self {
        let drawn = self.quads.iter().map(Quad::extent).reduce(Rect::union).unwrap_or_default();
        let drawn = Rect::at(self.bounds.origin() + drawn.origin(), drawn.size());
        self.reframed(drawn.intersection(self.bounds).unwrap_or(self.bounds))
    }

    /// Whether the two differ at most by where the window is.
    pub fn looks_like(&self, other: &Self) -> bool {
        self.bounds.size() == other.bounds.size() && self.quads == other.quads
    }

    pub fn takes_click_at(&self, on_desktop: Point) -> bool {
        let point = on_desktop - self.bounds.origin();
        self.quads.iter().any(|quad| quad.alpha_at(point) >= CLICKABLE_ALPHA)
    }

    /// The pixels with at least this alpha, as one-pixel-high runs inside the window, row by row.
    pub fn runs(&self, min_alpha: u8) -> Vec<Rect> {
        let (mut runs, mut spans) = (Vec::<Rect>::new(), Vec::new());
        for y in 0..self.bounds.height {
            self.quads.iter().for_each(|quad| quad.spans(y, min_alpha, &mut spans));
            spans.sort_unstable();
            for (left, right) in spans.drain(..) {
                let (left, right) = (left.max(0), right.min(self.bounds.width));
                match runs.last_mut() {
                    _ if right <= left => {}
                    Some(last) if last.y == y && left <= last.right() => {
                        last.width = last.width.max(right - last.x)
                    }
                    _ => runs.push(Rect::new(left, y, right - left, 1)),
                }
            }
        }
        runs
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::geometry::Size;

    #[test]
    fn runs_and_clicks_follow_the_enlarged_picture() {
        let pixels = [[9, 9, 9, 255], [0; 4], [0, 0, 0, CLICKABLE_ALPHA - 1], [9, 9, 9, 40]];
        let sprite = Arc::new(Sprite::new(Size::new(2, 2), &pixels).unwrap());
        let scene = Scene::single(Rect::new(100, 50, 4, 4), sprite, Filter::Smooth);

        let expected = [(0, 0), (0, 1), (2, 2), (2, 3)].map(|(x, y)| Rect::new(x, y, 2, 1));
        assert_eq!(scene.runs(CLICKABLE_ALPHA), expected);
        assert_eq!(scene.runs(128), expected[..2]);
        assert!(scene.takes_click_at(Point::new(101, 51)));
        assert!(!scene.takes_click_at(Point::new(101, 52)));
        assert!(!scene.takes_click_at(Point::new(99, 50)));
    }

    #[test]
    fn runs_are_the_clickable_pixels_at_any_scale_and_overlap() {
        let texels: Vec<_> =
            (0..35u8).map(|n| [0, 0, 0, u8::from(n % 7 > 0 && n % 3 > 0) * 255]).collect();
        let sprite = Arc::new(Sprite::new(Size::new(7, 5), &texels).unwrap());
        let quad = |target| Quad::new(Arc::clone(&sprite), target, Filter::Smooth);
        for width in 1..40 {
            let quads = vec![quad(Rect::new(-2, 1, width, 9)), quad(Rect::new(9, -1, 7, width))];
            let scene = Scene::new(Rect::new(0, 0, 30, 12), quads);
            let runs = scene.runs(CLICKABLE_ALPHA);
            let in_runs =
                runs.iter().flat_map(|run| (run.x..run.right()).map(|x| Point::new(x, run.y)));
            let all = (0..12).flat_map(|y| (0..30).map(move |x| Point::new(x, y)));
            assert!(in_runs.eq(all.filter(|&point| scene.takes_click_at(point))), "{width}");
            assert!(runs.windows(2).all(|two| two[0].y < two[1].y || two[0].right() < two[1].x));
        }
    }
}
