//! The pointer, the keys and the menu, among several pets.

use deskimp_core::activity::dialog::{Answer, InstructionKind};
use deskimp_core::activity::{AgentEvent, State};
use deskimp_core::app::Effect;
use deskimp_core::model::geometry::Point;
use deskimp_core::model::hotkey::{HotkeyAction, Key};
use deskimp_core::model::input::{Button, Input};
use deskimp_core::model::menu::Kind;
use deskimp_core::settings::Change;

use super::rig::Office;
use super::{EACH, TWO};
use crate::answering::rig::command;

fn ask(office: &mut Office, id: &str, folder: &str) {
    office.work(id, folder, State::Waiting);
    office.agent(AgentEvent::Dialog { id: id.into(), dialog: Some(Box::new(command("ls"))) });
}

/// Right-clicks, and chooses the rows with these labels in turn.
fn choose(office: &mut Office, at: Point, labels: &[&str]) {
    office.input(Input::PointerMoved(at));
    office.serve();
    office.input(Input::Pressed(Button::Secondary, at));
    office.input(Input::Released(Button::Secondary, at));
    let menu = office.effects.iter().rev().find_map(|effect| match effect {
        Effect::OpenMenu(menu, _) => Some(Kind::Submenu(menu.clone())),
        _ => None,
    });
    let chosen = labels.iter().fold(menu.unwrap(), |kind, label| {
        let Kind::Submenu(items) = kind else { panic!("{label} is in no menu") };
        let found = items.iter().find(|it| it.label.starts_with(label));
        found.unwrap_or_else(|| panic!("{label} is not in {items:?}")).kind.clone()
    });
    let Kind::Action(action) = chosen else { panic!("{labels:?} does nothing") };
    office.input(Input::Chose(action));
    office.serve();
}

#[test]
fn only_the_pet_under_the_pointer_is_dragged_and_sized_and_it_remembers() {
    let mut office = Office::new(TWO);
    office.work("a", "/code/shop", State::Working);
    office.work("b", "/code/blog", State::Working);
    let (main, blog) = (office.core.behavior().placement().rect(), office.pet("blog"));
    let (from, to) = (office.pet("shop").bounds.center(), Point::new(300, 300));
    office.input(Input::Pressed(Button::Primary, from));
    for point in [blog.bounds.center(), to] {
        office.input(Input::PointerMoved(point));
        office.wait(1000);
    }
    office.input(Input::Released(Button::Primary, to));
    office.input(Input::PointerMoved(to + Point::new(1, 0)));
    office.wait(2000);
    office.input(Input::Wheel(2.0));
    office.wait(1000);
    let shop = office.pet("shop");
    assert!(shop.bounds.contains(to) && shop.bounds.width == 131, "{shop:?}");
    assert_eq!((office.core.behavior().placement().rect(), office.pet("blog")), (main, blog));
    assert!(!office.effects.iter().any(|it| matches!(it, Effect::SaveSetting(..))));

    let mut again = office.restart(TWO);
    again.work("a", "/code/shop", State::Working);
    assert_eq!(again.pet("shop"), shop);
}

#[test]
fn a_pet_gives_way_to_one_in_its_place_without_forgetting_it() {
    let mut office = Office::new(TWO);
    office.work("a", "/code/shop", State::Working);
    let own = office.pet("shop").bounds;
    let mut office = office.restart(TWO);
    office.work("b", "/code/blog", State::Working);
    office.work("a", "/code/shop", State::Working);
    assert_eq!(office.pet("blog").bounds, own);
    assert_eq!(office.pet("shop").bounds.intersection(own), None);
    let mut office = office.restart(TWO);
    office.work("a", "/code/shop", State::Working);
    assert_eq!(office.pet("shop").bounds, own);
}

#[test]
fn each_pets_buttons_wait_until_they_are_drawn_and_still() {
    let mut office = Office::new(TWO);
    ask(&mut office, "a", "/code/shop");
    office.wait(1000);
    office.draws = false;
    ask(&mut office, "b", "/code/blog");
    office.wait(1000);
    office.draws = true;
    office.press("b", "allow");
    office.leave();
    office.wait(300);
    office.press("b", "allow");
    assert_eq!(office.told(), []);
    for id in ["b", "a"] {
        office.leave();
        office.wait(1000);
        office.press(id, "allow");
        let told = office.told();
        assert!(matches!(&told[..], [(to, InstructionKind::Answer(_, Answer::Allow))] if to == id));
    }
}

#[test]
fn the_keys_go_through_every_pets_cards_and_one_has_them_at_a_time() {
    let mut office = Office::new(TWO);
    office.work("c", "/code/other", State::Review);
    ask(&mut office, "b", "/code/blog");
    ask(&mut office, "a2", "/code/shop");
    ask(&mut office, "a1", "/code/shop");
    for id in ["a1", "a2", "b", "c", "a1", "a2", "b"] {
        office.input(Input::Hotkey(HotkeyAction::Card));
        assert!(office.card(id).1.is_open, "{id}");
        assert_eq!(office.core.pets().iter().filter(|it| it.1.wants_keys()).count(), 1);
    }
    office.wait(1000);
    office.input(Input::Key(Key::Character('d')));
    assert!(
        matches!(&office.told()[..], [(to, InstructionKind::Answer(_, Answer::Deny))] if to == "b")
    );
    assert!(!office.core.pets().wants_keys());
}

#[test]
fn a_cards_menu_gives_its_project_a_pet_and_that_pets_menu_is_its_own() {
    let saved = |pet: Option<&str>| {
        Effect::SaveSetting(Change::ProjectPet("/code/shop".into(), pet.map(Into::into)), None)
    };
    let mut office = Office::new("");
    office.work("a", "/trees/shop/src", State::Waiting);
    let on_card = |office: &Office| office.card("a").0.center();
    let at = on_card(&office);
    choose(&mut office, at, &["Give shop its own pet", "fox"]);
    assert!(office.holder("a") == "fox" && office.effects.contains(&saved(Some("fox"))));
    for labels in [&["owl"][..], &["Size", "Small"]] {
        let at = on_card(&office);
        choose(&mut office, at, labels);
    }
    let status = office.core.status(office.now);
    assert_eq!(
        (office.holder("a"), office.pet("shop").bounds.width, status.size),
        ("owl".into(), 88, 112)
    );
    let at = on_card(&office);
    choose(&mut office, at, &["No pet for shop"]);
    assert!(office.holder("a") == "imp" && office.effects.contains(&saved(None)));

    office.configure(EACH);
    let at = on_card(&office);
    choose(&mut office, at, &["No pet for shop"]);
    assert!(office.holder("a") == "imp" && office.effects.contains(&saved(Some(""))));
}

#[test]
fn pets_side_by_side_all_show_their_cards_and_cover_no_pet() {
    let mut office = Office::new(EACH);
    for n in 0..4 {
        ask(&mut office, &n.to_string(), &format!("/code/p{n}"));
    }
    for (n, id) in (0..).zip(Vec::from_iter(office.core.pets().project_pets().map(|it| it.id))) {
        office.input(Input::MovedTo(id, Point::new(600 + 130 * n, 850)));
    }
    for open in [None, Some("0"), Some("2")] {
        open.into_iter().for_each(|id| office.rest_on(id));
        let pets: Vec<_> = office.project_pets().into_iter().map(|it| it.bounds).collect();
        let cards = office.cards();
        assert_eq!(cards.len(), 4);
        assert!(cards.iter().all(|(_, card)| card.buttons.len() == 2), "{open:?} {cards:?}");
        assert!(cards.iter().all(|card| pets.iter().all(|pet| pet.intersection(card.0).is_none())));
    }
}
