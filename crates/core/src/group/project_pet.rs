//! One project's pet, from when it is sent for until it has left.
//!
//! It fades in and waves. Once its threads are over it stays for a moment, in case another turn
//! begins, and then waves and fades out.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{GroupEffect, PetGroup};
use crate::behavior::{Behavior, BehaviorEffect};
use crate::model::scene::PetId;
use crate::pet::frames::Frames;
use crate::projects::{Project, Projects};

const LINGERS_FOR: Duration = Duration::from_secs(5);
const WAVES_FOR: Duration = Duration::from_millis(700);
const FADES_FOR: Duration = Duration::from_millis(240);
const BETWEEN_FADE_STEPS: Duration = Duration::from_millis(30);

/// A pet whose frames are needed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WantedPet {
    /// Names this wish in the answers. It stays the same while only the width changes.
    pub ticket: u64,
    /// As the settings give it, which may be a display name.
    pub name: String,
    /// In device pixels.
    pub width: i32,
}

/// A pet that acts out one project's threads.
pub struct ProjectPet {
    pub id: PetId,
    pub project: Project,
    pub behavior: Behavior,
    pub(super) wanted: WantedPet,
    /// Whether we picked it, since the settings name none.
    pub(super) is_picked: bool,
    /// The exact name of the pet whose frames it has.
    loaded: Option<String>,
    /// Whether it can take threads.
    pub(super) is_ready: bool,
    stage: Stage,
    opacity: u8,
    next_change: Option<Instant>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Stage {
    SentFor,
    /// It began to fade in at this time.
    Arriving(Instant),
    Busy,
    /// It has no threads, and starts to leave at this time.
    Lingering(Instant),
    /// It began to wave goodbye at this time.
    Leaving(Instant),
    Gone,
}

impl ProjectPet {
    pub(super) fn new(id: PetId, project: Project, behavior: Behavior, width: i32) -> Self {
        Self {
            id,
            project,
            behavior,
            wanted: WantedPet { ticket: 0, name: String::new(), width },
            is_picked: false,
            loaded: None,
            is_ready: false,
            stage: Stage::SentFor,
            opacity: 0,
            next_change: None,
        }
    }

    pub fn name(&self) -> &str {
        self.loaded.as_ref().unwrap_or(&self.wanted.name)
    }

    /// How opaque to draw it, in 255ths.
    pub fn opacity(&self) -> u8 {
        self.opacity
    }

    /// Whether its frames are asked for.
    pub(super) fn is_wanted(&self) -> bool {
        !self.wanted.name.is_empty()
    }

    /// Stops asking for frames that can't be had. Returns the name that it asked for.
    pub(super) fn give_up(&mut self) -> String {
        self.is_ready = false;
        std::mem::take(&mut self.wanted.name)
    }

    pub(super) fn has_arrived(&self) -> bool {
        self.stage != Stage::SentFor
    }

    pub(super) fn poll_timeout(&self) -> Option<Instant> {
        self.next_change
    }

    pub(super) fn set_frames(&mut self, now: Instant, name: String, frames: Arc<Frames>) {
        let is_another = self.loaded.as_ref().is_some_and(|old| *old != name);
        (self.loaded, self.is_ready) = (Some(name), true);
        self.behavior.set_frames(now, frames, is_another);
    }

    /// Leaves without lingering, if its last thread has gone to another pet.
    pub(super) fn hurry(&mut self, now: Instant) {
        if self.has_arrived() && !self.has_threads() {
            self.stage = Stage::Lingering(now);
        }
    }

    /// Takes what the pet asks for. Its size and its places are saved with its project.
    pub(super) fn take_effects(&mut self, projects: &mut Projects) -> Vec<GroupEffect> {
        let (mut effects, mut must_save) = (Vec::new(), false);
        while let Some(effect) = self.behavior.poll_effect() {
            must_save |=
                matches!(effect, BehaviorEffect::SaveSize(_) | BehaviorEffect::SavePlaces(_));
            match effect {
                BehaviorEffect::SaveSize(size) => {
                    projects.remember(&self.project).size = Some(size)
                }
                BehaviorEffect::SavePlaces(places) => {
                    projects.remember(&self.project).places = places
                }
                BehaviorEffect::CutFrames(width) => self.wanted.width = width,
                other => effects.push(GroupEffect::Pet(self.id, other)),
            }
        }
        let is_remembered = || {
            let saved = projects.saved().iter().find(|it| it.id == self.project.id);
            saved.is_some_and(|it| it.pet == self.loaded)
        };
        if self.is_picked && self.has_arrived() && !is_remembered() {
            projects.remember(&self.project).pet.clone_from(&self.loaded);
            must_save = true;
        }
        effects.extend(must_save.then(|| GroupEffect::SaveProjects(projects.saved().to_vec())));
        effects
    }

    fn has_threads(&self) -> bool {
        !self.behavior.activities().ranked().is_empty()
    }

    /// Moves on to the stage that is due.
    fn advance(&mut self, now: Instant) {
        let pet = &self.behavior;
        let is_played_with = pet.is_being_handled() || pet.is_pressed() || pet.is_flying();
        let is_needed = self.has_threads() || is_played_with;
        let is_seen = self.behavior.is_visible();
        let moves = is_seen && !self.behavior.preferences().reduced_motion;
        self.stage = match self.stage {
            Stage::Arriving(since) if moves && now < since + FADES_FOR => self.stage,
            Stage::SentFor => self.stage,
            _ if is_needed => Stage::Busy,
            _ if !is_seen => Stage::Gone,
            Stage::Arriving(_) | Stage::Busy => Stage::Lingering(now + LINGERS_FOR),
            Stage::Lingering(until) if now < until => self.stage,
            Stage::Lingering(_) if moves => {
                self.behavior.wave(now);
                Stage::Leaving(now)
            }
            Stage::Leaving(since) if now < since + WAVES_FOR + FADES_FOR => self.stage,
            Stage::Lingering(_) | Stage::Leaving(_) | Stage::Gone => Stage::Gone,
        };
        // The share of a fade that is over, and when its next step is due.
        let fade = |start: Instant| {
            let steps = (now - start).as_nanos() / BETWEEN_FADE_STEPS.as_nanos();
            let end_of_step = BETWEEN_FADE_STEPS * (steps as u32 + 1);
            let share = end_of_step.div_duration_f32(FADES_FOR + BETWEEN_FADE_STEPS);
            ((share * 255.0) as u8, Some(start + end_of_step))
        };
        (self.opacity, self.next_change) = match self.stage {
            Stage::Arriving(since) => fade(since),
            Stage::Lingering(until) => (u8::MAX, Some(until)),
            Stage::Leaving(since) if now < since + WAVES_FOR => (u8::MAX, Some(since + WAVES_FOR)),
            Stage::Leaving(since) => {
                let (gone, next) = fade(since + WAVES_FOR);
                (u8::MAX - gone, next)
            }
            Stage::SentFor | Stage::Busy | Stage::Gone => (u8::MAX, None),
        };
    }
}

impl PetGroup {
    /// Lets pets arrive and leave. Returns whether any has left.
    pub(super) fn follow_visits(&mut self, now: Instant) -> bool {
        for index in 0..self.others.len() {
            let pet = &mut self.others[index];
            if !pet.has_arrived() && pet.has_threads() {
                let id = pet.id;
                pet.stage = Stage::Arriving(now);
                self.projects.remember(&pet.project);
                self.put_on_screen(now, id, true);
                self.others[index].behavior.wave(now);
                self.effects.push_back(GroupEffect::SaveProjects(self.projects.saved().to_vec()));
            } else if !pet.has_arrived() && (pet.is_ready || !pet.is_wanted()) {
                pet.stage = Stage::Gone;
                continue;
            }
            self.others[index].advance(now);
        }
        if self.others.iter().all(|pet| pet.stage != Stage::Gone) {
            return false;
        }
        self.take_effects();
        for pet in self.others.extract_if(.., |pet| pet.stage == Stage::Gone) {
            self.main.share_guards(&pet.behavior);
        }
        true
    }
}
