//! Describes Copilot's tool calls, and what it asks of the user, for a card.

use deskimp_core::activity::{ChangeKind, Choice, FileChange, Question, Subject};
use serde_json::Value;

use crate::card_text::{CardText, line_of, subject_of};
use crate::jsonl::is_cut;
use crate::tool_input::items;

const MAX_FIELDS: usize = 7;
const MAX_CHOICES: usize = 12;
const TARGET_KEYS: [&str; 6] = ["pattern", "path", "url", "skill", "description", "query"];

/// Describes the `permissionRequest` of a `permission.requested` event.
pub fn describe_permission(request: &Value) -> CardText {
    let intention = line_of(&request["intention"]);
    let tool = |name: &str, target| Subject::Tool { name: name.into(), target };
    if let Some(command) = subject_of(&request["fullCommandText"]) {
        CardText::about(Subject::Command(command), intention)
    } else if let Some(path) = subject_of(&request["fileName"]) {
        CardText::about(Subject::Files(vec![file_change(path, request["diff"].as_str())]), None)
    } else if let Some(url) = subject_of(&request["url"]) {
        CardText::about(tool("Open", Some(url)), intention)
    } else if let Some(name) = line_of(&request["toolName"]) {
        CardText::about(tool(&name, target(&request["args"])), intention)
    } else if let Some(path) = subject_of(&request["path"]).filter(|_| request["kind"] == "read") {
        CardText::about(tool("Read", Some(path)), None)
    } else {
        CardText::message(intention.unwrap_or_else(|| "Needs your approval".into()))
    }
}

/// Describes a `tool.execution_start` event, if its tool waits for the user.
pub fn describe_question(call: &Value) -> Option<CardText> {
    let arguments = &call["arguments"];
    let subject = match call["toolName"].as_str()? {
        "ask_user" => match questions(arguments) {
            Some(questions) => Subject::Questions(questions),
            None => return Some(CardText::message("Needs your answer")),
        },
        "exit_plan_mode" => Subject::Plan(subject_of(&arguments["summary"]).unwrap_or_default()),
        _ => return None,
    };
    Some(CardText::about(subject, None))
}

/// Describes the `tool.execution_start` event of a tool that does work.
pub fn describe_call(call: &Value) -> Option<CardText> {
    let (name, arguments) = (line_of(&call["toolName"])?, &call["arguments"]);
    let file = |kind| {
        let path = subject_of(&arguments["path"])?;
        Some(Subject::Files(vec![FileChange { path, kind, ..FileChange::default() }]))
    };
    let (subject, reason) = match &*name {
        "bash" | "powershell" => {
            let command = subject_of(&arguments["command"]);
            (command.map(Subject::Command), line_of(&arguments["description"]))
        }
        "edit" => (file(ChangeKind::Edit), None),
        "create" => (file(ChangeKind::Create), None),
        _ => (None, None),
    };
    let subject = subject.unwrap_or_else(|| Subject::Tool { name, target: target(arguments) });
    Some(CardText::about(subject, reason))
}

fn target(arguments: &Value) -> Option<String> {
    TARGET_KEYS.iter().find_map(|key| subject_of(&arguments[key]))
}

/// What a diff in git's format does to one file.
fn file_change(path: String, diff: Option<&str>) -> FileChange {
    let Some((diff, (header, hunks))) = diff.zip(diff.and_then(|it| it.split_once("\n@@"))) else {
        return FileChange { path, kind: ChangeKind::Write, ..FileChange::default() };
    };
    let kind = match header {
        _ if header.contains("\ncreate file mode") => ChangeKind::Create,
        _ if header.contains("\ndeleted file mode") => ChangeKind::Delete,
        _ => ChangeKind::Edit,
    };
    let countable = if is_cut(diff) { "" } else { hunks };
    let count = |sign| countable.lines().filter(|line| line.starts_with(sign)).count() as u32;
    FileChange { path, kind, added: count('+'), removed: count('-') }
}

/// `ask_user` shows a message and a form. The options of a lone field are the message's own.
fn questions(arguments: &Value) -> Option<Vec<Question>> {
    let text = subject_of(&arguments["message"]).or_else(|| subject_of(&arguments["question"]))?;
    let fields = arguments["requestedSchema"]["properties"].as_object().into_iter().flatten();
    let fields = fields.take(MAX_FIELDS).filter_map(|(key, field)| {
        let text = line_of(&field["title"]).or_else(|| line_of(&key.as_str().into()))?;
        // A field that takes several answers lists them under `items`.
        let field = field.get("items").unwrap_or(field);
        let options = ["enum", "oneOf", "anyOf"].iter().find_map(|key| field.get(key));
        Some(Question { text, options: options.map(choices).unwrap_or_default() })
    });
    let mut fields: Vec<_> = fields.collect();
    let options = match fields.len() {
        1 => fields.remove(0).options,
        _ => choices(&arguments["choices"]),
    };
    fields.insert(0, Question { text, options });
    Some(fields)
}

fn choices(options: &Value) -> Vec<Choice> {
    let choice = |option: &Value| {
        let label = [option, &option["title"], &option["const"]].into_iter().find_map(line_of)?;
        Some(Choice { label, description: line_of(&option["description"]) })
    };
    items(options).filter_map(choice).take(MAX_CHOICES).collect()
}
