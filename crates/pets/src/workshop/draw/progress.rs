//! What a drawing tells its user: each picture's status, the cost, and what has happened.

use std::path::PathBuf;

use super::artist::Failure;
use super::plan::Subject;

/// Where one picture stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Missing,
    Queued,
    Drawing,
    /// It is being drawn again, since the last attempt had faults.
    Redrawing,
    /// It is the character, and the user has not accepted it yet.
    Unapproved,
    Done,
}

/// How many pictures something will spend.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Cost {
    /// If each is good the first time.
    pub least: usize,
    /// If each strip is redrawn as often as it may be.
    pub most: usize,
}

/// Something that happened, to tell the user.
#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    /// The picture is in the folder. It has these faults if no attempt was without any.
    Kept(Subject, Vec<String>),
    /// The strip had these faults, and will be drawn again.
    Rejected(Subject, Vec<String>),
    /// No new picture came of it, for these reasons. The others go on.
    GaveUp(Subject, Vec<String>),
    Retrying(String),
}

/// Why nothing is being drawn.
#[derive(Debug, Clone, PartialEq)]
pub enum Pause {
    /// The character in this file must be approved or redrawn.
    Approval(PathBuf),
    Halted(Failure),
    /// Every picture that was wanted is kept or given up.
    Done,
}
