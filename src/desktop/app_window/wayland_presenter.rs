//! Shows frames with their alpha on Wayland, where softbuffer's are always opaque.
#![allow(unsafe_code)]

use std::num::NonZeroU32;
use std::rc::Rc;

use anyhow::bail;
use smithay_client_toolkit::shm::Shm;
use smithay_client_toolkit::shm::slot::SlotPool;
use wayland_client::backend::{Backend, ObjectId};
use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::wl_registry::{self, WlRegistry};
use wayland_client::protocol::wl_shm::{Format, WlShm};
use wayland_client::protocol::wl_surface::WlSurface;
use wayland_client::{Connection, Dispatch, EventQueue, Proxy, QueueHandle, delegate_noop};
use winit::dpi::PhysicalSize;
use winit::raw_window_handle::{
    HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle,
};
use winit::window::Window;

use crate::desktop::app_window::presenter::Presenter;

/// Attaches buffers of our own to winit's surface.
pub struct WaylandPresenter {
    pool: SlotPool,
    surface: WlSurface,
    events: EventQueue<NoHandlers>,
    /// Keeps the display and the surface alive, so it must be dropped last.
    _window: Rc<Window>,
}

impl WaylandPresenter {
    pub fn new(window: &Rc<Window>) -> anyhow::Result<Self> {
        let (RawDisplayHandle::Wayland(display), RawWindowHandle::Wayland(handle)) =
            (window.display_handle()?.as_raw(), window.window_handle()?.as_raw())
        else {
            bail!("the window is not a Wayland window");
        };
        // SAFETY: they are a `wl_display` and a `wl_surface`, which live as long as `_window`.
        let (backend, surface) = unsafe {
            (
                Backend::from_foreign_display(display.display.as_ptr().cast()),
                ObjectId::from_ptr(WlSurface::interface(), handle.surface.as_ptr().cast())?,
            )
        };
        let connection = Connection::from_backend(backend);
        let (globals, events) = registry_queue_init(&connection)?;
        let shm: WlShm = globals.bind(&events.handle(), 1..=1, ())?;
        Ok(Self {
            pool: SlotPool::new(1 << 16, &Shm::from(shm))?,
            surface: WlSurface::from_id(&connection, surface)?,
            events,
            _window: Rc::clone(window),
        })
    }
}

impl Presenter for WaylandPresenter {
    fn present(
        &mut self,
        size: PhysicalSize<NonZeroU32>,
        draw: &mut dyn FnMut(&mut [u32]),
    ) -> anyhow::Result<()> {
        // This returns to the pool each buffer that the compositor has finished with.
        self.events.dispatch_pending(&mut NoHandlers)?;
        let (width, height) = (size.width.get() as i32, size.height.get() as i32);
        let (buffer, bytes) =
            self.pool.create_buffer(width, height, width * 4, Format::Argb8888)?;
        // The pool aligns each buffer, and may round its length up.
        draw(&mut bytemuck::cast_slice_mut(bytes)[..(width * height) as usize]);
        buffer.attach_to(&self.surface)?;
        self.surface.damage(0, 0, i32::MAX, i32::MAX);
        self.surface.commit();
        Ok(())
    }
}

/// The state of an event queue whose own events we don't need.
struct NoHandlers;

delegate_noop!(NoHandlers: ignore WlShm);

impl Dispatch<WlRegistry, GlobalListContents> for NoHandlers {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: wl_registry::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}
