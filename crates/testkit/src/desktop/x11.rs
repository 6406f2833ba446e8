//! X11, with openbox and picom, or with mutter or KWin.

use std::process::Command;
use std::rc::Rc;

use deskimp_core::model::geometry::{Point, Rect};
use x11rb::protocol::xproto::{AtomEnum, ClientMessageEvent, ConnectionExt, EventMask, PropMode};
use x11rb::wrapper::ConnectionExt as _;

use super::compositors::{kwin, mutter};
use super::{Process, Session, Window, until, wait_for};
use crate::home::Home;
use crate::screen::{BACKDROP, BOUNDS, Screen};

pub struct X11 {
    pub compositor: Option<Process>,
    pub manager: Option<Process>,
    screen: Rc<Screen>,
    home: Home,
}

impl X11 {
    pub fn start(home: &mut Home, screen: Rc<Screen>) -> Self {
        let mut session = Self::bare(home, screen);
        session.manager = Some(home.spawn("openbox", &[]));
        session.spawn_compositor();
        session
    }

    pub fn start_mutter(home: &mut Home, screen: Rc<Screen>) -> Self {
        Self::start_compositing_manager(mutter(home).arg("--x11"), home, screen)
    }

    pub fn start_kwin(home: &mut Home, screen: Rc<Screen>) -> Self {
        // Unless it is told to, KWin does not composite on a software driver.
        let mut command = kwin(home, "kwin_x11");
        Self::start_compositing_manager(command.env("KWIN_COMPOSE", "O2"), home, screen)
    }

    fn start_compositing_manager(command: &mut Command, home: &Home, screen: Rc<Screen>) -> Self {
        let mut session = Self::bare(home, screen);
        session.manager = Some(Process::spawn(command));
        wait_for("the compositor runs", || session.screen.is_owned("_NET_WM_CM_S0"));
        session
    }

    /// With no window manager.
    pub(super) fn bare(home: &Home, screen: Rc<Screen>) -> Self {
        Self { compositor: None, manager: None, screen, home: home.clone() }
    }

    pub fn start_compositor(&mut self) {
        self.spawn_compositor();
        wait_for("the app shows", || self.screen.pixel(BOUNDS.center()) == BACKDROP);
    }

    fn spawn_compositor(&mut self) {
        self.compositor =
            Some(self.home.spawn("picom", &["--backend", "xrender", "--config", "/dev/null"]));
        wait_for("the compositor runs", || self.screen.is_owned("_NET_WM_CM_S0"));
    }
}

/// Only relative motion makes the raw events that a real mouse does.
fn motion_to(Point { x, y }: Point) -> String {
    format!("mousemove {} {y} mousemove_relative 1 0", x - 1)
}

impl Session for X11 {
    fn point_at(&self, point: Point) {
        self.xdotool(&motion_to(point));
    }

    fn click(&self, point: Point, button: u8) {
        self.xdotool(&format!("{} sleep 0.02 click {button}", motion_to(point)));
    }

    fn tap(&self, button: u8) {
        self.xdotool(&format!("click {button}"));
    }

    fn press(&self) {
        self.xdotool("mousedown 1");
    }

    fn release(&self) {
        self.xdotool("sleep 0.05 mouseup 1");
    }

    fn flick(&self, from: Point, step: Point, count: i32) {
        self.point_at(from);
        let one_step = format!(" sleep 0.01 mousemove_relative -- {} {}", step.x, step.y);
        self.xdotool(&format!(
            "mousedown 1 sleep 0.1{} mouseup 1",
            one_step.repeat(count as usize)
        ));
    }

    fn xdotool(&self, words: &str) {
        self.home.xdotool(words);
    }

    fn clicks(&self) -> Vec<Point> {
        self.screen.clicks()
    }

    fn open_app(&self, monitor: Rect) -> Window {
        // A window of exactly a monitor's size would count as full-screen, and cover everything.
        let app = self.screen.create_window(Rect { width: monitor.width + 1, ..monitor });
        self.screen.map(app);
        // The manager misses requests that reach it while it is starting.
        wait_for("the app is focused", || {
            self.home.spawn("xdotool", &["windowactivate", &app.to_string()]).exit_code();
            self.focus() == app
        });
        app
    }

    fn open_terminal(&self, command: &[&str]) -> (Process, Window) {
        let terminal =
            self.home.spawn("xterm", &[&["-geometry", "60x20+0+0", "-e"], command].concat());
        let window = until("the terminal has the focus", || {
            Some(self.focus())
                .filter(|&window| !self.screen.numbers(window, "_NET_WM_PID").is_empty())
        });
        (terminal, window)
    }

    fn open_panel(&self, monitor: Rect, height: i32) {
        let (screen, area) =
            (&self.screen, Rect { y: monitor.bottom() - height, height, ..monitor });
        let (panel, dock) = (screen.create_window(area), screen.atom("_NET_WM_WINDOW_TYPE_DOCK"));
        let (depth, from, to) = (BOUNDS.height - area.y, area.x, area.right() - 1);
        let strut = [0, 0, 0, depth, 0, 0, 0, 0, 0, 0, from, to].map(|number| number as u32);
        screen.set_numbers(panel, "_NET_WM_WINDOW_TYPE", AtomEnum::ATOM, &[dock]);
        screen.set_numbers(panel, "_NET_WM_STRUT_PARTIAL", AtomEnum::CARDINAL, &strut);
        screen.map(panel);
    }

    fn spawn_tray(&self) -> Process {
        self.home.write(
            ".config/xfce4/xfconf/xfce-perchannel-xml/xfce4-panel.xml",
            include_str!("xfce4-panel.xml"),
        );
        let settings = std::fs::read("/usr/share/dbus-1/services/org.xfce.Xfconf.service");
        self.home.write("../services/org.xfce.Xfconf.service", settings.unwrap());
        self.home.spawn("xfce4-panel", &["--disable-wm-check", "--sm-client-disable"])
    }

    fn focus(&self) -> Window {
        self.screen.focus()
    }

    fn activate(&self, window: Window) {
        self.xdotool(&format!("windowactivate {window}"));
        wait_for("the focus moves", || self.focus() == window);
    }

    fn set_full_screen(&self, window: Window, wanted: bool) {
        let screen = &self.screen;
        let state = screen.atom("_NET_WM_STATE_FULLSCREEN");
        let request = [wanted.into(), state, 0, 1, 0];
        let message = ClientMessageEvent::new(32, window, screen.atom("_NET_WM_STATE"), request);
        screen.x.send_event(false, screen.root, EventMask::SUBSTRUCTURE_REDIRECT, message).unwrap();
        wait_for("the manager obeys", || {
            screen.numbers(window, "_NET_WM_STATE").contains(&state) == wanted
        });
    }

    fn show_workspace(&self, workspace: u32) {
        self.xdotool(&format!("set_desktop {workspace}"));
    }

    fn send_to_workspace(&self, window: Window, workspace: u32) {
        self.xdotool(&format!("set_desktop_for_window {window} {workspace}"));
    }

    fn set_monitors(&self, monitors: &[Rect]) {
        // A name that is in use can't be set again. One that is not is refused, which is no matter.
        for name in ["second", "first"] {
            self.home.spawn("xrandr", &["--delmonitor", name]).exit_code();
        }
        for (area, (name, output)) in
            monitors.iter().zip([("*first", "screen"), ("second", "none")])
        {
            let Rect { x, y, width, height } = area;
            let geometry = format!("{width}/{}x{height}/{}+{x}+{y}", width / 4, height / 4);
            self.home.tool("xrandr", &["--setmonitor", name, &geometry, output]);
        }
    }

    fn set_scale(&self, scale: f64) {
        let (screen, resources) = (&self.screen, format!("Xft.dpi:\t{}\n", 96.0 * scale));
        let (name, kind) = (AtomEnum::RESOURCE_MANAGER, AtomEnum::STRING);
        let change = screen.x.change_property8(
            PropMode::REPLACE,
            screen.root,
            name,
            kind,
            resources.as_bytes(),
        );
        change.unwrap().check().unwrap();
    }

    fn set_up_hotkey(&self, hotkey: Option<&str>) {
        let news = hotkey.map_or("turned off".into(), |hotkey| format!("{hotkey} shows"));
        wait_for(&format!("doctor says {news:?}"), || self.home.check("hotkey").contains(&news));
    }

    fn reveal_the_pointer(&self) -> Vec<(&'static str, String)> {
        Vec::new()
    }
}
