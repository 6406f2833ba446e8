//! Reports that are made while the link is down.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use deskimp_agents::control::client;
use deskimp_core::activity::State;
use deskimp_core::protocol::{Request, StateReport};
use deskimp_os::relay_socket::machine_tag;
use serde_json::{Value, json};
use testkit::home::Home;

use crate::running_relay::{RunningRelay, far_home, hook, now, wait_until};

fn spool(home: &Home) -> PathBuf {
    home.paths().state.join(format!("spool-{}", machine_tag()))
}

/// A time that is after everything so far.
fn later() -> u64 {
    let start = now();
    wait_until("the clock moves", || now() > start + 1);
    start + 1
}

fn listed(reports: &[Value]) -> Vec<String> {
    let describe = |it: &Value| format!("{} {}", it["id"], it["state"]).replace('"', "");
    let mut all: Vec<_> = reports.iter().map(describe).collect();
    all.sort();
    all
}

#[test]
fn the_next_relay_delivers_what_was_missed_with_true_ages_and_lists_running_jobs_again() {
    let home = far_home();
    let first = RunningRelay::start(&home, None);
    let start_job = |id| {
        let job = home.deskimp(&["exec", "--id", id, "cat"]).stdin(Stdio::piped()).spawn().unwrap();
        first.expect("working");
        job
    };
    let (mut running, mut killed) = (start_job("running"), start_job("killed"));
    home.run(&["state", "review", "--id", "heard"]);
    home.run(&["state", "working", "--id", "missed", "--title", "Deploy"]);
    let since = later();
    // A relay may linger with a dead link.
    home.run(&["state", "failed", "--id", "lingering"]);
    first.end();
    killed.kill().unwrap();
    killed.wait().unwrap();
    home.run(&["state", "review", "--id", "missed"]);
    let finished_by = later();

    let second = RunningRelay::start(&home, Some(since));
    let reports = second.first_reports();
    assert_eq!(listed(&reports), ["lingering failed", "missed review", "running working"]);
    let missed = reports.iter().find(|it| it["id"] == "missed").unwrap();
    assert_eq!(missed["title"], "Deploy");
    let (time, age) = (missed["time"].as_u64().unwrap(), missed["age_ms"].as_u64().unwrap());
    assert!(age > 0 && time - age >= since - 1 && time > finished_by, "{missed}");
    second.end();

    // A pet that has only just started gets no old results.
    let third = RunningRelay::start(&home, None);
    assert_eq!(listed(&third.first_reports()), ["running working"]);
    running.kill().unwrap();
    running.wait().unwrap();
    third.expect("idle");
}

#[test]
fn a_gemini_turn_that_ended_meanwhile_is_delivered() {
    let home = far_home();
    let first = RunningRelay::start(&home, None);
    hook(&home, "gemini", "BeforeAgent", json!({"session_id": "s", "prompt": "Fix the till"}));
    first.expect("working");
    first.end();
    let since = later();
    hook(&home, "gemini", "AfterAgent", json!({"session_id": "s", "prompt_response": "Fixed."}));
    let second = RunningRelay::start(&home, Some(since));
    let mut lines = second.until(|line| line["state"] == "review");
    let review = lines.pop().unwrap();
    assert!(lines.iter().all(|line| line["state"] != "working"), "{lines:?}");
    assert_eq!((&review["title"], &review["message"]), (&json!("Fix the till"), &json!("Fixed.")));
}

#[test]
fn it_is_private_and_bounded_and_used_only_where_a_relay_has_run_lately() {
    let home = far_home();
    assert!(home.fail(&["state", "review"], 1).contains("no pet is running"));
    assert!(!spool(&home).exists());

    RunningRelay::start(&home, None).end();
    assert_eq!(spool(&home).metadata().unwrap().permissions().mode() & 0o777, 0o700);
    home.run(&["state", "working", "--id", "long"]);
    for id in (0..300).map(|number| Some(number.to_string())) {
        let report = StateReport { state: State::Review, id, ..StateReport::default() };
        client::report(&home.paths(), &Request::State(report)).unwrap();
    }
    assert!(fs::read_dir(spool(&home).join("scripts")).unwrap().count() <= 128);
    let relay = RunningRelay::start(&home, Some(0));
    let all = listed(&relay.first_reports());
    assert!(all.contains(&"long working".into()) && all.contains(&"299 review".into()));
    relay.end();

    let long_ago = SystemTime::now() - Duration::from_secs(8 * 24 * 3600);
    File::open(spool(&home).join("last-run")).unwrap().set_modified(long_ago).unwrap();
    assert!(home.fail(&["state", "review"], 1).contains("no pet is running"));
    assert!(!spool(&home).exists());
}
