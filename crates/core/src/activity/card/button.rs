//! A card's buttons, and where they go. Lengths are logical pixels.

use super::{BOTTOM_PADDING, PADDING, Typeface, Wrapper};
use crate::model::geometry::{Point, Rect, scaled};

const HEIGHT: i32 = 28;
const GAP: i32 = 6;
/// Beside a label.
const MARGIN: i32 = 10;
/// The square of a button in the header, and its distance from the card's top.
const ICON_SIDE: i32 = 24;
const ICON_TOP: i32 = 28;

/// What a button does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ButtonAction {
    Allow,
    AllowForSession,
    Deny,
    /// An option of the question on show, counted from 0.
    Option(usize),
    /// Sends the options that are ticked.
    Submit,
    /// Opens the prompt, for a reply or for an answer in the user's own words.
    Reply,
    Stop,
    /// Shows a request that `privacy` hides.
    Reveal,
}

impl ButtonAction {
    /// Its name in `status --json`.
    pub fn name(self) -> String {
        match self {
            Self::Allow => "allow".into(),
            Self::AllowForSession => "allow_session".into(),
            Self::Deny => "deny".into(),
            Self::Option(index) => format!("option:{}", index + 1),
            Self::Submit => "submit".into(),
            Self::Reply => "reply".into(),
            Self::Stop => "stop".into(),
            Self::Reveal => "reveal".into(),
        }
    }

    pub fn grants(self) -> bool {
        matches!(self, Self::Allow | Self::AllowForSession)
    }
}

/// One button on a card.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Button {
    pub action: ButtonAction,
    /// Empty for one in the header, which has only a picture.
    pub label: String,
    /// From the card's top right for one in the header, and otherwise from its bottom left.
    place: Rect,
    pub is_ticked: bool,
    pub is_hovered: bool,
    /// Enter would press it.
    pub is_focused: bool,
}

impl Button {
    fn new(action: ButtonAction, label: String, place: Rect) -> Self {
        Self { action, label, place, is_ticked: false, is_hovered: false, is_focused: false }
    }

    /// One that covers both.
    pub(super) fn joined(self, other: Self) -> Self {
        let is_same_row = self.place.y == other.place.y;
        Self { place: if is_same_row { self.place.union(other.place) } else { self.place }, ..self }
    }

    pub(super) fn labelled(self, label: &str) -> Self {
        Self { label: label.into(), ..self }
    }

    pub fn is_in_header(&self) -> bool {
        self.label.is_empty()
    }

    /// Where it is on a card that is at `card`.
    pub fn bounds(&self, card: Rect, scale: f64) -> Rect {
        let corner = match self.is_in_header() {
            true => Point::new(card.right(), card.y),
            false => Point::new(card.x, card.bottom()),
        };
        let Rect { x, y, width, height } = self.place;
        let [x, y, width, height] = [x, y, width, height].map(|length| scaled(length, scale));
        Rect::new(corner.x + x, corner.y + y, width, height)
    }

    /// The room that it needs at the card's bottom, padding aside.
    pub(super) fn reach(&self) -> i32 {
        if self.is_in_header() { 0 } else { GAP - self.place.y - BOTTOM_PADDING }
    }

    /// Buttons at the right of the header, the first furthest right.
    pub fn in_header(actions: impl Iterator<Item = ButtonAction>) -> impl Iterator<Item = Self> {
        (1..).zip(actions).map(|(count, action)| {
            let x = 7 - PADDING - count * (ICON_SIDE + 2);
            Self::new(action, String::new(), Rect::new(x, ICON_TOP, ICON_SIDE, ICON_SIDE))
        })
    }

    /// Buttons at the card's bottom, in as few rows as hold them, each row filling its width.
    pub fn in_rows(
        labels: Vec<(ButtonAction, String)>,
        wrapper: &mut Wrapper,
        card_width: i32,
    ) -> Vec<Self> {
        let room = card_width - 2 * PADDING;
        let mut rows: Vec<Vec<Self>> = Vec::new();
        for (action, label) in labels {
            let width = (wrapper.text_width(&label, Typeface::Bold) + 2 * MARGIN).min(room);
            let button = Self::new(action, label, Rect::new(0, 0, width, HEIGHT));
            match rows.last_mut().filter(|row| taken(row) + GAP + width <= room) {
                Some(row) => row.push(button),
                None => rows.push(vec![button]),
            }
        }
        for (row, from_bottom) in rows.iter_mut().rev().zip(1..) {
            let (mut spare, mut x) = (room - taken(row), PADDING);
            let y = GAP - BOTTOM_PADDING - 2 - from_bottom * (HEIGHT + GAP);
            for (others, button) in (1..=row.len() as i32).rev().zip(row) {
                let width = button.place.width + spare / others;
                button.place = Rect::new(x, y, width, HEIGHT);
                (spare, x) = (spare - spare / others, x + width + GAP);
            }
        }
        rows.concat()
    }
}

fn taken(row: &[Button]) -> i32 {
    row.iter().map(|button| button.place.width + GAP).sum::<i32>() - GAP
}
