//! The adapter, fed as `deskimp hook gemini` feeds it.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use deskimp_agents::gemini::GeminiAdapter;
use deskimp_agents::hooks::{Caller, HookAgent, request_for};
use deskimp_agents::{AdapterCommand, AgentEvent, RunningAdapter};
use deskimp_core::activity::Report;
use deskimp_core::activity::State::{self, Failed, Idle, Review, Waiting, Working};
use deskimp_core::protocol::Request;
use serde_json::{Value, json};
use tempfile::TempDir;
use testkit::fake_claude::append;

/// An adapter, and a folder for transcripts.
struct Chats {
    folder: TempDir,
    adapter: RunningAdapter,
    events: Receiver<AgentEvent>,
    pid: u32,
}

impl Chats {
    fn new() -> Self {
        let (sender, events) = mpsc::channel();
        let emit = Arc::new(move |event| drop(sender.send(event)));
        let adapter = RunningAdapter::start::<GeminiAdapter>(PathBuf::new(), emit);
        Self { folder: tempfile::tempdir().unwrap(), adapter, events, pid: std::process::id() }
    }

    fn transcript(&self, session: &str) -> PathBuf {
        self.folder.path().join(format!("{session}.jsonl"))
    }

    fn write(&self, session: &str, line: Value) {
        append(&self.transcript(session), format!("{line}\n"));
    }

    /// What the hook would send now.
    fn command(&self, session: &str, event: &str, mut payload: Value) -> AdapterCommand {
        payload["session_id"] = session.into();
        payload["transcript_path"] = json!(self.transcript(session));
        Caller { pid: Some(self.pid), ..Caller::default() }.add_to(&mut payload);
        match request_for(HookAgent::named("gemini").unwrap(), Some(event), &payload) {
            Some(Request::GeminiHook { payload }) => AdapterCommand::Hook(payload),
            other => panic!("{other:?}"),
        }
    }

    fn hook(&self, session: &str, event: &str, payload: Value) {
        self.adapter.send(self.command(session, event, payload));
    }

    fn begin(&self, session: &str) {
        self.write(session, json!({"sessionId": session}));
        self.hook(session, "BeforeAgent", json!({}));
        self.expect(session, Working);
    }

    #[track_caller]
    fn expect(&self, session: &str, state: State) -> Report {
        let mut events =
            std::iter::from_fn(|| self.events.recv_timeout(Duration::from_secs(60)).ok());
        let event = events.find(|event| !matches!(event, AgentEvent::Describe { .. })).unwrap();
        let AgentEvent::Report(report) = event else { panic!("{event:?}") };
        assert_eq!((&report.id, report.state), (&format!("gemini:{session}"), state));
        report
    }
}

fn prompt(text: &str) -> Value {
    json!({"type": "user", "content": [{"text": text}]})
}

fn calls(tool: &str, status: &str) -> Value {
    json!({"type": "gemini", "content": "", "toolCalls": [{"name": tool, "status": status}]})
}

fn request_to_run(command: &str) -> Value {
    json!({"notification_type": "ToolPermission", "details": {"type": "exec", "command": command}})
}

#[test]
fn only_the_lines_after_a_prompt_count_even_if_its_hook_is_late() {
    let chats = Chats::new();
    chats.write("a", json!({"type": "info", "content": "Request cancelled."}));
    let late = chats.command("a", "BeforeAgent", json!({"prompt": "Mend it"}));
    chats.write("a", json!({"type": "error", "content": "[API Error: Quota]"}));
    chats.adapter.send(late);
    chats.expect("a", Working);
    assert_eq!(chats.expect("a", Failed).title.unwrap(), "Mend it");
}

#[test]
fn a_turn_that_began_before_the_pet_is_joined_and_one_that_is_over_is_not() {
    let chats = Chats::new();
    for session in ["over", "running"] {
        chats.write(session, prompt("Mend it"));
        chats.write(session, calls("run_shell_command", "scheduled"));
    }
    chats.write("over", calls("run_shell_command", "cancelled"));
    chats.hook("over", "AfterTool", json!({}));
    chats.hook("running", "AfterTool", json!({}));
    assert_eq!(chats.expect("running", Working).title.unwrap(), "Mend it");
}

#[test]
fn a_sub_agents_denial_ends_the_wait() {
    let chats = Chats::new();
    chats.begin("a");
    chats.write("a", calls("invoke_agent", "scheduled"));
    chats.write("a/child", calls("run_shell_command", "scheduled"));
    chats.hook("a", "Notification", request_to_run("make"));
    chats.expect("a", Waiting);
    // The adapter takes hooks in order, so it has found the sub-agent once this one shows.
    chats.begin("b");
    chats.write("a/child", calls("run_shell_command", "cancelled"));
    chats.expect("a", Working);
}

#[test]
fn quitting_clears_the_session_that_resume_left_too() {
    let chats = Chats::new();
    for session in ["left", "resumed"] {
        chats.begin(session);
        chats.hook(session, "AfterAgent", json!({"prompt_response": "Done."}));
        chats.expect(session, Review);
    }
    chats.hook("resumed", "SessionEnd", json!({}));
    chats.expect("left", Idle);
    chats.expect("resumed", Idle);
}

#[test]
fn an_approved_command_is_seen_to_start_and_a_kill_drops_out() {
    let mut chats = Chats::new();
    let script = r#"read command; exec 3<&0; sh -c "echo; $command; true" <&3 & wait"#;
    let mut gemini = Command::new("sh");
    gemini.args(["-c", script]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut gemini = gemini.spawn().unwrap();
    chats.pid = gemini.id();
    chats.begin("a");
    chats.hook("a", "Notification", request_to_run("read approved"));
    chats.expect("a", Waiting);
    chats.begin("b");
    chats.hook("b", "SessionEnd", json!({}));
    chats.expect("b", Idle);

    let mut input = gemini.stdin.take().unwrap();
    writeln!(input, "read approved").unwrap();
    BufReader::new(gemini.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let _folder = tempfile::Builder::new().prefix("gemini-shell-").tempdir().unwrap();
    chats.expect("a", Working);

    gemini.kill().unwrap();
    gemini.wait().unwrap();
    chats.expect("a", Idle);
}
