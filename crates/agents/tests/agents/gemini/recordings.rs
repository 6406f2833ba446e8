//! Trimmed recordings of Gemini CLI 0.72.0, in virtual time. The states are model-labelled.
//!
//! A step has a time `t` in seconds, and a `hook`'s payload, a `line` of the transcript, a
//! `subagent_line`, or `exit`.

use std::fs;
use std::time::{Duration, Instant};

use deskimp_agents::AgentEvent;
use deskimp_agents::gemini::{GeminiHook, GeminiSession};
use deskimp_agents::hooks::Caller;
use deskimp_core::activity::{Launch, State};
use serde_json::{Value, json};

fn events(steps: impl IntoIterator<Item = Value>, launch: Option<Launch>) -> Vec<AgentEvent> {
    let (mut session, start, mut events) = (GeminiSession::default(), Instant::now(), Vec::new());
    for mut step in steps.into_iter().chain([json!({"t": 1000})]) {
        let now = start + Duration::from_secs_f64(step["t"].as_f64().unwrap_or_default());
        if let Some(due) = session.deadline().filter(|due| *due <= now) {
            events.extend(session.poll(due));
        }
        if let Some(payload) = step.get_mut("hook") {
            Caller { launch, ..Caller::default() }.add_to(payload);
            let event = payload["hook_event_name"].as_str().unwrap();
            session.handle_hook(GeminiHook::read(event, payload).unwrap());
        }
        step.get("line").inspect(|line| session.handle_line(line));
        step.get("subagent_line").inspect(|line| session.handle_subagent_line(line));
        step.get("exit").inspect(|_| session.handle_process_end());
        events.extend(session.poll(now));
    }
    assert_eq!(session.deadline(), None);
    events
}

/// Returns each change of state, with its message unless it is working.
fn replay(steps: impl IntoIterator<Item = Value>, launch: Option<Launch>) -> Vec<String> {
    let (mut shown, mut state) = (Vec::new(), State::Idle);
    for event in events(steps, launch) {
        let (message, details) = match event {
            AgentEvent::Report(report) => {
                assert_eq!(
                    (report.id.as_str(), report.launch),
                    ("gemini:s1", launch.unwrap_or_default())
                );
                state = report.state;
                (report.message, report.details)
            }
            AgentEvent::Describe { message, details, .. } => (message, details),
            other => panic!("{other:?}"),
        };
        let message = message.or_else(|| details.bounded().subject?.summary());
        let message = message.filter(|_| state != State::Working).unwrap_or_default();
        shown.push(format!("{} {message}", state.name()).trim().to_owned());
    }
    shown.dedup_by(|a, b| a == b && (a == "working" || a == "idle"));
    shown
}

fn recording(name: &str) -> Vec<Value> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/agents/gemini/fixtures");
    let text = fs::read_to_string(format!("{folder}/{}.jsonl", name.replace('_', "-"))).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

macro_rules! recordings {
    ($($name:ident: $states:expr;)+) => {$(
        #[test]
        fn $name() {
            let name = stringify!($name);
            let launch = name.starts_with("headless").then_some(Launch::Unattended);
            assert_eq!(replay(recording(name), launch), $states);
        }
    )+};
}

const COMMAND: &str = "waiting Run: sleep 3; touch approved.txt";
const DONE: &str = "review Mock answer.";
const STOPPED: &str = "failed Stopped with an error";

recordings! {
    approval_approve: ["working", COMMAND, "working", DONE];
    approval_deny: ["working", COMMAND, "idle"];
    edit: ["working", "waiting Edit: n.txt", "working", DONE];
    question: ["working", "waiting Which colour?", "working", DONE];
    plan: ["working", "waiting Approve the plan", "working", DONE];
    error_e400: ["working", "failed API Error: mock e400"];
    error_e429_quit: ["working", "failed API Error: mock e429", "idle"];
    interrupt: ["working", "idle"];
    interrupt_tool: ["working", COMMAND, "idle"];
    subagent_approve: ["working", COMMAND, "working", DONE];
    subagent_deny: ["working", COMMAND, "working", DONE];
    queued: ["working", "review May I overwrite notes.txt?"];
    commands: ["working", DONE];
    hangup: ["working", "idle"];
    headless: ["working", DONE];
    headless_error: ["working", STOPPED];
    headless_interrupt: ["working", "idle"];
}

#[test]
fn an_error_that_an_interrupt_causes_is_no_failure() {
    let shown = replay(recording("interrupt_queued_call"), None);
    assert!(shown.last().unwrap() == "idle" && !shown.concat().contains("failed"), "{shown:?}");
}

#[test]
fn a_headless_run_that_ends_after_a_tool_with_no_answer_has_failed() {
    let mut steps = recording("headless");
    steps.retain(|step| !step.to_string().contains("Mock answer."));
    assert_eq!(replay(steps, Some(Launch::Attended)), ["working", STOPPED]);
}

/// `cat prompt | gemini` has a terminal and no `-p`.
#[test]
fn a_run_that_is_not_known_to_be_headless_keeps_its_result_too() {
    assert_eq!(replay(recording("headless"), None), ["working", DONE]);
    assert_eq!(replay(recording("headless_error"), None), ["working", STOPPED]);
}

#[test]
fn a_headless_runs_last_hooks_may_arrive_after_its_end() {
    for (name, ending) in [("headless", DONE), ("headless_error", STOPPED)] {
        let mut steps = recording(name);
        let exit = json!({"t": 0, "exit": true});
        let is_last = |step: &Value| {
            ["AfterAgent", "SessionEnd"]
                .iter()
                .any(|event| step["hook"]["hook_event_name"] == *event)
        };
        let position = steps.iter().position(is_last).unwrap();
        steps.insert(position, exit);
        steps
            .iter_mut()
            .enumerate()
            .for_each(|(n, it)| it["t"] = (2 * u8::from(n > position)).into());
        assert_eq!(replay(steps, Some(Launch::Attended)), ["working", ending]);
    }
}

fn hook(event: &str, mut payload: Value) -> Value {
    (payload["hook_event_name"], payload["session_id"]) = (event.into(), "s1".into());
    json!({"hook": payload})
}

fn line(kind: &str, content: &str) -> Value {
    json!({"line": {"type": kind, "content": content}})
}

#[test]
fn each_way_for_a_turn_to_end_has_its_state() {
    let after = |words: &str| hook("AfterAgent", json!({"prompt_response": words}));
    let silence = after("[no response text]");
    let prompt = json!({"line": {"id": "m1", "type": "user", "content": [{"text": "Go"}]}});
    for (steps, ending) in [
        (vec![line("gemini", "Done."), after("I will look.\nDone.")], "review Done."),
        (vec![line("gemini", "A long start"), after("A long start. Push?")], "review Push?"),
        (
            vec![line("error", "MCP is down"), line("gemini", "Done."), after("Done.")],
            "review Done.",
        ),
        (vec![line("info", "Too long"), silence.clone()], "failed Too long"),
        (vec![after("No transcript.")], "review No transcript."),
        (vec![silence], "failed Stopped without an answer"),
        (
            vec![line("error", "[API Error: Quota (Status: X)]")],
            "failed API Error: Quota (Status: X)",
        ),
        (
            vec![line("warning", "Agent execution blocked: no")],
            "failed Agent execution blocked: no",
        ),
        (vec![line("info", "Agent execution stopped: no")], "idle"),
        (vec![prompt, json!({"line": {"$rewindTo": "m1"}})], "idle"),
        (vec![json!({"exit": true})], "idle"),
    ] {
        let steps = [hook("BeforeAgent", json!({}))].into_iter().chain(steps);
        assert_eq!(replay(steps, None), ["working", ending]);
    }
}

#[test]
fn one_sub_agents_tool_does_not_answer_anothers_request() {
    let calls = json!([{"name": "invoke_agent", "status": "scheduled"}]);
    let details = json!({"type": "exec", "command": "make"});
    let ran = |command| hook("AfterTool", json!({"tool_input": {"command": command}}));
    let mut steps = vec![
        hook("BeforeAgent", json!({})),
        json!({"line": {"type": "gemini", "content": "", "toolCalls": calls}}),
        hook("Notification", json!({"notification_type": "ToolPermission", "details": details})),
        ran("ls"),
    ];
    assert_eq!(replay(steps.clone(), None), ["working", "waiting Run: make"]);
    steps.push(ran("make"));
    assert_eq!(replay(steps, None), ["working", "waiting Run: make", "working"]);
}

/// The details that show after these steps of a turn.
fn details_after(steps: &[Value]) -> Value {
    let prompt = "Mend @a.rs\n--- Content from referenced files ---\nfn a() {}";
    let begin = hook("BeforeAgent", json!({"prompt": prompt, "cwd": "/shop"}));
    match events([begin].into_iter().chain(steps.to_vec()), None).pop().unwrap() {
        AgentEvent::Report(report) => json!(report.details),
        AgentEvent::Describe { details, .. } => json!(details),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_turn_has_its_details() {
    let reply = |calls: &[(&str, &Value)]| {
        let call = |(name, args): &(&str, &Value)| json!({"name": name, "args": args});
        let calls: Vec<_> = calls.iter().map(call).collect();
        json!({"line": {"type": "gemini", "content": "", "toolCalls": calls, "tokens": {"total": 9}}})
    };
    let asks = |details| {
        hook("Notification", json!({"notification_type": "ToolPermission", "details": details}))
    };
    let todos = [("Read", "completed"), ("Skip", "cancelled"), ("Write", "in_progress")];
    let todos =
        json!({"todos": todos.map(|(it, status)| json!({"description": it, "status": status}))});
    let make = ("run_shell_command", &json!({"command": "make\ntest", "description": "Build"}));
    let details = details_after(&[reply(&[("write_todos", &todos)]), reply(&[make])]);
    assert_eq!(details["subject"]["command"], "make\ntest");
    assert_eq!(details["progress"], json!({"done": 1, "total": 2, "current": "Write"}));
    assert_eq!([&details["prompt"], &details["folder"]], ["Mend @a.rs", "/shop"]);
    assert_eq!(details["context"]["tokens"], 9);

    let both =
        reply(&[("run_shell_command", &json!({"command": "ls", "description": "Look"})), make]);
    assert_eq!(details_after(std::slice::from_ref(&both))["subject"], Value::Null);
    let details = details_after(&[both, asks(json!({"type": "exec", "command": "make\ntest"}))]);
    assert_eq!([&details["subject"]["command"], &details["reason"]], ["make\ntest", "Build"]);

    let diff = "--- a\n+++ a\n@@ -1 +1,2 @@\n--- x\n+y\n+z\n";
    let details =
        details_after(&[asks(json!({"type": "edit", "filePath": "a", "fileDiff": diff}))]);
    let file = json!({"path": "a", "kind": "edit", "added": 2, "removed": 1});
    assert_eq!(details["subject"]["files"], json!([file]));

    let end = hook("AfterAgent", json!({"prompt_response": "I will look.\n**Done.**"}));
    let details = details_after(&[line("gemini", "**Done.**"), end]);
    assert_eq!(details["subject"]["answer"], "**Done.**");
}
