//! Projects' pets in the picker.

use std::fs;

use testkit::desktop::{Desk, wait_for};

crate::once!(a_project_is_given_a_pet_and_loses_it);

fn a_project_is_given_a_pet_and_loses_it(desk: Desk) {
    fs::create_dir_all(desk.home.path("code/shop")).unwrap();
    desk.home.configure("pet = 'tinbot'");
    let window = desk.open(&["pets"]);
    desk.click_on(&window, "Use for a project…");
    window.wait_for_text("Which project gets Tinbot?");
    desk.tab_to(&window, "Search projects");
    desk.type_text("~/code/shop");
    window.wait_for_text("Use this folder");
    desk.xdotool("key Return");
    window.wait_for_text("will show while ~/code/shop has threads");
    assert!(desk.home.settings().contains(r#""~/code/shop" = "tinbot""#));

    desk.click_on(&window, "Settings");
    desk.click_on(&window, "A pet for each project");
    wait_for("it is on", || desk.home.settings().contains("pet_for_each_project = true"));
    desk.click_on(&window, "Remove ~/code/shop");
    wait_for("the entry has gone", || !desk.home.settings().contains("~/code/shop\" = \"tinbot"));
}
