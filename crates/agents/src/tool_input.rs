//! Reads the kinds of tool arguments that Codex, Gemini CLI and OpenCode write alike.

use deskimp_core::activity::{
    ChangeKind, Choice, FileChange, Progress, Question, State, Subject, sanitize,
};
use serde_json::Value;

use crate::jsonl::{is_cut, subject_text};

/// The arguments that say what a tool works on, the most telling first.
const TARGET_KEYS: [&str; 9] = [
    "pattern",
    "query",
    "url",
    "file_path",
    "filePath",
    "path",
    "dir_path",
    "description",
    "prompt",
];

pub fn command(text: &str) -> Subject {
    Subject::Command(subject_text(text))
}

/// A tool that has no subject of a kind of its own.
pub fn tool(name: &str, arguments: &Value) -> Subject {
    let target = TARGET_KEYS.iter().find_map(|key| arguments[key].as_str());
    let target = target.filter(|target| !target.is_empty()).map(subject_text);
    Subject::Tool { name: sanitize(name).unwrap_or_default(), target }
}

/// The message for a wait at a tool with no target, since its bare name would not read as a request.
pub fn request_to_use(state: State, subject: Option<&Subject>) -> Option<String> {
    match subject? {
        Subject::Tool { name, target: None } if state == State::Waiting => {
            Some(format!("Use {name}"))
        }
        _ => None,
    }
}

/// Reads `[{question, options: [{label, description}]}]`.
pub fn questions(list: &Value) -> Option<Subject> {
    let choice = |option: &Value| {
        Some(Choice {
            label: sanitize(option["label"].as_str()?)?,
            description: option["description"].as_str().and_then(sanitize),
        })
    };
    let question = |question: &Value| {
        Some(Question {
            text: subject_text(question["question"].as_str()?),
            options: items(&question["options"]).filter_map(choice).collect(),
        })
    };
    let questions: Vec<_> = items(list).filter_map(question).collect();
    (!questions.is_empty()).then_some(Subject::Questions(questions))
}

/// Reads a to-do list whose items have a `status`, and their text under `text_key`.
pub fn progress(list: &Value, text_key: &str) -> Option<Progress> {
    let todos = || items(list).filter(|todo| todo["status"] != "cancelled");
    let current = todos().find(|todo| todo["status"] == "in_progress");
    let progress = Progress {
        done: todos().filter(|todo| todo["status"] == "completed").count() as u32,
        total: todos().count() as u32,
        current: current.and_then(|todo| sanitize(todo[text_key].as_str()?)),
    };
    (progress.total > 0).then_some(progress)
}

/// A change to one file, with the counts of its unified diff if that is whole.
pub fn file_change(path: &str, kind: ChangeKind, diff: Option<&str>) -> FileChange {
    let diff = diff.filter(|diff| !is_cut(diff)).unwrap_or_default();
    let hunks = || diff.lines().skip_while(|line| !line.starts_with("@@"));
    let count = |mark| hunks().filter(|line| line.starts_with(mark)).count() as u32;
    FileChange { path: subject_text(path), kind, added: count('+'), removed: count('-') }
}

/// The items of a list. Any other value has none.
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
