//! What the agents write, through their state machines and on to the board.
//!
//! The input has the form of the recordings in `crates/agents/tests/agents/`, which are the seeds.

use std::cell::RefCell;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant, SystemTime};

use deskimp_agents::claude::{ClaudeSession, SessionFile};
use deskimp_agents::clock::Moment;
use deskimp_agents::codex::{RolloutLine, RpcSession, ThreadTable};
use deskimp_agents::copilot::{CopilotSession, SessionProcess, Workspace};
use deskimp_agents::gemini::{GeminiHook, GeminiSession};
use deskimp_agents::jsonl::TruncatingLineParser;
use deskimp_agents::{AgentEvent, Emit};
use deskimp_core::activity::ActivityList;
use deskimp_core::model::location::SessionLocation;
use serde_json::{Value, json};

use crate::invariants::{assert_board_is_bounded, assert_strings_are_cut};
use crate::{Target, samples};

pub const TARGET: Target = Target {
    name: "agents",
    check,
    seeds,
    sources: &[
        "crates/agents/src/claude/call.rs",
        "crates/agents/src/claude/facts.rs",
        "crates/agents/src/claude/session_file.rs",
        "crates/agents/src/claude/session.rs",
        "crates/agents/src/claude/session/rules.rs",
        "crates/agents/src/claude/transcript.rs",
        "crates/agents/src/codex/rpc.rs",
        "crates/agents/src/codex/answering/message.rs",
        "crates/agents/src/codex/answering/request.rs",
        "crates/agents/src/codex/call.rs",
        "crates/agents/src/codex/facts.rs",
        "crates/agents/src/codex/line.rs",
        "crates/agents/src/codex/patch.rs",
        "crates/agents/src/tool_input.rs",
        "crates/agents/src/codex/thread.rs",
        "crates/agents/src/copilot/request.rs",
        "crates/agents/src/copilot/session.rs",
        "crates/agents/src/copilot/turn.rs",
        "crates/agents/src/gemini/calls.rs",
        "crates/agents/src/gemini/transcript.rs",
    ],
};

const QUESTIONS: [&str; 4] = ["initialize", "initialized", "thread/loaded/list", "thread/read"];

fn check(input: &[u8]) {
    let (mut steps, mut reader) = (Vec::new(), TruncatingLineParser::default());
    input.chunks(61).for_each(|chunk| reader.feed(chunk, &mut |step| steps.push(step)));

    let (mut codex, mut claude, mut board) = (Codex::new(), None, ActivityList::default());
    let (start, mut elapsed) = (Instant::now(), Duration::ZERO);
    let mut copilot = CopilotSession::new(start, "s", SystemTime::UNIX_EPOCH);
    let mut gemini = GeminiSession::default();
    for step in &steps {
        assert_strings_are_cut(step);
        let seconds = step["t"].as_f64().unwrap_or_default().clamp(0.0, 1e6);
        elapsed = elapsed.max(Duration::from_secs_f64(seconds));
        let now = start + elapsed;
        let events = codex.take(now, step).into_iter().chain(take_claude(&mut claude, now, step));
        let events = events.chain(take_copilot(&mut copilot, now, step));
        for event in events.chain(take_gemini(&mut gemini, now, step)) {
            match event {
                AgentEvent::Report(report) => board.report(now, report),
                AgentEvent::Retitle { id, title } => {
                    board.retitle(&deskimp_core::activity::ThreadId::local(id), &title)
                }
                AgentEvent::Describe { id, message, details } => {
                    let id = deskimp_core::activity::ThreadId::local(id);
                    board.describe(&id, message.as_deref(), *details)
                }
                other => panic!("{other:?}"),
            }
            assert_board_is_bounded(&board);
        }
    }
}

fn take_claude(session: &mut Option<ClaudeSession>, now: Instant, step: &Value) -> Vec<AgentEvent> {
    let entry =
        step.get("entry").and_then(|entry| SessionFile::parse(entry.to_string().as_bytes()));
    if let Some(entry) = entry {
        assert!(!entry.session_id.contains(['/', '\\', '.', ':']), "it names a file");
        match session {
            Some(session) => session.handle_session_file(now, entry),
            None => {
                *session =
                    Some(ClaudeSession::new(now, entry, Duration::ZERO, SessionLocation::Unknown))
            }
        }
    }
    let Some(session) = session else { return Vec::new() };
    if step["file"].is_string() {
        session.handle_line(&step["line"]);
    } else if step["kill"] == true {
        session.handle_exit(None);
    } else if step.get("entry").is_some_and(Value::is_null) {
        session.handle_leaving(now);
    }
    let events = session.poll(now);
    assert!(session.deadline().is_none_or(|due| due > now), "the watcher would spin");
    events
}

fn take_copilot(session: &mut CopilotSession, now: Instant, step: &Value) -> Vec<AgentEvent> {
    session.handle_event(now, &step["event"]);
    step["workspace"].as_str().inspect(|yaml| session.handle_workspace(Workspace::parse(yaml)));
    step["busy"].as_bool().inspect(|&is_busy| session.handle_busy_mark(is_busy));
    match step["open"].as_bool() {
        Some(true) => session.handle_opening(SessionProcess::default()),
        Some(false) => session.handle_closing(),
        None => {}
    }
    let events = session.poll(Moment { instant: now, wall: SystemTime::UNIX_EPOCH });
    assert!(session.deadline().is_none_or(|due| due > now), "the watcher would spin");
    events
}

fn take_gemini(session: &mut GeminiSession, now: Instant, step: &Value) -> Vec<AgentEvent> {
    let event = step["hook"]["hook_event_name"].as_str().unwrap_or_default();
    GeminiHook::read(event, &step["hook"]).into_iter().for_each(|hook| session.handle_hook(hook));
    session.handle_line(&step["line"]);
    if step["kill"] == true {
        session.handle_process_end();
    }
    let events = std::iter::from_fn(|| session.poll(now)).collect();
    assert!(session.deadline().is_none_or(|due| due > now), "the watcher would spin");
    events
}

struct Codex {
    table: ThreadTable,
    rpc: RpcSession,
    /// The thread whose rollout was last written.
    latest: String,
}

impl Codex {
    fn new() -> Self {
        Self { table: ThreadTable::default(), rpc: RpcSession::begin(), latest: "".into() }
    }

    fn take(&mut self, now: Instant, step: &Value) -> Vec<AgentEvent> {
        if let Some(name) = step["rollout"].as_str().and_then(|path| path.strip_suffix(".jsonl")) {
            self.latest = name[name.ceil_char_boundary(name.len().saturating_sub(36))..].into();
            if let Some(line) = RolloutLine::parse(&step["line"]) {
                self.table.thread(&self.latest).handle_line(now, !step["t"].is_null(), line);
            }
        } else if let Some(message) = step.get("daemon") {
            self.handle_daemon(now, message);
        } else if let Some(payload) = step.get("hook") {
            self.table.thread(&self.latest).handle_hook(payload);
        } else if step.get("kill").is_some() {
            self.table.release(std::slice::from_ref(&self.latest));
        }
        self.table.advance(now);
        assert!(self.table.deadline().is_none_or(|due| due > now), "the watcher would spin");
        let events = self.publish(now);
        assert_eq!(self.publish(now), [], "nothing changed");
        events
    }

    fn handle_daemon(&mut self, now: Instant, message: &Value) {
        let table = RefCell::new(&mut self.table);
        let deliver = |event| table.borrow_mut().handle_daemon(now, event);
        let _ = self.rpc.handle_message(message.to_string().as_bytes(), &deliver);
        for said in self.rpc.take_unsent() {
            assert!(QUESTIONS.iter().any(|method| said["method"] == *method), "we only observe");
        }
    }

    fn publish(&mut self, now: Instant) -> Vec<AgentEvent> {
        let (sender, events) = mpsc::channel();
        let emit: Emit = Arc::new(move |event| sender.send(event).unwrap());
        self.table.publish(Moment { instant: now, wall: SystemTime::UNIX_EPOCH }, &emit, false);
        events.try_iter().collect()
    }
}

fn seeds() -> Vec<Vec<u8>> {
    // The recordings leave out times, and the joining of the daemon.
    let (id, time) = ("01a2ab99-c0b9-7570-aa8f-d9bfa3b113c6", "2026-12-25T05:08:30.009Z");
    let rollout = |kind, payload| {
        let line = json!({"timestamp": time, "type": kind, "payload": payload});
        json!({"t": 1, "rollout": format!("{id}.jsonl"), "line": line})
    };
    let thread = json!({"id": id, "name": "Fix it", "status": {"type": "active"}});
    let steps = [
        json!({"daemon": {"id": 1, "result": {}}}),
        json!({"daemon": {"id": 12, "result": {"data": [id]}}}),
        json!({"daemon": {"id": 23, "result": {"thread": thread}}}),
        rollout("session_meta", json!({"forked_from_id": "a", "timestamp": time})),
        rollout("event_msg", json!({"type": "task_started", "started_at": 1_798_175_310})),
    ];
    let mut seeds = samples::read_all("crates/agents/tests/agents", "jsonl");
    seeds.push(steps.map(|step| format!("{step}\n")).concat().into());
    seeds
}
