//! One pet's tag, badge and cards as Scenes. Each is painted only when what it says has changed.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use deskimp_core::activity::State;
use deskimp_core::activity::card::motion::{CardKey, CardMotion, Pose};
use deskimp_core::activity::card::{Card, CardLayout, SHADOW};
use deskimp_core::behavior::Behavior;
use deskimp_core::model::geometry::{Point, Rect, Size, scaled};
use deskimp_core::model::scene::{Filter, Layer, Quad, Scene};
use deskimp_core::model::sprite::Sprite;
use deskimp_paint::drawing::Drawing;
use deskimp_paint::theme::Theme;
use deskimp_paint::{badge, card, tag};

use super::fonts::LazyFonts;

/// Changes that come faster than this are painted together.
const BETWEEN_PAINTS: Duration = Duration::from_millis(40);
/// How far a new card slides, in logical pixels. It stays within the gap between it and the pet.
const ENTRANCE: i32 = SHADOW;

/// What a painted sprite shows.
#[derive(PartialEq)]
#[allow(clippy::large_enum_variant, reason = "all but two are cards")]
enum Picture {
    Badge(Vec<(State, usize)>),
    Tag(String),
    Card(Card),
}

/// Keeps each painted card until it changes, and moves it to its place.
#[derive(Default)]
pub struct CardPainter {
    painted: Vec<((Picture, Size, Theme), Arc<Sprite>)>,
    /// How each card was last painted, so that the next time only its changes are.
    drawings: HashMap<CardKey, (Drawing, Arc<Sprite>)>,
    last_paint: Option<Instant>,
    badge: Option<Scene>,
    tag: Option<Scene>,
    motion: CardMotion<Arc<Sprite>>,
    /// The last frame of the cards, and when the next is due if they are moving.
    frame: (Option<Scene>, Option<Instant>),
    /// What is painted, unless it is waiting for fonts.
    shown: Option<(CardLayout, Theme)>,
    /// When to draw the next frame, or catch up with a change that was held back.
    due: Option<Instant>,
}

impl CardPainter {
    pub fn scenes(
        &mut self,
        now: Instant,
        behavior: &Behavior,
        fonts: &mut LazyFonts,
        theme: Theme,
    ) -> Vec<(Layer, Scene)> {
        let layout = behavior.layout();
        let is_stale =
            self.shown.as_ref().is_none_or(|shown| (&shown.0, shown.1) != (layout, theme));
        let held_until =
            self.last_paint.map(|last| last + BETWEEN_PAINTS).filter(|&due| is_stale && now < due);
        let repaints = is_stale && held_until.is_none();
        if repaints {
            self.paint(now, behavior, fonts, theme);
            let is_whole = self.painted.len() == layout.cards.len() + layout.handles().count();
            self.shown = is_whole.then(|| (layout.clone(), theme));
        }
        if repaints || self.frame.1.is_some_and(|due| due <= now) {
            self.frame = (self.cards_scene(now), self.motion.next_frame(now));
        }
        self.due = held_until.into_iter().chain(self.frame.1).min();
        let scenes =
            [(Layer::Tag, &self.tag), (Layer::Badge, &self.badge), (Layer::Cards, &self.frame.0)];
        scenes.into_iter().filter_map(|(layer, scene)| Some((layer, scene.clone()?))).collect()
    }

    /// Leaves twice as long as a turn's drawing took for other work, before the cards are drawn
    /// again. On a slow machine they would otherwise hold up every report.
    pub fn note_drawing_time(&mut self, now: Instant, took: Duration) {
        let rested = now + 3 * took;
        if self.last_paint == Some(now) {
            self.last_paint = Some(now + (3 * took).saturating_sub(BETWEEN_PAINTS));
        }
        self.frame.1 = self.frame.1.map(|due| due.max(rested));
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.due
    }

    /// Whether the last scenes showed the cards as they are, and at rest.
    pub fn is_settled(&self, layout: &CardLayout) -> bool {
        self.shown.as_ref().is_some_and(|(shown, _)| shown == layout) && self.due.is_none()
    }

    pub fn waits_for_fonts(&self) -> bool {
        self.shown.is_none()
    }

    fn paint(&mut self, now: Instant, behavior: &Behavior, fonts: &mut LazyFonts, theme: Theme) {
        let (layout, before) = (behavior.layout(), std::mem::take(&mut self.painted));
        let mut sprite = |subject, size, paint: &mut dyn FnMut() -> Option<Arc<Sprite>>| {
            let key = (subject, size, theme);
            let kept =
                before.iter().find(|(old, _)| *old == key).map(|(_, sprite)| Arc::clone(sprite));
            let fresh = || paint().inspect(|_| self.last_paint = Some(now));
            let sprite = kept.or_else(fresh)?;
            self.painted.push((key, Arc::clone(&sprite)));
            Some(sprite)
        };

        self.badge = layout.badge.as_ref().and_then(|shown| {
            let mut paint = || badge::paint(shown, layout.scale, theme).map(Arc::new);
            let sprite =
                sprite(Picture::Badge(shown.counts.clone()), shown.bounds.size(), &mut paint)?;
            Some(Scene::single(shown.bounds, sprite, Filter::Smooth))
        });
        self.tag = layout.tag.as_ref().and_then(|shown| {
            let mut paint =
                || tag::paint(&mut fonts.get()?.lock(), shown, layout.scale, theme).map(Arc::new);
            let sprite = sprite(Picture::Tag(shown.text.clone()), shown.bounds.size(), &mut paint)?;
            Some(Scene::single(shown.bounds, sprite, Filter::Smooth))
        });
        let place = |(rect, shown): &(Rect, Card)| {
            let mut paint = || {
                let (fonts, key) = (fonts.get()?, CardKey::of(shown));
                let drawing =
                    card::draw(&mut fonts.lock(), shown, rect.size(), layout.scale, theme);
                let before = self.drawings.get(&key).map(|(drawing, sprite)| (drawing, &**sprite));
                let sprite = Arc::new(drawing.paint(&mut fonts.lock(), before)?);
                self.drawings.insert(key, (drawing, Arc::clone(&sprite)));
                Some(sprite)
            };
            let sprite = sprite(Picture::Card(shown.clone()), rect.size(), &mut paint)?;
            Some((CardKey::of(shown), rect.grown(scaled(SHADOW, layout.scale)), sprite))
        };
        let cards: Vec<_> = layout.cards.iter().filter_map(place).collect();
        self.drawings.retain(|key, _| cards.iter().any(|(shown, ..)| shown == key));
        let step = scaled(if layout.goes_up { ENTRANCE } else { -ENTRANCE }, layout.scale);
        self.motion.set(now, cards, behavior.animates_cards().then_some(Point::new(0, step)));
    }

    fn cards_scene(&mut self, now: Instant) -> Option<Scene> {
        let quad = |(Pose { bounds, opacity }, sprite): (Pose, &Arc<Sprite>)| {
            let sprite = match (opacity * 255.0) as u8 {
                255 => Arc::clone(sprite),
                opacity => Arc::new(sprite.faded(opacity)),
            };
            Quad::new(sprite, bounds, Filter::Smooth)
        };
        let mut quads: Vec<_> = self.motion.poses(now).map(quad).collect();
        let bounds = self.motion.bounds(now)?;
        for Quad { target, .. } in &mut quads {
            *target = Rect::at(target.origin() - bounds.origin(), target.size());
        }
        Some(Scene::new(bounds, quads))
    }
}
