//! Every recording, with and without the daemon. The expected states are model-labelled.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use deskimp_agents::{AdapterCommand, AgentEvent};
use deskimp_core::activity::State::{self, Failed, Idle, Review, Waiting, Working};
use serde_json::{Value, json};
use testkit::fake_codex::{DAEMON, EXEC, Observer, Rig, Rollout, SERVER, TERMINAL};
use testkit::fake_codex_daemon::Daemon;

/// Pauses are cut to this. Shorter ones, where the sources race, are kept as recorded.
const LONGEST_PAUSE: f64 = 0.06;

/// The states, each with the time in the recording by which it must have been reported.
type Timeline = [(f64, State)];

#[derive(Clone, Copy, PartialEq)]
enum Setting {
    Daemon,
    /// An editor or the desktop app, with our hook.
    Hooked,
    RolloutOnly,
    Exec,
}

const INTERACTIVE: &[Setting] = &[Setting::Daemon, Setting::Hooked];
const END: f64 = f64::INFINITY;

fn load(name: &str) -> Vec<Value> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join(format!("tests/agents/codex/fixtures/{name}.jsonl"));
    fs::read_to_string(path)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn replay(name: &str, setting: Setting, timeline: &Timeline) -> Observer {
    let (rig, steps) = (Rig::new(), load(name));
    let rollout =
        |step: &Value| Some(Rollout(rig.home.join("sessions").join(step["rollout"].as_str()?)));
    let thread_of =
        |step: &Value| Some(step["rollout"].as_str()?.strip_suffix(".jsonl")?[39..].to_owned());
    for step in steps.iter().filter(|step| step["t"].is_null()) {
        rollout(step).unwrap().add_aged(Duration::from_secs(3600), &[step["line"].clone()]);
    }
    let arguments = match setting {
        Setting::Daemon => DAEMON,
        Setting::Hooked => SERVER,
        Setting::RolloutOnly => TERMINAL,
        Setting::Exec => EXEC,
    };
    let first = steps.iter().find_map(thread_of).unwrap();
    let mut owners = BTreeMap::from([(first.clone(), rig.codex(arguments, &[&first]))]);
    let loaded = json!({"id": first, "cwd": "/home/user/proj", "status": {"type": "idle"}});
    let mut daemon = (setting == Setting::Daemon).then(|| Daemon::start(&rig.home, vec![loaded]));
    let mut observer = rig.watch();
    if daemon.is_some() {
        observer.until_daemon_is_live();
    }

    let (mut due, mut clock) = (timeline.iter().peekable(), 0.0);
    for step in &steps {
        let Some(time) = step["t"].as_f64() else { continue };
        while let Some((_, state)) = due.next_if(|(by, _)| *by <= time) {
            observer.expect(*state);
        }
        thread::sleep(Duration::from_secs_f64((time - clock).clamp(0.0, LONGEST_PAUSE)));
        clock = time;
        if let Some((rollout, id)) = rollout(step).zip(thread_of(step)) {
            owners.entry(id).or_insert_with_key(|id| rig.codex(arguments, &[id]));
            rollout.add(&[step["line"].clone()]);
        } else if step["kill"] == "owner" {
            owners.clear();
            daemon = None;
        } else if let Some(daemon) = daemon.as_ref().filter(|_| step["daemon"].is_object()) {
            daemon.send(&step["daemon"]);
        } else if step["hook"].is_object() && setting != Setting::RolloutOnly {
            observer.codex.send(AdapterCommand::Hook(step["hook"].clone()));
        }
    }
    due.for_each(|(_, state)| drop(observer.expect(*state)));
    observer.expect_no_more();
    for report in observer.reports() {
        assert_eq!((report.agent.as_str(), report.project.as_deref()), ("codex", Some("proj")));
        assert!(setting == Setting::Exec || report.id == format!("codex:{first}"), "{report:?}");
    }
    let needs_hook = setting == Setting::Hooked;
    assert_eq!(observer.events.contains(&AgentEvent::CodexNeedsHook), needs_hook);
    observer
}

/// Replays mostly sleep, so they run side by side.
fn replay_all(
    cases: &[(&str, &Timeline)],
    settings: &[Setting],
    check: impl Fn(&str, Observer) + Sync,
) {
    let check = &check;
    thread::scope(|scope| {
        for &(name, timeline) in cases {
            let work = move || {
                settings.iter().for_each(|&setting| check(name, replay(name, setting, timeline)))
            };
            thread::Builder::new().name(name.into()).spawn_scoped(scope, work).unwrap();
        }
    });
}

#[test]
fn a_finished_turn_is_reviewed_once() {
    let cases: &[(&str, &Timeline)] = &[
        ("plain", &[(1.0, Working), (END, Review)]),
        ("shell", &[(0.5, Working), (END, Review)]),
        ("shell-nonzero", &[(0.5, Working), (END, Review)]),
        ("subagent", &[(0.5, Working), (END, Review)]),
        ("auto-review", &[(6.0, Working), (END, Review)]),
        ("kill-tui-daemon-alive", &[(1.0, Working), (END, Review)]),
        ("resume", &[(7.0, Working), (END, Review)]),
        ("resume-after-kill", &[(9.0, Working), (END, Review)]),
        ("resume-older-day", &[(10.0, Working), (END, Review)]),
        ("second-terminal", &[(7.0, Working), (END, Review)]),
    ];
    replay_all(cases, INTERACTIVE, |name, observer| {
        assert!(observer.reports()[1].title.is_some(), "{name}");
    });
}

#[test]
fn a_thread_goes_by_its_first_prompt_until_it_is_named() {
    let observer = replay("plain", Setting::Daemon, &[(1.0, Working), (END, Review)]);
    let mut titles: Vec<_> = (observer.events.iter())
        .filter_map(|event| match event {
            AgentEvent::Retitle { title, .. } => Some(title.as_str()),
            AgentEvent::Report(report) => report.title.as_deref(),
            _ => None,
        })
        .collect();
    titles.dedup();
    assert_eq!(titles, ["S:plain", "Mock title"]);
}

#[test]
fn approvals_and_questions_wait_and_say_what_for() {
    let cases: &[(&str, &Timeline)] = &[
        ("approval-approve", &[(0.5, Working), (4.0, Waiting), (7.7, Working), (END, Review)]),
        ("subagent-approval", &[(0.5, Working), (6.0, Waiting), (9.7, Working), (END, Review)]),
        ("request-user-input", &[(2.0, Working), (5.0, Waiting), (6.0, Working), (END, Review)]),
        ("approval-deny", &[(0.5, Working), (4.0, Waiting), (END, Idle)]),
    ];
    replay_all(cases, INTERACTIVE, |name, observer| {
        let details = json!(observer.reports()[1].details);
        if name == "request-user-input" {
            let question = &details["subject"]["questions"][0];
            assert_eq!(question["text"], "Which colour?");
            assert_eq!(question["options"][1], json!({"label": "Blue", "description": "b"}));
        } else {
            assert_eq!(details["subject"]["command"], "sleep 3; touch approved.txt");
            assert_eq!(details["reason"], "Create a file in the scratch project?");
        }
    });
}

#[test]
fn the_daemon_shows_a_grant_before_the_command_ends() {
    let timeline = [(0.5, Working), (4.0, Waiting), (7.0, Working), (END, Review)];
    replay("approval-approve", Setting::Daemon, &timeline);
}

#[test]
fn a_rollout_alone_shows_questions_but_not_approvals() {
    let cases: &[(&str, &Timeline)] = &[
        ("approval-approve", &[(0.5, Working), (END, Review)]),
        ("approval-deny", &[(0.5, Working), (END, Idle)]),
        ("request-user-input", &[(2.0, Working), (5.0, Waiting), (6.0, Working), (END, Review)]),
    ];
    replay_all(cases, &[Setting::RolloutOnly], |_, _| ());
}

#[test]
fn an_error_fails_and_says_why() {
    let causes = BTreeMap::from([
        ("error-e400", "mock e400"),
        ("error-e429", "exceeded retry limit, last status: 429 Too Many Requests"),
        (
            "error-e500",
            "We’re currently experiencing high demand, which may cause temporary errors.",
        ),
        ("error-quota", "You’ve hit your usage limit. Try again at 6:10 AM."),
    ]);
    let timeline: &Timeline = &[(0.12, Working), (END, Failed)];
    let cases: Vec<_> = causes.keys().map(|&name| (name, timeline)).collect();
    replay_all(&cases, INTERACTIVE, |name, observer| {
        assert_eq!(observer.reports()[1].message.as_deref(), Some(causes[name]));
    });
}

#[test]
fn an_interrupt_or_a_kill_is_idle() {
    let timeline: &Timeline = &[(1.0, Working), (END, Idle)];
    let cases = ["interrupt", "kill-daemon", "killed-no-daemon"].map(|name| (name, timeline));
    replay_all(&cases, INTERACTIVE, |_, _| ());
}

#[test]
fn reopening_an_unread_thread_clears_it() {
    replay("unread", Setting::Daemon, &[(6.0, Working), (11.0, Review), (END, Idle)]);
}

#[test]
fn each_exec_with_a_rollout_is_reviewed() {
    let cases: &[(&str, &Timeline)] = &[
        ("exec-untrusted-hooks", &[(1.5, Working), (END, Review)]),
        ("archive-compress", &[(5.0, Working), (9.0, Review), (10.0, Working), (END, Review)]),
    ];
    replay_all(cases, &[Setting::Exec], |name, observer| {
        let reports = observer.reports();
        assert_eq!(reports[0].id == reports[reports.len() - 1].id, name == "exec-untrusted-hooks");
    });
}
