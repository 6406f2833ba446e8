//! Strolls, and walks to a waiting thread's window.

use deskimp_core::activity::{Attention, Host, State};
use deskimp_core::app::{Effect, Event};
use deskimp_core::behavior::{BehaviorEffect, KeyOpener, RoamingLimit};
use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::model::input::Input;
use deskimp_core::model::location::WindowBounds;
use deskimp_core::model::monitor::{Output, from_logical};
use deskimp_core::model::preferences::Preferences;
use deskimp_core::settings::Settings;

use crate::rig::{Rig, in_terminal};
use crate::stage::Stage;

const HOUR: u64 = 3_600_000;
const WINDOW: Rect = Rect::new(100, 50, 400, 300);

pub fn roaming() -> Preferences {
    Preferences { roam: true, ..Preferences::default() }
}

impl Stage {
    fn roaming() -> Self {
        let mut stage = Self::new();
        stage.behavior.set_preferences(stage.now, roaming());
        stage
    }

    /// A pet that is a second into its first stroll.
    fn strolling() -> Self {
        let mut stage = Self::roaming();
        stage.wait(7000);
        assert!(matches!(stage.row(), 1 | 2) && stage.rect().bottom() == 1000);
        stage
    }

    /// The cell every 100 ms, with no repeats.
    fn path(&mut self, millis: u64) -> Vec<Rect> {
        let mut path = vec![self.rect()];
        for _ in 0..millis / 100 {
            self.wait(100);
            path.push(self.rect());
        }
        path.dedup();
        path
    }

    pub fn wait_in_terminal(&mut self) {
        self.behavior.report(self.now, Host::Local, in_terminal("a", State::Waiting));
    }

    /// Answers each search for a window, and returns how many there were.
    pub fn find_window(&mut self, bounds: Option<WindowBounds>) -> usize {
        let serial = |effect| match effect {
            BehaviorEffect::FindWindow(thread) => Some(thread.activity.serial),
            _ => None,
        };
        let serials: Vec<_> = self.effects().into_iter().filter_map(serial).collect();
        serials.iter().for_each(|&it| self.behavior.handle_window_found(self.now, it, bounds));
        serials.len()
    }

    fn on_an_errand() -> Self {
        let mut stage = Self::roaming();
        stage.wait_in_terminal();
        stage.wait(2000);
        assert_eq!(stage.find_window(Some(WindowBounds::Desktop(WINDOW))), 1);
        stage
    }
}

#[test]
fn it_never_leaves_its_place_unless_roaming_is_on_and_motion_is_allowed() {
    for preferences in [
        Preferences::default(),
        Preferences { reduced_motion: true, ..roaming() },
        Preferences { mini: true, ..roaming() },
    ] {
        let home = Stage::new().rect();
        let mut stage = Stage::strolling();
        stage.behavior.set_preferences(stage.now, preferences);
        assert_eq!(crate::weight::feet(stage.rect()), crate::weight::feet(home));
        assert_eq!(stage.path(HOUR / 6).len(), 1);
        stage.wait_in_terminal();
        stage.wait(60_000);
        assert_eq!(stage.find_window(None), 0);
    }
}

#[test]
fn strolls_are_occasional_save_nothing_and_lead_home_now_and_then() {
    let mut stage = Stage::roaming();
    let home = stage.rect();
    let path = stage.path(HOUR);
    let on_the_floor = path.iter().filter(|it| it.bottom() == 1000).count();
    assert!((600..2400).contains(&path.len()), "it moved for {} s", path.len() / 10);
    assert!(on_the_floor > path.len() * 8 / 10);
    assert!(path.iter().filter(|&&it| it == home).count() > 4);
    assert_eq!(stage.effects(), []);
}

#[test]
fn the_seed_decides_the_strolls() {
    let [first, again, other] = [1, 1, 2].map(|seed| {
        let mut stage = Stage::roaming();
        stage.behavior.set_seed(seed);
        stage.path(HOUR / 10)
    });
    assert!(first == again && first != other);
}

#[test]
fn it_stops_at_once_and_stays_while_something_matters_more() {
    let reasons: [fn(&mut Stage); 8] = [
        |it| it.report("a", State::Waiting),
        |it| it.report("a", State::Failed),
        |it| it.report("a", State::Review),
        |it| it.behavior.set_away(it.now, true),
        |it| it.behavior.limit_roaming(it.now, RoamingLimit::HoldStill),
        |it| it.point(it.rect().center()),
        |it| it.press(it.rect().center()),
        |it| it.behavior.set_visible(it.now, false),
    ];
    for (index, reason) in reasons.into_iter().enumerate() {
        let mut stage = Stage::strolling();
        reason(&mut stage);
        assert!(stage.path(HOUR / 6).len() == 1 && !matches!(stage.row(), 1 | 2), "{index}");
    }
    let mut stage = Stage::strolling();
    stage.report("a", State::Working);
    assert!(stage.path(1000).len() > 5, "work needs nothing of the user");
}

#[test]
fn it_stops_for_a_pointer_that_comes_near_and_never_walks_up_to_one() {
    let mut stage = Stage::strolling();
    stage.point(stage.rect().center() - Point::new(0, 150));
    assert_eq!(stage.path(30_000).len(), 1);

    let mut stage = Stage::roaming();
    let pointer = Point::new(1200, 950);
    assert!(stage.behavior.wants_pointer(stage.now));
    stage.point(pointer);
    let path = stage.path(HOUR);
    assert!(path.len() > 500 && path.iter().all(|it| it.distance_to(pointer) >= 69.0));
}

#[test]
fn a_stroll_never_ends_on_another_pet() {
    let mut stage = Stage::roaming();
    let others = [300, 650, 1100, 1400].map(|x| Rect::new(x, 879, 112, 121));
    stage.behavior.set_other_pets(others.into());
    let mut ends = Vec::new();
    for _ in 0..3600 {
        stage.wait(1000);
        ends.extend(stage.behavior.claimed_rect());
    }
    ends.dedup();
    assert!(ends.len() > 20);
    assert!(ends.iter().all(|end| others.iter().all(|it| it.intersection(*end).is_none())));
}

#[test]
fn it_runs_to_a_waiting_window_with_its_card_and_later_goes_home() {
    let (mut stage, home) = (Stage::on_an_errand(), Stage::new().rect());
    stage.wait(1000);
    assert_eq!((stage.row(), stage.behavior.layout().cards.len()), (2, 1));
    stage.wait(3000);
    let there = stage.rect();
    assert!(there.x > WINDOW.center().x && there.right() <= WINDOW.right());
    assert_eq!((there.bottom(), stage.row()), (1000, 6));

    stage.wait(30_000);
    assert_eq!(stage.find_window(Some(WindowBounds::Desktop(WINDOW))), 1);
    assert_eq!(stage.path(60_000), [there]);
    stage.report("a", State::Idle);
    assert!(stage.path(170_000).contains(&home));
}

#[test]
fn its_card_never_moves_under_the_pointer_or_the_keyboard() {
    let reaches: [fn(&mut Stage); 2] = [
        |it| it.point(it.behavior.layout().cards[0].0.center()),
        |it| it.behavior.open_for_keys(it.now, KeyOpener::Hotkey),
    ];
    for reach in reaches {
        let mut stage = Stage::on_an_errand();
        stage.wait(1000);
        let place = stage.rect();
        reach(&mut stage);
        assert_eq!((stage.path(8000), stage.find_window(None)), (vec![place], 0));
    }
}

#[test]
fn an_errand_stops_short_of_the_pointer_and_goes_on_after_an_interruption() {
    let mut stage = Stage::on_an_errand();
    stage.wait(800);
    stage.point(stage.rect().center());
    let pointer = Point::new(350, 950);
    stage.point(pointer);
    let stopped = stage.rect();
    stage.wait(4000);
    assert_eq!(stage.find_window(Some(WindowBounds::Desktop(WINDOW))), 1);
    stage.wait(4000);
    let card = stage.behavior.layout().cards[0].0;
    assert!(stage.rect().x < stopped.x && card.x >= pointer.x + 69, "{card:?}");
}

#[test]
fn it_stays_where_the_user_puts_it_during_a_wait_or_if_the_user_is_in_that_terminal() {
    let mut stage = Stage::on_an_errand();
    stage.wait(1000);
    stage.behavior.move_to(stage.now, Some(Point::new(1500, 100)));
    assert_eq!((stage.path(120_000).len(), stage.find_window(None)), (1, 0));

    let mut stage = Stage::roaming();
    stage.wait_in_terminal();
    let wait = stage.behavior.activities().ranked()[0].clone();
    stage
        .behavior
        .set_attention(stage.now, [(&wait.id, wait.serial, Attention::InFront)].into_iter());
    assert_eq!((stage.path(120_000).len(), stage.find_window(None)), (1, 0));
}

#[test]
fn it_follows_a_window_to_a_monitor_of_another_scale_but_not_behind_a_full_screen() {
    let output = |bounds, scale| Output {
        bounds,
        work_area: bounds,
        scale,
        primary: false,
        refresh_rate: None,
    };
    let monitors = from_logical(&[
        output(Rect::new(0, 0, 1000, 800), 1.0),
        output(Rect::new(1000, 0, 1000, 600), 2.0),
    ]);
    let window = Some(WindowBounds::Logical(Rect::new(1400, 100, 400, 300)));
    let mut stage = Stage::roaming();
    stage.behavior.set_monitors(stage.now, monitors.clone());
    let home = stage.rect();
    stage.wait_in_terminal();
    stage.wait(2000);
    stage.find_window(window);
    stage.wait(8000);
    let corner = stage.behavior.placement().logical_corner().unwrap();
    assert!((1600..1700).contains(&corner.x) && stage.rect().width == 224, "{corner:?}");

    stage.behavior.set_full_screens(stage.now, vec![monitors[1].bounds]);
    assert!(stage.behavior.is_visible() && stage.rect() == home);
    stage.wait(3000);
    assert_eq!((stage.find_window(window), stage.path(8000)), (1, vec![home]));
}

#[test]
fn the_core_asks_for_the_window_and_holds_a_minimised_pet_still() {
    let mut rig = Rig::new(Settings { preferences: roaming(), ..Settings::default() });
    let place = |rig: &Rig| rig.core.behavior().placement().rect().unwrap();
    let searches = |rig: &mut Rig| {
        rig.wait(10);
        rig.take(|effect| match effect {
            Effect::FindWindow(thread) => Some(thread.activity.serial),
            _ => None,
        })
    };
    rig.report(in_terminal("a", State::Waiting));
    rig.handle(Event::Input(Input::Minimized(true)));
    assert!(searches(&mut rig).is_empty());
    rig.handle(Event::Input(Input::Minimized(false)));
    let serial = searches(&mut rig)[0];
    rig.handle(Event::WindowFound(serial, Some(WindowBounds::Desktop(WINDOW))));
    rig.wait(5);
    assert!(place(&rig).right() <= WINDOW.right());
}
