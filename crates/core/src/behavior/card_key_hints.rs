//! The row that says which keys work, on the card that has the keyboard.

use super::card_keys::shortcut;
use crate::activity::card::{ButtonAction, CardContent, CardRow, Tone};

const ESCAPE: &str = "Esc back";

/// Ends the card's footer with a row for the hints.
pub fn make_room(card: &mut CardContent) {
    let divider = if card.footer.is_empty() { CardRow::Rule } else { CardRow::Gap };
    card.footer.extend([divider, CardRow::text(ESCAPE, Tone::Faint)]);
}

/// Fills that row. This comes after arming, so that a step of the focus is no change to the card.
pub fn write(card: &mut CardContent) {
    let actions = || card.buttons.iter().map(|button| button.action);
    let has = |wanted| actions().any(|action| action == wanted);
    let options =
        actions().filter(|&it| matches!(it, ButtonAction::Option(_)) && shortcut(it).is_some());
    let options = options.count();
    let digits = if options == 1 { "1 choose".into() } else { format!("1–{options} choose") };
    let has_focus = card.buttons.iter().any(|button| button.is_focused);
    let hints = [
        (card.scroll.is_some(), "↑↓ scroll"),
        (options > 0, &*digits),
        (has(ButtonAction::Deny), "D deny"),
        (has(ButtonAction::Reply), "R reply"),
        (!card.buttons.is_empty(), "Tab buttons"),
        (true, if has_focus { "Enter press" } else { "Enter go" }),
        (true, ESCAPE),
    ];
    let hints: Vec<_> = hints.iter().filter(|(works, _)| *works).map(|&(_, hint)| hint).collect();
    if let Some(row) = card.footer.last_mut() {
        *row = CardRow::text(hints.join(" · "), Tone::Faint);
    }
}
