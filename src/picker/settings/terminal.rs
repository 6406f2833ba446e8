//! The row that names the prompt's terminal.

use deskimp_core::settings::{Change, TerminalChoice};
use egui::{Key, Ui};

use super::worker::SettingsFacts;
use super::{SettingsForm, remark};
use crate::ui::theme::Palette;
use crate::ui::widgets;

impl SettingsForm {
    pub(super) fn terminal_row(&mut self, ui: &mut Ui, facts: &SettingsFacts) {
        const HOW: &str = "Type a name, or the words that go before the command.";
        let explanation = match &facts.terminal {
            Ok(found) => format!("Agents start in {found}. {HOW}"),
            Err(_) => HOW.into(),
        };
        let mut text =
            self.typed_terminal.clone().unwrap_or_else(|| field_text(&facts.settings.terminal));
        let field = widgets::row(ui, "Terminal", &explanation, |ui| {
            widgets::text_field(ui, "Terminal to start agents in", "Detected", &mut text, 220.0)
        });
        if field.changed() {
            self.typed_terminal = Some(text);
        }
        if ui.input(|input| input.key_pressed(Key::Escape)) {
            self.typed_terminal = None;
        } else if !ui.memory(|memory| memory.has_focus(field.id)) {
            self.save_terminal();
        }
        if let Err(cause) = &facts.terminal {
            remark(ui, Palette::of(ui.ctx()).warn, cause);
        }
    }

    pub(super) fn save_terminal(&mut self) {
        if let Some(text) = self.typed_terminal.take() {
            self.save(Change::Terminal(parse_field(&text)));
        }
    }
}

/// Splits a typed command. Spaces separate words, and quotes keep one together. Nothing else is
/// special, so that a Windows path can be typed as it is.
pub(super) fn split_words(text: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for character in text.chars() {
        match quote {
            Some(open) if character == open => quote = None,
            None if character.is_whitespace() => words.extend(word.take()),
            None if matches!(character, '"' | '\'') => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    words
}

fn parse_field(text: &str) -> TerminalChoice {
    let words = split_words(text);
    match words.as_slice() {
        [] => TerminalChoice::Detect,
        [name] => TerminalChoice::Named(name.clone()),
        _ => TerminalChoice::Words(words),
    }
}

/// The text that [`parse_field`] reads as this setting.
fn field_text(terminal: &TerminalChoice) -> String {
    let is_special = |c: char| c.is_whitespace() || matches!(c, '"' | '\'');
    let quoted = |word: &String| match word.is_empty() || word.contains(is_special) {
        true => format!("\"{}\"", word.replace('"', r#""'"'""#)),
        false => word.clone(),
    };
    match terminal {
        TerminalChoice::Detect => String::new(),
        TerminalChoice::Named(name) => quoted(name),
        TerminalChoice::Words(words) => words.iter().map(quoted).collect::<Vec<_>>().join(" "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_shown_reads_back_the_same() {
        let words =
            |words: &[&str]| TerminalChoice::Words(words.iter().map(|&word| word.into()).collect());
        assert_eq!(parse_field(" st  -T 'my agent' -e "), words(&["st", "-T", "my agent", "-e"]));
        for terminal in [
            TerminalChoice::Detect,
            TerminalChoice::Named(r"C:\Program Files\a.exe".into()),
            words(&["st", "", "it's \"x\"", "$(y)"]),
        ] {
            assert_eq!(parse_field(&field_text(&terminal)), terminal);
        }
    }
}
