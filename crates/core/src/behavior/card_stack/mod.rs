//! The stack of cards beside the pet.
//!
//! Waiting, failed and review announce themselves, three at most. The rest are counted on the badge
//! until the pointer comes to the pet, the badge or a card. While it is on the cards they keep their
//! places, and new ones wait.

mod holding;
mod keyed;
mod pointing;
mod selection;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use self::keyed::KeyedCard;
pub use self::pointing::{CardTarget, PressedButton};
use self::selection::Selection;
pub use self::selection::counts;
use super::card_arming::CardArming;
use super::card_lanes::{Lane, LastLane, Neighbours};
use super::card_layout::{self, Arrangement, LayoutContext};
use super::card_opening::CardOpening;
use super::card_text::{CardSource, CardWriter};
use crate::activity::card::{Card, CardContent, CardLayout, MeasureText, Wrapper};
use crate::activity::{Activity, ThreadId};
use crate::model::geometry::{Point, Rect};

const MAX_ANNOUNCED: usize = 3;
const MAX_WHEN_HOVERED: usize = 10;
const NOTICE_LASTS: Duration = Duration::from_secs(4);
const TIP_LASTS: Duration = Duration::from_secs(60);

/// The cards beside the pet, and what the user has done to them.
#[derive(Default)]
pub struct CardStack {
    pub layout: CardLayout,
    /// When the layout would next change by itself.
    pub next_change: Option<Instant>,
    pub neighbours: Neighbours,
    /// Where the stack starts, if the neighbours keep it from its usual place.
    lane: Option<Lane>,
    is_expanded: bool,
    pointer: Option<Point>,
    /// The closed cards as they were when the pointer came to them.
    held: Option<(LayoutContext, Arrangement)>,
    opening: CardOpening,
    writer: CardWriter,
    pub arming: CardArming,
    keyed: Option<KeyedCard>,
    /// How many cards the user has paged past while it has been open.
    skipped: usize,
    /// The unfinished activities whose cards were closed, each with its serial.
    collapsed: Vec<(ThreadId, u64)>,
    /// Why a click on this thread had no effect, and until when to say so.
    notice: Option<(ThreadId, String, Instant)>,
    /// One shows at a time, and its time starts once it has been shown.
    tip: VecDeque<(CardContent, Option<Instant>)>,
    /// A card of our own that has no time limit. Tip waits until it has gone.
    pub alert: Option<CardContent>,
}

impl CardStack {
    pub fn collapse(&mut self, activity: &Activity) {
        self.collapsed.push((activity.id.clone(), activity.serial));
    }

    pub fn show_notice(&mut self, now: Instant, id: &ThreadId, notice: String) {
        self.notice = Some((id.clone(), notice, now + NOTICE_LASTS));
        self.rearrange();
    }

    pub fn close_notice(&mut self, id: &ThreadId) {
        self.notice.take_if(|(noticed, ..)| noticed == id);
    }

    pub fn add_tip(&mut self, tip: CardContent) {
        self.tip.push_back((tip, None));
    }

    pub fn close_tip(&mut self) {
        if self.alert.take().is_none() {
            self.tip.pop_front();
        }
    }

    pub fn turn_page(&mut self) {
        let is_more = |(_, card): &(Rect, Card)| matches!(card, Card::More(_));
        // A count of cards that only wait for the pointer to leave turns no page.
        if self.held.as_ref().is_none_or(|(_, held)| held.layout.cards.iter().any(is_more)) {
            self.skipped += self.layout.cards.len().saturating_sub(1);
        }
    }

    pub fn set_measure(&mut self, measure: Option<Box<dyn MeasureText>>) {
        self.writer.wrapper = Wrapper::new(measure);
        self.rearrange();
    }

    /// Lets the cards move although the pointer is on them, as after the user's own click.
    pub fn rearrange(&mut self) {
        (self.held, self.opening) = (None, CardOpening::Closed);
    }

    /// Acts as if the pointer had left, until it moves again.
    pub fn contract(&mut self) {
        (self.is_expanded, self.keyed) = (false, None);
        self.rearrange();
    }

    pub fn expand(&mut self) {
        (self.is_expanded, self.keyed) = (true, None);
        self.rearrange();
    }

    /// The cards have been on screen as they are since this time. Returns whether that is news.
    pub fn note_drawn(&mut self, since: Instant) -> bool {
        self.arming.note_drawn(since) | self.opening.note_drawn()
    }

    pub fn open_at_once(&mut self, id: ThreadId) {
        self.opening.open(id);
    }

    fn card_of(&self, id: &ThreadId) -> Option<&CardContent> {
        self.layout.cards.iter().find_map(|(_, card)| match card {
            Card::Thread(content) if content.id.as_ref() == Some(id) => Some(content),
            _ => None,
        })
    }

    pub fn forget_pointer(&mut self) {
        self.pointer = None;
        if self.keyed.is_none() {
            self.contract();
        }
    }

    pub fn clear(&mut self) {
        (self.layout, self.next_change) = (CardLayout::default(), None);
        self.arming = CardArming::default();
        self.contract();
    }

    /// Whether the user has closed this activity's card.
    pub fn is_collapsed(&self, activity: &Activity) -> bool {
        self.collapsed.iter().any(|(_, serial)| *serial == activity.serial)
    }

    pub fn is_expanded(&self) -> bool {
        self.is_expanded
    }

    pub fn pointer(&self) -> Option<Point> {
        self.pointer
    }

    pub fn rebuild(&mut self, source: CardSource, context: LayoutContext) {
        let CardSource { now, activities, .. } = source;
        self.collapsed
            .retain(|(id, serial)| activities.get(id).is_some_and(|it| it.serial == *serial));
        self.notice.take_if(|(_, _, until)| *until <= now);
        if self.keyed.as_ref().is_some_and(|keyed| activities.get(&keyed.id).is_none()) {
            self.contract();
        }
        if !self.is_expanded {
            self.skipped = 0;
        }
        let is_still_held = |(held_in, held): &(LayoutContext, Arrangement)| {
            held_in.places_alike(context) && self.is_pointer_on(&held.layout)
        };
        if self.held.as_ref().is_some_and(|held| !is_still_held(held)) {
            self.rearrange();
        }
        if self.held.is_none() {
            self.tip.retain(|(_, until)| until.is_none_or(|until| now < until));
        }

        let (fresh, total) = self.arrange(source, context);
        self.layout = match self.held.take() {
            Some((_, mut held)) => {
                let layout = self.update_in_place(source, &mut held, fresh.layout, total);
                self.held = Some((context, held));
                layout
            }
            None => {
                self.held = self.is_pointer_on(&fresh.layout).then(|| (context, fresh.clone()));
                fresh.layout
            }
        };
        if let Some(keyed) = self.keyed.as_ref().filter(|_| self.opening.bounds().is_none()) {
            self.opening.open(keyed.id.clone());
        }
        self.open_card(source);
        self.arming.follow(&mut self.layout);

        self.highlight();
        let has_tip =
            |(_, card): &(Rect, Card)| matches!(card, Card::Thread(it) if it.id.is_none());
        let shows_tip = self.alert.is_none() && self.layout.cards.iter().any(has_tip);
        if let Some((_, until)) = self.tip.front_mut().filter(|_| shows_tip) {
            until.get_or_insert(now + TIP_LASTS);
        }
        let is_shown =
            |id: &ThreadId| self.layout.cards.iter().any(|(_, it)| it.thread() == Some(id));
        let ends = [
            self.writer.finish(is_shown),
            self.opening.poll_timeout(),
            self.arming.poll_timeout(),
            self.notice.as_ref().map(|notice| notice.2),
            self.tip.front().and_then(|tip| tip.1).filter(|_| self.held.is_none()),
        ];
        self.next_change = ends.into_iter().flatten().min();
    }

    /// The cards as they would be with nothing held, and how many activities would have one.
    fn arrange(&mut self, source: CardSource, context: LayoutContext) -> (Arrangement, usize) {
        let most = if self.is_expanded { MAX_WHEN_HOVERED } else { MAX_ANNOUNCED };
        let Selection { shown, announced, unseen, quiet } = self.select(source, most);
        let counts = if context.is_mini { counts(source.activities).collect() } else { quiet };
        let mut faces: Vec<_> = shown.iter().map(|it| self.face(source, it, None)).collect();
        match (&self.alert, self.tip.front()) {
            (Some(alert), _) => faces.insert(0, alert.clone()),
            (None, Some((tip, _))) if faces.len() < most => faces.insert(announced, tip.clone()),
            _ => {}
        }
        let is_kept = self.is_expanded && !self.layout.cards.is_empty();
        let beside = (&self.neighbours, LastLane { lane: self.lane, is_kept });
        let mut arranged = card_layout::layout(context, counts, faces, unseen, beside);
        if arranged.is_crowded_out {
            // The badge counts the threads that have no room for a card.
            let all = self::counts(source.activities).collect();
            arranged = card_layout::layout(context, all, Vec::new(), 0, beside);
        }
        self.lane = arranged.lane;
        (arranged, shown.len() + unseen)
    }

    fn face(
        &mut self,
        source: CardSource,
        activity: &Activity,
        open_width: Option<i32>,
    ) -> CardContent {
        let notice = self.notice.as_ref().filter(|(noticed, ..)| *noticed == activity.id);
        let notice = notice.map(|(_, notice, _)| notice.clone());
        self.writer.write(source, activity, open_width, notice, self.is_expanded)
    }
}
