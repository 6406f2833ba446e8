//! A scratch Copilot home, processes that hold its sessions, and what the adapter says.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, SystemTime};

use deskimp_agents::copilot::CopilotAdapter;
use deskimp_agents::{AgentEvent, RunningAdapter};
use deskimp_core::activity::{Report, State};
use serde_json::{Value, json};
use tempfile::TempDir;
use testkit::fake_codex::{append, timestamp};

/// Only a failing test waits this long.
const TIMEOUT: Duration = Duration::from_secs(30);

pub struct CopilotRig(TempDir);

impl CopilotRig {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn home(&self) -> PathBuf {
        self.0.path().join("dot/copilot")
    }

    /// Starts an adapter, and waits for its first look.
    pub fn watch(&self) -> CopilotObserver {
        let (sender, events) = mpsc::channel();
        let emit = Arc::new(move |event| drop(sender.send(event)));
        let adapter = RunningAdapter::start::<CopilotAdapter>(self.home(), emit);
        let mut observer = CopilotObserver { _adapter: adapter, events, early: Vec::new() };
        loop {
            match observer.events.recv_timeout(TIMEOUT).unwrap() {
                AgentEvent::Source(check) if check.ok => return observer,
                event => observer.early.push(event),
            }
        }
    }

    pub fn session(&self, id: &str) -> FakeCopilotSession {
        let folder = self.home().join("session-state").join(id);
        fs::create_dir_all(&folder).unwrap();
        fs::create_dir_all(folder.with_file_name(".session-operation-locks")).unwrap();
        let session = FakeCopilotSession { folder, id: id.into() };
        session.rename("Fix the till");
        session.touch_operation_lock();
        session
    }

    /// Checks that nothing more is reported before a turn that starts now.
    #[track_caller]
    pub fn expect_no_more(&self, observer: &mut CopilotObserver) {
        let last = self.session("last");
        let _copilot = last.open(&[]);
        last.add(&[prompt()]);
        observer.expect("last", State::Working);
        last.add(&answer("Done."));
        observer.expect("last", State::Review);
    }
}

pub struct FakeCopilotSession {
    pub folder: PathBuf,
    id: String,
}

impl FakeCopilotSession {
    /// Starts a process with these arguments that holds the session as Copilot does.
    pub fn open(&self, arguments: &[&str]) -> FakeCopilot {
        // One program does it all: a process that starts another has no arguments for a moment.
        let script = r#"open(my $claim, ">", "inuse.$$.lock") or die; print $claim "$$\n";
            close $claim; open(my $hold, ">", "inuse.$$.hold") or die; flock($hold, 2) or die;
            $| = 1; print "\n"; <STDIN>"#;
        let mut command = Command::new("perl");
        command.args(["-e", script, "--"]).args(arguments).current_dir(&self.folder);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        FakeCopilot(child)
    }

    /// Starts a process that claims the session with no lock that we can see, as on macOS and Windows.
    pub fn open_unlocked(&self, home: &Path) -> FakeCopilot {
        let mut command = Command::new("sh");
        command.args(["-c", "echo $$ >inuse.$$.lock; echo; read _"]);
        command.env("COPILOT_HOME", home).current_dir(&self.folder);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        FakeCopilot(child)
    }

    pub fn close(&self, process: &FakeCopilot) {
        for extension in ["hold", "lock"] {
            fs::remove_file(self.folder.join(format!("inuse.{}.{extension}", process.pid())))
                .unwrap();
        }
    }

    pub fn touch_operation_lock(&self) {
        let locks = self.folder.with_file_name(".session-operation-locks");
        fs::write(locks.join(format!("{}.lock", self.id)), "").unwrap();
    }

    pub fn rename(&self, name: &str) {
        self.replace("workspace.yaml", format!("cwd: /code/shop\nname: {name}\n").as_bytes());
    }

    pub fn replace(&self, file: &str, bytes: &[u8]) {
        fs::write(self.folder.join("new"), bytes).unwrap();
        fs::rename(self.folder.join("new"), self.folder.join(file)).unwrap();
    }

    pub fn add(&self, events: &[Value]) {
        self.add_at(SystemTime::now(), events);
    }

    /// Writes events, and dates them and the session's files an hour back.
    pub fn add_old(&self, events: &[Value]) {
        let time = SystemTime::now() - Duration::from_secs(3600);
        self.add_at(time, events);
        let files = fs::read_dir(&self.folder).unwrap().map(|file| file.unwrap().path());
        for path in files.chain([self.folder.clone()]) {
            fs::File::open(path).unwrap().set_modified(time).unwrap();
        }
    }

    pub fn add_at(&self, time: SystemTime, events: &[Value]) {
        let line = |event: &Value| {
            let mut event = event.clone();
            event["timestamp"] = timestamp(time).into();
            format!("{event}\n")
        };
        let lines: String = events.iter().map(line).collect();
        append(&self.folder.join("events.jsonl"), lines.as_bytes());
    }
}

/// Dropping it kills the process.
pub struct FakeCopilot(Child);

impl FakeCopilot {
    pub fn pid(&self) -> u32 {
        self.0.id()
    }
}

impl Drop for FakeCopilot {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

pub struct CopilotObserver {
    _adapter: RunningAdapter,
    events: Receiver<AgentEvent>,
    /// What the adapter said at its first look.
    early: Vec<AgentEvent>,
}

impl CopilotObserver {
    /// The next report or new title of a thread.
    #[track_caller]
    pub fn next(&mut self) -> AgentEvent {
        loop {
            match self.early.pop().unwrap_or_else(|| self.events.recv_timeout(TIMEOUT).unwrap()) {
                AgentEvent::Source(_) | AgentEvent::Describe { .. } => {}
                event => return event,
            }
        }
    }

    #[track_caller]
    pub fn expect(&mut self, id: &str, state: State) -> Report {
        match self.next() {
            AgentEvent::Report(it) if it.id == format!("copilot:{id}") && it.state == state => it,
            other => panic!("{other:?} came, not {id} {state:?}"),
        }
    }
}

pub fn event(kind: &str) -> Value {
    json!({"type": kind, "data": {}})
}

pub fn prompt() -> Value {
    event("user.message")
}

pub fn approval() -> Value {
    let request = json!({"kind": "shell", "fullCommandText": "make && git push"});
    json!({"type": "permission.requested", "data": {"requestId": "r", "permissionRequest": request}})
}

pub fn answer(text: &str) -> [Value; 2] {
    [json!({"type": "assistant.message", "data": {"content": text}}), event("assistant.turn_end")]
}
