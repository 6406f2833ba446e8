//! OpenCode, which has plugins instead of hooks. Ours is `opencode.js`.
//!
//! The plugins that earlier versions wrote are in `tests/commands/stored/`. Their payloads must keep
//! their meaning.

use deskimp_core::activity::{ChangeKind, ContextUse, Details, State, Subject, last_words};
use deskimp_core::agents;
use serde_json::Value;

use crate::hooks::Caller;
use crate::hooks::agent::{HookAgent, HookFormat, PayloadUse, folder_in};
use crate::hooks::events::{StateChange, change_to, change_with_message, text};
use crate::jsonl::subject_text;
use crate::tool_input;

pub const AGENT: HookAgent = HookAgent {
    info: &agents::OPENCODE,
    blind_spots: "a turn that began before the pet shows at its next change of state",
    folder: |paths| folder_in("XDG_CONFIG_HOME", ".config", paths).join("opencode"),
    file: "plugins/deskimp.js",
    format: HookFormat::Plugin {
        source: include_str!("opencode.js"),
        earlier: &[
            "09ce02e6e7cc50d104062fa19ae85dfc36b196c46bc8bdc02bd6a039346a77eb",
            "39c7dc1125f6478024b127881d5254d6f9fc047be7298105aefc9aaac7aa8910",
        ],
        mark: "// Written by `deskimp connect opencode`",
    },
    payload: PayloadUse::Report { state_change, title_at: &["/title", "/prompt"], answer_at: None },
    output: None,
};

/// The plugin has already folded sub-agents into their parent, and dropped misleading events.
fn state_change(event: &str, payload: &Value) -> Option<StateChange> {
    let properties = &payload["properties"];
    let field = |pointer| text(properties, pointer);
    let is_headless = Caller::named_in(payload).is_headless();
    let is_refusal = field("/reply") == Some("reject");
    let mut change = match event {
        // `opencode run` answers requests itself, and its result stays after it exits.
        "permission.asked" | "deskimp.closed" if is_headless => None,
        "permission.replied" if is_refusal && is_headless => {
            let asked = change_about(State::Waiting, request(properties))?;
            let reason = (asked.message.or_else(|| asked.details.subject?.summary()))
                .map_or("Needed an approval".into(), |it| format!("Needed an approval. {it}"));
            change_with_message(State::Failed, Some(&reason))
        }
        "session.status" if field("/status/type") == Some("busy") => {
            change_about(State::Working, running_tool(&payload["tool"]))
        }
        "permission.asked" => change_about(State::Waiting, request(properties)),
        "question.asked" => {
            change_about(State::Waiting, tool_input::questions(&properties["questions"]))
        }
        "permission.replied" if is_refusal => change_to(State::Idle),
        "permission.replied" | "question.replied" => change_to(State::Working),
        "session.idle" => {
            let whole = field("/answer").map(|answer| Subject::Answer(subject_text(answer)));
            let message = field("/answer").and_then(last_words);
            Some(StateChange { message, ..change_about(State::Review, whole)? })
        }
        "deskimp.unanswered" | "deskimp.closed" => change_to(State::Idle),
        "session.error" if field("/error/name") != Some("MessageAbortedError") => {
            change_with_message(
                State::Failed,
                field("/error/data/message").or(field("/error/name")),
            )
        }
        "session.error" | "question.rejected" | "session.deleted" => change_to(State::Idle),
        _ => None,
    }?;
    let is_command = matches!(change.details.subject, Some(Subject::Command(_)));
    let reason = text(payload, "/tool/input/description").filter(|_| is_command);
    change.details = Details {
        reason: reason.map(str::to_owned),
        progress: tool_input::progress(&payload["todos"], "content"),
        prompt: text(payload, "/lastPrompt").map(str::to_owned),
        context: payload["tokens"].as_u64().map(|tokens| ContextUse { tokens, window: None }),
        ..change.details
    };
    Some(change)
}

fn change_about(state: State, subject: Option<Subject>) -> Option<StateChange> {
    let message = tool_input::request_to_use(state, subject.as_ref());
    Some(StateChange { state, message, details: Details { subject, ..Details::default() } })
}

fn running_tool(tool: &Value) -> Option<Subject> {
    let file = |kind| Some(tool_input::file_change(text(tool, "/input/filePath")?, kind, None));
    match text(tool, "/name")? {
        "bash" => text(tool, "/input/command").map(tool_input::command),
        "edit" => Some(Subject::Files(vec![file(ChangeKind::Edit)?])),
        "write" => Some(Subject::Files(vec![file(ChangeKind::Write)?])),
        "todowrite" | "question" => None,
        name => Some(tool_input::tool(name, &tool["input"])),
    }
}

/// What a request for permission is about. A command's patterns are only its parts.
fn request(properties: &Value) -> Option<Subject> {
    let field = |pointer| text(properties, pointer);
    if let Some(command) = field("/metadata/command") {
        return Some(tool_input::command(command));
    }
    let patterns = tool_input::items(&properties["patterns"]).filter_map(Value::as_str);
    let patterns: Vec<_> = patterns.filter(|pattern| *pattern != "*").collect();
    let edit = |path, diff| tool_input::file_change(path, ChangeKind::Edit, diff);
    Some(match (field("/permission")?, &patterns[..]) {
        ("edit", &[pattern]) => {
            // The pattern is relative to the repository, which may not be the project's folder.
            let path = field("/metadata/filepath").unwrap_or(pattern);
            Subject::Files(vec![edit(path, field("/metadata/diff"))])
        }
        ("edit", [_, ..]) => Subject::Files(patterns.iter().map(|path| edit(path, None)).collect()),
        (name, _) => Subject::Tool {
            name: name.into(),
            target: (!patterns.is_empty()).then(|| patterns.join(", ")),
        },
    })
}
