//! The table of what people read for each state. [`State::name`] is what programs read.

use super::{State, is_question};

/// One state's word, in the forms that text needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct StateWords {
    /// Within a line, as in "2 done".
    pub word: &'static str,
    /// On its own, as on a card.
    pub label: &'static str,
    /// After an agent's name, as in "Codex is done".
    pub phrase: &'static str,
}

impl StateWords {
    /// For a turn that has ended on a question, which is not called done.
    pub const ASKS: Self = Self { word: "asks", label: "Asks", phrase: "asks a question" };

    /// The words for one thread, which has this message.
    pub fn of(state: State, message: Option<&str>) -> Self {
        let asks = state == State::Review && message.is_some_and(is_question);
        if asks { Self::ASKS } else { state.words() }
    }
}

impl State {
    pub const fn words(self) -> StateWords {
        let (word, label, phrase) = match self {
            Self::Idle => ("idle", "Idle", "is idle"),
            Self::Unreachable => ("unreachable", "Unreachable", "is unreachable"),
            Self::Working => ("working", "Working", "is working"),
            Self::Review => ("done", "Done", "is done"),
            Self::Failed => ("failed", "Failed", "failed"),
            Self::Waiting => ("waiting", "Waiting", "is waiting"),
        };
        StateWords { word, label, phrase }
    }

    /// Whether a person who typed `text` means this state, by its name or by its word.
    pub fn is_called(self, text: &str) -> bool {
        [self.name(), self.words().word].iter().any(|it| it.eq_ignore_ascii_case(text))
    }
}

/// Lists the counts that are not zero, as in "1 waiting, 2 done".
pub fn list_counts(counts: impl IntoIterator<Item = (State, usize)>) -> String {
    let counts = counts.into_iter().filter(|&(_, count)| count > 0);
    let parts = counts.map(|(state, count)| format!("{count} {}", state.words().word));
    parts.collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_has_the_same_word() {
        let states = State::ALL.into_iter().chain([State::Unreachable]);
        for StateWords { word, label, phrase } in states.map(State::words).chain([StateWords::ASKS])
        {
            assert_eq!(label.to_lowercase(), word);
            assert!(phrase.contains(word), "{phrase}");
        }
    }

    #[test]
    fn only_a_turn_that_is_over_can_ask() {
        let word = |state, message| StateWords::of(state, Some(message)).word;
        assert_eq!(word(State::Review, "Shall I push?"), "asks");
        assert_eq!(word(State::Review, "Pushed."), "done");
        assert_eq!(word(State::Waiting, "Shall I push?"), "waiting");
    }
}
