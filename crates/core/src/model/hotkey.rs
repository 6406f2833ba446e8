//! A key combination as people write it: `super+alt+p`.

use std::fmt;
use std::ops::{Index, IndexMut};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::diagnostic::{Diagnostic, Topic};

/// What a hotkey does. To add one, give it a place in [`Self::ALL`], its words, and a setting.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HotkeyAction {
    Toggle,
    Ask,
    Go,
    Card,
}

/// What one [`HotkeyAction`] is called in each place.
pub struct HotkeyWords {
    /// The command that does the same.
    pub command: &'static str,
    /// Its key in `config.toml`.
    pub setting: &'static str,
    /// Its name in `doctor`.
    pub topic: &'static str,
    /// Ends a sentence that starts with its keys.
    pub effect: &'static str,
    /// Its title in our settings and in the desktop's.
    pub title: &'static str,
    /// Ends "Hotkey to …", which names its button for screen readers.
    pub verb: &'static str,
}

impl HotkeyAction {
    /// In the order of the variants. Of two that are given the same keys, the earlier keeps them.
    pub const ALL: [Self; 4] = [Self::Toggle, Self::Ask, Self::Go, Self::Card];

    pub fn words(self) -> HotkeyWords {
        match self {
            Self::Toggle => HotkeyWords {
                command: "toggle",
                setting: "hotkey",
                topic: "hotkey",
                effect: "shows and hides the pet",
                title: "Show or hide the pet",
                verb: "show or hide",
            },
            Self::Ask => HotkeyWords {
                command: "ask",
                setting: "ask_hotkey",
                topic: "ask hotkey",
                effect: "opens the prompt",
                title: "Ask an agent",
                verb: "ask",
            },
            Self::Card => HotkeyWords {
                command: "card",
                setting: "card_hotkey",
                topic: "card hotkey",
                effect: "opens the leading card for keys",
                title: "Open the leading card for keys",
                verb: "open a card",
            },
            Self::Go => HotkeyWords {
                command: "go",
                setting: "go_hotkey",
                topic: "go hotkey",
                effect: "goes to the thread that needs you",
                title: "Go to the thread that needs you",
                verb: "go to a thread",
            },
        }
    }

    /// `doctor`'s line for a key that this process has registered.
    pub fn registered(self, hotkey: Hotkey) -> Diagnostic {
        Diagnostic { registered_hotkey: Some(hotkey), ..self.works(hotkey) }
    }

    /// `doctor`'s line for a key that works, in any words that describe the key.
    pub fn works(self, keys: impl fmt::Display) -> Diagnostic {
        Diagnostic::ok(Topic::Hotkey(self), format!("{keys} {}", self.words().effect))
    }

    pub fn refused(self, hotkey: Hotkey, cause: &str) -> Diagnostic {
        let setting = self.words().setting;
        let detail = format!("{hotkey} {cause}; set another `{setting}` in config.toml");
        Diagnostic::missing(Topic::Hotkey(self), detail)
    }
}

/// The key for each action. `None` is off.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Hotkeys([Option<Hotkey>; HotkeyAction::ALL.len()]);

impl Index<HotkeyAction> for Hotkeys {
    type Output = Option<Hotkey>;

    fn index(&self, action: HotkeyAction) -> &Self::Output {
        &self.0[action as usize]
    }
}

impl IndexMut<HotkeyAction> for Hotkeys {
    fn index_mut(&mut self, action: HotkeyAction) -> &mut Self::Output {
        &mut self.0[action as usize]
    }
}

impl Hotkeys {
    /// These hotkeys, with one changed.
    pub fn with(mut self, action: HotkeyAction, hotkey: Option<Hotkey>) -> Self {
        self[action] = hotkey;
        self
    }

    /// Those that are on.
    pub fn iter(self) -> impl Iterator<Item = (HotkeyAction, Hotkey)> {
        HotkeyAction::ALL.into_iter().filter_map(move |action| Some((action, self[action]?)))
    }

    /// The first action that has these keys.
    pub fn action_of(self, keys: Hotkey) -> Option<HotkeyAction> {
        self.iter().find(|&(_, hotkey)| hotkey == keys).map(|(action, _)| action)
    }

    /// Turns off each hotkey whose keys an earlier one has, and returns a message for each.
    pub fn turn_off_repeats(&mut self) -> Vec<String> {
        let mut problems = Vec::new();
        for (action, keys) in self.iter() {
            let Some(first) = self.action_of(keys).filter(|&it| it != action) else { continue };
            self[action] = None;
            problems.push(format!(
                "{} = \"{keys}\" is ignored: `{}` has those keys; choose others",
                action.words().setting,
                first.words().setting
            ));
        }
        problems
    }

    /// `doctor`'s lines, given those of the keys that are on. Only the first is named while off.
    pub fn checks(self, of_those_on: impl Iterator<Item = Diagnostic>) -> Vec<Diagnostic> {
        let off = Diagnostic::ok(Topic::Hotkey(HotkeyAction::Toggle), "turned off");
        self[HotkeyAction::Toggle].is_none().then_some(off).into_iter().chain(of_those_on).collect()
    }
}

/// Some modifiers and one key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Hotkey {
    pub super_key: bool,
    pub ctrl: bool,
    pub alt: bool,
    pub shift: bool,
    pub key: Key,
}

impl Hotkey {
    /// Its modifiers as a system's mask, given that system's bits for super, ctrl, alt and shift.
    pub fn modifier_bits(self, bits: [u32; 4]) -> u32 {
        let held = [self.super_key, self.ctrl, self.alt, self.shift];
        held.into_iter().zip(bits).filter(|&(held, _)| held).fold(0, |all, (_, bit)| all | bit)
    }
}

/// A key that is not a modifier.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key {
    /// A printable ASCII character, in lower case.
    Character(char),
    Function(u8),
    Space,
    Enter,
    Tab,
    Escape,
    Insert,
    Delete,
    Home,
    End,
    PageUp,
    PageDown,
    Up,
    Down,
    Left,
    Right,
    Pause,
}

/// The first name of a key is the one we print.
const KEY_NAMES: [(&str, Key); 17] = [
    ("space", Key::Space),
    ("enter", Key::Enter),
    ("return", Key::Enter),
    ("tab", Key::Tab),
    ("escape", Key::Escape),
    ("esc", Key::Escape),
    ("insert", Key::Insert),
    ("delete", Key::Delete),
    ("home", Key::Home),
    ("end", Key::End),
    ("pageup", Key::PageUp),
    ("pagedown", Key::PageDown),
    ("up", Key::Up),
    ("down", Key::Down),
    ("left", Key::Left),
    ("right", Key::Right),
    ("pause", Key::Pause),
];

impl Key {
    pub fn named(name: &str) -> Option<Self> {
        if let [byte] = name.as_bytes() {
            return byte.is_ascii_graphic().then_some(Self::Character(char::from(*byte)));
        }
        if let Some(number @ 1..=24) = name.strip_prefix('f').and_then(|n| n.parse().ok()) {
            return Some(Self::Function(number));
        }
        KEY_NAMES.iter().find(|(known, _)| *known == name).map(|&(_, key)| key)
    }
}

impl FromStr for Hotkey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.to_lowercase();
        let (modifiers, key) = text.rsplit_once('+').unwrap_or(("", &text));
        let key =
            Key::named(key.trim()).ok_or_else(|| format!("\"{}\" is not a key", key.trim()))?;
        let mut hotkey = Self { super_key: false, ctrl: false, alt: false, shift: false, key };
        for modifier in modifiers.split('+').map(str::trim).filter(|name| !name.is_empty()) {
            match modifier {
                "super" | "win" | "cmd" | "command" | "meta" => hotkey.super_key = true,
                "ctrl" | "control" => hotkey.ctrl = true,
                "alt" | "option" => hotkey.alt = true,
                "shift" => hotkey.shift = true,
                other => return Err(format!("\"{other}\" is not super, ctrl, alt or shift")),
            }
        }
        let is_typed = !matches!(key, Key::Function(_) | Key::Pause);
        if is_typed && !(hotkey.super_key || hotkey.ctrl || hotkey.alt) {
            return Err("without super, ctrl or alt it would swallow that key in every app".into());
        }
        Ok(hotkey)
    }
}

impl fmt::Display for Hotkey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let modifiers = [
            (self.super_key, "super"),
            (self.ctrl, "ctrl"),
            (self.alt, "alt"),
            (self.shift, "shift"),
        ];
        for (_, name) in modifiers.iter().filter(|(held, _)| *held) {
            write!(f, "{name}+")?;
        }
        match self.key {
            Key::Character(character) => write!(f, "{character}"),
            Key::Function(number) => write!(f, "f{number}"),
            key => {
                let entry = KEY_NAMES.iter().find(|(_, known)| *known == key);
                f.write_str(entry.ok_or(fmt::Error)?.0)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_spelling_prints_the_same() {
        for (text, printed) in [
            ("Alt + Win + P", "super+alt+p"),
            ("OPTION+Space", "alt+space"),
            ("F12", "f12"),
            ("control+shift+Return", "ctrl+shift+enter"),
            ("ctrl+f", "ctrl+f"),
        ] {
            assert_eq!(text.parse::<Hotkey>().unwrap().to_string(), printed);
        }
    }

    #[test]
    fn each_modifier_has_its_own_bit() {
        let bits = |text: &str| text.parse::<Hotkey>().unwrap().modifier_bits([1, 2, 4, 8]);
        assert_eq!(["f1", "super+alt+p", "ctrl+p", "shift+f1"].map(bits), [0, 5, 2, 8]);
    }

    #[test]
    fn refusals_name_the_cause() {
        for (text, cause) in [
            ("shift+p", "swallow"),
            ("hyper+p", "\"hyper\""),
            ("ctrl+banana", "\"banana\""),
            ("ctrl+f25", "\"f25\""),
            ("ctrl+", "not a key"),
        ] {
            assert!(text.parse::<Hotkey>().unwrap_err().contains(cause), "{text}");
        }
    }
}
