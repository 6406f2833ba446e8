//! What a transcript says of a session whatever its state: the prompt, to-dos, branch and context.

use deskimp_core::activity::{ContextUse, Details, Progress};
use serde_json::Value;

use super::message::{blocks, is_interruption, typed_prompt};
use super::todos;
use crate::card_text::line_of;
use crate::tool_input::items;

/// The details of a session that outlast a state.
#[derive(Debug, Default)]
pub struct SessionFacts {
    prompt: Option<String>,
    branch: Option<String>,
    context_tokens: Option<u64>,
    progress: Option<Progress>,
    /// Whether the to-do list has changed since the last prompt.
    has_worked_on_todos: bool,
    /// Whether the tasks' folder has been read since a line last said that it changed.
    are_tasks_read: bool,
    /// Whether the to-do list is in the transcript, as `TodoWrite` keeps it, and not in that folder.
    has_written_todos: bool,
}

impl SessionFacts {
    /// Takes a line of the main agent that is not a meta line.
    pub fn handle_line(&mut self, line: &Value) {
        if line["gitBranch"].is_string() {
            self.branch = line_of(&line["gitBranch"]).filter(|name| name != "HEAD");
        }
        match line["type"].as_str().unwrap_or_default() {
            "user" => self.handle_user(line),
            "assistant" => self.handle_assistant(&line["message"]),
            // This is a prompt that was typed during a turn.
            "attachment" if line["attachment"]["type"] == "queued_command" => {
                self.handle_prompt(&line["attachment"], &line["attachment"]["prompt"]);
            }
            // The prompt itself may be further back than we read.
            "last-prompt" if self.prompt.is_none() => {
                self.prompt = typed_prompt(&line["lastPrompt"]);
            }
            "system" if line["subtype"] == "compact_boundary" => {
                self.context_tokens = line["compactMetadata"]["postTokens"].as_u64();
            }
            _ => {}
        }
    }

    pub fn needs_tasks(&self) -> bool {
        !self.are_tasks_read && !self.has_written_todos
    }

    /// Takes what the tasks' folder holds.
    pub fn handle_tasks(&mut self, progress: Option<Progress>) {
        (self.progress, self.are_tasks_read) = (progress, true);
    }

    pub fn details(&self) -> Details {
        // A list that was finished for an earlier prompt says nothing of this one.
        let is_current = |it: &Progress| it.done < it.total || self.has_worked_on_todos;
        Details {
            progress: self.progress.clone().filter(is_current),
            prompt: self.prompt.clone(),
            branch: self.branch.clone(),
            context: self.context_tokens.map(|tokens| ContextUse { tokens, window: None }),
            ..Details::default()
        }
    }

    fn handle_user(&mut self, line: &Value) {
        let (content, result) = (&line["message"]["content"], &line["toolUseResult"]);
        if result["task"]["id"].is_string() || result["updatedFields"].is_array() {
            (self.has_worked_on_todos, self.has_written_todos) = (true, false);
            self.are_tasks_read = false;
        }
        let is_prompt = blocks(content, "tool_result").next().is_none()
            && !is_interruption(content)
            && line["isCompactSummary"] != true
            && line["scheduledTaskId"].is_null()
            // A command such as `/model` asks nothing of the agent.
            && line["rowSource"] != "local";
        if is_prompt {
            self.handle_prompt(line, content);
            // The user or a sub-agent may have changed the tasks, with no line here.
            self.are_tasks_read = false;
        }
    }

    fn handle_prompt(&mut self, line: &Value, content: &Value) {
        let is_users = line["origin"]["kind"].as_str().is_none_or(|kind| kind == "human");
        if is_users && let Some(prompt) = typed_prompt(content) {
            (self.prompt, self.has_worked_on_todos) = (Some(prompt), false);
        }
    }

    fn handle_assistant(&mut self, message: &Value) {
        let counts = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
        let counts = counts.iter().filter_map(|key| message["usage"][key].as_u64());
        // The lines that Claude Code makes up, such as errors, count nothing.
        let tokens = Some(counts.fold(0, u64::saturating_add)).filter(|&tokens| tokens > 0);
        self.context_tokens = tokens.or(self.context_tokens);
        for call in blocks(&message["content"], "tool_use").filter(|it| it["name"] == "TodoWrite") {
            self.progress = todos::progress(items(&call["input"]["todos"]));
            (self.has_worked_on_todos, self.has_written_todos) = (true, true);
        }
    }
}
