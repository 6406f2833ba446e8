//! What a transcript has said about the current turn.
//!
//! Each line is a record, which is written again whenever it changes, or an edit such as
//! `$rewindTo`.

use deskimp_core::activity::{Progress, sanitize};
use serde_json::Value;

use super::calls::{OpenCall, progress};
use super::hook::title;
use crate::hooks::text;
use crate::tool_input::items;

/// How the notices that end a turn at the user's wish begin. The last comes from a user's hook.
const INTERRUPTIONS: [&str; 3] =
    ["Request cancelled.", "User cancelled the request.", "Agent execution stopped:"];
/// Ends the result of a tool that was running at Esc. Gemini may write no notice then.
const ABORTED: &str = "Operation cancelled by user";
/// Begins the notice that a user's hook has refused the prompt or the answer.
const BLOCKED: &str = "Agent execution blocked:";
const API_ERROR: &str = "[API Error: ";
const MAX_OPEN_CALLS: usize = 32;

/// Why a turn stopped short of an answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Stop {
    Interrupted,
    Failed(Option<String>),
}

/// A summary of the lines since the last prompt.
#[derive(Debug, Default)]
pub struct GeminiTranscript {
    /// Whether the user has prompted or the model has replied.
    pub has_begun: bool,
    pub title: Option<String>,
    pub stop: Option<Stop>,
    /// The model's latest reply in Markdown, unless that calls a tool.
    pub answer: Option<String>,
    /// The latest notice to the user, unless the model has replied since.
    pub notice: Option<String>,
    /// The calls of the latest reply that have not ended.
    pub open_calls: Vec<OpenCall>,
    pub progress: Option<Progress>,
    /// How many tokens the latest reply and its context took.
    pub tokens: Option<u64>,
    pub is_running_subagent: bool,
    /// Gemini has taken back its last message to the model, as it does after an error or an abort.
    pub is_rolled_back: bool,
    /// The model has been sent the results of tools, and has not replied. An error takes nothing
    /// back then.
    pub awaits_reply_to_results: bool,
    last_sent_id: Option<String>,
}

impl GeminiTranscript {
    pub fn handle_line(&mut self, line: &Value) {
        if let Some(id) = self.last_sent_id.as_deref() {
            let mut removed = items(&line["$patch"]["removeIds"]).chain([&line["$rewindTo"]]);
            self.is_rolled_back |= removed.any(|removed| removed == id);
        }
        match line["type"].as_str().unwrap_or_default() {
            "user" => self.handle_user(line),
            "gemini" => self.handle_reply(line),
            "info" | "warning" | "error" => self.handle_notice(text(line, "/content")),
            _ => {}
        }
    }

    /// Takes a prompt, or the results of tools.
    fn handle_user(&mut self, line: &Value) {
        if let Some(title) = text(line, "/content/0/text").and_then(title)
            && !ends_calls(line)
        {
            *self = Self { has_begun: true, title: Some(title), ..Self::default() };
        }
        self.last_sent_id = text(line, "/id").map(str::to_owned);
        (self.is_rolled_back, self.awaits_reply_to_results) = (false, ends_calls(line));
    }

    fn handle_reply(&mut self, line: &Value) {
        // A list in place of the text is a reply that Gemini made up or copied from the past.
        let Some(content) = line["content"].as_str() else { return };
        let open = || calls(line).filter(|call| is_open(call));
        self.open_calls = open().filter_map(OpenCall::read).take(MAX_OPEN_CALLS).collect();
        self.is_running_subagent = open().any(|call| call["name"] == "invoke_agent");
        if let Some(call) = calls(line).filter(|call| call["name"] == "write_todos").last() {
            self.progress = progress(call);
        }
        self.tokens = line["tokens"]["total"].as_u64().or(self.tokens);
        let is_answer = calls(line).next().is_none() && !content.trim().is_empty();
        self.answer = is_answer.then(|| content.to_owned());
        if !ends_calls(line) {
            (self.has_begun, self.notice) = (true, None);
            (self.is_rolled_back, self.awaits_reply_to_results) = (false, false);
        } else if is_abandoned(line) {
            self.stop = Some(Stop::Interrupted);
        }
    }

    fn handle_notice(&mut self, notice: Option<&str>) {
        let Some(notice) = notice else { return };
        if let Some(error) = notice.strip_prefix(API_ERROR) {
            // An interrupt can cause an error of its own.
            self.stop.get_or_insert(Stop::Failed(api_error(error)));
        } else if self.answer.is_none() && INTERRUPTIONS.iter().any(|it| notice.starts_with(it)) {
            self.stop = Some(Stop::Interrupted);
        } else if notice.starts_with(BLOCKED) && !self.has_begun {
            self.stop = Some(Stop::Failed(sanitize(notice)));
        } else {
            self.notice = sanitize(notice);
        }
    }
}

/// Whether this line shows that all the tool calls of a reply have ended.
pub fn ends_calls(line: &Value) -> bool {
    let has_results = items(&line["content"]).any(|part| part["functionResponse"].is_object());
    has_results || (calls(line).next().is_some() && !calls(line).any(is_open))
}

/// Whether this line has a tool call that was denied or aborted.
pub fn has_cancelled_call(line: &Value) -> bool {
    calls(line).any(is_cancelled)
}

/// Whether Gemini gives up the turn after these calls. It goes on if only some were denied.
fn is_abandoned(line: &Value) -> bool {
    let was_aborted = |call: &Value| {
        text(call, "/result/0/functionResponse/response/error")
            .is_some_and(|it| it.ends_with(ABORTED))
    };
    calls(line).all(is_cancelled) || calls(line).filter(|it| is_cancelled(it)).any(was_aborted)
}

/// The message in the rest of an API error's notice. It may be the server's JSON, and advice may
/// follow on later lines.
fn api_error(rest: &str) -> Option<String> {
    let error = rest.split("]\n").next()?;
    let error = error.strip_suffix(']').unwrap_or(error);
    let json: Value = serde_json::from_str(error).unwrap_or_default();
    sanitize(&format!("API Error: {}", text(&json, "/error/message").unwrap_or(error)))
}

fn calls(line: &Value) -> impl Iterator<Item = &Value> {
    items(&line["toolCalls"])
}

fn is_open(call: &Value) -> bool {
    !matches!(call["status"].as_str(), Some("success" | "error" | "cancelled"))
}

fn is_cancelled(call: &Value) -> bool {
    call["status"] == "cancelled"
}
