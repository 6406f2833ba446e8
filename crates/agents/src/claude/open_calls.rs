//! The tool calls in one transcript that have no result yet.

use std::collections::VecDeque;

use serde_json::Value;

use super::call::{CallKind, ToolCall};
use super::message::{blocks, is_interruption};

const MAX_OPEN_CALLS: usize = 32;

/// One agent's open calls, in the order in which Claude Code runs them.
#[derive(Debug, Default)]
pub struct OpenCalls(VecDeque<ToolCall>);

impl OpenCalls {
    pub fn handle_line(&mut self, line: &Value) {
        let content = &line["message"]["content"];
        match line["type"].as_str().unwrap_or_default() {
            "assistant" if is_answer(&line["message"]) => self.clear(),
            "assistant" => {
                blocks(content, "tool_use").for_each(|call| _ = self.open(&call["id"], call));
            }
            // This line may be written before the call's own.
            "call-started" => {
                if let Some(call) = self.open(&line["toolUseId"], line) {
                    call.has_started = true;
                }
            }
            "declined-call" => self.close(&line["call"]["id"]),
            "user" if is_interruption(content) => self.clear(),
            "user" => blocks(content, "tool_result").for_each(|it| self.close(&it["tool_use_id"])),
            _ => {}
        }
    }

    pub fn clear(&mut self) {
        self.0 = VecDeque::new();
    }

    /// The call to show as the one that runs.
    pub fn running(&self) -> Option<&ToolCall> {
        self.0.front()
    }

    /// The calls that may be waiting for the user. If there are several, any of them may be running
    /// instead.
    pub fn contenders(&self) -> impl Iterator<Item = &ToolCall> {
        let own = || self.0.iter().filter(|call| call.kind != CallKind::Delegation);
        let under_way = own().take_while(|call| call.kind != CallKind::Exclusive).count().max(1);
        own().take(under_way).filter(|call| !call.has_started)
    }

    /// The call with this id, which is added if it is new.
    fn open(&mut self, id: &Value, call: &Value) -> Option<&mut ToolCall> {
        let id = id.as_str()?;
        // The oldest calls run first, so those are kept.
        if self.0.len() < MAX_OPEN_CALLS && !self.0.iter().any(|open| open.id == id) {
            self.0.push_back(ToolCall::parse(id, call)?);
        }
        self.0.iter_mut().find(|open| open.id == id)
    }

    fn close(&mut self, id: &Value) {
        self.0.retain(|open| *id != open.id);
    }
}

fn is_answer(message: &Value) -> bool {
    message["stop_reason"] == "end_turn" && blocks(&message["content"], "tool_use").next().is_none()
}
