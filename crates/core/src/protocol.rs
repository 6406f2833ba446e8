//! The control protocol's messages. Fields may be added in later releases, so readers skip those they don't know.

use serde::{Deserialize, Serialize};

use crate::activity::kept::KeptThread;
use crate::activity::{Details, Launch, Report, State};
use crate::alerts::QuietPeriod;
use crate::model::diagnostic::Diagnostic;
use crate::model::geometry::Rect;
use crate::model::hotkey::HotkeyAction;
use crate::model::location::{ProcessAncestry, SessionLocation};

pub const MAX_REQUEST_BYTES: usize = 64 << 10;
pub const LONGEST_ID: usize = 200;
const DEFAULT_ID: &str = "default";
const DEFAULT_AGENT: &str = "script";
pub const MAX_LINEAGE_BYTES: usize = 1024;

/// Whether a script or a relay may give a thread this id.
pub fn is_valid_id(id: &str) -> bool {
    (1..=LONGEST_ID).contains(&id.chars().count()) && !id.contains(char::is_control)
}

/// What a client can ask of the pet.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum Request {
    Show,
    Hide,
    Toggle,
    Quit,
    Status,
    /// Answered as `Status` is, and again at each change until the connection closes.
    Watch,
    /// Goes to an activity's window, or with no id to that of the next one that needs the user.
    Go {
        id: Option<String>,
    },
    /// Opens the leading card for keys, or the next one if a card has them.
    Card,
    Doctor,
    /// Asks for the activities that a pet on another display could not find by itself.
    HandOver,
    /// Asks for what the Activity page shows. If `after` is the current revision, the answer waits
    /// for the next. Its form may change.
    Overview {
        after: Option<u64>,
    },
    Use {
        name: String,
    },
    SetSize {
        width: i32,
    },
    /// One of a run of widths, as from a slider. The last is saved once they stop.
    SlideSize {
        width: i32,
    },
    ChangeSize {
        by: i32,
    },
    ResetSize,
    Move {
        x: i32,
        y: i32,
    },
    ResetPlace,
    Mini {
        on: bool,
    },
    /// Makes no sounds or notifications for this long. Zero ends it.
    Quiet {
        seconds: u64,
    },
    /// Answered once the settings file has been read again.
    Reload,
    /// With `on`, the answer waits for the next hotkey, which does nothing else. Without, that wait ends.
    CatchHotkey {
        on: bool,
    },
    State(StateReport),
    /// The message for an activity's review, from a hook that may run before or after that review
    /// is reported.
    LastWords {
        id: String,
        message: String,
        subject: Option<crate::activity::Subject>,
    },
    Dismiss {
        id: Option<String>,
    },
    /// What Codex sent to our hook. It means something only beside that thread's rollout.
    CodexHook {
        payload: serde_json::Value,
    },
    /// What `deskimp hook gemini` made of a payload, for Gemini's adapter. Its form may change.
    GeminiHook {
        payload: serde_json::Value,
    },
}

/// What a script or a hook says of one activity.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StateReport {
    pub state: State,
    pub id: Option<String>,
    pub title: Option<String>,
    pub message: Option<String>,
    pub project: Option<String>,
    pub agent: Option<String>,
    /// The process doing the work. If it ends before the work does, the activity drops out.
    pub pid: Option<u32>,
    /// Leads to the window that a click should raise, and whose focus marks the activity as seen.
    pub lineage: Option<ProcessAncestry>,
    pub launch: Option<Launch>,
    /// From our own hooks. Its form may change.
    pub details: Option<Box<Details>>,
}

impl StateReport {
    /// The report with its defaults filled in, and its process. The error says why it is refused.
    pub fn checked(self) -> Result<(Report, Option<u32>), String> {
        let id = self.id.unwrap_or_else(|| DEFAULT_ID.into());
        if self.state == State::Unreachable {
            return Err("only a lost link makes a thread unreachable".into());
        }
        if !is_valid_id(&id) {
            return Err(format!("an id is 1 to {LONGEST_ID} characters on one line"));
        }
        if self.lineage.as_ref().is_some_and(|lineage| lineage.bytes() > MAX_LINEAGE_BYTES) {
            return Err(format!("a lineage may be at most {MAX_LINEAGE_BYTES} bytes"));
        }
        let report = Report {
            id,
            agent: self.agent.unwrap_or_else(|| DEFAULT_AGENT.into()),
            state: self.state,
            title: self.title,
            project: self.project,
            message: self.message,
            details: self.details.unwrap_or_default(),
            location: self.lineage.map_or(SessionLocation::Unknown, SessionLocation::Process),
            launch: self.launch.unwrap_or_default(),
            ..Report::default()
        };
        Ok((report, self.pid))
    }
}

/// The pet's answer to a request.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Response {
    pub ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checks: Option<Vec<Diagnostic>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub went_to: Option<Destination>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hotkey: Option<HotkeyAction>,
    /// The keys of that hotkey, written as in the settings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keys: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handed_over: Option<Vec<HandedOver>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overview: Option<Overview>,
}

/// The threads that wait, then those that work, then recent results, each with the latest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub revision: u64,
    pub is_private: bool,
    pub entries: Vec<OverviewEntry>,
}

/// One open thread or one result in an [`Overview`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OverviewEntry {
    /// Tells it from the same thread's other results.
    pub key: String,
    /// Whether it is known where the thread runs.
    pub can_visit: bool,
    pub thread: KeptThread,
}

/// The activity that a [`Request::Go`] led to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Destination {
    pub id: String,
    /// False for finished work that has no window, and so was only marked as seen.
    pub has_window: bool,
}

/// One change of an activity's state, as the `on_event` program reads it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct StateChange {
    /// Its state is idle if it has ended or been seen.
    #[serde(flatten)]
    pub activity: ActivityStatus,
    pub previous: State,
    /// In seconds since the Unix epoch.
    pub time: u64,
    /// The user has left the machine.
    pub away: bool,
    /// Whether the user has the thread's terminal in front. `None` if that was not checked.
    pub looked_at: Option<bool>,
}

impl StateChange {
    /// Removes the text that `privacy` hides.
    pub fn conceal(&mut self) {
        let ActivityStatus { title, message, details, .. } = &mut self.activity;
        (*title, *message, *details) = (None, None, None);
    }
}

/// An activity on its way from one pet to the next.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HandedOver {
    pub report: Report,
    /// The process whose end would end it.
    pub pid: Option<u32>,
}

impl Response {
    pub fn done() -> Self {
        Self { ok: true, ..Self::default() }
    }

    pub fn refused(error: impl Into<String>) -> Self {
        Self { error: Some(error.into()), ..Self::default() }
    }
}

impl From<Result<(), String>> for Response {
    fn from(result: Result<(), String>) -> Self {
        result.map_or_else(Self::refused, |()| Self::done())
    }
}

/// What the pet shows, as `deskimp status --json` prints it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Status {
    /// The most important state that a pet acts out.
    pub state: State,
    pub visible: bool,
    /// It is out of sight only while a full-screen app covers its monitor.
    #[serde(default)]
    pub stepped_aside: bool,
    pub pet: String,
    pub renderer: String,
    /// The cell's width and top left, in logical pixels.
    pub size: i32,
    pub x: i32,
    pub y: i32,
    /// The cell's height, and what panels leave free of its monitor, in logical pixels too.
    #[serde(default)]
    pub height: i32,
    pub work_area: Option<Rect>,
    /// Most important first.
    pub activities: Vec<ActivityStatus>,
    /// The threads' cards that are on screen, the nearest to the pet first.
    #[serde(default)]
    pub cards: Vec<CardStatus>,
    /// The other pets. The fields above that describe one pet are the main pet's.
    #[serde(default)]
    pub project_pets: Vec<ProjectPetStatus>,
    pub mini: bool,
    /// When sounds and notifications resume, if they are silenced.
    pub quiet_until: Option<QuietPeriod>,
    /// The X display, or the Wayland socket, that the pet is on.
    pub display: Option<String>,
    /// Each source of activities: whether it is live, and what it can't see.
    pub sources: Vec<Diagnostic>,
}

/// One project's pet in a [`Status`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProjectPetStatus {
    /// The name on its tag.
    pub project: String,
    pub pet: String,
    pub state: State,
    pub visible: bool,
    /// Its cell, in logical pixels.
    #[serde(flatten)]
    pub bounds: Rect,
    /// The ids of the activities that it acts out.
    pub activities: Vec<String>,
}

/// One activity in a [`Status`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ActivityStatus {
    pub id: String,
    /// The name of the remote that it runs on. `None` for this computer.
    pub host: Option<String>,
    pub agent: String,
    pub state: State,
    pub title: Option<String>,
    pub project: Option<String>,
    pub message: Option<String>,
    /// What its card shows when open. `None` with `privacy` on.
    pub details: Option<Box<Details>>,
}

/// Where one thread's card is, in the same pixels as the pet's `x` and `y`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CardStatus {
    pub id: String,
    #[serde(flatten)]
    pub bounds: Rect,
    pub buttons: Vec<ButtonStatus>,
}

/// Where one of a card's buttons is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ButtonStatus {
    pub name: String,
    #[serde(flatten)]
    pub bounds: Rect,
    /// Its card has held still for long enough, so it takes a click.
    pub ready: bool,
}
