//! All the pets on screen: the main one, and those of projects.
//!
//! Each thread is held by exactly one [`Behavior`]. The group passes news to the pet that it
//! concerns, moves threads to the pets that they belong to, and keeps the pets out of each other's
//! way.

mod arrangement;
mod assignment;
mod free_place;
mod input;
mod pacing;
mod project_pet;
mod threads;

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use self::pacing::Pacing;
pub use self::project_pet::{ProjectPet, WantedPet};
use crate::activity::card::{CardContent, MeasureText, Typeface};
use crate::activity::{ActivityList, State, ThreadId};
use crate::behavior::{Behavior, BehaviorEffect};
use crate::model::geometry::Rect;
use crate::model::monitor::Monitor;
use crate::model::preferences::Preferences;
use crate::model::scene::PetId;
use crate::model::wall_clock::WallClock;
use crate::pet::index::PetIndex;
use crate::projects::Projects;
use crate::settings::state::{PersistentState, SavedProject};

/// The most pets on screen, the main one included.
pub const MAX_PETS: u8 = 8;
const WAITING_ROOM: PetId = PetId(u8::MAX);

/// What the pets ask of the rest of the core.
#[derive(Debug)]
pub enum GroupEffect {
    Pet(PetId, BehaviorEffect),
    LookAtFolders(Vec<PathBuf>),
    LoadPets(Vec<WantedPet>),
    SaveProjects(Vec<SavedProject>),
}

/// The pets, and the threads that they act out between them.
pub struct PetGroup {
    main: Behavior,
    main_name: Option<String>,
    others: Vec<ProjectPet>,
    /// A pet that never shows. It holds a new thread for the moment that it takes to find its pet,
    /// so that the main pet does not start to act it out.
    waiting_room: Behavior,
    /// When the threads that are still waiting go to the main pet.
    waiting_ends: Option<Instant>,
    /// A copy of every pet's activities. `None` while the main pet has them all.
    merged: Option<ActivityList>,
    changed: HashSet<ThreadId>,
    last_serial: u64,
    projects: Projects,
    /// Whether any thread may belong elsewhere now, and not only those that have changed.
    must_reassign: bool,
    index: Option<PetIndex>,
    /// Why each of these pets could not be loaded.
    unplayable: BTreeMap<String, String>,
    /// As the loader was last told.
    wanted: Vec<WantedPet>,
    last_ticket: u64,
    monitors: Vec<Monitor>,
    measure: Option<SharedMeasure>,
    /// The pet that last had the pointer or the keyboard.
    current: PetId,
    /// No pet may roam now.
    holds_still: bool,
    pacing: Pacing,
    effects: VecDeque<GroupEffect>,
}

/// One set of fonts, which all the pets measure with.
#[derive(Clone)]
struct SharedMeasure(Arc<Mutex<Box<dyn MeasureText>>>);

impl MeasureText for SharedMeasure {
    fn text_width(&mut self, text: &str, typeface: Typeface) -> f32 {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).text_width(text, typeface)
    }
}

impl PetGroup {
    pub fn new(now: Instant, width: i32, state: &PersistentState) -> Self {
        Self {
            main: Behavior::new(now, width, state.places.clone()),
            main_name: None,
            others: Vec::new(),
            waiting_room: Behavior::new(now, width, Vec::new()),
            waiting_ends: None,
            merged: None,
            changed: HashSet::new(),
            last_serial: 0,
            projects: Projects::new(state.projects.clone()),
            must_reassign: false,
            index: None,
            unplayable: BTreeMap::new(),
            wanted: Vec::new(),
            last_ticket: 0,
            monitors: Vec::new(),
            measure: None,
            current: PetId::MAIN,
            holds_still: false,
            pacing: Pacing::default(),
            effects: VecDeque::new(),
        }
    }

    pub fn main(&self) -> &Behavior {
        &self.main
    }

    /// The projects' pets that have arrived.
    pub fn project_pets(&self) -> impl Iterator<Item = &ProjectPet> {
        self.others.iter().filter(|pet| pet.has_arrived())
    }

    /// The main pet, and then those that have arrived.
    pub fn iter(&self) -> impl Iterator<Item = (PetId, &Behavior)> {
        let others = self.project_pets().map(|pet| (pet.id, &pet.behavior));
        [(PetId::MAIN, &self.main)].into_iter().chain(others)
    }

    /// The pet that last had the pointer or the keyboard.
    pub fn current(&self) -> &Behavior {
        self.get(self.current).unwrap_or(&self.main)
    }

    pub fn projects(&self) -> &Projects {
        &self.projects
    }

    /// Lets one pet take some news, and then has the others follow. A pet that has left takes none.
    pub fn change<T>(
        &mut self,
        now: Instant,
        id: PetId,
        change: impl FnOnce(&mut Behavior) -> T,
    ) -> Option<T> {
        let serial = self.last_serial;
        let pet = self.get_mut(id)?;
        pet.activities_mut().count_from(serial);
        let result = change(pet);
        self.last_serial = pet.activities().last_serial();
        self.settle(now);
        Some(result)
    }

    /// As [`Self::change`], for the main pet.
    pub fn change_main(&mut self, now: Instant, change: impl FnOnce(&mut Behavior)) {
        self.change(now, PetId::MAIN, change);
    }

    /// As [`Self::change`], for news that concerns every pet and adds no thread.
    pub fn change_all(&mut self, now: Instant, change: impl FnMut(&mut Behavior)) {
        self.holders_mut().for_each(change);
        self.settle(now);
    }

    pub fn set_seed(&mut self, seed: u64) {
        self.main.set_seed(seed);
    }

    pub fn set_clock(&mut self, clock: WallClock) {
        self.holders_mut().for_each(|pet| pet.set_clock(clock));
    }

    pub fn set_monitors(&mut self, now: Instant, monitors: Vec<Monitor>) {
        self.main.set_monitors(now, monitors.clone());
        self.monitors = monitors;
        for id in self.project_pets().map(|pet| pet.id).collect::<Vec<_>>() {
            self.put_on_screen(now, id, false);
        }
        self.settle(now);
    }

    pub fn set_full_screens(&mut self, now: Instant, covered: &[Rect]) {
        self.change_all(now, |pet| pet.set_full_screens(now, covered.to_vec()));
    }

    pub fn set_away(&mut self, now: Instant, is_away: bool) {
        self.merged.iter_mut().for_each(|merged| merged.set_away(now, is_away));
        self.change_all(now, |pet| pet.set_away(now, is_away));
    }

    pub fn set_measure(&mut self, now: Instant, measure: Option<Box<dyn MeasureText>>) {
        let shared = measure.map(|measure| SharedMeasure(Arc::new(Mutex::new(measure))));
        self.measure.clone_from(&shared);
        self.change_all(now, |pet| {
            pet.set_measure(now, shared.clone().map(|it| Box::new(it) as _))
        });
    }

    /// Tips are the main pet's.
    pub fn show_tip(&mut self, now: Instant, tip: CardContent) {
        self.change_main(now, |pet| pet.show_tip(now, tip));
    }

    /// This pet's cards as they are now have been on screen, at rest, since this time.
    pub fn handle_cards_drawn(&mut self, now: Instant, id: PetId, since: Instant) {
        self.change(now, id, |pet| pet.handle_cards_drawn(now, since));
    }

    pub fn handle_timeout(&mut self, now: Instant) {
        self.change_all(now, |pet| pet.handle_timeout(now));
    }

    pub fn poll_effect(&mut self) -> Option<GroupEffect> {
        self.effects.pop_front()
    }

    /// When to call [`Self::handle_timeout`] next.
    pub fn poll_timeout(&self) -> Option<Instant> {
        let visits = self.others.iter().filter_map(ProjectPet::poll_timeout);
        visits.chain(self.pacing.wake_at()).chain(self.waiting_ends).min()
    }

    /// Whether any pet is on screen.
    pub fn is_visible(&self) -> bool {
        self.iter().any(|(_, pet)| pet.is_visible())
    }

    /// Whether every wait and result is with a pet that is on screen.
    pub fn shows_all_news(&self) -> bool {
        let has_news = |pet: &Behavior| {
            pet.activities().ranked().first().is_some_and(|it| it.state > State::Working)
        };
        self.is_visible() && self.iter().all(|(_, pet)| pet.is_visible() || !has_news(pet))
    }

    pub fn is_away(&self) -> bool {
        self.main.is_away()
    }

    pub fn clock(&self) -> WallClock {
        self.main.clock()
    }

    pub fn preferences(&self) -> Preferences {
        self.main.preferences()
    }

    /// Everything that can hold threads, on screen or not.
    fn holders(&self) -> impl Iterator<Item = (PetId, &Behavior)> {
        let others = self.others.iter().map(|pet| (pet.id, &pet.behavior));
        [(PetId::MAIN, &self.main), (WAITING_ROOM, &self.waiting_room)].into_iter().chain(others)
    }

    fn holders_mut(&mut self) -> impl Iterator<Item = &mut Behavior> {
        let others = self.others.iter_mut().map(|pet| &mut pet.behavior);
        [&mut self.main, &mut self.waiting_room].into_iter().chain(others)
    }

    fn get(&self, id: PetId) -> Option<&Behavior> {
        self.holders().find(|(own, _)| *own == id).map(|(_, pet)| pet)
    }

    fn get_mut(&mut self, id: PetId) -> Option<&mut Behavior> {
        let index = self.holders().position(|(own, _)| own == id)?;
        self.holders_mut().nth(index)
    }

    /// Does what any change to a pet may have made due.
    fn settle(&mut self, now: Instant) {
        let changed = self.gather_changes(now);
        self.assign(now, changed);
        while self.follow_visits(now) {
            // A pet has left, and a project that had to do without may take its place.
            self.must_reassign = true;
            self.assign(now, Vec::new());
        }
        self.arrange(now);
        self.gather_changes(now);
        self.take_effects();
        let deadlines =
            self.iter().map(|(id, pet)| (id, pet.poll_timeout(), pet.is_being_handled()));
        let deadlines: Vec<_> = deadlines.collect();
        self.pacing.update(now, &deadlines);
    }

    fn take_effects(&mut self) {
        while let Some(effect) = self.main.poll_effect() {
            self.effects.push_back(GroupEffect::Pet(PetId::MAIN, effect));
        }
        while self.waiting_room.poll_effect().is_some() {}
        for pet in &mut self.others {
            self.effects.extend(pet.take_effects(&mut self.projects));
        }
        self.effects.extend(self.projects.take_wanted().map(GroupEffect::LookAtFolders));
        let wanted = self.others.iter().filter(|pet| pet.is_wanted()).map(|pet| &pet.wanted);
        if !wanted.clone().eq(&self.wanted) {
            self.wanted = wanted.cloned().collect();
            self.effects.push_back(GroupEffect::LoadPets(self.wanted.clone()));
        }
    }
}
