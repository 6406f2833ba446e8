//! Projects' pets on a real desktop. The rules are tested in the core.

use std::fs;

use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::protocol::ProjectPetStatus;
use testkit::desktop::{CORNER, Desk, TINT, until, wait_for};
use testkit::screen::BACKDROP;
use testkit::test_pet;

use crate::cards::LIGHT_CARD;

const FOX: u8 = 130;
const OWL: u8 = 200;

crate::everywhere!(two_projects_pets_show_their_own_states_and_take_their_own_clicks);

fn cell_of(desk: &Desk, project: &str) -> Rect {
    until(&format!("{project} has a pet"), || {
        let pets = desk.home.json("status")["project_pets"].take();
        let pets: Vec<ProjectPetStatus> = serde_json::from_value(pets).unwrap();
        pets.into_iter().find(|it| it.project == project).map(|it| it.bounds)
    })
}

#[track_caller]
fn wait_for_pet(desk: &Desk, cell: Rect, row: u32, tint: u8) {
    wait_for(&format!("row {row} of tint {tint} shows"), || {
        desk.cell_in(cell).is_some_and(|shown| (shown.1, shown.2) == (row, tint))
    });
}

fn two_projects_pets_show_their_own_states_and_take_their_own_clicks(mut desk: Desk) {
    test_pet::write_v2(&desk.home.pet("fox"), FOX);
    test_pet::write_v2(&desk.home.pet("owl"), OWL);
    desk.home.configure("pet = 'swatch'\n[project_pets]\n'~/shop' = 'fox'\n'~/blog' = 'owl'\n");
    desk.start();
    fs::create_dir_all(desk.home.path("shop/src")).unwrap();
    let mut job = desk.home.deskimp(&["exec", "--id", "build", "--", "false"]);
    job.current_dir(desk.home.path("shop/src")).output().unwrap();
    let shop = cell_of(&desk, "shop");
    // That job counts as in front wherever this test's own window has the focus, and has no card.
    desk.home.run(&["state", "failed", "--id", "lint", "--project", "shop"]);
    desk.home.run(&["state", "idle", "--id", "build"]);
    desk.home.run(&["state", "waiting", "--id", "post", "--project", "blog"]);
    desk.home.run(&["state", "working", "--id", "other"]);
    let blog = cell_of(&desk, "blog");
    for (cell, row, tint) in [(shop, 5, FOX), (blog, 6, OWL), (CORNER, 7, TINT)] {
        wait_for_pet(&desk, cell, row, tint);
    }
    for cell in [shop, blog] {
        let below = Rect::new(cell.x, cell.bottom(), cell.width, 20);
        wait_for("it has a tag", || desk.screen.extent(below, |it| it == LIGHT_CARD).is_some());
    }

    desk.home.run(&["toggle"]);
    desk.wait_until_hidden();
    desk.home.run(&["toggle"]);
    wait_for_pet(&desk, shop, 5, FOX);

    // Closing the failure's card leaves its pet with nothing to do.
    let card = until("the card is drawn", || {
        let card = desk.cards().into_iter().find(|it| it.id == "lint")?.bounds;
        desk.screen.extent(card, |it| it == LIGHT_CARD).filter(|it| it.width > 300).map(|_| card)
    });
    desk.click(Point::new(card.right() - 16, card.y + 16), 1);
    wait_for("the card has gone", || desk.cards().iter().all(|it| it.id != "lint"));
    desk.point_at(Point::new(5, 400));
    wait_for("its pet leaves", || {
        desk.screen.extent(shop.grown(20), |it| it != BACKDROP).is_none()
    });
    wait_for_pet(&desk, blog, 6, OWL);
}
