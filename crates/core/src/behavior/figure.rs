//! The pet's window: its frame, posed, with any marks drawn beside it.

use crate::model::geometry::{Point, Rect};
use crate::model::scene::{Quad, Scene};

/// `body` and `marks` are placed from the top left of `cell`, which is on the desktop.
pub fn scene(cell: Rect, body: Quad, marks: Vec<Quad>) -> Scene {
    debug_assert_eq!(body.target, Rect::at(Point::default(), cell.size()));
    Scene { bounds: cell, quads: [body].into_iter().chain(marks).collect() }
}
