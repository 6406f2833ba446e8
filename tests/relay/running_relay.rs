//! A relay whose pet is the test.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

use deskimp_os::{relay_socket, socket};
use serde_json::{Value, json};
use testkit::home::Home;

/// Only a failing test waits this long.
const TIMEOUT: Duration = Duration::from_secs(60);

/// A home in which the small program is `deskimp`.
pub fn far_home() -> Home {
    let mut home = Home::new();
    let tests = std::env::current_exe().unwrap();
    let program = tests.ancestors().nth(2).unwrap().join("examples/deskimp-relay");
    assert!(program.exists(), "build it first: cargo build --workspace --examples");
    home.program = program.display().to_string();
    home
}

pub fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64
}

#[track_caller]
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < TIMEOUT, "never saw that {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

/// Starts a relay and greets it, and returns once it gets the hooks. Nobody reads its output.
pub fn start_unread(home: &Home, since: Option<u64>) -> Child {
    let mut command = home.deskimp(&["relay"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let hello = json!({"type": "hello", "protocol": 1, "since": since});
    let answering = json!({"type": "answering", "mode": "on"});
    writeln!(child.stdin.as_mut().unwrap(), "{hello}\n{answering}").unwrap();
    wait_until("the relay listens", || {
        let stream = relay_socket::connect(&home.paths()).unwrap();
        stream.is_some_and(|stream| socket::peer_pid(&stream) == Some(child.id()))
    });
    child
}

/// The relays' sockets, and the links to them.
pub fn socket_files(home: &Home) -> Vec<PathBuf> {
    let runtime = PathBuf::from(home.variable("XDG_RUNTIME_DIR")).join("deskimp");
    let entries = [runtime, home.paths().state].into_iter().flat_map(fs::read_dir).flatten();
    let entries = entries.map(Result::unwrap);
    let sockets = entries.filter(|it| it.file_name().to_string_lossy().starts_with("relay-"));
    sockets.map(|it| it.path()).collect()
}

/// Runs an agent's hook.
pub fn hook(home: &Home, agent: &str, event: &str, payload: Value) {
    let mut command = home.deskimp(&["hook", agent, event]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    write!(child.stdin.take().unwrap(), "{payload}").unwrap();
    assert!(child.wait().unwrap().success());
}

/// A relay, and the lines that it writes.
pub struct RunningRelay {
    pub process: Child,
    lines: Receiver<Value>,
}

impl RunningRelay {
    pub fn start(home: &Home, since: Option<u64>) -> Self {
        let mut process = start_unread(home, since);
        let (output, (sender, lines)) = (process.stdout.take().unwrap(), mpsc::channel());
        thread::spawn(move || {
            for line in BufReader::new(output).lines().map_while(Result::ok) {
                let _ = sender.send(serde_json::from_str(&line).unwrap_or(Value::String(line)));
            }
        });
        Self { process, lines }
    }

    pub fn tell(&mut self, message: Value) {
        writeln!(self.process.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    /// The lines up to the first that passes the test, and that one.
    #[track_caller]
    pub fn until(&self, is_last: impl Fn(&Value) -> bool) -> Vec<Value> {
        let (mut lines, end) = (Vec::new(), Instant::now() + TIMEOUT);
        while !lines.last().is_some_and(&is_last) {
            let line = self.lines.recv_timeout(end.saturating_duration_since(Instant::now()));
            lines.push(line.unwrap_or_else(|error| panic!("{error} after {lines:#?}")));
        }
        lines
    }

    #[track_caller]
    pub fn next(&self, kind: &str) -> Value {
        self.until(|line| line["type"] == kind).pop().unwrap()
    }

    /// The next report, which must be of this state.
    #[track_caller]
    pub fn expect(&self, state: &str) -> Value {
        let report = self.next("report");
        assert_eq!(report["state"], state, "{report}");
        report
    }

    /// The reports before the relay has caught up.
    #[track_caller]
    pub fn first_reports(&self) -> Vec<Value> {
        let mut lines = self.until(|line| line["type"] == "caught_up");
        lines.retain(|line| line["type"] == "report");
        lines
    }

    /// Closes its input, at which it must end well.
    pub fn end(mut self) {
        drop(self.process.stdin.take());
        wait_until("the relay ends", || self.process.try_wait().unwrap().is_some());
        assert!(self.process.wait().unwrap().success());
    }
}

impl Drop for RunningRelay {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
