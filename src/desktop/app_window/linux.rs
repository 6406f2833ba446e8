//! What a window needs of X11, Wayland and the portal.

mod mask;
mod rounded;
mod wayland_presenter;

use std::panic;
use std::rc::Rc;

use anyhow::{Context as _, anyhow};
use deskimp_core::model::monitor::Monitor;
pub use deskimp_os::process::on_termination;
use egui::Context;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::wayland::{EventLoopBuilderExtWayland, WindowExtWayland};
use winit::platform::x11::{ActiveEventLoopExtX11, EventLoopBuilderExtX11};
use winit::window::{UserAttentionType, Window};

use self::rounded::RoundedPresenter;
use super::presenter::Presenter;
use super::{Outline, PlatformInfo};
use crate::desktop::linux::portal::{self, PortalAppearance};
use crate::desktop::wayland::{self, WaylandConnection};
use crate::desktop::x11;

pub const OUTLINE: Outline = Outline { margin: 12.0, radius: Outline::CARD_RADIUS };

const NO_WINDOW: &str = "cannot open a window: the display is gone, or a library is missing; on Debian, install libwayland-client0, libx11-xcb1, libxcursor1, libxi6 and libxkbcommon-x11-0";

/// Uses the window system that the pet does. Under GNOME that is XWayland, where a window can open by
/// the pet and take dropped files.
pub fn event_loop<T>(context: &Context) -> anyhow::Result<EventLoop<T>> {
    let by_x11 = match WaylandConnection::open().is_err().then(x11::appearance) {
        Some(Err(error)) if !wayland::is_named() => return Err(error),
        answer => answer.and_then(Result::ok),
    };
    let (on_x11, plain) = (by_x11.is_some(), by_x11.unwrap_or_default());
    let context = context.clone();
    let note = move |portal_appearance: PortalAppearance| {
        PlatformInfo::change(&context, |info| {
            info.takes_drops = on_x11;
            info.dark = Some(portal_appearance.dark.unwrap_or(plain.dark));
            info.reduced_motion = portal_appearance.reduced_motion.unwrap_or(plain.reduced_motion);
        });
        context.request_repaint();
    };
    note(PortalAppearance::default());
    portal::follow_appearance(note);
    // winit panics when it can't load xkbcommon.
    let built = panic::catch_unwind(|| {
        let mut builder = EventLoop::with_user_event();
        if on_x11 { builder.with_x11().build() } else { builder.with_wayland().build() }
    });
    built.map_err(|_| anyhow!(NO_WINDOW))?.context(NO_WINDOW)
}

/// The monitors as the pet measures them. There are none on Wayland, where we can't place a window.
pub fn pixel_monitors(event_loop: &ActiveEventLoop) -> Vec<Monitor> {
    if event_loop.is_x11() { x11::monitors().unwrap_or_default() } else { Vec::new() }
}

/// Always `None`, since on Linux the portal reports this.
pub fn reduces_motion() -> Option<bool> {
    None
}

pub fn floating_presenter(window: &Rc<Window>) -> anyhow::Result<Box<dyn Presenter>> {
    Ok(Box::new(RoundedPresenter::new(window)?))
}

pub fn show(window: &Window, _is_floating: bool) {
    window.set_visible(true);
    window.focus_window();
}

pub fn bring_forward(window: &Window) {
    if window.xdg_toplevel().is_some() {
        // No window can take the focus here. The compositor decides what this request does.
        window.request_user_attention(Some(UserAttentionType::Informational));
    } else {
        window.set_minimized(false);
        window.focus_window();
    }
}
