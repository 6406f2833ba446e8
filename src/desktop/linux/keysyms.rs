//! Keys as X11 and Wayland number and name them.

use deskimp_core::model::hotkey::Key;

use crate::desktop::keystroke::Keystroke;

/// The X11 number of a key's symbol.
pub type Keysym = u32;

const F1: Keysym = 0xFFBE;
const NAMED_KEYS: [(Key, Keysym, &str); 16] = [
    (Key::Space, 0x20, "space"),
    (Key::Tab, 0xFF09, "Tab"),
    (Key::Enter, 0xFF0D, "Return"),
    (Key::Enter, 0xFF8D, "KP_Enter"),
    (Key::Pause, 0xFF13, "Pause"),
    (Key::Escape, 0xFF1B, "Escape"),
    (Key::Home, 0xFF50, "Home"),
    (Key::Left, 0xFF51, "Left"),
    (Key::Up, 0xFF52, "Up"),
    (Key::Right, 0xFF53, "Right"),
    (Key::Down, 0xFF54, "Down"),
    (Key::PageUp, 0xFF55, "Page_Up"),
    (Key::PageDown, 0xFF56, "Page_Down"),
    (Key::End, 0xFF57, "End"),
    (Key::Insert, 0xFF63, "Insert"),
    (Key::Delete, 0xFFFF, "Delete"),
];
/// The names of ASCII's punctuation, in its order.
const PUNCTUATION: &str = "exclam quotedbl numbersign dollar percent ampersand apostrophe parenleft \
    parenright asterisk plus comma minus period slash colon semicolon less equal greater question at \
    bracketleft backslash bracketright asciicircum underscore grave braceleft bar braceright asciitilde";

pub fn key(keysym: Keysym) -> Option<Key> {
    let named = NAMED_KEYS.iter().find(|&&(_, known, _)| known == keysym).map(|&(key, ..)| key);
    named.or(char::from_u32(keysym).filter(char::is_ascii_graphic).map(Key::Character))
}

/// Describes a press of the key that has these symbols without Shift and with it. `modifiers` is a
/// mask as X11 and XKB have it. A modifier by itself gives `None`.
pub fn keystroke([plain, shifted]: [Keysym; 2], modifiers: u32) -> Option<Keystroke> {
    const SHIFT: u32 = 1;
    const NUM_LOCK: u32 = 0x10;
    const CTRL_ALT_SUPER_ALTGR: u32 = 0x04 | 0x08 | 0x40 | 0x80;
    const KEYPAD_0: Keysym = 0xFFB0;
    const KEYPAD_HOME: Keysym = 0xFF95;
    if matches!(plain, 0xFFE1..=0xFFEE | 0xFE01..=0xFE13 | 0xFF7E | 0xFF7F) {
        return None;
    }
    let plain = match (plain, shifted) {
        (_, KEYPAD_0..=0xFFB9) if modifiers & NUM_LOCK != 0 => shifted - KEYPAD_0 + u32::from('0'),
        (KEYPAD_0..=0xFFB9, _) => plain - KEYPAD_0 + u32::from('0'),
        (KEYPAD_HOME..=0xFF9C, _) => plain - KEYPAD_HOME + keysym(Key::Home),
        _ => plain,
    };
    Some(Keystroke {
        key: key(plain),
        shifted_digit: char::from_u32(shifted).filter(char::is_ascii_digit),
        has_shift: modifiers & SHIFT != 0,
        is_chord: modifiers & CTRL_ALT_SUPER_ALTGR != 0,
        is_repeat: false,
    })
}

pub fn keysym(key: Key) -> Keysym {
    match key {
        Key::Character(character) => character.into(),
        Key::Function(number) => F1 + Keysym::from(number) - 1,
        named => entry(named).0,
    }
}

pub fn name(key: Key) -> String {
    match key {
        Key::Character(character) => {
            let mut marks =
                ('!'..='~').filter(char::is_ascii_punctuation).zip(PUNCTUATION.split(' '));
            marks
                .find(|&(mark, _)| mark == character)
                .map_or(character.into(), |(_, name)| name.into())
        }
        Key::Function(number) => format!("F{number}"),
        named => entry(named).1.into(),
    }
}

fn entry(named: Key) -> (Keysym, &'static str) {
    let entry = NAMED_KEYS.iter().find(|&&(key, ..)| key == named);
    entry.map_or((0, "NoSymbol"), |&(_, keysym, name)| (keysym, name))
}

#[cfg(test)]
mod tests {
    use deskimp_core::model::input::Input;

    use super::*;

    #[test]
    fn keys_mean_the_same_on_any_layout_and_nothing_with_a_modifier() {
        let typed = |character| Some(Input::Key(Key::Character(character)));
        let (one, e_acute, keypad_2, tab) =
            ([0x31, 0x21], [0xE9, 0x32], [0xFF99, 0xFFB2], [0xFF09; 2]);
        for (symbols, modifiers, expected) in [
            (one, 0x12, typed('1')),
            (one, 1, Some(Input::OtherKey)),
            (e_acute, 0, typed('2')),
            (e_acute, 1, typed('2')),
            (e_acute, 0x80, Some(Input::OtherKey)),
            (keypad_2, 0x10, typed('2')),
            (keypad_2, 0, Some(Input::Key(Key::Down))),
            ([0xFF8D, 0], 0x10, Some(Input::Key(Key::Enter))),
            ([0xFF0D, 0], 4, Some(Input::OtherKey)),
            ([0x64, 0x44], 0x40, Some(Input::OtherKey)),
            (tab, 1, Some(Input::BackTab)),
            (tab, 8, Some(Input::OtherKey)),
            ([0xFF08; 2], 0, Some(Input::OtherKey)),
            ([0xFFE9, 0xFFE7], 4, None),
        ] {
            let input = keystroke(symbols, modifiers).and_then(Keystroke::input);
            assert_eq!(input, expected, "{symbols:x?} with {modifiers:x}");
        }
    }

    #[test]
    fn only_the_keys_that_scroll_repeat() {
        let repeats = |key| {
            let pressed = keystroke([keysym(key), 0], 0).unwrap();
            Keystroke { is_repeat: true, ..pressed }.input().is_some()
        };
        let keys = [Key::Down, Key::PageUp, Key::Enter, Key::Tab, Key::Character('1')];
        assert_eq!(keys.map(repeats), [true, true, false, false, false]);
    }
}
