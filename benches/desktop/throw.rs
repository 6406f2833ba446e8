//! A throw: how many of its frames reach the screen, what they cost, and what the pet costs after.

use std::thread::sleep;
use std::time::{Duration, Instant};

use deskimp_core::model::geometry::{Point, Rect};
use testkit::desktop::{CORNER, Desk};
use testkit::screen::{BACKDROP, BOUNDS};

use crate::hand::Hand;
use crate::measure::{Cost, percentile, print_times, time_until};
use crate::subject::{self, DESKTOPS};

const THROWS: usize = 7;
const START: Rect = Rect { x: 1100, y: 500, ..CORNER };
/// The hand's step each millisecond, and how long it takes before it lets go.
const PACE: Point = Point::new(-1, -1);
const RUN_UP: Duration = Duration::from_millis(150);
/// The pet is in the air for longer than this, so it has a new picture for each frame.
const WATCHED: Duration = Duration::from_millis(900);
/// It has come to rest by then.
const WHOLE_THROW: Duration = Duration::from_secs(4);

pub fn costs() {
    for renderer in ["cpu", "gpu"] {
        for (desktop, new) in DESKTOPS {
            let mut desk = subject::furnish(new(renderer));
            desk.launch();
            let (hand, name) = (Hand::on(&desk), format!("{desktop}, {renderer}"));
            let watch = |_| throwing(&desk, &hand, || frame_times(&desk));
            let gaps: Vec<_> = (0..THROWS).flat_map(watch).collect();
            let rate = gaps.len() as f64 / gaps.iter().sum::<Duration>().as_secs_f64();
            let longest = percentile(&gaps, 100);
            let what = format!("{rate:.1} frames a second, at most {longest:.0} ms apart");
            print_times(&format!("{name}: a throw shows {what}"), gaps);
            // Watching the screen would slow the pet, so these throws are not watched.
            let cost = |_| throwing(&desk, &hand, || Cost::during(&desk, || sleep(WATCHED)));
            let mut costs: Vec<_> = (0..THROWS).map(cost).collect();
            costs.sort_by(|a, b| a.percent_of_a_core.total_cmp(&b.percent_of_a_core));
            println!("{name}, flying: {}", costs[THROWS / 2]);
            println!("{name}, after: {}", Cost::once_settled(&desk));
        }
    }
}

/// Throws the pet up and to the left, and runs `measure` from the moment that it is let go.
fn throwing<T>(desk: &Desk, hand: &Hand, measure: impl FnOnce() -> T) -> T {
    desk.home.run(&["move", &START.x.to_string(), &START.y.to_string()]);
    let grip = START.center();
    time_until(|| desk.screen.pixel(grip) != BACKDROP);
    sleep(Duration::from_millis(300));
    hand.move_to(grip);
    // It jumps when the pointer meets it.
    sleep(Duration::from_millis(1500));
    hand.set_button(true);
    sleep(Duration::from_millis(100));
    let path = |time: u64| grip + Point::new(PACE.x * time as i32, PACE.y * time as i32);
    hand.moving(path, || {
        sleep(RUN_UP);
        hand.set_button(false);
    });
    let result = measure();
    sleep(WHOLE_THROW - WATCHED);
    let bottom = desk.home.json("status")["y"].as_i64().unwrap() as i32 + START.height;
    assert!(bottom > START.bottom(), "the pet was put down, and not thrown");
    result
}

/// The times between changes of the screen. Only some rows are read, so that looking costs little.
fn frame_times(desk: &Desk) -> Vec<Duration> {
    let rows = || (40..BOUNDS.height).step_by(40).map(|y| Rect { y, height: 1, ..BOUNDS });
    let (start, mut changes) = (Instant::now(), Vec::new());
    let mut last = desk.screen.snapshot(rows());
    while start.elapsed() < WATCHED {
        let now = desk.screen.snapshot(rows());
        if now != last {
            changes.push(Instant::now());
        }
        last = now;
        sleep(Duration::from_millis(1));
    }
    // On X11 a frame's picture and its move can reach the screen one just after the other.
    changes.dedup_by(|later, first| *later < *first + Duration::from_millis(8));
    changes.windows(2).map(|two| two[1] - two[0]).collect()
}
