//! Naming a thread, wherever it runs.

use std::fmt;
use std::sync::Arc;

/// The computer that a thread runs on. A pid, a path or a window means something only there.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub enum Host {
    #[default]
    Local,
    Remote(Arc<str>),
}

impl Host {
    /// `None` for this computer.
    pub fn name(&self) -> Option<&str> {
        let Self::Remote(name) = self else { return None };
        Some(name)
    }

    /// Where a thread works: `host:project`, or as much of that as there is.
    pub fn place(&self, project: Option<&str>) -> Option<String> {
        match (self.name(), project) {
            (Some(host), Some(project)) => Some(format!("{host}:{project}")),
            (host, project) => project.or(host).map(String::from),
        }
    }

    pub fn cannot_be_reached(&self) -> String {
        format!("{} can’t be reached", self.name().unwrap_or_default())
    }
}

/// A thread's identity. It prints as `key` on this computer, and as `key@host` on another.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ThreadId {
    pub host: Host,
    /// Unique on its host: `agent:session`, or whatever id a script chose.
    pub key: String,
}

impl ThreadId {
    pub fn local(key: impl Into<String>) -> Self {
        Self { host: Host::Local, key: key.into() }
    }
}

impl fmt::Display for ThreadId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.host {
            Host::Local => f.write_str(&self.key),
            Host::Remote(host) => write!(f, "{}@{host}", self.key),
        }
    }
}
