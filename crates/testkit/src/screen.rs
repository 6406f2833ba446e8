//! The tests' own X11 client: it reads pixels, and plays the app that the user is working in.

use deskimp_core::model::geometry::{Point, Rect};
use x11rb::connection::Connection;
use x11rb::properties::{WmSizeHints, WmSizeHintsSpecification};
use x11rb::protocol::Event;
use x11rb::protocol::xproto::*;
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

pub const BOUNDS: Rect = Rect::new(0, 0, 1280, 800);
pub const BACKDROP: [u8; 3] = [250, 250, 250];

pub struct Screen {
    #[allow(dead_code, reason = "the benchmark connects to it too")]
    pub name: String,
    pub x: RustConnection,
    pub root: Window,
}

impl Screen {
    pub fn connect(display: &str) -> Self {
        let (x, number) = x11rb::connect(Some(display)).unwrap();
        Self { name: display.into(), root: x.setup().roots[number].root, x }
    }

    /// Four bytes a pixel.
    fn capture(&self, area: Rect) -> Vec<u8> {
        let (x, y, width, height) =
            (area.x as i16, area.y as i16, area.width as u16, area.height as u16);
        let image =
            self.x.get_image(ImageFormat::Z_PIXMAP, self.root, x, y, width, height, !0).unwrap();
        image.reply().unwrap().data
    }

    pub fn pixels(&self, area: Rect) -> Vec<[u8; 3]> {
        self.capture(area).chunks(4).map(colour).collect()
    }

    /// The raw bytes of several areas, all as they were at one moment.
    pub fn snapshot(&self, areas: impl Iterator<Item = Rect>) -> Vec<Vec<u8>> {
        let ask = |Rect { x, y, width, height }| {
            let (x, y, width, height) = (x as i16, y as i16, width as u16, height as u16);
            self.x.get_image(ImageFormat::Z_PIXMAP, self.root, x, y, width, height, !0).unwrap()
        };
        self.x.grab_server().unwrap();
        let asked: Vec<_> = areas.map(ask).collect();
        self.x.ungrab_server().unwrap();
        self.x.flush().unwrap();
        asked.into_iter().map(|image| image.reply().unwrap().data).collect()
    }

    pub fn pixel(&self, point: Point) -> [u8; 3] {
        self.pixels(Rect::new(point.x, point.y, 1, 1))[0]
    }

    /// The smallest rectangle around the pixels in `area` that pass the test.
    pub fn extent(&self, area: Rect, test: impl Fn([u8; 3]) -> bool) -> Option<Rect> {
        let image = self.capture(area);
        let rows: Vec<_> = image.chunks(area.width as usize * 4).collect();
        let (mut top, mut extent) = (area.y, None::<Rect>);
        // Most rows are like the one above, and need no second look.
        for alike in rows.chunk_by(|a, b| a == b) {
            let (row, bottom) = (alike[0].chunks(4), top + alike.len() as i32);
            let passes = |pixel| test(colour(pixel));
            if let Some(first) = row.clone().position(passes) {
                let last = row.clone().rposition(passes).unwrap();
                let found =
                    Rect::from_edges(area.x + first as i32, top, area.x + last as i32 + 1, bottom);
                extent = Some(extent.map_or(found, |extent| extent.union(found)));
            }
            top = bottom;
        }
        extent
    }

    pub fn atom(&self, name: &str) -> Atom {
        self.x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }

    pub fn numbers(&self, window: Window, name: &str) -> Vec<u32> {
        let reply = self
            .x
            .get_property(false, window, self.atom(name), AtomEnum::ANY, 0, 1024)
            .unwrap()
            .reply();
        reply.ok().and_then(|reply| Some(reply.value32()?.collect())).unwrap_or_default()
    }

    pub fn set_numbers(&self, window: Window, name: &str, kind: AtomEnum, values: &[u32]) {
        self.x
            .change_property32(PropMode::REPLACE, window, self.atom(name), kind, values)
            .unwrap()
            .check()
            .unwrap();
    }

    pub fn is_owned(&self, selection: &str) -> bool {
        self.x.get_selection_owner(self.atom(selection)).unwrap().reply().unwrap().owner
            != x11rb::NONE
    }

    pub fn focus(&self) -> Window {
        self.x.get_input_focus().unwrap().reply().unwrap().focus
    }

    /// As its close button would. Alt+F4 may be lost: at a desk's first key, openbox grabs its keys anew.
    pub fn close_active_window(&self) {
        let window = self.numbers(self.root, "_NET_ACTIVE_WINDOW")[0];
        let message =
            ClientMessageEvent::new(32, window, self.atom("_NET_CLOSE_WINDOW"), [0u32; 5]);
        let sent = self.x.send_event(false, self.root, EventMask::SUBSTRUCTURE_REDIRECT, message);
        sent.unwrap().check().unwrap();
    }

    /// A plain undecorated window, not mapped yet, that listens for clicks.
    pub fn create_window(&self, area: Rect) -> Window {
        let window = self.x.generate_id().unwrap();
        let [red, green, blue] = BACKDROP;
        let values = CreateWindowAux::new()
            .background_pixel(u32::from_be_bytes([0, red, green, blue]))
            .event_mask(EventMask::BUTTON_PRESS);
        let (x, y, width, height) =
            (area.x as i16, area.y as i16, area.width as u16, area.height as u16);
        self.x
            .create_window(
                0,
                window,
                self.root,
                x,
                y,
                width,
                height,
                0,
                WindowClass::INPUT_OUTPUT,
                0,
                &values,
            )
            .unwrap();
        // Without this the manager chooses a place.
        let position = Some((WmSizeHintsSpecification::UserSpecified, area.x, area.y));
        WmSizeHints { position, ..WmSizeHints::new() }.set_normal_hints(&self.x, window).unwrap();
        let motif = self.atom("_MOTIF_WM_HINTS");
        self.x
            .change_property32(PropMode::REPLACE, window, motif, motif, &[2, 0, 0, 0, 0])
            .unwrap();
        window
    }

    pub fn map(&self, window: Window) {
        self.x.map_window(window).unwrap().check().unwrap();
    }

    /// Where our windows have been clicked since the last call.
    pub fn clicks(&self) -> Vec<Point> {
        self.x.sync().unwrap();
        let events = std::iter::from_fn(|| self.x.poll_for_event().unwrap());
        let click = |event| match event {
            Event::ButtonPress(press) => Some(Point::new(press.root_x.into(), press.root_y.into())),
            _ => None,
        };
        events.filter_map(click).collect()
    }

    pub fn is_shown(&self, window: Window) -> bool {
        let attributes = self.x.get_window_attributes(window).unwrap().reply();
        attributes.is_ok_and(|attributes| attributes.map_state == MapState::VIEWABLE)
    }
}

fn colour(pixel: &[u8]) -> [u8; 3] {
    [pixel[2], pixel[1], pixel[0]]
}
