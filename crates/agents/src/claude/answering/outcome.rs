//! What became of an answer. The terminal may have been first, and only the transcript tells.

use std::time::{Duration, Instant, SystemTime};

use deskimp_core::activity::dialog::InstructionId;
use serde_json::Value;

use crate::claude::message::{blocks, texts};
use crate::claude::session::ClaudeSession;
use crate::jsonl::is_cut;

/// How long the transcript has to tell. The core waits longer.
const PATIENCE: Duration = Duration::from_secs(10);

/// `Err` has a sentence for the user.
type Outcome = Result<(), &'static str>;

/// An answer that a hook has been given.
pub struct SentAnswer {
    pub id: InstructionId,
    pub due: Instant,
    call: String,
    wait_began: Option<SystemTime>,
    kind: SentKind,
    outcome: Option<Outcome>,
}

/// What the answer said.
enum SentKind {
    Allow,
    /// With this message.
    Deny(String),
    /// By their questions' text.
    Answers(Value),
}

impl SentAnswer {
    pub fn new(
        now: Instant,
        id: InstructionId,
        call: String,
        wait_began: Option<SystemTime>,
        decision: &Value,
    ) -> Self {
        let kind = match (&decision["message"], &decision["updatedInput"]["answers"]) {
            (Value::String(message), _) => SentKind::Deny(message.clone()),
            (_, Value::Null) => SentKind::Allow,
            (_, answers) => SentKind::Answers(answers.clone()),
        };
        Self { id, due: now + PATIENCE, call, wait_began, kind, outcome: None }
    }

    pub fn handle_line(&mut self, line: &Value) {
        self.outcome = self.outcome.or_else(|| self.told_by(line));
    }

    /// `None` while it is too early to say.
    pub fn outcome(&self, now: Instant, session: &ClaudeSession) -> Option<Outcome> {
        if self.outcome.is_some() || (now < self.due && !session.has_ended()) {
            return self.outcome;
        }
        Some(match self.kind {
            _ if session.wait_began() == self.wait_began => {
                Err("Claude Code still waits; see its terminal")
            }
            // No line says that a call which only reads has started.
            SentKind::Allow if !session.has_ended() => Ok(()),
            _ => Err("Claude Code has not confirmed it; see its terminal"),
        })
    }

    fn told_by(&self, line: &Value) -> Option<Outcome> {
        let mut results = blocks(&line["message"]["content"], "tool_result");
        let result = results.find(|result| result["tool_use_id"] == self.call);
        let is_refused = (line["type"] == "declined-call" && line["call"]["id"] == self.call)
            || (result.is_some() && line["toolUseResult"] == "User rejected tool use");
        let has_started = line["type"] == "call-started" && line["toolUseId"] == self.call;
        let says = |words: &str| {
            result.is_some_and(|it| texts(&it["content"]).any(|text| text.contains(words)))
        };
        Some(match &self.kind {
            SentKind::Deny(message) if is_refused || says(message) => Ok(()),
            _ if is_refused => Err("It was refused in the terminal first"),
            SentKind::Answers(ours) => {
                result?;
                let taken = line["toolUseResult"]["answers"].as_object();
                let differs = |(question, answer): (&String, &Value)| {
                    ours[question] != *answer
                        && !is_cut(question)
                        && !answer.as_str().is_some_and(is_cut)
                };
                match taken.into_iter().flatten().any(differs) {
                    true => Err("It was answered in the terminal first"),
                    false => Ok(()),
                }
            }
            _ if !has_started && result.is_none() => return None,
            SentKind::Allow => Ok(()),
            SentKind::Deny(_) => Err("It was allowed in the terminal first"),
        })
    }
}
