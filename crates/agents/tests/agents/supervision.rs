//! Stopping the adapters, and restarting one that panics.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use deskimp_agents::{Adapters, AgentEvent};
use deskimp_core::activity::State::{self, Idle, Review, Waiting, Working};
use deskimp_os::paths::Paths;
use serde_json::json;
use testkit::fake_codex::{Rig, TERMINAL, command, event, id};
use testkit::home::Home;

const TIMEOUT: Duration = Duration::from_secs(30);

/// Starts every adapter. The first report of the state `fatal` makes its adapter panic.
fn start(rig: &Rig, fatal: Option<State>) -> (Adapters, Receiver<AgentEvent>) {
    let paths = Paths { codex_home: rig.home.clone(), ..Home::new().paths() };
    let (sender, events) = mpsc::channel();
    let has_panicked = AtomicBool::new(false);
    let emit = move |event: AgentEvent| {
        if matches!(&event, AgentEvent::Report(report) if Some(report.state) == fatal) {
            assert!(has_panicked.swap(true, Ordering::SeqCst), "a deliberate panic");
        }
        drop(sender.send(event));
    };
    (Adapters::start(&paths, Vec::new(), Arc::new(emit)), events)
}

/// Waits for the next event that `pick` accepts.
fn next<T>(events: &Receiver<AgentEvent>, pick: impl Fn(AgentEvent) -> Option<T>) -> T {
    std::iter::repeat_with(|| events.recv_timeout(TIMEOUT).unwrap()).find_map(pick).unwrap()
}

fn report(event: AgentEvent) -> Option<(String, State)> {
    let AgentEvent::Report(report) = event else { return None };
    Some((report.id, report.state))
}

fn is_codex_ok(event: AgentEvent) -> Option<bool> {
    let AgentEvent::Source(source) = event else { return None };
    (source.topic.name() == "codex").then_some(source.ok)
}

#[test]
fn a_panic_is_reported_leaves_nothing_stuck_and_is_followed_by_a_restart() {
    let rig = Rig::new();
    let _codex = rig.codex(TERMINAL, &[&id(1), &id(2)]);
    let [finished, unfinished] = [1, 2].map(|n| rig.rollout(&id(n), json!({})));
    let thread = |n, state| (format!("codex:{}", id(n)), state);
    let (adapters, events) = start(&rig, Some(Waiting));
    assert!(next(&events, is_codex_ok));
    finished.add(&[event("task_started"), event("task_complete")]);
    next(&events, |event| report(event).filter(|it| *it == thread(1, Review)));
    unfinished.add(&[event("task_started"), command("make")]);
    assert_eq!(next(&events, report), thread(2, Working));

    let approval = json!({"hook_event_name": "PermissionRequest", "session_id": id(2)});
    adapters.send("codex", deskimp_agents::AdapterCommand::Hook(approval.clone()));
    assert!(!next(&events, is_codex_ok));
    assert_eq!(next(&events, report), thread(2, Idle));

    assert_eq!(next(&events, report), thread(2, Working));
    assert!(next(&events, is_codex_ok));
    adapters.send("codex", deskimp_agents::AdapterCommand::Hook(approval));
    assert_eq!(next(&events, report), thread(2, Waiting));
}

#[test]
fn dropping_the_adapters_ends_their_threads() {
    let rig = Rig::new();
    let (adapters, events) = start(&rig, None);
    assert!(next(&events, is_codex_ok));
    drop(adapters);
    let end = std::iter::repeat_with(|| events.recv_timeout(TIMEOUT)).find_map(Result::err);
    assert_eq!(end, Some(RecvTimeoutError::Disconnected));
}
