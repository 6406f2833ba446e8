//! Which project a thread belongs to, and which pet a project gets.
//!
//! A thread belongs to the nearest folder in `project_pets` that it works in or below. A linked git
//! worktree also counts as the same place in the main one. Under `pet_for_each_project`, any other
//! thread belongs to its repository. A remote's paths mean nothing here, so its threads belong to
//! no project.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use crate::activity::{Activity, ActivityList, Host, sanitize};
use crate::pet::index::PetIndex;
use crate::settings::state::SavedProject;
use crate::settings::{ProjectPets, Settings};

const MAX_SAVED_PROJECTS: usize = 64;
/// Beyond this many, the folders that no thread works in are forgotten.
const MAX_KNOWN_FOLDERS: usize = 256;

/// What the file system says of a folder. Its paths are absolute, with their links resolved.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct FolderFacts {
    pub real: PathBuf,
    /// The same place in the main worktree, if the folder is in a linked one.
    pub in_main_worktree: Option<PathBuf>,
    /// The main worktree of its repository, or else the folder itself. The home folder and the
    /// root of the file system are no project's.
    pub root: Option<PathBuf>,
    /// `root` as it is best written in the settings.
    pub written_root: PathBuf,
}

/// A folder whose threads can have a pet of their own.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Project {
    /// A hash of its real path, so that `state.json` holds no path.
    pub id: String,
    pub name: String,
    /// Its key in `project_pets`. `None` if its threads have given only its name.
    pub folder: Option<PathBuf>,
}

/// Whose pet should act out a thread.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Membership {
    /// A folder has yet to be looked at.
    Unknown,
    MainPet,
    /// The name is that of the pet that the settings give it, if they give one.
    Project(Project, Option<String>),
}

/// The settings on projects, and what is known of their folders.
#[derive(Default)]
pub struct Projects {
    configured: ProjectPets,
    has_pet_for_each: bool,
    /// The projects that have had a pet, the latest first.
    saved: Vec<SavedProject>,
    known: HashMap<PathBuf, FolderFacts>,
    wanted: BTreeSet<PathBuf>,
    is_asking: bool,
}

impl Project {
    fn at(real: &Path, folder: Option<&Path>) -> Self {
        let name = real.file_name().unwrap_or(real.as_os_str()).to_string_lossy();
        let name = sanitize(&name).unwrap_or_default();
        Self { id: fingerprint(&real.to_string_lossy()), name, folder: folder.map(Into::into) }
    }
}

impl Projects {
    pub fn new(mut saved: Vec<SavedProject>) -> Self {
        saved.truncate(MAX_SAVED_PROJECTS);
        Self { saved, ..Self::default() }
    }

    /// Returns whether the settings on projects have changed.
    pub fn configure(&mut self, settings: &Settings) -> bool {
        let is_same = self.configured == settings.project_pets
            && self.has_pet_for_each == settings.pet_for_each_project;
        if !is_same {
            self.configured.clone_from(&settings.project_pets);
            self.has_pet_for_each = settings.pet_for_each_project;
            self.known.clear();
        }
        !is_same
    }

    /// Whether any project could get a pet.
    pub fn are_in_use(&self) -> bool {
        self.has_pet_for_each || !self.configured.is_empty()
    }

    pub fn has_pet_for_each(&self) -> bool {
        self.has_pet_for_each
    }

    /// Notes the folders that must be looked at to tell this thread's project. Returns whether all
    /// are known.
    pub fn prepare_for(&mut self, activity: &Activity) -> bool {
        let needed = self.configured.keys().map(PathBuf::as_path).chain(folder_of(activity));
        let missing: Vec<_> = needed.filter(|it| !self.known.contains_key(*it)).collect();
        self.wanted.extend(missing.iter().map(|it| it.to_path_buf()));
        missing.is_empty()
    }

    /// The folders to look at now. One batch is under way at a time.
    pub fn take_wanted(&mut self) -> Option<Vec<PathBuf>> {
        if self.is_asking {
            return None;
        }
        let wanted = std::mem::take(&mut self.wanted).into_iter();
        let wanted: Vec<_> = wanted.filter(|it| !self.known.contains_key(it)).collect();
        self.is_asking = !wanted.is_empty();
        self.is_asking.then_some(wanted)
    }

    pub fn note_folders(&mut self, found: Vec<(PathBuf, FolderFacts)>, listed: &ActivityList) {
        if self.known.len() > MAX_KNOWN_FOLDERS {
            let used: HashSet<_> = listed.ranked().iter().filter_map(folder_of).collect();
            self.known.retain(|it, _| used.contains(&**it) || self.configured.contains_key(it));
        }
        self.known.extend(found);
        self.is_asking = false;
    }

    pub fn membership(&mut self, activity: &Activity) -> Membership {
        if activity.id.host != Host::Local || !self.are_in_use() {
            return Membership::MainPet;
        }
        if !self.prepare_for(activity) {
            return Membership::Unknown;
        }
        match self.project_of(activity) {
            Some((project, Some(pet))) if !pet.is_empty() => {
                Membership::Project(project, Some(pet.into()))
            }
            Some((project, None)) if self.has_pet_for_each => Membership::Project(project, None),
            _ => Membership::MainPet,
        }
    }

    /// A thread's project as far as that is known, and what `project_pets` says of it.
    pub fn project_of(&self, activity: &Activity) -> Option<(Project, Option<&str>)> {
        let mut configured = (self.configured.iter())
            .filter_map(|(folder, pet)| Some((&self.known.get(folder)?.real, folder, pet)));
        let entry = |(real, folder, pet): (&PathBuf, &PathBuf, _)| {
            (Project::at(real, Some(folder)), Some(String::as_str(pet)))
        };
        let Some(folder) = folder_of(activity) else {
            // A script gives only a name, and so does a result that was kept under `privacy`.
            let name = activity.project.as_ref().filter(|_| activity.id.host == Host::Local)?;
            let named = configured.find(|(real, ..)| real.file_name() == Some(name.as_ref()));
            return Some(named.map_or_else(|| (self.named(name), None), entry));
        };
        let facts = self.known.get(folder)?;
        let depth_below = |project: &Path| {
            let places = [Some(&facts.real), facts.in_main_worktree.as_ref()];
            let depth = |(order, place): (usize, &PathBuf)| {
                Some((place.strip_prefix(project).ok()?.components().count(), order))
            };
            places.into_iter().flatten().enumerate().filter_map(depth).min()
        };
        match configured.filter_map(|it| Some((depth_below(it.0)?, it))).min() {
            Some((_, nearest)) => Some(entry(nearest)),
            None => Some((Project::at(facts.root.as_ref()?, Some(&facts.written_root)), None)),
        }
    }

    /// The latest project of this name that had a folder, or else one that is only a name.
    fn named(&self, name: &str) -> Project {
        let own_id = fingerprint(name);
        let known = self.saved.iter().find(|it| it.name == name && it.id != own_id);
        Project { id: known.map_or(own_id, |it| it.id.clone()), name: name.into(), folder: None }
    }

    /// Picks a pet for a project that the settings give none. It is the one that the project had
    /// before unless that is `taken`, and otherwise one that no other project has.
    pub fn pick_pet(
        &self,
        project: &Project,
        index: &PetIndex,
        taken: &[&str],
        can_play: impl Fn(&str) -> bool,
    ) -> Option<String> {
        let configured: Vec<_> =
            self.configured.values().filter_map(|typed| index.find(typed).ok()).collect();
        let cost = |name: &&str| {
            let owners = || self.saved.iter().filter(|it| it.pet.as_deref() == Some(*name));
            let mut order = DefaultHasher::new();
            (&project.id, name).hash(&mut order);
            (
                taken.iter().filter(|it| *it == name).count(),
                configured.iter().any(|pet| *pet.name == **name),
                owners().all(|it| it.id != project.id),
                owners().count(),
                order.finish(),
            )
        };
        let playable = index.pets.iter().filter(|pet| pet.fault.is_none() && can_play(&pet.name));
        playable.map(|pet| &*pet.name).min_by_key(cost).map(Into::into)
    }

    pub fn saved(&self) -> &[SavedProject] {
        &self.saved
    }

    /// What is remembered of a project, which becomes the latest.
    pub fn remember(&mut self, project: &Project) -> &mut SavedProject {
        let old = self.saved.iter().position(|it| it.id == project.id);
        let old = old.map(|index| self.saved.remove(index)).unwrap_or_default();
        let (id, name) = (project.id.clone(), project.name.clone());
        self.saved.insert(0, SavedProject { id, name, ..old });
        self.saved.truncate(MAX_SAVED_PROJECTS);
        &mut self.saved[0]
    }
}

fn folder_of(activity: &Activity) -> Option<&Path> {
    let folder = Path::new(activity.details.folder.as_ref()?);
    (activity.id.host == Host::Local && folder.has_root()).then_some(folder)
}

/// FNV-1a. It is stored, so it must be the same in every release, which std's hasher does not promise.
fn fingerprint(text: &str) -> String {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", text.bytes().fold(0xcbf2_9ce4_8422_2325, step))
}
