//! Borrowing the keyboard for a card.
//!
//! On X11 that is a grab, which leaves the focus where it is. XWayland's grab gets no key while a
//! native window has the focus, so there a window of one pixel takes the focus instead.

use std::sync::Arc;
use std::time::{Duration, Instant};

use deskimp_core::model::geometry::{Point, Rect, Size};
use x11rb::connection::Connection;
use x11rb::protocol::xinput::{self, ConnectionExt as _, XIEventMask};
use x11rb::protocol::xproto::{
    AtomEnum, ConnectionExt as _, CreateWindowAux, EventMask, GrabMode, GrabStatus, PropMode,
    Window, WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;

use super::display::X11Display;
use super::hints;

/// A program that ran `deskimp card` for a key of its own holds the keyboard until that key is up.
const KEEPS_TRYING_FOR: Duration = Duration::from_secs(2);
const BETWEEN_TRIES: Duration = Duration::from_millis(20);

/// The keyboard, or our attempt to get it. Dropping this gives it back.
pub struct KeyboardLoan {
    display: Arc<X11Display>,
    /// The window that takes the focus under XWayland.
    pub window: Option<Window>,
    /// When to stop trying. It is `None` once we have the keyboard.
    give_up_at: Option<Instant>,
}

impl KeyboardLoan {
    /// `pet` is where the pet is.
    pub fn ask(display: &Arc<X11Display>, now: Instant, pet: Point) -> anyhow::Result<Self> {
        let window = display.is_xwayland.then(|| show_window(display, pet)).transpose()?;
        select_clicks(display, XIEventMask::RAW_BUTTON_PRESS)?;
        Ok(Self { display: Arc::clone(display), window, give_up_at: Some(now + KEEPS_TRYING_FOR) })
    }

    /// Tries to take the keyboard, unless we have it. Returns false once it is time to give up.
    pub fn pursue(&mut self, now: Instant) -> anyhow::Result<bool> {
        if self.give_up_at.is_some() && self.take()? {
            self.give_up_at = None;
        }
        Ok(self.give_up_at.is_none_or(|due| now < due))
    }

    pub fn next_try(&self, now: Instant) -> Option<Instant> {
        self.give_up_at.map(|_| now + BETWEEN_TRIES)
    }

    /// Whether we have taken the focus for a window of ours, or are about to.
    pub fn explains_focus(&self, focused: Option<Window>) -> bool {
        self.window.is_some() && (self.give_up_at.is_some() || focused == self.window)
    }

    /// Whether a change of the active window that we did not cause ends the loan.
    pub fn is_ended_by(&self, before: Option<Window>, focused: Option<Window>) -> bool {
        self.window.is_some() || focused != before
    }

    fn take(&self) -> anyhow::Result<bool> {
        const FROM_PAGER: u32 = 2;
        let X11Display { connection, root, atoms, .. } = &*self.display;
        let (mode, now) = (GrabMode::ASYNC, x11rb::CURRENT_TIME);
        let Some(window) = self.window else {
            let grab = connection.grab_keyboard(false, *root, now, mode, mode)?.reply()?;
            return Ok(grab.status == GrabStatus::SUCCESS);
        };
        self.display.ask_manager(window, atoms._NET_ACTIVE_WINDOW, [FROM_PAGER, now, 0, 0, 0])?;
        Ok(self.display.active_window() == Some(window))
    }
}

impl Drop for KeyboardLoan {
    fn drop(&mut self) {
        let _ = select_clicks(&self.display, XIEventMask::from(0u32));
        let _ = match self.window {
            Some(window) => self.display.connection.destroy_window(window),
            None => self.display.connection.ungrab_keyboard(x11rb::CURRENT_TIME),
        };
    }
}

/// Raw events tell of a click in any window without taking it. The pointer's motion is selected for
/// the master devices, so this selection for all devices leaves it as it is.
fn select_clicks(display: &X11Display, events: XIEventMask) -> anyhow::Result<()> {
    let mask = xinput::EventMask { deviceid: xinput::Device::ALL.into(), mask: vec![events] };
    display.connection.xinput_xi_select_events(display.root, &[mask])?;
    Ok(())
}

fn show_window(display: &X11Display, at: Point) -> anyhow::Result<Window> {
    const NO_DECORATIONS: [u32; 5] = [2, 0, 0, 0, 0];
    let X11Display { connection, root, atoms, .. } = display;
    let window = connection.generate_id()?;
    let keys = EventMask::KEY_PRESS | EventMask::KEY_RELEASE;
    let attributes = CreateWindowAux::new().background_pixel(0).event_mask(keys);
    let (x, y, class) = (at.x as i16, at.y as i16, WindowClass::INPUT_OUTPUT);
    connection.create_window(0, window, *root, x, y, 1, 1, 0, class, 0, &attributes)?;
    hints::fix_geometry(display, window, Rect::at(at, Size::new(1, 1)))?;
    let atom = |name: &[u8]| anyhow::Ok(connection.intern_atom(false, name)?.reply()?.atom);
    let motif = atom(b"_MOTIF_WM_HINTS")?;
    connection.change_property32(PropMode::REPLACE, window, motif, motif, &NO_DECORATIONS)?;
    let states = [atoms._NET_WM_STATE_SKIP_TASKBAR, atoms._NET_WM_STATE_SKIP_PAGER];
    let (name, kind) = (atoms._NET_WM_STATE, AtomEnum::ATOM);
    connection.change_property32(PropMode::REPLACE, window, name, kind, &states)?;
    // Without this, Alt+F4 would make the manager end our connection.
    let (name, protocols) = (atom(b"WM_PROTOCOLS")?, [atom(b"WM_DELETE_WINDOW")?]);
    connection.change_property32(PropMode::REPLACE, window, name, kind, &protocols)?;
    connection.map_window(window)?;
    Ok(window)
}
