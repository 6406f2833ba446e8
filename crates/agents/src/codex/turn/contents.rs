//! What a turn has held, which decides what its end means.

use crate::codex::line::{TurnOutcome, TurnTrigger};

/// What the latest turn has held so far.
#[derive(Debug, Default)]
pub struct TurnContents {
    pub trigger: TurnTrigger,
    pub has_model_work: bool,
    pub has_errand: bool,
    pub plan: Option<String>,
    pub findings: Option<String>,
    /// The previous turn's outcome, if the user cannot have read it. An errand ends with it again.
    pub unread: Option<TurnOutcome>,
}

impl TurnContents {
    /// The outcome to show, given the one that the rollout records.
    pub fn outcome(self, recorded: TurnOutcome) -> TurnOutcome {
        match (recorded, self.plan) {
            (TurnOutcome::Done(_), Some(plan)) => TurnOutcome::Proposed(plan),
            (TurnOutcome::Done(None), _) if self.has_errand && !self.has_model_work => {
                self.unread.unwrap_or_default()
            }
            (TurnOutcome::Done(None), _) => TurnOutcome::Done(self.findings),
            (other, _) => other,
        }
    }
}
