//! A scratch desktop inside the lab, and a log of every row that the pet has shown on it.

use std::env;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle, sleep};
use std::time::{Duration, Instant};

use deskimp_core::activity::State;
use serde_json::Value;
use testkit::desktop::{CORNER, Desk, TINT};
use testkit::screen::Screen;
use testkit::test_pet;

const INSIDE: &str = "DESKIMP_TEST_INSIDE_LAB";
/// Only a failing test waits this long. It is less than the minute that `S:slow` takes.
const TIMEOUT: Duration = Duration::from_secs(45);
/// How long a last row must hold.
const LULL: Duration = Duration::from_millis(800);
const ROWS: [(u32, State); 5] = [
    (0, State::Idle),
    (5, State::Failed),
    (6, State::Waiting),
    (7, State::Working),
    (8, State::Review),
];

/// Runs the current test again inside the lab, where it plays the scenario.
pub fn enter(scenario: fn(Lab)) {
    if env::var_os(INSIDE).is_some() {
        return scenario(Lab::new());
    }
    let script = env::var_os("DESKIMP_TEST_LAB").expect("set DESKIMP_TEST_LAB to the lab script");
    let output = Command::new("bash")
        .arg(script)
        .args(["run", "env", &format!("{INSIDE}=1")])
        .args(env::var("DESKIMP_TEST_PETS").map(|pets| format!("DESKIMP_TEST_PETS={pets}")))
        .arg(env::current_exe().unwrap())
        .args(["--ignored", "--exact", thread::current().name().unwrap()])
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && said.contains(" 1 passed"), "{said}");
}

/// The agents' home, which is not the pet's.
pub fn home() -> PathBuf {
    env::var_os("HOME").unwrap().into()
}

/// Tells the stand-in model what to do for the prompt `S:name`.
pub fn write_scenario(name: &str, scenario: Value) {
    std::fs::write(home().join(format!("scenarios/{name}.json")), scenario.to_string()).unwrap();
}

pub struct Lab {
    pub desk: Desk,
    /// Each change of row since the log was last checked, after the row that showed then.
    shown: Arc<Mutex<Vec<State>>>,
    /// It ends once nobody holds its log.
    reader: Option<JoinHandle<()>>,
}

impl Lab {
    fn new() -> Self {
        let mut desk = Desk::x11("cpu");
        for (variable, folder) in [
            ("CODEX_HOME", ".codex"),
            ("CLAUDE_CONFIG_DIR", ".claude"),
            ("COPILOT_HOME", ".copilot"),
        ] {
            desk.home.environment.push((variable, home().join(folder).display().to_string()));
        }
        test_pet::write_v2(&home().join(".codex/pets/swatch"), TINT);
        desk.launch();
        desk.wait_for_row(CORNER, 0);

        let screen = Screen::connect(desk.home.variable("DISPLAY"));
        let shown = Arc::new(Mutex::new(vec![State::Idle]));
        let log = Arc::downgrade(&shown);
        let reader = thread::spawn(move || {
            while let Some(log) = log.upgrade() {
                let pixel = screen.pixel(CORNER.center());
                let is_shown =
                    |row| (0..8).any(|column| test_pet::colour(column, row, TINT) == pixel);
                let mut log = log.lock().unwrap();
                log.extend(ROWS.iter().filter(|(row, _)| is_shown(*row)).map(|(_, state)| state));
                log.dedup();
                drop(log);
                sleep(Duration::from_millis(10));
            }
        });
        Self { desk, shown, reader: Some(reader) }
    }

    #[track_caller]
    pub fn wait_for(&self, state: State) {
        wait(&format!("the pet shows {state:?}"), || self.shown().last() == Some(&state));
    }

    /// Waits for the last of these rows, and checks that the pet came to it by the others.
    /// Work can be over before it is drawn, so where it lasts, [`Self::wait_for`] it as well.
    #[track_caller]
    pub fn expect(&self, expected: &[State]) {
        let last = *expected.last().unwrap();
        self.wait_for(last);
        sleep(LULL);
        let shown = std::mem::replace(&mut *self.shown.lock().unwrap(), vec![last]);
        let mut rest = shown[1..].iter().peekable();
        let is_complete = expected
            .iter()
            .all(|state| rest.next_if_eq(&state).is_some() || *state == State::Working);
        assert!(is_complete && rest.next().is_none(), "{:?}, not {expected:?}", &shown[1..]);
    }

    /// Checks that no row has changed.
    #[track_caller]
    pub fn expect_nothing(&self) {
        sleep(LULL);
        assert_eq!(self.shown()[1..], []);
    }

    /// Checks the one activity's agent and project, and that its message has these words.
    #[track_caller]
    pub fn expect_card(&self, agent: &str, words: &str) {
        wait(&format!("there is one card, from {agent}, with {words:?}"), || {
            matches!(&self.activities()[..], [card] if card["agent"] == agent
                && card["project"] == "project"
                && card["message"].as_str().unwrap_or_default().contains(words))
        });
    }

    #[track_caller]
    pub fn dismiss(&self) {
        self.desk.home.run(&["dismiss"]);
        self.expect(&[State::Idle]);
    }

    /// Quits the pet, launches it again, and forgets what it showed.
    pub fn restart_pet(&mut self, launch: impl FnOnce(&mut Desk)) {
        self.desk.quit();
        self.desk.wait_until_hidden();
        *self.shown.lock().unwrap() = vec![State::Idle];
        launch(&mut self.desk);
    }

    fn activities(&self) -> Vec<Value> {
        self.desk.home.json("status")["activities"].as_array().unwrap().clone()
    }

    fn shown(&self) -> Vec<State> {
        self.shown.lock().unwrap().clone()
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        if thread::panicking() {
            let status = self.desk.home.deskimp(&["status"]).output().unwrap().stdout;
            eprintln!("The pet showed {:?}.\n{}", self.shown(), String::from_utf8_lossy(&status));
        }
        self.shown = Arc::default();
        let _ = self.reader.take().map(JoinHandle::join);
    }
}

#[track_caller]
pub fn wait(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < TIMEOUT, "gave up waiting until {what}");
        sleep(Duration::from_millis(40));
    }
}
