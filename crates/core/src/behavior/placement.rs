//! Where the pet is, and how large.
//!
//! The pet stands on its feet: the middle of its cell's bottom edge. We remember where the user put
//! those for each arrangement of monitors, and fit the pet into a work area only when showing it. So
//! a panel, or a larger size, moves the pet only for as long as it lasts.

use super::motion::room::{Room, feet_of, standing};
use super::motion::route::Spot;
use crate::model::geometry::{Point, Rect, Size, scaled};
use crate::model::menu::Resize;
use crate::model::monitor::{self, Monitor};
use crate::model::preferences::{DEFAULT_WIDTH, SavedPosition, WIDTHS};
use crate::pet::grid::Grid;

/// The gap to the work area's corner at first, in logical pixels.
const MARGIN: i32 = 24;
const MAX_PLACES: usize = 16;
/// Further than any desktop reaches, and far from overflow.
const REACH: i32 = 1 << 20;

/// The pet's size, and its place in each arrangement of monitors.
#[derive(Debug)]
pub struct Placement {
    monitors: Vec<Monitor>,
    layout: String,
    places: Vec<SavedPosition>,
    /// In logical pixels.
    width: i32,
    cell: Size,
    /// The logical size of what stands in the pet's place in mini mode.
    stand_in: Option<Size>,
    /// While dragged, the pet may straddle two monitors.
    carried: Option<Rect>,
    /// Its feet while it is in flight or roaming. This is never saved.
    wandered: Option<Point>,
}

impl Placement {
    pub(super) fn new(width: i32, places: Vec<SavedPosition>) -> Self {
        Self {
            monitors: Vec::new(),
            layout: String::new(),
            places,
            width,
            cell: Grid::V2.cell,
            stand_in: None,
            carried: None,
            wandered: None,
        }
    }

    /// The pet's cell in desktop pixels. `None` while there is no monitor.
    pub fn rect(&self) -> Option<Rect> {
        self.carried.or_else(|| self.standing_at(self.wandered.or_else(|| self.home())?))
    }

    /// The cell's top left in logical pixels.
    pub fn logical_corner(&self) -> Option<Point> {
        let (x, y) = self.monitor()?.to_logical(self.rect()?.origin());
        Some(Point::new(x.round() as i32, y.round() as i32))
    }

    pub fn width(&self) -> i32 {
        self.width
    }

    pub fn scale(&self) -> f64 {
        self.monitor().map_or(1.0, |monitor| monitor.scale)
    }

    /// The monitor that the pet is on.
    pub fn monitor(&self) -> Option<&Monitor> {
        self.monitor_near(self.rect()?.center())
    }

    pub fn places(&self) -> &[SavedPosition] {
        &self.places
    }

    /// Whether it has been given a place in this arrangement of monitors.
    pub fn has_saved_place(&self) -> bool {
        self.places.iter().any(|place| place.layout == self.layout)
    }

    pub fn monitor_near(&self, point: Point) -> Option<&Monitor> {
        monitor::nearest(&self.monitors, point)
    }

    /// Returns whether the monitors themselves changed, and not only a panel or a scale.
    pub(super) fn set_monitors(&mut self, monitors: Vec<Monitor>) -> bool {
        let name = |Rect { x, y, width, height }| format!("{width}x{height}{x:+}{y:+}");
        let mut names: Vec<_> = monitors.iter().map(|monitor| name(monitor.bounds)).collect();
        names.sort();
        let before = std::mem::replace(&mut self.layout, names.join(" "));
        self.monitors = monitors;
        self.carried = None;
        self.wandered.take_if(|_| before != self.layout);
        before != self.layout
    }

    pub(super) fn set_cell(&mut self, cell: Size) {
        if self.cell != cell {
            self.put_down();
            self.cell = cell;
        }
    }

    pub(super) fn set_stand_in(&mut self, size: Option<Size>) {
        if self.stand_in != size {
            self.put_down();
            self.stand_in = size;
        }
    }

    /// Returns whether the width changed.
    pub(super) fn resize(&mut self, resize: Resize) -> bool {
        let width = match resize {
            Resize::To(width) => width,
            Resize::By(step) => self.width.saturating_add(step),
            Resize::Reset => DEFAULT_WIDTH,
        };
        let width = width.clamp(*WIDTHS.start(), *WIDTHS.end());
        if width == self.width {
            return false;
        }
        self.put_down();
        // The first place depends on the width, so it is pinned before the width changes.
        self.remember(self.home());
        self.width = width;
        true
    }

    pub(super) fn move_to(&mut self, logical_corner: Option<Point>) {
        (self.carried, self.wandered) = (None, None);
        let rect = logical_corner.and_then(|corner| {
            let corner = within_reach(corner);
            let on = |monitor: &Monitor| {
                Rect::at(
                    monitor.to_desktop((corner.x.into(), corner.y.into())),
                    self.size_on(monitor),
                )
            };
            let distance = |monitor: &Monitor| monitor.bounds.distance_to(on(monitor).center());
            let monitor =
                self.monitors.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
            Some(on(monitor).slid_into(monitor.work_area))
        });
        self.remember(rect.map(feet_of));
    }

    pub(super) fn carry(&mut self, pointer: Point, grip: (f64, f64)) {
        let Some(monitor) = self.monitor_near(pointer) else { return };
        let size = self.size_on(monitor);
        let held = Point::new(scaled(size.width, grip.0), scaled(size.height, grip.1));
        let free = Rect::at(pointer - held, size);
        let fitted = free.slid_into(monitor.work_area);
        // Sliding along one edge only lets the pet cross to the next monitor without a leap.
        let choices = [free, Rect { y: fitted.y, ..free }, Rect { x: fitted.x, ..free }];
        self.wandered = None;
        self.carried =
            Some(choices.into_iter().find(|&rect| self.is_covered(rect)).unwrap_or(fitted));
    }

    /// Returns whether the pet was being carried.
    pub(super) fn put_down(&mut self) -> bool {
        let Some(rect) = self.carried.take() else { return false };
        let monitor = self.monitor_near(rect.center());
        let landed = monitor.map(|monitor| {
            standing(feet_of(rect), self.size_on(monitor)).slid_into(monitor.work_area)
        });
        self.remember(landed.map(feet_of));
        true
    }

    /// Shows the pet with its feet here, or with `None` back in its place.
    pub(super) fn wander(&mut self, feet: Option<Point>) {
        self.wandered = feet;
    }

    pub(super) fn monitors(&self) -> &[Monitor] {
        &self.monitors
    }

    /// Where it stands when it is in the place that the user chose.
    pub(super) fn home_spot(&self) -> Option<Spot> {
        let rect = self.standing_at(self.home()?)?;
        Some(Spot { feet: feet_of(rect), room: self.room_on(self.monitor_near(rect.center())?) })
    }

    pub(super) fn room_on(&self, monitor: &Monitor) -> Room {
        Room { area: monitor.work_area, pet: self.size_on(monitor), scale: monitor.scale }
    }

    /// The feet of the place that the user chose, or of the first place.
    pub(super) fn home(&self) -> Option<Point> {
        if let Some(place) = self.places.iter().find(|place| place.layout == self.layout) {
            return Some(within_reach(place.feet));
        }
        let monitor =
            self.monitors.iter().find(|monitor| monitor.primary).or(self.monitors.first())?;
        let (size, area, margin) =
            (self.size_on(monitor), monitor.work_area, scaled(MARGIN, monitor.scale));
        let corner =
            Point::new(area.right() - margin - size.width, area.bottom() - margin - size.height);
        Some(feet_of(Rect::at(corner, size).slid_into(area)))
    }

    fn standing_at(&self, feet: Point) -> Option<Rect> {
        // Feet on a monitor's bottom edge are one pixel outside it.
        let monitor = self.monitor_near(feet - Point::new(0, 1))?;
        Some(standing(feet, self.size_on(monitor)).slid_into(monitor.work_area))
    }

    pub(crate) fn size_on(&self, monitor: &Monitor) -> Size {
        let (shape, width) =
            self.stand_in.map_or((self.cell, self.width), |size| (size, size.width));
        shape.with_width(scaled(width, monitor.scale)).fitted_in(monitor.work_area.size())
    }

    /// Whether all of `rect` lies in two work areas that don't overlap.
    fn is_covered(&self, rect: Rect) -> bool {
        let parts: Vec<_> = self
            .monitors
            .iter()
            .filter_map(|monitor| monitor.work_area.intersection(rect))
            .collect();
        matches!(parts[..], [a, b] if a.intersection(b).is_none() && a.size().area() + b.size().area() == rect.size().area())
    }

    pub(super) fn remember(&mut self, feet: Option<Point>) {
        self.places.retain(|place| place.layout != self.layout);
        if let Some(feet) = feet {
            self.places.insert(0, SavedPosition { layout: self.layout.clone(), feet });
            self.places.truncate(MAX_PLACES);
        }
    }
}

fn within_reach(point: Point) -> Point {
    Point::new(point.x.clamp(-REACH, REACH), point.y.clamp(-REACH, REACH))
}
