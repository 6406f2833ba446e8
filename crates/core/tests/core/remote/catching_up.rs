//! What happened while a link was down is delivered once, whatever the far clock does.

use std::time::Duration;

use deskimp_core::remote::MAX_THREADS;
use serde_json::json;

use super::{HOUR, Linked, NOTHING, SECOND, START};

#[test]
fn a_missed_finish_is_news_once_and_keeps_its_age_though_the_clocks_are_hours_apart() {
    for there in [START, START - 9 * HOUR, START + 9 * HOUR] {
        let mut pet = Linked { there, ..Linked::unconnected() };
        assert_eq!(pet.connect(), None);
        pet.catch_up();
        pet.report("a", "working");
        pet.cut();
        pet.wait(600 * SECOND);
        let finished = pet.there - 120 * SECOND;
        for _ in 0..3 {
            assert_eq!(pet.connect(), Some(there - 3 * SECOND));
            pet.report_from(finished, "a", "review");
            pet.cut();
        }
        let since = pet.rig.core.behavior().activities().ranked()[0].since;
        assert_eq!(pet.rig.now - since, Duration::from_secs(120));
        let told = ["a@box idle>working", "a@box working>unreachable", "a@box unreachable>review"];
        assert_eq!((pet.changes(), pet.sounds()), (told.map(String::from).to_vec(), 1));

        pet.rig.request(json!({"command": "dismiss"}));
        pet.connect();
        pet.report_from(finished, "a", "review");
        pet.catch_up();
        assert_eq!(pet.listed(), NOTHING);
    }
}

#[test]
fn a_quick_second_turn_is_not_taken_for_the_first() {
    let mut pet = Linked::new();
    pet.report("a", "review");
    pet.report("a", "working");
    pet.cut();
    pet.wait(SECOND);
    pet.connect();
    pet.report("a", "review");
    pet.catch_up();
    assert_eq!(pet.listed(), ["a@box review"]);
}

#[test]
fn a_first_connection_that_is_cut_before_it_catches_up_loses_no_finish() {
    let mut pet = Linked::unconnected();
    pet.connect();
    pet.report("a", "working");
    pet.cut();
    pet.wait(60 * SECOND);
    assert_eq!(pet.connect(), Some(START - 3 * SECOND));
}

#[test]
fn a_far_clock_that_is_set_loses_no_finish_and_repeats_none() {
    for stepped in [START - 2 * HOUR, START + 2 * HOUR] {
        let mut pet = Linked::new();
        pet.report("seen", "review");
        pet.rig.request(json!({"command": "dismiss"}));
        pet.report("a", "working");
        pet.cut();
        pet.there = stepped;
        for _ in 0..2 {
            pet.wait(60 * SECOND);
            assert!(pet.connect().unwrap() < stepped);
            pet.report_from(START, "seen", "review");
            pet.report_from(stepped + 30 * SECOND, "a", "review");
            assert_eq!(pet.listed(), ["a@box review"]);
            pet.cut();
        }
    }
}

#[test]
fn a_wait_sounds_again_only_if_it_is_another() {
    let mut pet = Linked::new();
    pet.report("a", "waiting");
    assert_eq!(pet.sounds(), 1);
    for (began, sounds) in [(START, 0), (START + 90 * SECOND, 1)] {
        pet.cut();
        pet.wait(60 * SECOND);
        pet.connect();
        pet.report_from(began, "a", "waiting");
        pet.catch_up();
        assert_eq!(pet.sounds(), sounds);
    }
}

#[test]
fn what_is_old_at_the_first_connection_makes_no_sound() {
    let mut pet = Linked::unconnected();
    pet.connect();
    pet.report_from(START - HOUR, "a", "waiting");
    assert_eq!((pet.sounds(), pet.changes()), (0, vec![]));
}

#[test]
fn threads_that_ended_unheard_go_and_take_no_room_from_results() {
    let mut pet = Linked::new();
    (0..MAX_THREADS).for_each(|index| pet.report(&index.to_string(), "working"));
    pet.cut();
    pet.connect();
    pet.catch_up();
    pet.report("a", "review");
    pet.report("b", "review");
    assert_eq!(pet.listed(), ["b@box review", "a@box review"]);
}

#[test]
fn a_link_that_was_down_from_the_start_looks_back_to_then() {
    let mut pet = super::Linked::unconnected();
    pet.there += super::HOUR;
    let down_since = pet.there;
    pet.cut();
    pet.wait(600 * super::SECOND);
    assert_eq!(pet.connect(), Some(down_since - 3 * super::SECOND));
}
