//! What a card can say of a thread beyond its title and one line.

use serde::{Deserialize, Serialize};

use super::{Subject, sanitize};
use crate::model::text::shortened;

const LONGEST_FOLDER: usize = 1024;
const MAX_QUOTAS: usize = 4;

/// Everything more that is known of a thread. All of it is private.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    /// What it is doing, what it asks, or its answer.
    pub subject: Option<Subject>,
    /// Why the agent says it does or needs that.
    pub reason: Option<String>,
    pub progress: Option<Progress>,
    /// What the user last asked of it.
    pub prompt: Option<String>,
    /// The absolute path of the folder that it works in.
    pub folder: Option<String>,
    pub branch: Option<String>,
    /// The name of the linked git worktree that it works in, if it does.
    pub worktree: Option<String>,
    pub context: Option<ContextUse>,
    pub quotas: Vec<Quota>,
}

/// How far an agent has got with its to-do list.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub done: u32,
    pub total: u32,
    /// The item in progress.
    pub current: Option<String>,
}

/// How much of the model's context a thread fills.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContextUse {
    pub tokens: u64,
    /// How many tokens fit, if the agent says.
    pub window: Option<u64>,
}

/// How much of one usage limit is spent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quota {
    pub used_percent: u8,
    /// The period that the limit covers.
    pub window_minutes: Option<u32>,
    /// In seconds since the Unix epoch.
    pub resets_at: Option<u64>,
}

impl Details {
    /// These details within their limits, with paths relative to the folder.
    pub fn bounded(self) -> Self {
        let line = |text: Option<String>| text.as_deref().and_then(sanitize);
        let progress = self.progress.filter(|progress| progress.total > 0);
        Self {
            subject: self.subject.map(|subject| subject.bounded(self.folder.as_deref())),
            reason: line(self.reason),
            progress: progress.map(|Progress { done, total, current }| Progress {
                done: done.min(total),
                total,
                current: line(current),
            }),
            prompt: line(self.prompt),
            folder: self.folder.map(|folder| shortened(&folder, LONGEST_FOLDER)),
            branch: line(self.branch),
            worktree: line(self.worktree),
            context: self.context,
            quotas: self.quotas.into_iter().take(MAX_QUOTAS).collect(),
        }
    }

    /// Takes from `earlier` what is left out here and outlasts a change of state.
    pub fn or_lasting(self, earlier: Self) -> Self {
        // A report that names the folder has looked at its checkout too.
        let is_fresh = self.folder.is_some();
        Self {
            prompt: self.prompt.or(earlier.prompt),
            folder: self.folder.or(earlier.folder),
            branch: self.branch.or(earlier.branch.filter(|_| !is_fresh)),
            worktree: self.worktree.or(earlier.worktree.filter(|_| !is_fresh)),
            context: self.context.or(earlier.context),
            quotas: if self.quotas.is_empty() { earlier.quotas } else { self.quotas },
            ..self
        }
    }
}
