//! How smoothly a thrown pet flies, and what that and roaming cost.

use std::thread::sleep;
use std::time::{Duration, Instant};

use deskimp_core::model::geometry::{Point, Rect};
use testkit::desktop::{CORNER, Desk};

use crate::hand::Hand;
use crate::measure::{Cost, print_times, time_until};
use crate::subject::DESKTOPS;

const THROWS: usize = 10;
/// The pet is in the air, and clear of every edge, for longer than this.
const WATCHED: Duration = Duration::from_millis(500);
const START: Rect = Rect { x: 60, y: 450, ..CORNER };

pub fn throws() {
    for (desktop, new) in DESKTOPS {
        let mut desk = new("cpu");
        desk.start();
        let hand = Hand::on(&desk);
        let gaps: Vec<_> = (0..THROWS).flat_map(|_| gaps_in_flight(&desk, &hand)).collect();
        let rate = gaps.len() as f64 / gaps.iter().sum::<Duration>().as_secs_f64();
        print_times(&format!("{desktop}, a throw shows {rate:.0} places a second; gap"), gaps);
        throw(&desk, &hand);
        println!("{desktop}, in flight: {}", Cost::during(&desk, || sleep(WATCHED * 2)));
        println!("{desktop}, after a throw: {}", Cost::once_settled(&desk));

        desk.home.configure("roam = true");
        hand.move_to(Point::new(5, 5));
        let is_on_floor = || desk.solid_part(Rect::new(0, 780, 1280, 1));
        let before = is_on_floor();
        time_until(|| is_on_floor() != before);
        println!("{desktop}, strolling: {}", Cost::during(&desk, || sleep(WATCHED * 2)));
    }
}

fn throw(desk: &Desk, hand: &Hand) {
    desk.home.run(&["move", &START.x.to_string(), &START.y.to_string()]);
    desk.wait_for_place(START);
    hand.move_to(START.center());
    sleep(Duration::from_millis(100));
    hand.set_button(true);
    let path = |milliseconds: u64| {
        START.center() + Point::new(milliseconds as i32, -(milliseconds as i32))
    };
    hand.moving(path, || {
        sleep(Duration::from_millis(120));
        hand.set_button(false);
    });
}

/// The times between the places that the screen shows. Reading all of it would take longer than a
/// frame, so only a few lines are read.
fn gaps_in_flight(desk: &Desk, hand: &Hand) -> Vec<Duration> {
    throw(desk, hand);
    let lines = [230, 290, 350, 410].map(|y| Rect::new(0, y, 1000, 1));
    let left_edge = || lines.iter().filter_map(|&line| Some(desk.solid_part(line)?.x)).min();
    let (mut changes, mut last, start) = (Vec::new(), left_edge(), Instant::now());
    while start.elapsed() < WATCHED {
        let edge = left_edge();
        if edge > last {
            changes.push(Instant::now());
            last = edge;
        }
        sleep(Duration::from_millis(1));
    }
    changes.windows(2).map(|pair| pair[1] - pair[0]).collect()
}
