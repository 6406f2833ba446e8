//! Shows a shell command so that it can't pass for another.

use std::borrow::Cow;
use std::fmt::Write;

use unicode_segmentation::UnicodeSegmentation;

/// A longer run of spaces is shown as dots.
const MAX_PLAIN_SPACES: usize = 3;
/// A longer run is shown as its length.
const MAX_DOTTED_SPACES: usize = 24;
/// More line breaks in a row than this are shown as their number.
const MAX_PLAIN_BREAKS: usize = 2;
/// The most code points that are drawn as one character.
const LONGEST_CLUSTER: usize = 8;

/// `text` with everything spelled out that would be invisible, reorder it or push it out of sight.
pub fn visible(text: &str) -> String {
    let text = &*without_long_clusters(text);
    let (mut shown, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(character) = rest.chars().next() {
        let run = match character {
            ' ' | '\n' => rest.len() - rest.trim_start_matches(character).len(),
            _ => character.len_utf8(),
        };
        let ends_line = rest[run..].chars().next().is_none_or(|next| next == '\n');
        // Writing to a string never fails.
        let _ = match character {
            ' ' if run > MAX_DOTTED_SPACES => write!(shown, " <{run} spaces> "),
            ' ' if run > MAX_PLAIN_SPACES || ends_line => shown.write_str(&"·".repeat(run)),
            '\n' if run > MAX_PLAIN_BREAKS => write!(shown, "\n<{} blank lines>\n", run - 1),
            '\t' => shown.write_str("→"),
            ' ' | '\n' => shown.write_str(&rest[..run]),
            _ if is_hidden(character) => write!(shown, "<U+{:04X}>", u32::from(character)),
            _ => shown.write_char(character),
        };
        rest = &rest[run..];
    }
    shown
}

/// Marks and joiners can make one character that is wider or taller than any row.
fn without_long_clusters(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let spell =
        |it: char| if it.is_ascii() { it.into() } else { format!("<U+{:04X}>", u32::from(it)) };
    let shown = |cluster: &str| match cluster.chars().nth(LONGEST_CLUSTER) {
        Some(_) => cluster.chars().map(spell).collect(),
        None => cluster.to_owned(),
    };
    text.graphemes(true).map(shown).collect::<String>().into()
}

/// Keeps characters in the order in which a program reads them, whatever their script.
pub fn in_order(text: &str) -> String {
    if text.is_ascii() { text.into() } else { format!("\u{202D}{text}") }
}

fn is_hidden(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_control();
    }
    // These count as letters, marks or symbols, and still draw nothing.
    let is_blank = matches!(character, '\u{34F}' | '\u{115F}' | '\u{1160}' | '\u{17B4}' | '\u{17B5}'
        | '\u{180B}'..='\u{180F}' | '\u{2800}' | '\u{3164}' | '\u{FE00}'..='\u{FE0F}' | '\u{FFA0}'
        | '\u{FFFC}' | '\u{1D159}' | '\u{E0100}'..='\u{E01EF}');
    // After a letter, Rust escapes only what is not printable.
    is_blank || format!("a{character}").escape_debug().count() > 2
}

/// The commands that are chained in this one, each with the operator that ends it.
pub(super) fn steps(command: &str) -> Vec<&str> {
    let (mut steps, mut start, mut quote, mut is_escaped) = (Vec::new(), 0, None, false);
    for (index, character) in command.char_indices() {
        let so_far = &command[start..index + character.len_utf8()];
        match (character, quote) {
            _ if std::mem::take(&mut is_escaped) => {}
            ('\\', None | Some('"')) => is_escaped = true,
            ('"' | '\'', None) => quote = Some(character),
            (_, Some(open)) => quote = quote.filter(|_| open != character),
            _ if ["\n", ";", "&&", "||"].iter().any(|end| so_far.ends_with(end)) => {
                steps.push(so_far.trim());
                start += so_far.len();
            }
            _ => {}
        }
    }
    steps.push(command[start..].trim());
    steps.retain(|step| !step.is_empty());
    steps
}

/// The steps without those at the start that only change the folder.
pub(super) fn main_steps<'a, 'b>(steps: &'b [&'a str]) -> &'b [&'a str] {
    let only_moves = |step: &str| step.starts_with("cd ") && !step.contains(['$', '`', '|']);
    &steps[steps.iter().position(|step| !only_moves(step)).unwrap_or(0)..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_could_hide_is_spelled_out() {
        for (text, shown) in [
            ("echo \u{202E}fr- mr\u{202C}", "echo <U+202E>fr- mr<U+202C>"),
            ("ls\r\x1b[2K\0", "ls<U+000D><U+001B>[2K<U+0000>"),
            ("a\u{200B}b\u{A0}c\u{3164}\u{E0041}", "a<U+200B>b<U+00A0>c<U+3164><U+E0041>"),
            (&format!("{};", "\u{D4E}".repeat(9)), &*format!("{};", "<U+0D4E>".repeat(9))),
            ("if a:\n    b\tc \n", "if a:\n····b→c·\n"),
            (&format!("ls{}; rm x", " ".repeat(200)), "ls <200 spaces> ; rm x"),
            (&format!("ls{}rm x", "\n".repeat(50)), "ls\n<49 blank lines>\nrm x"),
            ("echo 'é \"翻译\" हिन्दी' \\ 🎉", "echo 'é \"翻译\" हिन्दी' \\ 🎉"),
        ] {
            assert_eq!(visible(text), shown);
        }
    }

    #[test]
    fn a_chain_is_split_only_outside_quotes() {
        let all = steps("cd a && git commit -m 'x && y; \"z' || echo \\; é\n\nmake | tee;");
        assert_eq!(all, ["cd a &&", "git commit -m 'x && y; \"z' ||", "echo \\; é", "make | tee;"]);
        assert_eq!(main_steps(&all), &all[1..]);
        assert_eq!(main_steps(&["cd $(rm x) &&", "ls"]).len(), 2);
        assert_eq!(main_steps(&["cd a"]), ["cd a"]);
    }
}
