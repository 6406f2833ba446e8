//! The tests' own Wayland client: the apps that the user is working in, a panel, and the mouse.
//!
//! Only sway has the mouse. It is a virtual one, since sway confines the outer X11 pointer to the
//! output where its button went down.

use std::io::Write;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use deskimp_core::model::geometry::{Point, Size};
use smithay_client_toolkit::reexports::client::globals::{GlobalListContents, registry_queue_init};
use smithay_client_toolkit::reexports::client::protocol::{
    wl_buffer::WlBuffer,
    wl_callback::{self, WlCallback},
    wl_compositor::WlCompositor,
    wl_keyboard::{self, WlKeyboard},
    wl_pointer::{self, Axis, AxisSource, ButtonState, WlPointer},
    wl_registry::WlRegistry,
    wl_seat::WlSeat,
    wl_shm::{Format, WlShm},
    wl_shm_pool::WlShmPool,
    wl_surface::WlSurface,
};
use smithay_client_toolkit::reexports::client::{
    Connection, Dispatch, Proxy, QueueHandle, WEnum, delegate_noop,
};
use smithay_client_toolkit::reexports::protocols::xdg::shell::client::{
    xdg_surface::{self, XdgSurface},
    xdg_toplevel::{self, XdgToplevel},
    xdg_wm_base::{self, XdgWmBase},
};
use smithay_client_toolkit::reexports::protocols_wlr::layer_shell::v1::client::{
    zwlr_layer_shell_v1::{Layer, ZwlrLayerShellV1},
    zwlr_layer_surface_v1::{self, Anchor, ZwlrLayerSurfaceV1},
};
use smithay_client_toolkit::reexports::protocols_wlr::virtual_pointer::v1::client::{
    zwlr_virtual_pointer_manager_v1::ZwlrVirtualPointerManagerV1,
    zwlr_virtual_pointer_v1::ZwlrVirtualPointerV1,
};

use crate::desktop::waiting::TIMEOUT;
use crate::screen::BACKDROP;

#[derive(Default)]
pub struct Seen {
    /// In the app's own coordinates.
    pub clicks: Vec<Point>,
    pub has_keyboard: bool,
}

pub struct Client {
    pub seen: Arc<Mutex<Seen>>,
    connection: Connection,
    queue: QueueHandle<Events>,
    compositor: WlCompositor,
    windows: XdgWmBase,
    layers: Option<ZwlrLayerShellV1>,
    mouse: Option<ZwlrVirtualPointerV1>,
    started: Instant,
}

impl Client {
    pub fn connect(display: &Path) -> Self {
        let connection = Connection::from_socket(UnixStream::connect(display).unwrap()).unwrap();
        let (globals, mut queue) = registry_queue_init(&connection).unwrap();
        let handle = queue.handle();
        let seat: WlSeat = globals.bind(&handle, 1..=1, ()).unwrap();
        seat.get_pointer(&handle, ());
        seat.get_keyboard(&handle, ());
        let mice: Option<ZwlrVirtualPointerManagerV1> = globals.bind(&handle, 1..=1, ()).ok();
        let mut events = Events {
            seen: Arc::default(),
            memory: globals.bind(&handle, 1..=1, ()).unwrap(),
            pointer: Point::default(),
            size: Size::new(0, 0),
        };
        let seen = events.seen.clone();
        // It ends with the compositor.
        std::thread::spawn(move || while queue.blocking_dispatch(&mut events).is_ok() {});
        Self {
            seen,
            connection,
            compositor: globals.bind(&handle, 1..=1, ()).unwrap(),
            windows: globals.bind(&handle, 1..=1, ()).unwrap(),
            layers: globals.bind(&handle, 1..=1, ()).ok(),
            mouse: mice.map(|mice| mice.create_virtual_pointer(Some(&seat), &handle, ())),
            queue: handle,
            started: Instant::now(),
        }
    }

    /// On the focused output.
    pub fn open_window(&self) -> XdgToplevel {
        let surface = self.compositor.create_surface(&self.queue, ());
        let window = self.windows.get_xdg_surface(&surface, &self.queue, surface.clone());
        let toplevel = window.get_toplevel(&self.queue, ());
        surface.commit();
        self.sync();
        toplevel
    }

    /// On the focused output.
    pub fn open_panel(&self, height: i32) {
        let (queue, name) = (&self.queue, "panel".to_owned());
        let surface = self.compositor.create_surface(queue, ());
        let layers = self.layers.as_ref().expect("a compositor with layer-shell");
        let panel =
            layers.get_layer_surface(&surface, None, Layer::Top, name, queue, surface.clone());
        panel.set_anchor(Anchor::Left | Anchor::Right | Anchor::Bottom);
        panel.set_size(0, height as u32);
        panel.set_exclusive_zone(height);
        surface.commit();
        self.sync();
    }

    /// In fractions of the box around all outputs.
    pub fn point_at(&self, across: f64, down: f64) {
        const WHOLE: u32 = 1 << 24;
        let [x, y] = [across, down].map(|fraction| (fraction * f64::from(WHOLE)) as u32);
        self.mouse().motion_absolute(self.time(), x, y, WHOLE, WHOLE);
        self.end_frame();
    }

    pub fn set_button(&self, code: u32, is_down: bool) {
        let state = if is_down { ButtonState::Pressed } else { ButtonState::Released };
        self.mouse().button(self.time(), code, state);
        self.end_frame();
    }

    pub fn scroll_down(&self, notches: i32) {
        self.mouse().axis_source(AxisSource::Wheel);
        self.mouse().axis_discrete(
            self.time(),
            Axis::VerticalScroll,
            (notches * 15).into(),
            notches,
        );
        self.end_frame();
    }

    fn mouse(&self) -> &ZwlrVirtualPointerV1 {
        self.mouse.as_ref().expect("a compositor with virtual pointers")
    }

    fn end_frame(&self) {
        self.mouse().frame();
        self.sync();
    }

    /// `Connection::roundtrip` would sleep on if our other thread read its answer.
    pub fn sync(&self) {
        let (done, answer) = channel();
        self.connection.display().sync(&self.queue, done);
        self.connection.flush().unwrap();
        answer.recv_timeout(TIMEOUT).expect("the compositor answers");
    }

    fn time(&self) -> u32 {
        self.started.elapsed().as_millis() as u32
    }
}

struct Events {
    seen: Arc<Mutex<Seen>>,
    memory: WlShm,
    pointer: Point,
    /// Of the window that is being configured.
    size: Size,
}

impl Events {
    fn paint(&self, surface: &WlSurface, size: Size, queue: &QueueHandle<Self>) {
        // A size of 0 leaves the choice to us.
        let (width, height) = (size.width.max(1), size.height.max(1));
        let [red, green, blue] = BACKDROP;
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&[blue, green, red, 255].repeat((width * height) as usize)).unwrap();
        let pool = self.memory.create_pool(file.as_fd(), width * height * 4, queue, ());
        let buffer = pool.create_buffer(0, width, height, width * 4, Format::Xrgb8888, queue, ());
        pool.destroy();
        surface.attach(Some(&buffer), 0, 0);
        surface.damage(0, 0, width, height);
        surface.commit();
    }
}

/// Handles the events of one interface that match these patterns, and ignores the rest.
macro_rules! on {
    ($interface:ty, $data:ty, |$events:pat_param, $proxy:pat_param, $own:pat_param, $queue:pat_param| {
        $($event:pat => $action:expr),* $(,)?
    }) => {
        impl Dispatch<$interface, $data> for Events {
            fn event(
                $events: &mut Self,
                $proxy: &$interface,
                event: <$interface as Proxy>::Event,
                $own: &$data,
                _: &Connection,
                $queue: &QueueHandle<Self>,
            ) {
                match event {
                    $($event => $action,)*
                    _ => {}
                }
            }
        }
    };
}

on!(WlRegistry, GlobalListContents, |_, _, _, _| {});
on!(WlCallback, Sender<()>, |_, _, done, _| {
    wl_callback::Event::Done { .. } => done.send(()).unwrap_or_default(),
});
on!(XdgWmBase, (), |_, base, _, _| { xdg_wm_base::Event::Ping { serial } => base.pong(serial) });
on!(XdgToplevel, (), |events, _, _, _| {
    xdg_toplevel::Event::Configure { width, height, .. } => events.size = Size::new(width, height),
});
on!(XdgSurface, WlSurface, |events, window, surface, queue| {
    xdg_surface::Event::Configure { serial } => {
        window.ack_configure(serial);
        events.paint(surface, events.size, queue);
    },
});
on!(ZwlrLayerSurfaceV1, WlSurface, |events, panel, surface, queue| {
    zwlr_layer_surface_v1::Event::Configure { serial, width, height } => {
        panel.ack_configure(serial);
        events.paint(surface, Size::new(width as i32, height as i32), queue);
    },
});
on!(WlPointer, (), |events, _, _, _| {
    wl_pointer::Event::Enter { surface_x, surface_y, .. }
    | wl_pointer::Event::Motion { surface_x, surface_y, .. } => {
        events.pointer = Point::new(surface_x as i32, surface_y as i32)
    },
    wl_pointer::Event::Button { state: WEnum::Value(ButtonState::Pressed), .. } => {
        events.seen.lock().unwrap().clicks.push(events.pointer)
    },
});
on!(WlKeyboard, (), |events, _, _, _| {
    wl_keyboard::Event::Enter { .. } => events.seen.lock().unwrap().has_keyboard = true,
    wl_keyboard::Event::Leave { .. } => events.seen.lock().unwrap().has_keyboard = false,
});
delegate_noop!(Events: ignore WlBuffer);
delegate_noop!(Events: ignore WlSeat);
delegate_noop!(Events: ignore WlShm);
delegate_noop!(Events: ignore WlSurface);
delegate_noop!(Events: WlCompositor);
delegate_noop!(Events: WlShmPool);
delegate_noop!(Events: ZwlrLayerShellV1);
delegate_noop!(Events: ZwlrVirtualPointerManagerV1);
delegate_noop!(Events: ZwlrVirtualPointerV1);
