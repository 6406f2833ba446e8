//! What a stroll costs.

use std::thread::sleep;
use std::time::Duration;

use deskimp_core::model::geometry::{Point, Rect};

use crate::hand::Hand;
use crate::measure::{Cost, time_until};
use crate::subject::DESKTOPS;

pub fn costs() {
    for (desktop, new) in DESKTOPS {
        let mut desk = new("cpu");
        desk.start();
        Hand::on(&desk).move_to(Point::new(5, 5));
        desk.home.configure("roam = true");
        let feet = || desk.solid_part(Rect::new(0, 780, 1280, 1));
        let before = feet();
        time_until(|| feet() != before);
        let cost = Cost::during(&desk, || sleep(Duration::from_secs(1)));
        println!("{desktop}, strolling: {cost}");
    }
}
