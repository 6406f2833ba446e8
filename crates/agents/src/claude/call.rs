//! One tool call of Claude Code, as a card describes it.

use std::cell::OnceCell;

use deskimp_core::activity::{ChangeKind, Choice, FileChange, Question, Subject};
use serde_json::Value;
use similar::DiffTag;

use super::call_digest::CallDigest;
use crate::card_text::{CardText, line_of, subject_of};
use crate::jsonl::is_cut;
use crate::line_diff;
use crate::tool_input::items;

/// Claude Code itself allows four of each.
const MAX_QUESTIONS: usize = 8;
const MAX_CHOICES: usize = 12;
const TARGET_KEYS: [&str; 8] =
    ["command", "file_path", "url", "query", "pattern", "path", "skill", "description"];
/// The programs that Claude Code may take for read-only. Listing too many only costs a subject.
const READERS: &str = "[ ack ag awk base64 basename cal cat cd cmp column comm cut date df diff \
    dirname docker du echo egrep env expr false fd fgrep file find for free gh grep head hostname \
    id if jq kubectl less ls lsof man md5sum netstat nl od paste pgrep printf ps pwd readlink \
    realpath rev rg sed seq sha1sum sha256sum sleep sort ss stat strings tac tail test time timeout \
    tr tree true type uname uniq uptime wc which while whoami xargs";
/// The subcommands of git that are never read-only.
const GIT_WRITERS: &str = "add am apply checkout cherry-pick clean clone commit fetch init merge mv \
    pull push rebase reset restore revert rm switch";

/// How a call runs among the others of its message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CallKind {
    /// It changes something, so it runs alone. A `call-started` line says when.
    Exclusive,
    /// It may only read. Such calls run side by side, and no line says that they have started.
    Concurrent,
    Question,
    /// It starts a sub-agent, and needs no approval.
    Delegation,
}

/// A tool call that has no result yet. Its text is bounded.
#[derive(Debug, Clone)]
pub struct ToolCall {
    pub id: String,
    pub kind: CallKind,
    pub has_started: bool,
    pub digest: CallDigest,
    subject: Subject,
    reason: Option<String>,
    replacement: Option<Replacement>,
}

/// An edit's old and new text. They are compared only if the edit is shown.
#[derive(Debug, Clone)]
struct Replacement {
    old: String,
    new: String,
    added_and_removed: OnceCell<(u32, u32)>,
}

impl ToolCall {
    /// Reads the `name` and `input` of a `tool_use` block or a `call-started` line.
    pub fn parse(id: &str, call: &Value) -> Option<Self> {
        let (name, input) = (line_of(&call["name"])?, &call["input"]);
        let subject = known_subject(&name, input).unwrap_or_else(|| Subject::Tool {
            name: tool_name(&name),
            target: TARGET_KEYS.iter().find_map(|key| subject_of(&input[key])),
        });
        let kind = match &subject {
            Subject::Command(command) if may_only_read(command) => CallKind::Concurrent,
            Subject::Command(_) | Subject::Files(_) | Subject::Plan(_) => CallKind::Exclusive,
            Subject::Questions(_) => CallKind::Question,
            _ if matches!(&*name, "Agent" | "Task") => CallKind::Delegation,
            _ => CallKind::Concurrent,
        };
        let is_command = matches!(subject, Subject::Command(_));
        Some(Self {
            id: id.into(),
            kind,
            has_started: false,
            digest: CallDigest::of(&name, input),
            subject,
            reason: line_of(&input["description"]).filter(|_| is_command),
            replacement: Replacement::of(input),
        })
    }

    pub fn text(&self) -> CardText {
        let mut subject = self.subject.clone();
        if let (Subject::Files(files), Some(replacement)) = (&mut subject, &self.replacement) {
            files.iter_mut().for_each(|file| (file.added, file.removed) = replacement.counts());
        }
        CardText::about(subject, self.reason.clone())
    }
}

impl Replacement {
    /// `None` if its lines can't be counted: a text was cut, or it applies to an unknown number of
    /// places.
    fn of(input: &Value) -> Option<Self> {
        let (old, new) = (whole(&input["old_string"])?, whole(&input["new_string"])?);
        (input["replace_all"] != true && !old.is_empty()).then(|| Self {
            old: old.into(),
            new: new.into(),
            added_and_removed: OnceCell::new(),
        })
    }

    fn counts(&self) -> (u32, u32) {
        *self.added_and_removed.get_or_init(|| {
            let [old, new] = [&self.old, &self.new].map(|it| it.split('\n').collect::<Vec<_>>());
            let steps = line_diff::steps(&old, &new, None);
            let changes = steps.iter().filter(|step| step.tag() != DiffTag::Equal);
            changes.fold((0, 0), |(added, removed), step| {
                (added + step.new_range().len() as u32, removed + step.old_range().len() as u32)
            })
        })
    }
}

/// The subject of a tool that has a kind of card of its own.
fn known_subject(name: &str, input: &Value) -> Option<Subject> {
    let file = |path_key: &str, kind, added: &Value| {
        let added = whole(added).map_or(0, |text| text.lines().count() as u32);
        let path = subject_of(&input[path_key])?;
        Some(Subject::Files(vec![FileChange { path, kind, added, removed: 0 }]))
    };
    match name {
        "Bash" | "PowerShell" | "Monitor" => subject_of(&input["command"]).map(Subject::Command),
        "Write" => file("file_path", ChangeKind::Write, &input["content"]),
        "Edit" if input["old_string"] == "" => {
            file("file_path", ChangeKind::Create, &input["new_string"])
        }
        "Edit" | "MultiEdit" => file("file_path", ChangeKind::Edit, &Value::Null),
        "NotebookEdit" if input["edit_mode"] == "insert" => {
            file("notebook_path", ChangeKind::Edit, &input["new_source"])
        }
        // The call does not say what the cell held before.
        "NotebookEdit" => file("notebook_path", ChangeKind::Edit, &Value::Null),
        "AskUserQuestion" => {
            let questions = items(&input["questions"]).filter_map(question).take(MAX_QUESTIONS);
            Some(Subject::Questions(questions.collect()))
        }
        "ExitPlanMode" => Some(Subject::Plan(subject_of(&input["plan"]).unwrap_or_default())),
        _ => None,
    }
}

fn question(question: &Value) -> Option<Question> {
    let choice = |option: &Value| {
        let description = line_of(&option["description"]);
        Some(Choice { label: line_of(&option["label"])?, description })
    };
    Some(Question {
        text: subject_of(&question["question"])?,
        options: items(&question["options"]).filter_map(choice).take(MAX_CHOICES).collect(),
    })
}

/// An MCP tool, such as `mcp__github__merge`, becomes "merge (github)".
fn tool_name(name: &str) -> String {
    let parts = name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__"));
    parts.map_or_else(|| name.into(), |(server, tool)| format!("{tool} ({server})"))
}

/// False only if some step of the command is sure not to count as read-only.
fn may_only_read(command: &str) -> bool {
    let has = |list: &str, word: &str| list.split(' ').any(|it| it == word);
    command.split(" && ").all(|step| {
        let mut words = step.split_whitespace().skip_while(|word| word.contains('='));
        match words.next() {
            Some("git") => !words.next().is_some_and(|subcommand| has(GIT_WRITERS, subcommand)),
            program => program.is_none_or(|program| has(READERS, program.trim_end_matches(';'))),
        }
    })
}

/// A string that the parser has not cut.
fn whole(text: &Value) -> Option<&str> {
    text.as_str().filter(|text| !is_cut(text))
}
