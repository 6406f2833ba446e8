//! Swinging, throwing and catching.

use std::time::Duration;

use deskimp_core::activity::State;
use deskimp_core::behavior::{BehaviorEffect, KeyOpener};
use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::model::menu::Resize;
use deskimp_core::model::monitor::Monitor;
use deskimp_core::model::preferences::Preferences;
use deskimp_core::model::transform::Transform;

use crate::stage::{Stage, monitor};

const AREA: Rect = Rect::new(0, 0, 2000, 1000);
/// In pixels for each move, of which there are 125 a second.
const UP_AND_RIGHT: Point = Point::new(20, -8);

impl Stage {
    pub fn transform(&self) -> Transform {
        self.behavior.scene().unwrap().quads[0].transform
    }

    /// Picks the pet up by its middle and moves it by each step after its pause, in milliseconds.
    /// Returns where the pointer is.
    fn drag(&mut self, steps: impl IntoIterator<Item = (u64, Point)>) -> Point {
        let mut pointer = self.rect().center();
        self.press(pointer);
        for (pause, step) in steps {
            self.wait(pause);
            pointer = pointer + step;
            self.point(pointer);
        }
        pointer
    }

    /// Lets go of the pet while it moves by this step every 8 ms.
    pub fn throw(&mut self, step: Point) {
        let pointer = self.drag([(8, step); 10]);
        self.release(pointer);
    }

    /// The feet of each place that has been saved.
    pub fn saved_places(&mut self) -> Vec<Point> {
        let feet = |effect| match effect {
            BehaviorEffect::SavePlaces(places) => Some(places.first()?.feet),
            _ => None,
        };
        self.effects().into_iter().filter_map(feet).collect()
    }

    pub fn wake_ups_in(&mut self, millis: u64) -> usize {
        let (end, mut count) = (self.now + Duration::from_millis(millis), 0);
        while let Some(due) = self.behavior.poll_timeout().filter(|&due| due <= end) {
            (self.now, count) = (due, count + 1);
            self.behavior.handle_timeout(due);
        }
        self.now = end;
        count
    }

    /// The cell, the transform and the row every 10 ms.
    fn film(&mut self, millis: u64) -> Vec<(Rect, Transform, usize)> {
        let shoot = |_| {
            self.wait(10);
            (self.rect(), self.transform(), self.row())
        };
        (0..millis / 10).map(shoot).collect()
    }
}

pub fn feet(cell: Rect) -> Point {
    Point::new(cell.center().x, cell.bottom())
}

#[test]
fn it_swings_about_the_grip_and_comes_to_rest_in_a_still_hand() {
    for way in [1.0, -1.0] {
        let mut stage = Stage::new();
        let grip = stage.rect().origin() + Point::new(28, 30);
        stage.press(grip);
        for step in 1..=30 {
            stage.wait(8);
            stage.point(grip + Point::new(step * 8 * way as i32, 0));
        }
        let swung = stage.transform();
        assert!((5.0..25.0).contains(&(swung.degrees * way)), "{swung:?}");
        assert!((swung.pivot.0 - 0.25).abs() < 0.01 && (swung.pivot.1 - 0.25).abs() < 0.01);

        assert!(stage.film(2000).iter().any(|(_, it, _)| it.degrees * way < -1.0), "no back swing");
        assert!(stage.transform().is_none());
        assert!(stage.wake_ups_in(1000) < 10, "only the running row needs frames");
    }
}

#[test]
fn a_drag_that_is_not_clearly_a_throw_leaves_it_where_it_is_let_go() {
    let right = |pause, pixels| (pause, Point::new(pixels, 0));
    let fast = vec![right(8, 24); 12];
    let after_fast = |rest: &[(u64, Point)]| [&fast[..], rest].concat();
    let cases = [
        ("slow", vec![right(8, 5); 30], 0),
        ("paused", fast.clone(), 50),
        ("braking", after_fast(&[21, 18, 15, 12, 10, 8].map(|it| right(8, it))), 0),
        ("one leap", vec![right(8, 5), right(30, 1), right(30, 400)], 0),
        ("all in one turn", vec![right(0, 24); 20], 0),
        ("bunched after a stall", after_fast(&[right(200, 90), right(1, 60), right(1, 40)]), 1),
        (
            "slow, but late",
            [&[right(8, 4); 20][..], &[right(90, 4)], &[right(1, 4); 12]].concat(),
            0,
        ),
    ];
    for (name, steps, pause) in cases {
        let mut stage = Stage::new();
        let pointer = stage.drag(steps);
        stage.wait(pause);
        stage.release(pointer);
        let place = stage.rect();
        assert_eq!((place.center(), stage.saved_places()), (pointer, vec![feet(place)]), "{name}");
        assert!(stage.film(1000).iter().all(|(it, ..)| *it == place), "{name}");
    }
}

#[test]
fn a_throw_bounces_lands_with_a_squash_trots_to_a_stop_and_is_saved_once() {
    let mut stage = Stage::new();
    stage.throw(UP_AND_RIGHT);
    let start = stage.rect();
    let mut film = stage.film(600);
    assert_eq!(stage.saved_places(), []);
    film.extend(stage.film(3400));
    assert!(film.iter().all(|(it, ..)| it.intersection(AREA) == Some(*it)));
    assert!(film.iter().any(|(it, ..)| it.y < start.y - 100), "it did not rise");

    let against = |is_there: fn(&Rect) -> bool| film.iter().filter(move |it| is_there(&it.0));
    assert!(against(|it| it.right() == 2000).any(|it| it.1.stretch.0 < 0.85));
    assert!(against(|it| it.bottom() == 1000).any(|it| it.1.stretch.1 < 0.85));
    let landing = film.iter().rposition(|(it, ..)| it.bottom() < 1000).unwrap() + 1;
    let end = stage.rect();
    assert!(film[landing].0.x > end.x + 30 && film[landing + 20].2 == 2, "it did not trot left");
    assert_eq!(stage.saved_places(), [feet(end)]);
    assert!(stage.film(3000).iter().all(|(it, ..)| *it == end));
}

#[test]
fn a_flight_has_the_displays_rate_and_costs_nothing_afterwards() {
    let mut stage = Stage::new();
    stage.report("a", State::Working);
    stage.throw(UP_AND_RIGHT);
    assert!((60..=72).contains(&stage.wake_ups_in(1000)));
    stage.wait(4000);
    assert!(stage.wake_ups_in(1000) < 10 && stage.row() == 7 && stage.transform().is_none());
}

#[test]
fn it_can_be_caught_and_that_is_no_click() {
    let mut stage = Stage::new();
    stage.report("a", State::Review);
    stage.throw(UP_AND_RIGHT);
    stage.wait(150);
    // The screen is a frame or two behind.
    let seen = stage.rect().center();
    stage.wait(34);
    stage.press(seen);
    let caught = stage.rect();
    assert!(caught.contains(seen) && stage.film(3000).iter().all(|(it, ..)| *it == caught));
    stage.release(seen);
    stage.wait(3000);
    assert_eq!((stage.rect(), stage.saved_places()), (caught, vec![feet(caught)]));
    assert_eq!(stage.behavior.activities().ranked().len(), 1);
}

#[test]
fn cards_wait_for_the_landing_and_a_pointer_on_the_way_changes_nothing() {
    let mut stage = Stage::new();
    stage.report("a", State::Waiting);
    stage.throw(UP_AND_RIGHT);
    for _ in 0..20 {
        stage.wait(30);
        stage.point(stage.rect().center());
        assert!(stage.behavior.layout().cards.is_empty() && !stage.behavior.is_being_handled());
    }
    stage.wait(4000);
    assert_eq!((stage.behavior.layout().cards.len(), stage.rect().bottom()), (1, 1000));
}

#[test]
fn whatever_cuts_a_flight_short_leaves_it_where_it_would_have_stopped() {
    let mut undisturbed = Stage::new();
    undisturbed.throw(UP_AND_RIGHT);
    undisturbed.wait(5000);
    let end = feet(undisturbed.rect());

    fn prefer(stage: &mut Stage, preferences: Preferences) {
        stage.behavior.set_preferences(stage.now, preferences);
    }
    let cuts: [fn(&mut Stage); 10] = [
        |it| it.behavior.set_visible(it.now, false),
        |it| it.behavior.handle_quit(it.now),
        |it| it.behavior.set_full_screens(it.now, vec![AREA]),
        |it| it.behavior.resize(it.now, Resize::To(80)),
        |it| prefer(it, Preferences { mini: true, ..Preferences::default() }),
        |it| prefer(it, Preferences { reduced_motion: true, ..Preferences::default() }),
        |it| it.behavior.open_for_keys(it.now, KeyOpener::Hotkey),
        |it| it.behavior.handle_timeout(it.now + Duration::from_secs(3600)),
        |it| {
            let work_area = Rect::from_edges(0, 30, 2000, 1000);
            it.behavior.set_monitors(it.now, vec![Monitor { work_area, ..monitor(AREA, 1.0) }]);
        },
        |it| {
            it.behavior.set_monitors(it.now, vec![monitor(Rect::new(0, 0, 800, 600), 2.0)]);
            it.behavior.set_monitors(it.now, vec![monitor(AREA, 1.0)]);
        },
    ];
    for (index, cut) in cuts.into_iter().enumerate() {
        let mut stage = Stage::new();
        stage.report("a", State::Waiting);
        stage.throw(UP_AND_RIGHT);
        stage.wait(200);
        cut(&mut stage);
        assert_eq!((feet(stage.rect()), stage.saved_places().pop()), (end, Some(end)), "{index}");
    }
}

#[test]
fn a_move_in_mid_flight_wins() {
    let mut stage = Stage::new();
    stage.throw(UP_AND_RIGHT);
    stage.wait(100);
    stage.behavior.move_to(stage.now, Some(Point::new(10, 20)));
    assert!(stage.film(3000).iter().all(|(it, ..)| it.origin() == Point::new(10, 20)));
}

#[test]
fn a_throw_is_the_same_at_any_scale_and_keeps_to_its_monitor() {
    let ends = [1, 2].map(|scale| {
        let own = Rect::new(0, 0, 2000 * scale, 1000 * scale);
        let beside = monitor(Rect::new(own.right(), 0, 1000, 700), 1.5);
        let mut stage = Stage::new();
        stage.behavior.set_monitors(stage.now, vec![monitor(own, scale.into()), beside]);
        stage.behavior.move_to(stage.now, Some(Point::new(900, 400)));
        stage.throw(Point::new(UP_AND_RIGHT.x * scale, UP_AND_RIGHT.y * scale));
        assert!(stage.film(4000).iter().all(|(it, ..)| it.intersection(own) == Some(*it)));
        stage.behavior.placement().logical_corner().unwrap()
    });
    assert!(ends[0].distance_to(ends[1]) < 4.0, "{ends:?}");
}

#[test]
fn with_reduced_motion_or_in_mini_mode_it_neither_swings_nor_flies() {
    for (reduced_motion, mini) in [(true, false), (false, true)] {
        let mut stage = Stage::new();
        let preferences = Preferences { reduced_motion, mini, ..Preferences::default() };
        stage.behavior.set_preferences(stage.now, preferences);
        let pointer = stage.drag([(8, UP_AND_RIGHT); 10]);
        assert!(mini || stage.transform().is_none());
        stage.release(pointer);
        assert_eq!((stage.wake_ups_in(3000), stage.rect().center()), (0, pointer));
    }
}
