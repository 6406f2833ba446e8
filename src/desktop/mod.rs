//! One module for each window system, behind one interface.
//!
//! A back end connects the shared [`host`] loop and [`window_set`] to one window system. The loop
//! hands a [`DesktopClient`] each [`Input`], and before it sleeps lets the client bring the [`Desktop`] up
//! to date. No window system's types leave this module.

pub mod app_window;
pub mod autostart;
mod gpu_surface;
#[cfg(all(test, target_os = "linux"))]
pub mod headless;
mod host;
mod keystroke;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(any(windows, target_os = "macos"))]
mod no_tabs;
mod painter;
mod pointer;
mod presence;
pub mod self_test;
mod state_icon;
#[cfg(any(windows, target_os = "macos", test))]
mod system_hotkey;
#[cfg(any(windows, target_os = "macos"))]
mod tray;
#[cfg(target_os = "linux")]
mod wayland;
mod window_set;
#[cfg(windows)]
mod windows;
#[cfg(target_os = "linux")]
mod x11;

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use deskimp_assets::ICON;
use deskimp_core::alerts::TrayStatus;
use deskimp_core::model::diagnostic::Diagnostic;
use deskimp_core::model::geometry::Point;
use deskimp_core::model::hotkey::{Hotkey, Hotkeys};
use deskimp_core::model::input::Input;
use deskimp_core::model::menu::Menu;
use deskimp_core::model::scene::{Scene, WindowId};
#[cfg(target_os = "linux")]
use linux as native;
#[cfg(target_os = "linux")]
pub use linux::Tabs;
#[cfg(target_os = "macos")]
use macos as native;
pub use native::notification::{ShownNotification, check_notifications, is_do_not_disturb};
pub use native::sound::{check_sound, play_sound};
pub use native::{Apps, check_tray, probe, run};
#[cfg(any(windows, target_os = "macos"))]
pub use no_tabs::Tabs;
pub use presence::Presence;

#[cfg(windows)]
use self::windows as native;

/// Our name for the desktop and its portal. GNOME accepts only names with dots.
const APP_ID: &str = "org.deskimp.Deskimp";

/// Which renderer the user asked for, with `--renderer`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum RendererChoice {
    /// wgpu where a real GPU suits it, otherwise the CPU
    #[default]
    Auto,
    /// wgpu, even on a software driver; the CPU if that fails
    Gpu,
    /// Never load a GPU driver
    Cpu,
}

/// The app, as a back end sees it.
pub trait DesktopClient {
    /// Takes one input event.
    fn handle(&mut self, now: Instant, input: Input);

    /// Brings the desktop up to date, once in each turn, after that turn's input.
    fn update(&mut self, now: Instant, desktop: &mut dyn Desktop) -> Next;

    /// Saves and clears up. A back end calls it only if it must end the process without returning.
    fn finish(&mut self);
}

/// What the host loop does after a turn.
pub enum Next {
    /// Sleep until there is input, a [`Waker`] is used, or this time comes.
    Sleep(Option<Instant>),
    Quit,
}

/// The settings for how our windows keep out of the way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct OverlayOptions {
    /// Whether to report [`Input::FullScreen`].
    pub mind_full_screen: bool,
    /// Whether to keep our windows out of screen shares and screenshots.
    pub hide_from_capture: bool,
}

/// A window system, as the app sees it. Every setter is cheap to call again with the same value.
pub trait Desktop {
    /// Shows exactly these windows, drawing only those whose picture changed. While a menu layer is
    /// among them, all pointer and key input comes to us.
    fn present(&mut self, scenes: Vec<(WindowId, Scene)>);

    /// Sets whether to report pointer motion outside our windows.
    fn follow_pointer(&mut self, wanted: bool);

    /// Sets whether keys come to us, for a card. Afterwards the window that had the focus has it
    /// again. [`Input::KeysLost`] tells that they could not be had, or have gone elsewhere.
    fn borrow_keyboard(&mut self, wanted: bool);

    fn set_hotkeys(&mut self, hotkeys: Hotkeys);

    /// The substitute key that shows and hides the pet, if the system refused the default one.
    fn spare_hotkey(&self) -> Option<Hotkey> {
        None
    }

    fn set_tray_menu(&mut self, menu: Menu);

    fn set_tray_status(&mut self, status: TrayStatus);

    fn set_options(&mut self, options: OverlayOptions);

    /// Opens the system's own pop-up, whose choice comes back as [`Input::Chose`]. Returns false where
    /// there is none, so that the client draws one.
    fn show_menu(&mut self, _menu: Menu, _at: Point) -> bool {
        false
    }

    /// Whether the user is at the machine. It is cheap to call in every turn.
    fn presence(&mut self, now: Instant) -> Presence;

    /// What draws the main pet now: `gpu` or `cpu`.
    fn renderer(&self) -> &'static str;

    /// What works on this desktop, and what is missing.
    fn checks(&self) -> Vec<Diagnostic>;
}

/// Fails, saying why, if [`run`] would find no display. Otherwise it names the display, on a system
/// where a user can have several.
pub fn open_display() -> anyhow::Result<Option<String>> {
    #[cfg(target_os = "linux")]
    return native::display_name::of_this_process().map(Some);
    #[cfg(not(target_os = "linux"))]
    native::ensure_display().map(|()| None)
}

/// The part of [`probe`] that any thread can run, which on Windows and macOS is nothing. It
/// registers no hotkey, since a pet that is starting would find the key taken.
pub fn probe_static() -> Vec<Diagnostic> {
    if deskimp_os::IS_LINUX { probe(Hotkeys::default()) } else { Vec::new() }
}

/// Wakes the host loop from any thread. It does nothing until the loop has started.
#[derive(Clone, Default)]
pub struct Waker(Arc<OnceLock<Box<dyn Fn() + Send + Sync>>>);

impl Waker {
    pub fn wake(&self) {
        if let Some(wake) = self.0.get() {
            wake();
        }
    }

    fn connect(&self, wake: impl Fn() + Send + Sync + 'static) {
        let _ = self.0.set(Box::new(wake));
    }
}
