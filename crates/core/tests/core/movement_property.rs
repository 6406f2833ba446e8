//! After any throws, walks and monitor changes, every pet is on screen and can be grabbed. The seed
//! is fixed.

use deskimp_core::activity::State;
use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::model::location::WindowBounds;
use deskimp_core::model::menu::Resize;
use deskimp_core::model::monitor::Monitor;
use deskimp_core::model::preferences::Preferences;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use crate::properties::{monitors, point};
use crate::roaming::roaming;
use crate::stage::Stage;

/// How often the pets are checked while time passes, in milliseconds.
const GLANCE: u64 = 50;

#[derive(Debug, Clone)]
enum Step {
    /// Something done to one of the pets.
    One(Index, Act),
    Monitors(Vec<Monitor>),
    Prefer(Preferences),
    Toggle,
    Point(Point),
    Pass(u64),
}

#[derive(Debug, Clone)]
enum Act {
    /// With this step of the pointer every 8 ms.
    Throw(Point),
    Catch,
    /// Its thread waits in this window.
    Wait(WindowBounds),
    Finish,
    Resize(i32),
    Move(Option<Point>),
}

fn step() -> impl Strategy<Value = Step> {
    let window =
        (point(), 1..3000, 1..2000, any::<bool>()).prop_map(|(at, width, height, flip)| {
            let kind = if flip { WindowBounds::Logical } else { WindowBounds::Desktop };
            kind(Rect::new(at.x / 3, at.y / 3, width, height))
        });
    let act = prop_oneof![
        4 => (-90..90, -90..90).prop_map(|(x, y)| Act::Throw(Point::new(x, y))),
        1 => Just(Act::Catch),
        3 => window.prop_map(Act::Wait),
        2 => Just(Act::Finish),
        1 => (0..700).prop_map(Act::Resize),
        1 => prop::option::of(point()).prop_map(Act::Move),
    ];
    let rarely = || prop::bool::weighted(0.15);
    let preferences = (rarely(), rarely(), rarely()).prop_map(|(stays, mini, reduced_motion)| {
        Preferences { roam: !stays, mini, reduced_motion, ..Preferences::default() }
    });
    prop_oneof![
        10 => (any::<Index>(), act).prop_map(|(pet, act)| Step::One(pet, act)),
        3 => monitors().prop_map(Step::Monitors),
        1 => preferences.prop_map(Step::Prefer),
        1 => Just(Step::Toggle),
        1 => point().prop_map(Step::Point),
        6 => prop_oneof![0..600u64, 0..9000u64].prop_map(Step::Pass),
    ]
}

/// Pets on the same monitors, each of which knows where the others stop.
struct Desktop {
    pets: Vec<Stage>,
    monitors: Vec<Monitor>,
}

impl Desktop {
    fn new(count: u64, seed: u64, monitors: Vec<Monitor>) -> Self {
        let pet = |index| {
            let mut stage = Stage::new();
            stage.behavior.set_seed(seed ^ index);
            stage.behavior.set_monitors(stage.now, monitors.clone());
            stage.behavior.set_preferences(stage.now, roaming());
            stage
        };
        Self { pets: (0..count).map(pet).collect(), monitors }
    }

    fn take(&mut self, step: Step) {
        let pets = self.pets.iter_mut();
        match step {
            Step::One(index, act) => act_on(index.get_mut(&mut self.pets), act),
            Step::Monitors(monitors) => {
                pets.for_each(|it| it.behavior.set_monitors(it.now, monitors.clone()));
                self.monitors = monitors;
            }
            Step::Prefer(new) => pets.for_each(|it| it.behavior.set_preferences(it.now, new)),
            Step::Toggle => {
                pets.for_each(|it| it.behavior.set_visible(it.now, !it.behavior.is_visible()))
            }
            Step::Point(point) => pets.for_each(|it| it.point(point)),
            Step::Pass(millis) => (0..millis / GLANCE).for_each(|_| self.glance()),
        }
        self.assert_all_on_screen();
    }

    fn glance(&mut self) {
        let claimed: Vec<_> = self.pets.iter().flat_map(|it| it.behavior.claimed_rect()).collect();
        for (index, pet) in self.pets.iter_mut().enumerate() {
            pet.behavior.set_other_pets([&claimed[..index], &claimed[index + 1..]].concat());
            pet.wait(GLANCE);
        }
        self.assert_all_on_screen();
    }

    fn assert_all_on_screen(&self) {
        for pet in &self.pets {
            let cell = pet.rect();
            let holds = |monitor: &Monitor| cell.intersection(monitor.work_area) == Some(cell);
            assert!(self.monitors.iter().any(holds), "{cell:?}");
            if let Some(scene) = pet.behavior.scene() {
                let near_middle = [-1, 0, 1].map(|it| Point::new(it * cell.width / 5, 0));
                let takes_click = |&offset: &Point| scene.takes_click_at(cell.center() + offset);
                assert!(near_middle.iter().any(takes_click), "{:?}", pet.transform());
            }
        }
    }
}

fn act_on(pet: &mut Stage, act: Act) {
    match act {
        Act::Throw(step) => pet.throw(step),
        Act::Catch => {
            let point = pet.rect().center();
            pet.press(point);
            pet.release(point);
        }
        Act::Wait(window) => {
            pet.wait_in_terminal();
            pet.wait(2000);
            pet.find_window(Some(window));
        }
        Act::Finish => pet.report("a", State::Idle),
        Act::Resize(width) => pet.behavior.resize(pet.now, Resize::To(width)),
        Act::Move(corner) => pet.behavior.move_to(pet.now, corner),
    }
}

proptest! {
    #![proptest_config(Config { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_pet_stays_on_screen_and_can_be_grabbed(
        count in 1..=3u64,
        seed in any::<u64>(),
        first in monitors(),
        steps in vec(step(), 0..30),
    ) {
        let mut desktop = Desktop::new(count, seed, first);
        steps.into_iter().for_each(|step| desktop.take(step));

        for pet in &mut desktop.pets {
            if pet.behavior.scene().is_none() {
                pet.behavior.set_preferences(pet.now, roaming());
                pet.behavior.set_visible(pet.now, true);
            }
            let target = desktop.monitors[0].work_area.center();
            pet.press(pet.rect().center());
            pet.point(target + Point::new(10, 10));
            pet.point(target);
            prop_assert!(pet.rect().contains(target), "it did not come with the pointer");
        }
    }
}
