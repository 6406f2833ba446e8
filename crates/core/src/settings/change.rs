//! The macro that turns the table of settings into the [`Change`] enum and a list of rows.

use toml_edit::Value;

use super::{Change, Settings};
use crate::model::hotkey::{Hotkey, HotkeyAction};

/// What the parser and the template need to know about one setting.
pub(super) struct SettingRow {
    pub key: &'static str,
    pub description: &'static str,
    /// A value, as TOML text.
    pub example: &'static str,
    /// Stores the value in the settings, or says what to write instead.
    pub read: fn(&mut Settings, &Value) -> Result<(), String>,
}

/// Defines `Change` and `ROWS`. The header of `table.rs` explains the parts of a row.
macro_rules! settings_table {
    ($($variant:ident($value:ty) {
        key: $key:literal,
        description: $description:literal,
        example: $example:literal,
        field: $($field:ident).+ $([$index:expr])?,
        read: $read:expr,
        write: $write:expr,
    })+) => {
        /// A new value for one setting.
        #[derive(Debug, Clone, PartialEq)]
        pub enum Change {
            $($variant($value),)+
            /// Gives the project in one folder a pet, or with `None` removes its entry.
            ProjectPet(std::path::PathBuf, Option<String>),
        }

        pub(super) const ROWS: &[super::change::SettingRow] = &[$(super::change::SettingRow {
            key: $key,
            description: $description,
            example: $example,
            read: |settings, value| {
                let read: fn(&toml_edit::Value) -> Result<_, String> = $read;
                settings.$($field).+$([$index])? = read(value)?;
                Ok(())
            },
        },)+];

        impl Change {
            /// Stores the new value in `settings`.
            pub fn apply(&self, settings: &mut Settings) {
                match self {
                    $(Self::$variant(value) => {
                        settings.$($field).+$([$index])? = value.to_owned().into();
                    })+
                    Self::ProjectPet(folder, Some(pet)) => {
                        settings.project_pets.insert(folder.clone(), pet.clone());
                    }
                    Self::ProjectPet(folder, None) => drop(settings.project_pets.remove(folder)),
                }
            }

            /// The setting's name in `config.toml`.
            pub(super) fn key(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => $key,)+
                    Self::ProjectPet(..) => super::project_pets::KEY,
                }
            }

            /// The new value as it is written in `config.toml`.
            pub(super) fn to_toml(&self) -> toml_edit::Value {
                match self {
                    $(Self::$variant(value) => $write(value),)+
                    Self::ProjectPet(_, pet) => pet.as_deref().unwrap_or_default().into(),
                }
            }

            /// Whether this change's setting has the same value in `a` and `b`.
            pub(super) fn is_same_setting_in(&self, a: &Settings, b: &Settings) -> bool {
                match self {
                    $(Self::$variant(_) => a.$($field).+$([$index])? == b.$($field).+$([$index])?,)+
                    Self::ProjectPet(folder, _) => {
                        a.project_pets.get(folder) == b.project_pets.get(folder)
                    }
                }
            }
        }
    };
}
pub(super) use settings_table;

impl Change {
    /// Whether writing this change makes it pointless to write an earlier one.
    pub(super) fn replaces(&self, earlier: &Self) -> bool {
        match (self, earlier) {
            (Self::ProjectPet(folder, _), Self::ProjectPet(other, _)) => folder == other,
            (Self::ProjectPet(..), _) => false,
            _ => self.key() == earlier.key(),
        }
    }

    /// The change that gives an action this hotkey. `None` turns the hotkey off.
    pub fn for_hotkey(action: HotkeyAction, hotkey: Option<Hotkey>) -> Self {
        match action {
            HotkeyAction::Toggle => Self::Hotkey(hotkey),
            HotkeyAction::Ask => Self::AskHotkey(hotkey),
            HotkeyAction::Go => Self::GoHotkey(hotkey),
            HotkeyAction::Card => Self::CardHotkey(hotkey),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::model::preferences::GazeMode;
    use crate::settings::galleries::{Gallery, Location};
    use crate::settings::table::ROWS;
    use crate::settings::{Parsed, TerminalChoice, edit, parse, template};

    #[test]
    fn a_written_change_reads_back_and_uses_the_templates_line() {
        for change in [
            Change::PetFolders(vec!["~/a b".into(), "c".into()]),
            Change::Terminal(TerminalChoice::Named("kitty".into())),
            Change::GoHotkey("f9".parse().ok()),
            Change::OnEvent(vec!["~/a b".into(), "-c".into()]),
            Change::Gaze(GazeMode::Off),
            Change::Dark(Some(true)),
            Change::ClearAfter(Duration::from_secs(90)),
            Change::GalleryPetdex(Location::Off),
            Change::GalleryCodexPets(Location::At("https://a.test".into())),
            Change::GalleryCodexpet(Location::Off),
        ] {
            let mut expected = Parsed::default();
            change.apply(&mut expected.settings);
            assert!(!change.is_same_setting_in(&expected.settings, &Settings::default()));
            let text = edit(&template::text(), &change).unwrap();
            assert_eq!(parse(&text), Ok(expected), "{change:?}");
            assert_eq!(text.lines().count(), template::text().lines().count());
        }
    }

    #[test]
    fn every_example_is_a_valid_value() {
        for SettingRow { key, example, .. } in ROWS {
            assert_eq!(parse(&format!("{key} = {example}")).unwrap().problems, [""; 0]);
        }
    }

    #[test]
    fn messages_name_keys_that_are_in_the_table() {
        for action in HotkeyAction::ALL {
            assert_eq!(Change::for_hotkey(action, None).key(), action.words().setting);
            assert_eq!(HotkeyAction::ALL[action as usize], action);
        }
        for gallery in Gallery::ALL {
            assert!(ROWS.iter().any(|row| row.key == gallery.setting()));
        }
    }
}
