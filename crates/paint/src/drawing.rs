//! A list of shapes and text. Comparing two tells which pixels must be painted again.

use std::sync::Arc;

use deskimp_core::model::geometry::{Point, Rect, Size};
use deskimp_core::model::sprite::Sprite;

use super::canvas::{Canvas, STROKE_WIDTH, Shapes};
use super::fonts::{Fonts, TextLine};
use super::theme::Colour;

/// One thing to paint.
#[derive(PartialEq)]
enum Mark {
    Fill { area: Rect, radius: f32, colour: Colour },
    Stroke { centre: Point, points: Vec<(f32, f32)>, scale: f64, colour: Colour },
    Text { line: Arc<TextLine>, corner: Point, colour: Colour },
}

impl Mark {
    /// A rectangle outside which it paints nothing.
    fn bounds(&self) -> Rect {
        match self {
            Self::Fill { area, .. } => *area,
            Self::Stroke { centre, points, scale, .. } => {
                let farthest = points.iter().map(|(x, y)| x.abs().max(y.abs())).fold(0.0, f32::max);
                let reach = (farthest + STROKE_WIDTH) * *scale as f32;
                Rect::at(*centre, Size::default()).grown(reach.ceil() as i32 + 1)
            }
            Self::Text { line, corner, .. } => {
                Rect::at(*corner + line.ink.origin(), line.ink.size())
            }
        }
    }

    /// Its colour, if it paints all of `part` opaquely.
    fn colour_over(&self, part: Rect) -> Option<Colour> {
        let Self::Fill { area, radius, colour: colour @ [.., 255] } = *self else { return None };
        // A rounded corner takes less than a third of its radius from each side of the largest
        // rectangle inside it.
        let solid = area.grown(-((radius / 3.0).ceil() as i32));
        (solid.intersection(part) == Some(part)).then_some(colour)
    }

    fn paint(&self, fonts: &mut Fonts, canvas: &mut Canvas) {
        match self {
            Self::Fill { area, radius, colour } => canvas.fill(*area, *radius, *colour),
            Self::Stroke { centre, points, scale, colour } => {
                canvas.stroke(*centre, points, *scale, *colour)
            }
            Self::Text { line, corner, colour } => fonts.draw_line(canvas, line, *colour, *corner),
        }
    }
}

/// What a picture is made of, back to front.
pub struct Drawing {
    size: Size,
    marks: Vec<Mark>,
}

impl Drawing {
    pub(crate) fn new(size: Size) -> Self {
        Self { size, marks: Vec::new() }
    }

    pub(crate) fn text(&mut self, line: Arc<TextLine>, colour: Colour, corner: Point) {
        self.marks.push(Mark::Text { line, corner, colour });
    }

    /// Paints it. With an earlier drawing and its picture, only what differs is painted.
    pub fn paint(&self, fonts: &mut Fonts, before: Option<(&Self, &Sprite)>) -> Option<Sprite> {
        let patched = before.and_then(|(drawing, sprite)| self.patch(fonts, drawing, sprite));
        patched.or_else(|| {
            let mut canvas = Canvas::new(self.size)?;
            self.marks.iter().for_each(|mark| mark.paint(fonts, &mut canvas));
            canvas.into_sprite()
        })
    }

    /// A copy of `sprite` with the changes painted on, if each lies on an opaque fill.
    fn patch(&self, fonts: &mut Fonts, before: &Self, sprite: &Sprite) -> Option<Sprite> {
        let with_ground = |part: Rect| {
            let mut marks = self.marks.iter().enumerate().rev();
            marks.find_map(|(index, mark)| Some((part, mark.colour_over(part)?, index)))
        };
        let parts = (self.size == before.size).then(|| self.changes_since(before))?;
        let parts: Vec<_> = parts.into_iter().map(with_ground).collect::<Option<_>>()?;
        let (mut canvas, mut sprite) = (Canvas::new(self.size)?, sprite.clone());
        for (part, colour, ground) in parts {
            canvas.fill(part, 0.0, colour);
            for mark in &self.marks[ground + 1..] {
                if mark.bounds().intersection(part).is_some() {
                    mark.paint(fonts, &mut canvas);
                }
            }
            sprite.overwrite(part, canvas.pixels())?;
        }
        Some(sprite)
    }

    /// Rectangles around every mark that has come, gone or changed.
    fn changes_since(&self, before: &Self) -> Vec<Rect> {
        let (old, new) = (&before.marks, &self.marks);
        let same = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
        let (old, new) = (&old[..old.len() - same], &new[..new.len() - same]);
        let pairs = (0..old.len().max(new.len())).map(|index| [old.get(index), new.get(index)]);
        let changed = pairs.filter(|[old, new]| old != new).flatten().flatten();
        let mut parts = Vec::<Rect>::new();
        for bounds in changed.map(Mark::bounds).filter(|it| it.width > 0 && it.height > 0) {
            match parts.iter_mut().find(|part| part.intersection(bounds).is_some()) {
                Some(part) => *part = part.union(bounds),
                None => parts.push(bounds),
            }
        }
        parts
    }
}

impl Shapes for Drawing {
    fn fill(&mut self, area: Rect, radius: f32, colour: Colour) {
        self.marks.push(Mark::Fill { area, radius, colour });
    }

    fn stroke(&mut self, centre: Point, points: &[(f32, f32)], scale: f64, colour: Colour) {
        self.marks.push(Mark::Stroke { centre, points: points.to_vec(), scale, colour });
    }
}

#[cfg(test)]
mod tests;
