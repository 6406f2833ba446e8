//! The dialog for a request to change files.

use std::path::Path;

use deskimp_core::activity::dialog::{Dialog, DialogBody, FileDiff};
use deskimp_core::activity::{ChangeKind, FileChange};
use serde_json::Value;

use super::request::{Request, sets_only};

/// What Codex puts in place of a secret in some items. Such text is not what would be written.
const REDACTION: &str = "[REDACTED_SECRET]";

/// `changes` are those of the request's item. Returns `None` unless all are understood.
pub fn dialog(request: &Request, changes: &Value) -> Option<Dialog> {
    let mut warnings = Vec::new();
    let files = changes.as_array()?.iter().map(|change| file(change, &mut warnings));
    let files = files.collect::<Option<Vec<_>>>()?;
    let scope = if files.len() == 1 { "this file" } else { "these files" };
    Some(Dialog {
        reason: request.reason.clone(),
        warnings,
        for_session: Some(format!("later edits to {scope}")),
        ..Dialog::new(DialogBody::Files(files))
    })
}

fn file(change: &Value, warnings: &mut Vec<String>) -> Option<FileDiff> {
    let (path, text, kind) = (path(&change["path"])?, change["diff"].as_str()?, &change["kind"]);
    let is_known =
        sets_only(change, &["path", "kind", "diff"]) && sets_only(kind, &["type", "move_path"]);
    if !is_known || text.contains(REDACTION) {
        return None;
    }
    // For a new or deleted file, Codex gives its content in place of a diff.
    let marked = |mark| text.split_inclusive('\n').flat_map(|line| [mark, line]).collect();
    let (kind, diff): (_, String) = match (kind["type"].as_str()?, &kind["move_path"]) {
        ("add", Value::Null) if exists(path) => {
            warnings.push(format!("Replaces the existing {path}"));
            (ChangeKind::Write, marked("+"))
        }
        ("add", Value::Null) => (ChangeKind::Create, marked("+")),
        ("delete", Value::Null) => (ChangeKind::Delete, marked("-")),
        ("update", Value::Null) => (ChangeKind::Edit, text.into()),
        ("update", target) => {
            let target = self::path(target)?;
            warnings.push(format!("Moves {path} to {target}"));
            warnings.extend(exists(target).then(|| format!("Replaces the existing {target}")));
            let hunks = text.strip_suffix(&format!("\n\nMoved to: {target}"));
            (ChangeKind::Edit, hunks.unwrap_or(text).into())
        }
        _ => return None,
    };
    let count = |mark| diff.lines().filter(|line| line.starts_with(mark)).count() as u32;
    let change = FileChange { path: path.into(), kind, added: count('+'), removed: count('-') };
    Some(FileDiff { change, diff })
}

/// A path with a line break could pass for two warnings.
fn path(value: &Value) -> Option<&str> {
    value.as_str().filter(|path| !path.is_empty() && !path.contains('\n'))
}

fn exists(path: &str) -> bool {
    Path::new(path).symlink_metadata().is_ok()
}
