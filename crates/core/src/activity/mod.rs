//! What each agent thread is doing.

pub mod card;
mod details;
pub mod dialog;
pub mod kept;
mod last_words;
mod list;
pub mod markdown;
mod subject;
mod thread_id;
pub mod window;
mod words;

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

pub use self::details::{ContextUse, Details, Progress, Quota};
use self::dialog::{Dialog, InstructionId, Steering};
pub use self::last_words::{is_question, last_words};
pub use self::list::{AWAY_AFTER, ActivityList, FocusObservation, MAX_ACTIVITIES};
pub use self::subject::{ChangeKind, Choice, FileChange, LONGEST_SUBJECT, Question, Subject};
pub use self::thread_id::{Host, ThreadId};
pub use self::words::{StateWords, list_counts};
use crate::model::diagnostic::Diagnostic;
use crate::model::location::SessionLocation;
use crate::model::text::one_line;

const LONGEST_TEXT: usize = 200;

/// What a thread is doing, in rising order of importance.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    #[default]
    Idle,
    /// It was working or waiting on a remote whose link has been lost since. Nobody reports this.
    Unreachable,
    Working,
    /// People read this as "done". The name is that of the pet format's row.
    Review,
    Failed,
    Waiting,
}

impl State {
    /// The states that can be reported.
    pub const ALL: [Self; 5] =
        [Self::Idle, Self::Working, Self::Waiting, Self::Review, Self::Failed];

    /// Its name in JSON and in the settings. People read [`State::words`].
    pub fn name(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Unreachable => "unreachable",
            Self::Working => "working",
            Self::Review => "review",
            Self::Failed => "failed",
            Self::Waiting => "waiting",
        }
    }

    pub fn can_be_dismissed(self) -> bool {
        self.is_finished() || self == Self::Unreachable
    }

    pub fn is_finished(self) -> bool {
        matches!(self, Self::Review | Self::Failed)
    }
}

/// How a thread was started, which decides whether its ending is worth a card.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Launch {
    /// By the user, in a terminal or an app. A thread whose start is unknown counts as this.
    #[default]
    Attended,
    /// With no terminal and no app, as from cron.
    Unattended,
    /// As another agent's tool. That agent's thread stands for it.
    Nested,
}

impl Launch {
    /// The state to show for a thread that reports `state`.
    pub fn shown_state(self, state: State, shows_unattended_results: bool) -> State {
        match (self, state) {
            (Self::Unattended, State::Review) if !shows_unattended_results => State::Idle,
            (Self::Nested, State::Working | State::Review | State::Failed) => State::Idle,
            _ => state,
        }
    }
}

/// What an agent's adapter tells the pet.
#[derive(Debug, Clone, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "nearly all are reports, and none is kept")]
pub enum AgentEvent {
    /// Sent only on a change. Reporting review or failed again would make it news again.
    Report(Report),
    /// Names an activity if it is still listed, and never brings one back.
    Retitle { id: String, title: String },
    /// Replaces what an activity says if it is still listed. It never makes news.
    Describe { id: String, message: Option<String>, details: Box<Details> },
    /// The request that a waiting thread's card can answer, or `None` once there is none. Send it
    /// after the report of the wait. It also ends with that wait.
    Dialog { id: String, dialog: Option<Box<Dialog>> },
    /// What can be done to a thread, listed or not. It holds until the next such event.
    Steering { id: String, steering: Steering },
    /// An instruction has reached its agent, or why it has not, as a short sentence for the user.
    Outcome(InstructionId, Result<(), String>),
    /// Whether a source is live, and what it can't see. It replaces the last one of that name.
    Source(Diagnostic),
    /// The source of this name is no longer followed.
    SourceGone(String),
    /// A Codex turn has begun whose approvals we could only see through a hook that isn't there.
    CodexNeedsHook,
    /// Claude Code asks something that we could answer through a hook that isn't there.
    ClaudeNeedsHook,
}

/// News about one thread. A title, project or location left out stays as it was.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub id: String,
    pub agent: String,
    pub state: State,
    pub title: Option<String>,
    pub project: Option<String>,
    /// One line on what it needs, why it failed, or its last words. Left out, it is the summary of
    /// the details' subject.
    pub message: Option<String>,
    #[serde(default)]
    pub details: Box<Details>,
    pub location: SessionLocation,
    #[serde(default)]
    pub launch: Launch,
    /// It is working on a call that may need approval, which only its terminal's title would show.
    #[serde(default)]
    pub may_await_approval: bool,
    /// How long it had been in this state when we first saw it.
    pub age: Duration,
}

/// Whether a thread's terminal is in front, as far as that has been checked since its state changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Attention {
    /// A check is under way, or it is working and needs none.
    Unchecked,
    InFront,
    Elsewhere,
}

/// A thread that is working, waiting, or finished and not yet seen.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Activity {
    pub id: ThreadId,
    pub agent: String,
    /// Never idle.
    pub state: State,
    pub title: Option<String>,
    pub project: Option<String>,
    pub message: Option<String>,
    pub details: Box<Details>,
    pub location: SessionLocation,
    pub attention: Attention,
    /// When it entered this state.
    pub since: Instant,
    /// When this state became news. That is `since`, unless a lost link held it up.
    pub news_at: Instant,
    /// How long this turn had worked before `since`. Its waits are left out.
    pub worked: Duration,
    /// Counts changes of state across the list, so it also orders two made at the same instant.
    pub serial: u64,
    /// When the times for folding and expiring began. It is moved past any time that the user was away.
    counted_from: Instant,
    /// Set once the user has seen it, while its animation plays out.
    leaves_at: Option<Instant>,
}

impl Activity {
    pub fn is_seen(&self) -> bool {
        self.leaves_at.is_some()
    }

    pub fn words(&self) -> StateWords {
        StateWords::of(self.state, self.message.as_deref())
    }

    /// Whether there is a window to look for on this computer.
    pub fn has_window(&self) -> bool {
        match self.id.host {
            Host::Local => self.location != SessionLocation::Unknown,
            Host::Remote(_) => self.location == SessionLocation::Remote,
        }
    }

    /// Whether it has a window here whose focus can be checked.
    pub fn can_be_looked_at(&self) -> bool {
        match self.id.host {
            Host::Local => self.location.has_process(),
            Host::Remote(_) => self.has_window(),
        }
    }

    /// The report that would make this activity again.
    pub fn to_report(&self, now: Instant) -> Report {
        let Self { id, agent, state, title, project, message, details, location, .. } =
            self.clone();
        let (id, age) = (id.key, now - self.since);
        let report = Report { id, agent, state, title, project, ..Report::default() };
        Report { message, details, location, age, ..report }
    }

    /// Takes a report's message and details.
    fn describe(&mut self, message: Option<&str>, details: Details) {
        *self.details = details.or_lasting(std::mem::take(&mut *self.details)).bounded();
        self.message =
            message.and_then(sanitize).or_else(|| self.details.subject.as_ref()?.summary());
    }
}

/// Text as an activity holds it. `None` if nothing is left.
pub fn sanitize(text: &str) -> Option<String> {
    Some(one_line(text, LONGEST_TEXT)).filter(|text| !text.is_empty())
}
