//! Joins a review to last words that arrive by themselves, just before or after it.

use std::collections::HashMap;
use std::time::Instant;

use super::Core;
use crate::activity::{Details, State, Subject, ThreadId, sanitize};

/// The last words and the whole answers of the activities that are still working, by id.
#[derive(Default)]
pub struct EarlyLastWords(HashMap<String, (String, Option<Subject>)>);

impl EarlyLastWords {
    /// Call this at each report. The words are forgotten, and returned if it is of a review.
    pub fn take(&mut self, id: &str, state: State) -> Option<(String, Option<Subject>)> {
        self.0.remove(id).filter(|_| state == State::Review)
    }
}

impl Core {
    /// This never changes an activity's state, or brings back one that has been cleared.
    pub(super) fn handle_last_words(
        &mut self,
        now: Instant,
        id: String,
        message: &str,
        subject: Option<Subject>,
    ) {
        let activities = self.pets.activities();
        let Some(activity) = activities.get(&ThreadId::local(&id)) else { return };
        let Some(message) = sanitize(message) else { return };
        match activity.state {
            State::Working => {
                let EarlyLastWords(early) = &mut self.early_last_words;
                early.retain(|id, _| activities.get(&ThreadId::local(id)).is_some());
                early.insert(id, (message, subject));
            }
            State::Review => {
                let details = Details { subject, ..(*activity.details).clone() };
                let id = ThreadId::local(id);
                self.pets
                    .change_holder(now, &id, |pet| pet.describe(now, &id, Some(&message), details));
            }
            _ => {}
        }
    }
}
