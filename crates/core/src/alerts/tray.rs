//! What the tray's icon and tooltip show.

use super::headline;
use crate::activity::{ActivityList, State, list_counts};
use crate::model::text::shortened;

const STATES: [State; 5] =
    [State::Waiting, State::Failed, State::Review, State::Working, State::Unreachable];
const LONGEST_TITLE: usize = 48;

/// The state of all threads, as the tray shows it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TrayStatus {
    /// The most important state, whose mark the icon gets.
    pub state: State,
    pub is_quiet: bool,
    /// How many threads are in each of [`STATES`].
    counts: [usize; 5],
    /// A line of plain text on the most important thread that waits or has finished.
    pub detail: Option<String>,
}

impl TrayStatus {
    pub fn of(activities: &ActivityList, is_private: bool, is_quiet: bool) -> Self {
        let count = |state: State| match state.is_finished() {
            true => activities.in_state(state).filter(|it| !it.is_seen()).count(),
            false => activities.in_state(state).len(),
        };
        let first = activities.ranked().iter().find(|it| !it.is_seen());
        let detail = first.filter(|it| it.state > State::Working).map(|it| {
            match it.title.as_ref().or(it.project.as_ref()).filter(|_| !is_private) {
                Some(title) => format!("{}: {}", headline(it), shortened(title, LONGEST_TITLE)),
                None => headline(it),
            }
        });
        let state = first.map_or(State::Idle, |it| it.state);
        Self { state, is_quiet, counts: STATES.map(count), detail }
    }

    /// The tooltip's first line, such as "deskimp: 1 waiting, 2 working". All of it is our own text.
    pub fn summary(&self) -> String {
        let name = if self.is_quiet { "deskimp (quiet)" } else { "deskimp" };
        match self.state {
            State::Idle => name.into(),
            _ => format!("{name}: {}", list_counts(STATES.into_iter().zip(self.counts))),
        }
    }
}
