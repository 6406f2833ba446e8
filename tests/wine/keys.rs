//! A card that borrows the keyboard.

use deskimp_core::activity::card::CARD_WIDTH;
use testkit::desktop::wait_for;

use crate::bottle::Bottle;

crate::under_wine!(a_card_borrows_the_keyboard_and_gives_it_back);

fn a_card_borrows_the_keyboard_and_gives_it_back(mut desk: Bottle) {
    desk.home.configure("card_hotkey = 'ctrl+alt+k'");
    desk.start();
    let (_app, app) = desk.open_windows_app(&[]);
    desk.home.run(&["state", "waiting"]);
    let is_open = || desk.cards().iter().any(|card| card.bounds.width > CARD_WIDTH);
    for ending in ["Escape", "BackSpace"] {
        desk.activate(app);
        desk.xdotool("key ctrl+alt+k");
        wait_for("the card has the keyboard", || {
            is_open() && !desk.is_active(app) && desk.focus() != app
        });
        desk.xdotool(&format!("key {ending}"));
        wait_for("the app has it again", || !is_open() && desk.is_active(app));
    }
    assert!(desk.home.fail(&["card"], 1).contains("interrupted your typing"));
}
