//! What a press of a key means to a card or a menu, on every window system.

use deskimp_core::model::hotkey::Key;
use deskimp_core::model::input::Input;

/// A press of a key that is not a modifier.
#[derive(Debug, Clone, Copy, Default)]
pub struct Keystroke {
    /// What the key is without modifiers, if we have a name for that.
    pub key: Option<Key>,
    /// The digit that it types with Shift, as the top row does on AZERTY.
    pub shifted_digit: Option<char>,
    pub has_shift: bool,
    /// Whether Ctrl, Alt, AltGr or Super is held.
    pub is_chord: bool,
    pub is_repeat: bool,
}

impl Keystroke {
    /// Only the keys that scroll repeat. Any other could press a button that came while it was held.
    pub fn input(self) -> Option<Input> {
        let input = match (self.shifted_digit, self.key) {
            _ if self.is_chord => Input::OtherKey,
            (Some(digit), _) => Input::Key(Key::Character(digit)),
            (None, Some(Key::Tab)) if self.has_shift => Input::BackTab,
            (None, Some(key)) if !self.has_shift => Input::Key(key),
            _ => Input::OtherKey,
        };
        let scrolls =
            matches!(input, Input::Key(Key::Up | Key::Down | Key::PageUp | Key::PageDown));
        (scrolls || !self.is_repeat).then_some(input)
    }
}

/// Whether a card keeps the keyboard until this key is up. Repeated in an agent's terminal, Enter
/// would answer its next dialog, and Esc would interrupt it.
pub fn must_not_spill(key: Key) -> bool {
    matches!(key, Key::Enter | Key::Escape)
}
