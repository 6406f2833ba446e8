//! Nothing is missed: what is kept, what happens while the user is away, and the lists of threads.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use deskimp_core::activity::kept::{KeptChange, KeptThread};
use deskimp_core::activity::window::Sighting;
use deskimp_core::activity::{AgentEvent, Host, Report, State, ThreadId};
use deskimp_core::app::{Core, Effect, Event, LoadedPet, RequestId};
use deskimp_core::model::geometry::Rect;
use deskimp_core::model::input::Input;
use deskimp_core::model::location::{ProcessAncestry, SessionLocation};
use deskimp_core::model::menu::{Action, Kind, Menu};
use deskimp_core::pet::choice::LoadReason;
use deskimp_core::protocol::Response;
use deskimp_core::settings::Settings;
use serde_json::{Value, json};

use crate::stage::{V2, monitor};

const MINUTE: u64 = 60;
const HOUR: u64 = 3600;

/// A core, and what it has asked to be saved and shown.
struct Run {
    core: Core,
    now: Instant,
    time: SystemTime,
    /// The thread whose terminal has the focus.
    in_front: &'static str,
    kept: BTreeMap<u64, Arc<KeptThread>>,
    changes: usize,
    menus: Vec<Menu>,
    replies: Vec<Response>,
    visited: Vec<String>,
}

impl Run {
    fn new() -> Self {
        Self::starting(SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000), Vec::new())
    }

    fn starting(time: SystemTime, kept: Vec<KeptThread>) -> Self {
        let now = Instant::now();
        let core = Core::new(now, Settings::default(), Default::default(), None);
        let (menus, replies, visited) = Default::default();
        let mut run = Self {
            core,
            now,
            time,
            in_front: "",
            kept: BTreeMap::new(),
            changes: 0,
            menus,
            replies,
            visited,
        };
        run.handle(Event::Restored(kept));
        run.handle(Event::Input(Input::Monitors(vec![monitor(Rect::new(0, 0, 2000, 1000), 1.0)])));
        run.handle(Event::Pets { index: Default::default(), watch_failure: None });
        let (name, frames, reason) = ("pip".into(), Arc::clone(&V2), LoadReason::Configured);
        run.handle(Event::PetLoaded(LoadedPet { name, frames, reason, request: None }));
        run
    }

    fn restarted_after(&self, seconds: u64) -> Self {
        let kept = self.kept.values().map(|thread| KeptThread::clone(thread)).collect();
        Self::starting(self.time + Duration::from_secs(seconds), kept)
    }

    fn handle(&mut self, event: Event) {
        self.core.handle(self.now, Event::Clock(self.time));
        self.core.handle(self.now, event);
        while let Some(effect) = self.core.poll_effect() {
            match effect {
                Effect::Keep(changes) => changes.into_iter().for_each(|change| self.keep(change)),
                Effect::SetTrayMenu(menu) => self.menus.push(menu),
                Effect::Reply(_, response) => self.replies.push(*response),
                Effect::Visit(thread) => {
                    self.visited.push(thread.activity.id.to_string());
                    self.core.handle(self.now, Event::Visited(Box::new(thread.activity), Ok(())));
                }
                Effect::CheckFocus(threads) => {
                    let found = threads.iter().filter(|it| it.activity.id.key == self.in_front);
                    let found = found.map(|it| Sighting {
                        serial: it.activity.serial,
                        is_in_front: true,
                        can_switch: false,
                    });
                    self.core.handle(self.now, Event::FocusChecked(found.collect()));
                }
                _ => {}
            }
        }
    }

    fn keep(&mut self, change: KeptChange) {
        self.changes += 1;
        match change {
            KeptChange::Put(key, thread) => drop(self.kept.insert(key, thread)),
            KeptChange::Remove(key) => drop(self.kept.remove(&key)),
            KeptChange::SetPrivate(_) => {}
        }
    }

    fn wait(&mut self, seconds: u64) {
        let end = self.now + Duration::from_secs(seconds);
        while self.now < end {
            let next = self.core.poll_timeout().map_or(end, |due| due.min(end)).max(self.now);
            (self.time, self.now) = (self.time + (next - self.now), next);
            self.handle(Event::Tick);
            self.handle(Event::TurnEnded);
        }
    }

    /// A report from an adapter, of a thread that has a terminal.
    fn report(&mut self, id: &str, state: State, message: &str) {
        let location =
            SessionLocation::Process(ProcessAncestry { pids: vec![7], ..Default::default() });
        let (title, message) = (Some(format!("Title {id}")), Some(message.into()));
        let report = Report {
            id: id.into(),
            agent: "codex".into(),
            state,
            title,
            message,
            location,
            ..Report::default()
        };
        self.handle(Event::Agent(Host::Local, AgentEvent::Report(report)));
    }

    fn ask(&mut self, request: Value) -> Option<Response> {
        self.replies.clear();
        self.handle(Event::Request(RequestId(1), serde_json::from_value(request).unwrap()));
        self.replies.pop()
    }

    fn hide_text(&mut self) {
        let (before, mut after) = (Box::<Settings>::default(), Box::<Settings>::default());
        after.preferences.privacy = true;
        self.handle(Event::SettingsEdited { before, after });
    }

    fn listed(&self) -> Vec<&str> {
        self.core.behavior().activities().ranked().iter().map(|it| it.id.key.as_str()).collect()
    }

    fn leading(&self) -> &str {
        &self.core.behavior().activities().leading(self.now).unwrap().id.key
    }

    /// The messages on the Activity page, with a star on each that is not cleared.
    fn page(&mut self) -> Vec<String> {
        let entries = self.ask(json!({"command": "overview"})).unwrap().overview.unwrap().entries;
        let line =
            |it: KeptThread| it.message.unwrap_or_default() + if it.is_cleared { "" } else { "*" };
        entries.into_iter().map(|entry| line(entry.thread)).collect()
    }

    fn first_rows(&self) -> Vec<&str> {
        let rows = self.menus.last().unwrap().iter().take_while(|it| it.kind != Kind::Separator);
        rows.map(|item| item.label.as_str()).collect()
    }
}

#[test]
fn unseen_results_and_scripts_waits_come_back_with_their_age_and_nothing_else_does() {
    let mut run = Run::new();
    run.report("seen", State::Review, "Seen");
    run.ask(json!({"command": "dismiss"}));
    run.report("unseen", State::Failed, "Broke");
    run.report("adapters wait", State::Waiting, "May I?");
    run.ask(json!({"command": "state", "state": "waiting", "id": "script", "pid": 9}));
    run.ask(json!({"command": "state", "state": "working", "id": "busy"}));

    let mut run = run.restarted_after(3 * HOUR).restarted_after(2 * HOUR);
    assert_eq!(run.listed(), ["script", "unseen"]);
    let result = run.core.behavior().activities().get(&ThreadId::local("unseen")).unwrap();
    assert_eq!((run.now - result.since).as_secs(), 5 * HOUR);
    assert_eq!(run.page(), ["*", "Broke*", "Seen"]);

    run.handle(Event::ProcessEnded(9));
    run.report("unseen", State::Working, "Again");
    assert_eq!(run.page(), ["Again*", "Broke", "Seen"]);
    assert_eq!(run.restarted_after(0).listed(), [""; 0]);
    assert_eq!(run.restarted_after(20 * HOUR).kept.len(), 0);
}

#[test]
fn a_result_that_was_seen_in_its_terminal_stays_seen_even_while_it_still_plays() {
    let mut run = Run::new();
    run.in_front = "a";
    run.report("a", State::Review, "Done");
    assert_eq!(run.listed(), ["a"]);
    assert_eq!(run.restarted_after(0).listed(), [""; 0]);
}

#[test]
fn work_saves_nothing_and_each_result_costs_the_same() {
    let mut run = Run::new();
    for call in 0..100 {
        run.report("a", [State::Working, State::Waiting][call % 2], &call.to_string());
    }
    run.wait(MINUTE);
    assert_eq!(run.changes, 0);
    (0..10).for_each(|_| _ = run.ask(json!({"command": "state", "state": "waiting"})));
    assert_eq!(run.changes, 1);
    (0..500).for_each(|n| run.report(&n.to_string(), State::Review, "Done"));
    assert_eq!(run.changes, 501);
    run.ask(json!({"command": "dismiss"}));
    assert_eq!(run.kept.len(), 101);
}

#[test]
fn last_words_that_come_late_make_no_second_result() {
    let mut run = Run::new();
    run.ask(json!({"command": "state", "state": "review", "id": "a"}));
    run.wait(1);
    run.ask(json!({"command": "last_words", "id": "a", "message": "Pushed"}));
    assert_eq!(run.page(), ["Pushed*"]);
}

#[test]
fn a_result_neither_folds_nor_expires_while_the_user_is_away() {
    let mut run = Run::new();
    run.report("busy", State::Working, "");
    run.report("done", State::Review, "");
    // It folds before the user is known to have left.
    run.wait(MINUTE);
    run.handle(Event::Away(true));
    run.wait(2 * HOUR);
    assert_eq!(run.leading(), "done");
    run.handle(Event::Away(false));
    run.wait(29);
    assert_eq!(run.leading(), "done");
    run.wait(2);
    assert_eq!(run.leading(), "busy");

    // One that the user has had time to see stays folded.
    run.wait(10 * MINUTE);
    run.handle(Event::Away(true));
    run.wait(2 * HOUR);
    run.handle(Event::Away(false));
    assert_eq!((run.leading(), run.listed()), ("busy", vec!["done", "busy"]));
    run.wait(51 * MINUTE);
    assert_eq!(run.listed(), ["busy"]);
}

#[test]
fn a_terminal_left_in_front_counts_only_once_the_user_is_back() {
    for (state, left_after_return) in [(State::Review, 0), (State::Failed, 1)] {
        let mut run = Run::new();
        run.in_front = "a";
        run.handle(Event::Away(true));
        run.report("a", state, "");
        run.handle(Event::Input(Input::FocusChanged));
        run.wait(MINUTE);
        run.handle(Event::Away(false));
        assert_eq!(run.listed(), ["a"]);
        run.wait(10);
        assert_eq!(run.listed().len(), left_after_return);
    }
}

#[test]
fn time_asleep_counts_as_away_whether_or_not_instants_count_it() {
    for counts_sleep in [false, true] {
        let mut run = Run::new();
        run.report("busy", State::Working, "");
        run.report("done", State::Review, "");
        run.wait(20);
        let sleep = Duration::from_secs(8 * HOUR);
        run.time += sleep;
        run.now += if counts_sleep { sleep } else { Duration::ZERO };
        run.handle(Event::Tick);
        run.wait(29);
        assert_eq!(run.leading(), "done");
    }
}

#[test]
fn the_menu_lists_threads_first_and_does_not_change_with_tool_calls() {
    let mut run = Run::new();
    run.report("a", State::Working, "Read");
    run.report("b", State::Review, "Shall I push?");
    run.report("c", State::Waiting, "");
    run.wait(1);
    assert_eq!(
        run.first_rows(),
        ["Waiting: Title c", "Asks: Title b", "Working: Title a", "Dismiss all"]
    );
    let built = run.menus.len();
    for call in 0..20 {
        run.report("a", State::Working, &call.to_string());
        run.wait(1);
    }
    assert_eq!(run.menus.len(), built);

    let Kind::Action(go) = run.menus[built - 1][1].kind.clone() else { panic!("it leads nowhere") };
    run.handle(Event::Input(Input::Chose(go)));
    assert_eq!((&run.visited[..], run.listed()), (&["b".to_owned()][..], vec!["c", "a"]));
    run.hide_text();
    assert_eq!(run.first_rows(), ["Waiting: Codex", "Working: Codex"]);

    let built = run.menus.len();
    (0..300).for_each(|n| run.report(&n.to_string(), State::Failed, ""));
    run.wait(1);
    assert_eq!(
        (run.menus.len(), &run.first_rows()[6..]),
        (built + 1, &["More threads…", "Dismiss all"][..])
    );
    run.handle(Event::Input(Input::Chose(Action::DismissAll)));
    assert_eq!(run.listed(), ["c", "a"]);
}

#[test]
fn the_page_hears_of_each_change_obeys_privacy_and_leads_to_a_cleared_result() {
    let mut run = Run::new();
    run.report("a", State::Review, "Secret");
    run.ask(json!({"command": "dismiss"}));
    assert!(run.ask(json!({"command": "go", "id": "a"})).unwrap().ok);
    assert_eq!(run.visited, ["a"]);
    assert!(!run.ask(json!({"command": "go", "id": "nobody"})).unwrap().ok);

    let revision = run.ask(json!({"command": "overview"})).unwrap().overview.unwrap().revision;
    assert_eq!(run.ask(json!({"command": "overview", "after": revision})), None);
    run.wait(MINUTE);
    assert_eq!(run.replies, []);
    run.hide_text();
    let answer = serde_json::to_string(&run.replies[0]).unwrap();
    assert!(
        answer.contains("result") && !answer.contains("Secret") && !answer.contains("Title"),
        "{answer}"
    );
}
