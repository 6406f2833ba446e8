//! Results and waits in the form that outlasts the pet.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Activity, Details, Host, Report, State, ThreadId};
use crate::model::location::SessionLocation;

/// A result, or a wait that was reported over the control socket.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeptThread {
    /// As `status` prints it, so it ends in `@host` if it has a host.
    pub id: String,
    /// The name of the remote that it ran on. `None` for this computer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    pub agent: String,
    pub state: State,
    /// When it entered this state, in seconds since the Unix epoch.
    pub since: u64,
    /// It has been seen, has expired or was followed by a new turn, so it gets no card again.
    pub is_cleared: bool,
    pub title: Option<String>,
    pub project: Option<String>,
    pub message: Option<String>,
    #[serde(default)]
    pub details: Box<Details>,
    #[serde(default)]
    pub location: SessionLocation,
    /// The process whose end would end a wait.
    pub owner: Option<u32>,
}

/// One change to what is kept. A higher key is a later thread.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum KeptChange {
    Put(u64, Arc<KeptThread>),
    Remove(u64),
    /// Whether threads' text must stay off the disk.
    SetPrivate(bool),
}

impl KeptThread {
    pub fn of(activity: &Activity, since: u64, owner: Option<u32>) -> Self {
        let is_cleared = activity.is_seen();
        let Activity { id, agent, state, title, project, message, details, location, .. } =
            activity.clone();
        Self {
            id: id.to_string(),
            host: id.host.name().map(String::from),
            agent,
            state,
            since,
            is_cleared,
            title,
            project,
            message,
            details,
            location,
            owner,
        }
    }

    pub fn thread_id(&self) -> ThreadId {
        let Some(host) = self.host.as_deref() else { return ThreadId::local(&self.id) };
        let key = self.id.strip_suffix(&format!("@{host}")).unwrap_or(&self.id);
        ThreadId { host: Host::Remote(host.into()), key: key.into() }
    }

    /// The report that would list it again. `now` is in seconds since the Unix epoch.
    pub fn to_report(&self, now: u64) -> Report {
        let Self { agent, state, title, project, message, details, location, .. } = self.clone();
        let id = self.thread_id().key;
        let report = Report { id, agent, state, title, project, ..Report::default() };
        Report { message, details, location, age: self.age(now), ..report }
    }

    pub fn age(&self, now: u64) -> Duration {
        Duration::from_secs(now.saturating_sub(self.since))
    }

    /// The same without anything that `privacy` hides.
    pub fn without_text(self) -> Self {
        Self { title: None, message: None, details: Box::default(), ..self }
    }

    /// The same after a reboot, when its pids and windows may be other programs'. `None` for a wait
    /// that had an owner.
    pub fn after_reboot(self) -> Option<Self> {
        let location = match self.location {
            SessionLocation::Link(address, _) => SessionLocation::Link(address, None),
            _ => SessionLocation::Unknown,
        };
        self.owner.is_none().then_some(Self { location, ..self })
    }
}
