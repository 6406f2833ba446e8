//! The menu in a real tray, and the one we draw.

use deskimp_core::model::geometry::{Point, Rect};
use testkit::desktop::{CORNER, Desk, TINT, stays, until, wait_for};
use testkit::screen::BOUNDS;
use testkit::test_pet;

use crate::cards::LIGHT_CARD;

pub const OTHER_TINT: u8 = 180;

crate::on_both_desktops!(a_tray_that_starts_later_gets_the_icon_and_switches_pets);

crate::everywhere!(a_right_click_opens_our_own_menu,);

pub fn start_with_two_pets(desk: &mut Desk) {
    test_pet::write_v2(&desk.home.pet("other"), OTHER_TINT);
    desk.home.configure("pet = 'swatch'\n");
    desk.start();
}

/// Around our own menu and its submenus. A badge has the same colour, but is narrow.
pub fn menu(desk: &Desk) -> Option<Rect> {
    desk.screen.extent(BOUNDS, |pixel| pixel == LIGHT_CARD).filter(|menu| menu.width > 150)
}

#[track_caller]
pub fn wait_for_menu(desk: &Desk) -> Rect {
    until("the menu shows", || menu(desk))
}

/// Where the thumbnail of the pet with this tint is.
#[track_caller]
pub fn thumbnail_in(desk: &Desk, menu: Rect, tint: u8) -> Option<Point> {
    let wanted = test_pet::colour(0, 0, tint);
    desk.screen
        .extent(menu, |pixel| (0..3).all(|i| pixel[i].abs_diff(wanted[i]) <= 2))
        .map(Rect::center)
}

fn a_tray_that_starts_later_gets_the_icon_and_switches_pets(mut desk: Desk) {
    start_with_two_pets(&mut desk);
    desk.start_tray();
    let is_imp_red = |[red, green, _]: [u8; 3]| red > 200 && green < 140;
    let icon =
        until("the icon shows", || desk.screen.extent(Rect::new(0, 0, 1280, 32), is_imp_red))
            .center();

    // The tray fetches the menu some time after the icon.
    let thumbnail = until("the tray's menu shows the other pet", || {
        desk.click(icon, 3);
        std::thread::sleep(std::time::Duration::from_millis(700));
        let found = thumbnail_in(&desk, BOUNDS, OTHER_TINT);
        found.is_none().then(|| desk.xdotool("key Escape"));
        found
    });
    desk.click(thumbnail, 1);
    desk.wait_for_tint(OTHER_TINT);
    wait_for("the choice is saved", || desk.home.settings() == "pet = \"other\"\n");

    desk.click(icon, 1);
    wait_for("a click on the icon hides it", || desk.cell_in(CORNER).is_none());
}

fn a_right_click_opens_our_own_menu(mut desk: Desk) {
    desk.record_what_is_opened();
    start_with_two_pets(&mut desk);
    let wait_until_closed = |desk: &Desk| wait_for("the menu is closed", || menu(desk).is_none());
    let open = |desk: &Desk| {
        wait_until_closed(desk);
        desk.click(CORNER.center(), 3);
        wait_for_menu(desk)
    };

    open(&desk);
    desk.click(Point::new(100, 100), 1);
    wait_until_closed(&desk);
    assert_eq!(desk.clicks(), []);

    let thumbnail = until("the menu shows the other pet", || {
        let found = thumbnail_in(&desk, open(&desk), OTHER_TINT);
        found.is_none().then(|| desk.xdotool("key Escape"));
        found
    });
    desk.click(thumbnail, 1);
    desk.wait_for_tint(OTHER_TINT);
    desk.home.run(&["use", "swatch"]);
    desk.wait_for_tint(TINT);

    open(&desk);
    desk.xdotool("key Up Up Return");
    let pets = desk.home.path(".codex/pets").display().to_string();
    desk.wait_until_opened(&pets);

    let alone = open(&desk);
    desk.xdotool("key s s Right");
    wait_for("a submenu shows", || wait_for_menu(&desk).width > alone.width + 100);
    desk.xdotool("key l Return");
    wait_for("it is large", || desk.home.json("status")["size"] == 192);
    stays("the app has the focus", || desk.focus() == desk.app);

    open(&desk);
    desk.xdotool("key q Return");
    assert_eq!(desk.pet.take().unwrap().exit_code(), Some(0));
}
