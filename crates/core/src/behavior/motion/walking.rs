//! Roaming as part of one pet: what it is told, and how it moves the pet.

use std::time::Instant;

use super::flight::{Edge, Impact};
use super::roaming::Situation;
use super::room::feet_of;
use super::route::Spot;
use crate::activity::{Activity, State};
use crate::behavior::{Behavior, BehaviorEffect};
use crate::model::geometry::Rect;
use crate::model::location::WindowBounds;

/// What keeps a pet from roaming, apart from its own threads and cards.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum RoamingLimit {
    #[default]
    None,
    /// Another pet shows cards, which a stroll would push about.
    NoStrolls,
    /// The pets are minimised, or a menu is open.
    HoldStill,
}

impl Behavior {
    /// Takes the areas that a walk must not end on, such as other pets' [`Self::claimed_rect`].
    pub fn set_other_pets(&mut self, rects: Vec<Rect>) {
        self.movement.roaming.other_pets = rects;
    }

    /// The pet's cell, or while it walks or flies, the cell that it will stop in.
    pub fn claimed_rect(&self) -> Option<Rect> {
        let flown_to = self.placement.home_spot().filter(|_| self.movement.is_flying());
        let end = self.movement.roaming.destination().or(flown_to);
        end.map(Spot::cell).or_else(|| self.placement.rect())
    }

    /// The cell of the place that the user chose, which the pet may have wandered from.
    pub(crate) fn home_rect(&self) -> Option<Rect> {
        self.placement.home_spot().map(Spot::cell)
    }

    /// Starts afresh after a move that the user did not make, which calls off no errand.
    pub(crate) fn restart_roaming(&mut self, now: Instant) {
        self.movement.roaming.reset();
        self.refresh(now);
    }

    pub fn limit_roaming(&mut self, now: Instant, limit: RoamingLimit) {
        if std::mem::replace(&mut self.movement.limit, limit) != limit && self.preferences.roam {
            self.refresh(now);
        }
    }

    /// Takes the answer to a [`BehaviorEffect::FindWindow`]. One that it did not ask for is ignored.
    pub fn handle_window_found(&mut self, now: Instant, serial: u64, bounds: Option<WindowBounds>) {
        let Some(situation) = self.roaming_situation(now) else { return };
        let window = bounds.and_then(|bounds| {
            let (window, monitor) = bounds.on_monitor(self.placement.monitors())?;
            // The pet would only have to step aside there.
            let is_covered = self.full_screens.claim(monitor.bounds);
            (!is_covered).then(|| (window, self.placement.room_on(monitor)))
        });
        self.movement.roaming.go_to_window(now, situation, serial, window);
        self.refresh(now);
    }

    /// Whether it needs to know where the pointer is, to keep away from it.
    pub(in crate::behavior) fn may_roam(&self) -> bool {
        self.preferences.roam && self.may_move() && !self.is_away
    }

    pub(super) fn roam(&mut self, now: Instant, is_frame_due: bool) {
        if !self.preferences.roam {
            if !self.movement.is_flying() {
                self.placement.wander(None);
            }
            return self.movement.roaming.reset();
        }
        // The first update stops a walk before its next step, and the second follows on from its end.
        self.update_roaming(now);
        let Some(situation) = self.roaming_situation(now).filter(|_| is_frame_due) else { return };
        if let Some(stride) = self.movement.roaming.stride(now, situation) {
            self.placement.wander(Some(stride.feet));
            if let Some(speed) = stride.landing {
                self.movement.body.hit(Impact { edge: Edge::Bottom, speed });
            }
        }
        self.update_roaming(now);
    }

    fn update_roaming(&mut self, now: Instant) {
        let Some(situation) = self.roaming_situation(now) else { return };
        if self.movement.roaming.update(now, situation, &mut self.random) {
            let sought = self.wait_to_go_to(now).map(|wait| Box::new(self.sought(wait)));
            self.effects.extend(sought.map(BehaviorEffect::FindWindow));
        }
    }

    /// The leading wait, unless the user is in its terminal already.
    fn wait_to_go_to(&self, now: Instant) -> Option<&Activity> {
        let leading = self.activities.leading(now);
        leading.filter(|it| it.state == State::Waiting && it.has_window() && !self.is_looked_at(it))
    }

    fn roaming_situation(&self, now: Instant) -> Option<Situation> {
        let (footing, layout) = (self.footing()?, self.layout());
        let cards = layout.cards.iter().map(|&(bounds, _)| bounds);
        let is_needed = self.activities.leading(now).is_some_and(|it| it.state > State::Working);
        Some(Situation {
            here: Spot { feet: feet_of(footing.pet), room: footing.room },
            extent: cards.chain(layout.handles()).fold(footing.pet, Rect::union),
            home: self.placement.home_spot()?,
            must_hold_still: self.is_away
                || self.is_being_handled()
                || self.pointer.is_pressed()
                || self.pressed_card.is_some()
                || self.movement.is_flying()
                || self.movement.limit == RoamingLimit::HoldStill,
            may_stroll: !is_needed
                && layout.cards.is_empty()
                && self.movement.limit == RoamingLimit::None,
            wait: self.wait_to_go_to(now).map(|wait| wait.serial),
        })
    }
}
