//! The pet stays out of the way: clicks, focus, stacking, workspaces and the hotkey.

use deskimp_core::model::geometry::Point;
use testkit::desktop::{CORNER, Desk, eighths, stays, wait_for};
use testkit::screen::{BACKDROP, BOUNDS};

crate::on_both_desktops!(the_hotkey_toggles_it_and_can_be_changed);

crate::everywhere!(
    only_drawn_pixels_take_clicks,
    a_pet_that_never_changes_frame_passes_clicks_on_too,
    it_stays_on_top_everywhere_and_never_takes_the_focus,
);

pub fn only_drawn_pixels_take_clicks(mut desk: Desk) {
    desk.start();
    assert_only_drawn_pixels_take_clicks(&desk);
}

fn a_pet_that_never_changes_frame_passes_clicks_on_too(mut desk: Desk) {
    desk.home.configure("reduced_motion = true");
    desk.start();
    assert_only_drawn_pixels_take_clicks(&desk);
}

pub fn assert_only_drawn_pixels_take_clicks(desk: &Desk) {
    let (margin, hole) = (eighths(CORNER, 0.4, 4.0), eighths(CORNER, 5.5, 2.5));
    for point in [margin, CORNER.center(), hole] {
        desk.click(point, 1);
    }
    let mut passed_on = Vec::new();
    wait_for("the last click arrives", || {
        passed_on.extend(desk.clicks());
        passed_on.contains(&hole)
    });
    assert_eq!(passed_on, [margin, hole]);
}

pub fn it_stays_on_top_everywhere_and_never_takes_the_focus(mut desk: Desk) {
    desk.start();
    for _before_and_after_being_hidden in 0..2 {
        desk.click(CORNER.center(), 1);
        stays("the app has the focus", || desk.focus() == desk.app);

        desk.click(Point::new(50, 50), 1);
        stays("it is above the raised app", || desk.cell_in(CORNER).is_some());

        desk.show_workspace(1);
        wait_for("the app is gone and the pet is not", || {
            desk.screen.pixel(BOUNDS.center()) != BACKDROP && desk.cell_in(CORNER).is_some()
        });
        desk.show_workspace(0);
        wait_for("the app is back", || desk.focus() == desk.app);

        desk.home.run(&["hide"]);
        desk.wait_until_hidden();
        desk.home.run(&["show"]);
        desk.wait_for_place(CORNER);
    }
}

pub fn the_hotkey_toggles_it_and_can_be_changed(mut desk: Desk) {
    desk.start();
    desk.set_up_hotkey(Some("super+alt+p"));
    desk.xdotool("key super+alt+p");
    desk.wait_until_hidden();
    desk.xdotool("key Caps_Lock Num_Lock super+alt+p");
    desk.wait_for_place(CORNER);

    // Long enough for the key to repeat.
    desk.xdotool("keydown super+alt+p");
    desk.wait_until_hidden();
    (0..2).for_each(|_| stays("a held key counts once", || desk.cell_in(CORNER).is_none()));
    desk.xdotool("keyup super+alt+p");

    desk.home.configure("hotkey = 'Ctrl+F9'");
    desk.set_up_hotkey(Some("ctrl+f9"));
    desk.xdotool("key super+alt+p ctrl+F9");
    desk.wait_for_place(CORNER);

    desk.home.configure("hotkey = 'off'");
    desk.set_up_hotkey(None);
    desk.xdotool("key ctrl+F9");
    stays("it shows", || desk.cell_in(CORNER).is_some());
}
