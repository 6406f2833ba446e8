//! Cards slide to their places, and fade in and out.

use std::time::{Duration, Instant};

use super::Card;
use crate::activity::ThreadId;
use crate::model::geometry::{Point, Rect};

const MOVE_LASTS: Duration = Duration::from_millis(180);
const BETWEEN_FRAMES: Duration = Duration::from_millis(16);

/// What stays the same about a card while it moves. An open card fades in over the closed one.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum CardKey {
    Thread(ThreadId, bool),
    Tip(String),
    More,
}

impl CardKey {
    pub fn of(card: &Card) -> Self {
        match card {
            Card::Thread(content) => match &content.id {
                Some(id) => Self::Thread(id.clone(), content.is_open),
                None => Self::Tip(content.title.clone()),
            },
            Card::More(_) => Self::More,
        }
    }
}

/// A card's place and its opacity, from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pose {
    pub bounds: Rect,
    pub opacity: f32,
}

struct MovingCard<P> {
    key: CardKey,
    picture: P,
    from: Pose,
    to: Pose,
    ends: Instant,
}

impl<P> MovingCard<P> {
    fn pose(&self, now: Instant) -> Pose {
        let left = self.ends.saturating_duration_since(now).div_duration_f32(MOVE_LASTS).min(1.0);
        let (from, to, left) = (self.from, self.to, left.powi(3));
        let along = |from: i32, to: i32| to + ((from - to) as f32 * left).round() as i32;
        let corner =
            Point::new(along(from.bounds.x, to.bounds.x), along(from.bounds.y, to.bounds.y));
        Pose {
            bounds: Rect::at(corner, to.bounds.size()),
            opacity: to.opacity + (from.opacity - to.opacity) * left,
        }
    }

    fn head_for(&mut self, now: Instant, to: Pose) {
        if to != self.to {
            (self.from, self.to, self.ends) = (self.pose(now), to, now + MOVE_LASTS);
            self.from.bounds = Rect::at(self.from.bounds.origin(), to.bounds.size());
        }
    }
}

/// The cards on screen, each with a picture of type `P`, on their way to where they belong.
pub struct CardMotion<P> {
    /// Back to front.
    cards: Vec<MovingCard<P>>,
}

impl<P> Default for CardMotion<P> {
    fn default() -> Self {
        Self { cards: Vec::new() }
    }
}

impl<P> CardMotion<P> {
    /// Sets where the cards belong. A new one slides in from `entrance` away. With `None`, nothing
    /// moves or fades.
    pub fn set(&mut self, now: Instant, wanted: Vec<(CardKey, Rect, P)>, entrance: Option<Point>) {
        let mut leaving = std::mem::take(&mut self.cards);
        for (key, bounds, picture) in wanted {
            let to = Pose { bounds, opacity: 1.0 };
            let old = leaving.iter().position(|old| old.key == key).map(|it| leaving.remove(it));
            let mut card = MovingCard { key, picture, from: to, to, ends: now };
            match (old, entrance) {
                (_, None) => {}
                (Some(MovingCard { from, to, ends, .. }), _) => {
                    (card.from, card.to, card.ends) = (from, to, ends)
                }
                (None, Some(step)) => {
                    let bounds = Rect::at(bounds.origin() + step, bounds.size());
                    card.to = Pose { bounds, opacity: 0.0 };
                }
            }
            card.head_for(now, to);
            self.cards.push(card);
        }
        if entrance.is_some() {
            leaving
                .iter_mut()
                .for_each(|card| card.head_for(now, Pose { opacity: 0.0, ..card.to }));
            self.cards.splice(..0, leaving);
        }
    }

    /// Each card as it is now, back to front. Those that have faded out are forgotten.
    pub fn poses(&mut self, now: Instant) -> impl Iterator<Item = (Pose, &P)> {
        self.cards.retain(|card| card.to.opacity > 0.0 || now < card.ends);
        self.cards.iter().map(move |card| (card.pose(now), &card.picture))
    }

    /// All that the cards cover from now until they are still, so that a window needs one size for it.
    pub fn bounds(&self, now: Instant) -> Option<Rect> {
        let is_moving = self.next_frame(now).is_some();
        let reach = |card: &MovingCard<P>| match is_moving {
            true => card.from.bounds.union(card.to.bounds),
            false => card.to.bounds,
        };
        self.cards.iter().map(reach).reduce(Rect::union)
    }

    /// `None` once they are still.
    pub fn next_frame(&self, now: Instant) -> Option<Instant> {
        let end = self.cards.iter().map(|card| card.ends).max().filter(|&end| now < end)?;
        Some(end.min(now + BETWEEN_FRAMES))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEP: Option<Point> = Some(Point::new(0, 10));

    fn card(name: &str, y: i32) -> (CardKey, Rect, ()) {
        (CardKey::Tip(name.into()), Rect::new(0, y, 100, 50), ())
    }

    fn poses(motion: &mut CardMotion<()>, now: Instant) -> Vec<(i32, f32)> {
        motion.poses(now).map(|(pose, ())| (pose.bounds.y, pose.opacity)).collect()
    }

    #[test]
    fn cards_slide_and_fade_and_then_cost_nothing() {
        let (mut motion, start) = (CardMotion::default(), Instant::now());
        motion.set(start, vec![card("a", 200), card("b", 100)], STEP);
        assert_eq!(poses(&mut motion, start), [(210, 0.0), (110, 0.0)]);

        let later = start + MOVE_LASTS;
        assert_eq!(
            (poses(&mut motion, later), motion.next_frame(later)),
            (vec![(200, 1.0), (100, 1.0)], None)
        );
        motion.set(later, vec![card("b", 180)], STEP);
        let midway = later + MOVE_LASTS / 2;
        motion.set(midway, vec![card("b", 180)], STEP);
        assert_eq!(poses(&mut motion, midway), [(200, 0.125), (170, 1.0)]);

        let end = later + MOVE_LASTS;
        assert_eq!((poses(&mut motion, end), motion.next_frame(end)), (vec![(180, 1.0)], None));
        assert_eq!(motion.bounds(end), Some(card("b", 180).1));
    }

    #[test]
    fn with_motion_reduced_each_change_is_at_once() {
        let (mut motion, now) = (CardMotion::default(), Instant::now());
        motion.set(now, vec![card("a", 200)], None);
        motion.set(now, vec![card("b", 100)], None);
        assert_eq!((poses(&mut motion, now), motion.next_frame(now)), (vec![(100, 1.0)], None));
    }
}
