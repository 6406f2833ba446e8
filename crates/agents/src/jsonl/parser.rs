//! Parsing JSON lines of any length in bounded memory.
//!
//! Lines reach tens of megabytes, nearly all of it text that we would never show. So a long string
//! loses its middle as it streams past, and a long list its last items. What is left still parses,
//! with the keys that follow. A string keeps its end because an answer's question is there.
//! [`is_cut`] tells such a string from a whole one.

use std::io::BufRead;

use deskimp_core::activity::LONGEST_SUBJECT;
use deskimp_core::model::text::shortened;
use serde_json::Value;

/// A string is kept in pieces of this many bytes: the first piece and the last two.
const PIECE: usize = 2048;
/// The size of a string's first piece early in a line, so that a card can show a subject in full.
const LONG_PIECE: usize = LONGEST_SUBJECT;
/// The size of a piece once a line has used most of its room.
const SHORT_PIECE: usize = 256;
/// How many more bytes a piece may take to reach a good place to end. Invalid UTF-8 might have none.
const OVERRUN: usize = 12;
/// A line still longer than this after cutting is skipped. Only a line with many thousands of keys
/// at its top level can be.
const LONGEST_LINE: usize = 512 << 10;
/// serde_json refuses deeper nesting, so a list or object below this becomes `null`.
const MAX_DEPTH: usize = 127;
const BOM: &str = "\u{feff}";
/// What stands for a string's middle. The control character tells it from an author's ellipsis.
const GAP: &str = "…\u{7f}";

/// Whether a parsed string has lost its middle, so that nothing in it can be counted.
pub fn is_cut(text: &str) -> bool {
    text.contains(GAP)
}

/// What comes before the lost middle of a parsed string, if it was cut.
pub fn uncut_start(text: &str) -> Option<&str> {
    text.split_once(GAP).map(|(start, _)| start)
}

/// A parsed string as a card's subject: all of it, or else an unbroken start that ends in "…".
pub fn subject_text(text: &str) -> String {
    match text.split_once(GAP) {
        Some((start, _)) => shortened(&format!("{start}…"), LONGEST_SUBJECT),
        None => shortened(text, LONGEST_SUBJECT),
    }
}

/// Reads the first JSON object, which may span lines, and cuts it as a line is cut. It does not
/// wait for the input to close.
pub fn read_object(mut input: impl BufRead) -> Option<Value> {
    let mut parser = TruncatingLineParser::default();
    while parser.kept.len() <= LONGEST_LINE {
        let chunk = input.fill_buf().ok()?;
        let &first = chunk.first()?;
        let is_inside = !parser.limits.is_empty();
        if !(is_inside
            || first == b'{'
            || first.is_ascii_whitespace()
            || BOM.as_bytes().contains(&first))
        {
            return None;
        }
        let taken = parser.take_some(chunk);
        input.consume(taken);
        if is_inside && parser.limits.is_empty() {
            return parser.parse();
        }
    }
    None
}

/// Parses JSON lines as their bytes arrive, and cuts long strings and lists short.
#[derive(Debug, Default)]
pub struct TruncatingLineParser {
    /// The current line so far.
    kept: Vec<u8>,
    string: Option<OpenString>,
    /// For each open list or object, the length of `kept` from which it takes no more items.
    limits: Vec<usize>,
    /// While the rest of a list or object is being dropped, how many brackets are open in that.
    dropped_depth: Option<usize>,
}

/// The string that the parser is in. Its positions are in the kept line.
#[derive(Debug)]
struct OpenString {
    escape: Escape,
    piece_size: usize,
    /// Where the first piece ends, once it is full.
    head_end: Option<usize>,
    piece_start: usize,
    has_gap: bool,
    /// Whether the dropped middle has an odd number of Markdown code fences.
    has_lost_fence: bool,
}

/// How far the parser is through a backslash escape.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Escape {
    None,
    Begun,
    /// This many hex digits of a `\u` escape are still to come.
    Digits(u8),
}

impl TruncatingLineParser {
    /// Takes more bytes, and calls `each` with every line that they complete and that is a JSON
    /// object.
    pub fn feed(&mut self, mut bytes: &[u8], each: &mut impl FnMut(Value)) {
        while let Some(&first) = bytes.first() {
            let mut taken = 1;
            if first == b'\n' {
                std::mem::take(self).parse().into_iter().for_each(&mut *each);
            } else if self.kept.len() <= LONGEST_LINE {
                taken = self.take_some(bytes);
            }
            bytes = &bytes[taken..];
        }
    }

    /// Takes a run of a string's plain bytes, or else one byte, and returns how many it took.
    fn take_some(&mut self, bytes: &[u8]) -> usize {
        let room = self.string.as_ref().filter(|it| it.escape == Escape::None).map_or(0, |it| {
            (it.piece_start + it.piece_size).min(LONGEST_LINE).saturating_sub(self.kept.len())
        });
        let run = &bytes[..room.min(bytes.len())];
        let length =
            run.iter().position(|it| matches!(it, b'"' | b'\\' | b'\n')).unwrap_or(run.len());
        if length == 0 {
            self.take(bytes[0]);
        } else if self.dropped_depth.is_none() {
            self.kept.extend_from_slice(&run[..length]);
        }
        length.max(1)
    }

    fn parse(mut self) -> Option<Value> {
        // The line's end was dropped, so parsing would fail, and would use a lot of memory first.
        if self.kept.len() > LONGEST_LINE {
            return None;
        }
        // Few lines need mending, and looking for what to mend costs as much as parsing.
        let parsed = serde_json::from_slice(&self.kept).or_else(|_| {
            replace_lone_surrogates(&mut self.kept);
            serde_json::from_str(String::from_utf8_lossy(&self.kept).trim_start_matches(BOM))
        });
        parsed.ok().filter(Value::is_object)
    }

    fn take(&mut self, byte: u8) {
        let is_too_deep = self.limits.len() > MAX_DEPTH;
        match &mut self.string {
            Some(string) if matches!((string.escape, byte), (Escape::None, b'"')) => {
                string.mark_gap(&mut self.kept);
                self.string = None;
            }
            Some(string) => string.prepare_for(byte, &mut self.kept),
            None => self.note_structure(byte),
        }
        if self.dropped_depth.is_none() && !is_too_deep {
            self.kept.push(byte);
        }
    }

    /// Handles a byte outside strings.
    fn note_structure(&mut self, byte: u8) {
        let length = self.kept.len();
        let room = LONGEST_LINE.saturating_sub(length);
        match (byte, &mut self.dropped_depth) {
            (b'"', _) => {
                let piece_size = match length {
                    _ if length < 2 * LONG_PIECE => LONG_PIECE,
                    _ if room > LONGEST_LINE / 4 => PIECE,
                    _ => SHORT_PIECE,
                };
                self.string = Some(OpenString::new(length + 1, piece_size));
            }
            (b'[' | b'{', Some(depth)) => *depth += 1,
            (b']' | b'}', Some(depth @ 1..)) => *depth -= 1,
            (b']' | b'}', _) => {
                self.dropped_depth = None;
                self.limits.pop();
            }
            (b'[' | b'{', None) if self.limits.len() == MAX_DEPTH => {
                self.kept.extend(b"null");
                self.limits.push(0);
                self.dropped_depth = Some(0);
            }
            // An object has more room than a list in it, so that it keeps its keys after that list.
            (b'[', None) => self.limits.push(length + room / 2),
            (b'{', None) if self.limits.is_empty() => self.limits.push(LONGEST_LINE),
            (b'{', None) => self.limits.push(length + room / 4 * 3),
            (b',', None) if self.limits.last().is_some_and(|&limit| length >= limit) => {
                self.dropped_depth = Some(0);
            }
            _ => {}
        }
    }
}

impl OpenString {
    fn new(start: usize, piece_size: usize) -> Self {
        Self {
            escape: Escape::None,
            piece_size,
            head_end: None,
            piece_start: start,
            has_gap: false,
            has_lost_fence: false,
        }
    }

    /// Starts a new piece if this is the place for it, and advances the escape by this byte.
    fn prepare_for(&mut self, byte: u8, kept: &mut Vec<u8>) {
        if kept.len() >= self.piece_start + self.piece_size && self.may_end_before(byte, kept) {
            match self.head_end {
                None => self.head_end = Some(kept.len()),
                Some(head_end) => {
                    self.has_gap |= head_end < self.piece_start;
                    self.has_lost_fence ^= has_odd_fences(&kept[head_end..self.piece_start]);
                    kept.drain(head_end..self.piece_start);
                }
            }
            (self.piece_start, self.piece_size) = (kept.len(), self.piece_size.min(PIECE));
        }
        self.escape = match (self.escape, byte) {
            (Escape::None, b'\\') => Escape::Begun,
            (Escape::Begun, b'u') => Escape::Digits(4),
            (Escape::Digits(left @ 2..), _) => Escape::Digits(left - 1),
            _ => Escape::None,
        };
    }

    /// A piece never ends inside an escape, a character, a surrogate pair or a code fence.
    fn may_end_before(&self, byte: u8, kept: &[u8]) -> bool {
        let ends_in_high_surrogate = matches!(
            kept,
            [.., b'\\', b'u', b'd' | b'D', b'8' | b'9' | b'a' | b'b' | b'A' | b'B', _, _]
        );
        let is_in_fence = byte == b'`' && kept.ends_with(b"`");
        let is_good_place = byte & 0xC0 != 0x80 && !ends_in_high_surrogate && !is_in_fence;
        self.escape == Escape::None
            && (is_good_place || kept.len() >= self.piece_start + self.piece_size + OVERRUN)
    }

    /// Puts [`GAP`] where the middle was. A lost fence is put back, so that the prose at the
    /// end does not read as code.
    fn mark_gap(&self, kept: &mut Vec<u8>) {
        if let Some(gap) = self.head_end.filter(|_| self.has_gap) {
            let fence = if self.has_lost_fence { r"\n```\n" } else { "" };
            kept.splice(gap..gap, GAP.bytes().chain(fence.bytes()));
        }
    }
}

/// JavaScript writes half of a surrogate pair where it has cut a string, and serde_json refuses that.
fn replace_lone_surrogates(json: &mut [u8]) {
    let unit_at = |json: &[u8], at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while let Some(offset) = json.get(at..).and_then(|rest| rest.iter().position(|&it| it == b'\\'))
    {
        at += offset;
        match (unit_at(json, at), unit_at(json, at + 6)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => at += 6,
            (Some(0xD800..0xE000), _) => json[at + 2..at + 6].copy_from_slice(b"fffd"),
            _ => {}
        }
        at += 2;
    }
}

fn has_odd_fences(text: &[u8]) -> bool {
    let runs = text.split(|&byte| byte != b'`');
    text.contains(&b'`') && runs.filter(|run| run.len() >= 3).count() % 2 == 1
}

#[cfg(test)]
mod tests {
    use deskimp_core::activity::last_words;
    use serde_json::json;

    use super::*;

    fn parse(line: impl ToString) -> Value {
        let (text, mut lines) = (line.to_string() + "\n", Vec::new());
        TruncatingLineParser::default().feed(text.as_bytes(), &mut |line| lines.push(line));
        lines.remove(0)
    }

    #[test]
    fn a_long_string_loses_its_middle_between_characters_and_later_keys_survive() {
        for (unit, character) in
            [("x", 'x'), ("玲", '玲'), ("\\\"", '"'), ("\\\\", '\\'), ("\\ud83c\\udf89", '🎉')]
        {
            for padding in 0..12 {
                let text = " ".repeat(padding) + &unit.repeat(20_000);
                let line = parse(format!(r#"{{"text": "{text}end", "after": true}}"#));
                let text = line["text"].as_str().unwrap();
                assert!(text.len() < LONG_PIECE + 2 * PIECE + 4 * OVERRUN, "{unit}");
                assert_eq!(text.trim_start().replace(character, ""), format!("{GAP}end"));
                assert_eq!(line["after"], true);
            }
        }
    }

    #[test]
    fn an_object_is_read_over_several_lines_and_no_further() {
        let text =
            "\u{feff} {\"a\": [1, -2.5e3, null, {}],\r\n \"b\": \"}\\ud83c\\udf89\\\\ud83c\"} more";
        let expected = json!({"a": [1, -2.5e3, null, {}], "b": "}🎉\\ud83c"});
        assert_eq!(read_object(text.as_bytes()), Some(expected));
        assert_eq!(read_object(&b"[{}]"[..]), None);
    }

    #[test]
    fn deep_nesting_and_half_a_surrogate_pair_cost_no_other_key() {
        for odd in ["[".repeat(1000) + &"]".repeat(1000), r#""\ud83c half \udf89""#.into()] {
            let line = parse(format!(r#"{{"input": {{"odd": {odd}, "command": "ls"}}, "id": 7}}"#));
            assert_eq!((&line["input"]["command"], &line["id"]), (&json!("ls"), &json!(7)));
        }
    }

    #[test]
    fn a_string_that_fits_is_unchanged() {
        let line = json!({"text": "x".repeat(LONG_PIECE + 2 * PIECE)});
        assert_eq!(parse(&line), line);
    }

    #[test]
    fn a_subject_is_whole_or_ends_in_an_ellipsis_wherever_it_is_in_its_line() {
        for filler in [0, 20, 500] {
            for (unit, count) in
                [("ls…\n", 10), ("x", 8000), ("x", 8001), ("玲\n", 3000), ("x", 99_000)]
            {
                let (command, before) = (unit.repeat(count), vec!["x".repeat(2000); filler]);
                let line = parse(json!({"a": before, "b": before, "c": before, "d": command}));
                let parsed = line["d"].as_str().unwrap();
                assert_eq!(is_cut(parsed), parsed != command);
                let shown = subject_text(parsed);
                let is_start = shown.strip_suffix('…').is_some_and(|it| command.starts_with(it));
                assert!(shown == command || is_start, "{filler} {unit} {count}");
                assert!(filler > 0 || count > 8000 || unit == "玲\n" || shown == command);
            }
        }
    }

    #[test]
    fn a_huge_answer_keeps_its_question_wherever_its_code_is_cut() {
        let (prose, code) = ("Some words. ".repeat(1000), "let a = 1;\n".repeat(2000));
        for (before, after) in [("", ""), (&*prose, ""), ("", &*prose), (&*prose, &*prose)] {
            let answer = format!("{before}\n\n```\n{code}```\n\n{after}\n\nShall I push?");
            let line = parse(json!({"answer": answer}));
            assert_eq!(last_words(line["answer"].as_str().unwrap()).unwrap(), "Shall I push?");
        }
    }

    #[test]
    fn huge_lists_and_objects_lose_their_last_items_and_later_keys_survive() {
        let list = vec![json!({"lines": ["a \"],[ line", "}"]}); 30_000];
        let object: Value = (0..60_000).map(|key| (key.to_string(), true)).collect();
        let line = parse(json!({
            "a": {"list": list, "stop": "here"}, "b": list, "c": object, "d": "x".repeat(9000),
            "type": "kept",
        }));
        assert_eq!((&line["a"]["list"][0], &line["b"][0]), (&list[0], &list[0]));
        assert_eq!((&line["a"]["stop"], &line["type"]), (&json!("here"), &json!("kept")));
    }
}
