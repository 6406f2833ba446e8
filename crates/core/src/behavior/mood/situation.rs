//! What a mood depends on, which acts that allows, and how a [`Behavior`] supplies it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Mood;
use super::act::ActKind;
use crate::activity::State;
use crate::behavior::Behavior;
use crate::model::geometry::Size;
use crate::model::preferences::Preferences;
use crate::pet::frames::Frames;

/// The activity that the pet acts out.
#[derive(Debug, Clone, Copy)]
pub struct Leading {
    pub state: State,
    pub serial: u64,
    pub news_at: Instant,
    /// How long its turn worked before this state.
    pub worked: Duration,
}

/// Everything outside the mood that decides it.
#[derive(Debug)]
pub struct Situation {
    pub preferences: Preferences,
    pub leading: Option<Leading>,
    /// When the oldest wait began that the user is not looking at, and whose card they have not closed.
    pub unattended_wait: Option<Instant>,
    pub is_away: bool,
    /// The pet is held, or is on its way somewhere.
    pub is_moving: bool,
    /// It is waving or jumping at the user.
    pub is_gesturing: bool,
    /// The pointer is on it or its cards, or it is watching the pointer.
    pub is_engaged: bool,
    /// How far across the pet the pointer is, from 0 to 1, while it is on it with no button down.
    pub hand: Option<f32>,
    pub size: Size,
    /// It is in the left half of its monitor.
    pub has_room_on_right: bool,
}

impl Situation {
    pub fn state(&self) -> State {
        self.leading.map_or(State::Idle, |leading| leading.state)
    }

    /// Whether an act may start, or go on.
    pub fn allows(&self, kind: ActKind) -> bool {
        let (state, is_lively) = (self.state(), self.preferences.is_lively);
        let is_idle = state == State::Idle && !self.is_gesturing;
        let is_allowed = match kind {
            ActKind::Fidget => is_lively && is_idle && !self.is_engaged,
            ActKind::Doze => is_idle && self.is_away,
            ActKind::Greeting => is_idle,
            ActKind::Pleasure => !matches!(state, State::Waiting | State::Failed),
            ActKind::Cheer => is_lively && matches!(state, State::Review | State::Idle),
            ActKind::Nudge => {
                is_lively && self.unattended_wait.is_some() && !self.is_away && !self.is_engaged
            }
        };
        is_allowed && !self.is_moving
    }
}

impl Behavior {
    /// Whether the pet is asleep or nodding off. It then has no interest in the pointer, and soon no timer.
    pub fn is_dozing(&self) -> bool {
        self.mood.is_dozing()
    }

    pub(in crate::behavior) fn update_mood(&mut self, now: Instant, frames: &Arc<Frames>) {
        match self.mood_situation(now).filter(|_| !self.preferences.reduced_motion) {
            Some(situation) => self.mood.update(now, &situation, frames, &mut self.random),
            None => self.mood = Mood::default(),
        }
    }

    fn mood_situation(&self, now: Instant) -> Option<Situation> {
        let (pet, monitor) = (self.placement.rect()?, self.placement.monitor()?);
        let leading = self.activities.leading(now).map(|it| Leading {
            state: it.state,
            serial: it.serial,
            news_at: it.news_at,
            worked: it.worked,
        });
        let waits = self.activities.in_state(State::Waiting);
        let unattended = waits.filter(|it| !self.is_looked_at(it) && !self.cards.is_collapsed(it));
        let is_touched = self.pointer.is_hovering() && !self.pointer.is_pressed();
        let hand = self.cards.pointer().filter(|&point| is_touched && pet.contains(point));
        let is_gazing = self.gaze.direction(now).is_some() && self.may_gaze(now);
        Some(Situation {
            preferences: self.preferences,
            leading,
            unattended_wait: unattended.map(|it| it.since).min(),
            is_away: self.is_away,
            is_moving: self.pointer.is_pressed() || self.movement.is_travelling(),
            is_gesturing: self.gesture.is_some(),
            is_engaged: self.is_being_handled() || is_gazing,
            hand: hand.map(|point| (point.x - pet.x) as f32 / pet.width as f32),
            size: pet.size(),
            has_room_on_right: pet.center().x <= monitor.work_area.center().x,
        })
    }
}
