//! The pet's window: its frame, posed, with any marks drawn beside it.

use crate::model::geometry::{Point, Rect};
use crate::model::scene::{Quad, Scene};

/// `body` and `marks` are placed from the top left of `cell`, which is on the desktop.
///
/// At rest the window is the cell. A posed pet gets the same margin all round whatever its pose, so
/// that its window keeps one size through a movement. Only a pose that overflows it gets more.
pub fn scene(cell: Rect, body: Quad, marks: Vec<Quad>) -> Scene {
    let inside = Rect::at(Point::default(), cell.size());
    debug_assert_eq!(body.target, inside);
    let mut quads: Vec<_> = [body].into_iter().chain(marks).collect();
    let drawn = quads.iter().map(Quad::extent).fold(inside, Rect::union);
    let overhang =
        [-drawn.x, -drawn.y, drawn.right() - inside.right(), drawn.bottom() - inside.bottom()];
    let is_posed = quads.len() > 1 || !quads[0].transform.is_none();
    let needed = overhang.into_iter().fold(i32::from(is_posed), i32::max);
    let step = (cell.width.max(cell.height) / 2).max(1);
    let margin = (needed + step - 1) / step * step;
    for quad in &mut quads {
        quad.target =
            Rect::at(quad.target.origin() + Point::new(margin, margin), quad.target.size());
    }
    Scene { bounds: cell.grown(margin), quads }
}
