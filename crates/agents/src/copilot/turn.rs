//! What a session's events say of its latest turn, in bounded memory.
//!
//! A turn is everything from a prompt to the answer. Copilot's own `assistant.turn_start` and
//! `assistant.turn_end` enclose only one call of the model and its tools, here called a *step*.

use std::collections::BTreeSet;

use serde_json::Value;

use super::request::{describe_call, describe_permission, describe_question};
use crate::card_text::{CardText, line_of};

const MAX_REQUESTS: usize = 64;
const MAX_CALLS: usize = 32;
const MAX_SUBAGENTS: usize = 256;

/// How a turn ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CopilotEnding {
    Answered(CardText),
    Failed(String),
}

/// What a turn has come to, with its sub-agents.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CopilotStatus {
    Idle,
    Working,
    /// For the request that is described.
    Waiting(CardText),
    Ended(CopilotEnding),
}

/// The latest turn of one session.
#[derive(Debug, Default)]
pub struct CopilotTurn {
    phase: Phase,
    step: TurnStep,
    /// The ids of the sub-agents that are at work.
    subagents: BTreeSet<String>,
    /// What the user has been asked and has not answered, oldest first.
    requests: Vec<OpenRequest>,
    /// A sub-agent has finished since the last step began, so Copilot will read its result.
    has_unread_result: bool,
    /// In this mode Copilot prompts itself, and answers its own requests.
    pub is_autopilot: bool,
}

/// What the main agent is doing.
#[derive(Debug, Default)]
enum Phase {
    #[default]
    Idle,
    InStep,
    BetweenSteps,
    Ended(CopilotEnding),
}

/// What the main agent has done in its latest step.
#[derive(Debug, Default)]
struct TurnStep {
    has_replied: bool,
    needs_another: bool,
    answer: CardText,
    /// The tool calls that are running, oldest first, each with its id.
    calls: Vec<(String, CardText)>,
}

/// An approval or a question.
#[derive(Debug)]
struct OpenRequest {
    /// The sub-agent that asks, if it is not the main agent.
    agent: Option<String>,
    request_id: Option<String>,
    call_id: Option<String>,
    description: CardText,
}

impl CopilotTurn {
    /// Takes a line of `events.jsonl`. Returns whether it is of a kind that concerns the turn.
    pub fn handle_event(&mut self, event: &Value) -> bool {
        let (kind, data) = (event["type"].as_str().unwrap_or_default(), &event["data"]);
        let agent = event["agentId"].as_str();
        if agent.is_none() {
            self.step.note_call(kind, data);
        }
        self.handle_request_event(agent, kind, data)
            || match agent {
                Some(agent) => self.handle_subagent_event(agent, kind, data),
                None => self.handle_main_event(kind, data),
            }
    }

    pub fn status(&self) -> CopilotStatus {
        match (self.requests.first(), &self.phase) {
            (Some(request), _) => CopilotStatus::Waiting(request.description.clone()),
            (_, Phase::InStep | Phase::BetweenSteps) => CopilotStatus::Working,
            _ if !self.subagents.is_empty() => CopilotStatus::Working,
            (_, Phase::Ended(ending)) => CopilotStatus::Ended(ending.clone()),
            (_, Phase::Idle) => CopilotStatus::Idle,
        }
    }

    /// Describes the tool that the main agent is running, if there is one.
    pub fn running_call(&self) -> CardText {
        self.step.calls.first().map(|(_, text)| text.clone()).unwrap_or_default()
    }

    /// Whether the main agent is calling the model or a tool.
    pub fn is_in_step(&self) -> bool {
        matches!(self.phase, Phase::InStep)
    }

    /// Whether Copilot is likely to carry on after an answer, with no prompt from the user.
    pub fn expects_more(&self) -> bool {
        self.has_unread_result || self.is_autopilot
    }

    /// Forgets the turn, as when it was abandoned or its ending has been reported.
    pub fn forget(&mut self) {
        *self = Self { is_autopilot: self.is_autopilot, ..Self::default() };
    }

    fn handle_request_event(&mut self, agent: Option<&str>, kind: &str, data: &Value) -> bool {
        let id = |value: &Value| value.as_str().map(str::to_owned);
        let is_same = |open: &Option<String>, id: &Value| open.as_ref().is_some_and(|it| id == it);
        let (description, call) = match kind {
            "permission.requested" if data["resolvedByHook"] != true => {
                (Some(describe_permission(&data["permissionRequest"])), &data["permissionRequest"])
            }
            "tool.execution_start" => (describe_question(data), data),
            "permission.completed" => {
                self.requests.retain(|open| !is_same(&open.request_id, &data["requestId"]));
                // The `abort` that follows may be written a moment later.
                if agent.is_none() && stops_turn(&data["result"]) {
                    self.phase = Phase::Idle;
                }
                return true;
            }
            "tool.execution_complete" => {
                self.requests.retain(|open| !is_same(&open.call_id, &data["toolCallId"]));
                return true;
            }
            _ => return false,
        };
        if let Some(description) = description.filter(|_| self.requests.len() < MAX_REQUESTS) {
            self.requests.push(OpenRequest {
                agent: agent.map(str::to_owned),
                request_id: id(&data["requestId"]),
                call_id: id(&call["toolCallId"]),
                description,
            });
        }
        true
    }

    fn handle_main_event(&mut self, kind: &str, data: &Value) -> bool {
        match kind {
            "user.message" | "assistant.turn_start" => {
                if kind == "user.message" {
                    self.is_autopilot = data["agentMode"] == "autopilot";
                }
                (self.phase, self.step) = (Phase::InStep, TurnStep::default());
                self.has_unread_result = false;
            }
            // One reply may be written as several messages.
            "assistant.message" => {
                self.phase = Phase::InStep;
                self.step.needs_another |= calls_tools(data);
                self.note_reply(&data["content"]);
            }
            // Autopilot ends a turn by calling a tool.
            "session.task_complete" => {
                self.step.needs_another = false;
                self.note_reply(&data["summary"]);
            }
            "assistant.turn_end" if self.is_in_step() => {
                let TurnStep { has_replied, needs_another, answer, .. } =
                    std::mem::take(&mut self.step);
                self.phase = match has_replied && !needs_another {
                    true => Phase::Ended(CopilotEnding::Answered(answer)),
                    false => Phase::BetweenSteps,
                };
            }
            // This comes only after the last retry.
            "session.error" if !matches!(self.phase, Phase::Idle) => {
                let cause =
                    line_of(&data["message"]).unwrap_or_else(|| crate::UNKNOWN_ERROR.into());
                self.stop_main(Phase::Ended(CopilotEnding::Failed(cause)));
            }
            "abort" => self.stop_main(Phase::Idle),
            "session.mode_changed" => self.is_autopilot = data["newMode"] == "autopilot",
            "session.start" | "session.resume" => self.forget(),
            _ => return false,
        }
        true
    }

    fn handle_subagent_event(&mut self, agent: &str, kind: &str, data: &Value) -> bool {
        match kind {
            "subagent.started" | "assistant.turn_start" => {
                if self.subagents.len() < MAX_SUBAGENTS {
                    self.subagents.insert(agent.into());
                }
            }
            // A sub-agent that is given a further task may end it with nothing but its answer.
            "assistant.message" if !calls_tools(data) => self.stop_subagent(agent),
            "subagent.completed" | "subagent.failed" | "session.error" | "abort" => {
                self.stop_subagent(agent);
                // The user stopped what was left of the turn.
                if data["cancelled"] == true && matches!(self.phase, Phase::Ended(_)) {
                    self.phase = Phase::Idle;
                }
            }
            _ => return false,
        }
        true
    }

    fn note_reply(&mut self, markdown: &Value) {
        self.step.has_replied = true;
        if let Some(answer) = markdown.as_str().map(CardText::answer)
            && answer.message.is_some()
        {
            self.step.answer = answer;
        }
    }

    fn stop_main(&mut self, phase: Phase) {
        self.phase = phase;
        self.step.calls.clear();
        self.requests.retain(|open| open.agent.is_some());
    }

    fn stop_subagent(&mut self, agent: &str) {
        self.has_unread_result |= self.subagents.remove(agent);
        self.requests.retain(|open| open.agent.as_deref() != Some(agent));
    }
}

impl TurnStep {
    fn note_call(&mut self, kind: &str, data: &Value) {
        let Some(id) = data["toolCallId"].as_str() else { return };
        match kind {
            "tool.execution_start" if self.calls.len() < MAX_CALLS => {
                self.calls.extend(describe_call(data).map(|text| (id.into(), text)));
            }
            "tool.execution_complete" => self.calls.retain(|(open, _)| open != id),
            _ => {}
        }
    }
}

fn calls_tools(message: &Value) -> bool {
    message["toolRequests"].as_array().is_some_and(|calls| !calls.is_empty())
}

/// Whether this outcome of an approval ends the turn. After a denial with advice, it goes on.
fn stops_turn(result: &Value) -> bool {
    let is_denied = result["kind"] == "denied-interactively-by-user";
    result["kind"] == "cancelled" || (is_denied && line_of(&result["feedback"]).is_none())
}
