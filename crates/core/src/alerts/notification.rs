//! What a notification says.

use super::{NEWS, headline};
use crate::activity::{Activity, State, ThreadId, list_counts};

/// The one system notification that the pet may have. Its text is plain, never markup.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Notification {
    /// The most important of its threads, where a click leads.
    pub thread: ThreadId,
    pub state: State,
    pub summary: String,
    pub body: String,
}

impl Notification {
    /// Describes the most important of these activities, and counts the rest.
    pub(super) fn of(activities: &[&Activity], has_text: bool) -> Option<Self> {
        let first = activities.iter().max_by_key(|it| (it.state, it.serial))?;
        let mut lines = Vec::new();
        if has_text {
            let names = [&first.title, &first.project].into_iter().flatten().cloned();
            lines.extend(names.reduce(|title, project| format!("{title} · {project}")));
            lines.extend(first.message.clone());
        }
        if activities.len() > 1 {
            let others = activities.iter().filter(|it| it.serial != first.serial);
            let count = |state| (state, others.clone().filter(|it| it.state == state).count());
            lines.push(format!("Also {}", list_counts(NEWS.map(count))));
        }
        let body = if lines.is_empty() { "Click to go there".into() } else { lines.join("\n") };
        Some(Self { thread: first.id.clone(), state: first.state, summary: headline(first), body })
    }
}

/// Makes text safe to put between XML or HTML tags.
pub fn escape_markup(text: &str) -> String {
    // XML can't hold these two characters at all.
    let text = text.replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
