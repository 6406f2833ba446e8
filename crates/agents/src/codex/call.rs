//! What a tool call does, from its line in the rollout or from a hook.

use std::path::Path;

use deskimp_core::activity::{Progress, Subject, sanitize};
use serde_json::{Value, json};

use super::line::text;
use super::patch;
use crate::jsonl::{is_cut, subject_text};
use crate::tool_input::{self, items};

const SHELLS: [&str; 3] = ["bash", "zsh", "sh"];
/// The most characters of an escape in JSON, which are those of a surrogate pair.
const LONGEST_ESCAPE: usize = 12;

/// A tool call that the model has made.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ToolCall {
    pub id: String,
    pub kind: CallKind,
    /// Whether it asks to run outside the sandbox, which usually needs approval.
    pub leaves_sandbox: bool,
    pub action: Action,
}

/// What a call means for its thread.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum CallKind {
    /// A command, a patch or any other call that may need approval.
    #[default]
    Approvable,
    Question,
    /// It waits for the command that runs in the shell session with this number.
    Poll(u64),
    /// It waits for sub-agents.
    Wait,
    /// It replaces the to-do list.
    Todos(Option<Progress>),
    /// It starts or changes the thread's goal, which may then be active or not.
    Goal {
        is_active: Option<bool>,
    },
}

/// What a card shows of a call.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Action {
    pub subject: Option<Subject>,
    pub reason: Option<String>,
}

impl Action {
    pub fn of(subject: Option<Subject>) -> Self {
        Self { subject, reason: None }
    }

    /// Reads the payload of a `PermissionRequest` hook.
    pub fn from_hook(payload: &Value) -> Self {
        let input = &payload["tool_input"];
        let tool = || Some(tool_input::tool(payload["tool_name"].as_str()?, &Value::Null));
        let read =
            if payload["tool_name"] == "apply_patch" { patch_subject } else { shell_subject };
        Self {
            subject: input["command"].as_str().map(read).or_else(tool),
            reason: input["description"].as_str().and_then(sanitize),
        }
    }

    /// What a hook and the rollout agree on for one call, however each was cut.
    pub fn key(&self) -> Option<String> {
        match self.subject.as_ref()? {
            Subject::Command(text) | Subject::Tool { name: text, .. } => sanitize(text),
            Subject::Files(files) => sanitize(&files.first()?.path),
            _ => None,
        }
    }
}

impl ToolCall {
    /// Reads a `function_call`, whose arguments are JSON text, or a `custom_tool_call`.
    pub fn parse(payload: &Value) -> Option<Self> {
        let name = payload["name"].as_str()?;
        let written = payload["arguments"].as_str().unwrap_or_default();
        let arguments = serde_json::from_str(written).unwrap_or_else(|_| salvage(written));
        let named = |name: &str| Some(Subject::Tool { name: name.into(), target: None });
        let (kind, subject) = match name {
            "request_user_input" => {
                (CallKind::Question, tool_input::questions(&arguments["questions"]))
            }
            "update_plan" => {
                let progress = tool_input::progress(&arguments["plan"], "step");
                (CallKind::Todos(progress.filter(|_| !is_cut(written))), None)
            }
            "create_goal" => (CallKind::Goal { is_active: Some(true) }, None),
            "update_goal" => {
                let is_active = arguments["status"].as_str().map(|status| status == "active");
                (CallKind::Goal { is_active }, None)
            }
            "wait_agent" => (CallKind::Wait, named("Wait for sub-agents")),
            "write_stdin" => match text(&arguments["chars"]) {
                None => {
                    let session = arguments["session_id"].as_u64().unwrap_or_default();
                    (CallKind::Poll(session), named("Wait for a command"))
                }
                Some(typed) => {
                    let (name, target) = ("Type".into(), Some(subject_text(&typed)));
                    (CallKind::Approvable, Some(Subject::Tool { name, target }))
                }
            },
            _ => (CallKind::Approvable, Some(subject(name, &arguments, &payload["input"]))),
        };
        Some(Self {
            id: text(&payload["call_id"])?,
            kind,
            leaves_sandbox: written.contains("require_escalated"),
            action: Action {
                subject,
                reason: arguments["justification"].as_str().and_then(sanitize),
            },
        })
    }
}

/// The subject of a call that may need approval. Only a custom tool has an `input`.
fn subject(name: &str, arguments: &Value, input: &Value) -> Subject {
    if let Some(input) = input.as_str() {
        return match name {
            "apply_patch" => patch_subject(input),
            _ => Subject::Tool { name: name.into(), target: sanitize(input) },
        };
    }
    let command = arguments.get("cmd").unwrap_or(&arguments["command"]);
    let words: Vec<_> = items(command).filter_map(Value::as_str).collect();
    let is_shell = |program: &str| SHELLS.iter().any(|shell| Path::new(program).ends_with(shell));
    match (command.as_str(), &words[..]) {
        (Some(script), _) => shell_subject(script),
        (_, &["apply_patch", patch]) => patch_subject(patch),
        (_, &[program, "-lc" | "-c", script]) if is_shell(program) => shell_subject(script),
        (_, []) => tool_input::tool(name, arguments),
        _ => tool_input::command(&words.into_iter().map(quoted).collect::<Vec<_>>().join(" ")),
    }
}

fn shell_subject(script: &str) -> Subject {
    let files = patch::in_command(script).and_then(patch::files);
    files.map_or_else(|| tool_input::command(script), Subject::Files)
}

fn patch_subject(text: &str) -> Subject {
    patch::files(text).map_or_else(|| tool_input::command(text), Subject::Files)
}

/// A word as it would be typed in a shell.
fn quoted(word: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || "-_./=:,@%+".contains(it);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// The arguments that can still be read from JSON text that has lost its middle.
fn salvage(json: &str) -> Value {
    json!({
        "cmd": field(json, "cmd").or_else(|| field(json, "command")),
        "justification": field(json, "justification"),
        "questions": [{"question": field(json, "question")}],
    })
}

/// The first string under `key` in JSON text that may have been cut. If the string itself is
/// broken, this is its start and "…".
pub fn field(json: &str, key: &str) -> Option<String> {
    let quoted = format!("\"{key}\"");
    let mut rests = json.match_indices(&quoted).map(|(at, _)| &json[at + quoted.len()..]);
    let value = rests.find_map(|rest| rest.trim_start().strip_prefix(':'))?;
    let first_string = |json: &str| -> Option<String> {
        serde_json::Deserializer::from_str(json).into_iter().next()?.ok()
    };
    first_string(value).or_else(|| {
        let start = subject_text(value);
        // The cut may be inside an escape.
        let ends = start.trim_end_matches('…').char_indices().map(|(at, it)| at + it.len_utf8());
        let mut ends = ends.rev().take(LONGEST_ESCAPE);
        ends.find_map(|end| first_string(&format!("{}…\"", &start[..end])))
    })
}

#[cfg(test)]
mod tests;
