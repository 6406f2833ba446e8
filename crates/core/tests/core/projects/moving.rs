//! Several pets that roam or are thrown.

use deskimp_core::activity::State;
use deskimp_core::app::{Effect, Event};
use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::model::input::{Button, Input};
use deskimp_core::model::location::WindowBounds;

use super::EACH;
use super::rig::Office;

const ROAMING: &str = "pet_for_each_project = true\nroam = true";
const WINDOW: Rect = Rect::new(100, 50, 400, 300);

impl Office {
    /// Lets go of the pet at this point while the pointer moves by this step every 8 ms.
    pub fn throw(&mut self, mut pointer: Point, step: Point) {
        self.input(Input::PointerMoved(pointer));
        self.input(Input::Pressed(Button::Primary, pointer));
        for _ in 0..10 {
            self.wait(8);
            pointer = pointer + step;
            self.input(Input::PointerMoved(pointer));
        }
        self.input(Input::Released(Button::Primary, pointer));
    }

    fn main_cell(&self) -> Rect {
        self.core.behavior().placement().rect().unwrap()
    }
}

#[test]
fn a_pet_that_arrives_waiting_goes_to_the_window_and_stays_when_the_user_turns_to_another() {
    let mut office = Office::new(ROAMING);
    office.work("a", "/code/shop", State::Waiting);
    office.wait(2500);
    let serial = office.effects.iter().find_map(|effect| match effect {
        Effect::FindWindow(thread) => Some(thread.activity.serial),
        _ => None,
    });
    office.handle(Event::WindowFound(serial.unwrap(), Some(WindowBounds::Desktop(WINDOW))));
    office.wait(8000);
    let there = office.pet("shop").bounds;
    assert!(there.right() <= WINDOW.right(), "{there:?}");
    for point in [there.center(), office.main_cell().center()] {
        office.input(Input::PointerMoved(point));
        office.wait(100);
    }
    assert_eq!(office.pet("shop").bounds, there);
}

#[test]
fn no_pet_strolls_while_another_shows_a_card_and_none_that_flies_past_moves_it() {
    let mut office = Office::new(ROAMING);
    office.work("a", "/code/shop", State::Waiting);
    let (main, card) = (office.main_cell(), office.card("a").0);
    for _ in 0..300 {
        office.wait(1000);
        assert_eq!(office.main_cell(), main);
    }
    office.throw(main.center(), Point::new(-13, -6));
    let mut has_crossed = false;
    for _ in 0..300 {
        office.wait(10);
        has_crossed |= office.main_cell().intersection(card).is_some();
        assert_eq!(office.card("a").0, card);
    }
    assert!(has_crossed);
}

#[test]
fn a_thrown_pet_trots_off_another_that_stands_where_it_would_stop() {
    let mut has_made_way = false;
    for speed in 1..14 {
        let mut office = Office::new(EACH);
        office.work("a", "/code/shop", State::Working);
        office.wait(1000);
        let shop = office.pet("shop").bounds;
        office.throw(office.main_cell().center(), Point::new(-speed, -9));
        office.wait(8000);
        let main = office.main_cell();
        assert_eq!(main.intersection(shop), None, "at speed {speed}");
        has_made_way |= main.x == shop.right() || main.right() == shop.x;
    }
    assert!(has_made_way);
}

#[test]
fn a_new_pets_place_does_not_depend_on_where_the_main_one_has_wandered() {
    let place_after = |millis| {
        let mut office = Office::new(ROAMING);
        office.wait(millis);
        let has_wandered = office.main_cell() != Office::new(EACH).main_cell();
        office.work("a", "/code/shop", State::Working);
        let (shop, home) = (office.pet("shop").bounds, Office::new(EACH).main_cell());
        assert_eq!((shop.bottom(), shop.intersection(home)), (home.bottom(), None));
        has_wandered
    };
    assert_eq!([0, 6200, 20_000].map(place_after), [false, true, true]);
}

#[test]
fn a_pet_whose_threads_are_over_does_not_leave_from_the_hand_that_caught_it() {
    let mut office = Office::new(EACH);
    office.work("a", "/code/shop", State::Working);
    office.wait(1000);
    office.work("a", "/code/shop", State::Idle);
    let grip = office.pet("shop").bounds.center();
    office.throw(grip, Point::new(-12, -12));
    office.wait(200);
    let grip = office.pet("shop").bounds.center();
    office.input(Input::Pressed(Button::Primary, grip));
    office.wait(20_000);
    assert_eq!(office.project_pets().len(), 1);
}

#[test]
fn roaming_pets_each_stroll_and_never_stop_on_each_other() {
    let mut office = Office::new(ROAMING);
    for project in ["shop", "blog", "docs"] {
        office.work(project, &format!("/code/{project}"), State::Working);
    }
    let mut stops = vec![Vec::new(); 4];
    for _ in 0..1200 {
        office.wait(500);
        let cells: Vec<_> =
            office.core.pets().iter().map(|(_, pet)| pet.claimed_rect().unwrap()).collect();
        for (index, cell) in cells.iter().enumerate() {
            assert!(cells[..index].iter().all(|other| other.intersection(*cell).is_none()));
            stops[index].push(*cell);
            stops[index].dedup();
        }
    }
    assert!(stops.iter().all(|it| it.len() > 2), "{stops:?}");
}
