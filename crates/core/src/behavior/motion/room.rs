//! Where a pet's feet can be on one monitor.

use crate::model::geometry::{Point, Rect, Size};

/// A work area, and the size that the pet has in it. Both are in desktop pixels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Room {
    pub area: Rect,
    pub pet: Size,
    pub scale: f64,
}

impl Room {
    /// The nearest place for the feet that keeps all of the pet in the work area.
    pub fn clamp(self, feet: Point) -> Point {
        feet_of(standing(feet, self.pet).slid_into(self.area))
    }

    /// The feet's top left and bottom right limits.
    pub fn limits(self) -> (Point, Point) {
        let far = Point::new(self.area.right(), self.area.bottom());
        (self.clamp(self.area.origin()), self.clamp(far))
    }
}

/// The middle of a cell's bottom edge.
pub fn feet_of(rect: Rect) -> Point {
    Point::new(rect.center().x, rect.bottom())
}

/// The cell of this size that has its feet there.
pub fn standing(feet: Point, size: Size) -> Rect {
    Rect::at(feet - Point::new(size.width / 2, size.height), size)
}
