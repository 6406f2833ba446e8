//! A desktop with no display, which runs the whole app in tests. Its clock moves only when told to.

use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use deskimp_core::alerts::TrayStatus;
use deskimp_core::model::diagnostic::Diagnostic;
use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::model::hotkey::{HotkeyAction, Hotkeys};
use deskimp_core::model::input::Input;
use deskimp_core::model::menu::Menu;
use deskimp_core::model::monitor::Monitor;
use deskimp_core::model::scene::{Layer, Scene, WindowId};
use deskimp_core::model::sprite::Pixel;

use super::host::{self, Backend};
use super::painter::Painter;
use super::{Desktop, DesktopClient, Next, OverlayOptions, Waker};
use crate::desktop::presence::Presence;
use crate::render::{Edges, cpu};

/// How long a test waits, in real time, for the app's workers. Only a failing one waits this long.
const TIMEOUT: Duration = Duration::from_secs(30);

/// What the app has put on the screen and asked of the desktop.
#[derive(Default)]
pub struct HeadlessDesktop {
    pub scenes: Vec<(WindowId, Scene)>,
    pub hotkeys: Hotkeys,
    pub options: OverlayOptions,
    pub tray_menu: Menu,
    pub tray_status: TrayStatus,
    pub is_away: bool,
    inputs: Vec<Input>,
    painter: Painter,
}

/// The event loop of a [`HeadlessDesktop`].
pub struct HeadlessLoop<C> {
    pub client: C,
    pub desktop: HeadlessDesktop,
    pub has_quit: bool,
    now: Instant,
    deadline: Option<Instant>,
    wake_ups: Receiver<()>,
}

impl<C: DesktopClient> HeadlessLoop<C> {
    /// Starts the client on one monitor.
    pub fn new(bounds: Rect, client: impl FnOnce(Instant, Waker) -> C) -> Self {
        let (now, waker, (wake, wake_ups)) = (Instant::now(), Waker::default(), mpsc::channel());
        waker.connect(move || _ = wake.send(()));
        let (client, desktop) = (client(now, waker), HeadlessDesktop::default());
        let mut started = Self { client, desktop, has_quit: false, now, deadline: None, wake_ups };
        let monitor = Monitor {
            bounds,
            work_area: bounds,
            scale: 1.0,
            primary: true,
            logical_origin: (0.0, 0.0),
            refresh_rate: None,
        };
        started.input(Input::Monitors(vec![monitor]));
        started
    }

    pub fn input(&mut self, input: Input) {
        self.desktop.inputs.push(input);
        self.turn();
    }

    /// Lets virtual time pass, waking the client only when it asked. Returns how often that was.
    pub fn advance(&mut self, time: Duration) -> usize {
        let (end, mut turns) = (self.now + time, 0);
        while let Some(due) = self.deadline.filter(|&due| due <= end) {
            self.now = due.max(self.now);
            self.turn();
            turns += 1;
        }
        self.now = end;
        turns
    }

    /// Runs a turn each time a worker wakes the loop, until `look` finds something.
    #[track_caller]
    pub fn until<T>(&mut self, what: &str, mut look: impl FnMut(&mut Self) -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            self.turn();
            if let Some(found) = look(self) {
                return found;
            }
            assert!(start.elapsed() < TIMEOUT, "gave up waiting until {what}");
            // A worker that only writes a file wakes nobody.
            let _ = self.wake_ups.recv_timeout(Duration::from_millis(20));
        }
    }

    fn turn(&mut self) {
        match host::take_turn(self.now, &mut self.desktop, &mut self.client).unwrap() {
            Next::Sleep(deadline) => self.deadline = deadline,
            Next::Quit => (self.has_quit, self.deadline) = (true, None),
        }
    }
}

impl HeadlessDesktop {
    pub fn scene(&self, layer: Layer) -> Option<&Scene> {
        self.scenes.iter().find(|(window, _)| window.layer == layer).map(|(_, scene)| scene)
    }

    /// The pixel that a window draws at this point of the desktop.
    pub fn pixel(&self, layer: Layer, point: Point) -> Option<Pixel> {
        let scene = self.scene(layer).filter(|scene| scene.bounds.contains(point))?;
        let inside = point - scene.bounds.origin();
        Some(
            cpu::render(scene, Edges::Blended)[(inside.y * scene.bounds.width + inside.x) as usize],
        )
    }
}

impl Backend for HeadlessDesktop {
    fn painter(&mut self) -> &mut Painter {
        &mut self.painter
    }

    fn collect_input(&mut self, _: Instant) -> anyhow::Result<Vec<Input>> {
        Ok(std::mem::take(&mut self.inputs))
    }

    fn finish_turn(&mut self, _: Instant) -> anyhow::Result<Option<Instant>> {
        Ok(None)
    }
}

impl Desktop for HeadlessDesktop {
    fn present(&mut self, scenes: Vec<(WindowId, Scene)>) {
        self.scenes = scenes;
    }

    /// Tests send the pointer's motion whether or not it is wanted.
    fn follow_pointer(&mut self, _wanted: bool) {}

    /// Tests send keys whether or not they are wanted.
    fn borrow_keyboard(&mut self, _wanted: bool) {}

    fn set_hotkeys(&mut self, hotkeys: Hotkeys) {
        self.hotkeys = hotkeys;
    }

    fn set_tray_menu(&mut self, menu: Menu) {
        self.tray_menu = menu;
    }

    fn set_tray_status(&mut self, status: TrayStatus) {
        self.tray_status = status;
    }

    fn set_options(&mut self, options: OverlayOptions) {
        self.options = options;
    }

    fn presence(&mut self, _: Instant) -> Presence {
        Presence { is_away: self.is_away, ask_again: None }
    }

    fn renderer(&self) -> &'static str {
        "cpu"
    }

    fn checks(&self) -> Vec<Diagnostic> {
        self.hotkeys.iter().map(|(action, keys)| HotkeyAction::registered(action, keys)).collect()
    }
}
