//! Finding the runs of `claude -p` that came and went while the watcher was stopped.
//!
//! Their session files are gone by then, so they are found by their transcripts.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::session_file::{self, SessionFile};
use crate::jsonl::{JsonlTail, RECENT_BYTES};

/// The headless sessions whose transcripts have grown since `time`, each with its transcript.
pub fn runs_since(projects: &Path, time: SystemTime) -> Vec<(SessionFile, PathBuf)> {
    let list = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let files = list(projects).flat_map(|project| list(&project.path()));
    let grown = files.filter_map(|file| {
        let metadata = file.metadata().ok()?;
        (metadata.modified().ok()? >= time).then(|| (file.path(), metadata.len()))
    });
    let runs = grown.filter_map(|(path, length)| Some((describe(&path, length)?, path)));
    runs.filter(|(session_file, _)| session_file.is_headless).collect()
}

/// Rebuilds a session file from the end of its transcript.
fn describe(transcript: &Path, length: u64) -> Option<SessionFile> {
    let session_id = transcript.file_name()?.to_str()?.strip_suffix(".jsonl")?.to_owned();
    let mut described = SessionFile { session_id, ..SessionFile::default() };
    let mut tail = JsonlTail::at_line_of(transcript, length.saturating_sub(RECENT_BYTES));
    let read = tail.read(|line| {
        if line["entrypoint"].is_string() {
            described.is_headless = session_file::is_headless(&line);
            described.folder = line["cwd"].as_str().map(PathBuf::from);
        }
    });
    read.ok().map(|_| described)
}
