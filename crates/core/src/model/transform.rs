//! Stretching, turning and shifting a picture.

use super::geometry::Rect;

/// A stretch and then a turn, both about `pivot`, and then a shift.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Transform {
    /// As fractions of the picture's width and height.
    pub pivot: (f32, f32),
    /// Along the picture's own axes. Both are positive.
    pub stretch: (f32, f32),
    /// Clockwise.
    pub degrees: f32,
    /// As fractions of the picture's width and height.
    pub shift: (f32, f32),
}

impl Transform {
    /// Changes nothing. Its pivot is where a pet stands.
    pub const NONE: Self =
        Self { pivot: (0.5, 1.0), stretch: (1.0, 1.0), degrees: 0.0, shift: (0.0, 0.0) };

    /// Whether it changes nothing, wherever its pivot is.
    pub fn is_none(self) -> bool {
        Self { pivot: Self::NONE.pivot, ..self } == Self::NONE
    }

    /// Where a point of the picture that fills `target` goes.
    pub fn apply(self, target: Rect, (x, y): (f32, f32)) -> (f32, f32) {
        let (width, height) = (target.width as f32, target.height as f32);
        let pivot =
            (target.x as f32 + self.pivot.0 * width, target.y as f32 + self.pivot.1 * height);
        let (x, y) = ((x - pivot.0) * self.stretch.0, (y - pivot.1) * self.stretch.1);
        let (sin, cos) = self.degrees.to_radians().sin_cos();
        (
            pivot.0 + x * cos - y * sin + self.shift.0 * width,
            pivot.1 + x * sin + y * cos + self.shift.1 * height,
        )
    }
}
