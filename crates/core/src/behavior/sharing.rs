//! What a pet needs in order to share the screen and the threads with other pets.

use std::time::Instant;

use super::card_lanes::Neighbours;
use super::dialogs::ThreadDialog;
use super::{Behavior, BehaviorEffect, card_layout, card_stack};
use crate::activity::card::NameTag;
use crate::activity::{Activity, ActivityList, State, ThreadId};
use crate::model::geometry::{Point, Rect};
use crate::model::preferences::SavedPosition;
use crate::pet::row::Row;

/// A thread on its way from one pet to another.
pub(crate) struct MovedThread(Activity, ThreadDialog);

impl Behavior {
    /// Another pet, with this one's settings and no threads. It shows once it is given monitors.
    pub(crate) fn companion(
        &mut self,
        now: Instant,
        name_tag: &str,
        width: i32,
        places: Vec<SavedPosition>,
    ) -> Self {
        let mut pet = Self::new(now, width, places);
        pet.name_tag = Some(name_tag.into());
        (pet.preferences, pet.visible, pet.clock) = (self.preferences, self.visible, self.clock);
        pet.full_screens = self.full_screens.clone();
        pet.dialogs = self.dialogs.with_steering_only();
        pet.random = self.random.fork();
        pet.set_away(now, self.is_away);
        pet
    }

    pub(crate) fn activities_mut(&mut self) -> &mut ActivityList {
        &mut self.activities
    }

    /// Call [`Self::catch_up`] after moving threads.
    pub(crate) fn take_thread(&mut self, id: &ThreadId) -> Option<MovedThread> {
        Some(MovedThread(self.activities.remove(id)?, self.dialogs.take(id)))
    }

    pub(crate) fn adopt_thread(&mut self, MovedThread(activity, dialog): MovedThread) {
        self.dialogs.put(&activity.id, dialog);
        self.activities.put(activity);
    }

    pub(crate) fn catch_up(&mut self, now: Instant) {
        self.refresh(now);
    }

    /// Notes the name of another pet's thread, which may be the namesake of any other.
    pub(crate) fn note_name_of(&mut self, activity: &Activity) {
        self.namesakes.note(activity);
    }

    /// Waves, unless a thread needs the user.
    pub(crate) fn wave(&mut self, now: Instant) {
        if self.activities.leading(now).is_none_or(|it| it.state == State::Working) {
            self.gesture = Some(Row::Waving);
            self.refresh(now);
        }
    }

    /// Withdraws its requests to save its place.
    pub(crate) fn forget_unsaved_places(&mut self) {
        self.effects.retain(|effect| !matches!(effect, BehaviorEffect::SavePlaces(_)));
    }

    pub(super) fn name_tag(&self) -> Option<NameTag> {
        Some(NameTag { bounds: self.context()?.tag?, text: self.name_tag.clone()? })
    }

    /// The pet, its tag and the room for its badge. None of them depends on where cards are.
    /// Other pets' cards don't make way for a pet that flies past.
    pub(crate) fn footprint(&self) -> Vec<Rect> {
        let Some(context) = self.context().filter(|_| !self.is_flying()) else { return Vec::new() };
        let states = card_stack::counts(&self.activities).count();
        let badge =
            (states > 0 && !context.is_mini).then(|| card_layout::badge_room(context, states));
        [Some(context.pet), context.tag, badge].into_iter().flatten().collect()
    }

    /// Returns whether they differ from the last ones, so that [`Self::catch_up`] is needed.
    pub(crate) fn set_neighbours(&mut self, neighbours: Neighbours) -> bool {
        let has_changed = self.cards.neighbours != neighbours;
        self.cards.neighbours = neighbours;
        has_changed
    }

    /// Whether the pointer or the keyboard has spread out its cards.
    pub(crate) fn is_in_use(&self) -> bool {
        self.cards.is_expanded()
    }

    /// Whether a button went down on it or on its cards, and has not come up.
    pub(crate) fn is_pressed(&self) -> bool {
        self.pointer.is_pressed() || self.pressed_card.is_some()
    }

    pub(crate) fn is_flying(&self) -> bool {
        self.movement.is_flying()
    }

    /// Whether the point is on its picture, its badge or its tag.
    pub(crate) fn is_drawn_at(&self, point: Point) -> bool {
        self.layout().handles().any(|bounds| bounds.contains(point))
            || self.scene().is_some_and(|scene| scene.takes_click_at(point))
    }

    pub(crate) fn has_card_at(&self, point: Point) -> bool {
        self.layout().cards.iter().any(|(bounds, _)| bounds.contains(point))
    }

    /// Whether the point is on its cell, its badge or its tag.
    pub(crate) fn stands_at(&self, point: Point) -> bool {
        let cell = self.context().map(|context| context.pet);
        self.layout().handles().chain(cell).any(|bounds| bounds.contains(point))
    }

    /// Another pet has the pointer or the keyboard now.
    pub(crate) fn stand_back(&mut self, now: Instant) {
        if self.is_being_handled() || self.is_pressed() {
            self.let_go();
            self.cards.forget_pointer();
            self.refresh(now);
        }
    }

    /// Whether the card that has the keyboard is the last that it would go to.
    pub(crate) fn is_on_last_card(&self) -> bool {
        let has_card = |id| self.layout().cards.iter().any(|(_, card)| card.thread() == Some(id));
        let last = self.activities.ranked().iter().map(|it| &it.id).rfind(|id| has_card(id));
        self.cards.keyed_card().is_some_and(|card| card.id.as_ref() == last)
    }

    /// Takes over another pet's guards against a double click and against stray keys.
    pub(crate) fn share_guards(&mut self, other: &Self) {
        self.last_cleared = self.last_cleared.max(other.last_cleared);
        self.last_stray_key = self.last_stray_key.max(other.last_stray_key);
    }
}
