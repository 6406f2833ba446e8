//! A scratch Codex home, processes that play Codex's parts, and a record of what the adapter says.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, SystemTime};

use deskimp_agents::codex::CodexAdapter;
use deskimp_agents::{AgentEvent, RunningAdapter};
use deskimp_core::activity::{Report, State};
use serde_json::{Value, json};
use tempfile::TempDir;

const TIMEOUT: Duration = Duration::from_secs(30);
/// Longer than the adapter takes over a second look.
const LULL: Duration = Duration::from_millis(300);
/// Not flock(1), which would hold a lock for a moment under its own name and arguments.
const HOLD_LOCKS: &str = r#"
    for (split /\n/, $ENV{LOCKS}) { open my $file, ">>", $_ or die; flock $file, 2 or die; push @held, $file }
    syswrite STDOUT, "\n";
    <STDIN>
"#;

/// How many locks one stand-in holds for [`Rig::sessions`], well within the limit on open files.
const LOCKS_PER_PROCESS: usize = 200;

pub const DAEMON: &[&str] = &["app-server", "--managed-daemon"];
/// The private server of an editor or of the desktop app.
pub const SERVER: &[&str] = &["app-server"];
pub const EXEC: &[&str] = &["exec"];
pub const TERMINAL: &[&str] = &["--no-daemon"];

pub struct Rig {
    folder: TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
}

impl Rig {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let [home, project] = [".codex", "proj"].map(|name| folder.path().join(name));
        fs::create_dir(&project).unwrap();
        symlink("/usr/bin/perl", folder.path().join("codex")).unwrap();
        Self { folder, home, project }
    }

    pub fn watch(&self) -> Observer {
        let (sender, receiver) = mpsc::channel();
        let codex = RunningAdapter::start::<CodexAdapter>(
            self.home.clone(),
            Arc::new(move |event| drop(sender.send(event))),
        );
        let mut observer = Observer {
            codex,
            receiver,
            events: Vec::new(),
            reports: Vec::new(),
            latest: HashMap::new(),
            awaited: 0,
        };
        observer.until(
            |event| matches!(event, AgentEvent::Source(check) if check.topic.name() == "codex daemon"),
        );
        observer
    }

    /// A process called `codex`, with these arguments, that holds these threads' locks.
    pub fn codex(&self, arguments: &[&str], threads: &[&str]) -> FakeCodex {
        self.start(arguments, threads, String::new())
    }

    /// As [`Self::codex`]. The process also locks a folder of its own in the home, as Codex does.
    pub fn listed_codex(&self, arguments: &[&str], threads: &[&str]) -> FakeCodex {
        let list = self.home.join("tmp/arg0");
        fs::create_dir_all(&list).unwrap();
        let own = tempfile::tempdir_in(list).unwrap().keep();
        self.start(arguments, threads, format!("{}\n", own.join(".lock").display()))
    }

    /// Opens the idle threads with these numbers. A few processes hold all their locks.
    pub fn sessions(&self, arguments: &[&str], numbers: impl IntoIterator<Item = u32>) -> Sessions {
        let ids: Vec<_> = numbers.into_iter().map(id).collect();
        let rollouts = ids.iter().map(|id| self.rollout(id, json!({}))).collect();
        let ids: Vec<_> = ids.iter().map(String::as_str).collect();
        let owners = ids.chunks(LOCKS_PER_PROCESS).map(|ids| self.listed_codex(arguments, ids));
        Sessions { rollouts, owners: owners.collect() }
    }

    /// `locks` are other files to lock, one on each line.
    fn start(&self, arguments: &[&str], threads: &[&str], mut locks: String) -> FakeCodex {
        for id in threads {
            fs::create_dir_all(self.lock(id).parent().unwrap()).unwrap();
            locks += &format!("{}\n", self.lock(id).display());
        }
        let mut command = Command::new(self.folder.path().join("codex"));
        command.args(["-e", HOLD_LOCKS, "--"]).args(arguments).env("LOCKS", locks);
        command.current_dir(&self.project).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().expect("these tests need perl");
        let started = BufReader::new(child.stdout.take().unwrap()).lines().next();
        assert!(started.is_some(), "the stand-in could not take its locks");
        // Codex closes this file after taking any lock.
        if !threads.is_empty() {
            File::create(self.lock(".coordination")).unwrap();
        }
        FakeCodex(child)
    }

    pub fn lock(&self, id: &str) -> PathBuf {
        self.home.join(format!("thread-writer-locks/{id}.lock"))
    }

    /// Writes the first line of a thread's rollout, an hour ago. `meta` adds to its fields.
    pub fn rollout(&self, id: &str, meta: Value) -> Rollout {
        let rollout = Rollout(
            self.home.join(format!("sessions/2026/12/25/rollout-2026-12-25T05-08-30-{id}.jsonl")),
        );
        let mut payload = json!({"id": id, "cwd": self.project, "originator": "codex-tui"});
        payload.as_object_mut().unwrap().extend(meta.as_object().unwrap().clone());
        rollout.add_aged(
            Duration::from_secs(3600),
            &[json!({"type": "session_meta", "payload": payload})],
        );
        rollout
    }
}

/// The `n`th thread of 25 December 2026.
pub fn id(n: u32) -> String {
    format!("01a2ab99-c0b9-7570-aa8f-{n:012x}")
}

/// Many open threads. Dropping this kills their owners.
pub struct Sessions {
    pub rollouts: Vec<Rollout>,
    pub owners: Vec<FakeCodex>,
}

/// Dropping it kills it.
pub struct FakeCodex(Child);

impl FakeCodex {
    pub fn pid(&self) -> u32 {
        self.0.id()
    }
}

impl Drop for FakeCodex {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

pub struct Rollout(pub PathBuf);

impl Rollout {
    pub fn add(&self, lines: &[Value]) {
        self.add_aged(Duration::ZERO, lines);
    }

    pub fn add_aged(&self, age: Duration, lines: &[Value]) {
        let stamped = lines.iter().cloned().map(|mut line| {
            line["timestamp"] = timestamp(SystemTime::now() - age).into();
            format!("{line}\n")
        });
        append(&self.0, stamped.collect::<String>().as_bytes());
    }
}

pub fn append(path: &Path, bytes: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    File::options().create(true).append(true).open(path).unwrap().write_all(bytes).unwrap();
}

pub fn event(kind: &str) -> Value {
    json!({"type": "event_msg", "payload": {"type": kind}})
}

/// The line that ends a turn with this answer.
pub fn answer(text: &str) -> Value {
    json!({"type": "event_msg", "payload": {"type": "task_complete", "last_agent_message": text}})
}

/// The line that records a finished item, such as `{"type": "Plan"}`.
pub fn item(item: Value) -> Value {
    json!({"type": "event_msg", "payload": {"type": "item_completed", "item": item}})
}

pub fn prompt(text: &str) -> Value {
    item(json!({"type": "UserMessage", "content": [{"text": text}]}))
}

pub fn command(command: &str) -> Value {
    let arguments = json!({"cmd": command}).to_string();
    json!({"type": "response_item", "payload":
        {"type": "function_call", "name": "exec_command", "call_id": "call", "arguments": arguments}})
}

pub fn timestamp(time: SystemTime) -> String {
    format!("{:.3}", jiff::Timestamp::try_from(time).unwrap())
}

pub struct Observer {
    pub codex: RunningAdapter,
    receiver: Receiver<AgentEvent>,
    pub events: Vec<AgentEvent>,
    /// The reports, without those that only restate a thread's work with other details.
    reports: Vec<Report>,
    /// Each thread's last state.
    latest: HashMap<String, State>,
    /// How many reports [`Self::expect`] has returned.
    awaited: usize,
}

impl Observer {
    /// Waits until such an event has come, at any time since the start.
    #[track_caller]
    pub fn until(&mut self, test: impl Fn(&AgentEvent) -> bool) {
        while !self.events.iter().any(&test) {
            self.receive();
        }
    }

    /// Waits for such an event, and removes the first from [`Self::events`].
    #[track_caller]
    pub fn take(&mut self, test: impl Fn(&AgentEvent) -> bool) -> AgentEvent {
        self.until(&test);
        self.events.remove(self.events.iter().position(test).unwrap())
    }

    #[track_caller]
    pub fn until_daemon_is_live(&mut self) {
        let is_live = |events: &[AgentEvent]| {
            events.iter().rev().find_map(|event| match event {
                AgentEvent::Source(check) if check.topic.name() == "codex daemon" => {
                    Some(check.detail.starts_with("live"))
                }
                _ => None,
            })
        };
        while is_live(&self.events) != Some(true) {
            self.receive();
        }
    }

    /// The next report, which must be of this state.
    #[track_caller]
    pub fn expect(&mut self, state: State) -> Report {
        while self.reports.len() <= self.awaited {
            self.receive();
        }
        let report = self.reports[self.awaited].clone();
        assert_eq!(report.state, state, "{:#?}", self.events);
        self.awaited += 1;
        report
    }

    #[track_caller]
    pub fn expect_no_more(&mut self) {
        while let Ok(event) = self.receiver.recv_timeout(LULL) {
            self.record(event);
        }
        assert_eq!(self.reports()[self.awaited..], [] as [&Report; 0]);
    }

    pub fn reports(&self) -> Vec<&Report> {
        self.reports.iter().collect()
    }

    /// Waits until the latest report passes the test. That may be one that only restates work.
    #[track_caller]
    pub fn until_latest(&mut self, test: impl Fn(&Report) -> bool) {
        let passes = |events: &[AgentEvent]| {
            events.iter().rev().find_map(|event| match event {
                AgentEvent::Report(report) => Some(test(report)),
                _ => None,
            })
        };
        while passes(&self.events) != Some(true) {
            self.receive();
        }
    }

    fn record(&mut self, event: AgentEvent) {
        if let AgentEvent::Report(report) = &event {
            let before = self.latest.insert(report.id.clone(), report.state);
            if (before, report.state) != (Some(State::Working), State::Working) {
                self.reports.push(report.clone());
            }
        }
        self.events.push(event);
    }

    #[track_caller]
    fn receive(&mut self) {
        match self.receiver.recv_timeout(TIMEOUT) {
            Ok(event) => self.record(event),
            Err(_) => panic!("nothing more came after {:#?}", self.events),
        }
    }
}
