//! Cards under the pointer: opening, scrolling and holding still. And folding away.

use deskimp_core::activity::card::Card;
use deskimp_core::activity::{Attention, State, ThreadId};
use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::model::menu::Resize;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::card_text::{report, rest_on};
use crate::cards::{cards, click, counts, first_card};
use crate::stage::{Stage, monitor};

fn lines(count: usize) -> Value {
    let command: Vec<_> = (0..count).map(|line| format!("echo {line}")).collect();
    json!({"subject": {"command": command.join("\n")}})
}

fn in_the_corner() -> Stage {
    let mut stage = Stage::new();
    stage.behavior.move_to(stage.now, None);
    stage
}

#[test]
fn a_card_opens_only_under_a_resting_pointer_and_only_if_it_has_more_to_say() {
    let mut stage = in_the_corner();
    report(&mut stage, "a", State::Waiting, lines(9));
    let closed = first_card(&stage).0;
    for step in 0..10 {
        stage.point(closed.center() + Point::new(step * 10, 0));
        stage.wait(300);
    }
    stage.point(Point::new(closed.right() - 10, closed.y + 10));
    stage.wait(1000);
    assert_eq!(
        first_card(&stage).0,
        closed,
        "it opened under a moving pointer, or moved its cross"
    );

    rest_on(&mut stage, 0);
    let (open, content) = first_card(&stage);
    assert_eq!((content.is_open, open.union(closed), stage.card_rows(0).len()), (true, open, 9));
    stage.point(Point::new(0, 0));
    assert_eq!(first_card(&stage).0, closed);

    report(&mut stage, "a", State::Waiting, lines(1));
    rest_on(&mut stage, 0);
    assert!(!first_card(&stage).1.is_open);
}

#[test]
fn the_wheel_scrolls_an_open_card_from_end_to_end() {
    let mut stage = in_the_corner();
    report(&mut stage, "a", State::Waiting, lines(200));
    rest_on(&mut stage, 0);
    let (bounds, width) = (first_card(&stage).0, stage.rect().width);
    assert_eq!(stage.card_rows(0)[0], "echo 0");
    stage.behavior.handle_wheel(stage.now, -1000.0);
    assert_eq!(stage.card_rows(0).last().unwrap(), "echo 199");
    stage.behavior.handle_wheel(stage.now, 1.0);
    assert_eq!(stage.card_rows(0).last().unwrap(), "echo 196");
    assert_eq!((first_card(&stage).0, stage.rect().width), (bounds, width));

    report(&mut stage, "a", State::Working, json!({}));
    report(&mut stage, "a", State::Waiting, lines(100));
    assert_eq!(stage.card_rows(0)[0], "echo 0");
}

#[test]
fn a_card_that_makes_way_for_an_open_one_shows_that_it_is_cut() {
    let mut stage = in_the_corner();
    report(&mut stage, "above", State::Waiting, lines(6));
    report(&mut stage, "below", State::Waiting, lines(4));
    rest_on(&mut stage, 1);
    assert_eq!(stage.card_rows(0), ["echo 0", "echo 1 …"]);
}

#[test]
fn arrivals_wait_and_an_ended_thread_keeps_its_place_until_the_pointer_leaves() {
    let mut stage = in_the_corner();
    report(&mut stage, "done", State::Review, json!({}));
    let place = first_card(&stage).0;
    stage.point(place.center());
    report(&mut stage, "busy", State::Working, json!({}));
    report(&mut stage, "ask", State::Waiting, json!({}));
    assert_eq!((cards(&stage), first_card(&stage).0), (vec!["done".into(), "+2".into()], place));

    report(&mut stage, "done", State::Idle, json!({}));
    assert_eq!((first_card(&stage).0, first_card(&stage).1.state), (place, State::Idle));
    stage.point(Point::new(0, 0));
    assert_eq!((cards(&stage), counts(&stage)), (vec!["ask".into()], vec![(State::Working, 1)]));
}

#[test]
fn arrivals_come_in_at_a_click_on_their_count_or_when_the_user_goes_away() {
    for is_away in [false, true] {
        let mut stage = in_the_corner();
        report(&mut stage, "done", State::Review, json!({}));
        stage.point(first_card(&stage).0.center());
        report(&mut stage, "ask", State::Waiting, json!({}));
        let count = stage.behavior.layout().cards[1].0.center();
        if is_away {
            stage.behavior.set_away(stage.now, true)
        } else {
            click(&mut stage, count)
        }
        assert_eq!(cards(&stage), ["ask", "done"]);
    }
}

#[test]
fn a_closed_wait_comes_back_for_another_request_and_not_for_the_same() {
    let mut stage = in_the_corner();
    report(&mut stage, "a", State::Waiting, lines(1));
    let card = first_card(&stage).0;
    click(&mut stage, Point::new(card.right() - 15, card.y + 15));
    for (count, shown) in [(1, 0), (2, 1)] {
        report(&mut stage, "a", State::Waiting, lines(count));
        assert_eq!(cards(&stage).len(), shown);
    }
}

#[test]
fn a_card_folds_into_the_badge_while_its_thread_is_looked_at() {
    let mut stage = in_the_corner();
    report(&mut stage, "a", State::Waiting, json!({}));
    let look = |stage: &mut Stage, attention| {
        let (id, serial) = (ThreadId::local("a"), stage.behavior.activities().ranked()[0].serial);
        stage.behavior.set_attention(stage.now, [(&id, serial, attention)].into_iter());
    };
    look(&mut stage, Attention::InFront);
    assert_eq!((cards(&stage).len(), counts(&stage)), (0, vec![(State::Waiting, 1)]));
    stage.point(stage.rect().center());
    assert_eq!(cards(&stage), ["a"]);
    stage.point(Point::new(0, 0));
    stage.behavior.set_away(stage.now, true);
    assert_eq!(cards(&stage), ["a"]);
    stage.behavior.set_away(stage.now, false);
    look(&mut stage, Attention::Elsewhere);
    assert_eq!((cards(&stage).len(), counts(&stage)), (1, vec![]));
}

#[derive(Debug, Clone)]
enum Step {
    Report(u8, State, usize),
    PointAt(Index),
    Wheel(f32),
    Wait(u64),
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        4 => (0..6u8, select(&State::ALL[..]), 0..40usize).prop_map(|(id, state, size)| Step::Report(id, state, size)),
        2 => any::<Index>().prop_map(Step::PointAt),
        1 => (-9f32..9.0).prop_map(Step::Wheel),
        2 => (0..40_000u64).prop_map(Step::Wait),
    ]
}

fn card_under(stage: &Stage, point: Point) -> Option<(Rect, ThreadId)> {
    let (bounds, card) = stage.behavior.layout().cards.iter().find(|it| it.0.contains(point))?;
    Some((*bounds, card.thread()?.clone()))
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_card_under_the_pointer_stays_there_and_all_stay_apart_and_on_screen(
        (width, height, scale) in (900..2000, 700..1200, select(&[1.0, 1.25, 1.5][..])),
        (x, y, size) in (0..2000, 0..1200, 48..300),
        steps in vec(step(), 0..30),
    ) {
        let (mut stage, screen) = (Stage::new(), Rect::new(0, 0, width, height));
        stage.behavior.set_monitors(stage.now, vec![monitor(screen, scale)]);
        stage.behavior.resize(stage.now, Resize::To(size));
        stage.behavior.move_to(stage.now, Some(Point::new(x, y)));
        let mut pointer = None;
        for step in steps {
            let mut before = pointer.and_then(|point| card_under(&stage, point));
            match step {
                Step::Report(id, state, size) => report(&mut stage, &id.to_string(), state, lines(size)),
                Step::PointAt(index) => {
                    let cards = stage.behavior.layout().cards.iter().map(|it| it.0);
                    let places: Vec<_> = cards.chain([stage.rect()]).collect();
                    stage.point(Point::new(-1, -1));
                    (pointer, before) = (Some(index.get(&places).center()), None);
                    stage.point(index.get(&places).center());
                    pointer = pointer.filter(|_| stage.behavior.is_being_handled());
                }
                Step::Wheel(notches) if before.is_some() => stage.behavior.handle_wheel(stage.now, notches),
                Step::Wheel(_) => {}
                Step::Wait(millis) => stage.wait(millis),
            }
            if let Some(((old, id), point)) = before.zip(pointer) {
                let now = card_under(&stage, point).filter(|(new, _)| new.union(old) == *new);
                prop_assert_eq!(now.map(|(_, id)| id), Some(id));
            }
            let layout = stage.behavior.layout();
            let others = layout.badge.iter().map(|badge| badge.bounds).chain([stage.rect()]);
            let parts: Vec<_> = layout.cards.iter().map(|it| it.0).chain(others).collect();
            for (index, part) in parts.iter().enumerate() {
                prop_assert_eq!(part.intersection(screen), Some(*part));
                prop_assert!(parts[..index].iter().all(|it| it.intersection(*part).is_none()), "{parts:?}");
            }
            for (bounds, card) in &layout.cards {
                let Card::Thread(content) = card else { continue };
                prop_assert!(f64::from(content.height()) * scale <= f64::from(bounds.height + 1));
            }
        }
    }
}
