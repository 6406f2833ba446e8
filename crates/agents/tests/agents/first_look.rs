//! Reporting the turns that ended before the adapters started, as a relay does after a lost link.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, SystemTime};

use deskimp_agents::{Adapters, AgentEvent, FirstLook};
use deskimp_core::activity::Report;
use deskimp_core::activity::State::{self, Failed, Review, Working};
use deskimp_os::paths::Paths;
use serde_json::{Value, json};
use testkit::fake_claude::{self, Claude, Config, answer_with, milliseconds};
use testkit::fake_codex::{self, DAEMON, Rig, TERMINAL, event, id, timestamp};
use testkit::home::Home;

use crate::copilot::rig::{self as copilot, CopilotRig};

/// The link was lost this many minutes ago.
const LOST: u64 = 10;
const BEFORE: u64 = 15;
const MEANWHILE: u64 = 5;

fn minutes(count: u64) -> Duration {
    Duration::from_secs(60 * count)
}

fn ago(count: u64) -> SystemTime {
    SystemTime::now() - minutes(count)
}

/// Running adapters, and each thread's one report from their first look.
struct Look {
    reports: BTreeMap<String, Report>,
    /// `None` marks the end of the first look.
    events: Receiver<Option<AgentEvent>>,
    _adapters: Adapters,
}

impl Look {
    fn take(paths: &Paths, listed_homes: &[PathBuf], since: Option<SystemTime>) -> Self {
        let (sender, events) = mpsc::channel();
        let end = sender.clone();
        let first_look = FirstLook::new(since, move || drop(end.send(None)));
        let emit = Arc::new(move |event| drop(sender.send(Some(event))));
        let _adapters = Adapters::start_with(paths, listed_homes.into(), emit, first_look);
        let mut look = Self { reports: BTreeMap::new(), events, _adapters };
        while let Some(report) = look.next_report() {
            let earlier = look.reports.insert(report.id.clone(), report);
            assert_eq!(earlier, None, "a thread was reported twice");
        }
        look
    }

    /// `None` at the end of the first look.
    fn next_report(&self) -> Option<Report> {
        loop {
            let event = self.events.recv_timeout(Duration::from_secs(60)).unwrap()?;
            if let AgentEvent::Report(report) = event {
                return Some(fake_claude::with_message(report));
            }
        }
    }

    /// Checks that these were all the reports, and that each state began while the link was lost.
    #[track_caller]
    fn expect(&self, expected: &[(&str, State, Option<&str>)]) {
        let reports = self.reports.values();
        let found: Vec<_> = reports.map(|it| (&*it.id, it.state, it.message.as_deref())).collect();
        assert_eq!(found, expected);
        for Report { id, age, .. } in self.reports.values() {
            assert!((minutes(MEANWHILE)..minutes(LOST)).contains(age), "{id} is {age:?} old");
        }
    }
}

#[test]
fn codex_reports_what_ended_meanwhile_unless_it_was_killed_or_seen() {
    let (home, rig) = (Home::new(), Rig::new());
    let turn = |n, originator: &str, age, ending: Option<Value>| {
        let rollout = rig.rollout(&id(n), json!({"originator": originator}));
        let lines: Vec<_> = [event("task_started")].into_iter().chain(ending).collect();
        rollout.add_aged(minutes(age), &lines);
        rollout
    };
    let answer = || Some(fake_codex::answer("Built."));
    let mut failure = event("task_complete");
    failure["payload"]["error"] = json!({"message": "No quota"});
    turn(1, "codex_exec", MEANWHILE, answer());
    turn(2, "codex_exec", MEANWHILE, Some(failure));
    turn(3, "codex_exec", BEFORE, answer());
    turn(4, "codex_exec", MEANWHILE, None);
    turn(5, "codex_exec", MEANWHILE, Some(event("turn_aborted")));
    // The user has quit the first of these terminals, and has resumed the second's thread.
    turn(6, "codex-tui", MEANWHILE, answer());
    let resumed = turn(7, "codex-tui", MEANWHILE, answer());
    let _codex = rig.codex(TERMINAL, &[&id(7)]);
    // The fake rollouts are in the folder of a fixed day.
    let today = timestamp(SystemTime::now())[..10].replace('-', "/");
    let (sessions, fixed) = (rig.home.join("sessions"), resumed.0.parent().unwrap());
    std::fs::rename(fixed, rig.home.join("moved")).unwrap();
    std::fs::create_dir_all(sessions.join(&today).parent().unwrap()).unwrap();
    std::fs::rename(rig.home.join("moved"), sessions.join(today)).unwrap();

    let (paths, listed) = (home.paths(), [rig.home.clone()]);
    Look::take(&paths, &listed, None).expect(&[]);
    let [built, failed] = [1, 2].map(|n| format!("codex:{}", id(n)));
    Look::take(&paths, &listed, Some(ago(LOST)))
        .expect(&[(&built, Review, Some("Built.")), (&failed, Failed, Some("No quota"))]);
}

#[test]
fn an_open_codex_thread_reports_its_ending_once_and_is_then_followed() {
    let rig = Rig::new();
    let _codex = rig.codex(DAEMON, &[&id(1)]);
    let (rollout, since) = (rig.rollout(&id(1), json!({})), ago(LOST));
    rollout.add(&[event("task_started"), fake_codex::answer("Built.")]);
    let paths = Paths { codex_home: rig.home.clone(), ..Home::new().paths() };
    let look = Look::take(&paths, &[], Some(since));
    let [report] = &Vec::from_iter(look.reports.values())[..] else { panic!("{:?}", look.reports) };
    assert_eq!((report.state, report.message.as_deref()), (Review, Some("Built.")));
    rollout.add(&[event("task_started")]);
    assert_eq!(look.next_report().unwrap().state, Working);
}

#[test]
fn claude_reports_what_ended_meanwhile_in_a_terminal_or_headless() {
    let config = Config::new();
    let say = |claude: &Claude, age, mut line: Value| {
        line["timestamp"] = timestamp(ago(age)).into();
        line["entrypoint"] = claude.entry["entrypoint"].clone();
        claude.say(line);
    };
    let session = |id, entrypoint: &str, status: &str, answered: Option<u64>| {
        let mut claude = config.start(id);
        claude.entry["entrypoint"] = entrypoint.into();
        say(&claude, BEFORE, fake_claude::prompt("Fix the till"));
        answered.into_iter().for_each(|age| say(&claude, age, answer_with("Fixed.")));
        claude.entry["status"] = status.into();
        claude.entry["statusUpdatedAt"] = milliseconds(ago(MEANWHILE));
        claude.write_entry();
        claude
    };
    let mut answered = session("answered", "cli", "idle", Some(MEANWHILE));
    let _busy = session("busy", "cli", "busy", None);
    let _old = session("old", "cli", "idle", Some(BEFORE));
    // A slow hook kept this turn running after its last words.
    let hooked = session("hooked", "cli", "idle", Some(BEFORE));
    say(&hooked, MEANWHILE, json!({"type": "system", "subtype": "turn_duration"}));
    session("headless", "sdk-cli", "idle", Some(MEANWHILE)).quit();
    session("old-headless", "sdk-cli", "idle", Some(BEFORE)).quit();
    session("quit", "cli", "idle", Some(MEANWHILE)).quit();

    let paths = Paths { claude_home: config.path(""), ..Home::new().paths() };
    Look::take(&paths, &[], None).expect(&[("claude:busy", Working, None)]);
    let look = Look::take(&paths, &[], Some(ago(LOST)));
    look.expect(&[
        ("claude:answered", Review, Some("Fixed.")),
        ("claude:busy", Working, None),
        ("claude:headless", Review, Some("Fixed.")),
        ("claude:hooked", Review, Some("Fixed.")),
    ]);
    answered.set_status("busy");
    let next = look.next_report().unwrap();
    assert_eq!((&*next.id, next.state), ("claude:answered", Working));
}

#[test]
fn copilot_reports_what_ended_meanwhile_without_showing_it_as_working_first() {
    let rig = CopilotRig::new();
    let session = |id, age, is_open: bool| {
        let session = rig.session(id);
        let process = is_open.then(|| session.open(&[]));
        let shutdown = (!is_open).then(|| copilot::event("session.shutdown"));
        let turn = [copilot::prompt()].into_iter().chain(copilot::answer("Done."));
        session.add_at(ago(age), &Vec::from_iter(turn.chain(shutdown)));
        process
    };
    let _open = [session("answered", MEANWHILE, true), session("old", BEFORE, true)];
    session("headless", MEANWHILE, false);
    session("old-headless", BEFORE, false);

    let paths = Paths { copilot_home: rig.home(), ..Home::new().paths() };
    Look::take(&paths, &[], None).expect(&[]);
    Look::take(&paths, &[], Some(ago(LOST))).expect(&[
        ("copilot:answered", Review, Some("Done.")),
        ("copilot:headless", Review, Some("Done.")),
    ]);
}
