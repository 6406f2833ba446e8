//! What the pet costs while it has something to do, and how soon it answers a hand.

use std::f64::consts::TAU;
use std::thread::sleep;
use std::time::{Duration, Instant};

use deskimp_core::model::geometry::{Point, Rect};
use testkit::desktop::{CORNER, Desk};

use crate::hand::Hand;
use crate::measure::{Cost, print_times, time_until};
use crate::subject::{self, DESKTOPS};

const ROUNDS: u64 = 40;
pub const FAR_AWAY: Point = Point::new(5, 400);

pub fn costs() {
    for (desktop, new) in DESKTOPS {
        let mut desk = subject::furnish(new("auto"));
        desk.launch();
        let hand = Hand::on(&desk);
        // Round the pet once a second, so that it looks every way.
        let circle = |milliseconds: u64| {
            let (across, down) = (milliseconds as f64 / 1000.0 * TAU).sin_cos();
            Point::new((640.0 + across * 350.0) as i32, (420.0 + down * 350.0) as i32)
        };
        desk.home.run(&["move", "584", "360"]);
        // Not every pet has a gaze.
        desk.home.run(&["use", "imp"]);
        let cost = hand.moving(circle, || Cost::once_settled(&desk));
        println!("{desktop}, a 1,000 Hz mouse circling the pet: {cost}");

        desk.home.run(&["use", subject::NAME]);
        desk.home.run(&["move", "reset"]);
        hand.move_to(FAR_AWAY);
        desk.home.run(&["state", "working", "--title", "Make the tests pass", "--project", "imp"]);
        println!("{desktop}, working: {}", Cost::once_settled(&desk));
        // Work has a card only under the pointer. Its seconds tick, so this is the dearest card.
        hand.move_to(CORNER.center());
        println!("{desktop}, working, with its card: {}", Cost::once_settled(&desk));
        hand.move_to(FAR_AWAY);
        desk.home.run(&["state", "waiting", "--message", "May I run the migration?"]);
        println!("{desktop}, waiting, with its card: {}", Cost::once_settled(&desk));
    }
}

pub fn delays() {
    for (desktop, new) in DESKTOPS {
        let mut desk = new("cpu");
        desk.start();
        let hand = Hand::on(&desk);
        // sway tells no program where a distant pointer is.
        if desktop == "X11" {
            print_times("X11, pointer to gaze", gaze(&desk, &hand));
        }
        let (to_hide, to_show) = hotkey(&desk, &hand);
        print_times(&format!("{desktop}, hotkey to hidden"), to_hide);
        print_times(&format!("{desktop}, hotkey to shown"), to_show);
        let (places_a_second, lags) = drag(&desk, &hand);
        print_times(
            &format!("{desktop}, a drag shows {places_a_second:.0} places a second; lag"),
            lags,
        );
    }
}

/// The pauses vary, to meet the pet both asleep and at any point between two looks.
fn gaze(desk: &Desk, hand: &Hand) -> Vec<Duration> {
    let ways = [(Point::new(0, -300), (0, 9)), (Point::new(-300, 0), (4, 10))];
    let look = |round: u64| {
        let (offset, cell) = ways[round as usize % 2];
        sleep(Duration::from_millis(round * 3));
        hand.move_to(CORNER.center() + offset);
        time_until(|| desk.cell_in(CORNER).is_some_and(|(column, row, _)| (column, row) == cell))
    };
    (0..ROUNDS).map(look).collect()
}

fn hotkey(desk: &Desk, hand: &Hand) -> (Vec<Duration>, Vec<Duration>) {
    desk.set_up_hotkey(Some("super+alt+p"));
    // A fixed pause would fall in step with the compositor's frames.
    let press = |round: u64, to_show: bool| {
        sleep(Duration::from_millis(130 + round));
        hand.press_hotkey();
        time_until(|| desk.cell_in(CORNER).is_some() == to_show)
    };
    (0..ROUNDS).map(|round| (press(round, false), press(round, true))).unzip()
}

/// The hand moves a pixel in two milliseconds, so the distance that the pet trails by is a time.
fn drag(desk: &Desk, hand: &Hand) -> (f64, Vec<Duration>) {
    const LENGTH: Duration = Duration::from_millis(2000);
    let line = Rect::new(0, CORNER.center().y, CORNER.right(), 1);
    let left_edge = || desk.solid_part(line).map(|solid| solid.x);
    let at_first = left_edge().unwrap();
    hand.move_to(CORNER.center());
    sleep(Duration::from_millis(200));
    hand.set_button(true);
    sleep(Duration::from_millis(200));
    let path = |milliseconds: u64| CORNER.center() - Point::new(milliseconds as i32 / 2, 0);
    let (mut places, mut lags, start) = (Vec::new(), Vec::new(), Instant::now());
    hand.moving(path, || {
        while start.elapsed() < LENGTH {
            if let Some(edge) = left_edge() {
                let covered = Duration::from_millis(2 * (at_first - edge).max(0) as u64);
                lags.push(start.elapsed().saturating_sub(covered));
                places.push(edge);
            }
            sleep(Duration::from_millis(1));
        }
    });
    hand.set_button(false);
    places.dedup();
    (places.len() as f64 / LENGTH.as_secs_f64(), lags)
}
