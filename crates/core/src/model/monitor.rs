//! Monitors, and converting between desktop pixels and the logical pixels that users give.
//!
//! A desktop pixel is always a pixel of the monitor that it is on. Where scales differ, monitors that
//! touch in one measure may have a gap in the other, but they never come to overlap.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::geometry::{Point, Rect};

/// The time between frames on a monitor whose refresh rate is unknown.
pub const USUAL_FRAME_INTERVAL: Duration = Duration::from_nanos(1_000_000_000 / 60);
/// Virtual displays and some drivers report other rates, such as 0 or 1, when they don't know.
const REAL_REFRESH_RATES: RangeInclusive<f64> = 20.0..=1000.0;

/// A place in logical pixels, which may lie between two of them.
pub type Logical = (f64, f64);

/// One monitor, in desktop pixels.
#[derive(Debug, Clone, PartialEq)]
pub struct Monitor {
    pub bounds: Rect,
    /// What panels and docks leave free.
    pub work_area: Rect,
    /// Desktop pixels in one logical pixel.
    pub scale: f64,
    pub primary: bool,
    /// The top left of `bounds`.
    pub logical_origin: Logical,
    /// In hertz, if the system tells.
    pub refresh_rate: Option<f64>,
}

/// A monitor as its window system measures it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Output {
    pub bounds: Rect,
    pub work_area: Rect,
    pub scale: f64,
    pub primary: bool,
    /// In hertz, if the system tells.
    pub refresh_rate: Option<f64>,
}

impl Monitor {
    /// The time between two of its frames.
    pub fn frame_interval(&self) -> Duration {
        let rate = self.refresh_rate.filter(|rate| REAL_REFRESH_RATES.contains(rate));
        rate.map_or(USUAL_FRAME_INTERVAL, |rate| Duration::from_secs_f64(rate.recip()))
    }

    pub fn to_desktop(&self, (x, y): Logical) -> Point {
        let along = |start: i32, offset: f64| (f64::from(start) + offset * self.scale).round();
        let (left, top) = self.logical_origin;
        Point::new(along(self.bounds.x, x - left) as i32, along(self.bounds.y, y - top) as i32)
    }

    pub fn to_logical(&self, point: Point) -> Logical {
        let (inside, (left, top)) = (point - self.bounds.origin(), self.logical_origin);
        (left + f64::from(inside.x) / self.scale, top + f64::from(inside.y) / self.scale)
    }

    pub fn logical_work_area(&self) -> Rect {
        self.logical_bounds(self.work_area)
    }

    /// The logical pixels that lie wholly inside an area of this monitor.
    pub fn logical_bounds(&self, area: Rect) -> Rect {
        let (left, top) = self.to_logical(area.origin());
        let (right, bottom) = self.to_logical(Point::new(area.right(), area.bottom()));
        Rect::from_edges(left.ceil() as i32, top.ceil() as i32, right as i32, bottom as i32)
    }
}

/// For systems that measure in device pixels.
pub fn from_physical(outputs: &[Output]) -> Vec<Monitor> {
    let smallest = outputs.iter().map(|output| output.scale).fold(f64::INFINITY, f64::min);
    let monitor = |&Output { bounds, work_area, scale, primary, refresh_rate }: &Output| {
        let logical_origin = (f64::from(bounds.x) / smallest, f64::from(bounds.y) / smallest);
        Monitor { bounds, work_area, scale, primary, logical_origin, refresh_rate }
    };
    outputs.iter().map(monitor).collect()
}

/// For systems that measure in logical pixels.
pub fn from_logical(outputs: &[Output]) -> Vec<Monitor> {
    let largest = outputs.iter().map(|output| output.scale).fold(0.0, f64::max);
    let monitor = |&Output { bounds, work_area, scale, primary, refresh_rate }: &Output| {
        let along = |start: i32, edge: i32| {
            (f64::from(start) * largest + f64::from(edge - start) * scale).round() as i32
        };
        let (across, down) = (|x| along(bounds.x, x), |y| along(bounds.y, y));
        let convert = |area: Rect| {
            Rect::from_edges(
                across(area.x),
                down(area.y),
                across(area.right()),
                down(area.bottom()),
            )
        };
        Monitor {
            bounds: convert(bounds),
            work_area: convert(work_area),
            scale,
            primary,
            logical_origin: (bounds.x.into(), bounds.y.into()),
            refresh_rate,
        }
    };
    outputs.iter().map(monitor).collect()
}

/// The desktop pixel at a logical place, measured on the monitor nearest to it.
pub fn locate(monitors: &[Monitor], place: Logical) -> Option<Point> {
    let distance =
        |monitor: &&Monitor| monitor.bounds.distance_to(monitor.to_desktop(place)) / monitor.scale;
    let nearest = monitors.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
    Some(nearest.to_desktop(place))
}

pub fn nearest(monitors: &[Monitor], point: Point) -> Option<&Monitor> {
    let distance = |monitor: &Monitor| monitor.bounds.distance_to(point);
    monitors.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn output(x: i32, width: i32, scale: f64) -> Output {
        let bounds = Rect::new(x, 0, width, 600);
        Output {
            bounds,
            work_area: Rect::new(x, 30, width, 570),
            scale,
            primary: false,
            refresh_rate: None,
        }
    }

    #[test]
    fn logical_monitors_of_mixed_scales_keep_their_own_pixels_and_their_order() {
        let monitors =
            from_logical(&[output(-800, 800, 1.0), output(0, 1000, 2.0), output(1000, 800, 1.5)]);
        let bounds: Vec<_> = monitors.iter().map(|monitor| monitor.bounds).collect();
        let expected = [(-1600, 800, 600), (0, 2000, 1200), (2000, 1200, 900)];
        assert_eq!(bounds, expected.map(|(x, width, height)| Rect::new(x, 0, width, height)));
        assert_eq!(monitors[2].work_area, Rect::new(2000, 45, 1200, 855));
        for (place, pixel) in [(-10.0, -810), (10.0, 20), (1010.0, 2015)] {
            let point = locate(&monitors, (place, 0.0)).unwrap();
            assert_eq!(point.x, pixel);
            assert_eq!(nearest(&monitors, point).unwrap().to_logical(point), (place, 0.0));
        }
    }

    #[test]
    fn every_logical_place_on_physical_monitors_of_mixed_scales_has_one_monitor() {
        let monitors = from_physical(&[output(0, 1000, 1.0), output(1000, 2000, 2.0)]);
        assert_eq!(locate(&monitors, (900.0, 10.0)), Some(Point::new(900, 10)));
        assert_eq!(locate(&monitors, (1100.0, 10.0)), Some(Point::new(1200, 20)));
    }
}
