//! Where a stack of cards goes when other pets, or their cards, are in its usual place.
//!
//! Lengths are desktop pixels.

use crate::model::geometry::{Rect, scaled};

/// The least height, in logical pixels, in which an open card is easy to read.
const ROOM_TO_OPEN: i32 = 240;
/// A lane where the first card would be cut, or could hardly open, counts as this many logical
/// pixels further away.
const COST_OF_A_CUT: i32 = 400;
/// A stack leaves its lane only for one that is this many logical pixels nearer.
const COST_OF_A_MOVE: i32 = 40;

/// What the other pets take up.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Neighbours {
    /// Their stacks of cards, which ours never overlaps.
    pub cards: Vec<Rect>,
    /// The pets, with their tags and badges. Our cards cover them only if there is no other room.
    pub pets: Vec<Rect>,
}

/// Where a stack starts, and which way it grows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lane {
    pub left: i32,
    /// The edge that the first card is put against, a gap away.
    pub start: i32,
    pub goes_up: bool,
}

/// The lane that a stack had in the last layout.
#[derive(Debug, Clone, Copy, Default)]
pub struct LastLane {
    /// `None` for the usual one.
    pub lane: Option<Lane>,
    /// The user has come to its cards, so they stay there if they can.
    pub is_kept: bool,
}

/// A stack that needs a lane.
pub struct LaneSearch {
    /// The lane that it has with no neighbours.
    pub usual: Lane,
    pub pet: Rect,
    /// The pet's own tag and badge.
    pub own: Vec<Rect>,
    pub area: Rect,
    pub width: i32,
    pub gap: i32,
    pub scale: f64,
    /// The room for a first card that is cut short, for a whole one, and for all the cards.
    pub needs: [i32; 3],
}

impl LaneSearch {
    /// The best lane and the free space around it, or `None` if no card fits anywhere.
    pub fn run(&self, neighbours: &Neighbours, last: LastLane) -> Option<(Lane, Rect)> {
        let cards = [&[self.pet][..], &self.own, &neighbours.cards].concat();
        let everything = [&cards[..], &neighbours.pets].concat();
        let tries = [&everything, &cards].into_iter();
        let kept = last.is_kept.then(|| last.lane.unwrap_or(self.usual));
        let fitting =
            |taken: &'_ Vec<Rect>| kept.filter(|&it| self.room(it, taken) >= self.needs[0]);
        let with_column = |lane, taken: &[Rect]| (lane, self.column(lane, taken));
        (tries.clone().find_map(|taken| Some(with_column(fitting(taken)?, taken))))
            .or_else(|| tries.clone().find_map(|it| Some(with_column(self.best(it, last)?, it))))
    }

    fn best(&self, taken: &[Rect], last: LastLane) -> Option<Lane> {
        let Self { usual, area, width, gap, needs: [least, first, all], .. } = *self;
        let room = self.room(usual, taken);
        if room >= least && room >= all.min(self.room(usual, &[])) {
            return Some(usual);
        }
        let beside = taken.iter().flat_map(|it| [it.x - gap - width, it.right() + gap]);
        let lefts: Vec<_> = ([usual.left].into_iter().chain(beside))
            .filter(|&left| area.x <= left && left + width <= area.right())
            .collect();
        let against = taken.iter().flat_map(|it| [(it.y, true), (it.bottom(), false)]);
        let at_edges = [(area.bottom() + gap, true), (area.y - gap, false)];
        let starts = [(usual.start, usual.goes_up)].into_iter().chain(against).chain(at_edges);
        let lanes = starts
            .filter(|(start, _)| (area.y - gap..=area.bottom() + gap).contains(start))
            .flat_map(|(start, goes_up)| {
                lefts.iter().map(move |&left| Lane { left, start, goes_up })
            });
        let cost = |lane: Lane| {
            let room = Some(self.room(lane, taken)).filter(|&room| room >= least)?;
            let top = if lane.goes_up { lane.start - first.min(room) } else { lane.start };
            let card = Rect::new(lane.left, top, width, first.min(room));
            let distance = card.distance_to(self.pet.center()) as i32;
            let span = room + self.room_behind(lane, taken);
            let is_tight = room < first || span < scaled(ROOM_TO_OPEN, self.scale);
            let cut = if is_tight { COST_OF_A_CUT } else { 0 };
            let moved = if Some(lane) == last.lane { 0 } else { COST_OF_A_MOVE };
            let aside = (lane.left - usual.left).abs() / 2;
            Some((distance + aside + (all - room).max(0) + scaled(cut + moved, self.scale), lane))
        };
        lanes.filter_map(cost).min_by_key(|&(cost, _)| cost).map(|(_, lane)| lane)
    }

    /// How far a lane runs before it meets something.
    fn room(&self, lane: Lane, taken: &[Rect]) -> i32 {
        let in_line = taken.iter().filter(|it| {
            it.x - self.gap < lane.left + self.width && lane.left < it.right() + self.gap
        });
        if lane.goes_up {
            let ahead = in_line.filter(|it| it.y < lane.start);
            lane.start - ahead.map(|it| it.bottom() + self.gap).fold(self.area.y, i32::max)
        } else {
            let ahead = in_line.filter(|it| it.bottom() > lane.start);
            ahead.map(|it| it.y - self.gap).fold(self.area.bottom(), i32::min) - lane.start
        }
    }

    /// How far the edge of a lane's first card is from whatever lies behind it.
    fn room_behind(&self, Lane { left, start, goes_up }: Lane, taken: &[Rect]) -> i32 {
        let start = if goes_up { start - self.gap } else { start + self.gap };
        self.room(Lane { left, start, goes_up: !goes_up }, taken).max(0)
    }

    /// The lane for as far as it runs both ways, and as wide as there is room beside it.
    fn column(&self, lane: Lane, taken: &[Rect]) -> Rect {
        let (ahead, behind) = (self.room(lane, taken), self.room_behind(lane, taken));
        let y = if lane.goes_up { lane.start - ahead } else { lane.start + self.gap - behind };
        let height = ahead - self.gap + behind;
        let beside = || taken.iter().filter(|it| it.y < y + height && y < it.bottom());
        let before = beside().filter(|it| it.x < lane.left).map(|it| it.right() + self.gap);
        let after = beside().filter(|it| it.x >= lane.left).map(|it| it.x - self.gap);
        let (left, right) = (self.area.x, self.area.right());
        Rect::from_edges(before.fold(left, i32::max), y, after.fold(right, i32::min), y + height)
    }
}
