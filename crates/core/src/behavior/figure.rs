//! The pet's window: its frame, posed, with any marks drawn beside it.

use super::Placement;
use crate::model::geometry::{Point, Rect, Size};
use crate::model::scene::{Quad, Scene};

/// `body` and `marks` are placed from the top left of `cell`, which is on the desktop.
///
/// At rest the window is the cell. A posed pet gets the same margin all round whatever its pose, so
/// that its window keeps one size through a movement. Only a pose that overflows it gets more.
pub fn scene(cell: Rect, body: Quad, marks: Vec<Quad>) -> Scene {
    let inside = Rect::at(Point::default(), cell.size());
    debug_assert_eq!(body.target, inside);
    let tight = Scene::new(cell, [body].into_iter().chain(marks).collect());
    let drawn = tight.quads.iter().map(Quad::extent).fold(inside, Rect::union);
    let overhangs =
        [-drawn.x, -drawn.y, drawn.right() - inside.right(), drawn.bottom() - inside.bottom()];
    let needed = overhangs.into_iter().fold(1, i32::max);
    let step = (cell.width.max(cell.height) / 2).max(1);
    with_room(tight, cell.grown((needed + step - 1) / step * step))
}

/// Slides the margin into the work area of the pet's monitor, or of both while it straddles two.
///
/// A window manager would push back a window that overhangs the screen, and the pet with it. This
/// also keeps the window off panels and neighbouring monitors.
pub fn on_screen(scene: Scene, placement: &Placement) -> Scene {
    let cell = scene.cell();
    let (right, bottom) = (cell.right() - 1, cell.bottom() - 1);
    let corners = [(cell.x, cell.y), (right, cell.y), (cell.x, bottom), (right, bottom)];
    let monitors = corners.iter().filter_map(|&(x, y)| placement.monitor_near(Point::new(x, y)));
    let area = monitors.map(|monitor| monitor.work_area).fold(cell, Rect::union);
    // A window that fills a monitor would be taken for a full-screen app.
    let widest = (area.width - 1).max(cell.width);
    let size = Size::new(scene.room.width.min(widest), scene.room.height.min(area.height));
    let margin = Point::new((size.width - cell.width) / 2, (size.height - cell.height) / 2);
    with_room(scene, Rect::at(cell.origin() - margin, size).slid_into(area))
}

fn with_room(scene: Scene, room: Rect) -> Scene {
    if scene.is_plain() { Scene { room, ..scene } } else { scene.reframed(room) }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::model::monitor::{self, Output};
    use crate::model::scene::Filter;
    use crate::model::sprite::Sprite;
    use crate::model::transform::Transform;

    const CELL: Rect = Rect::new(500, 300, 112, 120);
    const LEFT: Rect = Rect::new(0, 30, 1000, 770);

    fn block(target: Rect) -> Quad {
        let sprite = Sprite::new(Size::new(2, 2), &[[255; 4]; 4]).unwrap();
        Quad::new(Arc::new(sprite), target, Filter::Crisp)
    }

    fn posed(cell: Rect, degrees: f32) -> Scene {
        let transform = Transform { pivot: (0.5, 0.5), degrees, ..Transform::NONE };
        let target = Rect::at(Point::default(), cell.size());
        let sprite = Sprite::new(cell.size(), &vec![[255; 4]; cell.size().area()]).unwrap();
        scene(cell, Quad { sprite: Arc::new(sprite), transform, ..block(target) }, Vec::new())
    }

    fn two_monitors() -> Placement {
        let output = |x| Output {
            bounds: Rect::new(x, 0, 1000, 800),
            work_area: Rect { x, ..LEFT },
            scale: 1.0,
            primary: false,
            refresh_rate: None,
        };
        let mut placement = Placement::new(112, Vec::new());
        placement.set_monitors(monitor::from_physical(&[output(0), output(1000)]));
        placement
    }

    #[test]
    fn the_window_is_the_cell_at_rest_and_its_room_through_a_whole_turn() {
        let rest = posed(CELL, 0.0);
        assert_eq!((rest.bounds, rest.room), (CELL, CELL.grown(60)));
        for degrees in 1..360 {
            let scene = posed(CELL, degrees as f32);
            assert_eq!((scene.cell(), scene.bounds, scene.room), (CELL, rest.room, rest.room));
        }
    }

    #[test]
    fn a_far_mark_is_not_clipped() {
        let (body, mark) = (block(Rect::new(0, 0, 112, 120)), block(Rect::new(100, -90, 20, 20)));
        let scene = scene(CELL, body, vec![mark]);
        assert_eq!((scene.cell(), scene.bounds), (CELL, CELL.grown(120)));
        assert!(scene.takes_click_at(CELL.origin() + Point::new(100, -90)));
    }

    #[test]
    fn at_an_edge_the_window_keeps_its_size_and_stays_off_panels_and_the_next_monitor() {
        for (x, y) in [(0, 30), (888, 680), (500, 50), (860, 300)] {
            let cell = Rect { x, y, ..CELL };
            let [rest, turned] = [0.0, 20.0].map(|it| on_screen(posed(cell, it), &two_monitors()));
            assert_eq!((rest.bounds, turned.cell()), (cell, cell));
            assert_eq!([rest.room, turned.bounds], [cell.grown(60).slid_into(LEFT); 2]);
        }
    }

    #[test]
    fn a_pet_across_two_monitors_keeps_its_margin_and_a_huge_one_never_fills_a_monitor() {
        let across = Rect { x: 950, ..CELL };
        assert_eq!(on_screen(posed(across, 20.0), &two_monitors()).bounds, across.grown(60));
        let huge = Rect::new(424, 176, 576, 624);
        let room = on_screen(posed(huge, 0.0), &two_monitors()).room;
        assert_eq!((room, room.union(huge)), (Rect::new(1, 30, 999, 770), room));
    }
}
