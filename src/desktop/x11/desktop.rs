//! The [`Desktop`] and [`Backend`] interfaces to an X11 session.

use std::time::Instant;

use deskimp_core::alerts::TrayStatus;
use deskimp_core::model::diagnostic::Diagnostic;
use deskimp_core::model::hotkey::Hotkeys;
use deskimp_core::model::input::Input;
use deskimp_core::model::menu::Menu;
use deskimp_core::model::scene::{Scene, WindowId};
use winit::event_loop::ActiveEventLoop;
use x11rb::connection::Connection;

use super::session::X11Session;
use crate::desktop::host::Backend;
use crate::desktop::linux::away;
use crate::desktop::painter::Painter;
use crate::desktop::presence::Presence;
use crate::desktop::{Desktop, OverlayOptions};

/// A session during one turn of the host loop, which is when winit lets us create windows.
pub struct X11Desktop<'a> {
    session: &'a mut X11Session,
    event_loop: &'a ActiveEventLoop,
    /// The client's calls to `present`. They are drawn after its update, because Xlib may end the
    /// process during a draw, and the client must not be borrowed then if it is to save.
    presentations: Vec<Vec<(WindowId, Scene)>>,
}

impl<'a> X11Desktop<'a> {
    pub fn new(session: &'a mut X11Session, event_loop: &'a ActiveEventLoop) -> Self {
        Self { session, event_loop, presentations: Vec::new() }
    }
}

impl Backend for X11Desktop<'_> {
    fn painter(&mut self) -> &mut Painter {
        &mut self.session.windows.main_mut().painter
    }

    fn collect_input(&mut self, now: Instant) -> anyhow::Result<Vec<Input>> {
        self.session.catch_up(now)?;
        Ok(std::mem::take(&mut self.session.inputs))
    }

    fn finish_turn(&mut self, now: Instant) -> anyhow::Result<Option<Instant>> {
        self.session.pointer.follow(now, self.session.wants_pointer)?;
        self.session.return_keyboard()?;
        for scenes in self.presentations.drain(..) {
            self.session.present(self.event_loop, &scenes)?;
        }
        self.session.borrow_keyboard(now)?;
        self.session.display.connection.flush()?;
        Ok(self.session.next_deadline(now))
    }
}

impl Desktop for X11Desktop<'_> {
    fn present(&mut self, scenes: Vec<(WindowId, Scene)>) {
        self.presentations.push(scenes);
    }

    fn follow_pointer(&mut self, wanted: bool) {
        self.session.wants_pointer = wanted;
    }

    fn borrow_keyboard(&mut self, wanted: bool) {
        self.session.wants_keys = wanted;
    }

    fn set_hotkeys(&mut self, hotkeys: Hotkeys) {
        self.session.set_hotkeys(hotkeys);
    }

    fn set_tray_menu(&mut self, menu: Menu) {
        self.session.tray.set_menu(menu);
    }

    fn set_tray_status(&mut self, status: TrayStatus) {
        self.session.tray.set_status(status);
    }

    /// `hide_from_capture` is ignored, since X11 can't do it. The checks tell the user so.
    fn set_options(&mut self, options: OverlayOptions) {
        self.session.full_screens.set_enabled(Instant::now(), options.mind_full_screen);
    }

    /// XWayland sees only the input of X11 apps, so there GNOME is asked instead.
    fn presence(&mut self, _: Instant) -> Presence {
        let is_xwayland = self.session.display.is_xwayland;
        let is_idle = if is_xwayland { away::is_idle_on_gnome() } else { self.session.is_idle };
        Presence { is_away: is_idle || away::is_locked(), ask_again: None }
    }

    fn renderer(&self) -> &'static str {
        self.session.windows.main().painter.name()
    }

    fn checks(&self) -> Vec<Diagnostic> {
        self.session.checks()
    }
}
