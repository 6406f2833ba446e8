//! The details that a hook sends, which must leave its request within the protocol's limit.

use std::path::Path;

use deskimp_core::activity::{Details, Subject};

use crate::checkout::{self, Checkout};

/// The most bytes of JSON for a subject. The longest command or answer fits in any script, and the
/// rest of a request is at most 30 KB.
const MAX_SUBJECT_BYTES: usize = 32 << 10;

/// A message and its details as they are sent. A subject that is too large leaves only its summary.
pub fn fitted(message: Option<String>, details: Details) -> (Option<String>, Details) {
    let mut details = details.bounded();
    let is_too_large = |subject: &mut Subject| {
        serde_json::to_vec(subject).is_ok_and(|json| json.len() > MAX_SUBJECT_BYTES)
    };
    let dropped = details.subject.take_if(is_too_large);
    (message.or_else(|| dropped?.summary()), details)
}

/// These details with the folder that the agent works in, and what is checked out there.
pub fn in_folder(folder: Option<&str>, details: Details) -> Details {
    let Some(folder) = folder else { return details };
    let Checkout { branch, worktree } = checkout::of(Path::new(folder));
    Details { folder: Some(folder.into()), branch, worktree, ..details }
}
