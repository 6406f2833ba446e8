//! Moves each thread to the pet that it belongs to, and sends for the pets that are needed.
//!
//! The main pet takes whatever no other can: the threads of a project whose pet can't be loaded,
//! or that is past the limit. So no thread is ever unseen.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{GroupEffect, MAX_PETS, PetGroup, ProjectPet, WAITING_ROOM, WantedPet};
use crate::activity::ThreadId;
use crate::model::diagnostic::Diagnostic;
use crate::model::geometry::scaled;
use crate::model::menu::Resize;
use crate::model::preferences::WIDTHS;
use crate::model::scene::PetId;
use crate::pet::frames::Frames;
use crate::pet::index::PetIndex;
use crate::projects::{FolderFacts, Membership, Project};
use crate::settings::Settings;

/// The longest that a new thread waits for its pet before the main one shows it.
const LONGEST_WAIT: Duration = Duration::from_millis(700);

impl PetGroup {
    pub fn set_projects(&mut self, now: Instant, settings: &Settings) {
        if self.projects.configure(settings) {
            if self.merged.is_none() && self.projects.are_in_use() {
                self.merged = Some(self.main.activities().clone());
            }
            self.unplayable.clear();
            self.reassign(now);
        }
    }

    /// Takes the installed pets. Those that could not be loaded are tried again.
    pub fn set_index(&mut self, now: Instant, index: PetIndex) {
        self.index = Some(index);
        self.unplayable.clear();
        self.reassign(now);
    }

    pub fn set_main_frames(&mut self, now: Instant, name: &str, frames: Arc<Frames>, greet: bool) {
        self.main_name = Some(name.into());
        self.main.set_frames(now, frames, greet);
        self.reassign(now);
    }

    pub fn handle_folders(&mut self, now: Instant, found: Vec<(PathBuf, FolderFacts)>) {
        self.projects.note_folders(found, self.merged.as_ref().unwrap_or(self.main.activities()));
        self.reassign(now);
    }

    /// Takes the frames for a [`WantedPet`] with the pet's exact name, or why there are none.
    pub fn handle_loaded(
        &mut self,
        now: Instant,
        ticket: u64,
        loaded: Result<(String, Arc<Frames>), String>,
    ) {
        let Some(pet) = self.others.iter_mut().find(|it| it.wanted.ticket == ticket) else {
            return;
        };
        match loaded {
            Ok((name, frames)) => pet.set_frames(now, name, frames),
            Err(cause) => drop(self.unplayable.insert(pet.give_up(), cause)),
        }
        self.reassign(now);
    }

    /// Sizes a project's pet, and remembers that.
    pub fn resize_project_pet(&mut self, now: Instant, id: PetId, resize: Resize) {
        let Some(pet) = self.others.iter_mut().find(|pet| pet.id == id) else { return };
        pet.behavior.resize(now, resize);
        self.projects.remember(&pet.project).size = Some(pet.behavior.placement().width());
        self.effects.push_back(GroupEffect::SaveProjects(self.projects.saved().to_vec()));
        self.settle(now);
    }

    /// One for each project's pet that could not be loaded.
    pub fn diagnostics(&self) -> impl Iterator<Item = Diagnostic> {
        self.unplayable.values().map(|cause| Diagnostic::missing("project pets", cause))
    }

    fn reassign(&mut self, now: Instant) {
        self.must_reassign = true;
        self.settle(now);
    }

    /// Moves these threads, or all of them if that is due, to where they belong.
    pub(super) fn assign(&mut self, now: Instant, mut threads: Vec<ThreadId>) {
        // A card's menu names its project, so that is looked up when the pointer comes.
        for (_, card) in self.main.layout().cards.iter().filter(|_| self.main.is_in_use()) {
            let activity = card.thread().and_then(|id| self.main.activities().get(id));
            activity.into_iter().for_each(|activity| _ = self.projects.prepare_for(activity));
        }
        let Some(merged) = &self.merged else { return };
        let has_waited = self.waiting_ends.is_some_and(|end| end <= now);
        if std::mem::take(&mut self.must_reassign) || has_waited {
            threads = merged.ranked().iter().map(|it| it.id.clone()).collect();
        }
        let (mut givers, mut takers) = (BTreeSet::new(), BTreeSet::new());
        for id in threads {
            let Some(activity) = self.merged.as_ref().and_then(|it| it.get(&id)) else { continue };
            let home = match self.projects.membership(activity) {
                Membership::Unknown => None,
                Membership::MainPet => Some(PetId::MAIN),
                Membership::Project(project, pet) => self.pet_for(now, project, pet),
            };
            let Some((from, _)) = self.holder_of(&id) else { continue };
            let to =
                home.unwrap_or(if from == WAITING_ROOM && has_waited { PetId::MAIN } else { from });
            if to != from
                && let Some(thread) = self.get_mut(from).and_then(|pet| pet.take_thread(&id))
            {
                self.get_mut(to).expect("a thread's home is in the group").adopt_thread(thread);
                givers.insert(from);
                takers.insert(to);
            }
        }
        for &id in givers.union(&takers) {
            self.get_mut(id).into_iter().for_each(|pet| pet.catch_up(now));
        }
        self.others.iter_mut().filter(|it| givers.contains(&it.id)).for_each(|it| it.hurry(now));
        let is_anyone_waiting = !self.waiting_room.activities().ranked().is_empty();
        self.waiting_ends =
            is_anyone_waiting.then(|| self.waiting_ends.unwrap_or(now + LONGEST_WAIT));
        if !is_anyone_waiting && self.others.is_empty() && !self.projects.are_in_use() {
            self.merged = None;
        }
    }

    /// The pet that is to hold a project's threads. `None` while that is not known, or not loaded.
    fn pet_for(&mut self, now: Instant, project: Project, chosen: Option<String>) -> Option<PetId> {
        let own = self.others.iter().position(|pet| pet.project.id == project.id);
        let free_id = (1..MAX_PETS).map(PetId).find(|&id| self.get(id).is_none());
        let Some(id) = own.map(|index| self.others[index].id).or(free_id) else {
            return Some(PetId::MAIN);
        };
        let can_play = |name: &str| !self.unplayable.contains_key(name);
        let is_picked = chosen.is_none();
        let picked =
            own.map(|index| &self.others[index]).filter(|it| it.is_picked && it.is_wanted());
        let name =
            match chosen.or(picked.map(|it| it.wanted.name.clone()).filter(|it| can_play(it))) {
                Some(name) => Some(name).filter(|name| can_play(name)),
                None => {
                    let others = self.others.iter().filter(|pet| pet.id != id);
                    let taken: Vec<_> =
                        others.map(ProjectPet::name).chain([self.main_name.as_deref()?]).collect();
                    self.projects.pick_pet(&project, self.index.as_ref()?, &taken, can_play)
                }
            };
        let Some(name) = name else { return Some(PetId::MAIN) };
        let index = own.unwrap_or_else(|| self.send_for(now, id, project.clone()));
        let pet = &mut self.others[index];
        pet.project.folder = project.folder.or(pet.project.folder.take());
        pet.is_picked = is_picked;
        if pet.wanted.name != name {
            self.last_ticket += 1;
            pet.wanted = WantedPet { ticket: self.last_ticket, name, width: pet.wanted.width };
        }
        pet.is_ready.then_some(id)
    }

    /// Adds a pet that has no name or frames yet, and returns its index.
    fn send_for(&mut self, now: Instant, id: PetId, project: Project) -> usize {
        let saved = self.projects.saved().iter().find(|it| it.id == project.id);
        let size = saved.and_then(|it| it.size).filter(|size| WIDTHS.contains(size));
        let size = size.unwrap_or(self.main.placement().width());
        let places = saved.map(|it| it.places.clone()).unwrap_or_default();
        let mut behavior = self.main.companion(now, &project.name, size, places);
        behavior.set_measure(now, self.measure.clone().map(|it| Box::new(it) as _));
        let width = scaled(size, self.main.placement().scale());
        self.others.push(ProjectPet::new(id, project, behavior, width));
        self.others.len() - 1
    }
}
