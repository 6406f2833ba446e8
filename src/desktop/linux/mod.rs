//! What X11 and Wayland share, and the choice between them: Wayland if it has layer-shell, else X11.

mod apps;
pub mod away;
mod bindings;
mod bus;
mod devices;
pub mod disconnect;
pub mod display_name;
pub mod gpu;
pub mod keysyms;
mod menu_icons;
pub mod notification;
pub mod portal;
pub mod scene_cache;
pub mod self_test;
pub mod shortcut;
pub mod sound;
mod tabs;
mod tray;
pub mod tray_thread;

use anyhow::anyhow;
pub use apps::Apps;
use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use deskimp_core::model::hotkey::Hotkeys;
pub use tabs::Tabs;
pub use tray_thread::check_tray;

use super::wayland::{self, WaylandConnection};
use super::{DesktopClient, RendererChoice, Waker, x11};

/// Fails, saying why, if [`run`] would find no display.
pub fn ensure_display() -> anyhow::Result<()> {
    let Err(no_wayland) = WaylandConnection::open() else { return Ok(()) };
    x11::ensure_display().map_err(|no_x11| match wayland::is_named() {
        true => anyhow!("{no_wayland:#}, and there is no XWayland to fall back to: {no_x11:#}"),
        false => no_x11,
    })
}

pub fn run(
    renderer: RendererChoice,
    waker: &Waker,
    client: &mut dyn DesktopClient,
) -> anyhow::Result<()> {
    away::wake_at_changes(waker);
    match WaylandConnection::open() {
        Ok(link) => wayland::run(link, renderer, waker, client),
        Err(cause) => {
            tracing::debug!("using X11, since {cause:#}");
            x11::run(renderer, waker, client)
        }
    }
}

/// The checks that a pet would give if it were started now.
pub fn probe(hotkeys: Hotkeys) -> Vec<Diagnostic> {
    let checks = match WaylandConnection::open() {
        Ok(link) => wayland::probe(link, hotkeys),
        Err(_) => ensure_display().map(|()| x11::probe(hotkeys)),
    };
    checks.unwrap_or_else(|error| vec![Diagnostic::missing(Topic::Display, format!("{error:#}"))])
}
