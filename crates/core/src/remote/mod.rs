//! Agents on other machines, each followed by a *relay* that runs there.

mod backoff;
mod history;
mod reader;
mod throttle;
pub mod wire;

pub use self::backoff::Backoff;
pub use self::reader::{MAX_THREADS, RelayReader};
pub use self::throttle::Throttle;
use crate::activity::window::RemotePlace;
use crate::activity::{AgentEvent, Report};

const LONGEST_NAME: usize = 64;

/// Another machine, as the settings give it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remote {
    pub name: String,
    /// The words that run a program there. With none, they are `ssh NAME`.
    pub command: Vec<String>,
}

/// News from the link to one remote.
#[derive(Debug, Clone, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "nearly all are agents' events, and none is kept")]
pub enum LinkEvent {
    /// Its relay has answered, and is of this version.
    Connected(String),
    /// Its relay has reported every thread that is still at work.
    CaughtUp,
    Agent(AgentEvent),
    /// A wait or a finish from while the link was down. It is news, however old it is.
    Missed(Report),
    /// Answers the query of this number about where threads are on show.
    Located(u64, Vec<RemotePlace>),
    /// It can't be reached, for this reason.
    Lost(String),
    /// The link was no longer wanted, and this is its last event.
    Ended,
}

impl Remote {
    /// A name may be given to `ssh`, so it must not read as an option.
    pub fn check_name(name: &str) -> Result<(), String> {
        let is_allowed =
            |character: char| character.is_alphanumeric() || "._-@:".contains(character);
        let is_valid = name.starts_with(char::is_alphanumeric)
            && name.chars().all(is_allowed)
            && name.chars().count() <= LONGEST_NAME;
        is_valid.then_some(()).ok_or_else(|| {
            format!("a remote's name is up to {LONGEST_NAME} letters, digits and any of . _ - @ :, and starts with a letter or a digit")
        })
    }

    /// The words that run a program there.
    pub fn prefix(&self) -> Vec<String> {
        if self.command.is_empty() {
            vec!["ssh".into(), self.name.clone()]
        } else {
            self.command.clone()
        }
    }
}
