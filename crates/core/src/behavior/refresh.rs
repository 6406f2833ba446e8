//! What follows from any change: the row, the cards and the timers.
//!
//! The row shown is the first of: moving, a one-off gesture, the mood's act, the leading activity,
//! gaze, idle. An act ends or gives up its row when an agent needs it; see `mood/`.

use std::sync::Arc;
use std::time::Instant;

use super::animator::AnimationRequest;
use super::card_layout::{self, LayoutContext};
use super::card_text::CardSource;
use super::mood::Mood;
use super::timers::{Timer, Timers};
use super::{Behavior, BehaviorEffect, card_stack};
use crate::activity::State;
use crate::model::monitor::Monitor;
use crate::model::preferences::GazeMode;
use crate::pet::frames::Frames;
use crate::pet::row::Row;

impl Behavior {
    pub(super) fn may_gaze(&self, now: Instant) -> bool {
        let allowed = match self.preferences.gaze {
            GazeMode::Idle => self.activities.leading(now).is_none(),
            GazeMode::Always => true,
            GazeMode::Off => false,
        };
        allowed
            && self.shows_character()
            && !self.preferences.reduced_motion
            && self.frames.as_ref().is_some_and(|frames| frames.can_gaze())
    }

    fn request(&self, now: Instant, frames: &Frames) -> AnimationRequest {
        let gaze = self
            .gaze
            .direction(now)
            .filter(|_| self.may_gaze(now))
            .and_then(|to| frames.gaze_cell(to));
        let activity = self.activities.leading(now).map(|activity| match activity.state {
            State::Idle | State::Unreachable => AnimationRequest::Idle,
            State::Working => AnimationRequest::Loop(Row::Working),
            State::Waiting => AnimationRequest::Loop(Row::Waiting),
            State::Review => AnimationRequest::Announce(Row::Review, activity.serial),
            State::Failed => AnimationRequest::Announce(Row::Failed, activity.serial),
        });
        // Gaze can only come before an activity here if the user asked for "always".
        let cues = [
            self.moving_row().map(AnimationRequest::Loop),
            self.gesture.map(AnimationRequest::Once),
            self.mood.cell().map(AnimationRequest::Still),
            gaze.map(AnimationRequest::Still),
            activity,
        ];
        cues.into_iter().flatten().next().unwrap_or(AnimationRequest::Idle)
    }

    /// Brings the animation and the timers in line with whatever just changed.
    pub(super) fn refresh(&mut self, now: Instant) {
        self.refresh_keeping_cards_in(now, None);
    }

    /// As [`Self::refresh`], when only a frame is due. The cards then stay, unless the pet moves.
    pub(super) fn refresh_for_frame(&mut self, now: Instant) {
        self.refresh_keeping_cards_in(now, self.context());
    }

    fn refresh_keeping_cards_in(&mut self, now: Instant, before: Option<LayoutContext>) {
        let expiry = self.activities.expire(now, self.preferences.clear_after);
        self.activities_change_at =
            expiry.into_iter().chain(self.activities.next_change(now)).min();
        let states = card_stack::counts(&self.activities).count();
        self.placement.set_stand_in(self.preferences.mini.then(|| card_layout::badge_size(states)));
        self.mind_full_screen(now);
        self.advance_movement(now);
        self.ask_for_frames();
        if self.preferences.privacy && !self.cards.is_expanded() {
            self.dialogs.conceal();
        }
        let Some(context) = self.context() else {
            self.cards.clear();
            self.mood = Mood::default();
            self.timers = Timers::default();
            return;
        };
        let source = CardSource {
            dialogs: Some(&self.dialogs).filter(|_| self.preferences.answering),
            now,
            clock: self.clock,
            lost_hosts: &self.lost_hosts,
            activities: &self.activities,
            is_private: self.preferences.privacy,
            is_away: self.is_away,
        };
        if before != Some(context) {
            self.cards.rebuild(source, context);
            self.cards.layout.tag = self.name_tag();
        }
        self.timers.set(Timer::Cards, self.cards.next_change);
        self.timers.set(Timer::Movement, self.movement.poll_timeout());
        self.timers.set(Timer::Expiry, expiry);
        self.timers.set(Timer::Yield, self.activities.next_change(now));
        self.timers.set(Timer::Gaze, self.gaze.lets_go(now).filter(|_| self.may_gaze(now)));
        let next_frame = self.animate(now);
        self.timers.set(Timer::Frame, next_frame);
    }

    pub(super) fn context(&self) -> Option<LayoutContext> {
        let pet = self.placement.rect().filter(|_| self.is_visible())?;
        let Monitor { work_area, scale, .. } = *self.placement.monitor()?;
        let tag = card_layout::tag_bounds(pet, work_area, scale, self.preferences.mini);
        Some(LayoutContext {
            pet,
            tag: self.name_tag.as_ref().map(|_| tag),
            work_area,
            scale,
            is_mini: self.preferences.mini,
            is_dragged: self.pointer.drag_row().is_some() || self.movement.is_flying(),
        })
    }

    /// Returns when the next frame is due.
    fn animate(&mut self, now: Instant) -> Option<Instant> {
        let Some(frames) = self.frames.clone().filter(|_| self.shows_character()) else {
            self.mood = Mood::default();
            return None;
        };
        if self.preferences.reduced_motion {
            self.gesture = None;
        }
        self.play(now, &frames);
        if self.animator.has_finished() {
            self.gesture = None;
            self.play(now, &frames);
        }
        let next_frame = self.animator.next_frame(&frames.animations, self.preferences);
        next_frame.into_iter().chain(self.mood.next_change()).min()
    }

    fn play(&mut self, now: Instant, frames: &Arc<Frames>) {
        self.update_mood(now, frames);
        self.animator.rhythm = self.mood.rhythm();
        self.animator.play(now, self.request(now, frames), &frames.animations, self.preferences);
    }

    fn ask_for_frames(&mut self) {
        let width = self.placement.rect().map(|rect| rect.width);
        if width != self.width_asked_for && !self.preferences.mini && !self.is_being_sized() {
            self.width_asked_for = width;
            self.effects.extend(width.map(BehaviorEffect::CutFrames));
        }
    }
}
