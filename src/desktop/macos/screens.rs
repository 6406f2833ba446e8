//! The screens, and conversion between desktop pixels and AppKit's points, whose y points up.

use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::model::monitor::{self, Monitor, Output};
use objc2::{MainThreadMarker, available};
use objc2_app_kit::NSScreen;
use objc2_foundation::{NSPoint, NSRect, NSSize};

/// The screens, as they were when last read.
#[derive(Default, PartialEq)]
pub struct MacScreens {
    pub monitors: Vec<Monitor>,
    /// Each monitor's area in points, in the same order.
    pub areas: Vec<ScreenArea>,
    /// The height of the first screen, whose bottom left is AppKit's origin.
    height: f64,
}

/// One screen's geometry in points, with y pointing down.
#[derive(PartialEq)]
pub struct ScreenArea {
    pub bounds: Rect,
    pub work_area: Rect,
    /// The height of its camera notch.
    pub notch: i32,
}

impl MacScreens {
    pub fn read(main: MainThreadMarker) -> Self {
        let screens = NSScreen::screens(main).to_vec();
        let height = screens.first().map_or(0.0, |first| first.frame().size.height);
        let flip = |NSRect { origin, size }| {
            rounded(NSRect::new(NSPoint::new(origin.x, height - origin.y - size.height), size))
        };
        let (mut outputs, mut areas) = (Vec::new(), Vec::new());
        for (index, screen) in screens.iter().enumerate() {
            let (bounds, work_area) = (flip(screen.frame()), flip(screen.visibleFrame()));
            let scale = screen.backingScaleFactor();
            let notch = if available!(macos = 12.0) { screen.safeAreaInsets().top } else { 0.0 };
            let refresh_rate =
                available!(macos = 12.0).then(|| screen.maximumFramesPerSecond() as f64);
            outputs.push(Output { bounds, work_area, scale, primary: index == 0, refresh_rate });
            areas.push(ScreenArea { bounds, work_area, notch: notch.ceil() as i32 });
        }
        Self { monitors: monitor::from_logical(&outputs), areas, height }
    }

    pub fn to_desktop(&self, place: NSPoint) -> Option<Point> {
        monitor::locate(&self.monitors, (place.x, self.height - place.y))
    }

    pub fn to_screen(&self, point: Point) -> Option<NSPoint> {
        let (x, y) = monitor::nearest(&self.monitors, point)?.to_logical(point);
        Some(NSPoint::new(x, self.height - y))
    }

    /// The frame of a window with room for these pixels, and how many of them make a point.
    /// Windows come in whole points, so it may be a pixel larger.
    pub fn frame_for(&self, bounds: Rect) -> Option<(NSRect, f64)> {
        let monitor = monitor::nearest(&self.monitors, bounds.center())?;
        let (left, top) = monitor.to_logical(bounds.origin());
        let points = |pixels: i32| (f64::from(pixels) / monitor.scale).ceil();
        let size = NSSize::new(points(bounds.width), points(bounds.height));
        let origin = NSPoint::new(left.floor(), self.height - top.floor() - size.height);
        Some((NSRect::new(origin, size), monitor.scale))
    }
}

pub fn rounded(NSRect { origin, size }: NSRect) -> Rect {
    let [x, y, width, height] =
        [origin.x, origin.y, size.width, size.height].map(|value| value.round() as i32);
    Rect::new(x, y, width, height)
}
