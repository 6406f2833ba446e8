//! The scenarios that matter most, on real mutter and KWin. `scripts/test-desktops` runs them.

use deskimp_core::activity::card::CARD_WIDTH;
use deskimp_core::model::geometry::Point;
use testkit::desktop::{CORNER, Desk, settles, stays, until, wait_for};
use testkit::screen::BOUNDS;

use crate::cards::{
    LIGHT_CARD, a_click_raises_the_terminal_and_its_focus_clears_finished_work,
    cards_and_the_badge_follow_the_theme_and_take_only_their_own_clicks, state, wait_for_card,
    wait_for_listed_card,
};
use crate::drawing::edges_are_soft_and_have_no_fringe;
use crate::handling::{
    commands_and_the_wheel_size_it_about_its_feet,
    it_runs_the_way_it_is_dragged_and_remembers_where_it_lands,
};
use crate::menus::{OTHER_TINT, menu, start_with_two_pets, thumbnail_in, wait_for_menu};
use crate::movement::a_thrown_pet_lands_in_view_is_saved_there_and_can_be_grabbed;
use crate::window::{
    it_stays_on_top_everywhere_and_never_takes_the_focus, only_drawn_pixels_take_clicks,
    the_hotkey_toggles_it_and_can_be_changed,
};

/// Makes a module for each desktop, with an ignored test of each scenario.
macro_rules! on {
    ($module:ident, $renderer:literal, [$($desktop:ident),+], $scenarios:tt) => {
        mod $module {
            $(on!($desktop, $renderer, $scenarios);)+
        }
    };
    ($desktop:ident, $renderer:literal, [$($scenario:ident),+ $(,)?]) => {
        mod $desktop {
            $(
                #[test]
                #[ignore = "needs mutter and KWin; run scripts/test-desktops"]
                fn $scenario() {
                    super::super::$scenario(testkit::desktop::Desk::$desktop($renderer))
                }
            )+
        }
    };
}

on!(
    cpu,
    "cpu",
    [mutter_wayland, mutter_x11, kwin_wayland, kwin_x11],
    [
        edges_are_soft_and_have_no_fringe,
        only_drawn_pixels_take_clicks,
        clicks_pass_through_the_margin_frame_after_frame,
        it_stays_on_top_everywhere_and_never_takes_the_focus,
        it_runs_the_way_it_is_dragged_and_remembers_where_it_lands,
        a_card_shows_and_its_cross_closes_it,
        a_card_takes_keys_and_gives_them_back,
        the_menu_switches_pets_and_a_click_outside_closes_it,
        it_does_not_show_over_a_full_screen_app,
    ]
);

on!(
    gpu,
    "gpu",
    [mutter_wayland, mutter_x11, kwin_wayland, kwin_x11],
    [
        edges_are_soft_and_have_no_fringe,
        only_drawn_pixels_take_clicks,
        it_stays_on_top_everywhere_and_never_takes_the_focus,
        it_runs_the_way_it_is_dragged_and_remembers_where_it_lands,
    ]
);

// A nested compositor passes the pointer on once a frame, which may be too seldom for a throw.
// Its pointer is absolute, like a tablet's, and XWayland 22 does not say when such a one leaves.
// There the wheel sometimes sizes the pet before the pointer has rested; the cause is not known.
on!(
    x11_only,
    "cpu",
    [mutter_x11, kwin_x11],
    [
        a_thrown_pet_lands_in_view_is_saved_there_and_can_be_grabbed,
        cards_and_the_badge_follow_the_theme_and_take_only_their_own_clicks,
        commands_and_the_wheel_size_it_about_its_feet,
        the_hotkey_toggles_it_and_can_be_changed,
        a_click_raises_the_terminal_and_its_focus_clears_finished_work,
    ]
);

/// The generated pet's frames all have one outline, which mutter 43 would apply only to the first.
fn clicks_pass_through_the_margin_frame_after_frame(mut desk: Desk) {
    desk.start();
    desk.home.run(&["state", "working"]);
    desk.wait_for_row(CORNER, 7);
    for step in 0..20 {
        let beside = Point::new(CORNER.x - 20, CORNER.y + step);
        desk.point_at(Point::new(5, 400));
        desk.click(beside, 1);
        wait_for(&format!("click {step} arrives"), || desk.clicks().contains(&beside));
    }
}

fn a_card_shows_and_its_cross_closes_it(mut desk: Desk) {
    desk.start();
    desk.home.run(&["state", "failed", "--title", "Tests"]);
    let card = wait_for_listed_card(&desk, LIGHT_CARD);
    desk.click(Point::new(card.right() - 15, card.y + 15), 1);
    wait_for("the card is closed", || state(&desk) == "idle");
    assert_eq!((desk.clicks(), desk.focus()), (vec![], desk.app));
}

fn a_card_takes_keys_and_gives_them_back(mut desk: Desk) {
    desk.start();
    desk.home.run(&["state", "waiting", "--title", "Tests"]);
    wait_for_card(&desk);
    let is_open = || desk.cards().iter().any(|card| card.bounds.width > CARD_WIDTH);
    desk.home.run(&["card"]);
    settles("the card is open", is_open);
    desk.xdotool("key Escape");
    wait_for("it closes, and the app has the keyboard", || !is_open() && desk.focus() == desk.app);
}

fn the_menu_switches_pets_and_a_click_outside_closes_it(mut desk: Desk) {
    start_with_two_pets(&mut desk);
    let wait_until_closed = || wait_for("the menu is closed", || menu(&desk).is_none());
    let thumbnail = until("the menu shows the other pet", || {
        desk.click(CORNER.center(), 3);
        let found = thumbnail_in(&desk, wait_for_menu(&desk), OTHER_TINT);
        desk.click(Point::new(100, 100), 1);
        wait_until_closed();
        found
    });

    desk.click(CORNER.center(), 3);
    wait_for_menu(&desk);
    desk.click(thumbnail, 1);
    desk.wait_for_tint(OTHER_TINT);
    wait_until_closed();
    wait_for("the app has the focus", || desk.focus() == desk.app);
}

/// Under Wayland the pet is not told of the app, which simply covers it.
fn it_does_not_show_over_a_full_screen_app(mut desk: Desk) {
    desk.start();
    desk.set_full_screen(desk.app, true);
    desk.wait_until_hidden();
    stays("it is out of sight", || desk.solid_part(BOUNDS).is_none());
    desk.set_full_screen(desk.app, false);
    desk.wait_for_place(CORNER);
}
