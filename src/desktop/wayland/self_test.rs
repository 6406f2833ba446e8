//! Reading the screen through wlr-screencopy, for the self-test.

use std::sync::mpsc::{self, Sender};

use anyhow::{Context, bail, ensure};
use deskimp_core::model::geometry::Rect;
use image::{RgbImage, imageops};
use smithay_client_toolkit::dispatch2::Dispatch2;
use smithay_client_toolkit::output::OutputData;
use smithay_client_toolkit::shm::slot::SlotPool;
use wayland_client::protocol::wl_output::Transform;
use wayland_client::protocol::wl_shm::Format;
use wayland_client::{Connection, EventQueue, Proxy, QueueHandle, WEnum};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_frame_v1::{
    Event, Flags, ZwlrScreencopyFrameV1 as Frame,
};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_manager_v1::ZwlrScreencopyManagerV1 as Manager;

use super::WaylandConnection;
use super::display::IgnoreEvents;
use super::session::WaylandSession;
use crate::desktop::self_test::{ScreenReader, picture_from_bgrx};

const REFUSED: &str = "the compositor refused";

pub fn screen_reader(
    WaylandConnection(display, mut events): WaylandConnection,
) -> anyhow::Result<ScreenReader> {
    let manager = display.globals.bind(&display.queue, 1..=1, IgnoreEvents).ok();
    let manager: Manager = manager.context("this compositor has no wlr-screencopy")?;
    let mut pool = SlotPool::new(1 << 16, &display.shm)?;
    let mut session = super::measure_outputs(display, &mut events)?;
    Ok(Box::new(move |area| read(&manager, &mut pool, &mut session, &mut events, area)))
}

fn read(
    manager: &Manager,
    pool: &mut SlotPool,
    session: &mut WaylandSession,
    events: &mut EventQueue<WaylandSession>,
    area: Rect,
) -> anyhow::Result<RgbImage> {
    let mut screens = session.screens.list.iter();
    let screen = screens.find(|it| it.monitor.logical_work_area().contains(area.center()));
    let screen = screen.context("the monitor has gone")?;
    let transform = screen.output.data::<OutputData>().map(OutputData::transform);
    ensure!(transform == Some(Transform::Normal), "the monitor is turned or flipped");
    let (left, top) = screen.monitor.logical_origin;
    let (sender, news) = mpsc::channel();
    let frame = manager.capture_output_region(
        0,
        &screen.output,
        area.x - left as i32,
        area.y - top as i32,
        area.width,
        area.height,
        &events.handle(),
        FrameEvents(sender),
    );
    let mut next = || loop {
        match news.try_recv() {
            Ok(event) => break anyhow::Ok(event),
            Err(_) => events.blocking_dispatch(session)?,
        };
    };

    let Event::Buffer { format, width, height, stride } = next()? else { bail!(REFUSED) };
    let (format, is_rgb) = match format {
        WEnum::Value(it @ (Format::Xrgb8888 | Format::Argb8888)) => (it, false),
        WEnum::Value(it @ (Format::Xbgr8888 | Format::Abgr8888)) => (it, true),
        other => bail!("its pixels are in an unknown format, {other:?}"),
    };
    let (width, height) = (width as i32, height as i32);
    let (buffer, _) = pool.create_buffer(width, height, stride as i32, format)?;
    frame.copy(buffer.wl_buffer());
    let mut is_upside_down = false;
    loop {
        match next()? {
            Event::Flags { flags: WEnum::Value(flags) } => {
                is_upside_down = flags.contains(Flags::YInvert);
            }
            Event::Ready { .. } => break,
            _ => bail!(REFUSED),
        }
    }
    frame.destroy();

    let rows = buffer.canvas(pool).context(REFUSED)?.chunks_exact(stride as usize);
    let bytes: Vec<_> = rows.take(height as usize).map(|row| &row[..width as usize * 4]).collect();
    let mut picture = picture_from_bgrx(width, height, &bytes.concat())?;
    if is_rgb {
        picture.pixels_mut().for_each(|pixel| pixel.0.reverse());
    }
    if is_upside_down {
        imageops::flip_vertical_in_place(&mut picture);
    }
    Ok(picture)
}

/// Passes a frame's events on.
struct FrameEvents(Sender<Event>);

impl Dispatch2<Frame, WaylandSession> for FrameEvents {
    fn event(
        &self,
        _: &mut WaylandSession,
        _: &Frame,
        event: Event,
        _: &Connection,
        _: &QueueHandle<WaylandSession>,
    ) {
        let _ = self.0.send(event);
    }
}
