//! The picker's window.

use testkit::desktop::{Process, TINT, wait_for};
use testkit::screen::BOUNDS;
use testkit::test_pet;

use crate::bottle::Bottle;
use crate::commands::build_agent;

crate::under_wine!(
    the_picker_shows_a_pet_and_opens_only_once,
    a_logoff_waits_until_the_picker_has_quit
);

fn the_picker_shows_a_pet_and_opens_only_once(desk: Bottle) {
    test_pet::write_v2(&desk.home.pet("swatch"), TINT);
    let mut picker = Process::spawn(&mut desk.home.deskimp(&["pets"]));
    wait_for("the pet's picture shows", || {
        desk.screen.extent(BOUNDS, |pixel| pixel == test_pet::colour(0, 0, TINT)).is_some()
    });
    desk.tool(&desk.home.program, &["pets"]);
    desk.screen.close_active_window();
    assert_eq!(picker.exit_code(), Some(0));
}

fn a_logoff_waits_until_the_picker_has_quit(desk: Bottle) {
    build_agent(&desk, "session.exe");
    test_pet::write_v2(&desk.home.pet("swatch"), TINT);
    let mut picker = Process::spawn(&mut desk.home.deskimp(&["pets"]));
    wait_for("the pet's picture shows", || {
        desk.screen.extent(BOUNDS, |pixel| pixel == test_pet::colour(0, 0, TINT)).is_some()
    });
    assert_eq!(desk.windows(&["session.exe", "logoff", "cancelled"]), "running");
    assert_eq!(desk.windows(&["session.exe", "logoff", "confirmed"]), "ended");
    assert_eq!(picker.exit_code(), Some(0));
}
