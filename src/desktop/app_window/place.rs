//! Where a window opens.

use deskimp_core::model::geometry::{Point, Rect, Size};
use deskimp_core::model::monitor::{self, Monitor};

const GAP: i32 = 12;

/// The top left of a new window. It goes left or right of `neighbour` if there is room, and
/// otherwise above or below it. With no neighbour, it is centred on the monitor.
pub fn opening(size: Size, neighbour: Option<Rect>, monitor: Rect) -> Point {
    let room = monitor.grown(-GAP);
    let Point { x, y } = neighbour.unwrap_or(monitor).center();
    let centred = Point::new(x - size.width / 2, y - size.height / 2);
    let corner = neighbour.map_or(centred, |neighbour| {
        let taken = neighbour.grown(GAP);
        let level = neighbour.bottom() - size.height;
        if taken.x - size.width >= room.x {
            Point::new(taken.x - size.width, level)
        } else if taken.right() + size.width <= room.right() {
            Point::new(taken.right(), level)
        } else if taken.y - size.height >= room.y {
            Point::new(centred.x, taken.y - size.height)
        } else {
            Point::new(centred.x, taken.bottom())
        }
    });
    Rect::at(corner, size).slid_into(room).origin()
}

/// An area that the pet gave in logical pixels, in desktop pixels. Only the pet's own monitors can
/// convert it: each has its own origin and scale, and winit's scale may differ from the pet's.
pub fn in_pixels(area: Rect, monitors: &[Monitor]) -> Option<Rect> {
    let logical = |x: i32, y: i32| (f64::from(x), f64::from(y));
    let middle = monitor::locate(monitors, logical(area.center().x, area.center().y))?;
    let monitor = monitor::nearest(monitors, middle)?;
    let start = monitor.to_desktop(logical(area.x, area.y));
    let end = monitor.to_desktop(logical(area.right(), area.bottom()));
    Some(Rect::from_edges(start.x, start.y, end.x, end.y))
}

#[cfg(test)]
mod tests {
    use deskimp_core::model::monitor::Output;

    use super::*;

    #[test]
    fn with_mixed_scales_an_area_keeps_its_place_on_its_own_monitor() {
        let output = |bounds, scale| Output {
            bounds,
            work_area: bounds,
            scale,
            primary: false,
            refresh_rate: None,
        };
        let (left, right) = (Rect::new(0, 0, 1920, 1080), Rect::new(1920, 0, 3840, 2160));
        for scales in [[1.0, 2.0], [2.0, 1.0], [1.5, 1.5]] {
            let monitors =
                monitor::from_physical(&[output(left, scales[0]), output(right, scales[1])]);
            for monitor in &monitors {
                assert_eq!(in_pixels(monitor.logical_work_area(), &monitors), Some(monitor.bounds));
            }
        }
        let monitors = monitor::from_physical(&[output(left, 1.0), output(right, 2.0)]);
        let pet = in_pixels(Rect::new(3700, 940, 112, 121), &monitors);
        assert_eq!(pet, Some(Rect::new(5480, 1880, 224, 242)));
        assert_eq!(in_pixels(left, &[]), None);
    }

    #[test]
    fn a_window_opens_by_its_neighbour_and_on_the_monitor() {
        let at = |neighbour| opening(Size::new(400, 200), neighbour, Rect::new(1000, 0, 1000, 800));
        assert_eq!(at(None), Point::new(1300, 300));
        assert_eq!(at(Some(Rect::new(1880, 680, 100, 100))), Point::new(1468, 580));
        assert_eq!(at(Some(Rect::new(1000, 20, 100, 100))), Point::new(1112, 12));
        assert_eq!(at(Some(Rect::new(1350, 680, 300, 100))), Point::new(1300, 468));
        assert_eq!(at(Some(Rect::new(1350, 20, 300, 100))), Point::new(1300, 132));
    }
}
