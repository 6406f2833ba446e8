//! Parsing `config.toml` into [`Settings`]. A bad value is reported and leaves its default in
//! place.

use std::collections::HashMap;
use std::ops::Range;

use toml_edit::{Document, Item, Key};

use super::galleries::{Gallery, Location};
use super::privacy::{self, Doubt};
use super::table::ROWS;
use super::{Settings, project_pets, read, remotes, template};
use crate::model::text::{folded, one_line};

/// The settings in force, and what is wrong with the file that they came from.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Parsed {
    pub settings: Settings,
    /// A message for each ignored value, or one that says why the whole file is ignored.
    pub problems: Vec<String>,
    /// Whether the file could not be read at all.
    pub is_unreadable: bool,
    /// Why privacy is forced on, if it is.
    pub doubt: Option<Doubt>,
}

impl Parsed {
    /// The result for a file that can't be read: the `last` settings, with privacy on and the
    /// galleries off.
    pub fn unreadable(last: &Settings, doubt: Doubt, problem: String) -> Self {
        let mut settings = last.clone();
        privacy::conceal(&mut settings);
        privacy::turn_galleries_off(&mut settings);
        Self { settings, problems: vec![problem], is_unreadable: true, doubt: Some(doubt) }
    }

    /// The result for a file that is missing or blank: the defaults, but as private as the `last`
    /// settings. Many programs empty or remove a file for a moment while they save it.
    pub fn vanished(last: &Settings) -> Self {
        let mut parsed = Self::default();
        parsed.settings.galleries.clone_from(&last.galleries);
        if last.preferences.privacy || last.hide_from_screen_share {
            privacy::conceal(&mut parsed.settings);
            parsed.doubt = Some(Doubt::Vanished);
        }
        parsed
    }
}

/// The error for a line that is not valid TOML.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("line {line} is not valid TOML ({cause}); mend that line")]
pub struct SyntaxError {
    pub line: usize,
    cause: String,
}

/// Parses the settings. It fails only if the text is not TOML at all.
pub fn parse(text: &str) -> Result<Parsed, SyntaxError> {
    let (mut parsed, document) = (Parsed::default(), document(text)?);
    let (mut switches, mut are_galleries_in_doubt) = (HashMap::new(), false);
    let lines = LineCounter::new(document.raw());
    for (key, item) in document.iter() {
        let mut applied = apply(&mut parsed.settings, key, item);
        let is_about_privacy = privacy::is_about_privacy(key, item);
        let is_about_galleries = privacy::is_about_galleries(key, item);
        if applied.is_ok() && (is_about_privacy || is_about_galleries) {
            let is_on = item.as_value().and_then(read::as_switch);
            if *switches.entry(folded(key)).or_insert(is_on) != is_on {
                applied = Err("an earlier line, spelled another way, says otherwise".into());
                are_galleries_in_doubt |= is_about_galleries;
            }
        }
        let Err(mut cause) = applied else { continue };
        let line = lines.line_at(document.key(key).and_then(Key::span));
        if is_about_privacy {
            parsed.doubt.get_or_insert(Doubt::UnclearLine(line));
            cause += "; until then, titles and messages are hidden";
        }
        // `apply` has already turned off a gallery that the key names. If it names none, all go
        // off.
        if is_about_galleries && (gallery_named(&folded(key)).is_none() || !item.is_value()) {
            are_galleries_in_doubt = true;
            cause += "; until then, the galleries are off";
        }
        let (key, value) = (one_line(key, 40), shown(item, document.raw()));
        parsed.problems.push(format!("line {line}: {key} = {value} is ignored: {cause}"));
    }
    if parsed.doubt.is_some() {
        privacy::conceal(&mut parsed.settings);
    }
    if are_galleries_in_doubt {
        privacy::turn_galleries_off(&mut parsed.settings);
    }
    parsed.problems.extend(parsed.settings.hotkeys.turn_off_repeats());
    Ok(parsed)
}

/// Parses the text as TOML, after mending descriptions left by version 0.1's template.
pub(super) fn document(text: &str) -> Result<Document<String>, SyntaxError> {
    let text = template::with_descriptions_as_comments(text);
    Document::parse(text.clone()).map_err(|error| SyntaxError {
        line: LineCounter::new(&text).line_at(error.span()),
        cause: one_line(error.message(), 120),
    })
}

/// Turns byte offsets in a text into line numbers.
struct LineCounter(Vec<usize>);

impl LineCounter {
    fn new(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(place, _)| place).collect())
    }

    fn line_at(&self, span: Option<Range<usize>>) -> usize {
        let start = span.map_or(0, |span| span.start);
        self.0.partition_point(|&line_end| line_end < start) + 1
    }
}

/// A value as it is written in `text`, for a message. One that could be an address is hidden,
/// since it may hold a password or a key.
fn shown(item: &Item, text: &str) -> String {
    let Some(value) = item.as_value() else { return "[…]".into() };
    // This spelling has any escapes resolved, so an `@` cannot hide in one.
    let decoded = value.clone().decorated("", "").to_string();
    let written = value.span().and_then(|span| text.get(span)).unwrap_or(&decoded);
    let is_secret =
        [written, &decoded].iter().any(|it| it.contains(['@', '?']) || it.contains("//"));
    if is_secret { "…".into() } else { one_line(written, 60) }
}

/// The gallery that a key such as `gallerypetdex` sets.
fn gallery_named(folded_key: &str) -> Option<Gallery> {
    folded_key.strip_prefix("gallery").and_then(Gallery::named)
}

/// Stores one line's value in the settings, or says why it is ignored.
fn apply(settings: &mut Settings, key: &str, item: &Item) -> Result<(), String> {
    if folded(key) == remotes::KEY {
        settings.remotes = remotes::read_item(item)?;
        return Ok(());
    }
    if folded(key) == folded(project_pets::KEY) {
        settings.project_pets = project_pets::read_item(item)?;
        return Ok(());
    }
    let value = item.as_value().ok_or("settings belong at the top of the file, in no section")?;
    let mut key = folded(key);
    if let Some(gallery) = gallery_named(&key) {
        // If the value is bad, the gallery stays off: the user did not ask for the standard one.
        settings.galleries[gallery as usize] = Location::Off;
        // A gallery's key may also be spelled with the name of its site.
        key = folded(&gallery.setting());
    }
    let row = ROWS.iter().find(|row| folded(row.key) == key).ok_or("there is no such setting")?;
    (row.read)(settings, value)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::hotkey::HotkeyAction;
    use crate::model::preferences::GazeMode;
    use crate::settings::TerminalChoice;

    #[test]
    fn odd_case_and_quoted_numbers_read_like_a_clean_file() {
        let clean = parse(
            "size = 200\ngaze = \"off\"\nreduced_motion = true\nhotkey = \"off\"\npet_folders = [\"a\"]",
        );
        let odd = parse(
            "Size = \"200 px\"\r\nGAZE = false\r\nreduced-motion = \"Yes\"\r\nhotkey = ''\r\npetFolders = 'a'",
        );
        assert_eq!(odd, clean);
        let Parsed { settings, problems, .. } = clean.unwrap();
        assert_eq!(
            (settings.size, settings.preferences.gaze, settings.hotkeys[HotkeyAction::Toggle]),
            (200, GazeMode::Off, None)
        );
        assert_eq!(settings.reduced_motion, Some(true));
        assert!(problems.is_empty());
    }

    #[test]
    fn a_bad_value_is_named_and_the_rest_still_count() {
        let parsed = parse("size = 9000 # huge\npace = nan\nszie = 1\npet = \"pip\"").unwrap();
        assert_eq!(parsed.settings, Settings { pet: Some("pip".into()), ..Settings::default() });
        assert_eq!(
            parsed.problems,
            [
                "line 1: size = 9000 is ignored: write a width from 48 to 576",
                "line 2: pace = nan is ignored: write a number from 0.1 to 6",
                "line 3: szie = 1 is ignored: there is no such setting",
            ]
        );
    }

    #[test]
    fn a_bad_value_is_quoted_as_it_was_written() {
        for line in ["gaze = 'sideways'", "size = 9_000", "pace = 1e3", "terminal = ['st',1]"] {
            let problems = parse(&format!("{line} # mine")).unwrap().problems;
            assert!(problems[0].starts_with(&format!("line 1: {line}")), "{problems:?}");
        }
        let problems = parse(r#"galery = "me:secret\u0040a.test""#).unwrap().problems;
        assert!(!problems[0].contains("secret"));
    }

    #[test]
    fn a_mistyped_wish_to_hide_something_hides_it() {
        let text = "privacy = 'ys'\nhide_from_screen_share = 1\nhide_for_fullscreen = 'off'";
        let Parsed { settings, problems, .. } = parse(text).unwrap();
        assert!(settings.preferences.privacy && settings.hide_from_screen_share);
        assert!(!settings.preferences.hide_for_full_screen);
        assert_eq!(problems.len(), 2);
    }

    #[test]
    fn an_unclear_word_on_privacy_hides_and_names_its_line() {
        for unclear in [
            "privacy = 1",
            "privcy = true",
            "private = true",
            "privacy_mode = false",
            "privacy.enabled = true",
            "hide_from_screen_sharing = true",
            "cards = { privacy = true }",
            "[general]\nprivacy = true",
            "[privacy]",
            "[[pets]]\nPrivacy = true",
        ] {
            let parsed = parse(&format!("size = 99\n{unclear}\n")).unwrap();
            assert_eq!(parsed.doubt, Some(Doubt::UnclearLine(2)), "{unclear}");
            let Settings { preferences, hide_from_screen_share, size, .. } = parsed.settings;
            assert!(preferences.privacy && hide_from_screen_share && size == 99, "{unclear}");
        }
        let both = parse("privacy = true\nPrivacy = false").unwrap();
        assert_eq!(both.doubt, Some(Doubt::UnclearLine(2)));
        assert!(both.settings.preferences.privacy);

        let clear = parse("pet = 'private'\ncolour = 1\n# privacy = true\nsize = 1").unwrap();
        assert!(clear.doubt.is_none() && !clear.settings.preferences.privacy);
    }

    #[test]
    fn an_unclear_word_on_galleries_turns_them_off_and_shows_no_password() {
        for unclear in [
            "galery_petdex = 'off'",
            "[galleries]\npetdex = false",
            "gallery_petdex = false\nGallery-Petdex = true",
            "gallery = 'https://me:secret@a.test'",
            "gallery = 'htps://a.test/secret/pets'",
        ] {
            let Parsed { settings, problems, doubt, .. } = parse(unclear).unwrap();
            assert_eq!(settings.galleries, [const { Location::Off }; 3], "{unclear}");
            assert!(doubt.is_none() && !problems[0].contains("secret"));
        }
    }

    #[test]
    fn a_gallery_is_on_off_or_elsewhere_and_a_mistyped_one_is_off() {
        let text = "gallery_petdex = ' HTTPS://a.test/B '\nGallery-Codex-Pets = true\n\
            gallery_codexpet = 'a.test'";
        let Parsed { settings, problems, .. } = parse(text).unwrap();
        let elsewhere = Location::At("HTTPS://a.test/B".into());
        assert_eq!(settings.galleries, [elsewhere, Location::Standard, Location::Off]);
        assert_eq!(problems.len(), 1);
    }

    #[test]
    fn no_two_hotkeys_share_their_keys() {
        for (index, first) in HotkeyAction::ALL.into_iter().enumerate() {
            for second in HotkeyAction::ALL.into_iter().skip(index + 1) {
                let [kept, ignored] = [first, second].map(|action| action.words().setting);
                let Parsed { settings, problems, .. } =
                    parse(&format!("{ignored} = 'F9'\n{kept} = 'f9'")).unwrap();
                let hotkeys = (settings.hotkeys[first], settings.hotkeys[second]);
                assert_eq!(hotkeys, ("f9".parse().ok(), None));
                let cause = format!("`{kept}` has those keys; choose others");
                assert_eq!(problems, [format!("{ignored} = \"f9\" is ignored: {cause}")]);
            }
        }
    }

    #[test]
    fn on_event_is_a_list_and_never_a_command_line() {
        for value in ["'curl -d @-'", "['']", "['sleep', 1]", "true"] {
            let Parsed { settings, problems, .. } = parse(&format!("on_event = {value}")).unwrap();
            assert!(settings.on_event.is_empty() && problems[0].contains("write a list"));
        }
    }

    #[test]
    fn a_terminal_is_detected_named_or_spelled_out() {
        for (written, terminal, problems) in [
            ("' Auto'", TerminalChoice::Detect, 0),
            ("' iTerm '", TerminalChoice::Named("iTerm".into()), 0),
            ("['st', '-e']", TerminalChoice::Words(vec!["st".into(), "-e".into()]), 0),
            ("['st', 1]", TerminalChoice::Detect, 1),
            ("['']", TerminalChoice::Detect, 1),
        ] {
            let parsed = parse(&format!("terminal = {written}")).unwrap();
            assert_eq!((parsed.settings.terminal, parsed.problems.len()), (terminal, problems));
        }
    }

    #[test]
    fn broken_syntax_names_its_line() {
        assert!(
            parse("size = 1\n\npet = pip\n")
                .unwrap_err()
                .to_string()
                .starts_with("line 3 is not valid TOML")
        );
    }
}
