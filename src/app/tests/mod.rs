//! The whole app on the headless desktop: real files and workers, and virtual time.

mod activities;
mod kept;
mod pets;
mod projects;
mod settings;

use std::fs;
use std::ops::{Deref, DerefMut};
use std::time::Duration;

use deskimp_core::activity::card::{Card, CardContent};
use deskimp_core::model::geometry::Rect;
use deskimp_core::model::scene::Layer;
use deskimp_core::protocol::{Response, Status};
use deskimp_os::paths::Paths;
use serde_json::{Value, json};
use testkit::home::Home;
use testkit::test_pet;

use super::App;
use super::message::Message;
use crate::control::server::Reply;
use crate::desktop::DesktopClient;
use crate::desktop::headless::HeadlessLoop;

const SCREEN: Rect = Rect::new(0, 0, 1280, 800);
/// Where a pet starts.
const CORNER: Rect = Rect::new(1280 - 24 - 112, 800 - 24 - 121, 112, 121);
const STATE: &str = ".local/state/deskimp/state.json";
const TINT: u8 = 60;

/// A scratch home whose pet has greeted before, so that no tip is in the way.
fn greeted_home() -> Home {
    let home = Home::new();
    home.write(STATE, r#"{"greeted": true}"#);
    home
}

fn write_pet(folder: &std::path::Path, tint: u8) {
    test_pet::write(
        folder,
        r#"{"spriteVersionNumber": 2}"#,
        &test_pet::sheet((48, 52), 8, 11, tint),
    );
}

/// A running app. Dropping it quits as the real one does.
struct TestApp(HeadlessLoop<App>);

impl TestApp {
    /// Starts with whatever pets the home has, and waits for the first.
    fn launch(home: &Home) -> Self {
        let paths = Paths { runtime: Some(home.path("../run/deskimp")), ..home.paths() };
        let mut app =
            Self(HeadlessLoop::new(SCREEN, |now, waker| App::new(now, paths, None, waker)));
        app.status();
        app
    }

    /// Starts with one generated pet, which has finished waving.
    fn start(home: &Home) -> Self {
        write_pet(&home.pet("swatch"), TINT);
        let mut app = Self::launch(home);
        app.advance(Duration::from_secs(5));
        app
    }

    /// Sends a request of the control protocol.
    fn ask(&mut self, request: Value) -> Response {
        let (reply, answer) = Reply::channel();
        self.client.sender.send(Message::Request(serde_json::from_value(request).unwrap(), reply));
        self.until("the pet answers", |_| answer.try_recv().ok())
    }

    #[track_caller]
    fn run(&mut self, request: Value) {
        assert_eq!(self.ask(request).error, None);
    }

    fn status(&mut self) -> Status {
        self.ask(json!({"command": "status"})).status.unwrap()
    }

    #[track_caller]
    fn wait_for(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) {
        let start = std::time::Instant::now();
        while !holds(self) {
            assert!(start.elapsed() < Duration::from_secs(30), "gave up waiting until {what}");
            let mut turns = 0..;
            self.until(what, |_| turns.next().filter(|&turn| turn > 0));
        }
    }

    /// The blue of the pet's middle, which tells one generated pet from another.
    fn tint(&self) -> Option<u8> {
        let middle = self.desktop.scene(Layer::Pet)?.cell().center();
        self.desktop.pixel(Layer::Pet, middle).map(|pixel| pixel[2])
    }

    #[track_caller]
    fn wait_for_tint(&mut self, tint: u8) {
        self.wait_for(&format!("the tint is {tint}"), |app| app.tint() == Some(tint));
    }

    #[track_caller]
    fn wait_for_pet(&mut self, name: &str) {
        self.wait_for(&format!("the pet is {name}"), |app| app.status().pet == name);
    }

    fn cards(&self) -> Vec<CardContent> {
        let content = |(_, card): &(Rect, Card)| match card {
            Card::Thread(content) => Some(content.clone()),
            Card::More(_) => None,
        };
        self.client.core.behavior().layout().cards.iter().filter_map(content).collect()
    }

    /// Has the app read the settings file as it is now.
    fn configure(&mut self, home: &Home, settings: &str) {
        // Written whole, so that the app can't read it while it is empty.
        home.write("new.toml", settings);
        let file = home.path(".config/deskimp/config.toml");
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::rename(home.path("new.toml"), file).unwrap();
        self.run(json!({"command": "reload"}));
    }
}

impl Drop for TestApp {
    fn drop(&mut self) {
        self.client.finish();
    }
}

impl Deref for TestApp {
    type Target = HeadlessLoop<App>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for TestApp {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
