//! What a line of a rollout means.

use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use deskimp_core::activity::sanitize;
use serde_json::Value;

use super::call::{ToolCall, field};
use super::facts::Usage;
use crate::clock::parse_timestamp;

/// How Codex begins the fresh thread of "Yes, clear context and implement".
pub const APPROVED_PLAN_PROMPT: &str = "Read the approved plan at ";
const TYPED_PROMPT_HEADING: &str = "## My request for Codex:";

/// The fixed facts about a thread, from its rollout or from the daemon.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ThreadMeta {
    /// The project folder.
    pub folder: Option<PathBuf>,
    /// The git branch of that folder when the thread was created.
    pub first_branch: Option<String>,
    /// The program that created it, which need not be the one that has it now.
    pub originator: String,
    /// For a sub-agent, the id of the thread that it works for.
    pub parent: Option<String>,
    /// True for Codex's own helper threads, which review approvals or make up titles.
    pub is_internal: bool,
    /// When the thread was forked. Its rollout begins with a copy of the turns before that.
    pub forked_at: Option<SystemTime>,
}

/// One line of a rollout, of a kind that we use.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RolloutLine {
    /// When the line was written to this file.
    pub written: Option<SystemTime>,
    /// When the turn started or ended, to the second. Unlike `written`, a fork's copy keeps this.
    pub happened: Option<SystemTime>,
    pub entry: RolloutItem,
}

/// What a rollout line records.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RolloutItem {
    Meta(ThreadMeta),
    Started {
        turn: Option<String>,
        trigger: TurnTrigger,
    },
    /// The settings of a turn. With `is_auto_reviewed`, a model answers approvals instead of the
    /// user.
    Context {
        folder: Option<PathBuf>,
        is_auto_reviewed: bool,
    },
    Prompt(String),
    Call(ToolCall),
    /// The result of the tool call with this id.
    Output {
        call: String,
        was_aborted: bool,
        /// The number of the shell session in which its command is still running.
        session: Option<u64>,
    },
    /// The call with this id has ended. Its result is written only after those of earlier calls.
    CallEnded(String),
    Usage(Usage),
    /// The model proposed a plan, which Codex offers to implement when the turn ends.
    Plan(String),
    /// The answer of a code review. The line that ends its turn has none.
    Findings(String),
    /// The context was compacted, or the user ran a `!command`. A turn that did nothing else is an
    /// *errand*, and has no result.
    Errand,
    /// The user set, paused or resumed the thread's goal.
    Goal {
        is_active: bool,
        objective: Option<String>,
    },
    /// The user changed a setting, such as the mode, or Codex restated them all.
    Settings,
    Ended(TurnOutcome),
}

/// What started a turn.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum TurnTrigger {
    /// A prompt in an interactive session, behind which more may be queued.
    Prompt,
    /// An active `/goal`, which starts turn after turn.
    Goal,
    #[default]
    Other,
}

/// How a turn ended.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum TurnOutcome {
    #[default]
    Aborted,
    /// It finished, with this answer in Markdown.
    Done(Option<String>),
    /// It finished with this plan, and Codex asks whether to implement it.
    Proposed(String),
    Failed(Option<String>),
}

impl RolloutLine {
    /// Returns `None` for a line of a kind that we do not use.
    pub fn parse(line: &Value) -> Option<Self> {
        let payload = &line["payload"];
        let entry = match (line["type"].as_str()?, payload["type"].as_str().unwrap_or_default()) {
            ("session_meta", _) => RolloutItem::Meta(meta(payload)),
            ("turn_context", _) => RolloutItem::Context {
                folder: text(&payload["cwd"]).map(PathBuf::from),
                is_auto_reviewed: payload["approvals_reviewer"]
                    .as_str()
                    .is_some_and(|who| who != "user"),
            },
            ("event_msg", "task_started") => RolloutItem::Started {
                turn: text(&payload["turn_id"]),
                trigger: match payload["turn_attribution"]["turn_trigger"].as_str() {
                    Some("goal") => TurnTrigger::Goal,
                    Some("exec") | None => TurnTrigger::Other,
                    Some(_) => TurnTrigger::Prompt,
                },
            },
            ("event_msg", "turn_aborted") => RolloutItem::Ended(TurnOutcome::Aborted),
            ("event_msg", "task_complete") => RolloutItem::Ended(match &payload["error"] {
                Value::Null => TurnOutcome::Done(text(&payload["last_agent_message"])),
                error => TurnOutcome::Failed(cause(error)),
            }),
            ("event_msg", "user_message") => RolloutItem::Prompt(typed(&payload["message"])?),
            ("event_msg", "token_count") => RolloutItem::Usage(Usage::parse(payload)),
            ("event_msg", "item_completed") => completed_item(&payload["item"])?,
            ("event_msg", "thread_goal_updated") => RolloutItem::Goal {
                is_active: payload["goal"]["status"] == "active",
                objective: typed(&payload["goal"]["objective"]),
            },
            ("event_msg", "thread_settings_applied") => RolloutItem::Settings,
            ("response_item", "function_call" | "custom_tool_call") => {
                RolloutItem::Call(ToolCall::parse(payload)?)
            }
            ("response_item", "function_call_output" | "custom_tool_call_output") => {
                output(payload)?
            }
            _ => return None,
        };
        let seconds = payload["completed_at"].as_u64().or(payload["started_at"].as_u64());
        Some(Self {
            written: line["timestamp"].as_str().and_then(parse_timestamp),
            happened: seconds
                .and_then(|seconds| UNIX_EPOCH.checked_add(Duration::from_secs(seconds))),
            entry,
        })
    }
}

/// The value as a string, unless it is empty or of another type.
pub fn text(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

/// What the user typed of a prompt, on one line. Editors put their own context before it.
fn typed(prompt: &Value) -> Option<String> {
    let prompt = prompt.as_str()?;
    sanitize(prompt.split_once(TYPED_PROMPT_HEADING).map_or(prompt, |(_, typed)| typed))
}

/// Reads a tool's output, whose first lines are Codex's own.
fn output(payload: &Value) -> Option<RolloutItem> {
    let lines = || payload["output"].as_str().unwrap_or_default().lines();
    let session = |line: &str| line.strip_prefix("Process running with session ID ")?.parse().ok();
    Some(RolloutItem::Output {
        call: text(&payload["call_id"])?,
        was_aborted: lines().take(2).any(|line| line.starts_with("aborted by user")),
        session: lines().take(3).find_map(session),
    })
}

fn completed_item(item: &Value) -> Option<RolloutItem> {
    Some(match item["type"].as_str()? {
        "UserMessage" => RolloutItem::Prompt(
            item["content"].as_array()?.iter().find_map(|part| typed(&part["text"]))?,
        ),
        "Plan" => RolloutItem::Plan(text(&item["text"]).unwrap_or_default()),
        "ExitedReviewMode" => {
            RolloutItem::Findings(text(&item["review_output"]["overall_explanation"])?)
        }
        "ContextCompaction" => RolloutItem::Errand,
        "CommandExecution" if item["source"] == "user_shell" => RolloutItem::Errand,
        "CommandExecution" | "FileChange" | "McpToolCall" => {
            RolloutItem::CallEnded(text(&item["id"])?)
        }
        _ => return None,
    })
}

fn meta(payload: &Value) -> ThreadMeta {
    let subagent = &payload["source"]["subagent"];
    let parent = text(&payload["parent_thread_id"])
        .or_else(|| text(&subagent["thread_spawn"]["parent_thread_id"]));
    // A sub-agent's `session_id` is its top thread's id, even if the threads between are gone.
    let top = text(&payload["session_id"]).filter(|session| payload["id"] != **session);
    ThreadMeta {
        folder: text(&payload["cwd"]).map(PathBuf::from),
        first_branch: text(&payload["git"]["branch"]),
        originator: text(&payload["originator"]).unwrap_or_default(),
        is_internal: payload["thread_source"] == "guardian_review"
            || subagent["other"] == "guardian"
            || (parent.is_none() && !subagent.is_null()),
        parent: parent.map(|parent| top.unwrap_or(parent)),
        forked_at: payload["forked_from_id"]
            .as_str()
            .and(payload["timestamp"].as_str())
            .and_then(parse_timestamp),
    }
}

/// The message of an error. A provider's error often has a JSON document as its message, and the
/// real message inside that.
fn cause(error: &Value) -> Option<String> {
    let message = text(&error["message"]).or_else(|| text(error))?;
    Some(field(&message, "message").filter(|_| message.starts_with('{')).unwrap_or(message))
}
