//! When the core asks about the focus and about titles, and what it makes of the answers.

use std::time::{Duration, Instant};

use deskimp_core::activity::window::{Sighting, SoughtThread};
use deskimp_core::activity::{AgentEvent, Host, Report, State, ThreadId};
use deskimp_core::app::{Core, Effect, Event};
use deskimp_core::model::geometry::Rect;
use deskimp_core::model::hotkey::HotkeyAction;
use deskimp_core::model::input::Input;
use deskimp_core::model::location::{ProcessAncestry, SessionLocation};
use deskimp_core::settings::Settings;
use deskimp_core::settings::state::PersistentState;

use crate::stage::monitor;

/// A core whose checks are answered at once.
struct Checked {
    core: Core,
    now: Instant,
    /// The threads in the focused window: whether each is in front, and whether that can switch.
    focused: Vec<(&'static str, bool, bool)>,
    /// The threads whose titles can be read, and whether each asks.
    titles: Vec<(&'static str, bool)>,
    /// The threads of each check so far.
    asked: Vec<Vec<SoughtThread>>,
}

impl Checked {
    fn new() -> Self {
        let now = Instant::now();
        let core = Core::new(now, Settings::default(), PersistentState::default(), None);
        let mut checked = Self { core, now, focused: vec![], titles: vec![], asked: vec![] };
        checked.input(Input::Monitors(vec![monitor(Rect::new(0, 0, 2000, 1000), 1.0)]));
        checked
    }

    fn handle(&mut self, event: Event) {
        self.core.handle(self.now, event);
        while let Some(effect) = self.core.poll_effect() {
            let (answer, threads) = match effect {
                Effect::CheckFocus(threads) => {
                    let sight = |SoughtThread { activity, .. }: &SoughtThread| {
                        let &(_, is_in_front, can_switch) =
                            self.focused.iter().find(|it| it.0 == activity.id.key)?;
                        Some(Sighting { serial: activity.serial, is_in_front, can_switch })
                    };
                    (Event::FocusChecked(threads.iter().filter_map(sight).collect()), threads)
                }
                Effect::CheckTitles(threads) => {
                    let titles = self.titles.iter().map(|&(id, asks)| (ThreadId::local(id), asks));
                    (Event::TitlesChecked(titles.collect()), threads)
                }
                _ => continue,
            };
            self.asked.push(threads);
            self.core.handle(self.now, answer);
        }
    }

    fn input(&mut self, input: Input) {
        self.handle(Event::Input(input));
    }

    fn send(&mut self, report: Report) {
        self.handle(Event::Agent(Host::Local, AgentEvent::Report(report)));
    }

    /// Lets time pass, and returns how many threads each check since the last call was about.
    fn wait(&mut self, millis: u64) -> Vec<usize> {
        let end = self.now + Duration::from_millis(millis);
        while let Some(due) = self.core.poll_timeout().filter(|&due| due <= end) {
            self.now = self.now.max(due);
            self.handle(Event::Tick);
            self.handle(Event::TurnEnded);
            assert!(self.core.poll_timeout().is_none_or(|next| next > due), "the core would spin");
        }
        self.now = end;
        self.asked.drain(..).map(|threads| threads.len()).collect()
    }

    fn state(&self, id: &str) -> State {
        let activity = self.core.behavior().activities().get(&ThreadId::local(id));
        activity.map_or(State::Idle, |activity| activity.state)
    }
}

fn report(id: &str, state: State) -> Report {
    let location = SessionLocation::Process(ProcessAncestry::default());
    Report { id: id.into(), state, location, ..Report::default() }
}

fn open_call(id: &str) -> Report {
    Report { may_await_approval: true, ..report(id, State::Working) }
}

#[test]
fn a_switch_to_its_pane_clears_a_card_and_only_its_own_window_is_watched() {
    let mut checked = Checked::new();
    (0..200).for_each(|n| checked.send(report(&n.to_string(), State::Review)));
    assert_eq!(checked.wait(10_000), [1; 200]);

    checked.focused = vec![("7", false, true)];
    checked.input(Input::FocusChanged);
    assert_eq!((checked.wait(2000), checked.state("7")), (vec![200, 1, 1], State::Review));
    checked.focused = vec![("7", true, true)];
    assert_eq!((checked.wait(10_000), checked.state("7")), (vec![1], State::Idle));
}

#[test]
fn a_failure_in_front_stays_until_the_user_comes_back_to_it() {
    let mut checked = Checked::new();
    checked.focused = vec![("a", true, true)];
    checked.send(report("a", State::Failed));
    for (is_in_front, state) in [(true, State::Failed), (false, State::Failed), (true, State::Idle)]
    {
        checked.focused = vec![("a", is_in_front, true)];
        checked.wait(5000);
        assert_eq!(checked.state("a"), state);
    }
}

#[test]
fn the_focus_is_not_watched_while_hidden_or_once_the_focus_has_left() {
    let mut checked = Checked::new();
    checked.focused = vec![("a", false, true)];
    checked.send(report("a", State::Review));
    checked.input(Input::Hotkey(HotkeyAction::Toggle));
    assert_eq!(checked.wait(10_000), [1]);
    assert_eq!(checked.core.poll_timeout(), checked.core.behavior().activities_change_at());

    checked.input(Input::Hotkey(HotkeyAction::Toggle));
    assert_eq!(checked.wait(1000), [1, 1]);
    checked.focused.clear();
    assert_eq!(checked.wait(10_000), [1]);
}

#[test]
fn a_title_turns_an_open_call_into_waiting_and_back() {
    let mut checked = Checked::new();
    // `status` must be right while the pet is hidden too.
    checked.input(Input::Hotkey(HotkeyAction::Toggle));
    checked.send(open_call("a"));
    checked.wait(100);
    checked.send(report("a", State::Working));
    assert_eq!(checked.wait(10_000), [0; 0], "a short call costs no check");

    checked.send(open_call("a"));
    for (titles, expected) in [
        (vec![("a", false)], State::Working),
        (vec![("a", true)], State::Waiting),
        // Its tab has gone behind another.
        (vec![], State::Waiting),
        (vec![("a", false)], State::Working),
        (vec![("a", true)], State::Waiting),
    ] {
        checked.titles = titles;
        // A wait that begins is checked for the focus too.
        let begins = expected == State::Waiting && checked.state("a") != expected;
        let checks = vec![1; 1 + usize::from(begins)];
        assert_eq!((checked.wait(1000), checked.state("a")), (checks, expected));
    }
    checked.send(open_call("a"));
    assert_eq!(checked.state("a"), State::Waiting);

    checked.send(report("a", State::Working));
    checked.handle(Event::TitlesChecked(vec![(ThreadId::local("a"), true)]));
    assert_eq!((checked.wait(10_000), checked.state("a")), (vec![], State::Working));
}

#[test]
fn a_name_is_in_doubt_once_another_terminals_thread_has_had_it() {
    let mut checked = Checked::new();
    for (id, terminal, has_namesake) in [("a", 10, false), ("b", 10, false), ("c", 20, true)] {
        let ancestry = ProcessAncestry { terminal: Some(terminal), ..Default::default() };
        let (title, location) = (Some("Fix".into()), SessionLocation::Process(ancestry));
        checked.send(Report { title, location, ..report(id, State::Review) });
        assert_eq!(checked.asked.pop().unwrap()[0].has_namesake, has_namesake, "{id}");
        checked.send(report(id, State::Idle));
    }
}

#[test]
fn a_title_that_cannot_be_read_is_soon_tried_less_often() {
    let mut checked = Checked::new();
    checked.send(open_call("a"));
    checked.wait(20_000);
    assert_eq!(checked.wait(10_000).len(), 2);
}
