//! The lines of JSON between the pet and a relay.
//!
//! The relay speaks first. Within one [`PROTOCOL`], messages and fields may be added, so each side
//! skips those that it doesn't know. Times are milliseconds since the Unix epoch by the relay's
//! clock, and the pet never compares them with its own.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use crate::activity::dialog::{AnsweringMode, Dialog, Instruction, InstructionId, Steering};
use crate::activity::window::RemotePlace;
use crate::activity::{AgentEvent, Launch, Report, State};
use crate::model::diagnostic::Diagnostic;

pub const PROTOCOL: u32 = 1;
/// Room for the largest dialog, however it is escaped.
pub const MAX_LINE_BYTES: usize = 512 << 10;
/// A relay with nothing to say says so this often, in seconds.
pub const BEAT_EVERY: u64 = 11;
/// After this many seconds without a line, the link counts as lost.
pub const LOST_AFTER: u64 = 14;

/// One line from a relay.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RelayLine {
    pub time: u64,
    #[serde(flatten)]
    pub message: RelayMessage,
}

/// What a relay says. Most are the [`AgentEvent`] of the same name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum RelayMessage {
    /// `oldest` and `newest` are the protocols that it speaks.
    Hello {
        oldest: u32,
        newest: u32,
        version: String,
    },
    /// Every thread that is at work, or that finished since the pet's `since`, has been reported.
    CaughtUp,
    Beat,
    Report(RemoteReport),
    Retitle {
        id: String,
        title: String,
    },
    Describe {
        id: String,
        message: Option<String>,
        details: Value,
    },
    Dialog {
        id: String,
        dialog: Value,
    },
    Steering {
        id: String,
        steering: Steering,
    },
    Outcome {
        instruction: InstructionId,
        error: Option<String>,
    },
    Source {
        source: Diagnostic,
    },
    SourceGone {
        name: String,
    },
    /// Answers [`PetMessage::Locate`], with a place for each thread in the same order.
    Located {
        query: u64,
        places: Vec<RemotePlace>,
    },
}

/// A [`Report`] without what means something only on its own machine.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RemoteReport {
    pub id: String,
    pub agent: String,
    /// One from a later version reads as idle, so that the thread is not left as it was.
    #[serde(deserialize_with = "or_default")]
    pub state: State,
    pub title: Option<String>,
    pub project: Option<String>,
    pub message: Option<String>,
    /// Read apart from the rest, so that a kind from a later version loses only the details.
    pub details: Value,
    #[serde(deserialize_with = "or_default")]
    pub launch: Launch,
    pub age_ms: u64,
    /// The relay knows its process, so [`PetMessage::Locate`] may find its terminal.
    pub has_process: bool,
}

fn or_default<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(
    json: D,
) -> Result<T, D::Error> {
    Ok(serde_json::from_value(Value::deserialize(json)?).unwrap_or_default())
}

/// What the pet says.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum PetMessage {
    /// Answers the relay's hello. Work that finished after `since` is to be reported too.
    Hello {
        protocol: u32,
        since: Option<u64>,
    },
    Answering {
        mode: AnsweringMode,
    },
    Instruct {
        agent: String,
        instruction: Instruction,
    },
    /// Asks where these threads are on show. With `select`, their panes are selected first.
    Locate {
        query: u64,
        threads: Vec<String>,
        select: bool,
    },
}

impl RelayMessage {
    pub fn hello() -> Self {
        Self::Hello {
            oldest: PROTOCOL,
            newest: PROTOCOL,
            version: env!("CARGO_PKG_VERSION").into(),
        }
    }

    /// `None` for an event that concerns only a pet on the same machine.
    pub fn of(event: AgentEvent) -> Option<Self> {
        Some(match event {
            AgentEvent::Report(Report {
                id,
                agent,
                state,
                title,
                project,
                message,
                details,
                launch,
                age,
                location,
                ..
            }) => {
                let details = json!(details.bounded());
                let age_ms = age.as_millis().try_into().unwrap_or(u64::MAX);
                Self::Report(RemoteReport {
                    id,
                    agent,
                    state,
                    title,
                    project,
                    message,
                    details,
                    launch,
                    age_ms,
                    has_process: location.has_process(),
                })
            }
            AgentEvent::Retitle { id, title } => Self::Retitle { id, title },
            AgentEvent::Describe { id, message, details } => {
                Self::Describe { id, message, details: json!(details.bounded()) }
            }
            AgentEvent::Dialog { id, dialog } => {
                let dialog: Option<Dialog> = dialog.map(|it| *it).filter(Dialog::fits_a_card);
                Self::Dialog { id, dialog: json!(dialog) }
            }
            AgentEvent::Steering { id, steering } => Self::Steering { id, steering },
            AgentEvent::Outcome(instruction, outcome) => {
                Self::Outcome { instruction, error: outcome.err() }
            }
            AgentEvent::Source(source) => Self::Source { source },
            AgentEvent::SourceGone(name) => Self::SourceGone { name },
            _ => return None,
        })
    }
}
