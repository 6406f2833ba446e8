//! Which cards show, where, what a click on one does, and when finished work clears.

use deskimp_core::activity::card::{Card, CardContent};
use deskimp_core::activity::window::FindWindowError;
use deskimp_core::activity::{Activity, FocusObservation, Report, State};
use deskimp_core::behavior::{BehaviorEffect, tips};
use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::model::location::{ProcessAncestry, SessionLocation};
use deskimp_core::model::menu::Resize;
use deskimp_core::model::preferences::Preferences;

use crate::stage::{Stage, monitor};

fn report(stage: &mut Stage, id: &str, state: State) {
    let report = Report {
        id: id.into(),
        agent: "claude".into(),
        state,
        title: Some(format!("Title of {id}")),
        project: Some("shop".into()),
        message: (state != State::Working).then(|| "Run make?".into()),
        location: SessionLocation::Process(ProcessAncestry::default()),
        ..Report::default()
    };
    let now = stage.now;
    stage.behavior.report(now, deskimp_core::activity::Host::Local, report);
}

pub fn cards(stage: &Stage) -> Vec<String> {
    let name = |(_, card): &(Rect, Card)| match card {
        Card::Thread(face) => face.id.as_ref().map_or("advice".into(), ToString::to_string),
        Card::More(count) => format!("+{count}"),
    };
    stage.behavior.layout().cards.iter().map(name).collect()
}

pub fn first_card(stage: &Stage) -> (Rect, CardContent) {
    let (rect, Card::Thread(face)) = stage.behavior.layout().cards[0].clone() else {
        panic!("no thread's card")
    };
    (rect, face)
}

pub fn counts(stage: &Stage) -> Vec<(State, usize)> {
    stage.behavior.layout().badge.iter().flat_map(|badge| badge.counts.clone()).collect()
}

pub fn click(stage: &mut Stage, point: Point) {
    stage.press(point);
    stage.release(point);
}

fn listed(stage: &Stage) -> Vec<&str> {
    stage.behavior.activities().ranked().iter().map(|activity| activity.id.key.as_str()).collect()
}

#[test]
fn working_threads_are_a_count_until_hovered_and_the_rest_collapse_past_three() {
    let mut stage = Stage::new();
    stage.behavior.move_to(stage.now, None);
    report(&mut stage, "w1", State::Working);
    report(&mut stage, "w2", State::Working);
    assert_eq!((cards(&stage).len(), counts(&stage)), (0, vec![(State::Working, 2)]));

    for (id, state) in [
        ("r1", State::Review),
        ("r2", State::Review),
        ("f", State::Failed),
        ("ask", State::Waiting),
    ] {
        report(&mut stage, id, state);
    }
    assert_eq!(cards(&stage), ["ask", "f", "r2", "+1"]);

    let everything = ["ask", "f", "r2", "r1", "w2", "w1"];
    stage.point(stage.rect().center());
    assert_eq!(cards(&stage), everything);
    stage.point(stage.rect().origin() - Point::new(0, 3));
    assert_eq!(cards(&stage), everything, "they closed in the gap between the pet and the badge");
    stage.point(Point::new(0, 0));
    assert_eq!(cards(&stage).len(), 4);

    stage.wait(30_000);
    assert_eq!(cards(&stage), ["ask"]);
    assert_eq!(counts(&stage), [(State::Failed, 1), (State::Review, 2), (State::Working, 2)]);
}

#[test]
fn a_card_says_who_what_and_how_long_unless_that_is_private() {
    let mut stage = Stage::new();
    report(&mut stage, "a", State::Waiting);
    let words = |stage: &Stage| {
        let CardContent { title, origin, elapsed, .. } = first_card(stage).1;
        [title, origin, elapsed, stage.card_rows(0).concat()]
    };
    assert_eq!(words(&stage), ["Title of a", "Claude Code · shop", "now", "Run make?"]);
    stage.point(stage.rect().center());
    stage.wait(7000);
    assert_eq!(words(&stage)[2], "7s");

    stage
        .behavior
        .set_preferences(stage.now, Preferences { privacy: true, ..Preferences::default() });
    stage.wait(3_660_000);
    assert_eq!(words(&stage), ["shop", "Claude Code", "1h 1m", ""]);
}

#[test]
fn cards_stay_on_screen_and_off_the_pet_in_every_corner_without_moving_it() {
    for (screen, scale, width) in [
        ((1366, 768), 1.0, 112),
        ((1366, 768), 1.0, 576),
        ((1920, 1080), 1.75, 48),
        ((800, 400), 1.0, 112),
    ] {
        let screen = Rect::new(-100, 50, screen.0, screen.1);
        for (x, y) in [(-9999, -9999), (9999, -9999), (-9999, 9999), (9999, 9999), (300, 200)] {
            let mut stage = Stage::new();
            stage.behavior.set_monitors(stage.now, vec![monitor(screen, scale)]);
            stage.behavior.resize(stage.now, Resize::To(width));
            stage.behavior.move_to(stage.now, Some(Point::new(x, y)));
            let pet = stage.rect();
            (0..30).for_each(|n| {
                report(
                    &mut stage,
                    &n.to_string(),
                    if n < 2 { State::Working } else { State::Waiting },
                )
            });
            stage.point(pet.center());

            let layout = stage.behavior.layout();
            let mut parts = vec![pet, layout.badge.as_ref().unwrap().bounds];
            parts.extend(layout.cards.iter().map(|&(rect, _)| rect));
            for (index, part) in parts.iter().enumerate() {
                assert_eq!(part.intersection(screen), Some(*part));
                assert!(
                    parts[..index].iter().all(|other| other.intersection(*part).is_none()),
                    "{parts:?}"
                );
            }
            let shown = layout.cards.len() - 1;
            assert_eq!((stage.rect(), &layout.cards[shown].1), (pet, &Card::More(30 - shown)));
        }
    }
}

/// Clicks, and returns the activity that the click asks to go to.
fn visited(stage: &mut Stage, point: Point) -> Option<Activity> {
    click(stage, point);
    stage.effects().into_iter().find_map(|effect| match effect {
        BehaviorEffect::Visit(thread) => Some(thread.activity),
        _ => None,
    })
}

#[test]
fn a_click_clears_only_finished_work_and_only_once_it_has_led_there() {
    let mut stage = Stage::new();
    report(&mut stage, "done", State::Review);
    report(&mut stage, "ask", State::Waiting);
    let (pet, second) = (stage.rect().center(), stage.behavior.layout().cards[1].0.center());
    let ask = visited(&mut stage, pet).unwrap();
    stage.behavior.handle_visit(stage.now, &ask, Ok(()));
    assert_eq!((ask.id.key.as_str(), listed(&stage)), ("ask", vec!["ask", "done"]));
    let done = visited(&mut stage, second).unwrap();
    report(&mut stage, "ask", State::Idle);

    stage.behavior.handle_visit(stage.now, &done, Err(FindWindowError::Closed));
    assert_eq!(stage.card_rows(0), ["Its terminal has closed", "Run make?"]);
    stage.wait(4000);
    assert_eq!(stage.card_rows(0), ["Run make?"]);
    stage.behavior.handle_visit(stage.now, &done, Ok(()));
    assert!(listed(&stage).is_empty());

    report(&mut stage, "done", State::Review);
    stage.behavior.handle_visit(stage.now, &done, Ok(()));
    assert_eq!(listed(&stage), ["done"], "an answer about an earlier finish cleared it");
}

#[test]
fn a_click_clears_finished_work_that_has_no_place_and_explains_other_work() {
    let mut stage = Stage::new();
    let pet = stage.rect().center();
    stage.report("script", State::Failed);
    assert_eq!((visited(&mut stage, pet), listed(&stage).len(), cards(&stage).len()), (None, 0, 0));

    stage.wait(1000);
    ["other", "script"].into_iter().for_each(|id| stage.report(id, State::Working));
    assert_eq!(visited(&mut stage, pet), None);
    stage.point(Point::new(0, 0));
    assert_eq!(stage.card_rows(0), ["Can’t tell where this is running"]);
    assert_eq!((cards(&stage), counts(&stage)), (vec!["script".into()], vec![(State::Working, 1)]));
}

#[test]
fn a_double_click_clears_only_one() {
    let mut stage = Stage::new();
    ["a", "b", "c"].into_iter().for_each(|id| report(&mut stage, id, State::Review));
    let card = first_card(&stage).0.center();
    for (pause, left) in [(0, 2), (150, 2), (400, 1)] {
        stage.wait(pause);
        if let Some(activity) = visited(&mut stage, card) {
            stage.behavior.handle_visit(stage.now, &activity, Ok(()));
        }
        assert_eq!(listed(&stage).len(), left);
    }
}

#[test]
fn a_click_on_more_turns_the_page_until_the_pointer_leaves() {
    let mut stage = Stage::new();
    stage.behavior.set_monitors(stage.now, vec![monitor(Rect::new(0, 0, 800, 400), 1.0)]);
    ["e", "d", "c", "b", "a"].into_iter().for_each(|id| report(&mut stage, id, State::Waiting));
    assert_eq!(cards(&stage), ["a", "b", "+3"]);
    let more = stage.behavior.layout().cards[2].0.center();
    click(&mut stage, more);
    assert_eq!(cards(&stage), ["c", "d", "+3"]);
    stage.point(Point::new(0, 0));
    assert_eq!(cards(&stage), ["a", "b", "+3"]);
}

#[test]
fn closing_a_card_dismisses_finished_work_and_folds_a_wait_into_the_badge() {
    let mut stage = Stage::new();
    for (state, left) in [(State::Failed, vec![]), (State::Waiting, vec![(State::Waiting, 1)])] {
        stage.wait(1000);
        report(&mut stage, "a", state);
        let card = first_card(&stage).0;
        click(&mut stage, Point::new(card.right() - 15, card.y + 15));
        assert_eq!((cards(&stage).len(), counts(&stage), stage.effects()), (0, left, vec![]));
    }
    assert_eq!(stage.row(), 6);
    report(&mut stage, "a", State::Working);
    report(&mut stage, "a", State::Waiting);
    assert_eq!(cards(&stage), ["a"]);
}

#[test]
fn the_focus_clears_finished_work_and_a_watched_review_plays_once() {
    let sight = |stage: &mut Stage, how| {
        stage.behavior.handle_focus(stage.now, stage.behavior.activities().ranked()[0].serial, how)
    };
    let mut stage = Stage::new();
    report(&mut stage, "a", State::Review);
    sight(&mut stage, FocusObservation::AlreadyFocused);
    stage.wait(1029);
    assert_eq!((stage.cell(), cards(&stage).len()), ((8, 5), 0));
    stage.wait(1);
    assert_eq!((stage.row(), listed(&stage).len()), (0, 0));

    report(&mut stage, "a", State::Failed);
    sight(&mut stage, FocusObservation::AlreadyFocused);
    stage.wait(60_000);
    assert_eq!(stage.row(), 5);
    sight(&mut stage, FocusObservation::GainedFocus);
    assert_eq!((stage.row(), listed(&stage).len()), (0, 0));
}

#[test]
fn finished_work_clears_after_an_hour_even_while_hidden_and_the_rest_never_does() {
    let mut stage = Stage::new();
    report(&mut stage, "done", State::Review);
    report(&mut stage, "ask", State::Waiting);
    stage.wait(3_599_999);
    assert_eq!(listed(&stage), ["ask", "done"]);
    stage.wait(1);
    assert_eq!(listed(&stage), ["ask"]);

    report(&mut stage, "broke", State::Failed);
    stage.behavior.set_visible(stage.now, false);
    assert_eq!((cards(&stage).len(), stage.behavior.poll_timeout()), (0, None));
    stage.wait(3_600_000);
    stage.behavior.set_visible(stage.now, true);
    assert_eq!(listed(&stage), ["ask"]);
}

#[test]
fn advice_waits_until_it_can_be_seen_and_then_leaves_by_itself() {
    let mut stage = Stage::new();
    stage.behavior.set_visible(stage.now, false);
    stage.behavior.show_tip(stage.now, CardContent::default());
    stage.wait(600_000);
    stage.behavior.set_visible(stage.now, true);
    stage.wait(59_999);
    assert_eq!(cards(&stage), ["advice"]);
    stage.wait(1);
    assert!(cards(&stage).is_empty());
}

#[test]
fn advice_takes_turns_and_a_click_closes_only_the_one_shown() {
    let mut stage = Stage::new();
    stage.behavior.show_tip(stage.now, tips::greeting(None, &[]));
    stage.behavior.show_tip(stage.now, tips::connect_codex());
    stage.wait(50_000);
    let (rect, shown) = first_card(&stage);
    assert_eq!((cards(&stage).len(), shown), (1, tips::greeting(None, &[])));

    stage.press(rect.center());
    stage.release(rect.center());
    stage.point(Point::new(0, 0));
    stage.wait(59_999);
    assert_eq!(first_card(&stage).1.title, tips::connect_codex().title);
    stage.wait(1);
    assert!(cards(&stage).is_empty());
}

#[test]
fn in_mini_mode_the_badge_stands_in_for_the_pet_and_needs_no_timer() {
    let mut stage = Stage::new();
    let pet = stage.rect();
    stage.behavior.set_preferences(stage.now, Preferences { mini: true, ..Preferences::default() });
    let badge = |stage: &Stage| stage.behavior.layout().badge.as_ref().unwrap().bounds;
    assert_eq!((badge(&stage).center().x, badge(&stage).bottom()), (pet.center().x, pet.bottom()));
    report(&mut stage, "a", State::Working);
    assert_eq!((stage.behavior.scene(), stage.behavior.poll_timeout()), (None, None));

    report(&mut stage, "b", State::Waiting);
    assert_eq!(
        (cards(&stage), counts(&stage)),
        (vec!["b".into()], vec![(State::Waiting, 1), (State::Working, 1)])
    );
    let grip = badge(&stage).center();
    stage.press(grip);
    stage.release(grip + Point::new(-100, 30));
    stage.behavior.set_preferences(stage.now, Preferences::default());
    assert_eq!(stage.rect().origin(), pet.origin() + Point::new(-100, 30));
}

#[test]
fn an_alert_comes_first_and_stays_until_it_is_clicked_or_withdrawn() {
    let mut stage = Stage::new();
    ["a", "b", "c"].into_iter().for_each(|id| report(&mut stage, id, State::Waiting));
    let alert = || Some(tips::staying_private(&deskimp_core::settings::Doubt::BrokenLine(2)));
    stage.behavior.set_alert(stage.now, alert());
    stage.wait(600_000);
    assert_eq!(cards(&stage), ["advice", "c", "b", "a"]);
    let (rect, face) = first_card(&stage);
    assert!(face.rows[0].words().contains("Line 2"));

    stage.behavior.set_alert(stage.now, None);
    assert_eq!(cards(&stage), ["c", "b", "a"]);
    stage.behavior.set_alert(stage.now, alert());
    stage.press(rect.center());
    stage.release(rect.center());
    assert_eq!(cards(&stage), ["c", "b", "a"]);
}
