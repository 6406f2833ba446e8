//! Working the cards by keyboard.
//!
//! No letter grants anything, since the user may be typing. Allow takes two steps of the focus, and Enter.

use std::time::{Duration, Instant};

use super::Behavior;
use super::card_stack::PressedButton;
use super::timers::Timer;
use crate::activity::card::{Button, ButtonAction, CardContent};
use crate::model::hotkey::Key;

/// The keyboard is given back after this long without a key.
const KEYS_KEPT_FOR: Duration = Duration::from_secs(45);
/// After a stray key, `deskimp card` is refused for this long.
const REFUSED_FOR: Duration = Duration::from_secs(30);
const NOTCHES_A_PAGE: f32 = 4.0;

/// What gave a card the keyboard.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KeyOpener {
    Hotkey,
    /// Any program could have sent it, while the user types in a shell or an editor.
    Request {
        has_tabbed: bool,
    },
}

impl KeyOpener {
    /// Takes a step of the focus. After a request, only Left after Tab leads to Allow, which is no
    /// usual thing to type.
    fn may_reach_allow(&mut self, key: Key) -> bool {
        let Self::Request { has_tabbed } = self else { return true };
        *has_tabbed |= key == Key::Tab;
        *has_tabbed && key == Key::Left
    }
}

impl Behavior {
    /// Opens the leading card for keys, or the next one if a card has them already.
    pub fn open_for_keys(&mut self, now: Instant, opener: KeyOpener) {
        self.key_opener = opener;
        let current = self.cards.keyed_card().and_then(|card| card.id.clone());
        self.cards.expand();
        self.refresh(now);
        let has_card = |id| self.layout().cards.iter().any(|(_, card)| card.thread() == Some(id));
        let ids: Vec<_> =
            self.activities.ranked().iter().map(|it| &it.id).filter(|id| has_card(id)).collect();
        let next = ids.iter().position(|&id| Some(id) == current.as_ref()).map_or(0, |it| it + 1);
        match ids.get(next).or(ids.first()) {
            Some(&id) => self.cards.give_keys_to(id.clone()),
            None => self.cards.contract(),
        }
        self.keep_keys(now);
    }

    /// Fails, saying why, if a program may not open a card now. The hotkey always may.
    pub fn check_request_for_keys(&self, now: Instant) -> Result<(), String> {
        let left = self.last_stray_key.map(|then| (then + REFUSED_FOR).duration_since(now));
        if let Some(left) = left.filter(|left| !left.is_zero()) {
            let seconds = left.as_millis().div_ceil(1000);
            return Err(format!("the last card interrupted your typing; try again in {seconds} s"));
        }
        match self.wants_keys() && self.cards.has_focused_a_button() {
            true => Err("a card's button has the focus; press Esc first".into()),
            false => Ok(()),
        }
    }

    /// Whether the desktop should send us the keyboard.
    pub fn wants_keys(&self) -> bool {
        self.cards.keyed_card().is_some()
    }

    pub fn give_keys_back(&mut self, now: Instant) {
        self.cards.finish_with_keys();
        self.refresh(now);
    }

    /// Gives the keyboard back to someone who is typing, and may not know that a card has it.
    pub fn handle_stray_key(&mut self, now: Instant) {
        if self.wants_keys() {
            self.last_stray_key = Some(now);
            self.give_keys_back(now);
        }
    }

    pub fn handle_key(&mut self, now: Instant, key: Key) {
        let Some(card) = self.cards.keyed_card().cloned() else { return };
        let focused = card.buttons.iter().find(|button| button.is_focused).map(|it| it.action);
        match key {
            Key::Tab | Key::Right | Key::Left => {
                let may_grant = self.key_opener.may_reach_allow(key);
                let step = if key == Key::Left { -1 } else { 1 };
                self.cards.focus_button(neighbour(&card, step, may_grant))
            }
            Key::Up => self.cards.turn_wheel(now, 1.0),
            Key::Down => self.cards.turn_wheel(now, -1.0),
            Key::PageUp => self.cards.turn_wheel(now, NOTCHES_A_PAGE),
            Key::PageDown => self.cards.turn_wheel(now, -NOTCHES_A_PAGE),
            Key::Enter if !self.cards.has_focused_a_button() => {
                let activity = card.id.and_then(|id| self.activities.get(&id)).cloned();
                self.cards.finish_with_keys();
                activity.into_iter().for_each(|activity| self.visit(now, activity));
            }
            Key::Enter => self.press_key_button(card, focused),
            Key::Escape => self.cards.finish_with_keys(),
            _ => match card.buttons.iter().find(|it| shortcut(it.action) == Some(key)) {
                Some(&Button { action, .. }) => self.press_key_button(card, Some(action)),
                None => return self.handle_stray_key(now),
            },
        }
        self.keep_keys(now);
    }

    fn press_key_button(&mut self, card: CardContent, action: Option<ButtonAction>) {
        let button = card.buttons.iter().find(|button| Some(button.action) == action);
        if let Some(pressed) = button.and_then(|button| PressedButton::of(&card, button)) {
            self.press_button(pressed);
        }
    }

    fn keep_keys(&mut self, now: Instant) {
        self.timers.set(Timer::Keys, Some(now + KEYS_KEPT_FOR));
        self.refresh(now);
    }
}

/// The key that presses a button at once.
pub fn shortcut(action: ButtonAction) -> Option<Key> {
    let character = match action {
        ButtonAction::Deny => 'd',
        ButtonAction::Reply => 'r',
        ButtonAction::Option(index @ 0..9) => char::from(b'1' + index as u8),
        _ => return None,
    };
    Some(Key::Character(character))
}

/// The next button in this direction. The first step never lands on one that grants.
fn neighbour(card: &CardContent, step: isize, may_grant: bool) -> Option<ButtonAction> {
    let Some(index) = card.buttons.iter().position(|button| button.is_focused) else {
        return card.buttons.iter().map(|button| button.action).find(|action| !action.grants());
    };
    let count = card.buttons.len() as isize;
    let after = |steps: isize| {
        card.buttons[(index as isize + steps * step).rem_euclid(count) as usize].action
    };
    (1..=count).map(after).find(|action| may_grant || !action.grants())
}
