//! Which activities get a card.
//!
//! Waiting, failed and review announce themselves, three at most. The rest are counted on the badge
//! until the pointer comes to the pet, the badge or a card. While it is on the cards they keep their
//! places, and new ones wait.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::card_arming::CardArming;
use super::card_key_hints;
use super::card_layout::{self, Arrangement, LayoutContext};
use super::card_opening::{CardOpening, logical_height};
use super::card_text::{CardSource, CardWriter};
use crate::activity::card::{
    Asked, Button, ButtonAction, CLOSE_SIDE, Card, CardContent, CardLayout, MeasureText, Wrapper,
};
use crate::activity::{Activity, ActivityList, Attention, State, ThreadId};
use crate::model::geometry::{Point, Rect, scaled};

/// The states that have a card without being pointed at, the most important first.
const ANNOUNCED_STATES: [State; 4] =
    [State::Waiting, State::Failed, State::Review, State::Unreachable];
const MAX_ANNOUNCED: usize = 3;
const MAX_WHEN_HOVERED: usize = 10;
const NOTICE_LASTS: Duration = Duration::from_secs(4);
const TIP_LASTS: Duration = Duration::from_secs(60);

/// What a point on the cards stands for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CardTarget {
    Thread(ThreadId),
    Close(ThreadId),
    /// `None` while it takes no click.
    Button(Option<PressedButton>),
    Tip,
    More,
}

/// A button that takes clicks, and what its card showed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PressedButton {
    pub thread: ThreadId,
    pub asked: Option<Asked>,
    pub action: ButtonAction,
}

impl PressedButton {
    pub fn of(card: &CardContent, button: &Button) -> Option<Self> {
        let thread = card.id.clone().filter(|_| card.is_armed)?;
        Some(Self { thread, asked: card.asked, action: button.action })
    }
}

/// The card that has the keyboard.
struct KeyedCard {
    id: ThreadId,
    /// The button that Enter would press, and what it was for when it got the focus.
    focus: Option<(ButtonAction, Option<Asked>)>,
}

/// The cards beside the pet, and what the user has done to them.
#[derive(Default)]
pub struct CardStack {
    pub layout: CardLayout,
    /// When the layout would next change by itself.
    pub next_change: Option<Instant>,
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

/// The activities that get a card now, and how many do not.
struct Selection<'a> {
    shown: Vec<&'a Activity>,
    /// How many of those have a card without being pointed at.
    announced: usize,
    /// How many more would have one if there were room.
    unseen: usize,
    /// How many in each state are left to the badge.
    quiet: Vec<(State, usize)>,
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

    /// Holds the cards still and this one open, wherever the pointer is.
    pub fn give_keys_to(&mut self, id: ThreadId) {
        self.keyed = Some(KeyedCard { id, focus: None });
    }

    pub fn finish_with_keys(&mut self) {
        if self.keyed.is_some() {
            self.contract();
        }
    }

    pub fn keyed_card(&self) -> Option<&CardContent> {
        self.card_of(&self.keyed.as_ref()?.id)
    }

    pub fn focus_button(&mut self, action: Option<ButtonAction>) {
        let focus = action.zip(self.keyed_card().map(|card| card.asked));
        self.keyed.iter_mut().for_each(|keyed| keyed.focus = focus);
    }

    /// Whether a button was given the focus, even if it has gone since.
    pub fn has_focused_a_button(&self) -> bool {
        self.keyed.as_ref().is_some_and(|keyed| keyed.focus.is_some())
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

    pub fn is_expanded(&self) -> bool {
        self.is_expanded
    }

    pub fn pointer(&self) -> Option<Point> {
        self.pointer
    }

    /// Expands the stack under the pointer. It stays expanded in the gaps between the pet and the cards.
    pub fn follow(&mut self, now: Instant, point: Point, pet: Rect, is_on_pet: bool) {
        self.pointer = Some(point);
        if self.keyed.is_some() {
            return;
        }
        let badge = self.layout.badge.as_ref().map(|badge| badge.bounds);
        let parts = || self.layout.cards.iter().map(|&(rect, _)| rect).chain(badge);
        let covered = self.held.as_ref().and_then(|(_, held)| held.layout.bounds_of_cards());
        let is_between =
            self.is_expanded && parts().chain(covered).fold(pet, Rect::union).contains(point);
        self.is_expanded = is_on_pet || is_between || parts().any(|rect| rect.contains(point));
        let under = match self.target_at(point) {
            Some(CardTarget::Thread(id)) => Some(id),
            _ => None,
        };
        self.opening.follow(now, point, under, self.layout.scale);
    }

    pub fn turn_wheel(&mut self, now: Instant, notches: f32) {
        self.opening.turn_wheel(now, notches);
    }

    pub fn target_at(&self, point: Point) -> Option<CardTarget> {
        let (rect, Card::Thread(face)) =
            self.layout.cards.iter().find(|(rect, _)| rect.contains(point))?
        else {
            return Some(CardTarget::More);
        };
        let is_under = |button: &&Button| button.bounds(*rect, self.layout.scale).contains(point);
        if let Some(button) = face.buttons.iter().find(is_under) {
            return Some(CardTarget::Button(PressedButton::of(face, button)));
        }
        if face.withheld.iter().any(|advice| is_under(&advice)) {
            return Some(if face.is_open {
                CardTarget::Button(None)
            } else {
                CardTarget::Thread(face.id.clone()?)
            });
        }
        let side = scaled(CLOSE_SIDE, self.layout.scale);
        let is_on_close = Rect::new(rect.right() - side, rect.y, side, side).contains(point);
        Some(face.id.clone().map_or(
            CardTarget::Tip,
            if is_on_close { CardTarget::Close } else { CardTarget::Thread },
        ))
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

        for (rect, card) in &mut self.layout.cards {
            let Card::Thread(face) = card else { continue };
            face.is_hovered =
                self.is_expanded && self.pointer.is_some_and(|pointer| rect.contains(pointer));
            let keyed = self.keyed.as_ref().filter(|keyed| face.id.as_ref() == Some(&keyed.id));
            face.is_hovered |= keyed.is_some();
            for button in &mut face.buttons {
                let bounds = button.bounds(*rect, self.layout.scale);
                button.is_hovered =
                    face.is_hovered && self.pointer.is_some_and(|it| bounds.contains(it));
                button.is_focused =
                    keyed.is_some_and(|it| it.focus == Some((button.action, face.asked)));
            }
            if keyed.is_some() && face.is_open {
                card_key_hints::write(face);
            }
            if let (None, None, Some((_, until))) = (&face.id, &self.alert, self.tip.front_mut()) {
                until.get_or_insert(now + TIP_LASTS);
            }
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

    fn is_pointer_on(&self, layout: &CardLayout) -> bool {
        let mut parts = layout.bounds_of_cards().into_iter().chain(self.layout.bounds_of_cards());
        let is_on =
            |pointer| self.opening.bounds().is_some() || parts.any(|it| it.contains(pointer));
        self.keyed.is_some() || (self.is_expanded && self.pointer.is_some_and(is_on))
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
        (card_layout::layout(context, counts, faces, unseen), shown.len() + unseen)
    }

    /// Brings the held cards up to date in their places. A thread that has ended leaves its title.
    fn update_in_place(
        &mut self,
        source: CardSource,
        held: &mut Arrangement,
        fresh: CardLayout,
        total: usize,
    ) -> CardLayout {
        let mut waiting = total;
        for (rect, card) in &mut held.layout.cards {
            let Card::Thread(face @ CardContent { id: Some(_), .. }) = card else { continue };
            let activity = face.id.as_ref().and_then(|id| source.activities.get(id));
            waiting -= usize::from(activity.is_some_and(|it| !it.is_seen())).min(waiting);
            *face = activity.map_or_else(|| face.ended(), |it| self.face(source, it, None));
            let height = logical_height(*rect, fresh.scale);
            let is_pointed_at =
                self.keyed.is_none() && self.pointer.is_some_and(|it| rect.contains(it));
            // The pointer is often left where it answered the last request.
            if face.asked.is_some()
                && face.height() > height
                && is_pointed_at
                && self.opening.bounds().is_none()
            {
                face.id.iter().for_each(|id| self.opening.open(id.clone()));
            }
            face.fit(height, 0);
        }
        let mut cards = held.layout.cards.clone();
        let more = cards.pop_if(|(_, card)| matches!(card, Card::More(_))).map(|(rect, _)| rect);
        cards
            .extend(more.or(held.more).filter(|_| waiting > 0).map(|it| (it, Card::More(waiting))));
        let badge = fresh.badge.filter(|_| held.layout.badge.is_some());
        CardLayout { badge, cards, ..fresh }
    }

    fn open_card(&mut self, source: CardSource) {
        let mut opening = std::mem::take(&mut self.opening);
        let held = self.held.take();
        if let (Some(open), Some((_, room))) = (opening.open_card(source.now), &held) {
            let closed = self.card_of(open.id()).cloned().unwrap_or_default();
            let (mut content, serial) = match source.activities.get(open.id()) {
                Some(it) => (self.face(source, it, Some(room.open_width())), it.serial),
                None => (CardContent { is_open: true, ..closed.clone() }, 0),
            };
            if self.keyed.is_some() {
                card_key_hints::make_room(&mut content);
            }
            let adds = self.keyed.is_some()
                || content.rows != closed.rows
                || content.buttons.len() != closed.buttons.len()
                || !content.footer.is_empty()
                || content.checkout != closed.checkout
                || self.writer.is_cut(&closed);
            open.show(&mut self.layout, room, (content, serial), adds);
        }
        (self.opening, self.held) = (opening, held);
    }

    /// Picks at most `most` activities. Working ones are only counted, however many there are.
    fn select<'a>(&self, source: CardSource<'a>, most: usize) -> Selection<'a> {
        let CardSource { now, activities, is_away, .. } = source;
        let noticed = self.notice.as_ref().and_then(|(id, ..)| activities.get(id));
        let is_noticed =
            |activity: &Activity| noticed.is_some_and(|it| it.serial == activity.serial);
        let is_quiet = |activity: &&Activity| {
            let is_collapsed = self.collapsed.iter().any(|(_, serial)| *serial == activity.serial);
            let is_looked_at = activity.attention == Attention::InFront && !is_away;
            (is_collapsed || is_looked_at || activities.has_yielded(activity, now))
                && !is_noticed(activity)
        };
        let unseen_in = |state| activities.in_state(state).filter(|it| !it.is_seen());
        let with_cards = ANNOUNCED_STATES.into_iter().flat_map(unseen_in);
        let working = activities.in_state(State::Working);
        let noticed_working = noticed.filter(|activity| activity.state == State::Working);

        let quiet_working = working.len() - noticed_working.iter().len();
        let quiet: Vec<_> = (ANNOUNCED_STATES.into_iter())
            .map(|state| (state, unseen_in(state).filter(is_quiet).count()))
            .chain([(State::Working, quiet_working)])
            .filter(|&(_, count)| count > 0)
            .collect();
        let announced = with_cards.clone().filter(|it| !is_quiet(it)).chain(noticed_working);
        let announced_count = announced.clone().count();
        let mut total = announced_count;
        if self.is_expanded {
            total += quiet.iter().map(|(_, count)| count).sum::<usize>();
        }
        let all = announced
            .chain(with_cards.filter(is_quiet))
            .chain(working.filter(|it| !is_noticed(it)));
        let shown: Vec<_> =
            all.cycle().skip(self.skipped % total.max(1)).take(most.min(total)).collect();
        let announced = announced_count.min(shown.len());
        Selection { unseen: total - shown.len(), shown, announced, quiet }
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

/// How many activities are in each state that has any, the most important first.
pub fn counts(activities: &ActivityList) -> impl Iterator<Item = (State, usize)> {
    let states = ANNOUNCED_STATES.into_iter().chain([State::Working]);
    states.map(|state| (state, activities.in_state(state).len())).filter(|&(_, count)| count > 0)
}
