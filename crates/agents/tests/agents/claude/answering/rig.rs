//! A stand-in for Claude Code that starts real processes as its hooks.

use std::fs;
use std::io::Write;
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::SystemTime;

use deskimp_agents::{AdapterCommand, AgentEvent, WaitingHook};
use deskimp_core::activity::dialog::{
    Answer, AnsweringMode, Dialog, Instruction, InstructionId, InstructionKind,
};
use serde_json::{Value, json};
use testkit::fake_claude::{Claude, Config, call, milliseconds, prompt, result};

/// How `connect` starts the hook's command line.
pub const AS_HOOK: &str = r#"/bin/sh -c '"$0" "$@" 2>/dev/null || true'"#;
/// Connects to a socket, and prints what it reads there and then a full stop.
const RELAY: &str =
    r#"perl -MIO::Socket::UNIX -e '$s = IO::Socket::UNIX->new(shift); print <$s>, "."'"#;

pub struct Rig {
    pub claude: Claude,
    pub config: Config,
    listener: UnixListener,
    count: u64,
}

/// The file in which a hook leaves what it was told.
pub struct HookOutput(PathBuf);

impl Rig {
    pub fn new() -> Self {
        let config = Config::watched();
        config.send(AdapterCommand::SetAnswering(AnsweringMode::On));
        let mut claude = config.start_as("s", Command::new("sh").stdin(Stdio::piped()));
        claude.say(prompt("Fix the till"));
        claude.set_status("busy");
        let listener = UnixListener::bind(config.path("socket")).unwrap();
        Self { claude, config, listener, count: 0 }
    }

    /// Opens a call, and begins a wait that differs in its time from the last.
    pub fn wait_on(&mut self, id: &str, tool: &str, input: &Value) {
        self.claude.say(call(id, tool, input.clone()));
        let last = self.claude.entry["statusUpdatedAt"].clone();
        self.config
            .until("the clock move on", || (milliseconds(SystemTime::now()) != last).then_some(()));
        self.claude.set_status("waiting");
    }

    /// What our hook would send during the current wait.
    pub fn payload(&self, tool: &str, input: &Value) -> Value {
        json!({
            "hook_event_name": "PermissionRequest", "session_id": "s", "cwd": "/code/shop/sub",
            "permission_mode": "default", "tool_name": tool, "tool_input": input,
            "wait_began": self.claude.entry["statusUpdatedAt"],
        })
    }

    pub fn hook(&mut self, payload: Value) -> HookOutput {
        self.start_through(AS_HOOK, payload)
    }

    /// Has the agent start a process through `shell`, which sends this payload.
    pub fn start_through(&mut self, shell: &str, payload: Value) -> HookOutput {
        self.count += 1;
        let (socket, output) =
            (self.config.path("socket"), self.config.path(&format!("out{}", self.count)));
        let input = self.claude.process.stdin.as_mut().unwrap();
        writeln!(input, "{shell} {RELAY} {socket:?} >{output:?} &").unwrap();
        let hook = WaitingHook::new(self.listener.accept().unwrap().0, payload).unwrap();
        self.config.send(AdapterCommand::Waiting(hook));
        HookOutput(output)
    }

    /// Ends the earlier call, and asks about a new one whose id is "call". `more` goes in the payload.
    pub fn ask(&mut self, tool: &str, input: Value, more: Value) -> HookOutput {
        self.claude.say(result("call"));
        self.claude.set_status("busy");
        self.wait_for_no_dialog();
        self.wait_on("call", tool, &input);
        let mut payload = self.payload(tool, &input);
        payload.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        self.hook(payload)
    }

    pub fn dialog(&self) -> Option<Dialog> {
        self.config.events().into_iter().rev().find_map(|event| match event {
            AgentEvent::Dialog { dialog, .. } => Some(dialog.map(|it| *it)),
            _ => None,
        })?
    }

    #[track_caller]
    pub fn wait_for_dialog(&self) -> Dialog {
        self.config.until("a dialog", || self.dialog())
    }

    #[track_caller]
    pub fn wait_for_no_dialog(&self) {
        self.config.until("the dialog go", || self.dialog().is_none().then_some(()));
    }

    pub fn answer(&mut self, dialog: &Dialog, answer: Answer) -> InstructionId {
        self.count += 1;
        let (id, kind) = (InstructionId(self.count), InstructionKind::Answer(dialog.id, answer));
        self.config.send(AdapterCommand::Instruct(Instruction {
            id,
            thread: "claude:s".into(),
            kind,
        }));
        id
    }

    /// Waits for a hook to end, and returns the decision that it got, or else null.
    #[track_caller]
    pub fn decision(&self, output: &HookOutput) -> Value {
        let whole = || Some(fs::read_to_string(&output.0).ok()?.strip_suffix('.')?.to_owned());
        match self.config.until("the hook end", whole).as_str() {
            "" => Value::Null,
            line => serde_json::from_str::<Value>(line).unwrap()["answer"].take(),
        }
    }

    #[track_caller]
    pub fn outcome(&self, wanted: InstructionId) -> Result<(), String> {
        self.config.until("an outcome", || {
            self.config.events().into_iter().find_map(|event| match event {
                AgentEvent::Outcome(id, outcome) if id == wanted => Some(outcome),
                _ => None,
            })
        })
    }
}
