//! Answering by keyboard.

use deskimp_core::activity::ThreadId;
use deskimp_core::activity::dialog::{Answer, InstructionKind};
use deskimp_core::model::geometry::Point;
use deskimp_core::model::hotkey::{HotkeyAction, Key};
use deskimp_core::model::input::Input;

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
