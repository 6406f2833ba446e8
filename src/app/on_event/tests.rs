//! The runner, with real programs.

use std::fs;

use deskimp_core::activity::State;
use deskimp_core::protocol::ActivityStatus;
use serde_json::{Value, json};
use testkit::desktop::{until, wait_for};
use testkit::home::Home;

use super::*;

const NO_LIMIT: Duration = Duration::from_secs(600);

fn shell(script: &str) -> Settings {
    Settings { on_event: ["sh", "-c", script].map(Into::into).into(), ..Settings::default() }
}

fn runner(home: &Home, settings: &Settings, limit: Duration) -> EventRunner {
    let runner = EventRunner::new(&home.paths(), limit);
    runner.configure(settings);
    runner
}

fn change(id: usize, title: &str) -> StateChange {
    let activity = json!({"id": id.to_string(), "agent": "a", "state": "failed", "title": title});
    let activity: ActivityStatus = serde_json::from_value(activity).unwrap();
    StateChange { activity, previous: State::Idle, time: 0, away: false, looked_at: None }
}

fn wait_until_idle(runner: &EventRunner) -> Diagnostic {
    drop(runner.0.emptied.wait_while(runner.0.queue(), |queue| queue.has_thread));
    runner.diagnostic().unwrap()
}

fn has_ended(pid: &str) -> bool {
    let stat = fs::read_to_string(format!("/proc/{}/stat", pid.trim()));
    stat.ok().is_none_or(|stat| stat.contains(") Z "))
}

#[test]
fn a_slow_program_gets_the_newest_changes_in_order_and_privacy_reaches_those_that_wait() {
    let home = Home::new();
    let mut settings = shell("cat >>lines; until [ -e open ]; do sleep 0.01; done");
    let runner = runner(&home, &settings, NO_LIMIT);
    runner.send(change(0, "secret"));
    wait_for("the first run begins", || home.path("lines").exists());
    (1..=MAX_QUEUED + 5).for_each(|id| runner.send(change(id, "secret")));
    settings.preferences.privacy = true;
    runner.configure(&settings);
    home.write("open", "");

    assert_eq!(wait_until_idle(&runner).detail, "sh fell behind, and missed 5 of the changes");
    let lines = fs::read_to_string(home.path("lines")).unwrap();
    let id = |line| serde_json::from_str::<Value>(line).unwrap()["id"].as_str()?.parse().ok();
    let expected: Vec<usize> = [0].into_iter().chain(6..=MAX_QUEUED + 5).collect();
    assert_eq!(lines.lines().filter_map(id).collect::<Vec<usize>>(), expected);
    assert_eq!(lines.matches("secret").count(), 1);
}

#[test]
fn a_program_and_its_children_are_ended_at_the_limit_and_when_the_pet_quits() {
    for ending in ["wait", "exit", "quit"] {
        let home = Home::new();
        let last = if ending == "exit" { "exit" } else { "wait" };
        let settings = shell(&format!("sleep 600 & echo $! >new; mv new child; {last}"));
        let runner = runner(&home, &settings, NO_LIMIT);
        // The line is longer than a pipe holds, and is never read.
        let change = change(0, &"x".repeat(200_000));
        let child = || until("it has a child", || fs::read_to_string(home.path("child")).ok());
        if ending == "quit" {
            runner.send(change);
            wait_for("it runs", || runner.0.queue().running.is_some());
            child();
            runner.finish();
        } else {
            let run = ProgramRun::start(&home.paths(), &settings.on_event, &change).unwrap();
            child();
            let error = run.wait(Duration::ZERO).unwrap_err().to_string();
            assert!(error.starts_with("sh was ended, since it took more than"), "{error}");
        }
        wait_for("the child ends", || has_ended(&child()));
    }
}

#[test]
fn doctor_has_the_last_failure_until_a_run_succeeds() {
    let home = Home::new();
    let script = "[ -e mended ] && exit; seq 100000 >&2; echo 'no route' >&2; exit 7";
    let runner = runner(&home, &shell(script), NO_LIMIT);
    runner.send(change(0, ""));
    let failure = Diagnostic::missing(Topic::OnEvent, "sh failed (exit status: 7): no route");
    assert_eq!(wait_until_idle(&runner), failure);
    home.write("mended", "");
    runner.send(change(1, ""));
    assert!(wait_until_idle(&runner).ok);

    runner.configure(&Settings::default());
    assert_eq!(runner.diagnostic(), None);
}
