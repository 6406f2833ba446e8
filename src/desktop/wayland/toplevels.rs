//! Other programs' windows, from wlr-foreign-toplevel: which has the focus, and which fill an output.

use std::sync::Arc;

use smithay_client_toolkit::dispatch2::Dispatch2;
use wayland_client::backend::ObjectData;
use wayland_client::protocol::wl_output::WlOutput;
use wayland_client::{Connection, QueueHandle};
use wayland_protocols_wlr::foreign_toplevel::v1::client::zwlr_foreign_toplevel_handle_v1::{
    Event, State, ZwlrForeignToplevelHandleV1 as Handle,
};
use wayland_protocols_wlr::foreign_toplevel::v1::client::zwlr_foreign_toplevel_manager_v1::{
    self, ZwlrForeignToplevelManagerV1 as Manager,
};

use super::display::WaylandDisplay;
use super::session::WaylandSession;

/// Other programs' windows, as the compositor reports them.
#[derive(Default)]
pub struct Toplevels {
    windows: Vec<Toplevel>,
    focused: Option<Handle>,
    /// Whether our menu or a card has the focus, or has only just given it up.
    is_focus_borrowed: bool,
}

/// One window of another program.
struct Toplevel {
    handle: Handle,
    outputs: Vec<WlOutput>,
    is_active: bool,
    is_full_screen: bool,
    /// Whether it was the last window to have the focus on its output. The protocol knows no
    /// workspaces, so only such a window counts as visible.
    is_in_front: bool,
}

impl Toplevels {
    pub fn bind(display: &WaylandDisplay) -> Option<Self> {
        // Version 2 is the first to report full screen.
        display.globals.bind::<Manager, _, _>(&display.queue, 2..=3, ToplevelEvents).ok()?;
        Some(Self::default())
    }

    /// Works out which windows are in front. Returns whether the focus has moved to another window.
    pub fn catch_up(&mut self, has_keyboard: bool) -> bool {
        // Our menu or a card borrows the focus, and it takes a moment to go back.
        self.is_focus_borrowed = (has_keyboard || self.is_focus_borrowed) && !self.have_focus();
        if self.is_focus_borrowed {
            return false;
        }
        let active = self.windows.iter().find(|window| window.is_active);
        let active = active.map(|window| (window.handle.clone(), window.outputs.clone()));
        for window in &mut self.windows {
            window.is_in_front = match &active {
                Some(_) if window.is_active => true,
                Some((_, outputs)) => {
                    window.is_in_front && !window.outputs.iter().any(|own| outputs.contains(own))
                }
                // The user may have left it for an empty workspace.
                None => window.is_in_front && self.focused.as_ref() != Some(&window.handle),
            };
        }
        let before = std::mem::replace(&mut self.focused, active.map(|(handle, _)| handle));
        self.focused.is_some() && self.focused != before
    }

    pub fn have_focus(&self) -> bool {
        self.windows.iter().any(|window| window.is_active)
    }

    /// Whether a full-screen window is in front on this output.
    pub fn has_full_screen_on(&self, output: &WlOutput) -> bool {
        let mut showing = self.windows.iter().filter(|window| window.is_in_front);
        showing.any(|window| window.is_full_screen && window.outputs.contains(output))
    }

    fn handle(&mut self, handle: &Handle, event: Event) {
        let Some(index) = self.windows.iter().position(|window| window.handle == *handle) else {
            return;
        };
        let window = &mut self.windows[index];
        match event {
            Event::OutputEnter { output } => window.outputs.push(output),
            Event::OutputLeave { output } => window.outputs.retain(|other| *other != output),
            Event::State { state } => {
                let is =
                    |wanted: State| state.as_chunks().0.contains(&(wanted as u32).to_ne_bytes());
                window.is_active = is(State::Activated);
                window.is_full_screen = is(State::Fullscreen) && !is(State::Minimized);
            }
            Event::Closed => self.windows.swap_remove(index).handle.destroy(),
            _ => {}
        }
    }
}

/// The user data that passes the protocol's events to [`Toplevels`].
struct ToplevelEvents;

impl Dispatch2<Manager, WaylandSession> for ToplevelEvents {
    fn event(
        &self,
        session: &mut WaylandSession,
        _: &Manager,
        event: zwlr_foreign_toplevel_manager_v1::Event,
        _: &Connection,
        _: &QueueHandle<WaylandSession>,
    ) {
        if let zwlr_foreign_toplevel_manager_v1::Event::Toplevel { toplevel: handle } = event
            && let Some(toplevels) = &mut session.toplevels
        {
            toplevels.windows.push(Toplevel {
                handle,
                outputs: Vec::new(),
                is_active: false,
                is_full_screen: false,
                is_in_front: false,
            });
        }
    }

    fn event_created_child(_: u16, queue: &QueueHandle<WaylandSession>) -> Arc<dyn ObjectData> {
        queue.make_data::<Handle, _>(ToplevelEvents)
    }
}

impl Dispatch2<Handle, WaylandSession> for ToplevelEvents {
    fn event(
        &self,
        session: &mut WaylandSession,
        handle: &Handle,
        event: Event,
        _: &Connection,
        _: &QueueHandle<WaylandSession>,
    ) {
        if let Some(toplevels) = &mut session.toplevels {
            toplevels.handle(handle, event);
        }
    }
}
