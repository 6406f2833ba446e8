//! Where other threads leave news for the adapter's thread.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::session_table::SessionKey;
use super::steering::SteeringInput;
use super::watcher::AnsweringCommand;

/// With more changed paths than this, everything is read again instead.
const MAX_PATHS: usize = 8192;

/// What has happened since the adapter's thread last looked.
#[derive(Debug, Default)]
pub struct News {
    /// The real paths that have changed.
    pub paths: HashSet<PathBuf>,
    /// Other paths may have changed too.
    pub has_lost_events: bool,
    /// The sessions whose processes have ended, each with the exit code if it is known.
    pub exits: Vec<(SessionKey, Option<u32>)>,
    pub answering: Vec<AnsweringCommand>,
    pub steering: Vec<SteeringInput>,
    pub must_stop: bool,
}

impl News {
    fn is_empty(&self) -> bool {
        self.paths.is_empty()
            && self.exits.is_empty()
            && self.answering.is_empty()
            && self.steering.is_empty()
            && !self.has_lost_events
            && !self.must_stop
    }
}

/// Collects news, so that many changes to one file need only one read.
#[derive(Default)]
pub struct ClaudeInbox {
    news: Mutex<News>,
    arrival: Condvar,
}

impl ClaudeInbox {
    /// `None` means that events were lost.
    pub fn note_change(&self, path: Option<&Path>) {
        self.update(|news| match path.filter(|_| news.paths.len() < MAX_PATHS) {
            Some(path) => _ = news.paths.insert(path.to_owned()),
            None => news.has_lost_events = true,
        });
    }

    pub fn note_exit(&self, key: SessionKey, code: Option<u32>) {
        self.update(|news| news.exits.push((key, code)));
    }

    pub fn note_answering(&self, command: AnsweringCommand) {
        self.update(|news| news.answering.push(command));
    }

    pub fn note_steering(&self, input: SteeringInput) {
        self.update(|news| news.steering.push(input));
    }

    pub fn stop(&self) {
        self.update(|news| news.must_stop = true);
    }

    /// Sleeps until there is news or until `due`, and takes the news.
    pub fn take(&self, due: Option<Instant>) -> News {
        let is_empty = |news: &mut News| news.is_empty();
        let mut news = match due.map(|due| due.saturating_duration_since(Instant::now())) {
            Some(timeout) => {
                let waited = self.arrival.wait_timeout_while(self.lock(), timeout, is_empty);
                waited.unwrap_or_else(PoisonError::into_inner).0
            }
            None => {
                let waited = self.arrival.wait_while(self.lock(), is_empty);
                waited.unwrap_or_else(PoisonError::into_inner)
            }
        };
        std::mem::take(&mut news)
    }

    fn update(&self, change: impl FnOnce(&mut News)) {
        change(&mut self.lock());
        self.arrival.notify_one();
    }

    fn lock(&self) -> MutexGuard<'_, News> {
        self.news.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
