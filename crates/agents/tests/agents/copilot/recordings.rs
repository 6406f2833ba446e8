//! Recordings of the real Copilot CLI, replayed through one session's state machine.

use std::time::{Duration, Instant, SystemTime};

use deskimp_agents::AgentEvent;
use deskimp_agents::clock::Moment;
use deskimp_agents::copilot::{CopilotSession, SessionProcess};
use deskimp_core::activity::State;
use serde_json::{Value, json};
use testkit::fake_claude::with_message;
use testkit::fake_codex::timestamp;

const DONE: &str = "review Mock answer.";
const ASKS: &str = "review May I overwrite notes.txt?";
const RUN: &str = "waiting Run: sleep 3; touch approved.txt";
const WORKING: &str = "working";
const IDLE: &str = "idle";

fn recording(name: &str) -> Vec<Value> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/agents/copilot/fixtures");
    let text = std::fs::read_to_string(format!("{folder}/{name}.jsonl")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Every state that is reported, with its message. It polls after each line, as if each were
/// written by itself.
fn replay(steps: Vec<Value>, is_headless: bool) -> Vec<String> {
    let (start, wall) = (Instant::now(), SystemTime::now());
    let mut session = CopilotSession::new(start, "s", wall - Duration::from_secs(1));
    let mut shown = Vec::new();
    let mut poll = |session: &mut CopilotSession, instant| {
        let mut events = session.poll(Moment { instant, wall: wall + (instant - start) });
        if let Some(AgentEvent::Report(report)) = events.pop() {
            // Only the states of work matter here, not its calls.
            let report = if report.state == State::Working { report } else { with_message(report) };
            let line = format!("{} {}", report.state.name(), report.message.unwrap_or_default());
            shown.push(line.trim_end().to_owned());
        }
    };
    for mut step in steps.into_iter().chain([json!({"t": 3600})]) {
        let elapsed = Duration::from_secs_f64(step["t"].as_f64().unwrap());
        while let Some(due) = session.deadline().filter(|due| *due <= start + elapsed) {
            poll(&mut session, due);
        }
        step["event"]["timestamp"] = timestamp(wall + elapsed).into();
        session.handle_event(start + elapsed, &step["event"]);
        step["busy"].as_bool().inspect(|&is_busy| session.handle_busy_mark(is_busy));
        match step["open"].as_bool() {
            Some(true) => {
                session.handle_opening(SessionProcess { is_headless, ..Default::default() })
            }
            Some(false) => session.handle_closing(),
            None => {}
        }
        poll(&mut session, start + elapsed);
    }
    assert_eq!(session.deadline(), None, "it would wake at rest");
    shown
}

#[track_caller]
fn assert_all(cases: &[(&str, &[&str])]) {
    for (name, expected) in cases {
        assert_eq!(replay(recording(name), name.starts_with("print")), *expected, "{name}");
    }
}

#[test]
fn a_turn_ends_in_its_last_words_or_its_error() {
    let retried = "failed Failed to get response from the AI model; retried 5 times (total retry \
                   wait time: 14.08 seconds) Last error: 500 mock e500";
    let empty = "failed No response was returned. Send your message again to retry.";
    assert_all(&[
        ("plain", &[WORKING, ASKS]),
        ("error-e400", &[WORKING, "failed 400 mock e400"]),
        ("error-retried", &[WORKING, retried]),
        ("empty-answer", &[WORKING, empty]),
        ("interrupt", &[WORKING, IDLE]),
        ("hang-up", &[WORKING, IDLE]),
        ("command-and-compact", &[]),
    ]);
}

#[test]
fn a_request_waits_until_its_answer() {
    let plan = "waiting Approve the plan?";
    assert_all(&[
        ("approval-granted", &[WORKING, "waiting Read: /etc/hostname", WORKING, DONE]),
        ("approval-denied", &[WORKING, RUN, IDLE]),
        ("url-denied", &[WORKING, "waiting Run: curl http://127.0.0.1:8099/x", IDLE]),
        ("denied-with-advice", &[WORKING, "waiting Write: /code/shop/note.txt", WORKING, DONE]),
        ("question", &[WORKING, "waiting Which colour?", WORKING, DONE]),
        ("plan-approved", &[WORKING, plan, WORKING, DONE]),
        ("plan-denied", &[WORKING, plan, WORKING, IDLE]),
    ]);
}

#[test]
fn a_denial_is_the_end_though_it_is_written_before_its_abort() {
    let mut steps = recording("approval-denied");
    let last = steps.len() - 1;
    steps.swap(last - 2, last);
    assert_eq!(steps[last - 2]["event"]["type"], "permission.completed");
    assert_eq!(replay(steps, false), [WORKING, RUN, IDLE]);
}

#[test]
fn a_subagents_wait_is_its_parents_and_its_ending_is_not() {
    assert_all(&[
        ("subagent-approval", &[WORKING, RUN, WORKING, DONE]),
        ("subagent-denied", &[WORKING, RUN, IDLE]),
        ("subagent-error", &[WORKING, DONE]),
        ("background-subagent", &[WORKING, DONE]),
        ("background-stopped", &[WORKING, IDLE]),
    ]);
}

#[test]
fn an_answer_is_not_the_end_while_more_is_coming() {
    assert_all(&[
        ("queued", &[WORKING, ASKS]),
        ("autopilot-question", &[WORKING, DONE]),
        ("autopilot-done", &[WORKING, "review Counted to three."]),
        ("background-command", &[WORKING, "waiting Run: sleep 4; echo hi", WORKING, DONE]),
    ]);
}

#[test]
fn the_events_alone_tell_that_autopilot_or_a_subagent_brings_more() {
    for name in ["autopilot-question", "background-subagent"] {
        let mut steps = recording(name);
        steps.retain(|step| step["busy"].is_null());
        assert_eq!(replay(steps, false), [WORKING, DONE], "{name}");
    }
}

#[test]
fn a_busy_mark_that_stays_only_delays_the_review() {
    let mut steps = recording("plain");
    steps.retain(|step| step["busy"] != false);
    assert_eq!(replay(steps, false), [WORKING, ASKS]);
}

#[test]
fn a_turn_that_stops_unrecorded_ends_with_its_busy_mark() {
    let mut steps = recording("plan-denied");
    steps.retain(|step| step["event"]["type"] != "abort");
    assert_eq!(replay(steps, false).last().unwrap(), IDLE);
}

#[test]
fn a_headless_run_never_waits_and_its_result_stays() {
    for is_known_to_be_headless in [true, false] {
        let shown = replay(recording("print-approval"), is_known_to_be_headless);
        assert_eq!(shown.last().unwrap(), DONE);
    }
    assert_all(&[
        ("print-approval", &[WORKING, DONE]),
        ("print-error", &[WORKING, "failed 400 mock e400"]),
    ]);
}
