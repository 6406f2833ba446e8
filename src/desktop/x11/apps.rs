//! Other programs' windows. This has a connection of its own, to be used off the event loop.

use deskimp_core::model::geometry::Rect;
use deskimp_core::model::location::AppWindow;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt, MapState};

use super::display::X11Display;
use super::hints;

/// Lists and raises other programs' X11 windows.
pub struct X11Apps(X11Display);

impl X11Apps {
    pub fn connect() -> anyhow::Result<Self> {
        X11Display::open().map(Self)
    }

    pub fn windows(&self) -> Vec<AppWindow> {
        let display = &self.0;
        let describe = |window| {
            let names = [display.atoms._NET_WM_NAME, AtomEnum::WM_NAME.into()].into_iter();
            let title = names
                .filter_map(|name| display.property(window, name))
                .find(|title| !title.value.is_empty());
            AppWindow {
                id: u64::from(window),
                pid: display.numbers(window, display.atoms._NET_WM_PID).first().copied(),
                title: title
                    .map(|title| String::from_utf8_lossy(&title.value).into_owned())
                    .unwrap_or_default(),
            }
        };
        let windows =
            display.numbers(display.root, display.atoms._NET_CLIENT_LIST).into_iter().map(describe);
        windows.filter(|window| window.pid != Some(std::process::id())).collect()
    }

    pub fn focused(&self) -> Option<u64> {
        self.0.active_window().map(u64::from)
    }

    /// Where the window is, unless it is minimised or on another workspace.
    pub fn bounds(&self, window: u64) -> Option<Rect> {
        let (display, window) = (&self.0, u32::try_from(window).ok()?);
        let attributes = display.connection.get_window_attributes(window).ok()?.reply().ok()?;
        // Managers such as i3 have a workspace on each monitor, and unmap the windows of all others.
        let current = display.numbers(display.root, display.atoms._NET_CURRENT_DESKTOP);
        let is_elsewhere = hints::manager_supports_above(display)
            && matches!(
                (&display.numbers(window, display.atoms._NET_WM_DESKTOP)[..], &current[..]),
                ([own], [current]) if own != current && *own != hints::ALL_DESKTOPS
            );
        let states = display.numbers(window, display.atoms._NET_WM_STATE);
        let is_in_view = attributes.map_state == MapState::VIEWABLE
            && !is_elsewhere
            && !states.contains(&display.atoms._NET_WM_STATE_HIDDEN);
        display.bounds_of(window).ok().filter(|_| is_in_view)
    }

    /// Switches to the window's workspace, brings it forward and gives it the focus.
    pub fn raise(&self, window: u64) -> anyhow::Result<()> {
        // Window managers obey a pager, but may refuse an ordinary app that asks for the focus.
        const FROM_PAGER: u32 = 2;
        let (display, window) = (&self.0, u32::try_from(window)?);
        let request = |window, kind, first: u32| -> anyhow::Result<()> {
            Ok(display.ask_manager(window, kind, [first, x11rb::CURRENT_TIME, 0, 0, 0])?.check()?)
        };
        let current = display.numbers(display.root, display.atoms._NET_CURRENT_DESKTOP);
        match display.numbers(window, display.atoms._NET_WM_DESKTOP)[..] {
            [desktop] if desktop != hints::ALL_DESKTOPS && current != [desktop] => {
                request(display.root, display.atoms._NET_CURRENT_DESKTOP, desktop)?
            }
            _ => {}
        }
        request(window, display.atoms._NET_ACTIVE_WINDOW, FROM_PAGER)
    }
}
