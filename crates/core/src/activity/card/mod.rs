//! Activities as they appear beside the pet, laid out and ready to be painted.

mod body;
mod button;
mod command;
mod figures;
pub mod motion;
mod row;
mod wrap;

pub use self::body::{Body, BodyWriter};
pub use self::button::{Button, ButtonAction};
pub use self::command::in_order;
pub use self::row::{CardRow, Hint, Tone, height_of};
pub use self::wrap::{MeasureText, Typeface, Wrapper};
use super::dialog::DialogId;
use super::{Activity, Host, State, StateWords, ThreadId};
use crate::model::geometry::{Rect, Size};

/// Room around each card for its shadow, in logical pixels like all lengths here.
pub const SHADOW: i32 = 6;
/// One state's part of the badge.
pub const COUNT_WIDTH: i32 = 34;
pub const BADGE_HEIGHT: i32 = 24;
/// The room for the name under a project's pet.
pub const TAG_SIZE: Size = Size::new(128, 20);
/// The square at a card's top right that closes it.
pub const CLOSE_SIDE: i32 = 32;
pub const CARD_WIDTH: i32 = 344;
pub const OPEN_WIDTH: i32 = 460;
/// From a card's side to its rows.
pub const PADDING: i32 = 14;
/// From a card's top to its rows.
pub const HEADER_HEIGHT: i32 = 52;
/// The height of a card that has no rows.
pub const BARE_HEIGHT: i32 = 56;
/// From a card's last row to its bottom.
pub const BOTTOM_PADDING: i32 = 10;
/// The least room in which an open card scrolls its rows above buttons.
const LEAST_SCROLLED: i32 = 60;

/// The badge and the cards, each with its place on the desktop.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CardLayout {
    pub badge: Option<Badge>,
    pub tag: Option<NameTag>,
    /// The most important first, which is nearest the pet. No two overlap.
    pub cards: Vec<(Rect, Card)>,
    pub scale: f64,
    /// Whether the stack grows upwards.
    pub goes_up: bool,
}

/// The small pill that counts activities by state.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Badge {
    pub bounds: Rect,
    /// Empty only in mini mode, with nothing going on.
    pub counts: Vec<(State, usize)>,
}

/// The label that says which project a pet is for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NameTag {
    /// The most room that it may take. A short name takes only the middle.
    pub bounds: Rect,
    pub text: String,
}

/// One item in the stack beside the pet.
#[derive(Debug, Clone, PartialEq, Eq)]
#[allow(clippy::large_enum_variant, reason = "all but one of a stack are threads")]
pub enum Card {
    Thread(CardContent),
    /// Stands for this many that don't fit.
    More(usize),
}

/// The text and the state that a card shows.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct CardContent {
    /// `None` for a tip of our own.
    pub id: Option<ThreadId>,
    /// Idle for a tip, and for a thread that has ended under the pointer.
    pub state: State,
    /// It has finished on a question, so it is not called done.
    pub asks: bool,
    /// The agent's name, which picks its colour and mark. Empty for a tip.
    pub agent: String,
    pub title: String,
    /// The agent and the project.
    pub origin: String,
    /// The branch or worktree, where that is worth showing.
    pub checkout: Option<String>,
    pub elapsed: String,
    pub is_hovered: bool,
    pub is_open: bool,
    /// The rows in view below the title.
    pub rows: Vec<CardRow>,
    /// Set if there are more rows than are in view.
    pub scroll: Option<Scroll>,
    /// Rows at the card's bottom, which never scroll.
    pub footer: Vec<CardRow>,
    pub buttons: Vec<Button>,
    /// Whether the buttons take clicks yet.
    pub is_armed: bool,
    /// What the buttons at the bottom answer.
    pub asked: Option<Asked>,
    /// Says how to get Allow, in its place, while part of the request has not been on show.
    pub withheld: Option<Button>,
}

/// One dialog, and which of its questions is on show.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Asked {
    pub dialog: DialogId,
    pub question: usize,
}

/// Which of an open card's rows are in view.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Scroll {
    pub first: usize,
    pub total: usize,
}

impl CardContent {
    /// The top of an activity's card. `has_sibling` is whether its project has a thread on another
    /// branch or worktree.
    pub fn header(activity: &Activity, is_private: bool, has_sibling: bool, is_open: bool) -> Self {
        let details = Some(&*activity.details).filter(|_| !is_private);
        let checkout = details
            .filter(|details| is_open || has_sibling || details.worktree.is_some())
            .and_then(|details| details.branch.clone().or(details.worktree.clone()))
            .filter(|checkout| activity.project.as_ref() != Some(checkout));
        let agent = crate::agents::label(&activity.agent);
        let project = activity.id.host.place(activity.project.as_deref());
        let needs_room = !is_open && (checkout.is_some() || activity.id.host != Host::Local);
        let (title, origin) = match (activity.title.clone().filter(|_| !is_private), &project) {
            // The mark stands for the agent where the host or the checkout needs the room.
            (Some(title), Some(project)) if needs_room => (title, project.clone()),
            (Some(title), Some(project)) => (title, format!("{agent} · {project}")),
            (Some(title), None) => (title, agent.into()),
            (None, Some(project)) => (project.clone(), agent.into()),
            (None, None) => (agent.into(), String::new()),
        };
        Self {
            id: Some(activity.id.clone()),
            state: activity.state,
            asks: activity.words() == StateWords::ASKS,
            agent: activity.agent.clone(),
            title,
            origin,
            checkout,
            is_open,
            ..Self::default()
        }
    }

    /// What is left of this card once its thread has ended.
    pub fn ended(&self) -> Self {
        let Self { id, agent, title, origin, .. } = self.clone();
        Self { id, agent, title, origin, ..Self::default() }
    }

    /// The height that it needs.
    pub fn height(&self) -> i32 {
        match height_of(&self.rows) + height_of(&self.footer) + self.button_room() {
            0 => BARE_HEIGHT,
            rows => HEADER_HEIGHT + rows + BOTTOM_PADDING,
        }
    }

    /// The height that the buttons at its bottom take.
    pub fn button_room(&self) -> i32 {
        self.buttons.iter().chain(&self.withheld).map(Button::reach).max().unwrap_or(0)
    }

    /// Takes away the buttons that grant anything, and puts `advice` in their place.
    pub fn withhold_allow(&mut self, advice: &str) {
        let granting = self.buttons.extract_if(.., |button| button.action.grants());
        self.withheld = granting.reduce(Button::joined).map(|it| it.labelled(advice));
    }

    /// Keeps the rows that fit a card of this height, from the row at `first` or as near it as
    /// leaves the card full.
    pub fn fit(&mut self, height: i32, first: usize) {
        let mut room = height - HEADER_HEIGHT - BOTTOM_PADDING;
        let needed = if self.is_open {
            HEADER_HEIGHT + self.button_room() + LEAST_SCROLLED
        } else {
            i32::MAX
        };
        if height < self.height().min(needed) {
            self.buttons.retain(Button::is_in_header);
            self.withheld = None;
        }
        room -= self.button_room();
        if height_of(&self.footer) * 2 > room && !self.rows.is_empty() {
            self.rows.append(&mut self.footer);
        }
        let (room, total) = (room - height_of(&self.footer), self.rows.len());
        let first = first.min(total - count_fitting(self.rows.iter().rev(), room));
        self.rows.drain(..first);
        self.rows.truncate(count_fitting(self.rows.iter(), room));
        if self.rows.len() < total && self.is_open {
            self.scroll = Some(Scroll { first, total });
        } else if self.rows.len() < total {
            self.rows.pop_if(|row| *row == CardRow::Gap);
            self.rows.last_mut().into_iter().for_each(CardRow::trail_off);
        }
    }
}

fn count_fitting<'a>(rows: impl Iterator<Item = &'a CardRow>, mut room: i32) -> usize {
    rows.take_while(|row| {
        room -= row.height();
        room >= 0
    })
    .count()
}

impl Card {
    /// The thread that it is about, if any.
    pub fn thread(&self) -> Option<&ThreadId> {
        let Self::Thread(content) = self else { return None };
        content.id.as_ref()
    }
}

impl CardLayout {
    /// The badge and the tag, by which the pet can be dragged too.
    pub fn handles(&self) -> impl Iterator<Item = Rect> + use<> {
        let badge = self.badge.as_ref().map(|badge| badge.bounds);
        badge.into_iter().chain(self.tag.as_ref().map(|tag| tag.bounds))
    }

    pub fn bounds_of_cards(&self) -> Option<Rect> {
        self.cards.iter().map(|&(rect, _)| rect).reduce(Rect::union)
    }
}
