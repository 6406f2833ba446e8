//! Where the badge and the cards go. They make room around the pet, which never moves for them.
//!
//! They stack away from the pet, upwards or downwards as there is more room. A pet too tall for
//! either gets them at its side. Lengths are logical pixels.

use super::card_lanes::{Lane, LaneSearch, LastLane, Neighbours};
use crate::activity::State;
use crate::activity::card::{
    BADGE_HEIGHT, Badge, CARD_WIDTH, COUNT_WIDTH, Card, CardContent, CardLayout, OPEN_WIDTH,
    SHADOW, TAG_SIZE,
};
use crate::model::geometry::{Point, Rect, Size, scaled};

/// The stack goes above or below the pet only if a card of this height fits there.
const USUAL_HEIGHT: i32 = 100;
const MAX_OPEN_HEIGHT: i32 = 520;
const MORE: Size = Size::new(84, 24);
const BADGE_PADDING: i32 = 10;
/// Shadows may meet in a gap, but never fall on a neighbour.
pub const GAP: i32 = SHADOW;

/// What decides where the cards go.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LayoutContext {
    pub pet: Rect,
    pub tag: Option<Rect>,
    pub work_area: Rect,
    pub scale: f64,
    /// The badge stands in for the pet.
    pub is_mini: bool,
    pub is_dragged: bool,
}

impl LayoutContext {
    /// Whether cards go to the same places in both. A mini pet's width changes with its counts.
    pub fn places_alike(self, other: Self) -> bool {
        let key = |it: Self| (it.pet.center().x, it.pet.y, it.work_area, it.scale, it.is_dragged);
        key(self) == key(other)
    }
}

/// The closed cards in their places, and the room around them.
#[derive(Debug, Clone)]
pub struct Arrangement {
    pub layout: CardLayout,
    /// Where a count of further cards could be added, if there is room.
    pub more: Option<Rect>,
    /// All that an open card may cover. The pet and the badge are outside it.
    column: Rect,
    /// Where the stack starts, if other pets keep it from its usual place.
    pub lane: Option<Lane>,
    /// Whether other pets' cards leave no room for any of these.
    pub is_crowded_out: bool,
}

impl Arrangement {
    /// The logical width of an open card.
    pub fn open_width(&self) -> i32 {
        OPEN_WIDTH.min((f64::from(self.column.width) / self.layout.scale) as i32)
    }

    /// Where a card that needs this logical height opens. It covers all of `before`, and keeps its
    /// top where it was if there is room below.
    pub fn open_bounds(&self, before: Rect, height: i32) -> Rect {
        let width = scaled(self.open_width(), self.layout.scale);
        let height = scaled(height.min(MAX_OPEN_HEIGHT), self.layout.scale).min(self.column.height);
        let wanted =
            Rect::new(before.center().x - width / 2, before.y, width, height.max(before.height));
        wanted.slid_into(self.column).union(before)
    }
}

pub fn badge_size(counts: usize) -> Size {
    Size::new((COUNT_WIDTH * counts as i32 + BADGE_PADDING).max(BADGE_HEIGHT), BADGE_HEIGHT)
}

/// The room for a badge with this many counts.
pub fn badge_room(around: LayoutContext, counts: usize) -> Rect {
    Stack::new(around).push(badge_size(counts))
}

/// The tag is under the pet. At the bottom of the screen it covers the pet's feet, but never a badge
/// that stands in for the pet.
pub fn tag_bounds(pet: Rect, work_area: Rect, scale: f64, is_mini: bool) -> Rect {
    let (width, height) = (scaled(TAG_SIZE.width, scale), scaled(TAG_SIZE.height, scale));
    let gap = if is_mini { scaled(GAP, scale) / 2 } else { 0 };
    let goes_above = is_mini && pet.bottom() + gap + height > work_area.bottom();
    let y = if goes_above { pet.y - gap - height } else { pet.bottom() + gap };
    Rect::new(pet.center().x - width / 2, y, width, height).slid_into(work_area)
}

/// The pet, made as wide as the cards above or below it. Both are in logical pixels here.
pub fn with_room_for_cards(pet: Rect, work_area: Rect) -> Rect {
    let cards = Rect { x: pet.center().x - CARD_WIDTH / 2, width: CARD_WIDTH, ..pet };
    Rect { y: pet.y, height: pet.height, ..cards.slid_into(work_area.grown(-GAP)).union(pet) }
}

/// `unseen` is how many activities there are beyond `faces`.
pub fn layout(
    around: LayoutContext,
    counts: Vec<(State, usize)>,
    mut faces: Vec<CardContent>,
    mut unseen: usize,
    (neighbours, last): (&Neighbours, LastLane),
) -> Arrangement {
    let mut stack = Stack::new(around);
    let bounds = if around.is_mini {
        Some(around.pet)
    } else {
        (!counts.is_empty()).then(|| stack.push(badge_size(counts.len())))
    };
    let mut column = stack.column(around.pet);
    if around.is_dragged {
        (faces, unseen) = (Vec::new(), 0);
    }
    // Among neighbours there is always room for a count, so that pointing at a card, which may add
    // one, never pushes that card out.
    let has_neighbours = *neighbours != Neighbours::default();
    let needs_count = |unseen: usize| unseen > 0 || has_neighbours;
    let height = |faces: &[CardContent], unseen: usize| {
        let sizes = faces.iter().map(card_size).chain(needs_count(unseen).then_some(MORE));
        sizes.map(|size| scaled(size.height, around.scale) + scaled(GAP, around.scale)).sum::<i32>()
    };
    let (mut lane, mut is_crowded_out) = (None, false);
    if !faces.is_empty() && has_neighbours {
        let first = height(&faces[..1], unseen) + scaled(2, around.scale);
        let least = first.min(scaled(USUAL_HEIGHT + MORE.height + 2 * GAP, around.scale));
        let needs = [least, first, height(&faces, unseen).max(first)];
        let search = stack.lane_search(around, bounds, needs);
        match search.run(neighbours, last) {
            Some((found, free)) => {
                stack.move_to(found, search.width, free);
                (lane, column) = (Some(found).filter(|it| *it != search.usual), free);
            }
            None => (faces, unseen, is_crowded_out) = (Vec::new(), 0, true),
        }
    }
    while faces.len() > 1 && height(&faces, unseen) > stack.room() {
        unseen += usize::from(faces.pop().is_some_and(|face| face.id.is_some()));
    }
    if let [only] = &mut faces[..] {
        let room = (f64::from(stack.room()) / around.scale) as i32 - GAP;
        only.fit(room - if needs_count(unseen) { MORE.height + GAP + 1 } else { 1 }, 0);
    }
    let mut cards: Vec<_> =
        faces.into_iter().map(|face| (stack.push(card_size(&face)), Card::Thread(face))).collect();
    let has_room = stack.room() >= scaled(MORE.height + GAP, around.scale);
    let more = stack.push(MORE);
    cards.extend((unseen > 0).then_some((more, Card::More(unseen))));
    // On a screen with no room beside the pet, it must still be there to be grabbed.
    cards.retain(|(rect, _)| !rect.contains(around.pet.center()));
    if cards
        .iter()
        .any(|it| neighbours.cards.iter().any(|other| other.intersection(it.0).is_some()))
    {
        (cards, is_crowded_out) = (Vec::new(), true);
    }
    let badge = bounds.map(|bounds| Badge { bounds, counts });
    let layout =
        CardLayout { badge, tag: None, cards, scale: around.scale, goes_up: stack.goes_up };
    Arrangement { layout, more: has_room.then_some(more), column, lane, is_crowded_out }
}

fn card_size(face: &CardContent) -> Size {
    Size::new(CARD_WIDTH, face.height())
}

struct Stack {
    area: Rect,
    scale: f64,
    /// The middle of the edge that the next one is put against.
    next: Point,
    goes_up: bool,
}

impl Stack {
    fn new(LayoutContext { pet, tag, work_area, scale, .. }: LayoutContext) -> Self {
        let tagged = tag.map_or(pet, |tag| pet.union(tag));
        let pet = Rect { y: tagged.y, height: tagged.height, ..pet };
        let gap = scaled(GAP, scale);
        let area = work_area.grown(-gap);
        let (above, below) = (pet.y - area.y, area.bottom() - pet.bottom());
        let least = scaled(BADGE_HEIGHT + USUAL_HEIGHT + MORE.height + 3 * GAP, scale);
        let goes_up = above >= below || above.max(below) < least;
        let next = if above.max(below) >= least {
            Point::new(pet.center().x, if goes_up { pet.y } else { pet.bottom() })
        } else {
            let reach = scaled(CARD_WIDTH, scale) / 2 + gap;
            let has_more_room_left = pet.x - area.x > area.right() - pet.right();
            Point::new(
                if has_more_room_left { pet.x - reach } else { pet.right() + reach },
                area.bottom() + gap,
            )
        };
        Self { area, scale, next, goes_up }
    }

    fn lane_search(
        &self,
        around: LayoutContext,
        badge: Option<Rect>,
        needs: [i32; 3],
    ) -> LaneSearch {
        let Self { area, scale, next, goes_up } = *self;
        let width = scaled(CARD_WIDTH, scale).min(area.width);
        let left = Rect::new(next.x - width / 2, area.y, width, 0).slid_into(area).x;
        let usual = Lane { left, start: next.y, goes_up };
        let own = around.tag.into_iter().chain(badge).collect();
        LaneSearch {
            usual,
            pet: around.pet,
            own,
            area,
            width,
            gap: scaled(GAP, scale),
            scale,
            needs,
        }
    }

    /// Goes on in a lane of this width, which has this free space around it.
    fn move_to(&mut self, Lane { left, start, goes_up }: Lane, width: i32, free: Rect) {
        (self.next, self.goes_up, self.area) = (Point::new(left + width / 2, start), goes_up, free);
    }

    fn room(&self) -> i32 {
        if self.goes_up { self.next.y - self.area.y } else { self.area.bottom() - self.next.y }
    }

    /// The free part of the work area that the next card goes in.
    fn column(&self, pet: Rect) -> Rect {
        let (area, gap) = (self.area, scaled(GAP, self.scale));
        let [mut left, mut top, mut right, mut bottom] =
            [area.x, area.y, area.right(), area.bottom()];
        match self.goes_up {
            true => bottom = self.next.y - gap,
            false => top = self.next.y + gap,
        }
        if self.next.x < pet.x {
            right = pet.x - gap;
        } else if self.next.x > pet.right() {
            left = pet.right() + gap;
        }
        Rect::from_edges(left, top, right.max(left), bottom.max(top))
    }

    fn push(&mut self, logical: Size) -> Rect {
        let (width, height) = (
            scaled(logical.width, self.scale).min(self.area.width),
            scaled(logical.height, self.scale),
        );
        let gap = scaled(GAP, self.scale);
        let y = if self.goes_up { self.next.y - gap - height } else { self.next.y + gap };
        self.next.y = if self.goes_up { y } else { y + height };
        Rect::new(self.next.x - width / 2, y, width.max(1), height).slid_into(self.area)
    }
}
