//! The Wayland back end, through layer-shell. Pictures and input use separate surfaces; see
//! [`input_surface`].

mod checks;
mod cursor_capture;
mod display;
mod dmabuf;
mod event_loop;
mod event_source;
mod handlers;
mod idle;
mod input_surface;
mod ipc;
mod keyboard;
mod keyboard_loan;
mod overlay;
mod pointer;
mod screens;
pub mod self_test;
mod session;
mod shm_buffers;
mod surface;
mod toplevels;
mod travel;

use std::time::Instant;

use deskimp_core::model::diagnostic::Diagnostic;
use deskimp_core::model::hotkey::Hotkeys;
use display::WaylandDisplay;
pub use display::is_named;
pub use event_loop::run;
pub use ipc::CompositorIpc;
use session::WaylandSession;
use wayland_client::EventQueue;

use super::RendererChoice;
use super::linux::gpu;
use super::linux::shortcut::PortalShortcuts;

/// A connection to a compositor that has all we need.
pub struct WaylandConnection(WaylandDisplay, EventQueue<WaylandSession>);

impl WaylandConnection {
    pub fn open() -> anyhow::Result<Self> {
        WaylandDisplay::open().map(|(display, events)| Self(display, events))
    }
}

/// The checks that a pet would give if it were started now.
pub fn probe(
    WaylandConnection(display, mut events): WaylandConnection,
    hotkeys: Hotkeys,
) -> anyhow::Result<Vec<Diagnostic>> {
    let renderer = gpu::probe(&display);
    let session = measure_outputs(display, &mut events)?;
    Ok(checks::all(&session, renderer, PortalShortcuts::probe(hotkeys)))
}

/// A session that shows nothing, and knows the monitors.
fn measure_outputs(
    display: WaylandDisplay,
    events: &mut EventQueue<WaylandSession>,
) -> anyhow::Result<WaylandSession> {
    let mut session = WaylandSession::new(display, RendererChoice::Cpu)?;
    // The compositor first describes the outputs, and then answers the surfaces that measure them.
    for _ in 0..3 {
        events.roundtrip(&mut session)?;
        session.catch_up(Instant::now())?;
    }
    Ok(session)
}
