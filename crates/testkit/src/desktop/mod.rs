//! A scratch desktop: a screen, a bus, a window system, and one focused app that fills the screen.

mod buttons;
mod compositors;
mod controls;
mod nested;
mod process;
mod reader;
mod reply;
mod session;
mod sight;
mod sway;
mod tabs;
mod waiting;
mod wayland_client;
mod x11;

use std::any::Any;
use std::fs::{self, File};
use std::ops::Deref;
use std::os::unix::fs::PermissionsExt;
use std::rc::Rc;

use deskimp_core::model::geometry::{Point, Rect};
use x11rb::wrapper::ConnectionExt as _;

pub use self::controls::{Control, WindowUnderTest};
use self::nested::Nested;
pub use self::process::Process;
use self::reader::Reader;
pub use self::session::{Session, Window};
pub use self::sight::{eighths, is_solid_part_of};
use self::sway::Sway;
pub use self::tabs::TabbedTerminal;
pub use self::waiting::{lasts, settles, stays, until, wait_for};
use self::x11::X11;
use crate::home::Home;
use crate::screen::{BACKDROP, BOUNDS, Screen};
use crate::test_pet;

pub const TINT: u8 = 60;
/// Where a pet starts.
pub const CORNER: Rect = Rect::new(1280 - 24 - 112, 800 - 24 - 121, 112, 121);

pub const STATE: &str = ".local/state/deskimp/state.json";
/// Keeps the first start's card out of the picture.
pub const GREETED: &str = r#"{"greeted": true}"#;

/// Fields drop in order, so the display goes last.
pub struct Desk {
    pub pet: Option<Process>,
    pub tray: Option<Process>,
    session: Box<dyn Session>,
    pub screen: Rc<Screen>,
    pub reader: Option<Reader>,
    pub bus: Option<Process>,
    server: Process,
    pub home: Home,
    pub app: Window,
    pub renderer: &'static str,
}

impl Desk {
    pub fn x11(renderer: &'static str) -> Self {
        Self::new(renderer, X11::start)
    }

    pub fn sway(renderer: &'static str) -> Self {
        Self::new(renderer, Sway::start)
    }

    pub fn mutter_wayland(renderer: &'static str) -> Self {
        Self::new(renderer, Nested::start_mutter)
    }

    pub fn mutter_x11(renderer: &'static str) -> Self {
        Self::new(renderer, X11::start_mutter)
    }

    pub fn kwin_wayland(renderer: &'static str) -> Self {
        Self::new(renderer, Nested::start_kwin)
    }

    pub fn kwin_x11(renderer: &'static str) -> Self {
        Self::new(renderer, X11::start_kwin)
    }

    fn new<S: Session>(renderer: &'static str, start: fn(&mut Home, Rc<Screen>) -> S) -> Self {
        let mut home = Home::new();
        home.write(STATE, GREETED);
        let arguments =
            ["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "1280x800x24"];
        // Each lab's display has the same number, and so compiles its keymap into the same file.
        let turn = File::open(std::env::current_exe().unwrap()).unwrap();
        turn.lock().unwrap();
        let (server, display) = Process::serve(&mut home.command("Xvfb", &arguments));
        turn.unlock().unwrap();
        home.write("../bus.conf", include_str!("bus.conf"));
        fs::create_dir(home.path("../services")).unwrap();
        // A pet that waits for the bus watches two folders above it, where no other test may stir.
        fs::create_dir_all(home.path("../bus/session")).unwrap();
        let address = format!("unix:path={}", home.path("../bus/session/socket").display());
        let bus = Some(serve_bus(&home, &address));
        let reader = Some(Reader::start(&address));
        home.environment.extend([
            ("DISPLAY", format!(":{display}")),
            ("DBUS_SESSION_BUS_ADDRESS", address),
            ("NO_AT_BRIDGE", "1".into()),
        ]);

        let screen = Rc::new(Screen::connect(home.variable("DISPLAY")));
        let session = Box::new(start(&mut home, screen.clone()));
        let app = session.open_app(BOUNDS);
        wait_for("the app shows", || screen.pixel(BOUNDS.center()) == BACKDROP);
        session.point_at(Point::new(5, 400));
        let (pet, tray) = (None, None);
        Self { pet, tray, session, screen, reader, bus, server, home, app, renderer }
    }

    pub fn as_x11(&mut self) -> &mut X11 {
        (self.session.as_mut() as &mut dyn Any).downcast_mut().expect("a desk with X11")
    }

    pub fn as_sway(&mut self) -> &mut Sway {
        (self.session.as_mut() as &mut dyn Any).downcast_mut().expect("a desk with sway")
    }

    pub fn spawn(&self, program: &str, arguments: &[&str]) -> Process {
        self.home.spawn(program, arguments)
    }

    #[track_caller]
    pub fn tool(&self, program: &str, arguments: &[&str]) {
        self.home.tool(program, arguments);
    }

    /// At the same address as before, as systemd would.
    pub fn start_bus(&mut self) {
        self.bus = Some(serve_bus(&self.home, self.home.variable("DBUS_SESSION_BUS_ADDRESS")));
    }

    /// Kills the server that deskimp draws on.
    pub fn kill_display(&mut self) {
        match (self.session.as_ref() as &dyn Any).downcast_ref::<Sway>() {
            Some(sway) => sway.signal("KILL"),
            // Killed outright, Xvfb would leave its socket behind.
            None => self.server.signal("TERM"),
        }
    }

    /// Puts a real tray in a panel 32 pixels high, along the top.
    pub fn start_tray(&mut self) {
        self.tray = Some(self.session.spawn_tray());
    }

    /// Puts a stand-in for `xdg-open` on deskimp's path.
    pub fn record_what_is_opened(&mut self) {
        self.home.write("bin/xdg-open", "#!/bin/sh\nprintf %s \"$1\" > \"$HOME/opened\"\n");
        fs::set_permissions(self.home.path("bin/xdg-open"), fs::Permissions::from_mode(0o755))
            .unwrap();
        let path =
            format!("{}:{}", self.home.path("bin").display(), std::env::var("PATH").unwrap());
        self.home.environment.push(("PATH", path));
    }

    #[track_caller]
    pub fn wait_until_opened(&self, target: &str) {
        wait_for(&format!("{target} is opened"), || {
            fs::read_to_string(self.home.path("opened")).is_ok_and(|opened| opened == target)
        });
    }

    /// Starts deskimp with whatever pets the home has.
    pub fn launch(&mut self) {
        let log = File::create(self.home.path("../log")).unwrap();
        self.pet =
            Some(Process::spawn(self.home.deskimp(&["--renderer", self.renderer]).stderr(log)));
        wait_for("deskimp answers", || {
            self.home.deskimp(&["status"]).output().unwrap().status.success()
        });
    }

    /// Starts deskimp with one generated pet, and waits until it has waved.
    pub fn start(&mut self) {
        test_pet::write_v2(&self.home.pet("swatch"), TINT);
        self.launch();
        self.wait_for_row(CORNER, 0);
        self.wait_for_renderer(self.renderer);
    }

    /// The CPU draws until a driver has started.
    #[track_caller]
    pub fn wait_for_renderer(&self, name: &str) {
        wait_for(&format!("the {name} draws"), || self.home.json("status")["renderer"] == name);
    }

    pub fn quit(&mut self) {
        self.home.run(&["quit"]);
        assert_eq!(self.pet.take().unwrap().exit_code(), Some(0), "{}", self.log());
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.home.path("../log")).unwrap_or_default()
    }

    pub fn wake_ups_during(&self, what_happens: impl FnOnce()) -> u64 {
        self.pet.as_ref().unwrap().wake_ups_during(what_happens)
    }
}

fn serve_bus(home: &Home, address: &str) -> Process {
    let config = format!("--config-file={}", home.path("../bus.conf").display());
    let arguments = [&config, &format!("--address={address}"), "--print-address"];
    Process::serve(&mut home.command("dbus-daemon", &arguments)).0
}

impl Deref for Desk {
    type Target = dyn Session;

    fn deref(&self) -> &Self::Target {
        self.session.as_ref()
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let path = format!(
                "{}/{}.png",
                crate::build_folder().with_file_name("tmp").display(),
                std::thread::current().name().unwrap()
            );
            eprintln!("deskimp said:\n{}", self.log());
            if self.screen.x.sync().is_ok() {
                self.screenshot(&path);
                eprintln!("The screen is in {path}.");
            }
        }
    }
}
