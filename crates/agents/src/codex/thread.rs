//! The state of one Codex thread. It sorts the rollout's lines into history and news (see
//! `freshness`), and passes them to the turn's rules.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use deskimp_core::activity::{Launch, State};
use serde_json::Value;

use super::call::Action;
use super::facts::ThreadFacts;
use super::freshness::RolloutFreshness;
use super::home;
use super::line::{APPROVED_PLAN_PROMPT, RolloutItem, RolloutLine, ThreadMeta};
use super::owner::{self, LockOwner, OwnerRole, ThreadLocation};
use super::rollout::{self, RolloutReader};
use super::turn::TurnTracker;
use crate::clock::Moment;

/// The margin for comparing times, since some are given only to the second.
const SLACK: Duration = Duration::from_secs(1);

/// Everything that we know about one thread.
#[derive(Default)]
pub struct CodexThread {
    pub meta: Option<ThreadMeta>,
    pub turn: TurnTracker,
    pub facts: ThreadFacts,
    pub name: Option<String>,
    first_prompt: Option<String>,
    rollout: Option<RolloutReader>,
    /// When the rollout's latest line was written.
    last_line: Option<SystemTime>,
    pub has_lock_file: bool,
    pub owner: Option<LockOwner>,
    /// Whether the lock is held by a process that we cannot see, as in another container.
    pub has_hidden_owner: bool,
    /// How its latest owner was started. `None` until a headless owner has been examined.
    pub launch: Option<Launch>,
    /// The earliest time at which the owner can have taken the lock.
    pub owned_since: Option<SystemTime>,
    pub place: ThreadLocation,
    /// The table's count of changes to Codex's processes when a turn's start last found `place`.
    pub place_epoch: Option<u64>,
    /// Set when a turn begins. The watcher clears it once it has reacted.
    pub has_begun: bool,
    /// Set when it turns out to implement another thread's plan, until the table has reacted.
    pub takes_over_plan: bool,
    /// Since when nothing has had it open.
    pub closed_at: Option<Instant>,
    pub last_report: LastReport,
}

/// What was last reported of a thread.
#[derive(Default)]
pub struct LastReport {
    pub state: State,
    /// Hashes of its message and subject, and of all its details.
    pub subject_hash: u64,
    pub details_hash: u64,
    pub title: Option<String>,
    pub endings: u64,
    pub launch: Launch,
    pub may_await_approval: bool,
}

impl CodexThread {
    /// The thread's name, or else its first prompt.
    pub fn title(&self) -> Option<&String> {
        self.name.as_ref().or(self.first_prompt.as_ref())
    }

    /// The rollout's path, if we are following one.
    pub fn path(&self) -> Option<PathBuf> {
        self.rollout.as_ref().map(|rollout| rollout.path.clone())
    }

    /// Whether it is a thread that the user talks to, rather than a sub-agent or a helper.
    pub fn is_top_level(&self) -> bool {
        self.meta.as_ref().is_some_and(|meta| meta.parent.is_none() && !meta.is_internal)
    }

    /// Whether anything may have it open, so that more can happen in it.
    pub fn is_in_use(&self) -> bool {
        self.has_lock_file || self.turn.is_busy() || self.turn.is_in_daemon()
    }

    pub fn is_owned(&self) -> bool {
        self.owner.is_some() || self.has_hidden_owner
    }

    /// The kind of process that has the thread, as far as we can tell.
    pub fn role(&self) -> OwnerRole {
        let is_from_sdk = self.meta.as_ref().is_some_and(|meta| meta.originator.contains("sdk"));
        match self.owner.as_ref().map(|owner| owner.role) {
            _ if self.turn.is_in_daemon() => OwnerRole::Daemon,
            // An SDK may run a private server, as an editor does.
            Some(OwnerRole::Server) if is_from_sdk => OwnerRole::Batch,
            Some(role) if role != OwnerRole::Unknown => role,
            _ => self.meta.as_ref().map_or(OwnerRole::Unknown, owner::role_of_originator),
        }
    }

    /// Reads the first prompt from the rollout that `find` gives, if a rewind has left it there.
    pub fn recall_first_prompt(&mut self, find: impl FnOnce() -> Option<PathBuf>) {
        let Some(first) = find() else { return };
        let mut prompt = None;
        let _ = rollout::read_beginning(&first, |line| {
            if let RolloutItem::Prompt(text) = line.entry {
                prompt.get_or_insert(text);
            }
        });
        self.first_prompt = prompt.or(self.first_prompt.take());
    }

    /// Reads the rollout's new lines. `found` is one of the thread's rollouts, which is followed
    /// from now on unless a rewind has superseded it.
    pub fn catch_up(&mut self, now: Moment, found: Option<&Path>, freshness: RolloutFreshness) {
        let known = self.path();
        let is_superseded =
            |found: &&Path| known.iter().any(|it| home::supersedes(it, found) && it.exists());
        let found = found.filter(|found| !is_superseded(found));
        let is_rewound =
            found.zip(known.as_ref()).is_some_and(|(new, old)| home::supersedes(new, old));
        let fresh = freshness.window(now, found.or(known.as_deref()));
        let is_fresh = |line: &RolloutLine| line.written.is_some_and(|time| fresh.contains(&time));
        if let Some(mut rollout) = self.rollout.take() {
            // Without an owner, the file may be an old one that is being copied in.
            let is_owned = self.is_owned();
            if rollout.read_new_lines(|line| {
                self.handle_line(now.instant, is_owned || is_fresh(&line), line)
            }) && !is_rewound
            {
                self.rollout = Some(rollout);
                return;
            }
        }
        if is_rewound {
            // The user is at the thread, and has taken back its last turns.
            self.turn.abandon();
            self.last_line = None;
        }
        let Some(path) = found.or(known.as_deref()) else { return };
        let read_before = self.last_line;
        let opened = RolloutReader::open(path, |line| {
            if read_before.is_none() || line.written > read_before {
                let is_news = is_fresh(&line);
                let is_missed = |time: &SystemTime| {
                    !is_news
                        && matches!(line.entry, RolloutItem::Ended(_))
                        && freshness.missed_since.is_some_and(|since| since < *time)
                        && !self.is_copy(&line)
                };
                let missed_at = line.written.filter(is_missed);
                self.handle_line(now.instant, is_news, line);
                missed_at.into_iter().for_each(|time| self.turn.show_missed_ending(time));
            }
        });
        self.rollout = opened.ok();
    }

    /// Abandons an open turn or plan unless the present owner wrote it. When Codex is killed, its
    /// rollout never closes the turn.
    ///
    /// An ending from before our start is dropped too, if the user has quit or reopened its thread.
    pub fn drop_orphaned_turn(&mut self) {
        let is_owners = self.is_owned()
            && self
                .last_line
                .zip(self.owned_since)
                .is_none_or(|(line, owned)| line + SLACK >= owned);
        if self.turn.is_unconfirmed() && !is_owners {
            self.turn.abandon();
        }
        if self.turn.has_missed_ending()
            && !is_owners
            && (self.is_owned() || self.role() == OwnerRole::Terminal)
        {
            self.turn.mark_seen();
        }
    }

    /// Takes the payload of a `PermissionRequest` hook.
    pub fn handle_hook(&mut self, payload: &Value) {
        self.turn.handle_hook(payload["turn_id"].as_str(), Action::from_hook(payload));
    }

    /// Whether a fork copied this line from its origin.
    fn is_copy(&self, line: &RolloutLine) -> bool {
        let forked_at = self.meta.as_ref().and_then(|meta| meta.forked_at);
        let is_before_fork = |time: Option<SystemTime>| {
            time.zip(forked_at).is_some_and(|(time, forked)| time + SLACK < forked)
        };
        // A line that was also written "before" the fork comes from a clock that has been set back.
        is_before_fork(line.happened) && !is_before_fork(line.written)
    }

    /// Takes one line of the rollout. A line that a fork copied from its origin is never news.
    pub fn handle_line(&mut self, now: Instant, is_news: bool, line: RolloutLine) {
        let is_news = is_news && !self.is_copy(&line);
        // Only the user's own interactive thread is asked about a plan.
        if matches!(line.entry, RolloutItem::Plan(_))
            && (!self.is_top_level() || self.role() == OwnerRole::Batch)
        {
            return;
        }
        match (&line.entry, &mut self.meta) {
            (RolloutItem::Meta(meta), None) => self.meta = Some(meta.clone()),
            // Either the daemon described the thread first, or this is a fork's copy of its
            // origin's first line.
            (RolloutItem::Meta(theirs), Some(meta)) => {
                meta.forked_at = meta.forked_at.or(theirs.forked_at);
                meta.is_internal |= theirs.is_internal;
                meta.first_branch = meta.first_branch.take().or(theirs.first_branch.clone());
            }
            (RolloutItem::Context { folder: Some(folder), .. }, Some(meta)) => {
                self.place_epoch.take_if(|_| meta.folder.as_ref() != Some(folder));
                meta.folder = Some(folder.clone());
            }
            (
                RolloutItem::Prompt(prompt) | RolloutItem::Goal { objective: Some(prompt), .. },
                _,
            ) => {
                self.takes_over_plan |= is_news
                    && self.first_prompt.is_none()
                    && prompt.starts_with(APPROVED_PLAN_PROMPT);
                self.first_prompt.get_or_insert_with(|| prompt.clone());
            }
            (RolloutItem::Started { .. }, meta) => {
                // A damaged first line shouldn't hide the thread.
                meta.get_or_insert_default();
                self.has_begun |= is_news;
            }
            _ => {}
        }
        // A new owner restates these, which must not make a killed turn look like its own.
        if !matches!(
            line.entry,
            RolloutItem::Settings | RolloutItem::Goal { .. } | RolloutItem::Usage(_)
        ) {
            self.last_line = line.written.or(self.last_line);
        }
        // A line with no time is from the rollout's beginning, and later ones may have been skipped.
        if line.written.is_some() {
            self.facts.note(&line.entry);
        }
        self.turn.handle_line(now, line, is_news);
    }
}
