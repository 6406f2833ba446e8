//! Turns the answer that ends an agent's turn into one line for its card.

use super::markdown::{BlockKind, TextBlock, blocks};
use super::{LONGEST_TEXT, sanitize};
use crate::model::text::one_line;

const QUESTION_MARKS: [char; 3] = ['?', '？', '؟'];
/// These end a sentence only before a space, since names such as `notes.txt` have them too.
const STOPS: [char; 4] = ['.', '!', '?', '؟'];
const WIDE_STOPS: [char; 3] = ['。', '！', '？'];
const CLOSERS: [char; 6] = ['"', '\'', '”', '’', ')', '」'];
/// A question counts if at most this many paragraphs follow it, such as "Say the word and I will."
const PARAGRAPHS_AFTER_QUESTION: usize = 1;

/// The question that a Markdown answer ends on, or else the answer from its start. It is plain text
/// on one line, and `None` if the answer is empty.
pub fn last_words(answer: &str) -> Option<String> {
    let blocks = blocks(answer);
    let prose = || blocks.iter().filter(|block| block.kind != BlockKind::Code);
    closing_question(&blocks)
        .and_then(short_question)
        .or_else(|| joined(prose()))
        .or_else(|| joined(blocks.iter()))
}

/// The blocks on one line. One that ends on a bare word, as a heading does, gets a mark after it.
fn joined<'a>(blocks: impl Iterator<Item = &'a TextBlock>) -> Option<String> {
    let (mut line, mut mark) = (String::new(), "");
    for TextBlock { kind, text, .. } in blocks {
        let text = text.trim();
        line.extend([mark, " ", text]);
        mark = match kind {
            _ if !text.ends_with(char::is_alphanumeric) => "",
            BlockKind::Heading => ":",
            _ => ";",
        };
    }
    sanitize(&line)
}

/// Whether these last words are a question.
pub fn is_question(words: &str) -> bool {
    words.trim_end_matches(CLOSERS).ends_with(QUESTION_MARKS)
}

/// A question that is too long for a card is cut, and keeps its question mark.
fn short_question(question: &str) -> Option<String> {
    let line = one_line(question, LONGEST_TEXT - 1);
    sanitize(&if is_question(&line) { line } else { line + "?" })
}

/// The last question near the end. Options, code or a short closing paragraph may follow it.
fn closing_question(blocks: &[TextBlock]) -> Option<&str> {
    let mut paragraphs = 0;
    for block in blocks.iter().rev().filter(|block| block.kind != BlockKind::Code) {
        // A heading such as "What changed?" asks the user nothing, and nor does what is above it.
        if block.kind == BlockKind::Heading || paragraphs > PARAGRAPHS_AFTER_QUESTION {
            return None;
        }
        if let Some(question) = last_question(&block.text) {
            return Some(question);
        }
        paragraphs += usize::from(block.kind == BlockKind::Paragraph);
    }
    None
}

/// The last run of sentences in `text` that are all questions.
fn last_question(text: &str) -> Option<&str> {
    let (mut found, mut start, mut was_question) = (None, 0, false);
    for (index, mark) in text.char_indices() {
        let rest = text[index + mark.len_utf8()..].trim_start_matches(CLOSERS);
        let is_before_space = rest.chars().next().is_none_or(char::is_whitespace);
        let ends_sentence =
            WIDE_STOPS.contains(&mark) || (STOPS.contains(&mark) && is_before_space);
        if !ends_sentence {
            continue;
        }
        let end = text.len() - rest.len();
        // A mark that stands alone is an operator, or is being talked about.
        let is_question = QUESTION_MARKS.contains(&mark) && !is_operator(&text[..index], rest);
        if is_question {
            let first = found.filter(|_| was_question).map_or(start, |(first, _)| first);
            found = Some((first, end));
        }
        (start, was_question) = (end, is_question);
    }
    found.map(|(start, end)| text[start..end].trim())
}

/// Whether a `?` between these is code, as in `a ? b : c`. French puts a space before it too.
fn is_operator(before: &str, after: &str) -> bool {
    before.ends_with([' ', '?']) && after.trim_start().starts_with(|c: char| !c.is_uppercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(answer: &str) -> String {
        last_words(answer).unwrap_or_default()
    }

    #[test]
    fn a_closing_question_is_chosen_over_the_rest() {
        for (answer, question) in [
            ("I read v1.2. May I overwrite `notes.txt`?", "May I overwrite notes.txt?"),
            ("Done.\n\n**Shall I push?** It is safe.", "Shall I push?"),
            ("Two ways.\n\nWhich one?\n\n1. Fast\n2. Safe\n\nSay the word.", "Which one?"),
            ("Built. Deploy now? Or wait?", "Deploy now? Or wait?"),
            ("Fini. On continue ?", "On continue ?"),
            ("完了しました。続けますか？", "続けますか？"),
            ("Run this?\n\n```sh\nrm -r build\n```", "Run this?"),
        ] {
            assert_eq!(words(answer), question);
            assert!(is_question(question));
        }
        assert!(words(&format!("Shall I{}?", " go".repeat(100))).ends_with("…?"));
    }

    #[test]
    fn any_other_answer_is_read_from_its_start_without_marks_or_code() {
        for (answer, line) in [
            (
                "## Result\n\n- **3 tests** still [fail](http://x)\n\n```\nlog?\n```",
                "Result: 3 tests still fail",
            ),
            (
                "## What changed?\n\nIt takes a Vec<String>.",
                "What changed? It takes a Vec<String>.",
            ),
            ("Why? A race.\n\nI fixed it.\n\nAll pass.", "Why? A race. I fixed it. All pass."),
            ("I used the `?` operator on /a?b=1.", "I used the ? operator on /a?b=1."),
            ("These fail:\n\n- `till`\n- `refund`", "These fail: till; refund"),
            ("```\n42\n```", "42"),
            (" \n", ""),
        ] {
            assert_eq!(words(answer), line);
        }
        assert!(words(&"word ".repeat(100)).ends_with('…'));
    }
}
