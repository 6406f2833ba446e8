//! Finding one session's transcript, and feeding it to the session as it grows.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::session::ClaudeSession;
use super::session_file::SessionFile;
use crate::jsonl::{JsonlTail, RECENT_BYTES};

/// How long after a turn starts its transcript should be where it is expected.
const CREATION_DELAY: Duration = Duration::from_secs(1);

/// Reads one session's transcript file.
#[derive(Debug, Default)]
pub struct TranscriptReader {
    /// Where the transcript is, or else where it is expected. It is empty until it is first located.
    path: PathBuf,
    tail: Option<JsonlTail>,
    /// When a turn was first seen while the transcript was missing.
    missing_since: Option<Instant>,
    deadline: Option<Instant>,
}

impl TranscriptReader {
    /// Makes a reader for a transcript whose path is known.
    pub fn at(path: PathBuf) -> Self {
        Self { path, ..Self::default() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Works out where the transcript is, if it is not where it was.
    pub fn locate(&mut self, now: Instant, projects: &Path, session: &ClaudeSession) {
        self.deadline = None;
        if self.path.is_file() {
            self.missing_since = None;
            return;
        }
        self.tail = None;
        self.path = expected_path(projects, session.session_file());
        if !session.awaits_ending() {
            return;
        }
        // A search reads every project's folder, so a new transcript first gets time to appear.
        let due = *self.missing_since.get_or_insert(now) + CREATION_DELAY;
        if session.is_busy() && now < due {
            self.deadline = Some(due);
        } else if let Some(found) = search(projects, &self.path) {
            self.path = found;
        }
    }

    /// When to call [`Self::locate`] again if nothing changes.
    pub fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    /// Passes any new lines to the session, and to `also`.
    pub fn feed(&mut self, session: &mut ClaudeSession, mut also: impl FnMut(&Value)) {
        let Ok(metadata) = self.path.metadata() else { return };
        self.deadline = None;
        let is_first_read = self.tail.is_none();
        let recent =
            || JsonlTail::at_line_of(&self.path, metadata.len().saturating_sub(RECENT_BYTES));
        let each = |line| {
            session.handle_line(&line);
            also(&line);
        };
        if let Err(error) = self.tail.get_or_insert_with(recent).read(each) {
            tracing::debug!("cannot read {}: {error}", self.path.display());
        }
        if is_first_read {
            session.handle_end_of_history();
        }
    }
}

/// Claude Code names a project's folder after its path, with dashes for all but letters and digits.
fn expected_path(projects: &Path, session_file: &SessionFile) -> PathBuf {
    let folder = session_file.folder.as_deref().map(Path::to_string_lossy).unwrap_or_default();
    let name = folder.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    projects.join(name).join(format!("{}.jsonl", session_file.session_id))
}

/// Looks for the transcript in every project's folder. It can be in an unexpected one, because long
/// names are shortened and a session can be resumed from another folder.
fn search(projects: &Path, expected: &Path) -> Option<PathBuf> {
    let name = expected.file_name()?;
    let anywhere = fs::read_dir(projects).ok()?.flatten().map(|folder| folder.path().join(name));
    std::iter::once(expected.to_owned()).chain(anywhere).find(|path| path.is_file())
}
