//! The Create page's wording.

use deskimp_core::activity::State;
use deskimp_pets::pet::row::Row;
use deskimp_pets::workshop::draw::{Cost, Subject};
use deskimp_pets::workshop::hatch::{Strip, prompts};

use crate::picker::layout;

pub const IDEAS: [&str; 8] = [
    "A sleepy otter in a scarf, soft watercolour",
    "A brave dumpling with a chopstick for a sword, bold cartoon lines",
    "A tiny wizard frog in a starry hat, pixel art",
    "A round owl with huge spectacles and a mug of tea, felt toy",
    "A shy ghost in red wellington boots, chalk drawing",
    "A baby dragon with a hoard of floppy disks, glossy sticker",
    "A cheerful toaster on short legs, 1930s cartoon",
    "A capybara with an orange on its head, clay figure",
];

/// The words after which a description no longer says what the pet is.
const LINKING_WORDS: [&str; 14] = [
    "and", "as", "at", "from", "holding", "in", "like", "made", "of", "on", "that", "wearing",
    "who", "with",
];

/// A name for the pet that a description tells of, such as "Otter".
pub fn name_for(description: &str) -> String {
    let clause = description.split([',', '.', ';', ':', '(']).next().unwrap_or_default();
    let is_link = |word: &&str| LINKING_WORDS.iter().any(|link| word.eq_ignore_ascii_case(link));
    let noun = clause.split_whitespace().take_while(|word| !is_link(word)).last();
    let noun = noun.map(|noun| noun.trim_matches(|it: char| !it.is_alphanumeric()));
    layout::capitalised(
        noun.filter(|it| (1..=20).contains(&it.chars().count())).unwrap_or("my pet"),
    )
}

pub fn title(subject: Subject) -> &'static str {
    match subject {
        Subject::Character => "Character",
        Subject::Strip(strip) => about(strip).0,
    }
}

/// When the pet plays this strip.
pub fn purpose(strip: Strip) -> &'static str {
    about(strip).1
}

fn about(strip: Strip) -> (&'static str, &'static str) {
    match strip {
        Strip::Row(Row::Idle) => (State::Idle.words().label, "While nothing happens"),
        Strip::Row(Row::RunningRight) => ("Run right", "While you drag it right"),
        Strip::Row(Row::RunningLeft) => ("Run left", "While you drag it left"),
        Strip::Row(Row::Waving) => ("Waving", "To say hello"),
        Strip::Row(Row::Jumping) => ("Jumping", "For joy"),
        Strip::Row(Row::Failed) => (State::Failed.words().label, "When an agent fails"),
        Strip::Row(Row::Waiting) => (State::Waiting.words().label, "When an agent waits for you"),
        Strip::Row(Row::Working) => (State::Working.words().label, "While an agent works"),
        Strip::Row(Row::Review) => (State::Review.words().label, "When an agent is done"),
        Strip::GazeRight => ("Look right", "To follow the pointer"),
        Strip::GazeLeft => ("Look left", "To follow the pointer"),
    }
}

pub fn progress(done: usize) -> String {
    format!("{done} of {} pictures", Subject::COUNT)
}

pub fn cost(Cost { least, most }: Cost) -> String {
    let pictures = if least == 1 { "picture" } else { "pictures" };
    format!("Spends {least} {pictures} of your Codex plan, or up to {most} if some come out badly.")
}

/// The prompt to give an image chat.
pub fn prompt(subject: Subject, description: &str) -> String {
    match subject {
        Subject::Character => prompts::character(description),
        Subject::Strip(strip) => prompts::strip(description, strip),
    }
}

pub fn after_copying(subject: Subject) -> &'static str {
    match subject {
        Subject::Character => "Copied the prompt. Paste it into an image chat.",
        Subject::Strip(_) => "Copied the prompt. Paste it into the chat that has the character.",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pet_is_named_for_what_it_is() {
        let names = ["Otter", "Dumpling", "Frog", "Owl", "Ghost", "Dragon", "Toaster", "Capybara"];
        assert_eq!(IDEAS.map(name_for), names);
        assert_eq!(["", "in a hat", "???"].map(name_for), ["My pet"; 3]);
    }
}
