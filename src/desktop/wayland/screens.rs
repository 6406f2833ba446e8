//! Outputs as monitors, with their scales and what their panels leave free.
//!
//! Layer-shell gives the size of the area that panels leave free, but not its position. We place
//! everything relative to that area's corner. So only `deskimp move`, and a pointer seen outside
//! our surfaces, need the compositor's socket to say where the corner is.

use deskimp_core::model::geometry::{Point, Rect, Size};
use deskimp_core::model::monitor::{self, Logical, Monitor, Output};
use smithay_client_toolkit::output::{OutputInfo, OutputState};
use wayland_client::protocol::wl_output::{Transform, WlOutput};

use super::display::WaylandDisplay;
use super::ipc::CompositorIpc;
use super::surface::{ConfigureState, LayerPlacement, LayerSurface, Tier, WaylandSurface};

/// A fractional scale is a multiple of one over this.
const SCALE_STEPS: f64 = 120.0;

/// An output, and the monitor that it is to the core.
#[derive(Clone, PartialEq)]
pub struct WaylandOutput {
    pub output: WlOutput,
    pub monitor: Monitor,
}

impl WaylandOutput {
    /// The logical rectangle that holds these desktop pixels, for [`LayerSurface::place`].
    pub fn place_of(&self, bounds: Rect) -> Rect {
        let logical = |length: i32| f64::from(length) / self.monitor.scale;
        let corner = bounds.origin() - self.monitor.work_area.origin();
        Rect::new(
            logical(corner.x).round() as i32,
            logical(corner.y).round() as i32,
            (logical(bounds.width).ceil() as i32).max(1),
            (logical(bounds.height).ceil() as i32).max(1),
        )
    }

    /// Where a place's top left is on the whole desktop.
    pub fn origin_of(&self, place: Rect) -> Logical {
        let (left, top) = self.monitor.to_logical(self.monitor.work_area.origin());
        (left + f64::from(place.x), top + f64::from(place.y))
    }

    /// A place that covers the output, on whichever sides its panels are.
    pub fn everywhere(&self) -> Rect {
        let (whole, free) = (self.monitor.bounds, self.monitor.work_area);
        self.place_of(free.grown((whole.width - free.width).max(whole.height - free.height)))
    }
}

/// The compositor's outputs, with the means to measure them.
#[derive(Default)]
pub struct WaylandOutputs {
    pub list: Vec<WaylandOutput>,
    /// A surface on each output that is never shown. The size that the compositor offers it is the
    /// free area.
    gauges: Vec<LayerSurface>,
    measured: Vec<(WlOutput, Output)>,
}

impl WaylandOutputs {
    /// Updates the list once every output has been measured. Returns whether it changed.
    pub fn catch_up(&mut self, display: &WaylandDisplay, outputs: &OutputState) -> bool {
        self.gauges
            .retain(|gauge| outputs.outputs().any(|output| output == gauge.placement.output));
        let (mut measured, mut names, mut is_complete) = (Vec::new(), Vec::new(), true);
        for output in outputs.outputs() {
            match (outputs.info(&output), self.gauge(display, &output)) {
                (None, _) | (_, ConfigureState::Awaited) => is_complete = false,
                (Some(info), state) => {
                    let Some(measure) = measure(&info, state) else { continue };
                    measured.push((output, measure));
                    names.push(info.name.unwrap_or_default());
                }
            }
        }
        if !is_complete || measured == self.measured {
            return false;
        }
        let placed = measured
            .iter()
            .zip(names)
            .map(|(&(_, output), name)| Output { work_area: free_area(output, &name), ..output });
        let monitors = monitor::from_logical(&placed.collect::<Vec<_>>());
        let screen = |((output, _), monitor): (&(WlOutput, _), _)| WaylandOutput {
            output: output.clone(),
            monitor,
        };
        self.list = measured.iter().zip(monitors).map(screen).collect();
        self.measured = measured;
        true
    }

    pub fn monitors(&self) -> Vec<Monitor> {
        self.list.iter().map(|screen| screen.monitor.clone()).collect()
    }

    fn gauge(&mut self, display: &WaylandDisplay, output: &WlOutput) -> ConfigureState {
        if let Some(gauge) = self.gauges.iter().find(|gauge| gauge.placement.output == *output) {
            return gauge.state();
        }
        let placement = LayerPlacement { output: output.clone(), tier: Tier::Background };
        let gauge =
            LayerSurface::new(display, WaylandSurface::new(display), placement, "deskimp-gauge");
        gauge.stretch();
        gauge.commit();
        self.gauges.push(gauge);
        ConfigureState::Awaited
    }
}

fn measure(info: &OutputInfo, state: ConfigureState) -> Option<Output> {
    let mode = info.modes.iter().find(|mode| mode.current)?;
    let (across, down) = mode.dimensions;
    let is_turned = matches!(
        info.transform,
        Transform::_90 | Transform::_270 | Transform::Flipped90 | Transform::Flipped270
    );
    let pixels = if is_turned { (down, across) } else { (across, down) };
    let whole_scale = info.scale_factor.max(1);
    let (width, height) =
        info.logical_size.unwrap_or((pixels.0 / whole_scale, pixels.1 / whole_scale));
    let (x, y) = info.logical_position.unwrap_or(info.location);
    let bounds = Rect::new(x, y, width, height);
    let free = match state {
        ConfigureState::Granted(size) if size.area() > 0 => size,
        _ => Size::new(width, height),
    };
    let scale = (f64::from(pixels.0) / f64::from(width) * SCALE_STEPS).round() / SCALE_STEPS;
    (bounds.size().area() > 0 && scale > 0.0).then_some(Output {
        bounds,
        work_area: Rect::at(bounds.origin(), free).intersection(bounds)?,
        scale,
        // Wayland has no primary output, but most people put theirs at the origin.
        primary: bounds.contains(Point::default()),
        refresh_rate: Some(f64::from(mode.refresh_rate) / 1000.0),
    })
}

fn free_area(Output { bounds, work_area, .. }: Output, name: &str) -> Rect {
    let has_panels = work_area != bounds;
    let middle = CompositorIpc::find()
        .filter(|_| has_panels)
        .and_then(|ipc| ipc.middle_of_free_area(name, bounds));
    let corner = middle.map(|middle| work_area.origin() + (middle - work_area.center()));
    corner.map_or(work_area, |corner| Rect::at(corner, work_area.size()).slid_into(bounds))
}
