//! What a moving pet needs from its monitor.

use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::model::monitor::Monitor;

use crate::stage::{Stage, monitor};

#[test]
fn frames_come_at_the_rate_of_the_pets_monitor_or_else_sixty_a_second() {
    let rates =
        [(Some(144.0), 144), (Some(30.0), 30), (None, 60), (Some(0.0), 60), (Some(1.0), 60)];
    let places = || (0..).step_by(1000).zip(rates);
    let monitors = places().map(|(x, (refresh_rate, _))| Monitor {
        refresh_rate,
        ..monitor(Rect::new(x, 0, 1000, 800), 1.0)
    });
    let mut stage = Stage::new();
    stage.behavior.set_monitors(stage.now, monitors.collect());
    for (x, (_, expected)) in places() {
        stage.behavior.move_to(stage.now, Some(Point::new(x + 400, 300)));
        assert_eq!(stage.behavior.frame_interval().as_secs_f64().recip().round() as i32, expected);
    }
}

#[test]
fn a_resting_pets_room_is_inside_the_work_area() {
    let mut stage = Stage::new();
    stage.behavior.move_to(stage.now, Some(Point::default()));
    assert_eq!(stage.behavior.scene().unwrap().room, Rect::new(0, 0, 232, 241));
}
