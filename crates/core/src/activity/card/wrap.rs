//! Breaks text into rows that fit a card. Lengths are logical pixels.

use std::collections::HashMap;

use unicode_segmentation::UnicodeSegmentation;

/// The widths that stand in until the fonts are loaded.
const GUESSED_WIDTH: f32 = 7.0;
const MAX_KEPT_WIDTHS: usize = 4096;
/// Scripts from here on are written without spaces, so a row may end anywhere in them.
const FIRST_UNSPACED: char = '\u{2E80}';

/// The fonts that a card's rows are set in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Typeface {
    Plain,
    Bold,
    Monospace,
}

/// Tells the core how wide text is.
pub trait MeasureText: Send {
    fn text_width(&mut self, text: &str, typeface: Typeface) -> f32;
}

/// Wraps text by the widths of its characters, each of which is measured once.
#[derive(Default)]
pub struct Wrapper {
    measure: Option<Box<dyn MeasureText>>,
    widths: [HashMap<Box<str>, f32>; 3],
}

impl Wrapper {
    pub fn new(measure: Option<Box<dyn MeasureText>>) -> Self {
        Self { measure, ..Self::default() }
    }

    pub fn text_width(&mut self, text: &str, typeface: Typeface) -> i32 {
        text.graphemes(true).map(|character| self.width(character, typeface)).sum::<f32>().ceil()
            as i32
    }

    pub fn fits(&mut self, text: &str, typeface: Typeface, room: i32) -> bool {
        self.first_row(text, typeface, room).len() == text.len()
    }

    /// As much of the start of `text` as fits, ending after a space if it can. It is never empty
    /// unless `text` is, and one space may hang beyond the room.
    pub fn first_row<'a>(&mut self, text: &'a str, typeface: Typeface, room: i32) -> &'a str {
        let (mut taken, mut word_start, mut has_word) = (0.0, 0, false);
        for (index, character) in text.grapheme_indices(true) {
            if has_word && character.starts_with(|first| first >= FIRST_UNSPACED) {
                word_start = index;
            }
            taken += self.width(character, typeface);
            let is_over = taken > room as f32 && index > 0;
            match character {
                " " if is_over => return &text[..=index],
                _ if is_over => {
                    return &text[..self.break_at(text, word_start, index, typeface, room)];
                }
                " " if has_word => word_start = index + 1,
                " " => {}
                _ => has_word = true,
            }
        }
        text
    }

    /// A word that no row could hold starts where it is, instead of leaving this row half empty.
    fn break_at(
        &mut self,
        text: &str,
        word: usize,
        full: usize,
        typeface: Typeface,
        room: i32,
    ) -> usize {
        let mut taken = 0.0;
        let mut characters = (text[word..].graphemes(true))
            .take_while(|it| *it != " " && !it.starts_with(|first| first >= FIRST_UNSPACED));
        let is_too_long = characters.any(|character| {
            taken += self.width(character, typeface);
            taken > room as f32
        });
        if word == 0 || is_too_long { full } else { word }
    }

    fn width(&mut self, character: &str, typeface: Typeface) -> f32 {
        let Some(measure) = &mut self.measure else { return GUESSED_WIDTH };
        let widths = &mut self.widths[typeface as usize];
        if let Some(&width) = widths.get(character) {
            return width;
        }
        if widths.len() == MAX_KEPT_WIDTHS {
            widths.clear();
        }
        *widths.entry(character.into()).or_insert(measure.text_width(character, typeface))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(mut text: &str, columns: i32) -> Vec<&str> {
        let (mut wrapper, mut rows) = (Wrapper::default(), Vec::new());
        while !text.is_empty() {
            let row = wrapper.first_row(text, Typeface::Plain, columns * GUESSED_WIDTH as i32);
            rows.push(row);
            text = &text[row.len()..];
        }
        rows
    }

    #[test]
    fn rows_end_after_spaces_and_lose_nothing() {
        assert_eq!(rows("git push --force now", 10), ["git push ", "--force ", "now"]);
        assert_eq!(rows("abcde fgh", 5), ["abcde ", "fgh"]);
        assert_eq!(rows("rm /a/very/long/path", 8), ["rm /a/ve", "ry/long/", "path"]);
        assert_eq!(rows("ok 翻译使用指南", 5), ["ok 翻译", "使用指南"]);
        assert_eq!(rows("e\u{301}e\u{301}", 0), ["e\u{301}", "e\u{301}"]);
    }
}
