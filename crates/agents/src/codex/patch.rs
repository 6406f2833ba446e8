//! The files that a patch in Codex's own format changes.

use deskimp_core::activity::{ChangeKind, FileChange};

use crate::jsonl::is_cut;

/// The last path of a patch that reached us cut. It stands for any files in the lost part.
pub const UNKNOWN_FILES: &str = "…";

/// The files of a patch. Returns `None` for any other text.
pub fn files(patch: &str) -> Option<Vec<FileChange>> {
    let patch = patch.trim_start().strip_prefix("*** Begin Patch")?;
    let mut files: Vec<FileChange> = Vec::new();
    // Lines are counted only for a file whose part of the patch is whole.
    let (mut is_counting, mut has_gap) = (false, false);
    let has_end = patch.trim_end().ends_with("*** End Patch");
    for line in patch.lines() {
        if is_cut(line) {
            forget_counts(files.last_mut().filter(|_| is_counting));
            (is_counting, has_gap) = (false, true);
        } else if let Some((kind, path)) = header(line) {
            files.push(FileChange { path: path.into(), kind, ..FileChange::default() });
            is_counting = true;
        } else if let Some(file) = files.last_mut().filter(|_| is_counting) {
            file.added += u32::from(line.starts_with('+'));
            file.removed += u32::from(line.starts_with('-'));
            if let Some(path) = line.strip_prefix("*** Move to: ") {
                file.kind = ChangeKind::Delete;
                let (path, kind) = (path.trim().into(), ChangeKind::Write);
                files.push(FileChange { path, kind, ..FileChange::default() });
            }
        }
    }
    forget_counts(files.last_mut().filter(|_| is_counting && !has_end));
    if has_gap || !has_end {
        files.push(FileChange { path: UNKNOWN_FILES.into(), ..FileChange::default() });
    }
    (!files.is_empty()).then_some(files)
}

fn forget_counts(file: Option<&mut FileChange>) {
    if let Some(file) = file {
        (file.added, file.removed) = (0, 0);
    }
}

/// Reads a line such as `*** Add File: notes.txt`.
fn header(line: &str) -> Option<(ChangeKind, &str)> {
    let (verb, path) = line.strip_prefix("*** ")?.split_once(" File: ")?;
    let kind = match verb {
        "Add" => ChangeKind::Create,
        "Delete" => ChangeKind::Delete,
        _ => ChangeKind::Edit,
    };
    Some((kind, path.trim()))
}

/// The patch in a shell command that does nothing but apply it.
pub fn in_command(command: &str) -> Option<&str> {
    let patch = command.strip_prefix("apply_patch <<'EOF'\n")?.trim_end().strip_suffix("\nEOF")?;
    // An earlier `EOF` would end the patch, and the shell would run what follows it.
    (!is_cut(patch) && patch.lines().all(|line| line != "EOF")).then_some(patch)
}
