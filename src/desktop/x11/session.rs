//! The X11 back end's state: our windows, grabs, and what we last read about the desktop.

use std::sync::Arc;
use std::time::{Duration, Instant};

use deskimp_core::model::diagnostic::Diagnostic;
use deskimp_core::model::hotkey::Hotkeys;
use deskimp_core::model::input::{Appearance, Input};
use deskimp_core::model::monitor::Monitor;
use deskimp_core::model::scene::{Layer, Scene, WindowId};
use winit::event_loop::ActiveEventLoop;

use super::backdrop::Backdrop;
use super::display::X11Display;
use super::full_screen::FullScreenTracker;
use super::hints::{self, StackingMode};
use super::keyboard::X11Keyboard;
use super::keyboard_loan::KeyboardLoan;
use super::listener::X11Event;
use super::overlay::{X11Overlay, X11WindowSystem};
use super::pointer::X11Pointer;
use super::shape_refresh::ShapeRefresh;
use super::wm_restart::{self, WmRestart};
use super::{checks, grab, monitors, xsettings};
use crate::desktop::RendererChoice;
use crate::desktop::host::earliest;
use crate::desktop::linux::portal::PortalAppearance;
use crate::desktop::linux::shortcut::PortalShortcuts;
use crate::desktop::linux::tray_thread::TrayHandle;
use crate::desktop::pointer::{PointerSource, PointerTracker};
use crate::desktop::window_set::{WindowSet, is_menu};
use crate::render::Edges;

/// How long the pet's window must be still before we check whether someone else moved it. Earlier
/// events may come from our own moves.
const MOVES_SETTLE: Duration = Duration::from_millis(300);

/// Everything that we hold on the X server.
pub struct X11Session {
    pub display: Arc<X11Display>,
    pub windows: WindowSet<X11Overlay>,
    pub pointer: PointerTracker<X11Pointer>,
    /// Whether the client wants pointer motion outside our windows.
    pub wants_pointer: bool,
    /// Whether the server has had no input for a while.
    pub is_idle: bool,
    /// Which of our windows the pointer is on.
    pub hovered: Option<winit::window::WindowId>,
    /// Input that the client has not been given yet.
    pub inputs: Vec<Input>,
    keyboard: X11Keyboard,
    /// Whether the client wants the keyboard for a card.
    pub wants_keys: bool,
    keyboard_loan: Option<KeyboardLoan>,
    /// The portal's hotkeys. They are used under XWayland, where a grabbed key would arrive only
    /// while an X11 app has the focus.
    shortcut: Option<PortalShortcuts>,
    /// Whether we have grabbed the pointer and the keyboard for a menu.
    has_grab: bool,
    backdrop: Option<Backdrop>,
    pub full_screens: FullScreenTracker,
    pub tray: TrayHandle,
    monitors: Vec<Monitor>,
    appearance: Appearance,
    portal_appearance: PortalAppearance,
    focused: Option<u32>,
    edges: Edges,
    shape_refresh: ShapeRefresh,
    stacking_mode: StackingMode,
    /// The best mode that the window manager offered when it was last checked.
    best_stacking_mode: StackingMode,
    /// Whether the pet must be visible over a full-screen app.
    shows_over_full_screen: bool,
    /// Whether monitors, the compositor and system settings must be read again.
    desktop_changed: bool,
    wm_restart: WmRestart,
    /// When to see whether the pet is where we put it.
    place_check: Option<Instant>,
}

impl X11Session {
    pub fn new(
        event_loop: &ActiveEventLoop,
        display: Arc<X11Display>,
        renderer: RendererChoice,
        tray: TrayHandle,
        shortcut: Option<PortalShortcuts>,
    ) -> anyhow::Result<Self> {
        Ok(Self {
            windows: WindowSet::new(
                X11Overlay::new(event_loop, &display, Layer::Pet, renderer)?,
                renderer,
            ),
            portal_appearance: PortalAppearance::default(),
            focused: display.active_window(),
            wants_pointer: false,
            is_idle: false,
            has_grab: false,
            pointer: PointerTracker::new(X11Pointer::new(&display)?),
            inputs: Vec::new(),
            keyboard: X11Keyboard::new(&display)?,
            wants_keys: false,
            keyboard_loan: None,
            shortcut,
            backdrop: None,
            tray,
            hovered: None,
            monitors: Vec::new(),
            appearance: Appearance::default(),
            edges: Edges::CutOut,
            shape_refresh: ShapeRefresh::default(),
            stacking_mode: StackingMode::Unmanaged,
            best_stacking_mode: hints::stacking_mode(&display),
            shows_over_full_screen: false,
            full_screens: FullScreenTracker::default(),
            desktop_changed: true,
            wm_restart: WmRestart::suspected(Instant::now()),
            place_check: None,
            display,
        })
    }

    pub fn handle_event(&mut self, now: Instant, event: X11Event) -> anyhow::Result<()> {
        let concerns_apps = match event {
            X11Event::DesktopChanged | X11Event::Restacked | X11Event::FocusChanged => true,
            X11Event::Mapped(window, _) | X11Event::Configured(window) => {
                self.managed_ids().all(|own| own != window)
            }
            _ => false,
        };
        if concerns_apps {
            self.full_screens.check_soon(now);
        }
        if let (X11Event::Mapped(window, true), false) = (&event, concerns_apps) {
            self.wm_restart.handle_mapped();
            let mapped = managed(&mut self.windows).find(|overlay| overlay.id == *window);
            mapped
                .filter(|overlay| wm_restart::is_framed(&self.display, overlay.id))
                .map_or(Ok(()), X11Overlay::handle_mapped)?;
        }
        match event {
            X11Event::DesktopChanged => self.desktop_changed = true,
            X11Event::ManagerChanged => {
                (self.wm_restart, self.desktop_changed) = (WmRestart::seen(now), true)
            }
            X11Event::Restacked => self.stay_on_top()?,
            X11Event::PortalAppearance(portal_appearance) => {
                (self.portal_appearance, self.desktop_changed) = (portal_appearance, true)
            }
            // Managers also announce the window that has the focus already.
            X11Event::FocusChanged => {
                let focused = self.display.active_window();
                let loan = self.keyboard_loan.as_ref();
                if loan.is_some_and(|loan| loan.explains_focus(focused)) {
                    return Ok(());
                }
                if loan.is_some_and(|loan| loan.is_ended_by(self.focused, focused)) {
                    self.lose_keyboard();
                }
                if std::mem::replace(&mut self.focused, focused) != focused && focused.is_some() {
                    self.inputs.push(Input::FocusChanged);
                }
            }
            X11Event::Mapped(window, is_mapped) if self.windows.main().is_showing_in(window) => {
                self.inputs.push(Input::Minimized(!is_mapped))
            }
            X11Event::Configured(window)
                if pets(&mut self.windows).any(|(_, it)| it.is_showing_in(window)) =>
            {
                self.place_check = Some(now + MOVES_SETTLE)
            }
            X11Event::Mapped(..) | X11Event::Configured(_) => {}
            X11Event::Idle(is_idle) => self.is_idle = is_idle,
            X11Event::KeyboardChanged => self.keyboard.handle_layout_change(&self.display)?,
            X11Event::PointerMoved => self.pointer.mark_moved(now),
            X11Event::Clicked => {
                let point = self.pointer.source.locate()?;
                let is_under =
                    |it: &X11Overlay| it.scene().is_some_and(|it| it.bounds.contains(point));
                if !self.windows.iter().any(|(_, overlay)| is_under(overlay)) {
                    self.lose_keyboard();
                }
            }
            X11Event::Grabbed(event) => {
                self.inputs.extend(grab::input_for(&event, &mut self.keyboard))
            }
            X11Event::ConnectionLost => self.inputs.push(Input::Closed),
        }
        Ok(())
    }

    /// Reads whatever the last batch of events may have changed, once, and queues the resulting
    /// input.
    pub fn catch_up(&mut self, now: Instant) -> anyhow::Result<()> {
        if std::mem::take(&mut self.desktop_changed) {
            self.stay_on_top()?;
            self.edges = self.display.edges()?;
            let mut system = xsettings::read(&self.display);
            let Appearance { dark, reduced_motion } = &mut system.appearance;
            *dark = self.portal_appearance.dark.unwrap_or(*dark);
            *reduced_motion = self.portal_appearance.reduced_motion.unwrap_or(*reduced_motion);
            if std::mem::replace(&mut self.appearance, system.appearance) != system.appearance {
                self.inputs.push(Input::Appearance(system.appearance));
            }
            let monitors = monitors::read(&self.display, system.scale)?;
            if monitors != self.monitors {
                self.inputs.push(Input::Monitors(monitors.clone()));
                self.monitors = monitors;
            }
        }
        if self.wm_restart.take_due_check(now) {
            self.best_stacking_mode = hints::stacking_mode(&self.display);
            self.stay_on_top()?;
            for overlay in managed(&mut self.windows) {
                // The next `present` shows it afresh.
                if overlay.bounds().is_some() && wm_restart::is_dropped(&self.display, overlay.id)?
                {
                    overlay.hide();
                }
            }
        }
        if self.place_check.take_if(|due| *due <= now).is_some() && !self.pointer.is_pressed {
            for (id, overlay) in pets(&mut self.windows) {
                self.inputs.extend(overlay.find_if_moved()?.map(|to| Input::MovedTo(id.pet, to)));
            }
        }
        if self.full_screens.next_check().is_some_and(|due| due <= now) {
            let ours: Vec<_> = self.managed_ids().collect();
            let covered = self.full_screens.check(&self.display, &self.monitors, &ours);
            self.inputs.extend(covered.map(Input::FullScreen));
        }
        if let Some(point) = self.pointer.poll(now)? {
            self.inputs.push(Input::PointerMoved(point));
            // While the pointer is on a Wayland window, XWayland keeps reporting its last known
            // position.
            if self.display.is_xwayland && self.hovered.is_none() {
                self.inputs.push(Input::PointerLeft);
            }
        }
        Ok(())
    }

    /// When the session next needs a turn.
    pub fn next_deadline(&self, now: Instant) -> Option<Instant> {
        earliest([
            (!self.inputs.is_empty()).then_some(now),
            self.place_check,
            self.keyboard_loan.as_ref().and_then(|loan| loan.next_try(now)),
            self.pointer.next_sample(),
            self.full_screens.next_check(),
            self.wm_restart.next_check(),
            self.windows.next_retry(now),
        ])
    }

    /// Gives the keyboard back if no card wants it. This comes before a menu's grab, which it would end.
    pub fn return_keyboard(&mut self) -> anyhow::Result<()> {
        if self.keyboard_loan.is_some()
            && !self.wants_keys
            && !self.keyboard.would_spill(&self.display)?
        {
            self.keyboard_loan = None;
        }
        Ok(())
    }

    /// Takes the keyboard if a card wants it. This comes after a menu's release, which would end it.
    pub fn borrow_keyboard(&mut self, now: Instant) -> anyhow::Result<()> {
        if self.wants_keys && self.keyboard_loan.is_none() {
            let pet = self.windows.main().scene().map(Scene::cell).unwrap_or_default().center();
            self.keyboard_loan = Some(KeyboardLoan::ask(&self.display, now, pet)?);
        }
        if let Some(loan) = &mut self.keyboard_loan
            && !loan.pursue(now)?
        {
            tracing::warn!("the card could not take the keyboard");
            self.lose_keyboard();
        }
        Ok(())
    }

    fn lose_keyboard(&mut self) {
        self.inputs.extend(self.keyboard_loan.take().map(|_| Input::KeysLost));
    }

    pub fn set_hotkeys(&mut self, hotkeys: Hotkeys) {
        match &mut self.shortcut {
            Some(shortcut) => shortcut.set(hotkeys),
            None => self.keyboard.set_hotkeys(&self.display, hotkeys),
        }
    }

    pub fn checks(&self) -> Vec<Diagnostic> {
        let hotkeys =
            self.shortcut.as_ref().map_or_else(|| self.keyboard.checks(), PortalShortcuts::checks);
        checks::all(
            &self.display,
            &self.monitors,
            self.edges,
            self.windows.main().painter.check(),
            hotkeys,
        )
    }

    /// The X ids of those of our windows that the window manager may list.
    fn managed_ids(&self) -> impl Iterator<Item = u32> {
        let overlays = self.windows.iter().filter(|&(id, _)| !is_menu(id));
        let for_keys = self.keyboard_loan.as_ref().and_then(|loan| loan.window);
        overlays.map(|(_, overlay)| overlay.id).chain(for_keys)
    }

    fn stay_on_top(&mut self) -> anyhow::Result<()> {
        // No managed window can be sure of a place over a full-screen app that has the focus.
        self.stacking_mode = if self.shows_over_full_screen {
            StackingMode::Unmanaged
        } else {
            self.best_stacking_mode
        };
        managed(&mut self.windows).try_for_each(|overlay| overlay.stay_on_top(self.stacking_mode))
    }

    pub fn present(
        &mut self,
        event_loop: &ActiveEventLoop,
        scenes: &[(WindowId, Scene)],
    ) -> anyhow::Result<()> {
        if self.wm_restart.is_under_way() {
            return Ok(());
        }
        // A new stacking mode maps the windows again, which would end a drag.
        if !scenes.is_empty()
            && !self.pointer.is_pressed
            && let tops = (scenes.iter().filter(|&&(id, _)| !is_menu(id)))
                .any(|(_, it)| self.full_screens.must_show_over_full_screen_at(it.bounds.center()))
            && std::mem::replace(&mut self.shows_over_full_screen, tops) != tops
        {
            self.stay_on_top()?;
        }
        let has_menu = scenes.iter().any(|&(id, _)| is_menu(id));
        let had_menu = std::mem::replace(&mut self.has_grab, has_menu);
        // The grab comes before the menu shows, so that no click on the menu can be missed.
        if has_menu && !had_menu {
            self.grab_input()?;
        }
        let (display, stacking_mode, edges) = (&self.display, self.stacking_mode, self.edges);
        let mut system =
            X11WindowSystem { event_loop, display, stacking_mode, edges, has_moved: false };
        let is_shown = |(id, scene): &(WindowId, Scene)| {
            self.windows.iter().any(|(open, overlay)| open == *id && overlay.shows(scene, edges))
        };
        let must_refresh = display.is_xwayland && !scenes.iter().all(is_shown);
        if must_refresh {
            self.shape_refresh.step(display, &self.windows)?;
        }
        self.windows.present(&mut system, scenes)?;
        if must_refresh {
            self.shape_refresh.step(display, &self.windows)?;
        }
        if system.has_moved {
            self.place_check = None;
        }
        if had_menu && !has_menu {
            self.release_input()?;
        }
        Ok(())
    }

    fn grab_input(&mut self) -> anyhow::Result<()> {
        if self.display.is_xwayland {
            self.backdrop = Some(Backdrop::show(&self.display)?);
        }
        if !grab::take(&self.display)? {
            self.inputs.push(Input::MenuRefused);
        }
        Ok(())
    }

    fn release_input(&mut self) -> anyhow::Result<()> {
        // The pointer may now be on a Wayland window, and no event would report that.
        if self.backdrop.take().is_some() {
            self.pointer.mark_moved(Instant::now());
        }
        grab::release(&self.display)
    }
}

/// The windows that a window manager may manage, which is all but menus.
fn managed(windows: &mut WindowSet<X11Overlay>) -> impl Iterator<Item = &mut X11Overlay> {
    windows.iter_mut().filter(|&(id, _)| !is_menu(id)).map(|(_, overlay)| overlay)
}

/// The pets' own windows.
fn pets(windows: &mut WindowSet<X11Overlay>) -> impl Iterator<Item = (WindowId, &mut X11Overlay)> {
    windows.iter_mut().filter(|(id, _)| id.layer == Layer::Pet)
}
