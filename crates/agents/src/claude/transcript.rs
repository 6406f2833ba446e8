//! What a session's transcript has said so far, in bounded memory.

use std::time::SystemTime;

use deskimp_core::activity::{self, sanitize};
use serde_json::Value;

use super::facts::SessionFacts;
use super::message::{blocks, is_interruption, texts};
use super::open_calls::OpenCalls;
use crate::card_text::{CardText, line_of};
use crate::clock::parse_timestamp;

/// How a turn ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum TurnEnding {
    Answered(CardText),
    /// With nothing to announce: it only remarked on a `!` command, or a loop will run it again.
    Quiet,
    /// Short of its goal, which Claude Code will try again later.
    GoalRetrying(String),
    /// Short of its goal, which needs a message from the user to go on.
    GoalPaused(String),
    Failed(String),
    Interrupted,
}

/// A summary of the transcript lines read so far.
#[derive(Debug, Default)]
pub struct Transcript {
    pub title: Option<String>,
    pub first_prompt: Option<String>,
    pub facts: SessionFacts,
    pub calls: OpenCalls,
    /// How the last turn ended. It is cleared when the next turn begins, or once it has been
    /// reported.
    pub ending: Option<TurnEnding>,
    /// The time of the agent's last message. For a turn that has ended, that is when it ended.
    pub last_message_at: Option<SystemTime>,
    /// The time of the line that last closed a turn. Hooks can delay it long after the last message.
    last_closed_at: Option<SystemTime>,
    /// The time of the last prompt, command or tool result.
    pub last_input_at: Option<SystemTime>,
    /// Whether a turn has begun, and the line that closes it has not come.
    pub is_turn_open: bool,
    /// Whether a `/goal` is set and has not been met.
    pub has_goal: bool,
    /// Whether a message is queued, so that another turn will follow.
    pub has_queued_message: bool,
    /// Sub-agents were still at work when the last turn ended, so another turn will follow.
    pub has_running_subagents: bool,
    /// Whether the user refused the last tool call that needed approval.
    pub user_declined_call: bool,
    /// The turn began with a `!` command, and the agent has called no tool in it.
    is_after_shell_command: bool,
    /// A loop will start another turn.
    is_looping: bool,
}

impl Transcript {
    pub fn handle_line(&mut self, line: &Value) {
        // Older versions keep sub-agents' lines here, and their endings are not the parent's.
        // Meta lines are text that Claude Code adds in the user's name.
        if line["isSidechain"] == true || line["isMeta"] == true {
            return;
        }
        self.facts.handle_line(line);
        self.calls.handle_line(line);
        match line["type"].as_str().unwrap_or_default() {
            "user" if line["isCompactSummary"] != true => self.handle_user(line),
            "assistant" => self.handle_assistant(line),
            "declined-call" => self.user_declined_call = true,
            "system" => self.handle_system(line),
            "attachment" => self.handle_attachment(&line["attachment"]),
            "queue-operation" => self.has_queued_message = line["operation"] == "enqueue",
            "ai-title" => self.title = line_of(&line["aiTitle"]).or(self.title.take()),
            _ => {}
        }
        if is_copied(line) {
            self.ending = None;
        }
    }

    /// When the last turn ended, if it has.
    pub fn ended_at(&self) -> Option<SystemTime> {
        self.last_message_at.max(self.last_closed_at)
    }

    fn handle_user(&mut self, line: &Value) {
        let content = &line["message"]["content"];
        self.last_input_at = line["timestamp"].as_str().and_then(parse_timestamp);
        if blocks(content, "tool_result").next().is_some() {
            // These are the results of the calls that schedule a loop's next turn.
            let result = &line["toolUseResult"];
            self.is_looping |=
                result["scheduledFor"].as_f64() > Some(0.0) || result["recurring"] == true;
            return;
        }
        if is_interruption(content) {
            (self.ending, self.is_turn_open) = (Some(TurnEnding::Interrupted), false);
            return;
        }
        let prompt = text_of(content).unwrap_or_default();
        // A loop's turn goes on when its sub-agents report.
        let is_follow_up = self.has_running_subagents && prompt.starts_with("<task-notification>");
        self.is_looping &= is_follow_up || line["scheduledTaskId"].is_string();
        self.begin_turn();
        self.is_after_shell_command = prompt.starts_with("<bash-");
        // Slash commands and notifications are wrapped in tags, and make poor titles.
        if self.first_prompt.is_none() && !prompt.is_empty() && !prompt.starts_with('<') {
            self.first_prompt = Some(prompt);
        }
    }

    fn begin_turn(&mut self) {
        self.calls.clear();
        (self.ending, self.is_turn_open) = (None, true);
        (self.has_running_subagents, self.user_declined_call) = (false, false);
        self.is_after_shell_command = false;
    }

    fn handle_system(&mut self, line: &Value) {
        match line["subtype"].as_str().unwrap_or_default() {
            "turn_duration" => {
                self.is_turn_open = false;
                self.last_closed_at = line["timestamp"].as_str().and_then(parse_timestamp);
                self.has_running_subagents = line["pendingBackgroundAgentCount"].as_u64() > Some(0);
            }
            "scheduled_task_fire" => {
                self.begin_turn();
                self.is_looping = line["cron"].as_str().is_some_and(repeats_within_a_day);
            }
            "informational" if !matches!(self.ending, Some(TurnEnding::Failed(_))) => {
                match line_of(&line["content"]) {
                    Some(notice) if notice.starts_with("Goal still active") => {
                        self.ending = Some(TurnEnding::GoalRetrying(notice));
                    }
                    Some(notice) if notice.starts_with("Goal paused") => {
                        self.ending = Some(TurnEnding::GoalPaused(notice));
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn handle_attachment(&mut self, attachment: &Value) {
        match attachment["type"].as_str().unwrap_or_default() {
            "goal_status" if attachment["failed"] == true => {
                let reason = line_of(&attachment["reason"]).map(|reason| format!(": {reason}"));
                let message = format!("The goal can't be met{}", reason.unwrap_or_default());
                (self.ending, self.has_goal) = (Some(TurnEnding::Failed(message)), false);
            }
            "goal_status" => {
                self.has_goal = attachment["met"] != true;
                // The user has cleared or replaced a goal that was between turns.
                if let Some(TurnEnding::GoalRetrying(_) | TurnEnding::GoalPaused(_)) = self.ending {
                    self.ending = Some(TurnEnding::Interrupted);
                }
            }
            "max_turns_reached" => {
                self.ending = Some(TurnEnding::Failed("Reached its limit of turns".into()));
            }
            _ => {}
        }
    }

    fn handle_assistant(&mut self, line: &Value) {
        let message = &line["message"];
        self.user_declined_call = false;
        self.last_message_at = line["timestamp"].as_str().and_then(parse_timestamp);
        // `stop_sequence` is left out on purpose. It marks lines that Claude Code makes up, as when
        // it resumes a killed turn.
        let is_answer =
            matches!(message["stop_reason"].as_str(), Some("end_turn" | "max_tokens" | "refusal"));
        self.ending = if line["isApiErrorMessage"] == true {
            Some(TurnEnding::Failed(
                text_of(&message["content"]).unwrap_or_else(|| "API error".into()),
            ))
        } else {
            is_answer.then(|| self.ending_with(&message["content"]))
        };
        for call in blocks(&message["content"], "tool_use") {
            self.is_after_shell_command = false;
            self.is_looping &= !ends_loop(call);
        }
    }

    /// The ending of a turn with this answer. A question is always announced.
    fn ending_with(&self, content: &Value) -> TurnEnding {
        let answer = CardText::answer(&texts(content).collect::<Vec<_>>().join("\n\n"));
        if (self.is_looping || self.is_after_shell_command) && !is_question(&answer) {
            TurnEnding::Quiet
        } else {
            TurnEnding::Answered(answer)
        }
    }
}

/// Whether an answer's last words ask something.
pub fn is_question(answer: &CardText) -> bool {
    answer.message.as_deref().is_some_and(activity::is_question)
}

/// Whether `/branch`, `/fork` or `/background` copied this line from another session.
fn is_copied(line: &Value) -> bool {
    let sessions = line["requestSessionId"].as_str().zip(line["sessionId"].as_str());
    line["forkedFrom"].is_object() || sessions.is_some_and(|(asker, owner)| asker != owner)
}

/// Whether a cron schedule has more than one time of day. A reminder or a daily job has only one.
fn repeats_within_a_day(schedule: &str) -> bool {
    schedule.split_whitespace().take(2).any(|field| field.parse::<u8>().is_err())
}

fn ends_loop(call: &Value) -> bool {
    call["name"] == "CronDelete"
        || call["name"] == "ScheduleWakeup" && call["input"]["stop"] == true
}

fn text_of(content: &Value) -> Option<String> {
    texts(content).find_map(sanitize)
}
