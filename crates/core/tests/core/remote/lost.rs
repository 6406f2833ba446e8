//! How a remote's threads show, and what becomes of them when it is lost, changed or removed.

use std::time::{Duration, Instant, SystemTime};

use deskimp_core::activity::State;
use deskimp_core::activity::kept::{KeptChange, KeptThread};
use deskimp_core::alerts::{Alert, TrayStatus};
use deskimp_core::app::{Effect, Event};
use deskimp_core::behavior::menu::thread_items;
use deskimp_core::remote::{Backoff, LinkEvent, Remote, Throttle};
use serde_json::json;

use super::{HOUR, Linked, NOTHING, SECOND, remote};

#[test]
fn a_thread_names_its_host_on_its_card_in_the_status_the_menu_and_a_notification() {
    let mut pet = Linked::new();
    pet.report("a", "waiting");
    assert_eq!(pet.card("a").1.origin, "box:shop");
    assert_eq!(pet.rig.core.status(pet.rig.now).activities[0].host.as_deref(), Some("box"));
    let items = thread_items(pet.rig.core.behavior().activities(), false);
    assert_eq!(items[0].label, "Waiting: Fix it · box:shop");
    pet.rig.request(json!({"command": "hide"}));
    pet.wait(5 * SECOND);
    let summaries = pet.take(|effect| match effect {
        Effect::Alert(Alert::Notify(notification)) => Some(notification.summary.clone()),
        _ => None,
    });
    assert_eq!(summaries, ["Codex on box is waiting"]);
}

#[test]
fn a_lost_host_has_no_buttons_and_nothing_at_work_or_newly_finished() {
    let mut pet = Linked::new();
    pet.report("busy", "working");
    pet.ask("asks", "ls");
    pet.steer("done");
    pet.report("done", "review");
    assert_eq!([pet.buttons("asks"), pet.buttons("done")].concat(), ["allow", "deny", "reply"]);
    assert!(pet.sources()[0].ok);
    pet.sounds();

    pet.cut();
    assert_eq!(pet.listed(), ["done@box review", "asks@box unreachable", "busy@box unreachable"]);
    for key in ["asks", "done"] {
        assert_eq!((&*pet.words(key)[0], pet.buttons(key)), ("box can’t be reached", vec![]));
    }
    let source = &pet.sources()[0];
    assert_eq!((source.topic.name(), source.ok), ("box", false));
    assert_eq!((&*source.detail, pet.sounds()), ("can’t be reached: it was cut", 0));
}

#[test]
fn unreachable_threads_are_counted_listed_and_not_acted_out() {
    let mut pet = Linked::new();
    pet.report("a", "working");
    pet.cut();
    let behavior = pet.rig.core.behavior();
    let tray = TrayStatus::of(behavior.activities(), false, false);
    assert_eq!((&*tray.summary(), tray.detail), ("deskimp: 1 unreachable", None));
    assert!(behavior.layout().badge.is_some() && behavior.layout().cards.is_empty());
    assert_eq!(pet.rig.core.status(pet.rig.now).state, State::Idle);
    pet.rig.request(json!({"command": "overview"}));
    let entries = pet.take(|effect| match effect {
        Effect::Reply(_, response) => Some(response.overview.clone()?.entries),
        _ => None,
    });
    let KeptThread { id, host, state, .. } = &entries[0][0].thread;
    assert_eq!((&**id, host.as_deref(), *state), ("a@box", Some("box"), State::Unreachable));
}

#[test]
fn an_unreachable_thread_can_be_dismissed_or_expires_and_comes_back_with_its_link() {
    let ways: [fn(&mut Linked); 3] = [
        |pet| pet.rig.request(json!({"command": "dismiss", "id": "a@box"})),
        |pet| pet.rig.request(json!({"command": "dismiss"})),
        |pet| pet.wait(2 * HOUR),
    ];
    for clear in ways {
        let mut pet = Linked::new();
        pet.report("a", "waiting");
        pet.cut();
        clear(&mut pet);
        assert_eq!(pet.listed(), NOTHING);
        pet.connect();
        pet.report_from(super::START, "a", "waiting");
        assert_eq!((pet.listed(), pet.words("a")), (vec!["a@box waiting".into()], vec![]));
    }
}

#[test]
fn on_event_hears_of_the_loss_and_the_return_of_old_work() {
    let mut pet = Linked::new();
    pet.report("a", "working");
    pet.wait(HOUR);
    pet.changes();
    pet.cut();
    pet.cut();
    pet.connect();
    pet.report_from(super::START, "a", "working");
    assert_eq!(pet.changes(), ["a@box working>unreachable", "a@box unreachable>working"]);
}

#[test]
fn a_reply_that_is_typed_after_the_loss_is_refused_and_says_why() {
    let mut pet = Linked::new();
    pet.steer("a");
    pet.report("a", "review");
    pet.press("a", "reply");
    let prompts = pet.take(|it| if let Effect::OpenReply(id, _) = it { Some(*id) } else { None });
    pet.cut();
    pet.rig.handle(Event::Typed(prompts[0], "Go on".into()));
    let refusals = pet.take(|effect| match effect {
        Effect::ReplyOutcome(_, outcome) => outcome.clone().err(),
        _ => None,
    });
    assert!(refusals[0].contains("can’t be reached") && pet.rig.told().is_empty());
}

#[test]
fn the_queued_events_of_a_changed_or_removed_remote_are_dropped() {
    let changed = Remote { command: vec!["other".into()], ..remote("box") };
    for edits in [vec![vec![changed.clone()]], vec![vec![], vec![changed], vec![remote("box")]]] {
        let mut pet = Linked::new();
        pet.report("a", "review");
        let old_links = edits.iter().flatten().count();
        edits.into_iter().for_each(|remotes| pet.set_remotes(remotes));
        for _ in 0..old_links {
            pet.report("old", "working");
            pet.link(LinkEvent::Ended);
        }
        assert_eq!((pet.listed(), &*pet.sources()[0].detail), (vec![], "connecting"));
        pet.report("new", "working");
        assert_eq!(pet.listed(), ["new@box working"]);
    }
}

#[test]
fn a_result_outlasts_the_pet_while_its_remote_is_followed() {
    let mut pet = Linked::new();
    pet.report("a@b", "review");
    pet.report("asks", "waiting");
    let changes = pet.take(|it| if let Effect::Keep(all) = it { Some(all.clone()) } else { None });
    let saved = |change| match change {
        KeptChange::Put(_, thread) => serde_json::from_value(json!(*thread)).ok(),
        _ => None,
    };
    let kept: Vec<KeptThread> = changes.concat().into_iter().filter_map(saved).collect();
    for (name, listed) in [("box", vec!["a@b@box review"]), ("web", vec![])] {
        let mut pet = Linked::unconnected();
        pet.set_remotes(vec![remote(name)]);
        pet.rig.handle(Event::Restored(kept.clone()));
        assert_eq!(pet.listed(), listed);
    }
}

#[test]
fn links_try_again_after_sleep() {
    let mut pet = Linked::new();
    let mut reconnects_at = |seconds| {
        pet.rig.handle(Event::Clock(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)));
        pet.take(|effect| matches!(effect, Effect::Reconnect).then_some(())).len()
    };
    reconnects_at(1_800_000_000);
    assert_eq!([1_800_000_001, 1_800_003_600].map(reconnects_at), [0, 1]);
}

#[test]
fn pauses_double_from_a_second_to_a_minute_and_start_again_after_a_steady_connection() {
    let mut backoff = Backoff::default();
    let pauses = [0, 0, 1, 0, 0, 0, 0, 0, 600, 0]
        .map(|connected| backoff.pause_after(Duration::from_secs(connected)).as_secs());
    assert_eq!(pauses, [1, 2, 4, 8, 16, 32, 60, 60, 1, 2]);
}

#[test]
fn a_flood_is_slowed_to_500_lines_or_2_mb_a_second() {
    for (lines, bytes) in [(6000, 0), (48, 500_000)] {
        let start = Instant::now();
        let (mut throttle, mut now) = (Throttle::new(start), start);
        assert_eq!(throttle.pause_after(now, bytes), Duration::ZERO);
        (1..lines).for_each(|_| now += throttle.pause_after(now, bytes));
        assert_eq!((now - start).as_secs(), 10);
    }
}
