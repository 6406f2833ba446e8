//! In any order of events, every thread is on exactly one pet, every pet is on screen, and no two
//! cards overlap.

use deskimp_core::activity::{AgentEvent, State};
use deskimp_core::group::MAX_PETS;
use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::model::hotkey::HotkeyAction;
use deskimp_core::model::input::Input;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::EACH;
use super::rig::Office;
use crate::answering::rig::numbered_lines;
use crate::stage::monitor;

const SETTINGS: [&str; 6] = [
    EACH,
    "pet_for_each_project = true\nroam = true",
    "pet_for_each_project = true\nmini = true",
    "pet_for_each_project = true\nproject_pets = { '/code/p0' = 'nobody', '/code/p1' = '' }",
    "project_pets = { '/code/p0' = 'fox', '/code/p1' = 'fox', '/code' = 'owl' }",
    "",
];

#[derive(Debug, Clone)]
enum Step {
    Report(u8, State),
    Ask(u8, usize),
    Move(Index, i32, i32),
    /// With this step of the pointer every 8 ms.
    Throw(Index, i32, i32),
    PointAtCard(Index),
    PointAtPet(Index),
    ClickCard(Index),
    Leave,
    Wheel(f32),
    Hotkey(HotkeyAction),
    Screen(i32, i32, f64),
    Configure(&'static str),
    Wait(u64),
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        8 => (0..24u8, select(&State::ALL[..])).prop_map(|(id, state)| Step::Report(id, state)),
        3 => (0..24u8, 1..30usize).prop_map(|(id, lines)| Step::Ask(id, lines)),
        3 => (any::<Index>(), 0..1400, 0..900).prop_map(|(pet, x, y)| Step::Move(pet, x, y)),
        1 => (any::<Index>(), -60..60, -60..60).prop_map(|(pet, x, y)| Step::Throw(pet, x, y)),
        4 => any::<Index>().prop_map(Step::PointAtCard),
        2 => any::<Index>().prop_map(Step::PointAtPet),
        1 => any::<Index>().prop_map(Step::ClickCard),
        1 => Just(Step::Leave),
        1 => select(&[-3.0, 3.0][..]).prop_map(Step::Wheel),
        1 => select(&[HotkeyAction::Card, HotkeyAction::Card, HotkeyAction::Toggle][..]).prop_map(Step::Hotkey),
        1 => (500..2000, 400..1100, select(&[1.0, 1.25, 2.0][..])).prop_map(|(w, h, scale)| Step::Screen(w, h, scale)),
        1 => select(&SETTINGS[..]).prop_map(Step::Configure),
        3 => select(&[100, 500, 7000][..]).prop_map(Step::Wait),
    ]
}

/// Each card of each pet, with its thread's id if it has one.
fn cards(office: &Office) -> Vec<(Rect, Option<String>)> {
    let all = office.core.pets().iter().flat_map(|(_, pet)| &pet.layout().cards);
    all.map(|(bounds, card)| (*bounds, card.thread().map(|id| id.key.clone()))).collect()
}

fn take(office: &mut Office, step: &Step) {
    let pets = office.core.pets().iter().map(|(id, pet)| (id, pet.placement().rect().unwrap()));
    let (pets, shown) = (Vec::from_iter(pets), cards(office));
    let card = |which: &Index| (!shown.is_empty()).then(|| which.get(&shown).clone());
    let folder = |id: &u8| format!("/code/p{}", id % 10);
    match step {
        Step::Report(id, state) => office.work(&id.to_string(), &folder(id), *state),
        Step::Ask(id, lines) => {
            office.work(&id.to_string(), &folder(id), State::Waiting);
            let dialog = Some(Box::new(numbered_lines(*lines)));
            office.agent(AgentEvent::Dialog { id: id.to_string(), dialog });
        }
        Step::Move(which, x, y) => {
            office.input(Input::MovedTo(which.get(&pets).0, Point::new(*x, *y)))
        }
        Step::Throw(which, x, y) => office.throw(which.get(&pets).1.center(), Point::new(*x, *y)),
        Step::PointAtCard(which) => {
            let Some((bounds, Some(id))) = card(which) else { return };
            let (point, has_keys) = (bounds.center(), office.core.pets().wants_keys());
            office.input(Input::PointerMoved(point));
            let is_under = |(it, own): &(Rect, Option<String>)| {
                it.contains(point) && own.as_ref() == Some(&id)
            };
            let is_on_a_pet = pets.iter().any(|it| it.1.contains(point));
            assert!(
                has_keys || is_on_a_pet || cards(office).iter().any(is_under),
                "{id} fled the pointer: {shown:?} became {:?}",
                cards(office)
            );
        }
        Step::PointAtPet(which) => office.input(Input::PointerMoved(which.get(&pets).1.center())),
        Step::ClickCard(which) => {
            card(which).into_iter().for_each(|it| office.click(it.0.center()))
        }
        Step::Leave => office.leave(),
        Step::Wheel(notches) => office.input(Input::Wheel(*notches)),
        Step::Hotkey(action) => office.input(Input::Hotkey(*action)),
        Step::Screen(width, height, scale) => {
            office.input(Input::Monitors(vec![monitor(Rect::new(0, 0, *width, *height), *scale)]))
        }
        Step::Configure(settings) => office.configure(settings),
        Step::Wait(millis) => office.wait(*millis),
    }
}

fn check(office: &Office) {
    let pets = office.core.pets();
    assert!(pets.iter().count() <= MAX_PETS.into());
    assert!(pets.iter().filter(|it| it.1.is_being_handled() || it.1.wants_keys()).count() <= 1);
    let mut held: Vec<_> = pets.iter().flat_map(|(_, pet)| pet.activities().ranked()).collect();
    held.sort_by_key(|it| std::cmp::Reverse((it.state, it.serial)));
    assert_eq!(held, Vec::from_iter(pets.activities().ranked()));
    for (id, pet) in pets.iter() {
        let (cell, monitor) = (pet.placement().rect().unwrap(), pet.placement().monitor().unwrap());
        assert_eq!(cell.intersection(monitor.work_area), Some(cell));
        let others = pets.iter().filter(|it| it.0 != id).flat_map(|it| &it.1.layout().cards);
        for (theirs, _) in others {
            let overlap = pet.layout().cards.iter().find_map(|it| it.0.intersection(*theirs));
            assert_eq!(overlap, None);
        }
    }
}

#[test]
fn every_thread_is_on_one_pet_and_no_cards_overlap() {
    let config = Config {
        cases: 80,
        max_shrink_iters: 200,
        rng_seed: RngSeed::Fixed(18),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&vec(step(), 20..90), |steps| {
        let mut office = Office::new(EACH);
        for step in &steps {
            take(&mut office, step);
            office.serve();
            check(&office);
        }
        Ok(())
    });
    outcome.unwrap();
}
