//! The rows below a card's title. Lengths are logical pixels.

/// One line of a card.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CardRow {
    /// Prose. It starts `depth` indents in, and `mark` stands in the last of them.
    Text {
        text: String,
        tone: Tone,
        depth: u8,
        mark: Option<String>,
    },
    /// Monospace. Neighbouring ones share a box, which reaches into the gaps around them.
    Code {
        text: String,
        tone: Tone,
        continues: bool,
    },
    /// What is done, and to what. A path keeps its end if it is too long.
    Action {
        verb: String,
        target: String,
        tone: Tone,
        is_path: bool,
        added: u32,
        removed: u32,
    },
    Meter {
        label: String,
        percent: Option<u8>,
        note: String,
    },
    /// How much of a to-do list is done, and the item in progress.
    Progress {
        done: u32,
        total: u32,
        text: String,
    },
    Hint(Hint),
    Gap,
    /// A hairline.
    Rule,
}

/// How much a text stands out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    /// A word from us, not from the agent.
    Notice,
    /// Lines of a diff.
    Added,
    Removed,
}

/// One row of a tip: a topic, and what to do about it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hint {
    pub topic: &'static str,
    pub how: String,
}

impl CardRow {
    /// From the side of a command's box to its text.
    pub const CODE_PADDING: i32 = 8;
    /// Room for a list's mark, and for the mark of a wrapped line of a command.
    pub const INDENT: i32 = 18;

    pub fn text(text: impl Into<String>, tone: Tone) -> Self {
        Self::Text { text: text.into(), tone, depth: 0, mark: None }
    }

    pub fn hint(topic: &'static str, how: impl Into<String>) -> Self {
        Self::Hint(Hint { topic, how: how.into() })
    }

    pub fn height(&self) -> i32 {
        match self {
            Self::Gap => 6,
            Self::Rule => 11,
            Self::Code { .. } => 17,
            _ => 18,
        }
    }

    /// Shows that rows after this one are left out.
    pub(super) fn trail_off(&mut self) {
        match self {
            Self::Text { text, .. } | Self::Code { text, .. } => text.push_str(" …"),
            _ => *self = Self::text("…", Tone::Faint),
        }
    }

    /// Its words, without marks or figures.
    pub fn words(&self) -> String {
        match self {
            Self::Text { text, .. } | Self::Code { text, .. } | Self::Progress { text, .. } => {
                text.clone()
            }
            Self::Action { verb, target, .. } => format!("{verb} {target}"),
            Self::Meter { label, note, .. } => format!("{label} {note}"),
            Self::Hint(Hint { topic, how }) => format!("{topic} {how}"),
            Self::Gap | Self::Rule => String::new(),
        }
    }
}

pub fn height_of(rows: &[CardRow]) -> i32 {
    rows.iter().map(CardRow::height).sum()
}
