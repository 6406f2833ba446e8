//! Answering by keyboard.

use deskimp_core::activity::dialog::{Answer, InstructionKind};
use deskimp_core::activity::{State, ThreadId};
use deskimp_core::app::Effect;
use deskimp_core::model::geometry::Point;
use deskimp_core::model::hotkey::{HotkeyAction, Key};
use deskimp_core::model::input::{Button, Input};
use serde_json::json;

use super::rig::{Rig, command, numbered_lines};

fn type_keys(rig: &mut Rig, keys: &[Key]) {
    keys.iter().for_each(|&key| rig.input(Input::Key(key)));
}

fn open(rig: &mut Rig) {
    rig.input(Input::Hotkey(HotkeyAction::Card));
    rig.wait(600);
}

#[test]
fn allow_takes_deliberate_keys_and_then_the_keyboard_goes_back() {
    use Key::{Character, Enter, Escape, Left, Space, Tab};
    for (keys, answer) in [
        (&[Enter][..], None),
        (&[Escape, Tab, Tab, Enter], None),
        (&[Tab, Tab, Space, Enter], None),
        (&[Character('a'), Character('n'), Character('d'), Enter], None),
        (&[Tab, Enter], Some(Answer::Deny)),
        (&[Left, Enter], Some(Answer::Deny)),
        (&[Character('d')], Some(Answer::Deny)),
        (&[Left, Left, Enter], Some(Answer::Allow)),
        (&[Tab, Left, Enter], Some(Answer::Allow)),
    ] {
        let mut rig = Rig::new();
        let id = rig.ask("a", command("ls"));
        open(&mut rig);
        rig.input(Input::PointerMoved(Point::new(5, 5)));
        assert!(rig.core.behavior().wants_keys() && rig.card("a").1.is_open);
        type_keys(&mut rig, keys);
        let told = answer.map(|answer| ("a".into(), InstructionKind::Answer(id, answer)));
        assert_eq!(
            (rig.told(), rig.core.behavior().wants_keys()),
            (Vec::from_iter(told), false),
            "{keys:?}"
        );
    }
}

#[test]
fn the_focus_on_allow_does_not_pass_to_the_next_request() {
    let mut rig = Rig::new();
    rig.ask("a", command("ls"));
    open(&mut rig);
    type_keys(&mut rig, &[Key::Tab; 2]);
    rig.ask("a", command("rm x"));
    rig.wait(600);
    type_keys(&mut rig, &[Key::Enter]);
    assert_eq!((rig.told(), rig.visits()), (vec![], 0));
}

#[test]
fn the_hotkey_steps_through_the_cards_and_keys_scroll_and_the_keyboard_is_not_kept_for_ever() {
    let mut rig = Rig::new();
    rig.ask("a", numbered_lines(40));
    rig.ask("b", command("ls"));
    for id in ["b", "a"] {
        open(&mut rig);
        let opened = rig.cards().into_iter().find(|(_, card)| card.is_open);
        assert_eq!(opened.unwrap().1.id, Some(ThreadId::local(id)));
    }
    type_keys(&mut rig, &[Key::PageDown; 2]);
    assert_eq!(rig.buttons("a"), ["allow", "deny"]);
    rig.wait(45_000);
    assert!(!rig.core.behavior().wants_keys());
}

/// Sends `card`, and returns why it was refused.
fn request_card(rig: &mut Rig) -> Option<String> {
    rig.request(json!({"command": "card"}));
    let reply = rig.effects.iter().rev().find_map(|effect| match effect {
        Effect::Reply(_, response) => Some(response.error.clone()),
        _ => None,
    });
    reply.unwrap()
}

#[test]
fn the_command_is_refused_for_a_while_after_typing_but_not_after_esc() {
    let typing = [Key::Character('x'), Key::Character('r'), Key::Character('1'), Key::Space];
    for stray in typing.map(Input::Key).into_iter().chain([Input::OtherKey]) {
        let mut rig = Rig::new();
        rig.ask("a", command("ls"));
        for ending in [Input::Key(Key::Escape), Input::KeysLost, stray] {
            assert_eq!(request_card(&mut rig), None);
            rig.input(ending);
            assert!(!rig.core.behavior().wants_keys());
        }
        rig.wait(29_500);
        assert!(request_card(&mut rig).unwrap().ends_with("try again in 1 s"));
        assert!(!rig.core.behavior().wants_keys());
        rig.input(Input::Hotkey(HotkeyAction::Card));
        assert!(rig.core.behavior().wants_keys());
        rig.wait(500);
        assert_eq!(request_card(&mut rig), None);
    }
}

#[test]
fn after_the_command_ordinary_typing_never_reaches_allow() {
    use Key::{Enter, Left, Right, Tab};
    for (keys, answer) in [
        ([Tab, Tab, Enter], Answer::Deny),
        ([Left, Left, Enter], Answer::Deny),
        ([Right, Left, Enter], Answer::Deny),
        ([Tab, Left, Enter], Answer::Allow),
    ] {
        let mut rig = Rig::new();
        let id = rig.ask("a", command("ls"));
        request_card(&mut rig);
        rig.wait(600);
        type_keys(&mut rig, &keys);
        assert_eq!(rig.told(), [("a".into(), InstructionKind::Answer(id, answer))], "{keys:?}");
    }
}

#[test]
fn the_command_never_moves_the_keys_from_a_focused_button() {
    let mut rig = Rig::new();
    rig.ask("a", command("rm x"));
    let shown = rig.ask("b", command("ls"));
    open(&mut rig);
    rig.input(Input::BackTab);
    assert!(request_card(&mut rig).unwrap().contains("has the focus"));
    type_keys(&mut rig, &[Key::Tab, Key::Enter]);
    assert_eq!(rig.told(), [("b".into(), InstructionKind::Answer(shown, Answer::Allow))]);
}

#[test]
fn a_hidden_pet_is_shown_only_if_it_has_a_card() {
    let mut rig = Rig::new();
    rig.request(json!({"command": "hide"}));
    assert_eq!(request_card(&mut rig).unwrap(), "there is no card to open");
    assert!(!rig.core.behavior().is_visible());
    rig.report("a", State::Working);
    open(&mut rig);
    assert!(rig.core.behavior().is_visible() && rig.core.behavior().wants_keys());
}

#[test]
fn the_card_says_which_keys_work() {
    let mut rig = Rig::new();
    let hints = |rig: &Rig| rig.card("a").1.footer.last().map(|row| row.words());
    rig.ask("a", numbered_lines(40));
    open(&mut rig);
    assert_eq!(hints(&rig).unwrap(), "↑↓ scroll · D deny · Tab buttons · Enter go · Esc back");
    type_keys(&mut rig, &[Key::Tab]);
    assert!(hints(&rig).unwrap().contains("Enter press") && rig.card("a").1.is_armed);
    type_keys(&mut rig, &[Key::Escape]);
    rig.rest_on("a");
    assert_eq!(hints(&rig), None);
}

#[test]
fn the_menu_takes_the_keyboard_from_a_card() {
    let mut rig = Rig::new();
    rig.ask("a", command("ls"));
    open(&mut rig);
    rig.input(Input::Released(Button::Secondary, rig.card("a").0.center()));
    assert!(!rig.core.behavior().wants_keys());
}

#[test]
fn the_focus_is_not_checked_while_a_card_has_borrowed_it() {
    let mut rig = Rig::new();
    let has_checked = |rig: &Rig| rig.effects.iter().any(|it| matches!(it, Effect::CheckFocus(_)));
    rig.report("a", State::Working);
    open(&mut rig);
    rig.request(json!({"command": "state", "state": "review", "lineage": {"pids": [7]}}));
    rig.wait(2000);
    type_keys(&mut rig, &[Key::Escape]);
    assert!(!has_checked(&rig));
    rig.wait(500);
    assert!(has_checked(&rig));
}
