//! The Windows back end's state, and its [`Backend`] and [`Desktop`] interfaces.

use std::io;
use std::time::{Duration, Instant};

use deskimp_core::alerts::TrayStatus;
use deskimp_core::model::diagnostic::Diagnostic;
use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::model::hotkey::Hotkeys;
use deskimp_core::model::input::{Appearance, Button, Input};
use deskimp_core::model::menu::Menu;
use deskimp_core::model::monitor::Monitor;
use deskimp_core::model::scene::{Layer, Scene, WindowId};

use super::apps::{Apps, ForeignWindow};
use super::events::{self, WAKE_EVENT, Win32Event};
use super::hooks::WinEventHook;
use super::hotkeys::HotkeyWindow;
use super::keyboard_loan::KeyboardLoan;
use super::overlay::Win32Overlay;
use super::pointer::{self, Win32Pointer};
use super::shell::ShellThread;
use super::{appearance, capture, ensure_display, full_screen, monitors};
use crate::desktop::host::{self, Backend};
use crate::desktop::painter::Painter;
use crate::desktop::pointer::{PointerSource, PointerTracker};
use crate::desktop::presence::{AskedPresence, Presence};
use crate::desktop::system_hotkey::SystemHotkey;
use crate::desktop::window_set::{WindowSet, WindowSystem};
use crate::desktop::{Desktop, DesktopClient, OverlayOptions, RendererChoice, Waker};

/// The wait before reading other windows. An app goes full screen in several steps, and a dragged
/// window reports every pixel.
const WINDOWS_SETTLE: Duration = Duration::from_millis(200);

/// Runs until the client quits.
pub fn run(
    renderer: RendererChoice,
    waker: &Waker,
    client: &mut dyn DesktopClient,
) -> anyhow::Result<()> {
    ensure_display()?;
    monitors::use_real_pixels();
    waker.connect(|| WAKE_EVENT.wake());
    host::run(&mut Win32Desktop::new(renderer)?, client, |_, deadline| {
        WAKE_EVENT.wait(deadline);
        Ok(())
    })
}

/// Everything that the pet holds on Windows.
struct Win32Desktop {
    renderer: RendererChoice,
    windows: WindowSet<Win32Overlay>,
    pointer: PointerTracker<Win32Pointer>,
    /// Whether the client wants pointer motion outside our windows.
    wants_pointer: bool,
    keyboard_loan: Option<KeyboardLoan>,
    presence: AskedPresence,
    hotkey: SystemHotkey<HotkeyWindow>,
    shell: ShellThread,
    monitors: Vec<Monitor>,
    appearance: Appearance,
    focus_hook: io::Result<WinEventHook>,
    focused: Option<ForeignWindow>,
    /// When to read the focus a second time.
    focus_check: Option<Instant>,
    options: OverlayOptions,
    /// Whether windows can be kept out of screen shares, or why not.
    capture_support: anyhow::Result<()>,
    full_screen: full_screen::FullScreenWatch,
    covered: Vec<Rect>,
    full_screen_check: Option<Instant>,
}

impl Win32Desktop {
    fn new(renderer: RendererChoice) -> anyhow::Result<Self> {
        events::post(Win32Event::DesktopChanged);
        Ok(Self {
            renderer,
            windows: WindowSet::new(Win32Overlay::new(Layer::Pet, renderer, false)?, renderer),
            wants_pointer: false,
            keyboard_loan: None,
            presence: AskedPresence::default(),
            pointer: PointerTracker::new(Win32Pointer::new()?),
            hotkey: SystemHotkey::new(HotkeyWindow::new()?),
            shell: ShellThread::start()?,
            monitors: Vec::new(),
            appearance: Appearance::default(),
            focus_hook: WinEventHook::on_focus(),
            focused: ForeignWindow::focused(),
            focus_check: None,
            options: OverlayOptions::default(),
            capture_support: capture::support(),
            full_screen: full_screen::FullScreenWatch::default(),
            covered: Vec::new(),
            full_screen_check: None,
        })
    }

    /// Reports a move of the focus. A move to our own menu or card and back is not reported.
    fn handle_focus_change(&mut self, now: Instant) -> Option<Input> {
        self.check_full_screen_soon(now);
        let focused = ForeignWindow::focused().filter(|window| !window.is_ours())?;
        self.windows.iter_mut().for_each(|(_, overlay)| overlay.stay_on_top());
        (self.focused.replace(focused) != Some(focused)).then_some(Input::FocusChanged)
    }

    fn read_desktop(&mut self, now: Instant) -> Vec<Input> {
        self.check_full_screen_soon(now);
        self.windows.iter_mut().for_each(|(_, overlay)| overlay.damage());
        let (mut inputs, appearance, monitors) = (Vec::new(), appearance::read(), monitors::read());
        if std::mem::replace(&mut self.appearance, appearance) != appearance {
            inputs.push(Input::Appearance(appearance));
        }
        // There may be no monitors for a moment, as a laptop wakes.
        if monitors != self.monitors && !monitors.is_empty() {
            inputs.push(Input::Monitors(monitors.clone()));
            self.monitors = monitors;
        }
        inputs
    }

    fn check_full_screen_soon(&mut self, now: Instant) {
        if self.options.mind_full_screen {
            self.full_screen_check.get_or_insert(now + WINDOWS_SETTLE);
        }
    }

    fn find_full_screen(&mut self) -> Option<Input> {
        // Without focus events, the pet might hide and never come back.
        let covered = if self.options.mind_full_screen && self.focus_hook.is_ok() {
            self.full_screen.covered_monitors(&self.monitors)
        } else {
            self.full_screen = full_screen::FullScreenWatch::default();
            Vec::new()
        };
        (std::mem::replace(&mut self.covered, covered.clone()) != covered)
            .then_some(Input::FullScreen(covered))
    }

    fn is_private(&self) -> bool {
        self.options.hide_from_capture && self.capture_support.is_ok()
    }
}

/// Opens and shows overlays.
struct Win32WindowSystem {
    /// Whether new windows are kept out of screen shares.
    is_private: bool,
}

impl WindowSystem for Win32WindowSystem {
    type Window = Win32Overlay;

    fn open(&mut self, id: WindowId, renderer: RendererChoice) -> anyhow::Result<Win32Overlay> {
        Win32Overlay::new(id.layer, renderer, self.is_private)
    }

    fn show(
        &mut self,
        _: WindowId,
        overlay: &mut Win32Overlay,
        scene: &Scene,
    ) -> anyhow::Result<()> {
        overlay.show(scene.clone())
    }

    fn hide(&mut self, overlay: &mut Win32Overlay) {
        overlay.hide();
    }
}

impl Backend for Win32Desktop {
    fn painter(&mut self) -> &mut Painter {
        &mut self.windows.main_mut().painter
    }

    fn collect_input(&mut self, now: Instant) -> anyhow::Result<Vec<Input>> {
        let (mut inputs, mut desktop_changed) = (Vec::new(), false);
        for event in events::take() {
            match event {
                Win32Event::Input(input) => {
                    match input {
                        Input::Pressed(Button::Primary, _) => self.pointer.is_pressed = true,
                        Input::Released(Button::Primary, _) => self.pointer.is_pressed = false,
                        _ => {}
                    }
                    inputs.push(input);
                }
                Win32Event::CaptureLost if std::mem::take(&mut self.pointer.is_pressed) => {
                    inputs.push(Input::Released(Button::Primary, self.pointer.source.locate()?))
                }
                Win32Event::CaptureLost => {}
                Win32Event::PointerMoved => self.pointer.mark_moved(now),
                Win32Event::DesktopChanged => desktop_changed = true,
                Win32Event::FocusChanged => {
                    self.focus_check = Some(now + WINDOWS_SETTLE);
                    inputs.extend(self.handle_focus_change(now));
                }
                Win32Event::WindowsChanged => self.check_full_screen_soon(now),
            }
        }
        // The event can come while no window has the focus yet, or while the task switcher still
        // has it.
        if self.focus_check.take_if(|due| *due <= now).is_some()
            && ForeignWindow::focused() != self.focused
        {
            inputs.extend(self.handle_focus_change(now));
        }
        inputs.extend(self.keyboard_loan.take_if(|loan| loan.is_lost()).map(|_| Input::KeysLost));
        if desktop_changed {
            inputs.extend(self.read_desktop(now));
        }
        if self.full_screen_check.take_if(|due| *due <= now).is_some() {
            inputs.extend(self.find_full_screen());
        }
        inputs.extend(self.pointer.poll(now)?.map(Input::PointerMoved));
        Ok(inputs)
    }

    fn finish_turn(&mut self, now: Instant) -> anyhow::Result<Option<Instant>> {
        self.pointer.follow(now, self.wants_pointer)?;
        Ok(host::earliest([
            self.pointer.next_sample(),
            self.focus_check,
            self.full_screen_check,
            self.windows.next_retry(now),
        ]))
    }
}

impl Desktop for Win32Desktop {
    fn present(&mut self, scenes: Vec<(WindowId, Scene)>) {
        let mut system = Win32WindowSystem { is_private: self.is_private() };
        // This can't fail, since there is no connection to lose.
        let _ = self.windows.present(&mut system, &scenes);
    }

    fn follow_pointer(&mut self, wanted: bool) {
        self.wants_pointer = wanted;
    }

    fn borrow_keyboard(&mut self, wanted: bool) {
        if !wanted {
            self.keyboard_loan.take_if(|_| !KeyboardLoan::would_spill());
        } else if self.keyboard_loan.is_none() {
            match KeyboardLoan::take() {
                Ok(loan) => self.keyboard_loan = Some(loan),
                Err(error) => {
                    tracing::warn!("the card could not take the keyboard: {error:#}");
                    events::post(Win32Event::Input(Input::KeysLost));
                }
            }
        }
    }

    fn set_hotkeys(&mut self, hotkeys: Hotkeys) {
        self.hotkey.set(hotkeys);
    }

    fn set_tray_menu(&mut self, menu: Menu) {
        self.shell.set_tray_menu(menu);
    }

    fn set_tray_status(&mut self, status: TrayStatus) {
        self.shell.set_tray_status(status);
    }

    fn set_options(&mut self, options: OverlayOptions) {
        let was_private = self.is_private();
        let before = std::mem::replace(&mut self.options, options);
        if before.mind_full_screen != options.mind_full_screen {
            self.full_screen_check = Some(Instant::now());
        }
        capture::exclude_menus(self.is_private());
        if self.is_private() != was_private {
            match Win32Overlay::new(Layer::Pet, self.renderer, self.is_private()) {
                Ok(main) => self.windows = WindowSet::new(main, self.renderer),
                Err(error) => self.capture_support = Err(error),
            }
            // The new windows are empty until the client presents again.
            WAKE_EVENT.wake();
        }
        if options.hide_from_capture && !before.hide_from_capture && !self.is_private() {
            tracing::warn!("screen share: {}", capture::check(&self.capture_support).detail);
        }
    }

    fn show_menu(&mut self, menu: Menu, at: Point) -> bool {
        self.shell.pop_up(menu, at);
        true
    }

    fn presence(&mut self, now: Instant) -> Presence {
        self.presence.get(now, super::idle::time)
    }

    fn renderer(&self) -> &'static str {
        self.windows.main().painter.name()
    }

    fn checks(&self) -> Vec<Diagnostic> {
        let mut checks = vec![
            Diagnostic::display("Windows", &self.monitors),
            self.windows.main().painter.check(),
        ];
        checks.extend(self.hotkey.checks());
        checks.extend([
            pointer::gaze_diagnostic(self.pointer.source.has_raw_input),
            full_screen::check(&self.focus_hook),
            capture::check(&self.capture_support),
            Apps::check(),
        ]);
        checks
    }
}
