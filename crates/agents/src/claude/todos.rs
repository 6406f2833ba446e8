//! Progress through a to-do list, which is a folder of tasks or the input of `TodoWrite`.

use std::borrow::Borrow;
use std::fs;
use std::path::Path;

use deskimp_core::activity::Progress;
use deskimp_os::text_file;
use serde_json::Value;

use crate::card_text::line_of;

/// A longer list shows no progress, rather than a wrong count.
const MAX_TASKS: usize = 500;
const MAX_TASK_BYTES: u64 = 1 << 20;

/// Reads `tasks/<session id>/`, which has a file `<number>.json` for each task.
pub fn read_tasks(folder: &Path) -> Option<Progress> {
    let numbered = fs::read_dir(folder).ok()?.flatten().filter_map(|file| {
        let number: u64 = file.file_name().to_str()?.strip_suffix(".json")?.parse().ok()?;
        Some((number, file.path()))
    });
    let mut files: Vec<_> = numbered.take(MAX_TASKS + 1).collect();
    if files.len() > MAX_TASKS {
        return None;
    }
    files.sort();
    // A file that is being written still counts as a task.
    progress(files.iter().map(|(_, path)| {
        let bytes = text_file::read_bytes(path, MAX_TASK_BYTES).unwrap_or_default();
        serde_json::from_slice::<Value>(&bytes).unwrap_or_default()
    }))
}

/// `None` if the list is empty.
pub fn progress(items: impl Iterator<Item = impl Borrow<Value>>) -> Option<Progress> {
    let mut progress = Progress::default();
    for item in items {
        let item: &Value = item.borrow();
        progress.total += 1;
        progress.done += u32::from(item["status"] == "completed");
        if item["status"] == "in_progress" && progress.current.is_none() {
            let names = ["activeForm", "subject", "content"];
            progress.current = names.iter().find_map(|key| line_of(&item[key]));
        }
    }
    (progress.total > 0).then_some(progress)
}
