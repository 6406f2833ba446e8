//! sway, whose outputs are windows on the X11 screen that we read. Its clients see no X11.

mod hyprland;
mod outputs;
mod server;

use std::cell::RefCell;
use std::os::unix::fs::symlink;
use std::rc::Rc;
use std::thread::sleep;
use std::time::Duration;

use deskimp_core::model::geometry::{Point, Rect};
use serde_json::Value;
use x11rb::protocol::xproto::ConnectionExt;

use self::hyprland::Hyprland;
use self::outputs::Outputs;
use self::server::{SwayServer, swaymsg};
use super::wayland_client::Client;
use super::{Process, Session, Window, until, wait_for};
use crate::home::Home;
use crate::screen::{BACKDROP, BOUNDS, Screen};

const LEFT_BUTTON: u32 = 0x110;
const RIGHT_BUTTON: u32 = 0x111;
/// About as long as a hand takes between the parts of a click.
const BEAT: Duration = Duration::from_millis(20);

pub struct Sway {
    pub hyprland: Hyprland,
    client: Client,
    server: SwayServer,
    pub outputs: Outputs,
    /// The keys that we have bound, with their flags.
    binding: RefCell<Option<String>>,
    screen: Rc<Screen>,
    /// With the X11 display, whose keyboard is sway's.
    outside: Home,
    home: Home,
}

impl Sway {
    pub fn start(home: &mut Home, screen: Rc<Screen>) -> Self {
        // Keys go to the window under the X11 pointer.
        screen.x.warp_pointer(x11rb::NONE, screen.root, 0, 0, 0, 0, 5, 400).unwrap();

        Outputs::prepare(&screen);
        let (server, outside) = (SwayServer::start(home), home.clone());
        symlink(server.display(), home.path("../run/wayland-1")).unwrap();
        home.environment.retain(|(name, _)| *name != "DISPLAY");
        home.environment.extend([
            ("WAYLAND_DISPLAY", "wayland-1".into()),
            ("SWAYSOCK", server.ipc().display().to_string()),
            ("XDG_CURRENT_DESKTOP", "sway".into()),
        ]);
        let session = Self {
            hyprland: Hyprland::default(),
            client: Client::connect(&server.display()),
            server,
            outputs: Outputs::new(screen.clone(), home.clone()),
            binding: RefCell::default(),
            screen,
            outside,
            home: home.clone(),
        };
        session.set_monitors(&[BOUNDS]);
        session
    }

    /// Ends the compositor, as logging out does.
    pub fn end(&mut self) {
        self.server.process = None;
    }

    pub fn signal(&self, name: &str) {
        self.server.process.iter().for_each(|sway| sway.signal(name));
    }

    #[track_caller]
    fn command(&self, command: &str) {
        swaymsg(&self.home, &["--", command]);
    }

    fn focused_node(&self) -> Value {
        fn search(node: &Value) -> Option<&Value> {
            let children = ["nodes", "floating_nodes"].map(|key| node[key].as_array());
            let mut children = children.into_iter().flatten().flatten();
            if node["focused"] == true { Some(node) } else { children.find_map(search) }
        }
        search(&swaymsg(&self.home, &["-t", "get_tree"])).cloned().unwrap_or_default()
    }

    fn wait_for_window(&self, is_it: impl Fn(&Value) -> bool) -> Window {
        until("the new window has the focus", || {
            Some(self.focused_node()).filter(&is_it).map(|node| id(&node))
        })
    }
}

fn id(node: &Value) -> Window {
    node["id"].as_u64().unwrap_or_default() as Window
}

fn is_ours(node: &Value) -> bool {
    node["pid"] == std::process::id()
}

impl Session for Sway {
    fn point_at(&self, point: Point) {
        let ((x, y), (width, height)) = self.outputs.locate(point);
        self.hyprland.set_pointer(Point::new(x as i32, y as i32));
        self.client.point_at(x / width, y / height);
    }

    fn click(&self, point: Point, button: u8) {
        self.point_at(point);
        sleep(BEAT);
        self.tap(button);
    }

    fn tap(&self, button: u8) {
        match button {
            4 => self.client.scroll_down(-1),
            5 => self.client.scroll_down(1),
            _ => {
                let code = if button == 1 { LEFT_BUTTON } else { RIGHT_BUTTON };
                self.client.set_button(code, true);
                self.client.set_button(code, false);
            }
        }
        sleep(BEAT);
    }

    fn press(&self) {
        sleep(BEAT);
        self.client.set_button(LEFT_BUTTON, true);
        sleep(BEAT);
    }

    fn release(&self) {
        sleep(Duration::from_millis(50));
        self.client.set_button(LEFT_BUTTON, false);
    }

    fn flick(&self, from: Point, step: Point, count: i32) {
        self.point_at(from);
        self.press();
        for done in 1..=count {
            sleep(Duration::from_millis(10));
            self.point_at(from + Point::new(step.x * done, step.y * done));
        }
        self.client.set_button(LEFT_BUTTON, false);
    }

    fn xdotool(&self, words: &str) {
        self.outside.xdotool(words);
    }

    fn clicks(&self) -> Vec<Point> {
        std::mem::take(&mut self.client.seen.lock().unwrap().clicks)
    }

    fn open_app(&self, monitor: Rect) -> Window {
        self.outputs.focus(monitor);
        let before = id(&self.focused_node());
        self.client.open_window();
        let app = self.wait_for_window(|node| is_ours(node) && id(node) != before);
        wait_for("the app fills its output", || {
            self.screen.pixel(Point::new(monitor.right() - 1, monitor.center().y)) == BACKDROP
        });
        app
    }

    fn open_terminal(&self, command: &[&str]) -> (Process, Window) {
        let terminal = self.home.spawn("foot", &[&["-w", "400x300"], command].concat());
        (terminal, self.wait_for_window(|node| node["app_id"] == "foot"))
    }

    fn open_panel(&self, monitor: Rect, height: i32) {
        let focus = self.focus();
        self.outputs.focus(monitor);
        self.client.open_panel(height);
        self.activate(focus);
    }

    fn spawn_tray(&self) -> Process {
        let config = r#"{"layer": "top", "height": 32, "modules-left": ["tray"], "tray": {"icon-size": 24}}"#;
        self.home.write("waybar.json", config);
        self.home.write("waybar.css", "window { background: #303030; }");
        self.home.spawn("waybar", &["--config", "waybar.json", "--style", "waybar.css"])
    }

    fn focus(&self) -> Window {
        // The tree does not show it when a layer surface has taken the keyboard.
        let node = self.focused_node();
        let is_robbed = is_ours(&node) && !self.client.seen.lock().unwrap().has_keyboard;
        if is_robbed { 0 } else { id(&node) }
    }

    fn activate(&self, window: Window) {
        self.command(&format!("[con_id={window}] focus"));
        wait_for("the focus moves", || self.focus() == window);
    }

    fn set_full_screen(&self, window: Window, wanted: bool) {
        let change = if wanted { "enable" } else { "disable" };
        self.command(&format!("[con_id={window}] fullscreen {change}"));
    }

    fn show_workspace(&self, workspace: u32) {
        self.command(&format!("workspace {}", workspace + 1));
    }

    fn send_to_workspace(&self, window: Window, workspace: u32) {
        self.command(&format!("[con_id={window}] move to workspace {}", workspace + 1));
    }

    fn set_monitors(&self, monitors: &[Rect]) {
        self.outputs.set(&monitors.iter().map(|&area| (area, 1.0)).collect::<Vec<_>>());
    }

    fn set_scale(&self, scale: f64) {
        self.outputs.set(&[(BOUNDS, scale)]);
    }

    fn set_up_hotkey(&self, hotkey: Option<&str>) {
        if let Some(keys) = self.binding.take() {
            self.command(&format!("un{keys}"));
        }
        let Some(hotkey) = hotkey else {
            return wait_for("the hotkey is off", || {
                self.home.check("hotkey").contains("turned off")
            });
        };
        let ending = format!("+{} exec deskimp toggle", hotkey.rsplit('+').next().unwrap());
        let line = until(&format!("doctor has a line that binds {hotkey}"), || {
            let advice = self.home.check("hotkey");
            let line = advice.split('`').find(|quoted| quoted.starts_with("bindsym "))?;
            line.to_lowercase().ends_with(&ending).then(|| line.to_owned())
        });
        self.command(&line);
        self.binding.replace(line.split_once(" exec ").map(|(keys, _)| keys.to_owned()));
    }

    fn reveal_the_pointer(&self) -> Vec<(&'static str, String)> {
        vec![self.hyprland.listen(&self.home)]
    }
}
