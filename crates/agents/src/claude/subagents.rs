//! The open calls of a session's sub-agents. Their transcripts are read only while the session waits.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::call::ToolCall;
use super::open_calls::OpenCalls;
use crate::clock::TIME_GRAIN;
use crate::jsonl::{JsonlTail, RECENT_BYTES, TailProgress};

const FOLDER: &str = "subagents";
/// Only this many of the latest transcripts are read.
const MAX_SUBAGENTS: usize = 64;

/// Reads the transcripts in `<session id>/subagents/`. It keeps no file open.
#[derive(Debug, Default)]
pub struct SubagentReader {
    transcripts: HashMap<PathBuf, SubagentTranscript>,
}

/// How far one sub-agent's transcript has been read, and what is open there.
#[derive(Debug)]
struct SubagentTranscript {
    tail: JsonlTail,
    length: u64,
    calls: OpenCalls,
}

/// The folder for the sub-agents of the session that has this transcript.
pub fn folder_of(transcript: &Path) -> PathBuf {
    transcript.with_extension("").join(FOLDER)
}

/// The id of the session, if this is its sub-agents' folder or a file in that.
pub fn session_of(path: &Path) -> Option<&str> {
    let folder = path.ancestors().take(2).find(|folder| folder.ends_with(FOLDER))?;
    folder.parent()?.file_name()?.to_str()
}

impl SubagentReader {
    /// The calls that may be waiting for the user. A sub-agent that last wrote before
    /// `process_start` died with an earlier process.
    pub fn contenders(
        &mut self,
        folder: &Path,
        process_start: Option<SystemTime>,
    ) -> Vec<ToolCall> {
        let listed = crate::folder::entries(folder);
        let transcripts = listed.filter(|path| path.extension().is_some_and(|it| it == "jsonl"));
        let living = transcripts.filter_map(|path| {
            let metadata = path.metadata().ok()?;
            let written = metadata.modified().ok()?;
            let is_living = process_start.is_none_or(|start| written + TIME_GRAIN >= start);
            is_living.then_some((Reverse(written), path, metadata.len()))
        });
        let mut files: Vec<_> = living.collect();
        files.sort();
        let mut former = std::mem::take(&mut self.transcripts);
        for (_, path, length) in files.into_iter().take(MAX_SUBAGENTS) {
            let read = SubagentTranscript::read(former.remove(&path), &path, length);
            self.transcripts.extend(read.map(|transcript| (path, transcript)));
        }
        self.transcripts.values().flat_map(|it| it.calls.contenders()).cloned().collect()
    }
}

impl SubagentTranscript {
    /// Carries on from `former`, or reads the end of the file if that is less work.
    fn read(former: Option<Self>, path: &Path, length: u64) -> Option<Self> {
        let start = length.saturating_sub(RECENT_BYTES);
        let Self { mut tail, mut calls, .. } = match former {
            Some(former) if former.length == length => return Some(former),
            Some(former) if (start..length).contains(&former.length) => former,
            _ => {
                Self { tail: JsonlTail::at_line_of(path, start), length, calls: Default::default() }
            }
        };
        let progress = tail.read(|line| calls.handle_line(&line)).ok()?;
        (progress == TailProgress::Continued).then_some(Self { tail, length, calls })
    }
}
