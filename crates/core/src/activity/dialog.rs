//! What an agent asks that the pet can answer, and what the pet tells an agent.
//!
//! These come only from adapters, here or in a relay. No control request carries one, and none is
//! stored. A relay's dialog with a field that we don't know could grant more than we show, so it is refused.

use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};

use super::{FileChange, Question};

/// A dialog with more text than this is left to the terminal.
pub const MAX_DIALOG_BYTES: usize = 48 << 10;
const MAX_QUESTIONS: usize = 8;
const MAX_OPTIONS: usize = 12;

/// Names one request of one agent. No two dialogs in a process share one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DialogId(u64);

impl DialogId {
    pub fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// An agent's open request. Its text is whole, and taken from the request itself.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dialog {
    pub id: DialogId,
    pub body: DialogBody,
    /// The agent's own words on why.
    pub reason: Option<String>,
    /// Our words on whatever else Allow would grant, such as "Runs outside the sandbox".
    pub warnings: Vec<String>,
    /// What allowing it for the session would cover, such as "every edit". `None` if that is not offered.
    pub for_session: Option<String>,
}

/// What a [`Dialog`] asks.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum DialogBody {
    /// `folder` is shown if it is not the thread's own.
    Command {
        command: String,
        folder: Option<String>,
    },
    Files(Vec<FileDiff>),
    Questions(Vec<DialogQuestion>),
    /// In Markdown.
    Plan(String),
}

/// All that an edit does to one file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileDiff {
    pub change: FileChange,
    /// The lines of a unified diff's hunks.
    pub diff: String,
}

/// A question, and how it may be answered.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DialogQuestion {
    pub question: Question,
    pub takes_several: bool,
    pub takes_text: bool,
}

/// The user's answer to a [`Dialog`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Allow,
    AllowForSession,
    Deny,
    /// One for each question, in order.
    Questions(Vec<QuestionAnswer>),
}

/// The user's answer to one question.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum QuestionAnswer {
    /// Indexes of its options, from 0. Never empty.
    Options(Vec<usize>),
    Text(String),
}

/// What else can be done to a thread from the pet.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Steering {
    pub can_reply: bool,
    pub can_stop: bool,
}

/// Names an [`Instruction`] until its outcome is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct InstructionId(pub u64);

/// Something that the user has told an agent, with a click or a key in our own windows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instruction {
    pub id: InstructionId,
    /// The thread's id, as its adapter reports it.
    pub thread: String,
    pub kind: InstructionKind,
}

/// What an [`Instruction`] says.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InstructionKind {
    /// It is for this dialog alone, and must never reach a later one.
    Answer(DialogId, Answer),
    Reply(String),
    Stop,
}

/// Whether adapters should hold requests open for the pet.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AnsweringMode {
    /// The setting is off. Adapters start like this.
    #[default]
    Off,
    /// The pet is out of sight, so nothing can be answered for now.
    Hidden,
    On,
}

impl Dialog {
    pub fn new(body: DialogBody) -> Self {
        Self { id: DialogId::unique(), body, reason: None, warnings: Vec::new(), for_session: None }
    }

    /// How much text it has.
    pub fn bytes(&self) -> usize {
        let question = |DialogQuestion { question, .. }: &DialogQuestion| {
            let options = question.options.iter();
            let texts = options.flat_map(|it| it.description.iter().chain([&it.label]));
            texts.chain([&question.text]).map(String::len).sum::<usize>()
        };
        let body = match &self.body {
            DialogBody::Command { command, folder } => {
                command.len() + folder.as_ref().map_or(0, String::len)
            }
            DialogBody::Files(files) => {
                files.iter().map(|it| it.change.path.len() + it.diff.len()).sum()
            }
            DialogBody::Questions(questions) => questions.iter().map(question).sum(),
            DialogBody::Plan(plan) => plan.len(),
        };
        let notes = self.warnings.iter().chain(&self.reason).chain(&self.for_session);
        body + notes.map(String::len).sum::<usize>()
    }

    /// Whether a card can show all of it, and answer it.
    pub fn fits_a_card(&self) -> bool {
        let can_be_answered = |it: &DialogQuestion| {
            (usize::from(!it.takes_text)..=MAX_OPTIONS).contains(&it.question.options.len())
        };
        let is_whole = match &self.body {
            DialogBody::Command { command: text, .. } | DialogBody::Plan(text) => {
                !text.trim().is_empty()
            }
            DialogBody::Files(files) => !files.is_empty(),
            DialogBody::Questions(all) => {
                (1..=MAX_QUESTIONS).contains(&all.len()) && all.iter().all(can_be_answered)
            }
        };
        is_whole && self.bytes() <= MAX_DIALOG_BYTES
    }
}
