//! Reading a session's transcript as it grows, and those of its sub-agents while one of them asks.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use super::hook::{GeminiHook, HookEvent, TranscriptPosition};
use super::session::GeminiSession;
use crate::jsonl::{JsonlTail, RECENT_BYTES};

const MAX_SUBAGENTS: usize = 16;

/// The reading positions in one session's files. It keeps none of them open.
#[derive(Debug, Default)]
pub struct TranscriptFiles {
    own: Option<(PathBuf, JsonlTail)>,
    subagents: Vec<(PathBuf, JsonlTail)>,
}

impl TranscriptFiles {
    /// Gives the session the lines that were written before this hook ran and that still matter.
    pub fn read_up_to(&mut self, hook: &GeminiHook, session: &mut GeminiSession) {
        let Some(TranscriptPosition { path, length }) = &hook.transcript else { return };
        let past = if matches!(hook.event, HookEvent::TurnBegan { .. }) { 0 } else { RECENT_BYTES };
        self.own.take_if(|(known, _)| past == 0 || known != path);
        let start = || (path.clone(), JsonlTail::at(path, length.saturating_sub(past)));
        let (_, tail) = self.own.get_or_insert_with(start);
        if let Err(error) = tail.read_up_to(*length, |line| session.handle_line(&line)) {
            tracing::debug!("cannot read {}: {error}", path.display());
        }
    }

    /// Gives the session all new lines.
    pub fn read(&mut self, id: &str, session: &mut GeminiSession) {
        let Some((path, tail)) = &mut self.own else { return };
        if let Err(error) = tail.read(|line| session.handle_line(&line)) {
            tracing::debug!("cannot read {}: {error}", path.display());
        }
        if session.asks().is_empty() || !session.is_running_subagent() {
            return self.subagents.clear();
        }
        // Sub-agents write in a folder that is named after the session.
        let folder = path.with_file_name(id.rsplit([':', '/', '\\']).next().unwrap_or_default());
        for (path, length) in newest_files(&folder) {
            if self.subagents.iter().all(|(known, _)| *known != path) {
                self.subagents.push((path.clone(), JsonlTail::at(&path, length)));
            }
        }
        self.subagents
            .retain_mut(|(_, tail)| tail.read(|line| session.handle_subagent_line(&line)).is_ok());
    }

    /// The files that [`Self::read`] reads.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.own.iter().chain(&self.subagents).map(|(path, _)| path)
    }
}

/// The files in a folder that changed last, with their lengths.
fn newest_files(folder: &Path) -> impl Iterator<Item = (PathBuf, u64)> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> =
        entries.filter_map(|it| Some((it.path(), it.metadata().ok()?))).collect();
    files.sort_by_key(|(_, metadata)| Reverse(metadata.modified().ok()));
    files.into_iter().take(MAX_SUBAGENTS).map(|(path, metadata)| (path, metadata.len()))
}
