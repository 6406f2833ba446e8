//! What a window needs of Windows.

use std::rc::Rc;

use anyhow::Context as _;
use deskimp_core::model::monitor::Monitor;
use egui::Context;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::platform::windows::{CornerPreference, WindowExtWindows};
use winit::window::Window;

use super::presenter::{PlainPresenter, Presenter};
use super::{Outline, PlatformInfo};
pub use crate::desktop::windows::logoff::listen as on_termination;
use crate::desktop::windows::{appearance, monitors};

/// Windows draws the shadow, and from version 11 it rounds the corners too.
pub const OUTLINE: Outline = Outline { margin: 0.0, radius: 0.0 };

pub fn event_loop<T>(context: &Context) -> anyhow::Result<EventLoop<T>> {
    crate::desktop::open_display()?;
    PlatformInfo::change(context, |info| info.takes_drops = true);
    EventLoop::with_user_event().build().context("cannot open a window")
}

/// The monitors as the pet measures them.
pub fn pixel_monitors(_: &ActiveEventLoop) -> Vec<Monitor> {
    monitors::read()
}

pub fn reduces_motion() -> Option<bool> {
    Some(appearance::read().reduced_motion)
}

pub fn floating_presenter(window: &Rc<Window>) -> anyhow::Result<Box<dyn Presenter>> {
    window.set_corner_preference(CornerPreference::Round);
    Ok(Box::new(PlainPresenter::new(window)?))
}

pub fn show(window: &Window, _is_floating: bool) {
    window.set_visible(true);
    window.focus_window();
}

pub fn bring_forward(window: &Window) {
    window.set_minimized(false);
    window.focus_window();
}
