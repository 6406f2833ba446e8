//! Turns OpenCode's open request into a dialog, and the user's answer into what OpenCode takes.
//!
//! A request with a field that is not named here gets no dialog, since it might change what Allow
//! grants.

use std::path::Path;

use deskimp_core::activity::dialog::{
    Answer, Dialog, DialogBody, DialogQuestion, FileDiff, QuestionAnswer,
};
use deskimp_core::activity::{ChangeKind, Choice, FileChange, Question};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::tool_input;

/// OpenCode keeps what is always allowed in memory, and for all of a project's sessions.
const SESSION_SPAN: &str = "in any of this project's sessions, until OpenCode restarts";

/// An open request, as the plugin passes it on.
#[derive(Debug, Deserialize)]
pub struct Ask {
    /// The session whose card shows it. For a sub-agent's request, that is the topmost parent.
    pub session: String,
    /// The name of OpenCode's event.
    #[serde(rename = "type")]
    event: String,
    properties: Value,
    /// The name of the tool that asks.
    tool: Option<String>,
    /// The shell tool's arguments. Only they say where a command runs.
    #[serde(default)]
    input: Value,
    cwd: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PermissionRequest {
    #[serde(rename = "id")]
    _id: IgnoredAny,
    #[serde(rename = "sessionID")]
    _session: IgnoredAny,
    #[serde(rename = "tool")]
    _call: IgnoredAny,
    permission: String,
    patterns: Vec<String>,
    /// The patterns that "always" would allow.
    always: Vec<String>,
    metadata: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct QuestionRequest {
    #[serde(rename = "id")]
    _id: IgnoredAny,
    #[serde(rename = "sessionID")]
    _session: IgnoredAny,
    #[serde(rename = "tool")]
    _call: Option<IgnoredAny>,
    questions: Vec<AskedQuestion>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AskedQuestion {
    question: String,
    #[serde(rename = "header")]
    _header: Option<IgnoredAny>,
    options: Vec<Choice>,
    multiple: Option<bool>,
    custom: Option<bool>,
}

impl Ask {
    /// `None` if a card can't show all that it asks.
    pub fn dialog(&self) -> Option<Dialog> {
        let dialog = match self.event.as_str() {
            "permission.asked" => {
                self.permission(&PermissionRequest::deserialize(&self.properties).ok()?)?
            }
            "question.asked" => {
                let asked = QuestionRequest::deserialize(&self.properties).ok()?.questions;
                Dialog::new(DialogBody::Questions(asked.into_iter().map(question).collect()))
            }
            _ => return None,
        };
        Some(dialog).filter(Dialog::fits_a_card)
    }

    fn permission(&self, request: &PermissionRequest) -> Option<Dialog> {
        let metadata = &request.metadata;
        let (mut dialog, covered) = match (request.permission.as_str(), self.tool.as_deref()?) {
            ("bash", "bash") => (self.command(metadata, &["command"])?, "command"),
            // Often no request for the command itself follows, so this one shows it.
            ("external_directory", "bash") => {
                let mut dialog = self.command(metadata, &["command", "directories", "patterns"])?;
                let folders = request.patterns.join(", ");
                dialog.warnings.push(format!("Reaches outside the project: {folders}"));
                (dialog, "outside folder")
            }
            ("edit", "edit") => (edit(metadata, ChangeKind::Edit)?, "edit"),
            ("edit", "write") => (edit(metadata, ChangeKind::Write)?, "edit"),
            ("edit", "apply_patch") => (patch(metadata)?, "edit"),
            _ => return None,
        };
        dialog.for_session = session_scope(covered, &request.always);
        Some(dialog)
    }

    fn command(&self, metadata: &Value, known_keys: &[&str]) -> Option<Dialog> {
        let input = &self.input;
        let is_understood = has_only(metadata, known_keys)
            && has_only(input, &["command", "description", "timeout", "workdir"])
            && input["command"] == metadata["command"];
        let command = metadata["command"].as_str().filter(|_| is_understood)?.into();
        let folder = match &input["workdir"] {
            Value::Null => self.cwd.clone(),
            workdir => Path::new(&self.cwd).join(workdir.as_str()?).to_str()?.into(),
        };
        let reason = input["description"].as_str().map(String::from);
        Some(Dialog {
            reason,
            ..Dialog::new(DialogBody::Command { command, folder: Some(folder) })
        })
    }
}

/// The body of OpenCode's call for this answer. `None` if the dialog does not offer that answer.
pub fn answer_body(dialog: &Dialog, answer: &Answer) -> Option<Value> {
    let reply = match (&dialog.body, answer) {
        (DialogBody::Questions(asked), Answer::Questions(given)) if asked.len() == given.len() => {
            let answers: Option<Vec<_>> = asked.iter().zip(given).map(labels).collect();
            return Some(json!({"answers": answers?}));
        }
        (DialogBody::Questions(_), _) | (_, Answer::Questions(_)) => return None,
        (_, Answer::Allow) => "once",
        (_, Answer::AllowForSession) => dialog.for_session.as_ref().map(|_| "always")?,
        (_, Answer::Deny) => "reject",
    };
    Some(json!({"reply": reply}))
}

/// OpenCode takes an answer as the chosen options' labels, or as the user's words in their place.
fn labels<'a>((asked, given): (&'a DialogQuestion, &'a QuestionAnswer)) -> Option<Vec<&'a str>> {
    let label = |&index: &usize| Some(asked.question.options.get(index)?.label.as_str());
    match given {
        QuestionAnswer::Options(indexes) => indexes.iter().map(label).collect(),
        QuestionAnswer::Text(text) => asked.takes_text.then(|| vec![text.as_str()]),
    }
}

fn question(asked: AskedQuestion) -> DialogQuestion {
    DialogQuestion {
        question: Question { text: asked.question, options: asked.options },
        takes_several: asked.multiple == Some(true),
        takes_text: asked.custom != Some(false),
    }
}

/// Says what "always" allows, which is wider than the request.
fn session_scope(covered: &str, patterns: &[String]) -> Option<String> {
    match patterns {
        [] => None,
        [only] if only == "*" => Some(format!("every {covered}, {SESSION_SPAN}")),
        _ => {
            let quoted: Vec<_> = patterns.iter().map(|pattern| format!("“{pattern}”")).collect();
            Some(format!("every {covered} like {}, {SESSION_SPAN}", quoted.join(" or ")))
        }
    }
}

fn edit(metadata: &Value, kind: ChangeKind) -> Option<Dialog> {
    let file = file_diff(metadata["filepath"].as_str()?, kind, metadata["diff"].as_str()?)?;
    has_only(metadata, &["filepath", "diff"]).then(|| Dialog::new(DialogBody::Files(vec![file])))
}

/// A request of the `apply_patch` tool, which can also delete and rename files.
fn patch(metadata: &Value) -> Option<Dialog> {
    const FILE_KEYS: [&str; 7] =
        ["filePath", "relativePath", "type", "patch", "additions", "deletions", "movePath"];
    let (mut files, mut warnings) = (Vec::new(), Vec::new());
    for file in metadata["files"].as_array()? {
        let path = file["filePath"].as_str().filter(|_| has_only(file, &FILE_KEYS))?;
        let kind = match (file["type"].as_str()?, file["movePath"].as_str()) {
            // It replaces a file of that name without showing what is lost.
            ("add", None) => ChangeKind::Write,
            ("update", None) => ChangeKind::Edit,
            ("delete", None) => ChangeKind::Delete,
            ("move", Some(new_path)) => {
                warnings.push(format!("Moves {path} to {new_path}"));
                ChangeKind::Edit
            }
            _ => return None,
        };
        files.push(file_diff(path, kind, file["patch"].as_str()?)?);
    }
    has_only(metadata, &["filepath", "diff", "files"])
        .then(|| Dialog { warnings, ..Dialog::new(DialogBody::Files(files)) })
}

/// Drops the diff's header, which only names the file.
fn file_diff(path: &str, kind: ChangeKind, diff: &str) -> Option<FileDiff> {
    // A path of several lines could make part of the header pass for a hunk.
    if path.contains('\n') {
        return None;
    }
    let (_, header_end) = diff.split_once("\n+++ ")?;
    let hunks = header_end.split_once('\n').map_or("", |(_, hunks)| hunks);
    if !hunks.is_empty() && !hunks.starts_with("@@") {
        return None;
    }
    let hunks = hunks.strip_suffix('\n').unwrap_or(hunks);
    let change =
        FileChange { path: path.into(), ..tool_input::file_change(path, kind, Some(diff)) };
    Some(FileDiff { change, diff: hunks.into() })
}

fn has_only(object: &Value, keys: &[&str]) -> bool {
    object.as_object().is_some_and(|found| found.keys().all(|key| keys.contains(&key.as_str())))
}

#[cfg(test)]
mod tests;
