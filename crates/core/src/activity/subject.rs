//! What a thread is doing, asking or answering, in full.

use serde::{Deserialize, Serialize};

use super::{last_words, sanitize};
use crate::model::text::shortened;

/// The most characters kept of a command, a plan or an answer.
pub const LONGEST_SUBJECT: usize = 8000;
const LONGEST_PATH: usize = 1024;
const LONGEST_QUESTION: usize = 1000;
const MAX_FILES: usize = 100;
const MAX_QUESTIONS: usize = 8;
const MAX_CHOICES: usize = 12;

/// The thing that a card is about.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    /// A shell command as the model wrote it, with its line breaks.
    Command(String),
    Files(Vec<FileChange>),
    /// Any other tool, such as `Read` with a path or `Search` with a pattern.
    Tool {
        name: String,
        target: Option<String>,
    },
    Questions(Vec<Question>),
    /// A plan to approve, in Markdown.
    Plan(String),
    /// The answer that ended a turn, in Markdown.
    Answer(String),
}

/// What an edit does to one file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileChange {
    pub path: String,
    pub kind: ChangeKind,
    /// Counts of lines. Both are zero if the agent does not say.
    pub added: u32,
    pub removed: u32,
}

/// Whether a file is changed, made or removed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    #[default]
    Edit,
    Create,
    /// It is written whole, and may or may not exist.
    Write,
    Delete,
}

/// One question to the user.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub text: String,
    pub options: Vec<Choice>,
}

/// One answer that a question offers.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    pub label: String,
    pub description: Option<String>,
}

impl ChangeKind {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Edit => "Edit",
            Self::Create => "Create",
            Self::Write => "Write",
            Self::Delete => "Delete",
        }
    }
}

impl Subject {
    /// The one line that stands for it where a report has no message.
    pub fn summary(&self) -> Option<String> {
        match self {
            Self::Command(command) => sanitize(&format!("Run: {command}")),
            Self::Files(files) => {
                let (FileChange { path, kind, .. }, others) = files.split_first()?;
                let more = match others.len() {
                    0 => String::new(),
                    count => format!(" and {count} more"),
                };
                sanitize(&format!("{}: {path}{more}", kind.verb()))
            }
            Self::Tool { name, target: Some(target) } => sanitize(&format!("{name}: {target}")),
            Self::Tool { name, target: None } => sanitize(name),
            Self::Questions(questions) => sanitize(&questions.first()?.text),
            Self::Plan(_) => Some("Approve the plan?".into()),
            Self::Answer(answer) => last_words(answer),
        }
    }

    /// This subject within its limits, with paths relative to `folder`.
    pub(super) fn bounded(self, folder: Option<&str>) -> Self {
        let path = |path: &str| shortened(relative_to(folder, path), LONGEST_PATH);
        let file = |file: FileChange| FileChange { path: path(&file.path), ..file };
        match self {
            Self::Command(text) => Self::Command(shortened(&text, LONGEST_SUBJECT)),
            Self::Plan(text) => Self::Plan(shortened(&text, LONGEST_SUBJECT)),
            Self::Answer(text) => Self::Answer(shortened(&text, LONGEST_SUBJECT)),
            Self::Files(files) => {
                Self::Files(files.into_iter().take(MAX_FILES).map(file).collect())
            }
            Self::Tool { name, target } => Self::Tool {
                name: sanitize(&name).unwrap_or_default(),
                target: target.as_deref().map(path),
            },
            Self::Questions(questions) => Self::Questions(
                questions.into_iter().take(MAX_QUESTIONS).map(Question::bounded).collect(),
            ),
        }
    }
}

impl Question {
    fn bounded(self) -> Self {
        let choice = |Choice { label, description }| Choice {
            label: sanitize(&label).unwrap_or_default(),
            description: description.as_deref().and_then(sanitize),
        };
        Self {
            text: shortened(&self.text, LONGEST_QUESTION),
            options: self.options.into_iter().take(MAX_CHOICES).map(choice).collect(),
        }
    }
}

/// A path inside `folder` loses that start. It may be of another system than this one.
pub(super) fn relative_to<'a>(folder: Option<&str>, path: &'a str) -> &'a str {
    const SEPARATORS: [char; 2] = ['/', '\\'];
    let folder = folder.map(|it| it.trim_end_matches(SEPARATORS)).filter(|it| !it.is_empty());
    let inside = folder.and_then(|folder| path.strip_prefix(folder)?.strip_prefix(SEPARATORS));
    inside.filter(|rest| !rest.is_empty() && !rest.starts_with(SEPARATORS)).unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_paths_inside_the_folder_become_relative() {
        for (folder, path, shown) in [
            ("/home/a/shop", "/home/a/shop/src/till.rs", "src/till.rs"),
            ("/home/a/shop/", "/home/a/shop/till.rs", "till.rs"),
            ("/home/a/shop", "/home/a/shop-old/till.rs", "/home/a/shop-old/till.rs"),
            ("/home/a/shop", "/home/a/shop//etc", "/home/a/shop//etc"),
            ("/", "/etc/passwd", "/etc/passwd"),
            (r"C:\shop", r"C:\shop\till.rs", "till.rs"),
        ] {
            assert_eq!(relative_to(Some(folder), path), shown);
        }
    }
}
