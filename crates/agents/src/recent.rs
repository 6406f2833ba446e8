//! Finds the project folders that agents recently worked in, by reading a bounded number of their
//! logs.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use deskimp_os::paths::Paths;
use serde_json::Value;

use super::codex;
use super::jsonl::JsonlTail;

/// How many logs of each agent are opened.
const MAX_LOGS: usize = 300;
/// How many entries of a folder are looked at.
const MAX_ENTRIES: usize = 5000;
/// How many bytes of a log are searched for its folder. Each is tried in turn.
const REACHES: [u64; 3] = [32 << 10, 128 << 10, 1 << 20];

/// Finds the folder in a line of a log, if it is there.
type FolderReader = fn(&Value) -> Option<PathBuf>;

/// The project folders that still exist, each with the time of its last use, newest first.
pub fn folders(paths: &Paths) -> impl Iterator<Item = (SystemTime, PathBuf)> + use<> {
    let rollouts = codex::rollouts(&paths.codex_home).take(MAX_ENTRIES);
    let projects = entries(&paths.claude_home.join("projects"));
    let transcripts = newest(projects, MAX_LOGS).into_iter().flat_map(|(_, project)| {
        newest(entries(&project).filter(|path| path.extension() == Some("jsonl".as_ref())), 2)
    });
    let mut logs: Vec<_> = (newest(rollouts, MAX_LOGS).into_iter())
        .map(|(written, log)| (written, log, codex::project_in as FolderReader))
        .chain(transcripts.map(|(written, log)| (written, log, claude_project_in as FolderReader)))
        .collect();
    logs.sort_by_key(|(written, ..)| Reverse(*written));
    let mut seen = HashSet::new();
    logs.into_iter()
        .filter_map(|(written, log, reader)| Some((written, first_in(&log, reader)?)))
        .filter(move |(_, folder)| folder.is_absolute() && seen.insert(folder.clone()))
        .filter(|(_, folder)| folder.is_dir())
}

fn claude_project_in(line: &Value) -> Option<PathBuf> {
    line["cwd"].as_str().map(PathBuf::from)
}

/// The first project folder that a log names.
fn first_in(log: &Path, reader: FolderReader) -> Option<PathBuf> {
    let (mut tail, mut found) = (JsonlTail::at(log, 0), None);
    for reach in REACHES {
        tail.read_up_to(reach, |line| found = found.take().or_else(|| reader(&line))).ok()?;
        if found.is_some() {
            break;
        }
    }
    found
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    crate::folder::entries(folder).take(MAX_ENTRIES)
}

/// The `count` most recently modified paths, newest first.
fn newest(paths: impl Iterator<Item = PathBuf>, count: usize) -> Vec<(SystemTime, PathBuf)> {
    let mut dated: Vec<_> =
        paths.filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path))).collect();
    dated.sort_by(|a, b| b.cmp(a));
    dated.truncate(count);
    dated
}
