//! The macOS back end's state, and its [`Backend`] and [`Desktop`] interfaces.

use std::time::{Duration, Instant};

use deskimp_core::alerts::TrayStatus;
use deskimp_core::model::diagnostic::Diagnostic;
use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::model::hotkey::{Hotkey, Hotkeys};
use deskimp_core::model::input::{Appearance, Button, Input};
use deskimp_core::model::menu::Menu;
use deskimp_core::model::scene::{Scene, WindowId};
use objc2::MainThreadMarker;
use objc2_app_kit::{NSApplication, NSEvent};

use super::hotkeys::HotkeyHandler;
use super::keyboard_loan::KeyboardLoan;
use super::menus::MacMenus;
use super::overlay::MacOverlay;
use super::pointer::MacPointer;
use super::run_loop::{self, MacEvent, post};
use super::screens::MacScreens;
use super::{full_screen, observer};
use crate::desktop::host::{Backend, earliest};
use crate::desktop::painter::Painter;
use crate::desktop::pointer::{PointerSource, PointerTracker};
use crate::desktop::presence::{AskedPresence, Presence};
use crate::desktop::system_hotkey::SystemHotkey;
use crate::desktop::window_set::{WindowSet, WindowSystem};
use crate::desktop::{Desktop, OverlayOptions, RendererChoice};

/// How long after a change we read the desktop again. A change is announced while windows and the
/// Dock are still sliding.
const RECHECK_DELAY: Duration = Duration::from_millis(1000);
/// Within this many desktop pixels of a window, the pointer is sampled fast, so that the window is
/// ready for a click.
const NEAR: i32 = 96;

/// Everything that the pet holds in AppKit.
pub struct MacDesktop {
    main: MainThreadMarker,
    windows: WindowSet<MacOverlay>,
    menus: MacMenus,
    hotkey: SystemHotkey<HotkeyHandler>,
    pointer: PointerTracker<MacPointer>,
    wants_pointer: bool,
    keyboard_loan: Option<KeyboardLoan>,
    presence: AskedPresence,
    /// The button that was pressed on one of our windows, until it is released.
    held: Option<Button>,
    appearance: Appearance,
    options: OverlayOptions,
    full_screen: Vec<Rect>,
    recheck_at: Option<Instant>,
}

impl MacDesktop {
    pub fn new(main: MainThreadMarker, renderer: RendererChoice) -> Self {
        Self {
            main,
            windows: WindowSet::new(MacOverlay::new(main, renderer), renderer),
            menus: MacMenus::new(main),
            hotkey: SystemHotkey::new(HotkeyHandler::install(main)),
            pointer: PointerTracker::new(MacPointer::default()),
            wants_pointer: false,
            keyboard_loan: None,
            presence: AskedPresence::default(),
            held: None,
            appearance: Appearance::default(),
            options: OverlayOptions::default(),
            full_screen: Vec::new(),
            recheck_at: Some(Instant::now()),
        }
    }

    pub fn close(&mut self) {
        self.present(Vec::new());
        self.menus.close();
    }

    fn screens(&self) -> &MacScreens {
        &self.pointer.source.screens
    }

    fn is_dragging(&self) -> bool {
        self.held == Some(Button::Primary)
    }

    fn is_within(&self, reach: i32, point: Point) -> bool {
        let mut scenes = self.windows.iter().filter_map(|(_, overlay)| overlay.scene());
        scenes.any(|scene| scene.bounds.grown(reach).contains(point))
    }

    fn release(&mut self) -> anyhow::Result<Option<Input>> {
        let Some(button) = self.held.take() else { return Ok(None) };
        Ok(Some(Input::Released(button, self.pointer.source.locate()?)))
    }

    fn read_desktop(&mut self, inputs: &mut Vec<Input>) {
        // Screens all vanish for a moment as they sleep or are swapped.
        let screens = MacScreens::read(self.main);
        if !screens.monitors.is_empty() && screens != *self.screens() {
            inputs.push(Input::Monitors(screens.monitors.clone()));
            self.pointer.source.screens = screens;
        }
        let app = NSApplication::sharedApplication(self.main);
        let appearance = observer::appearance(&app);
        if std::mem::replace(&mut self.appearance, appearance) != appearance {
            inputs.push(Input::Appearance(appearance));
        }
        let covered = match self.options.mind_full_screen {
            true => full_screen::covered(&app, self.screens()),
            false => Vec::new(),
        };
        if covered != self.full_screen {
            inputs.push(Input::FullScreen(covered.clone()));
            self.full_screen = covered;
        }
    }
}

/// Opens and shows overlays during one call to `present`.
struct MacWindowSystem<'a> {
    main: MainThreadMarker,
    screens: &'a MacScreens,
    hide_from_capture: bool,
}

impl WindowSystem for MacWindowSystem<'_> {
    type Window = MacOverlay;

    fn open(&mut self, _: WindowId, renderer: RendererChoice) -> anyhow::Result<MacOverlay> {
        Ok(MacOverlay::new(self.main, renderer))
    }

    fn show(&mut self, _: WindowId, overlay: &mut MacOverlay, scene: &Scene) -> anyhow::Result<()> {
        overlay.hide_from_capture(self.hide_from_capture);
        overlay.show(scene.clone(), self.screens)
    }

    fn hide(&mut self, overlay: &mut MacOverlay) {
        overlay.hide();
    }
}

impl Backend for MacDesktop {
    fn painter(&mut self) -> &mut Painter {
        &mut self.windows.main_mut().painter
    }

    fn collect_input(&mut self, now: Instant) -> anyhow::Result<Vec<Input>> {
        let mut inputs = Vec::new();
        let mut must_read = self.recheck_at.take_if(|due| *due <= now).is_some();
        // Nothing announces that a launcher which started after us has taken our key.
        if must_read {
            self.hotkey.register_again();
        }
        for event in run_loop::take_events() {
            if matches!(event, MacEvent::DesktopChanged | MacEvent::AppActivated) {
                (must_read, self.recheck_at) = (true, Some(now + RECHECK_DELAY));
            }
            match event {
                MacEvent::Wake => {}
                MacEvent::Input(input) => inputs.push(input),
                MacEvent::AppActivated => inputs.push(Input::FocusChanged),
                MacEvent::LayoutChanged => self.hotkey.register_again(),
                // wgpu skips the frames of a window that can't be seen.
                MacEvent::DesktopChanged | MacEvent::OcclusionChanged => {
                    self.windows.iter_mut().for_each(|(_, overlay)| overlay.is_damaged = true)
                }
                MacEvent::PointerMoved if self.screens().monitors.is_empty() => {}
                MacEvent::PointerMoved => self.pointer.mark_moved(now),
                MacEvent::Pressed(..) if self.is_dragging() => {}
                MacEvent::Pressed(button, place) => {
                    if let Some(point) = self.screens().to_desktop(place) {
                        self.held = Some(button);
                        inputs.push(Input::Pressed(button, point));
                    }
                }
                MacEvent::Released => inputs.extend(self.release()?),
            }
        }
        inputs.extend(self.keyboard_loan.take_if(|loan| loan.is_lost()).map(|_| Input::KeysLost));
        if must_read {
            self.read_desktop(&mut inputs);
        }
        // A window that is hidden during a press may never get the release.
        if self.is_dragging() && NSEvent::pressedMouseButtons() == 0 {
            inputs.extend(self.release()?);
        }
        if let Some(point) = self.pointer.poll(now)?
            && (self.wants_pointer || self.is_dragging() || self.is_within(0, point))
        {
            inputs.push(Input::PointerMoved(point));
        }
        Ok(inputs)
    }

    fn finish_turn(&mut self, now: Instant) -> anyhow::Result<Option<Instant>> {
        // A window that lets clicks through gets no events, so the pointer is followed while any
        // window shows.
        let is_showing = self.windows.iter().any(|(_, overlay)| overlay.scene().is_some());
        self.pointer.follow(now, is_showing)?;
        if is_showing {
            let point = self.pointer.source.locate()?;
            self.pointer.is_pressed = self.is_dragging() || self.is_within(NEAR, point);
            if !self.is_dragging() {
                self.windows.iter().for_each(|(_, overlay)| overlay.update_click_through(point));
            }
        }
        Ok(earliest([self.recheck_at, self.pointer.next_sample(), self.windows.next_retry(now)]))
    }
}

impl Desktop for MacDesktop {
    fn present(&mut self, scenes: Vec<(WindowId, Scene)>) {
        let mut system = MacWindowSystem {
            main: self.main,
            screens: &self.pointer.source.screens,
            hide_from_capture: self.options.hide_from_capture,
        };
        // This can't fail, since there is no connection to lose.
        let _ = self.windows.present(&mut system, &scenes);
    }

    fn follow_pointer(&mut self, wanted: bool) {
        self.wants_pointer = wanted;
    }

    fn borrow_keyboard(&mut self, wanted: bool) {
        if wanted {
            self.keyboard_loan.get_or_insert_with(|| KeyboardLoan::take(self.main));
        } else if !KeyboardLoan::would_spill() {
            self.keyboard_loan = None;
        }
    }

    fn set_hotkeys(&mut self, hotkeys: Hotkeys) {
        self.hotkey.set(hotkeys);
    }

    fn spare_hotkey(&self) -> Option<Hotkey> {
        self.hotkey.spare()
    }

    fn set_tray_menu(&mut self, menu: Menu) {
        self.menus.set_tray_menu(menu);
    }

    fn set_tray_status(&mut self, status: TrayStatus) {
        self.menus.set_tray_status(status);
    }

    fn set_options(&mut self, options: OverlayOptions) {
        if std::mem::replace(&mut self.options, options) != options {
            post(MacEvent::DesktopChanged);
        }
    }

    /// Always returns true. A menu that we drew could not be clicked away, since we can't grab the
    /// pointer.
    fn show_menu(&mut self, menu: Menu, at: Point) -> bool {
        let place = self.screens().to_screen(at).unwrap_or_else(NSEvent::mouseLocation);
        if let Err(error) = self.menus.pop_up(&menu, place) {
            tracing::warn!("cannot open the menu: {error:#}");
        }
        true
    }

    fn presence(&mut self, now: Instant) -> Presence {
        self.presence.get(now, super::idle::time)
    }

    fn renderer(&self) -> &'static str {
        self.windows.main().painter.name()
    }

    fn checks(&self) -> Vec<Diagnostic> {
        super::checks(self.screens(), self.windows.main().painter.check(), &self.hotkey)
    }
}
