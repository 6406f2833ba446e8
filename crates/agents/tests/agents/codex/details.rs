//! What a card says beyond its state.

use std::fs;

use deskimp_agents::{AdapterCommand, AgentEvent};
use deskimp_core::activity::State::{Review, Waiting, Working};
use deskimp_core::activity::{ContextUse, Details, Progress, Quota, Subject};
use serde_json::{Value, json};
use testkit::fake_codex::{
    DAEMON, EXEC, Observer, Rig, SERVER, TERMINAL, answer, event, id, item, prompt,
};
use testkit::fake_codex_daemon::Daemon;

fn call(id: &str, name: &str, arguments: Value) -> Value {
    json!({"type": "response_item", "payload":
        {"type": "function_call", "name": name, "call_id": id, "arguments": arguments.to_string()}})
}

/// A call whose id is its command.
fn run(command: &str) -> Value {
    call(command, "exec_command", json!({"cmd": command, "justification": "Why not?"}))
}

fn output(id: &str, text: &str) -> Value {
    json!({"type": "response_item", "payload":
        {"type": "function_call_output", "call_id": id, "output": text}})
}

fn usage(tokens: u64, limits: Value) -> Value {
    let info = json!({"last_token_usage": {"total_tokens": tokens}, "model_context_window": 1000});
    json!({"type": "event_msg", "payload":
        {"type": "token_count", "info": info, "rate_limits": limits}})
}

fn command(text: &str) -> Option<Subject> {
    Some(Subject::Command(text.into()))
}

fn details_in(event: &AgentEvent) -> Option<&Details> {
    match event {
        AgentEvent::Report(report) => Some(&report.details),
        AgentEvent::Describe { details, .. } => Some(details),
        _ => None,
    }
}

/// Waits for details that pass the test, among those that have come since the last call.
#[track_caller]
fn until(observer: &mut Observer, test: impl Fn(&Details) -> bool) -> Details {
    observer.until(|event| details_in(event).is_some_and(&test));
    let events = std::mem::take(&mut observer.events);
    events.iter().filter_map(details_in).rfind(|it| test(it)).unwrap().clone()
}

#[test]
fn work_shows_its_call_and_progress_without_another_report() {
    let rig = Rig::new();
    let _owner = rig.codex(EXEC, &[&id(1)]);
    let rollout = rig.rollout(&id(1), json!({}));
    let mut observer = rig.watch();
    rollout.add(&[event("task_started")]);
    observer.expect(Working);

    let steps = [("Read", "completed"), ("Write", "in_progress"), ("Test", "pending")];
    let plan = steps.map(|(step, status)| json!({"step": step, "status": status}));
    let mut batch = vec![call("plan", "update_plan", json!({"plan": plan})), output("plan", "")];
    batch.extend([run("ls"), output("ls", ""), run("make\ntest")]);
    rollout.add(&batch);
    observer.until(|it| matches!(it, AgentEvent::Describe { .. }));
    let details = until(&mut observer, |it| it.subject == command("make\ntest"));
    let progress = Progress { done: 1, total: 3, current: Some("Write".into()) };
    assert_eq!((details.progress, details.reason), (Some(progress), None));

    // A long command outlasts its call, and the model then polls its session.
    let still_running = "Chunk ID: 1\nWall time: 10 seconds\nProcess running with session ID 7\n";
    rollout.add(&[output("make\ntest", still_running)]);
    until(&mut observer, |it| it.subject.is_none());
    rollout.add(&[call("poll", "write_stdin", json!({"session_id": 7, "chars": ""}))]);
    until(&mut observer, |it| it.subject == command("make\ntest"));

    let markdown = format!("## Done\n\n{}\n\nShall I **push**?", "It builds. ".repeat(200));
    rollout.add(&[answer(&markdown)]);
    let report = observer.expect(Review);
    assert_eq!(report.message.as_deref(), Some("Shall I push?"));
    assert_eq!(report.details.subject, Some(Subject::Answer(markdown)));

    observer.events.clear();
    rollout.add(&[usage(5, Value::Null)]);
    observer.expect_no_more();
    assert_eq!(observer.events.iter().find_map(details_in), None);
    rollout.add(&[event("task_started")]);
    assert_eq!(observer.expect(Working).details.progress, None);
}

#[test]
fn the_prompt_the_branch_and_the_usage_are_the_latest() {
    let rig = Rig::new();
    let _owner = rig.codex(EXEC, &[&id(1)]);
    let rollout = rig.rollout(&id(1), json!({"git": {"branch": "first"}}));
    fs::create_dir(rig.project.join(".git")).unwrap();
    let check_out = |branch| {
        fs::write(rig.project.join(".git/HEAD"), format!("ref: refs/heads/{branch}\n")).unwrap()
    };
    check_out("second");
    let mut observer = rig.watch();
    rollout.add(&[event("task_started"), prompt("Go")]);
    assert_eq!(observer.expect(Working).details.branch.as_deref(), Some("second"));

    check_out("third");
    let week = json!({"used_percent": 99.7, "window_minutes": 10_080, "resets_at": 1_800_000_000});
    rollout.add(&[
        prompt("# Context from my IDE setup:\n\n## My request for Codex:\nMend\nit\n"),
        usage(100, json!({"limit_id": "codex", "primary": week})),
        usage(200, json!({"limit_id": "codex_other", "primary": {"used_percent": 1}})),
        usage(300, json!({"limit_id": "codex", "primary": null})),
        event("task_complete"),
    ]);
    let quota =
        Quota { used_percent: 99, window_minutes: Some(10_080), resets_at: Some(1_800_000_000) };
    let expected = Details {
        prompt: Some("Mend it".into()),
        folder: Some(rig.project.display().to_string()),
        branch: Some("third".into()),
        context: Some(ContextUse { tokens: 300, window: Some(1000) }),
        quotas: vec![quota],
        ..Details::default()
    };
    assert_eq!(*observer.expect(Review).details, expected);
}

#[test]
fn a_folder_that_is_out_of_sight_has_the_rollouts_branch() {
    let rig = Rig::new();
    let _owner = rig.codex(EXEC, &[&id(1)]);
    let meta = json!({"cwd": rig.project.join("gone"), "git": {"branch": "first"}});
    let rollout = rig.rollout(&id(1), meta);
    let mut observer = rig.watch();
    rollout.add(&[event("task_started")]);
    assert_eq!(observer.expect(Working).details.branch.as_deref(), Some("first"));
}

#[test]
fn a_wait_among_several_calls_names_one_only_when_the_others_have_ended() {
    let rig = Rig::new();
    let _owner = rig.codex(DAEMON, &[&id(1)]);
    let poll = call("poll", "write_stdin", json!({"session_id": 7}));
    let rollout = rig.rollout(&id(1), json!({}));
    rollout.add(&[event("task_started"), run("rm -r a"), run("ls"), poll]);
    let asking = json!({"type": "active", "activeFlags": ["waitingOnApproval"]});
    let _daemon = Daemon::start(&rig.home, vec![json!({"id": id(1), "status": asking})]);
    let mut observer = rig.watch();
    observer.until_latest(|report| report.state == Waiting && report.details.subject.is_none());

    rollout.add(&[item(json!({"type": "CommandExecution", "id": "ls"}))]);
    observer.until_latest(|report| {
        let Details { subject, reason, .. } = &*report.details;
        (report.state, subject, reason.as_deref())
            == (Waiting, &command("rm -r a"), Some("Why not?"))
    });
}

#[test]
fn a_hook_tells_which_of_several_calls_waits() {
    let rig = Rig::new();
    let _owner = rig.codex(SERVER, &[&id(1)]);
    let rollout = rig.rollout(&id(1), json!({}));
    let mut observer = rig.watch();
    rollout.add(&[event("task_started"), run("ls"), run("rm -r a"), run("make")]);
    observer.expect(Working);
    observer.codex.send(AdapterCommand::Hook(json!({
        "hook_event_name": "PermissionRequest", "session_id": id(1), "tool_name": "Bash",
        "tool_input": {"command": "rm -r a", "description": "Clean up?"},
    })));
    let Details { subject, reason, .. } = *observer.expect(Waiting).details;
    assert_eq!((subject, reason.as_deref()), (command("rm -r a"), Some("Clean up?")));
}

/// The terminal's title can turn such a report into a wait.
#[test]
fn a_call_that_may_await_approval_is_named_only_if_it_is_its_familys_only_one() {
    let rig = Rig::new();
    let _owner = rig.codex(TERMINAL, &[&id(1), &id(2)]);
    let parent = rig.rollout(&id(1), json!({}));
    let child = rig.rollout(&id(2), json!({"parent_thread_id": id(1)}));
    let mut observer = rig.watch();
    parent.add(&[event("task_started"), prompt("Go"), call("wait", "wait_agent", json!({}))]);
    until(&mut observer, |it| matches!(it.subject, Some(Subject::Tool { .. })));
    child.add(&[event("task_started"), prompt("Not the user's"), run("make")]);
    let Details { reason, prompt, .. } = until(&mut observer, |it| it.subject == command("make"));
    assert_eq!((reason.as_deref(), prompt.as_deref()), (Some("Why not?"), Some("Go")));
    parent.add(&[run("ls")]);
    until(&mut observer, |it| it.subject.is_none() && it.reason.is_none());
}
