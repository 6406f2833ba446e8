//! Other programs' windows, from the compositor's own socket if it has one, else from the X server.

use deskimp_core::model::location::{AppWindow, WindowBounds};

use crate::desktop::wayland::{self, CompositorIpc};
use crate::desktop::x11;

/// Lists and raises other programs' windows on Linux.
pub struct Apps(WindowSource);

/// Where the list of windows comes from.
enum WindowSource {
    /// The compositor's socket, its windows when we connected, and whether each had the focus.
    Compositor(CompositorIpc, Vec<(AppWindow, bool)>),
    X11(Box<x11::X11Apps>),
}

impl Apps {
    pub fn connect() -> anyhow::Result<Self> {
        Ok(Self(match CompositorIpc::find().filter(|_| wayland::is_named()) {
            Some(ipc) => ipc.windows().map(|windows| WindowSource::Compositor(ipc, windows))?,
            None => WindowSource::X11(x11::X11Apps::connect()?.into()),
        }))
    }

    pub fn windows(&self) -> Vec<AppWindow> {
        match &self.0 {
            WindowSource::Compositor(_, windows) => {
                windows.iter().map(|(window, _)| window.clone()).collect()
            }
            WindowSource::X11(apps) => apps.windows(),
        }
    }

    pub fn focused(&self) -> Option<u64> {
        match &self.0 {
            WindowSource::Compositor(_, windows) => {
                windows.iter().find_map(|(window, is_focused)| is_focused.then_some(window.id))
            }
            WindowSource::X11(apps) => apps.focused(),
        }
    }

    /// Where the window is, unless it is minimised or on another workspace.
    pub fn bounds(&self, window: u64) -> Option<WindowBounds> {
        match &self.0 {
            WindowSource::Compositor(ipc, _) => ipc.bounds(window).map(WindowBounds::Logical),
            WindowSource::X11(apps) => apps.bounds(window).map(WindowBounds::Desktop),
        }
    }

    /// Switches to the window's workspace, brings it forward and gives it the focus.
    pub fn raise(&self, window: u64) -> anyhow::Result<()> {
        match &self.0 {
            WindowSource::Compositor(ipc, _) => ipc.raise(window),
            WindowSource::X11(apps) => apps.raise(window),
        }
    }
}
