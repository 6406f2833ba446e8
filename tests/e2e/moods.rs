//! Dozing, waking and being stroked, with the pet as lively as a user's.

use std::thread::sleep;
use std::time::Duration;

use deskimp_core::model::geometry::{Point, Rect};
use testkit::desktop::{CORNER, Desk, eighths, wait_for};
use testkit::screen::BACKDROP;

crate::on_both_desktops!(it_dozes_without_waking_and_greets_the_user, strokes_please_it);

/// Only the largest "z" reaches this far from the pet.
const BESIDE_THE_HEAD: Rect = Rect::new(CORNER.x - 40, CORNER.y, 30, CORNER.height / 2);
const HEART: [u8; 3] = [255, 105, 140];

fn has_z(desk: &Desk) -> bool {
    desk.screen.extent(BESIDE_THE_HEAD, |pixel| pixel != BACKDROP).is_some()
}

fn wait_for_snoring(desk: &Desk) {
    // Nodding off takes longer than this, which would otherwise use up half of the time limit.
    sleep(Duration::from_secs(8));
    wait_for("it snores", || has_z(desk));
}

fn it_dozes_without_waking_and_greets_the_user(mut desk: Desk) {
    // On sway this is a stand-in for Hyprland, which a pet that is awake polls.
    let variables = desk.reveal_the_pointer();
    desk.home.environment.extend(variables);
    desk.home.environment.push(("DESKIMP_AWAY_AFTER_SECONDS", "2".into()));
    desk.home.enliven();
    desk.start();
    wait_for_snoring(&desk);
    let is_still = || desk.wake_ups_during(|| sleep(Duration::from_secs(2))) == 0;
    wait_for("it stops drawing", is_still);
    wait_for("it sleeps on", || is_still() && is_still());
    assert!(has_z(&desk));

    desk.point_at(Point::new(300, 300));
    desk.wait_for_row(CORNER, 3);
    wait_for("the z has gone", || !has_z(&desk));

    wait_for_snoring(&desk);
    desk.home.run(&["state", "working"]);
    desk.wait_for_row(CORNER, 7);
    wait_for("an agent has woken it", || !has_z(&desk));
}

fn strokes_please_it(mut desk: Desk) {
    desk.home.enliven();
    desk.start();
    let has_heart = || desk.screen.extent(CORNER, |pixel| pixel == HEART).is_some();
    wait_for("a heart rises", || {
        [3.0, 5.0].into_iter().any(|across| {
            desk.point_at(eighths(CORNER, across, 4.0));
            sleep(Duration::from_millis(60));
            has_heart()
        })
    });
    wait_for("the hearts have gone", || !has_heart());
    desk.wait_for_place(CORNER);
    assert_eq!((desk.clicks(), desk.focus()), (vec![], desk.app));
}
