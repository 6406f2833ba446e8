//! What the pet costs while nothing happens, counted in wake-ups of all its threads.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use deskimp_core::model::geometry::Point;
use testkit::desktop::{CORNER, Desk, settles, wait_for};
use testkit::screen::BOUNDS;

use crate::drawing::{TOLERANCE, difference};

crate::on_both_desktops!(
    it_wakes_at_most_twice_a_second_and_not_at_all_while_hidden,
    a_still_pet_gives_up_the_gpu_and_a_moving_one_takes_it_again
);

fn settle(desk: &Desk) {
    // On a busy machine, one quiet stretch may be only a pause in the start-up.
    let is_quiet = || desk.wake_ups_during(|| sleep(Duration::from_secs(2))) <= 8;
    wait_for("start-up is over", || is_quiet() && is_quiet())
}

#[track_caller]
pub fn assert_it_rests(desk: &Desk) {
    settle(desk);
    // One whole loop of a steady pet is 6.6 s. The core's tests count a lively one's frames.
    let at_rest = desk.wake_ups_during(|| sleep(Duration::from_millis(6600)));
    assert!((1..=13).contains(&at_rest), "{at_rest} wake-ups");
}

fn it_wakes_at_most_twice_a_second_and_not_at_all_while_hidden(mut desk: Desk) {
    desk.start_tray();
    desk.launch();
    let is_imp_red = |[red, green, _]: [u8; 3]| red > 200 && green < 140;
    wait_for("the tray has the icon", || {
        desk.screen.extent(BOUNDS, is_imp_red).is_some_and(|red| red.y < 32)
    });
    assert_it_rests(&desk);

    // The first key typed swaps the keyboard map, which every X11 client is told of.
    desk.xdotool("key a");
    desk.home.run(&["state", "working"]);
    desk.home.run(&["hide"]);
    settle(&desk);
    let hidden = desk.wake_ups_during(|| {
        desk.point_at(Point::new(500, 500));
        desk.xdotool("type Hello");
        sleep(Duration::from_secs(4));
    });
    assert_eq!(hidden, 0);
}

fn a_still_pet_gives_up_the_gpu_and_a_moving_one_takes_it_again(mut desk: Desk) {
    desk.renderer = "gpu";
    desk.home.configure("reduced_motion = true");
    desk.start();
    let threads = format!("/proc/{}/task", desk.pet.as_ref().unwrap().id());
    let driver_runs = || {
        let names = fs::read_dir(&threads).unwrap().map(|it| it.unwrap().path().join("comm"));
        names.flat_map(fs::read_to_string).any(|name| name.starts_with("llvmpipe"))
    };
    assert!(driver_runs());
    settle(&desk);
    let by_gpu = desk.screen.pixels(CORNER);

    sleep(Duration::from_secs(25));
    wait_for("the driver's threads have ended", || !driver_runs());
    settles("the CPU shows the same", || {
        difference(&by_gpu, &desk.screen.pixels(CORNER)) <= TOLERANCE
    });
    assert_eq!(desk.wake_ups_during(|| sleep(Duration::from_secs(3))), 0);

    desk.home.configure("reduced_motion = false");
    desk.home.run(&["state", "working"]);
    desk.wait_for_renderer("gpu");
    desk.home.run(&["state", "failed"]);
    desk.wait_for_row(CORNER, 5);
    desk.quit();
}
