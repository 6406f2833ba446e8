//! A Wayland session of mutter or KWin, in one window that fills the X11 screen that we read.
//!
//! Its mouse and keyboard are that screen's. It has one monitor and one app, a native Wayland one.

use std::cell::OnceCell;
use std::fs;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::rc::Rc;

use deskimp_core::model::geometry::{Point, Rect};
use deskimp_os::program;
use smithay_client_toolkit::reexports::protocols::xdg::shell::client::xdg_toplevel::XdgToplevel;

use super::compositors::{kwin, mutter};
use super::wayland_client::Client;
use super::{Process, Session, Window, X11, until, wait_for};
use crate::home::Home;
use crate::screen::{BACKDROP, BOUNDS, Screen};

const APP: Window = 1;
const SOCKET: &str = "wayland-1";

pub struct Nested {
    client: Client,
    app: OnceCell<XdgToplevel>,
    compositor: Process,
    switch_workspace: fn(&Home, u32),
    outside: X11,
    screen: Rc<Screen>,
    home: Home,
}

impl Nested {
    /// Its clients see XWayland too, as on GNOME.
    pub fn start_mutter(home: &mut Home, screen: Rc<Screen>) -> Self {
        hide_the_cursor(home);
        let mut command = mutter(home);
        command
            .args(["--nested", "--wayland", "--wayland-display", SOCKET])
            .args([
                "--",
                "sh",
                "-c",
                "echo $DISPLAY $XAUTHORITY >xwayland; exec tail --pid=$PPID -f /dev/null",
            ])
            .env("MUTTER_DEBUG_DUMMY_MODE_SPECS", format!("{}x{}", BOUNDS.width, BOUNDS.height));
        let mut session = Self::start(&mut command, home, screen, |home, workspace| {
            home.xdotool(&format!("set_desktop {workspace}"));
        });
        let (display, authority) = until("mutter names its X11 display", || {
            let line = fs::read_to_string(home.path("xwayland")).ok()?;
            let (display, authority) = line.strip_suffix('\n')?.split_once(' ')?;
            Some((display.to_owned(), authority.to_owned()))
        });
        home.environment.extend([
            ("DISPLAY", display),
            ("XAUTHORITY", authority),
            ("XDG_CURRENT_DESKTOP", "GNOME".into()),
        ]);
        session.home = home.clone();
        session
    }

    pub fn start_kwin(home: &mut Home, screen: Rc<Screen>) -> Self {
        // Debian's file asks for a capability that containers lack. A copy runs without it.
        let installed = program::find("kwin_wayland".as_ref(), &program::search_path());
        let copy = home.path("../kwin_wayland");
        std::fs::copy(installed.expect("run scripts/install-packages desktops"), &copy).unwrap();
        let mut command = kwin(home, copy.to_str().unwrap());
        command
            .args(["--x11-display", &screen.name, "--socket", SOCKET, "--no-lockscreen"])
            .args([format!("--width={}", BOUNDS.width), format!("--height={}", BOUNDS.height)])
            .env("KWIN_COMPOSE", "Q");
        home.environment.push(("XDG_CURRENT_DESKTOP", "KDE".into()));
        Self::start(&mut command, home, screen, |home, workspace| {
            let (method, number) = ("org.kde.KWin.setCurrentDesktop", workspace + 1);
            let call = ["--print-reply", "--dest=org.kde.KWin", "/KWin", method];
            home.tool("dbus-send", &[&call[..], &[&format!("int32:{number}")]].concat());
        })
    }

    fn start(
        command: &mut Command,
        home: &mut Home,
        screen: Rc<Screen>,
        switch_workspace: fn(&Home, u32),
    ) -> Self {
        let (compositor, outside) = (Process::spawn(command), X11::bare(home, screen.clone()));
        let socket = home.path("../run").join(SOCKET);
        wait_for("the compositor listens", || UnixStream::connect(&socket).is_ok());
        home.environment.retain(|(name, _)| *name != "DISPLAY");
        home.environment.push(("WAYLAND_DISPLAY", SOCKET.into()));
        let (client, app, home) = (Client::connect(&socket), OnceCell::new(), home.clone());
        Self { client, app, compositor, switch_workspace, outside, screen, home }
    }
}

/// mutter paints the cursor into the picture that we judge, so the home gets a theme of clear ones.
fn hide_the_cursor(home: &mut Home) {
    const IMAGE: u32 = 0xfffd_0002;
    let header = [u32::from_le_bytes(*b"Xcur"), 16, 0x1_0000, 1];
    let (contents, one_clear_pixel) = ([IMAGE, 24, 28], [36, IMAGE, 24, 1, 1, 1, 0, 0, 0, 0]);
    let words = [&header[..], &contents, &one_clear_pixel].concat();
    let file: Vec<_> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    for name in ["default", "left_ptr", "grab", "grabbing", "pointer", "hand1", "hand2", "fleur"] {
        home.write(&format!("icons/default/cursors/{name}"), &file);
    }
    home.environment.push(("XCURSOR_PATH", home.path("icons").display().to_string()));
}

impl Drop for Nested {
    /// mutter needs a while to remove XWayland's sockets from /tmp.
    fn drop(&mut self) {
        self.compositor.signal("TERM");
        if !std::thread::panicking() {
            self.compositor.exit_code();
        }
    }
}

#[track_caller]
fn lacks(what: &str) -> ! {
    panic!("this scenario needs {what}, which a nested desktop lacks")
}

impl Session for Nested {
    /// XWayland may count a step twice if the window under it moves, so the last step is small.
    fn point_at(&self, point: Point) {
        self.outside.point_at(point + Point::new(0, 1));
        std::thread::sleep(std::time::Duration::from_millis(200));
        self.outside.point_at(point);
    }

    fn click(&self, point: Point, button: u8) {
        self.point_at(point);
        self.outside.xdotool(&format!("sleep 0.05 click {button}"));
    }

    fn tap(&self, button: u8) {
        self.outside.tap(button);
    }

    fn press(&self) {
        self.outside.xdotool("sleep 0.05 mousedown 1 sleep 0.05");
    }

    fn release(&self) {
        self.outside.xdotool("sleep 0.05 mouseup 1");
    }

    fn flick(&self, from: Point, step: Point, count: i32) {
        self.outside.flick(from, step, count);
    }

    fn xdotool(&self, words: &str) {
        self.outside.xdotool(words);
    }

    fn clicks(&self) -> Vec<Point> {
        std::mem::take(&mut self.client.seen.lock().unwrap().clicks)
    }

    fn open_app(&self, monitor: Rect) -> Window {
        let app = self.client.open_window();
        app.set_maximized();
        self.client.sync();
        self.app.set(app).unwrap_or_else(|_| lacks("a second app"));
        wait_for("the app fills the screen, and has the focus", || {
            self.focus() == APP && self.screen.extent(monitor, |pixel| pixel != BACKDROP).is_none()
        });
        APP
    }

    fn open_terminal(&self, _: &[&str]) -> (Process, Window) {
        lacks("a second app")
    }

    fn open_panel(&self, _: Rect, height: i32) {
        self.client.open_panel(height);
    }

    fn spawn_tray(&self) -> Process {
        lacks("a tray")
    }

    fn focus(&self) -> Window {
        if self.client.seen.lock().unwrap().has_keyboard { APP } else { 0 }
    }

    fn activate(&self, _: Window) {
        lacks("a second app")
    }

    fn set_full_screen(&self, _: Window, wanted: bool) {
        let app = self.app.get().unwrap();
        if wanted {
            app.set_fullscreen(None)
        } else {
            app.unset_fullscreen()
        }
        self.client.sync();
    }

    fn show_workspace(&self, workspace: u32) {
        (self.switch_workspace)(&self.home, workspace);
    }

    fn send_to_workspace(&self, _: Window, _: u32) {
        lacks("a way to move windows")
    }

    fn set_monitors(&self, _: &[Rect]) {
        lacks("other monitors")
    }

    fn set_scale(&self, _: f64) {
        lacks("other monitors")
    }

    fn set_up_hotkey(&self, _: Option<&str>) {
        lacks("a shortcuts portal")
    }

    fn reveal_the_pointer(&self) -> Vec<(&'static str, String)> {
        lacks("a way to see the pointer")
    }
}
