//! What the `on_event` program is told.

use std::time::Duration;

use deskimp_core::activity::State::{Failed, Idle, Review, Waiting, Working};
use deskimp_core::activity::{Details, Report};
use deskimp_core::app::{Effect, Event};
use deskimp_core::protocol::{Request, StateChange};
use deskimp_core::settings::Settings;

use crate::rig::{Rig, in_terminal, windowless};

fn with_program() -> Settings {
    Settings { on_event: vec!["push".into()], ..Settings::default() }
}

fn changes(rig: &mut Rig) -> Vec<StateChange> {
    rig.take(|effect| match effect {
        Effect::RunOnEvent(change) => Some((**change).clone()),
        _ => None,
    })
}

/// Each change since the last call, as "id previous>state".
fn told(rig: &mut Rig) -> Vec<String> {
    let describe = |StateChange { activity, previous, .. }| {
        format!("{} {}>{}", activity.id, previous.name(), activity.state.name())
    };
    changes(rig).into_iter().map(describe).collect()
}

#[test]
fn each_change_of_state_is_told_once_and_in_order() {
    let mut rig = Rig::new(with_program());
    for (id, state) in [("a", Working), ("a", Working), ("b", Waiting), ("a", Review), ("b", Idle)]
    {
        rig.report(windowless(id, state));
        rig.wait(1);
    }
    rig.request(Request::LastWords { id: "a".into(), message: "All done".into(), subject: None });
    let expected = ["a idle>working", "b idle>waiting", "a working>review", "b waiting>idle"];
    assert_eq!(told(&mut rig), expected);

    rig.report(windowless("a", Review));
    rig.request(Request::Dismiss { id: None });
    assert_eq!(told(&mut rig), ["a review>review", "a review>idle"]);
}

#[test]
fn what_is_old_when_it_arrives_is_not_told_but_its_next_change_is() {
    let mut rig = Rig::new(with_program());
    let aged =
        |id, seconds| Report { age: Duration::from_secs(seconds), ..windowless(id, Waiting) };
    rig.wait(1);
    rig.report(aged("before the start", 2));
    rig.wait(600);
    rig.report(aged("found late", 300));
    rig.report(aged("just now", 2));
    rig.report(windowless("found late", Failed));
    assert_eq!(told(&mut rig), ["just now idle>waiting", "found late waiting>failed"]);
}

#[test]
fn a_change_waits_briefly_to_say_whether_its_thread_is_looked_at() {
    let mut rig = Rig::new(with_program());
    let looked_at =
        |rig: &mut Rig| changes(rig).into_iter().map(|it| it.looked_at).collect::<Vec<_>>();
    rig.report(in_terminal("a", Waiting));
    rig.report(in_terminal("b", Review));
    rig.report(in_terminal("c", Working));
    rig.report(windowless("d", Waiting));
    assert_eq!(looked_at(&mut rig), []);
    rig.answer_focus("a");
    assert_eq!(looked_at(&mut rig), [Some(true), Some(false), None, None]);

    rig.request(Request::Hide);
    rig.report(in_terminal("never checked", Waiting));
    rig.wait(2);
    assert_eq!(looked_at(&mut rig), [None]);
}

#[test]
fn privacy_hides_all_of_a_threads_text() {
    for privacy in [false, true] {
        let mut settings = with_program();
        settings.preferences.privacy = privacy;
        let mut rig = Rig::new(settings);
        let [title, message, prompt] = ["secret"; 3].map(|text| Some(text.to_owned()));
        let details = Box::new(Details { prompt, ..Details::default() });
        rig.report(Report { title, message, details, ..windowless("a", Waiting) });
        rig.report(windowless("a", Idle));
        let count = |change: &StateChange| format!("{change:?}").matches("secret").count();
        let counts: Vec<_> = changes(&mut rig).iter().map(count).collect();
        assert_eq!(counts, if privacy { [0, 0] } else { [3, 1] });
    }
}

#[test]
fn it_is_silent_and_sets_no_timer_until_it_is_set_and_then_tells_only_news() {
    let mut rig = Rig::new(Settings::default());
    rig.request(Request::Hide);
    rig.report(windowless("a", Review));
    rig.wait(1);
    assert_eq!(rig.core.poll_timeout(), rig.core.behavior().activities_change_at());

    let (before, after) = (Box::default(), Box::new(with_program()));
    rig.handle(Event::SettingsEdited { before, after });
    assert_eq!(told(&mut rig), [""; 0]);
    rig.wait(3600);
    assert_eq!((told(&mut rig), rig.core.poll_timeout()), (vec!["a review>idle".into()], None));
}
