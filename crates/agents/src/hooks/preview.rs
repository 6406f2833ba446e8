//! Showing a change to an agent's file without showing the user's own text, which may hold keys.

use similar::DiffTag;
use similar::udiff::UnifiedHunkHeader;

use crate::line_diff;

/// A unified diff with no surrounding lines. In the lines that it does show, whatever is not in
/// `ours` is replaced by an ellipsis.
///
/// `ours` is the file as we would write it from nothing. Lines can't simply be left whole, since
/// adding a comma changes the line before, and a file may be all one line.
pub fn diff(before: &str, after: &str, ours: &str, names: [&str; 2]) -> String {
    let mut shown = format!("--- {}\n+++ {}\n", names[0], names[1]);
    let [old, new] = [before, after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let steps = line_diff::steps(&old, &new, None);
    for hunk in steps.split(|step| step.tag() == DiffTag::Equal).filter(|hunk| !hunk.is_empty()) {
        shown += &format!("{}\n", UnifiedHunkHeader::new(hunk));
        for change in hunk.iter().flat_map(|step| step.iter_changes(&old, &new)) {
            let line = change.value().trim_end_matches(['\r', '\n']);
            shown += &format!("{}{}\n", change.tag(), masked(line, ours));
        }
    }
    shown
}

/// Replaces each token of a line that is not in `ours` with an ellipsis.
fn masked(line: &str, ours: &str) -> String {
    if ours.lines().any(|own| own.trim() == line.trim()) {
        return line.into();
    }
    let mut shown = String::new();
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        let is_layout = |c: char| c.is_whitespace() || "{}[]:,".contains(c);
        let length = match first {
            '"' => string_length(rest),
            _ if is_layout(first) => first.len_utf8(),
            // Treat any comment as running to the end of the line.
            '/' => rest.len(),
            _ => rest.find(is_layout).unwrap_or(rest.len()),
        };
        let (token, after) = rest.split_at(length);
        let is_our_string = first == '"' && token.ends_with('"') && ours.contains(token);
        let is_our_word = ours.split(is_layout).any(|word| word == token);
        shown += match first {
            _ if is_layout(first) || is_our_string || is_our_word => token,
            '"' => "\"…\"",
            _ => "…",
        };
        rest = after;
    }
    shown
}

/// The length of the JSON string that `text` starts with, or of `text` if that never ends.
fn string_length(text: &str) -> usize {
    let mut is_escaped = true;
    let is_end = |c: char| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && c == '\\';
        !was_escaped && c == '"'
    };
    text.find(is_end).map_or(text.len(), |end| end + 1)
}
