//! What was there before we looked.

use std::fs::{self, File};
use std::thread;
use std::time::{Duration, SystemTime};

use deskimp_core::activity::State::{Idle, Review, Waiting, Working};
use deskimp_core::activity::Subject;
use serde_json::json;
use testkit::fake_codex::{
    DAEMON, EXEC, Rig, Rollout, TERMINAL, append, command, event, id, timestamp,
};
use testkit::fake_codex_daemon::Daemon;

const MINUTE: Duration = Duration::from_secs(60);

#[test]
fn finished_and_killed_turns_are_not_news() {
    let rig = Rig::new();
    let [finished, killed, resumed, unlocked] = [1, 2, 3, 4].map(id);
    rig.rollout(&finished, json!({}))
        .add_aged(Duration::from_millis(5), &[event("task_started"), event("task_complete")]);
    for id in [&killed, &resumed, &unlocked] {
        rig.rollout(id, json!({})).add_aged(MINUTE, &[event("task_started")]);
    }
    drop(rig.codex(TERMINAL, &[&killed]));
    let _owner = rig.codex(TERMINAL, &[&finished, &resumed]);
    let mut observer = rig.watch();

    let _later = rig.codex(TERMINAL, &[&killed]);
    let copied_in = rig.rollout(&id(5), json!({}));
    observer.expect_no_more();
    copied_in.add_aged(MINUTE, &[event("task_started")]);
    copied_in.add_aged(MINUTE, &[event("task_complete")]);
    observer.expect_no_more();
}

#[test]
fn a_forks_copy_of_old_turns_is_not_news() {
    let rig = Rig::new();
    let _owner = rig.codex(TERMINAL, &[&id(2)]);
    let mut observer = rig.watch();
    let fork = rig.rollout(
        &id(2),
        json!({"forked_from_id": id(1), "timestamp": timestamp(SystemTime::now())}),
    );
    fork.add(&[
        json!({"type": "event_msg", "payload": {"type": "task_started", "started_at": 1000}}),
        json!({"type": "event_msg", "payload": {"type": "task_complete", "completed_at": 1001}}),
    ]);
    observer.expect_no_more();
    fork.add(&[event("task_started")]);
    observer.expect(Working);
}

#[test]
fn a_fork_is_followed_after_the_clock_was_set_back() {
    let rig = Rig::new();
    let _owner = rig.codex(TERMINAL, &[&id(2)]);
    let mut observer = rig.watch();
    let (now, forked) = (SystemTime::now(), SystemTime::now() + 60 * MINUTE);
    let fork =
        rig.rollout(&id(2), json!({"forked_from_id": id(1), "timestamp": timestamp(forked)}));
    let seconds = now.duration_since(SystemTime::UNIX_EPOCH).unwrap().as_secs();
    fork.add(&[
        json!({"type": "event_msg", "payload": {"type": "task_started", "started_at": seconds}}),
        json!({"type": "event_msg", "payload": {"type": "task_complete", "completed_at": seconds}}),
    ]);
    observer.expect(Review);
}

#[test]
fn a_turn_under_way_is_shown_with_its_age_and_title() {
    let rig = Rig::new();
    let _owner = rig.codex(TERMINAL, &[&id(1)]);
    let rollout = rig.rollout(&id(1), json!({}));
    rollout.add_aged(20 * MINUTE, &[event("task_started")]);
    rollout.add(&[command("make")]);
    let index = rig.home.join("session_index.jsonl");
    let name = |name: &str| format!("{}\n", json!({"id": id(1), "thread_name": name}));
    append(&index, (name("First") + &name("Second")).as_bytes());
    thread::sleep(Duration::from_millis(2));

    let mut observer = rig.watch();
    let report = observer.expect(Working);
    assert!(report.age >= 20 * MINUTE && report.age < 30 * MINUTE, "{report:?}");
    assert_eq!(report.title.as_deref(), Some("Second"));

    append(&index, name("Third").as_bytes());
    observer.until(
        |event| matches!(event, deskimp_agents::AgentEvent::Retitle { title, .. } if title == "Third"),
    );
    rollout.add(&[event("task_complete")]);
    assert_eq!(observer.expect(Review).age, Duration::ZERO);
}

#[test]
fn the_daemon_says_which_open_turns_wait_and_which_are_dead() {
    let rig = Rig::new();
    let _owner = rig.codex(DAEMON, &[&id(1), &id(2)]);
    for n in [1, 2] {
        let rollout = rig.rollout(&id(n), json!({}));
        rollout
            .add_aged(Duration::from_millis(300), &[event("task_started"), command("rm -r build")]);
    }
    let asking = json!({"type": "active", "activeFlags": ["waitingOnApproval"]});
    let daemon = Daemon::start(
        &rig.home,
        vec![
            json!({"id": id(1), "status": asking}),
            json!({"id": id(2), "status": {"type": "idle"}}),
            json!({"id": id(3), "status": asking, "ephemeral": true}),
        ],
    );
    let mut observer = rig.watch();
    let report = observer.expect(Waiting);
    assert_eq!(report.id, format!("codex:{}", id(1)));
    assert_eq!(report.details.subject, Some(Subject::Command("rm -r build".into())));
    assert!(report.age >= Duration::from_millis(300));
    daemon.set_status(&id(1), json!({"type": "active", "activeFlags": []}));
    observer.expect(Working);
    observer.expect_no_more();
}

#[test]
fn a_huge_old_thread_is_resumed_among_years_of_others() {
    let rig = Rig::new();
    let old = |day: u32, id: &str| {
        let date = format!("{}/{:02}/{:02}", 2023 + day / 336, day / 28 % 12 + 1, day % 28 + 1);
        rig.home.join(format!("sessions/{date}/rollout-2023-01-01T00-00-00-{id}.jsonl"))
    };
    (0..1000).for_each(|day| append(&old(day, &id(100 + day)), b"{}\n"));
    // An id that doesn't tell its date.
    let huge = "5973b6c0-94b8-487b-a530-2aeb6098ae0e";
    let rollout = Rollout(old(3, huge));
    fs::rename(rig.rollout(huge, json!({})).0, &rollout.0).unwrap();
    File::options().write(true).open(&rollout.0).unwrap().set_len(10 << 30).unwrap();
    append(&rollout.0, b"\n");
    rollout.add_aged(MINUTE, &[event("task_started"), event("task_complete")]);

    let mut observer = rig.watch();
    let _owner = rig.codex(TERMINAL, &[huge]);
    observer.expect_no_more();
    rollout.add(&[event("task_started")]);
    assert_eq!(observer.expect(Working).project.as_deref(), Some("proj"));
    rollout.add(&[event("turn_aborted")]);
    observer.expect(Idle);
}

#[test]
fn archiving_and_compressing_are_no_event() {
    let rig = Rig::new();
    let mut observer = rig.watch();
    let owner = rig.codex(EXEC, &[&id(1)]);
    let rollout = rig.rollout(&id(1), json!({}));
    rollout.add(&[event("task_started")]);
    observer.expect(Working);
    rollout.add(&[event("task_complete")]);
    drop(owner);
    fs::remove_file(rig.lock(&id(1))).unwrap();
    observer.expect(Review);

    let archived = rollout.0.with_extension("jsonl.zst");
    fs::rename(&rollout.0, &archived).unwrap();
    observer.expect_no_more();
    fs::rename(&archived, &rollout.0).unwrap();
    observer.expect_no_more();
}
