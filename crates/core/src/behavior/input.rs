//! What the pointer does to the pet and its cards.

use std::time::{Duration, Instant};

use super::card_stack::CardTarget;
use super::pointer_state::Motion;
use super::timers::Timer;
use super::{Behavior, BehaviorEffect};
use crate::activity::Activity;
use crate::activity::window::FindWindowError;
use crate::model::geometry::Point;
use crate::model::input::Button;
use crate::model::menu::Resize;
use crate::pet::row::Row;

/// How long the wheel must be still before its result is saved and the frames are cut anew.
const WHEEL_SETTLES: Duration = Duration::from_millis(250);
const WHEEL_STEP: f64 = 1.08;
/// The second half of a double click would clear whatever had slid under the pointer, unread.
const DOUBLE_CLICK: Duration = Duration::from_millis(400);
/// Time enough to cross the gap between the pet and a card.
const CROSSING: Duration = Duration::from_millis(400);

impl Behavior {
    pub fn handle_pointer(&mut self, now: Instant, point: Point) {
        self.timers.stop(Timer::Leave);
        self.movement.note_pointer(now, Some(point));
        // A pet that flies past the pointer is not being pointed at.
        let is_in_reach = self.is_visible() && !self.movement.is_flying();
        let Some(pet) = self.placement.rect().filter(|_| is_in_reach) else { return };
        let is_drawn_there =
            self.scene().map_or(pet.contains(point), |scene| scene.takes_click_at(point));
        match self.pointer.move_to(now, point, pet, is_drawn_there, self.placement.scale()) {
            Motion::None => return,
            Motion::Passed => {}
            Motion::Entered => self.gesture = self.gesture.or(Some(Row::Jumping)),
            Motion::Dragged { grip } => {
                self.gesture = None;
                self.placement.carry(point, grip);
                self.swing(now, point, grip);
            }
        }
        self.cards.follow(now, point, pet, self.pointer.is_hovering());
        self.gaze.follow(now, self.placement.rect().unwrap_or(pet), point);
        self.refresh(now);
    }

    /// The pointer has left our windows, on a desktop where we can't see it elsewhere.
    pub fn handle_pointer_left(&mut self, now: Instant) {
        self.movement.note_pointer(now, None);
        if self.is_being_handled() {
            self.timers.set(Timer::Leave, Some(now + CROSSING));
        }
    }

    /// A pet that jumps out from under the pointer would otherwise land on it and jump again.
    pub(super) fn give_up_on_pointer(&mut self, now: Instant) {
        if self.timers.is_set(Timer::Leave) && self.gesture == Some(Row::Jumping) {
            self.timers.set(Timer::Leave, Some(now + CROSSING));
        } else if self.timers.expire(Timer::Leave, now) {
            self.pointer.leave();
            self.cards.forget_pointer();
        }
    }

    pub fn handle_press(&mut self, now: Instant, button: Button, point: Point) {
        self.handle_pointer(now, point);
        let Some(pet) =
            self.placement.rect().filter(|_| self.is_visible() && button == Button::Primary)
        else {
            return;
        };
        if self.catch(now, point) {
            return self.refresh(now);
        }
        let is_on_pet_or_badge = self.layout().handles().chain([pet]).any(|it| it.contains(point));
        match self.cards.target_at(point) {
            Some(target) => self.pressed_card = Some(target),
            None if is_on_pet_or_badge => self.pointer.press(point, pet),
            // It is on a card that is fading out.
            None => {}
        }
    }

    pub fn handle_release(&mut self, now: Instant, button: Button, point: Point) {
        self.handle_pointer(now, point);
        match button {
            Button::Secondary if self.is_visible() && !self.pointer.is_pressed() => {
                self.effects.push_back(BehaviorEffect::OpenMenu(point))
            }
            Button::Secondary => {}
            Button::Primary => {
                let was_dragged = self.pointer.drag_row().is_some();
                let clicked_pet = self.pointer.is_pressed() && !was_dragged;
                if was_dragged {
                    self.throw(now);
                }
                self.drop_pet();
                if was_dragged {
                    self.stay_despite_full_screen();
                }
                // A card that has moved under the pointer since the press was not the one meant.
                match self
                    .pressed_card
                    .take()
                    .filter(|pressed| self.cards.target_at(point).as_ref() == Some(pressed))
                {
                    _ if self.last_cleared.is_some_and(|then| now < then + DOUBLE_CLICK) => {}
                    Some(CardTarget::Button(pressed)) => {
                        pressed.into_iter().for_each(|pressed| self.press_button(pressed))
                    }
                    Some(target) => {
                        self.click_card(now, target);
                        self.cards.rearrange();
                    }
                    None if clicked_pet => self.click_pet(now),
                    None => {}
                }
            }
        }
        self.refresh(now);
    }

    pub fn handle_wheel(&mut self, now: Instant, notches: f32) {
        let is_on_pet = self
            .scene()
            .zip(self.cards.pointer())
            .is_some_and(|(scene, pointer)| scene.cell().contains(pointer));
        let steps = if is_on_pet { self.pointer.turn_wheel(now, notches) } else { 0 };
        if steps != 0 {
            let width = f64::from(self.placement.width()) * WHEEL_STEP.powi(steps);
            self.slide_size(now, width.round() as i32);
        } else if !is_on_pet {
            self.cards.turn_wheel(now, notches);
            self.refresh(now);
        }
    }

    /// One of a run of widths. Only the last is saved, and has frames cut for it.
    pub fn slide_size(&mut self, now: Instant, width: i32) {
        self.placement.resize(Resize::To(width));
        self.timers.set(Timer::Wheel, Some(now + WHEEL_SETTLES));
        self.refresh(now);
    }

    /// Takes the answer to a [`BehaviorEffect::Visit`]. Finished work clears only if it was reached.
    pub fn handle_visit(
        &mut self,
        now: Instant,
        activity: &Activity,
        result: Result<(), FindWindowError>,
    ) {
        match result {
            Ok(()) => {
                self.clear(activity);
                // The user has gone there, wherever the pointer was left.
                self.cards.contract();
            }
            Err(error) => self.cards.show_notice(now, &activity.id, error.to_string()),
        }
        self.refresh(now);
    }

    fn click_pet(&mut self, now: Instant) {
        match self.activities.leading(now).cloned() {
            Some(activity) => self.visit(now, activity),
            None => self.gesture = Some(Row::Waving),
        }
    }

    fn click_card(&mut self, now: Instant, target: CardTarget) {
        let id = match &target {
            CardTarget::Thread(id) | CardTarget::Close(id) => id,
            CardTarget::Tip => return self.cards.close_tip(),
            CardTarget::Button(_) => return,
            CardTarget::More => return self.cards.turn_page(),
        };
        self.cards.close_notice(id);
        let Some(activity) = self.activities.get(id).cloned() else { return };
        if matches!(target, CardTarget::Thread(_)) {
            self.visit(now, activity);
        } else if activity.state.can_be_dismissed() {
            self.last_cleared = Some(now);
            self.clear(&activity);
        } else {
            self.cards.collapse(&activity);
            self.cards.contract();
        }
    }

    pub(super) fn visit(&mut self, now: Instant, activity: Activity) {
        let is_finished = activity.state.is_finished();
        if is_finished {
            self.last_cleared = Some(now);
        }
        if activity.has_window() {
            self.effects.push_back(BehaviorEffect::Visit(Box::new(self.sought(&activity))));
        } else if is_finished {
            // There is nowhere to go, so the card itself is all there is to see.
            self.clear(&activity);
        } else {
            self.cards.show_notice(now, &activity.id, FindWindowError::Unknown.to_string());
        }
    }

    /// Clears finished work, unless its thread has moved on since.
    fn clear(&mut self, activity: &Activity) {
        if self.activities.get(&activity.id).is_some_and(|it| it.serial == activity.serial) {
            let _ = self.activities.dismiss(&activity.id.to_string());
        }
    }
}
