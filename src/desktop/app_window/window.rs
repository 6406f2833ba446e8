//! The system's window, and the pixels in it.

use std::num::NonZeroU32;
use std::rc::Rc;

use anyhow::Context as _;
use deskimp_core::model::geometry::{Point, Rect, Size, scaled};
use deskimp_pets::pet::codec;
use deskimp_raster::mesh::{PixelBuffer, Rasteriser};
use egui::{ClippedPrimitive, Context, IconData, Vec2, ViewportBuilder, vec2};
use winit::dpi::{LogicalPosition, LogicalSize, PhysicalPosition, PhysicalSize, Position};
use winit::event_loop::ActiveEventLoop;
use winit::monitor::MonitorHandle;
use winit::window::Window;

use super::presenter::{PlainPresenter, Presenter};
use super::{OUTLINE, Options, place, system};
use crate::desktop::{APP_ID, ICON};

/// What a window may cover of a small monitor, leaving room for its frame and the panels.
const MAX_OF_MONITOR: f32 = 0.88;

/// A window, with the means to draw egui's output on it.
pub struct WindowSurface {
    presenter: Box<dyn Presenter>,
    pub window: Rc<Window>,
    pub rasteriser: Rasteriser,
}

impl WindowSurface {
    /// Opens the window hidden, as AccessKit requires.
    pub fn open(
        event_loop: &ActiveEventLoop,
        context: &Context,
        options: &Options,
    ) -> anyhow::Result<Self> {
        let area = options.within.or_else(|| monitor_area(event_loop, options.beside));
        let size = area.map_or(options.size, |area| fitted_size(options, area));
        let moves = match area.filter(|_| options.floating) {
            Some(area) => moves_to_place(event_loop, size, options, area),
            None => Vec::new(),
        };
        // egui's own `create_window` would fix sizes and places at the first monitor's scale.
        let mut attributes =
            egui_winit::create_winit_window_attributes(context, describe(options, size)?);
        attributes.position = moves.last().copied();
        let window = Rc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        moves.into_iter().for_each(|position| window.set_outer_position(position));
        let presenter = match options.floating {
            true => system::floating_presenter(&window)?,
            false => Box::new(PlainPresenter::new(&window)?),
        };
        Ok(Self { presenter, window, rasteriser: Rasteriser::default() })
    }

    pub fn show(
        &mut self,
        context: &Context,
        primitives: &[ClippedPrimitive],
    ) -> anyhow::Result<()> {
        let size = self.window.inner_size();
        // A minimised window can have no size.
        let Some((width, height)) = NonZeroU32::new(size.width).zip(NonZeroU32::new(size.height))
        else {
            return Ok(());
        };
        self.presenter.present(PhysicalSize { width, height }, &mut |pixels| {
            let (width, scale) = (size.width as usize, context.pixels_per_point());
            let background = context.global_style().visuals.panel_fill;
            self.rasteriser.draw(&mut PixelBuffer { pixels, width, scale }, background, primitives);
            self.window.pre_present_notify();
        })
    }
}

fn describe(options: &Options, size: Vec2) -> anyhow::Result<ViewportBuilder> {
    let icon = codec::decode_png(ICON)?;
    let (width, height) = icon.dimensions();
    let mut builder = ViewportBuilder::default()
        .with_title(options.title)
        .with_app_id(APP_ID)
        .with_icon(IconData { rgba: icon.into_raw(), width, height })
        .with_inner_size(size)
        .with_min_inner_size(options.least_size)
        .with_visible(false);
    if options.floating {
        builder = (builder.with_decorations(false).with_resizable(false).with_always_on_top())
            .with_inner_size(size + Vec2::splat(2.0 * OUTLINE.margin))
            .with_transparent(OUTLINE.radius > 0.0);
    }
    Ok(builder)
}

/// The monitor nearest to `neighbour`, or else the primary one, in logical pixels.
fn monitor_area(event_loop: &ActiveEventLoop, neighbour: Option<Rect>) -> Option<Rect> {
    let areas = event_loop.available_monitors().map(logical_area);
    match neighbour.map(Rect::center) {
        Some(point) => areas.min_by_key(|area| area.distance_to(point) as i64),
        None => event_loop.primary_monitor().map(logical_area),
    }
}

fn fitted_size(options: &Options, area: Rect) -> Vec2 {
    let room = vec2(area.width as f32, area.height as f32) * MAX_OF_MONITOR;
    options.size.min(room.floor()).max(options.least_size)
}

/// The positions to give the hidden window in turn. The last is where it opens.
fn moves_to_place(
    event_loop: &ActiveEventLoop,
    size: Vec2,
    options: &Options,
    area: Rect,
) -> Vec<Position> {
    let size_at = |scale| Size::new(scaled(size.x as i32, scale), scaled(size.y as i32, scale));
    // The shadow may reach into the gap around the window.
    let place_at = |scale, beside, area| {
        let (corner, margin) =
            (place::opening(size_at(scale), beside, area), scaled(OUTLINE.margin as i32, scale));
        Point::new(corner.x - margin, corner.y - margin)
    };
    let monitors = system::pixel_monitors(event_loop);
    let in_pixels = |area: Option<Rect>| place::in_pixels(area?, &monitors);
    let Some(area) = in_pixels(options.within) else {
        let corner = place_at(1.0, options.beside, area);
        return vec![LogicalPosition::new(corner.x, corner.y).into()];
    };
    let mut handles = event_loop.available_monitors();
    let handle = handles.find(|handle| physical_area(handle).contains(area.center()));
    let scale = handle.map_or(1.0, |handle| handle.scale_factor());
    let corner = place_at(scale, in_pixels(options.beside), area);
    // The first move gives the window this monitor's scale, which resizes it and may shift it.
    [area.origin(), corner].map(|point| PhysicalPosition::new(point.x, point.y).into()).into()
}

fn physical_area(monitor: &MonitorHandle) -> Rect {
    let (PhysicalPosition { x, y }, PhysicalSize { width, height }) =
        (monitor.position(), monitor.size());
    Rect::new(x, y, width as i32, height as i32)
}

fn logical_area(monitor: MonitorHandle) -> Rect {
    let scale = monitor.scale_factor();
    let LogicalPosition { x, y } = monitor.position().to_logical(scale);
    let LogicalSize { width, height } = monitor.size().to_logical(scale);
    Rect::new(x, y, width, height)
}
