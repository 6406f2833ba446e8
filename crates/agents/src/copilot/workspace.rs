//! Reads a session's `workspace.yaml`, which is a flat map of strings.

use std::path::Path;

use deskimp_core::activity::sanitize;

use crate::project_name;

/// What a session's card is headed with.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Workspace {
    /// The name that the user or the model gave it, or else its first prompt.
    pub title: Option<String>,
    pub project: Option<String>,
    /// The folder that it works in.
    pub folder: Option<String>,
}

impl Workspace {
    pub fn parse(yaml: &str) -> Self {
        let folder = string_at(yaml, "cwd");
        Self {
            title: string_at(yaml, "name").and_then(|name| sanitize(&name)),
            project: folder.as_deref().and_then(|folder| project_name(Path::new(folder))),
            folder,
        }
    }
}

/// The value of a top-level key. Its lines are joined with spaces.
fn string_at(yaml: &str, key: &str) -> Option<String> {
    let mut lines = yaml.lines();
    let first = lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?.trim();
    let rest = lines.take_while(|line| line.is_empty() || line.starts_with(' '));
    let is_block = first.starts_with(['|', '>']);
    let parts = (!is_block).then_some(first).into_iter().chain(rest.map(str::trim));
    let text = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
    let between = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    Some(match (is_block, between('\''), between('"')) {
        (false, Some(inner), _) => inner.replace("''", "'"),
        (false, _, Some(inner)) => unescape(inner),
        _ => text,
    })
}

/// Reads the escapes of a string that was in double quotes.
fn unescape(text: &str) -> String {
    let (mut plain, mut characters) = (String::new(), text.chars());
    while let Some(character) = characters.next() {
        if character != '\\' {
            plain.push(character);
            continue;
        }
        let escaped = characters.next();
        let mut code = |digits| {
            let hex: String = characters.by_ref().take(digits).collect();
            char::from_u32(u32::from_str_radix(&hex, 16).ok()?)
        };
        plain.extend(match escaped {
            Some('x') => code(2),
            Some('u') => code(4),
            Some('U') => code(8),
            Some('\\' | '"' | '/') => escaped,
            // The others stand for spaces and control characters.
            _ => Some(' '),
        });
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_in_each_style_that_copilot_writes() {
        for (written, title) in [
            ("S:plain", "S:plain"),
            (r#"'It''s: "a" #name'"#, r#"It's: "a" #name"#),
            (r#""one\n\ttwo: \"x\" \\ \u73B2\U0001F389""#, r#"one two: "x" \ 玲🎉"#),
            ("|-\n  'one\n\n  cwd: two'", "'one cwd: two'"),
            ("a long\n  name", "a long name"),
        ] {
            let yaml = format!("client_name: cli\nname: {written}\ncwd: /code/shop\n");
            let Workspace { title: found, project, .. } = Workspace::parse(&yaml);
            assert_eq!((found.as_deref(), project.as_deref()), (Some(title), Some("shop")));
        }
        assert_eq!(Workspace::parse("name:\nuser_named: false"), Workspace::default());
    }
}
