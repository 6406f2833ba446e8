//! A whole core, with stand-ins for the file system and for the loader of pets.

use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use deskimp_core::activity::{AgentEvent, Details, Report, State};
use deskimp_core::app::{Core, Effect, Event, LoadedPet};
use deskimp_core::model::geometry::Rect;
use deskimp_core::model::input::Input;
use deskimp_core::model::location::SessionLocation;
use deskimp_core::pet::choice::LoadReason;
use deskimp_core::pet::index::{PetIndex, PetSummary};
use deskimp_core::projects::FolderFacts;
use deskimp_core::protocol::ProjectPetStatus;
use deskimp_core::settings::parse;
use deskimp_core::settings::state::PersistentState;

use crate::answering::rig::Rig;
use crate::stage::{V2, monitor};

pub const SCREEN: Rect = Rect::new(0, 0, 2000, 1000);
pub const PETS: [&str; 9] = ["imp", "fox", "owl", "cat", "dog", "elk", "bee", "ant", "yak"];

pub struct Office(Rig);

impl Office {
    pub fn new(settings: &str) -> Self {
        Self::with(settings, serde_json::from_str(r#"{"greeted": true}"#).unwrap())
    }

    pub fn with(settings: &str, state: PersistentState) -> Self {
        let now = std::time::Instant::now();
        let core = Core::new(now, parse(settings).unwrap().settings, state, None);
        let mut office = Self(Rig { core, now, draws: true, effects: Vec::new() });
        office.input(Input::Monitors(vec![monitor(SCREEN, 1.0)]));
        let (name, frames, reason) = ("imp".into(), Arc::clone(&V2), LoadReason::Transient);
        office.handle(Event::PetLoaded(LoadedPet { name, frames, reason, request: None }));
        office.list_pets();
        office
    }

    pub fn list_pets(&mut self) {
        let summary = |name: &str| {
            Arc::new(PetSummary {
                name: name.into(),
                display_name: name.into(),
                ..Default::default()
            })
        };
        let index = PetIndex { pets: PETS.map(summary).into(), built_in: PETS.into() };
        self.handle(Event::Pets { index, watch_failure: None });
    }

    /// Starts again from what was last saved.
    pub fn restart(&self, settings: &str) -> Self {
        let saved = self.effects.iter().rev().find_map(|effect| match effect {
            Effect::SaveState(state) => Some(serde_json::to_string(state).unwrap()),
            _ => None,
        });
        Self::with(settings, serde_json::from_str(&saved.unwrap()).unwrap())
    }

    pub fn configure(&mut self, settings: &str) {
        let before = Box::new(self.core.settings().clone());
        self.handle(Event::SettingsEdited {
            before,
            after: parse(settings).unwrap().settings.into(),
        });
        self.serve();
    }

    /// Reports a thread, and answers what the core then asks for.
    pub fn work(&mut self, id: &str, folder: &str, state: State) {
        self.agent(AgentEvent::Report(report(id, folder, state)));
        self.serve();
    }

    pub fn serve(&mut self) {
        let is_asked =
            |it: &Effect| matches!(it, Effect::LookAtFolders(_) | Effect::LoadProjectPets(_));
        while let Some(index) = self.effects.iter().position(is_asked) {
            match self.effects.remove(index) {
                Effect::LookAtFolders(folders) => {
                    let found = folders.into_iter().map(|it| (it.clone(), facts_of(&it)));
                    self.handle(Event::FoldersFound(found.collect()));
                }
                Effect::LoadProjectPets(wanted) => {
                    for pet in wanted {
                        let loaded = match PETS.contains(&&*pet.name) {
                            true => Ok((pet.name, Arc::clone(&V2))),
                            false => Err(format!("there is no pet named {}", pet.name)),
                        };
                        self.handle(Event::ProjectPetLoaded(pet.ticket, loaded));
                    }
                }
                _ => unreachable!(),
            }
        }
    }

    pub fn project_pets(&self) -> Vec<ProjectPetStatus> {
        self.core.status(self.now).project_pets
    }

    pub fn pet(&self, project: &str) -> ProjectPetStatus {
        self.project_pets().into_iter().find(|it| it.project == project).unwrap()
    }

    /// The name of the pet that acts out this thread.
    pub fn holder(&self, id: &str) -> String {
        let main = self.core.behavior().activities().ranked().iter().any(|it| it.id.key == id);
        let others =
            self.project_pets().into_iter().filter(|it| it.activities.contains(&id.into()));
        let all = main.then(|| "imp".into()).into_iter().chain(others.map(|it| it.pet));
        all.collect::<Vec<String>>().join(" and ")
    }
}

pub fn report(id: &str, folder: &str, state: State) -> Report {
    Report {
        id: id.into(),
        agent: "codex".into(),
        state,
        title: Some(id.into()),
        details: Box::new(Details { folder: Some(folder.into()), ..Details::default() }),
        location: SessionLocation::Link("app://thread".into(), None),
        ..Report::default()
    }
}

/// Each folder in `/code` is a repository, which has a worktree of the same name in `/trees`.
fn facts_of(folder: &Path) -> FolderFacts {
    let in_main_worktree = folder.strip_prefix("/trees").ok().map(|it| Path::new("/code").join(it));
    let root: PathBuf = in_main_worktree.as_deref().unwrap_or(folder).iter().take(3).collect();
    FolderFacts {
        real: folder.into(),
        in_main_worktree,
        root: Some(root.clone()),
        written_root: root,
    }
}

impl Deref for Office {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.0
    }
}

impl DerefMut for Office {
    fn deref_mut(&mut self) -> &mut Rig {
        &mut self.0
    }
}
