//! Trimmed recordings of Claude Code 2.1.358, at their own pace. The states are model-labelled.
//!
//! A step has a time `t` in seconds, and the process's new `entry` (null when removed), a `line`
//! appended to a `file` under `projects/`, or `kill`.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use deskimp_core::activity::State::{self, Failed, Idle, Review, Waiting, Working};
use serde_json::Value;
use testkit::fake_claude::{Config, LULL, answer, append, prompt};

/// Checks the states, the last message of a wait or failure, and the last words.
fn replay(recording: &str, expected: &[State], message: Option<&str>) {
    let config = Config::new();
    let mut claude = config.start("s1");
    for id in ["s1", "s2"] {
        let history = format!("{}\n{}\n", prompt("An earlier turn"), answer());
        append(&config.path(&format!("projects/-code-shop/{id}.jsonl")), history);
    }
    claude.write_entry();
    config.watch();

    let (identity, mut clock) = (claude.entry.clone(), 0.0);
    for step in recording.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let time = step["t"].as_f64().unwrap();
        sleep(Duration::from_secs_f64(time - clock).min(LULL));
        clock = time;
        match step.get("entry") {
            Some(Value::Null) => claude.quit(),
            Some(entry) => {
                claude.entry = entry.clone();
                claude.entry["pid"] = identity["pid"].clone();
                claude.entry["procStart"] = identity["procStart"].clone();
                claude.write_entry();
                // On a loaded machine the replay could otherwise outrun the adapter.
                let id = entry["sessionId"].as_str().unwrap();
                match entry["status"].as_str() {
                    Some("busy") => drop(config.wait_for(id, Working)),
                    Some("waiting") => drop(config.wait_for(id, Waiting)),
                    _ => {}
                }
            }
            None if step["kill"] == true => claude.kill(),
            None => {
                let file = config.path("projects").join(step["file"].as_str().unwrap());
                append(&file, format!("{}\n", step["line"]));
            }
        }
    }

    let last = || config.reports().last().map(|report| report.state);
    config.until("the last state", || (last().as_ref() == expected.last()).then_some(()));
    assert_eq!(config.settled_states(), expected);
    let (reviews, others): (Vec<_>, Vec<_>) =
        config.reports().into_iter().partition(|report| report.state == Review);
    let mut stops = others.into_iter().filter(|report| report.state != Working);
    assert_eq!(
        stops.rfind(|it| it.message.is_some()).and_then(|it| it.message).as_deref(),
        message
    );
    assert!(reviews.iter().all(|review| review.message.as_deref() == Some("Mock answer.")));
}

macro_rules! recordings {
    ($($name:ident: $states:expr, $message:expr;)+) => {$(
        #[test]
        fn $name() {
            let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/agents/claude/fixtures");
            let file = format!("{folder}/{}.jsonl", stringify!($name).replace('_', "-"));
            replay(&fs::read_to_string(file).unwrap(), &$states, $message);
        }
    )+};
}

const COMMAND: Option<&str> = Some("Run: sleep 1; touch approved.txt");
const E500: &str = "API Error: 500 mock e500. This is a server-side issue, usually temporary — try again in a moment. If it persists, check your inference gateway (127.0.0.1:8099).";

recordings! {
    plain: [Working, Review], None;
    shell: [Working, Review], None;
    shell_nonzero: [Working, Review], None;
    subagent: [Working, Review], None;
    print_mode: [Working, Review], None;
    resume: [Working, Review], None;
    approval_approve: [Working, Waiting, Working, Review], COMMAND;
    ask_user: [Working, Waiting, Working, Review], Some("Which colour?");
    approval_deny: [Working, Waiting, Idle], COMMAND;
    error_e400: [Working, Failed], Some("API Error: 400 mock e400");
    error_e429: [Working, Failed], Some("API Error: Request rejected (429) · mock e429");
    error_e500: [Working, Failed], Some(E500);
    interrupt: [Working, Idle], None;
    killed: [Working, Idle], None;
    exit: [], None;
}

/// A minute of idling fires a notification hook, and changes no file.
#[test]
fn idle_60s() {
    replay("", &[], None);
}
