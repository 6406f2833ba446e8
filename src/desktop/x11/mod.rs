//! The X11 back end. winit runs the event loop, makes the windows and reports the pointer on them.
//! A connection of our own does what winit can't: hints, shapes, work areas, grabs and the pointer
//! elsewhere.

mod apps;
mod backdrop;
mod checks;
mod desktop;
mod display;
mod dri3;
mod event_loop;
mod full_screen;
mod grab;
mod hints;
mod idle;
mod keyboard;
mod keyboard_loan;
mod listener;
mod monitors;
mod overlay;
mod pixmap;
mod pointer;
mod raw_input;
pub mod self_test;
mod session;
mod shape_refresh;
mod window_shape;
mod wm_restart;
mod xlib_exit;
mod xsettings;

use std::sync::Mutex;

pub use apps::X11Apps;
use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use deskimp_core::model::hotkey::Hotkeys;
use deskimp_core::model::input::Appearance;
use deskimp_core::model::monitor::Monitor;
use deskimp_os::mutex;
use display::X11Display;
pub use event_loop::run;
use keyboard::X11Keyboard;
pub use window_shape::shape_window;

use crate::desktop::linux::gpu;
use crate::desktop::linux::shortcut::PortalShortcuts;

/// The connection that [`ensure_display`] made. An X server resets when its last client leaves, and
/// refuses others meanwhile, so this stays open until the pet has a connection of its own.
static FIRST_CONNECTION: Mutex<Option<X11Display>> = Mutex::new(None);

/// Fails, saying why, if [`run`] would find no display.
pub fn ensure_display() -> anyhow::Result<()> {
    X11Display::open().map(|display| set_first_connection(Some(display)))
}

fn set_first_connection(display: Option<X11Display>) {
    *mutex::lock(&FIRST_CONNECTION) = display;
}

/// The desktop's dark mode and reduced motion, according to XSETTINGS.
pub fn appearance() -> anyhow::Result<Appearance> {
    Ok(xsettings::read(&X11Display::open()?).appearance)
}

/// The monitors as a pet would find them now.
pub fn monitors() -> anyhow::Result<Vec<Monitor>> {
    let display = X11Display::open()?;
    monitors::read(&display, xsettings::read(&display).scale)
}

/// The checks that a pet would give if it were started now.
pub fn probe(hotkeys: Hotkeys) -> Vec<Diagnostic> {
    let look = || -> anyhow::Result<Vec<Diagnostic>> {
        let display = X11Display::open()?;
        let monitors = monitors::read(&display, xsettings::read(&display).scale)?;
        let hotkeys = if display.is_xwayland {
            PortalShortcuts::probe(hotkeys)
        } else {
            let mut keyboard = X11Keyboard::new(&display)?;
            keyboard.set_hotkeys(&display, hotkeys);
            keyboard.checks()
        };
        let renderer = gpu::probe(&display);
        Ok(checks::all(&display, &monitors, display.edges()?, renderer, hotkeys))
    };
    look().unwrap_or_else(|error| vec![Diagnostic::missing(Topic::Display, format!("{error:#}"))])
}
