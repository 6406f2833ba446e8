//! What the tool calls in a transcript's reply do.

use deskimp_core::activity::{ChangeKind, Progress, Subject, sanitize};
use serde_json::Value;

use crate::hooks::text;
use crate::tool_input;

/// A call that has not ended.
#[derive(Debug)]
pub struct OpenCall {
    pub subject: Subject,
    /// What the model says that a command is for.
    pub reason: Option<String>,
}

impl OpenCall {
    /// Returns `None` for a call that is not worth showing.
    pub fn read(call: &Value) -> Option<Self> {
        let argument = |pointer| text(&call["args"], pointer);
        let file = |kind| Some(tool_input::file_change(argument("/file_path")?, kind, None));
        let subject = match text(call, "/name")? {
            "run_shell_command" => tool_input::command(argument("/command")?),
            "replace" => Subject::Files(vec![file(ChangeKind::Edit)?]),
            "write_file" => Subject::Files(vec![file(ChangeKind::Write)?]),
            "ask_user" => tool_input::questions(&call["args"]["questions"])?,
            "write_todos" | "exit_plan_mode" => return None,
            name => tool_input::tool(name, &call["args"]),
        };
        let reason = argument("/description").filter(|_| matches!(subject, Subject::Command(_)));
        Some(Self { subject, reason: reason.and_then(sanitize) })
    }

    pub fn is_question(&self) -> bool {
        matches!(self.subject, Subject::Questions(_))
    }
}

/// How far the to-do list in a `write_todos` call has got.
pub fn progress(call: &Value) -> Option<Progress> {
    tool_input::progress(&call["args"]["todos"], "description")
}
