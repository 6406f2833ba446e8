//! Sounds, the notification, quiet periods and the tray.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use deskimp_core::activity::window::{FindWindowError, Sighting, SoughtThread};
use deskimp_core::activity::{AgentEvent, Host, Report, State, ThreadId};
use deskimp_core::alerts::{Alert, Notification, SAMPLE_RATE, Sound, TrayStatus};
use deskimp_core::app::{Core, Effect, Event, LoadedPet, RequestId};
use deskimp_core::model::geometry::Rect;
use deskimp_core::model::input::Input;
use deskimp_core::model::location::{ProcessAncestry, SessionLocation};
use deskimp_core::model::menu::Action;
use deskimp_core::pet::choice::LoadReason;
use deskimp_core::protocol::{HandedOver, Request};
use deskimp_core::settings::state::PersistentState;
use deskimp_core::settings::{Change, edit, parse};

use crate::stage::{V2, monitor};

const SCREEN: Rect = Rect::new(0, 0, 2000, 1000);
const MINUTE: u64 = 60_000;
const NOTHING: [&str; 0] = [];

/// A core in virtual time, and all that it has asked for.
struct Alerting {
    core: Core,
    now: Instant,
    time: SystemTime,
    in_front: Option<&'static str>,
    answers_checks: bool,
    alerts: Vec<Alert>,
    notification: Option<Notification>,
    tray: TrayStatus,
    saved: PersistentState,
    visits: Vec<SoughtThread>,
}

impl Alerting {
    fn new(settings: &str) -> Self {
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000);
        Self::start(settings, time, PersistentState::default(), Vec::new())
    }

    fn hidden(settings: &str) -> Self {
        let mut pet = Self::new(settings);
        pet.ask(Request::Hide);
        pet
    }

    fn start(settings: &str, time: SystemTime, saved: PersistentState, old: Vec<Report>) -> Self {
        let now = Instant::now();
        let mut pet = Self {
            core: Core::new(now, parse(settings).unwrap().settings, saved.clone(), None),
            now,
            time,
            in_front: None,
            answers_checks: true,
            alerts: Vec::new(),
            notification: None,
            tray: TrayStatus::default(),
            saved,
            visits: Vec::new(),
        };
        pet.handle(Event::Input(Input::Monitors(vec![monitor(SCREEN, 1.0)])));
        let old = old.into_iter().map(|report| HandedOver { report, pid: None });
        pet.handle(Event::Inherited(old.collect()));
        let (name, frames, reason) = ("pip".into(), Arc::clone(&V2), LoadReason::Configured);
        pet.handle(Event::PetLoaded(LoadedPet { name, frames, reason, request: None }));
        pet
    }

    fn handle(&mut self, event: Event) {
        self.core.handle(self.now, Event::Clock(self.time));
        self.core.handle(self.now, event);
        while let Some(effect) = self.core.poll_effect() {
            match effect {
                Effect::CheckFocus(threads) if self.answers_checks => {
                    let found =
                        threads.iter().filter(|it| Some(&*it.activity.id.key) == self.in_front);
                    let sight = |it: &SoughtThread| Sighting {
                        serial: it.activity.serial,
                        is_in_front: true,
                        can_switch: false,
                    };
                    self.core.handle(self.now, Event::FocusChecked(found.map(sight).collect()));
                }
                Effect::Alert(alert) => {
                    match &alert {
                        Alert::Notify(new) | Alert::Revise(new) => {
                            self.notification = Some(new.clone())
                        }
                        Alert::Withdraw => self.notification = None,
                        Alert::Play(_) => {}
                    }
                    self.alerts.push(alert);
                }
                Effect::SetTrayStatus(status) => self.tray = status,
                Effect::SaveState(state) => self.saved = state,
                Effect::Visit(thread) => self.visits.push(*thread),
                _ => {}
            }
        }
    }

    fn ask(&mut self, request: Request) {
        self.handle(Event::Request(RequestId(0), request));
    }

    fn send(&mut self, report: Report) {
        self.handle(Event::Agent(Host::Local, AgentEvent::Report(report)));
    }

    fn report(&mut self, id: &str, state: State) {
        self.send(report(id, state));
    }

    fn configure(&mut self, settings: &str) {
        let (before, after) = (self.core.settings().clone(), parse(settings).unwrap().settings);
        self.handle(Event::SettingsEdited { before: before.into(), after: after.into() });
    }

    fn look_at(&mut self, id: Option<&'static str>) {
        self.in_front = id;
        self.handle(Event::Input(Input::FocusChanged));
    }

    /// Lets time pass, and names the alerts since the last call.
    fn wait(&mut self, millis: u64) -> Vec<&'static str> {
        let end = self.now + Duration::from_millis(millis);
        while let Some(due) = self.core.poll_timeout().filter(|&due| due <= end) {
            self.move_to(due.max(self.now));
            self.handle(Event::Tick);
            self.handle(Event::TurnEnded);
            assert!(self.core.poll_timeout().is_none_or(|next| next > due), "the core would spin");
        }
        self.move_to(end);
        let name = |alert| match alert {
            Alert::Play(sound) => sound.name(),
            Alert::Notify(_) => "notify",
            Alert::Revise(_) => "revise",
            Alert::Withdraw => "withdraw",
        };
        self.alerts.drain(..).map(name).collect()
    }

    fn move_to(&mut self, now: Instant) {
        (self.time, self.now) = (self.time + (now - self.now), now);
    }

    fn text(&self) -> [&str; 2] {
        let notification = self.notification.as_ref().unwrap();
        [&notification.summary, &notification.body]
    }
}

fn report(id: &str, state: State) -> Report {
    Report {
        id: id.into(),
        agent: "claude".into(),
        state,
        title: Some("Fix the till".into()),
        project: Some("shop".into()),
        message: Some("Run: make".into()),
        location: SessionLocation::Process(ProcessAncestry::default()),
        ..Report::default()
    }
}

#[test]
fn a_wait_in_the_front_terminal_sounds_once_the_user_turns_out_to_have_left() {
    let mut pet = Alerting::new("");
    pet.look_at(Some("a"));
    pet.report("a", State::Waiting);
    assert_eq!(pet.wait(40_000), NOTHING);
    for expected in [&["waiting"][..], &[]] {
        pet.handle(Event::Away(true));
        assert_eq!(pet.wait(MINUTE), expected);
        pet.handle(Event::Away(false));
    }
}

#[test]
fn the_chosen_states_sound_once() {
    for (settings, expected) in [
        ("", &["waiting", "failed"][..]),
        ("sounds = 'review'", &["review"]),
        ("sounds = ['Review', 'waiting']", &["waiting", "review"]),
        ("sounds = 'off'", &[]),
    ] {
        let (mut pet, mut heard) = (Alerting::new(settings), Vec::new());
        for state in [State::Working, State::Waiting, State::Waiting, State::Failed, State::Review]
        {
            pet.report("a", state);
            heard.extend(pet.wait(20_000));
        }
        assert_eq!(heard, expected, "{settings}");
    }
}

#[test]
fn the_list_of_sounds_is_written_as_it_is_read() {
    for sounds in [vec![], Sound::ALL.to_vec()] {
        let text = edit("", &Change::Sounds(sounds.clone())).unwrap();
        assert_eq!(parse(&text).unwrap().settings.alerts.sounds, sounds);
    }
    assert!(parse("sounds = ['working']").unwrap().problems[0].contains("\"done\""));
    for text in ["sounds = ['done']", "sounds = ['review']"] {
        assert_eq!(parse(text).unwrap().settings.alerts.sounds, [Sound::Review]);
    }
}

#[test]
fn a_thread_in_front_makes_no_alert_and_neither_does_a_brief_wait() {
    let mut pet = Alerting::hidden("sounds = ['waiting', 'failed', 'review']");
    pet.look_at(Some("a"));
    for state in [State::Waiting, State::Failed, State::Review] {
        pet.report("a", state);
        assert_eq!(pet.wait(10 * MINUTE), NOTHING);
    }
    pet.report("b", State::Waiting);
    pet.wait(900);
    pet.report("b", State::Working);
    assert_eq!(pet.wait(10 * MINUTE), NOTHING);
}

#[test]
fn an_alert_waits_for_a_slow_check_but_not_for_ever() {
    for (is_answered, expected) in [(true, &[][..]), (false, &["waiting"])] {
        let mut pet = Alerting::new("");
        pet.answers_checks = false;
        pet.report("a", State::Waiting);
        assert_eq!(pet.wait(2500), NOTHING);
        if is_answered {
            let serial = pet.core.behavior().activities().ranked()[0].serial;
            let sighting = Sighting { serial, is_in_front: true, can_switch: false };
            pet.handle(Event::FocusChecked(vec![sighting]));
        }
        assert_eq!(pet.wait(500), expected);
    }
}

#[test]
fn a_burst_makes_one_alert_and_the_next_burst_makes_its_own() {
    let mut pet = Alerting::hidden("");
    for round in ["a", "b"] {
        let mut alerts = Vec::new();
        for (index, state) in [State::Failed, State::Waiting].repeat(4).into_iter().enumerate() {
            pet.report(&format!("{round}{index}"), state);
            alerts.extend(pet.wait(400));
        }
        alerts.extend(pet.wait(2000));
        alerts.retain(|alert| *alert != "revise");
        assert_eq!(alerts, ["waiting", "notify"]);
    }
    assert_eq!(pet.text(), ["Claude Code is waiting", "Also 7 waiting, 8 failed"]);
}

#[test]
fn a_silent_finish_does_not_use_up_a_bursts_sound_and_no_burst_is_endless() {
    let mut pet = Alerting::new("");
    pet.report("done", State::Review);
    assert_eq!(pet.wait(1500), NOTHING);
    let mut heard = Vec::new();
    for index in 0..25 {
        pet.report(&index.to_string(), State::Waiting);
        heard.extend(pet.wait(1000).iter().map(|_| index));
    }
    assert_eq!(heard, [0, 9, 19]);
}

#[test]
fn a_wait_gets_one_reminder_at_five_minutes_even_while_hidden() {
    let mut pet = Alerting::hidden("");
    pet.report("a", State::Waiting);
    assert_eq!(pet.wait(5 * MINUTE - 1), ["waiting", "notify"]);
    assert_eq!(pet.wait(1), ["waiting", "notify"]);
    assert_eq!((pet.wait(60 * MINUTE), pet.core.poll_timeout()), (vec![], None));
}

#[test]
fn a_reminder_notices_an_unannounced_switch_away_from_the_thread() {
    let mut pet = Alerting::hidden("");
    pet.look_at(Some("a"));
    pet.report("a", State::Waiting);
    assert_eq!(pet.wait(MINUTE), NOTHING);
    pet.in_front = None;
    assert_eq!(pet.wait(4 * MINUTE), ["waiting", "notify"]);
}

#[test]
fn old_reports_make_no_sound() {
    let old = vec![report("handed over", State::Failed)];
    let mut pet = Alerting::start("", SystemTime::UNIX_EPOCH, PersistentState::default(), old);
    let aged =
        |id, state, seconds| Report { age: Duration::from_secs(seconds), ..report(id, state) };
    pet.send(aged("from just before the start", State::Failed, 1));
    assert_eq!(pet.wait(10 * MINUTE), NOTHING);
    pet.send(aged("past its reminder", State::Waiting, 400));
    pet.send(aged("late", State::Waiting, 120));
    assert_eq!(pet.wait(3 * MINUTE - 1), NOTHING);
    assert_eq!(pet.wait(1), ["waiting"]);
    pet.wait(MINUTE);
    pet.send(aged("a little late", State::Failed, 3));
    assert_eq!(pet.wait(MINUTE), ["failed"]);
}

#[test]
fn there_is_a_notification_only_while_the_pet_is_out_of_sight() {
    for (leave, come_back) in [
        (Input::Chose(Action::Toggle), Input::Reopened),
        (Input::Minimized(true), Input::Minimized(false)),
        (Input::FullScreen(vec![SCREEN]), Input::FullScreen(vec![])),
    ] {
        let mut pet = Alerting::new("");
        pet.report("seen", State::Review);
        assert_eq!(pet.wait(5000), NOTHING);
        pet.handle(Event::Input(leave));
        assert_eq!(pet.wait(5000), NOTHING);
        pet.report("a", State::Review);
        assert_eq!(pet.wait(5000), ["notify"]);
        assert_eq!(pet.text(), ["Claude Code is done", "Click to go there"]);
        pet.handle(Event::Input(come_back));
        assert_eq!(pet.wait(5000), ["withdraw"]);
    }
    let mut pet = Alerting::hidden("notifications = false");
    pet.report("a", State::Waiting);
    assert_eq!(pet.wait(5000), ["waiting"]);
}

#[test]
fn the_notification_follows_its_threads_as_they_move_on_are_seen_or_expire() {
    let mut pet = Alerting::hidden("sounds = false");
    for (id, state) in [("a", State::Waiting), ("b", State::Failed), ("c", State::Review)] {
        pet.report(id, state);
    }
    assert_eq!(pet.wait(1000), ["notify"]);
    assert_eq!(pet.text(), ["Claude Code is waiting", "Also 1 failed, 1 done"]);
    pet.report("a", State::Working);
    assert_eq!(pet.text(), ["Claude Code failed", "Also 1 done"]);
    pet.look_at(Some("b"));
    assert_eq!(pet.wait(59 * MINUTE), ["revise", "revise"]);
    assert_eq!(pet.tray.summary(), "deskimp: 1 done, 1 working");
    assert_eq!(pet.wait(MINUTE), ["withdraw"]);
    assert_eq!((pet.tray.state, pet.core.poll_timeout()), (State::Working, None));
}

#[test]
fn thread_text_is_opt_in_and_privacy_takes_it_back() {
    let mut pet = Alerting::hidden("notification_text = true");
    pet.report("a", State::Waiting);
    pet.wait(1000);
    assert_eq!(pet.text()[1], "Fix the till · shop\nRun: make");
    assert_eq!(pet.tray.detail.as_deref(), Some("Claude Code is waiting: Fix the till"));
    pet.configure("notification_text = true\nprivacy = true");
    assert_eq!(pet.text()[1], "Click to go there");
    assert_eq!(pet.tray.detail.as_deref(), Some("Claude Code is waiting"));
}

#[test]
fn a_click_leads_to_the_thread_and_the_next_one_is_offered() {
    let mut pet = Alerting::hidden("sounds = false");
    pet.report("a", State::Failed);
    pet.report("b", State::Review);
    pet.wait(1000);
    for (id, result, then) in
        [("a", Ok(()), "notify"), ("b", Err(FindWindowError::Unknown), "withdraw")]
    {
        pet.handle(Event::NotificationClicked(pet.notification.clone().unwrap().thread));
        let activity = pet.visits.pop().unwrap().activity;
        assert_eq!(activity.id.key, id);
        let has_failed = result.is_err();
        pet.handle(Event::Visited(activity.into(), result));
        assert_eq!(pet.wait(1000), [then]);
        assert_eq!(pet.core.behavior().is_visible(), has_failed);
        assert_eq!(
            pet.core.behavior().activities().get(&ThreadId::local(id)).is_some(),
            has_failed
        );
    }
}

#[test]
fn a_click_for_a_thread_with_no_window_shows_its_card() {
    let mut pet = Alerting::hidden("");
    pet.send(Report { location: SessionLocation::Unknown, ..report("a", State::Failed) });
    pet.wait(1000);
    pet.handle(Event::NotificationClicked(ThreadId::local("a")));
    assert!(pet.core.behavior().is_visible() && pet.notification.is_none());
    assert_eq!(pet.tray.state, State::Failed);
}

#[test]
fn quiet_silences_everything_until_the_clock_says_that_it_is_over() {
    let mut pet = Alerting::hidden("");
    pet.report("a", State::Waiting);
    pet.wait(1000);
    pet.ask(Request::Quiet { seconds: 3600 });
    pet.report("b", State::Failed);
    assert_eq!(pet.wait(30 * MINUTE), ["withdraw"]);
    assert_eq!(pet.tray.summary(), "deskimp (quiet): 1 waiting, 1 failed");

    let mut restarted = Alerting::start("", pet.time, pet.saved.clone(), Vec::new());
    restarted.report("a", State::Failed);
    assert_eq!(restarted.wait(30 * MINUTE - 1), NOTHING);
    assert!(restarted.tray.is_quiet);
    restarted.wait(1);
    assert!(!restarted.tray.is_quiet && restarted.saved.quiet_until.is_none());

    // The machine sleeps.
    pet.time += Duration::from_secs(1800);
    pet.report("c", State::Failed);
    assert_eq!(pet.wait(1000), ["failed", "notify"]);
}

#[test]
fn the_menu_starts_and_ends_quiet_and_an_absurd_length_is_refused() {
    let mut pet = Alerting::new("");
    for (seconds, expected) in [(60, &[][..]), (0, &["failed"])] {
        pet.handle(Event::Input(Input::Chose(Action::SetQuiet(Duration::from_secs(seconds)))));
        pet.report("a", State::Failed);
        assert_eq!(pet.wait(5000), expected);
    }
    pet.ask(Request::Quiet { seconds: u64::MAX });
    assert!(!pet.tray.is_quiet);
}

#[test]
fn each_sound_is_short_modest_and_without_clicks() {
    for sound in Sound::ALL {
        let samples: Vec<i32> = sound.samples().into_iter().map(i32::from).collect();
        let loudest = |part: &[i32]| part.iter().map(|sample| sample.abs()).max().unwrap();
        let millisecond = SAMPLE_RATE as usize / 1000;
        assert!(samples.len() < 1000 * millisecond);
        assert!((4000..8192).contains(&loudest(&samples)));
        let start = samples.iter().position(|&sample| sample != 0).unwrap();
        assert!(loudest(&samples[start..start + millisecond]) < 200, "{sound:?} starts hard");
        assert!(loudest(&samples[samples.len() - 5 * millisecond..]) <= 1, "{sound:?} is cut off");
        // A click would bend the wave more sharply than any of its notes does.
        let bends: Vec<_> = samples.windows(3).map(|it| it[0] - 2 * it[1] + it[2]).collect();
        assert!(loudest(&bends) < 250, "{sound:?}: {}", loudest(&bends));
        assert_eq!(sound.wav().len(), 44 + 2 * samples.len());
    }
}
