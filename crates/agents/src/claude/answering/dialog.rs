//! What a card shows of a request. An input with a field that we don't know gets no dialog.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use deskimp_core::activity::dialog::{
    Dialog, DialogBody, DialogQuestion, FileDiff, MAX_DIALOG_BYTES,
};
use deskimp_core::activity::{ChangeKind, Choice, FileChange, Question};
use deskimp_os::{IS_WINDOWS, text_file};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use similar::ChangeTag;

use crate::line_diff;

use super::hook::PermissionRequest;
use super::session_grant::SessionGrant;

/// After this long a diff stops looking for lines in common. It still has every line.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// The input of `Bash` or `PowerShell`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CommandInput {
    command: String,
    description: Option<String>,
    #[serde(rename = "timeout")]
    _timeout: Option<IgnoredAny>,
    #[serde(default)]
    run_in_background: bool,
    #[serde(default, rename = "dangerouslyDisableSandbox")]
    leaves_sandbox: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EditInput {
    file_path: String,
    old_string: String,
    new_string: String,
    #[serde(default)]
    replace_all: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WriteInput {
    file_path: String,
    content: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PlanInput {
    plan: String,
    #[serde(rename = "planFilePath")]
    _file: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct QuestionsInput {
    questions: Vec<QuestionInput>,
    #[serde(rename = "metadata")]
    _metadata: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct QuestionInput {
    question: String,
    #[serde(rename = "header")]
    _header: Option<IgnoredAny>,
    options: Vec<OptionInput>,
    #[serde(default, rename = "multiSelect")]
    takes_several: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OptionInput {
    label: String,
    description: Option<String>,
}

pub fn of(request: &PermissionRequest) -> Option<Dialog> {
    let input = &request.tool_input;
    let dialog = match request.tool_name.as_str() {
        "Bash" | "PowerShell" => {
            command(Deserialize::deserialize(input).ok()?, request.cwd.clone()?)
        }
        "Edit" => edit(Deserialize::deserialize(input).ok()?)?,
        "Write" => write(Deserialize::deserialize(input).ok()?)?,
        "AskUserQuestion" => return questions(Deserialize::deserialize(input).ok()?),
        "ExitPlanMode" => {
            return Some(Dialog::new(DialogBody::Plan(PlanInput::deserialize(input).ok()?.plan)));
        }
        name => other_tool(name, input)?,
    };
    Some(Dialog { for_session: SessionGrant::of(request).map(|grant| grant.scope), ..dialog })
}

fn command(input: CommandInput, folder: String) -> Dialog {
    let warnings = [
        (input.leaves_sandbox, "Runs outside the sandbox"),
        (input.run_in_background, "Keeps running in the background"),
    ];
    Dialog {
        reason: input.description,
        warnings: warnings.into_iter().filter(|it| it.0).map(|it| it.1.into()).collect(),
        ..Dialog::new(DialogBody::Command { command: input.command, folder: Some(folder) })
    }
}

fn edit(input: EditInput) -> Option<Dialog> {
    if input.old_string.is_empty() {
        return write(WriteInput { file_path: input.file_path, content: input.new_string });
    }
    // A line break at the end of only one of them is part of the change.
    let [old, new] =
        [&input.old_string, &input.new_string].map(|it| it.split('\n').collect::<Vec<_>>());
    let mut dialog = file(input.file_path, ChangeKind::Edit, &old, &new)?;
    dialog.warnings.extend(input.replace_all.then(|| "Replaces every match in the file".into()));
    Some(dialog)
}

/// Shows all the new text, and beside it what the file holds now if there is room.
fn write(WriteInput { file_path, content }: WriteInput) -> Option<Dialog> {
    let room = (MAX_DIALOG_BYTES / 2).saturating_sub(content.len()) as u64;
    let (kind, old, warning) =
        match text_file::read_bytes(Path::new(&file_path), room).map(String::from_utf8) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                (ChangeKind::Create, String::new(), None)
            }
            Ok(Ok(old)) => (ChangeKind::Write, old, Some("Overwrites the file")),
            _ => (
                ChangeKind::Write,
                String::new(),
                Some("Overwrites the file, whose old text is not shown"),
            ),
        };
    let [old, new] = [&old, &content].map(|it| it.split_terminator('\n').collect::<Vec<_>>());
    let mut dialog = file(file_path, kind, &old, &new)?;
    dialog.warnings.extend(warning.map(Into::into));
    Some(dialog)
}

/// A diff that leaves out no line of either text.
fn file(path: String, kind: ChangeKind, old: &[&str], new: &[&str]) -> Option<Dialog> {
    if !Path::new(&path).is_absolute() {
        return None;
    }
    let warnings = link_target(Path::new(&path)).map(|real| format!("A link leads it to {real}"));
    let (mut change, mut lines) = (FileChange { path, kind, added: 0, removed: 0 }, Vec::new());
    let steps = line_diff::steps(old, new, Some(Instant::now() + DIFF_TIME));
    for line in steps.iter().flat_map(|step| step.iter_changes(old, new)) {
        change.added += u32::from(line.tag() == ChangeTag::Insert);
        change.removed += u32::from(line.tag() == ChangeTag::Delete);
        lines.push(format!("{}{}", line.tag(), line.value()));
    }
    let body = DialogBody::Files(vec![FileDiff { change, diff: lines.join("\n") }]);
    Some(Dialog { warnings: warnings.into_iter().collect(), ..Dialog::new(body) })
}

/// Where a write would really go, if a link is on its way.
fn link_target(path: &Path) -> Option<String> {
    let link = path.ancestors().find(|it| it.is_symlink())?;
    // A link to nothing has no canonical path, and Windows' canonical paths are hard to read.
    let real =
        link.canonicalize().ok().filter(|_| !IS_WINDOWS).or_else(|| link.read_link().ok())?;
    let rest = path.strip_prefix(link).ok()?;
    Some(real.iter().chain(rest).collect::<PathBuf>().display().to_string())
}

fn questions(input: QuestionsInput) -> Option<Dialog> {
    // Answers are keyed by their questions' text.
    let texts: HashSet<_> = input.questions.iter().map(|it| &it.question).collect();
    if texts.len() != input.questions.len() {
        return None;
    }
    let choice = |OptionInput { label, description }| Choice { label, description };
    let question = |input: QuestionInput| DialogQuestion {
        question: Question {
            text: input.question,
            options: input.options.into_iter().map(choice).collect(),
        },
        takes_several: input.takes_several,
        takes_text: true,
    };
    Some(Dialog::new(DialogBody::Questions(input.questions.into_iter().map(question).collect())))
}

/// The tool's name, and then all its input as JSON, in which no text can pass for another field.
fn other_tool(name: &str, input: &Value) -> Option<Dialog> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    if name.is_empty() || !name.chars().all(is_plain) || !input.is_object() {
        return None;
    }
    Some(Dialog::new(DialogBody::Command { command: format!("{name} {input:#}"), folder: None }))
}
