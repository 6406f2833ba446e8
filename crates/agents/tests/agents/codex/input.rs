//! Input that is damaged, strange, huge or plentiful.

use std::collections::HashSet;
use std::fs;

use deskimp_agents::AdapterCommand;
use deskimp_core::activity::State::{Failed, Review, Waiting, Working};
use serde_json::json;
use testkit::capped::with_little_memory;
use testkit::fake_codex::{DAEMON, EXEC, Rig, TERMINAL, answer, append, command, event, id};
use testkit::fake_codex_daemon::Daemon;

#[test]
fn garbage_half_lines_and_truncation_are_skipped() {
    let rig = Rig::new();
    let _owner = rig.codex(TERMINAL, &[&id(1)]);
    let rollout = rig.rollout(&id(1), json!({}));
    let mut observer = rig.watch();
    append(
        &rollout.0,
        b"\xFF\0\"oops\n[1]\n{\"type\": 7}\n{\"type\": \"event_msg\", \"payload\": 1}\n",
    );
    rollout.add(&[event("invented_next_year")]);
    let started = format!("{}\n", event("task_started"));
    append(&rollout.0, &started.as_bytes()[..20]);
    observer.codex.send(AdapterCommand::Hook(
        json!({"hook_event_name": "PermissionRequest", "session_id": "../x"}),
    ));
    observer.expect_no_more();
    append(&rollout.0, &started.as_bytes()[20..]);
    observer.expect(Working);

    fs::write(&rollout.0, "").unwrap();
    observer.expect_no_more();
    rollout.add(&[event("task_complete")]);
    observer.expect(Review);
}

#[test]
fn a_line_larger_than_memory_counts_whatever_its_bulk_is() {
    with_little_memory(|| {
        let rig = Rig::new();
        let _owner = rig.codex(TERMINAL, &[&id(1)]);
        let rollout = rig.rollout(&id(1), json!({}));
        let mut observer = rig.watch();
        rollout.add(&[event("task_started")]);
        observer.expect(Working);
        let not_text = "0,".repeat(1 << 19);
        append(&rollout.0, br#"{"type": "event_msg", "payload": {"type": "task_complete", "a": ["#);
        (0..50).for_each(|_| append(&rollout.0, not_text.as_bytes()));
        append(&rollout.0, b"0]}}\n");
        observer.expect(Review);
        rollout.add(&[event("task_started")]);
        observer.expect(Working);
        append(&rollout.0, br#"{"type": "event_msg", "payload": {"last_agent_message": ""#);
        (0..50).for_each(|_| append(&rollout.0, &vec![b'x'; 1 << 20]));
        append(
            &rollout.0,
            b"\", \"type\": \"task_complete\", \"error\": {\"message\": \"Too long\"}}}\n",
        );
        assert_eq!(observer.expect(Failed).message.as_deref(), Some("Too long"));
    });
}

#[test]
fn a_huge_command_and_a_huge_answer_are_cut() {
    let rig = Rig::new();
    let _owner = rig.codex(DAEMON, &[&id(1)]);
    let rollout = rig.rollout(&id(1), json!({}));
    let huge = "word ".repeat(1 << 20);
    rollout.add(&[event("task_started"), command(&huge)]);
    let asking = json!({"type": "active", "activeFlags": ["waitingOnApproval"]});
    let _daemon =
        Daemon::start(&rig.home, vec![json!({"id": id(1), "status": asking, "preview": huge})]);
    let mut observer = rig.watch();
    for (state, kind) in [(Waiting, "command"), (Review, "answer")] {
        observer.until_latest(|report| {
            let subject = json!(report.details.subject);
            let shown = subject[kind].as_str().unwrap_or_default();
            report.state == state && shown.starts_with("word word") && shown.ends_with('…')
        });
        rollout.add(&[answer(&huge)]);
    }
}

#[test]
fn many_threads_are_told_apart_from_a_home_that_appears_late() {
    let rig = Rig::new();
    let mut observer = rig.watch();
    let ids: Vec<_> = (0..40).map(id).collect();
    let _owner = rig.codex(EXEC, &ids.iter().map(String::as_str).collect::<Vec<_>>());
    let rollouts: Vec<_> = ids.iter().map(|id| rig.rollout(id, json!({}))).collect();
    for (kind, state) in [("task_started", Working), ("task_complete", Review)] {
        rollouts.iter().for_each(|rollout| rollout.add(&[event(kind)]));
        let reported: HashSet<_> = ids.iter().map(|_| observer.expect(state).id).collect();
        assert_eq!(reported.len(), ids.len());
    }
    rollouts[0].add(&[event("task_started"), event("task_complete")]);
    observer.expect(Review);
    observer.expect_no_more();
}

#[test]
fn a_daemon_may_come_talk_nonsense_go_and_come_again() {
    let rig = Rig::new();
    let mut observer = rig.watch();
    let _owner = rig.codex(DAEMON, &[&id(1)]);
    let rollout = rig.rollout(&id(1), json!({}));
    let loaded = || vec![json!({"id": id(1), "status": {"type": "idle"}})];
    let daemon = Daemon::start(&rig.home, loaded());
    observer.until_daemon_is_live();
    for nonsense in [json!(7), json!({"id": 1}), json!({"id": "a", "method": "decide"})] {
        daemon.send(&nonsense);
    }
    daemon.set_status(&id(1), json!({"type": "invented_next_year"}));
    observer.expect_no_more();

    drop(daemon);
    rollout.add(&[event("task_started")]);
    observer.expect(Working);
    observer.expect_no_more();
    let daemon = Daemon::start(&rig.home, loaded());
    observer.until_daemon_is_live();
    daemon.set_status(&id(1), json!({"type": "active", "activeFlags": ["waitingOnApproval"]}));
    observer.expect(Waiting);
}
