//! A scratch config folder, processes that write to it as Claude Code does, and what the adapter says.

use std::fs::{self, File};
use std::io::{self, PipeReader, PipeWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use deskimp_agents::claude::ClaudeAdapter;
use deskimp_agents::{AdapterCommand, AgentEvent, RunningAdapter};
use deskimp_core::activity::{Report, State};
use serde_json::{Value, json};
use tempfile::TempDir;

/// Only a failing test waits this long.
const TIMEOUT: Duration = Duration::from_secs(60);
/// Longer than a finish takes to settle.
pub const LULL: Duration = Duration::from_millis(500);

/// The input of every stand-in process. They take no descriptor each, and end when we do.
static INPUT: LazyLock<(PipeReader, PipeWriter)> = LazyLock::new(|| io::pipe().unwrap());

pub struct Config {
    adapters: Mutex<Vec<RunningAdapter>>,
    folder: TempDir,
    events: Arc<Mutex<Vec<AgentEvent>>>,
}

impl Config {
    pub fn new() -> Self {
        Self {
            adapters: Mutex::default(),
            folder: tempfile::tempdir().unwrap(),
            events: Arc::default(),
        }
    }

    pub fn watched() -> Self {
        let config = Self::new();
        config.watch();
        config
    }

    pub fn watch(&self) {
        let events = Arc::clone(&self.events);
        let emit = Arc::new(move |event| events.lock().unwrap().push(event));
        let adapter = RunningAdapter::start::<ClaudeAdapter>(self.path(""), emit);
        self.adapters.lock().unwrap().push(adapter);
        self.wait_for_source("");
    }

    pub fn send(&self, command: AdapterCommand) {
        self.adapters.lock().unwrap().iter().for_each(|adapter| adapter.send(command.clone()));
    }

    pub fn path(&self, inside: &str) -> PathBuf {
        self.folder.path().join(".claude").join(inside)
    }

    /// A process that has written nothing yet.
    pub fn start(&self, id: &str) -> Claude {
        self.start_as(id, Command::new("cat").stdin(INPUT.0.try_clone().unwrap()))
    }

    /// Sessions with the ids 0, 1 and so on, each with a prompt and this status. Every ten share a
    /// project.
    pub fn start_many(&self, count: usize, status: &str) -> Vec<Claude> {
        let start = |number: usize| {
            let mut claude = self.start(&number.to_string());
            let project = number / 10;
            claude.entry["cwd"] = format!("/code/shop{project}").into();
            claude.transcript = self.path(&format!("projects/-code-shop{project}/{number}.jsonl"));
            claude.say(prompt("Fix the till"));
            claude.set_status(status);
            claude
        };
        (0..count).map(start).collect()
    }

    /// As [`Self::start`], with this command as the process.
    pub fn start_as(&self, id: &str, command: &mut Command) -> Claude {
        let process = command.spawn().unwrap();
        let stat = fs::read_to_string(format!("/proc/{}/stat", process.id())).unwrap();
        let started = stat.rsplit_once(')').unwrap().1.split_whitespace().nth(19).unwrap();
        Claude {
            entry_file: self.path(&format!("sessions/{}.json", process.id())),
            transcript: self.path(&format!("projects/-code-shop/{id}.jsonl")),
            entry: json!({
                "pid": process.id(), "procStart": started, "sessionId": id,
                "cwd": "/code/shop", "entrypoint": "cli",
            }),
            process,
        }
    }

    /// A session that is shown as working.
    pub fn start_turn(&self, id: &str) -> Claude {
        let mut claude = self.start(id);
        claude.set_status("busy");
        claude.say(prompt("Fix the till"));
        self.wait_for(id, State::Working);
        claude
    }

    pub fn events(&self) -> Vec<AgentEvent> {
        self.events.lock().unwrap().clone()
    }

    pub fn reports(&self) -> Vec<Report> {
        let report = |event| match event {
            AgentEvent::Report(report) => Some(with_message(report)),
            _ => None,
        };
        self.events().into_iter().filter_map(report).collect()
    }

    /// Every state reported, once nothing more can be on its way. Waiting may be reworded.
    pub fn settled_states(&self) -> Vec<State> {
        sleep(LULL);
        let mut reports = self.reports();
        reports.dedup_by(|a, b| {
            a.state == State::Waiting && a.state == b.state && a.message != b.message
        });
        reports.iter().map(|report| report.state).collect()
    }

    #[track_caller]
    pub fn until<T>(&self, what: &str, look: impl Fn() -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            if let Some(found) = look() {
                return found;
            }
            assert!(start.elapsed() < TIMEOUT, "never saw {what} in {:#?}", self.events());
            sleep(Duration::from_millis(2));
        }
    }

    #[track_caller]
    pub fn wait_for(&self, id: &str, state: State) -> Report {
        self.until(state.name(), || self.latest(id).filter(|report| report.state == state))
    }

    #[track_caller]
    pub fn wait_for_message(&self, id: &str, message: &str) {
        self.until(message, || self.latest(id)?.message.filter(|shown| shown == message));
    }

    /// Waits until the latest details that were reported or described have this field.
    #[track_caller]
    pub fn wait_for_details(&self, id: &str, key: &str, value: Value) {
        let wanted = format!("claude:{id}");
        let details = |event| match event {
            AgentEvent::Report(Report { id, details, .. })
            | AgentEvent::Describe { id, details, .. } => (id == wanted).then_some(details),
            _ => None,
        };
        let latest = || self.events().into_iter().rev().find_map(details);
        self.until(key, || latest().filter(|details| json!(details)[key] == value));
    }

    /// Returns whether the source is well.
    #[track_caller]
    pub fn wait_for_source(&self, detail: &str) -> bool {
        let check = |event| if let AgentEvent::Source(check) = event { Some(check) } else { None };
        let latest = || self.events().into_iter().rev().find_map(check);
        let check = self.until(detail, || latest().filter(|check| check.detail.contains(detail)));
        assert_eq!(check.topic.name(), "claude");
        check.ok
    }

    fn latest(&self, id: &str) -> Option<Report> {
        let id = format!("claude:{id}");
        self.events.lock().unwrap().iter().rev().find_map(|event| match event {
            AgentEvent::Report(report) if report.id == id => Some(with_message(report.clone())),
            _ => None,
        })
    }
}

pub struct Claude {
    pub process: Child,
    pub entry: Value,
    pub entry_file: PathBuf,
    pub transcript: PathBuf,
}

impl Claude {
    pub fn set_status(&mut self, status: &str) {
        self.entry["status"] = status.into();
        self.entry["statusUpdatedAt"] = milliseconds(SystemTime::now());
        self.write_entry();
    }

    pub fn write_entry(&self) {
        fs::create_dir_all(self.entry_file.parent().unwrap()).unwrap();
        fs::write(&self.entry_file, self.entry.to_string()).unwrap();
    }

    pub fn say(&self, line: Value) {
        append(&self.transcript, format!("{line}\n"));
    }

    pub fn finish(&mut self) {
        self.say(answer());
        self.set_status("idle");
    }

    pub fn quit(&mut self) {
        fs::remove_file(&self.entry_file).unwrap();
        self.kill();
    }

    pub fn kill(&mut self) {
        self.process.kill().unwrap();
    }
}

impl Drop for Claude {
    fn drop(&mut self) {
        self.kill();
        self.process.wait().unwrap();
    }
}

/// The report with the message that its card would show.
pub fn with_message(report: Report) -> Report {
    let summary = || report.details.subject.as_ref()?.summary();
    Report { message: report.message.clone().or_else(summary), ..report }
}

pub fn append(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    File::options()
        .create(true)
        .append(true)
        .open(path)
        .unwrap()
        .write_all(bytes.as_ref())
        .unwrap();
}

pub fn milliseconds(time: SystemTime) -> Value {
    (time.duration_since(SystemTime::UNIX_EPOCH).unwrap().as_millis() as u64).into()
}

pub fn prompt(text: &str) -> Value {
    json!({"type": "user", "message": {"content": text}})
}

pub fn answer() -> Value {
    json!({"type": "assistant", "message": {"stop_reason": "end_turn", "content": []}})
}

pub fn answer_with(text: &str) -> Value {
    let content = json!([{"type": "text", "text": text}]);
    json!({"type": "assistant", "message": {"stop_reason": "end_turn", "content": content}})
}

pub fn call(id: &str, tool: &str, input: Value) -> Value {
    let content = json!([{"type": "tool_use", "id": id, "name": tool, "input": input}]);
    json!({"type": "assistant", "message": {"stop_reason": "tool_use", "content": content}})
}

pub fn result(id: &str) -> Value {
    json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": id}]}})
}
