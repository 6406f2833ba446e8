//! What the pet shows: edges, states, new pictures, cards, and the fall back from wgpu.

use deskimp_core::model::geometry::{Point, Rect};
use testkit::desktop::{CORNER, TINT, eighths, until, wait_for};
use testkit::screen::BACKDROP;
use testkit::test_pet;

use crate::bottle::Bottle;

crate::under_wine!(
    it_appears_with_soft_edges_and_leaves_the_focus_alone,
    the_command_line_sets_its_state_size_and_place,
    a_changed_pet_or_setting_shows_at_once,
    a_card_shows_follows_the_theme_and_closes,
    when_wgpu_fails_the_cpu_takes_over,
);

pub const DARK_CARD: [u8; 3] = [38, 36, 47];
pub const LIGHT_CARD: [u8; 3] = [253, 252, 255];
pub const ABOVE_THE_PET: Rect = Rect::new(900, 0, 380, CORNER.y);

#[track_caller]
fn assert_soft_edges(desk: &Bottle) {
    let (solid, edge) =
        (test_pet::colour(0, 0, TINT), desk.screen.pixel(eighths(CORNER, 4.0, 0.5)));
    for ((solid, behind), shown) in solid.into_iter().zip(BACKDROP).zip(edge) {
        let blended = (u32::from(solid) * 100 + u32::from(behind) * 155) / 255;
        assert!(blended.abs_diff(shown.into()) <= 2, "the edge is {edge:?}");
    }
    assert_eq!(desk.screen.pixel(eighths(CORNER, 5.5, 2.5)), BACKDROP);
    assert_eq!(desk.screen.pixel(CORNER.origin()), BACKDROP);
}

fn it_appears_with_soft_edges_and_leaves_the_focus_alone(mut desk: Bottle) {
    desk.home.configure("reduced_motion = true");
    desk.start();
    desk.wait_for_place(CORNER);
    assert_soft_edges(&desk);
    assert_eq!(desk.focus(), desk.app);
    assert_eq!(desk.log(), "");
    desk.quit();
    desk.wait_until_hidden();
}

fn the_command_line_sets_its_state_size_and_place(mut desk: Bottle) {
    desk.start();
    for (state, row) in [("working", 7), ("review", 8), ("failed", 5), ("waiting", 6), ("idle", 0)]
    {
        desk.home.run(&["state", state]);
        desk.wait_for_row(CORNER, row);
    }
    desk.home.run(&["hide"]);
    desk.wait_until_hidden();
    // A second start shows the first.
    desk.home.run(&[]);
    desk.wait_for_place(CORNER);
    desk.home.run(&["size", "192"]);
    desk.home.run(&["move", "300", "200"]);
    desk.wait_for_place(Rect::new(300, 200, 192, 208));
}

fn a_changed_pet_or_setting_shows_at_once(mut desk: Bottle) {
    desk.start();
    test_pet::write_v2(&desk.home.pet("swatch"), 20);
    desk.wait_for_tint(20);
    test_pet::write_v2(&desk.home.pet("pip"), 30);
    desk.home.configure("pet = 'pip'");
    desk.wait_for_tint(30);
}

fn a_card_shows_follows_the_theme_and_closes(mut desk: Bottle) {
    desk.start();
    let card = |colour| desk.screen.extent(ABOVE_THE_PET, |pixel| pixel == colour);
    desk.home.run(&["state", "failed", "--title", "Fix the till"]);
    until("a card shows", || card(LIGHT_CARD).filter(|card| card.width > 300));
    desk.home.configure("theme = 'dark'");
    let dark = until("it is dark", || card(DARK_CARD).filter(|card| card.width > 300));
    desk.click(Point::new(dark.right() - 15, dark.y + 15), 1);
    wait_for("the card is closed", || card(DARK_CARD).is_none());
    assert_eq!(desk.home.json("status")["state"], "idle");
    assert_eq!((desk.clicks(), desk.focus()), (vec![], desk.app));
}

/// Wine 8 can't compile the shader, so this is as far as the wgpu path can be run here.
fn when_wgpu_fails_the_cpu_takes_over(mut desk: Bottle) {
    desk.home.configure("reduced_motion = true");
    test_pet::write_v2(&desk.home.pet("swatch"), TINT);
    desk.renderer = "gpu";
    desk.launch();
    desk.wait_for_place(CORNER);
    wait_for("wgpu has failed", || desk.log().contains("wgpu failed"));
    assert_soft_edges(&desk);
    assert_eq!(desk.home.json("status")["renderer"], "cpu");
}
