//! Every pet we can see, broken ones too. A scan reads manifests and sheet headers, never pixels.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use deskimp_core::model::text::one_line;
pub(super) use deskimp_core::pet::index::find;
use deskimp_os::file_version::{FileIdentity, FileVersion};

use super::folder::{self, FileDependencies};
use super::{BUILT_IN, BuiltIn, Pet, Problem, interrupted};

/// One pet in the catalog, playable or broken.
#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    /// The folder's name, which identifies the pet.
    pub name: String,
    /// The pet's folder, or `None` for a built-in pet.
    pub folder: Option<PathBuf>,
    pub pet: Result<Pet, Problem>,
    dependencies: FileDependencies,
}

impl Entry {
    /// The entry of the default built-in pet, the imp.
    pub fn built_in() -> Self {
        Self::embedded(&BUILT_IN[0])
    }

    pub(super) fn embedded(files: &'static BuiltIn) -> Self {
        Self {
            name: files.name.into(),
            folder: None,
            pet: Ok(Pet::embedded(files)),
            dependencies: FileDependencies::default(),
        }
    }

    /// Reads the pet in a folder. A broken pet gives an entry that holds its problem.
    pub fn open(path: &Path) -> Self {
        let mut dependencies = FileDependencies::default();
        let pet = folder::open(path, &mut dependencies);
        Self { name: name_of(path), folder: Some(path.to_owned()), pet, dependencies }
    }

    /// Looks one pet up by its exact name, without the cost of a scan.
    pub fn open_named(roots: &[PathBuf], name: &str) -> Option<Self> {
        roots.iter().for_each(|root| interrupted::restore(root));
        let mut folders = roots.iter().map(|root| root.join(name));
        match folders.find(|path| name_of(path) == name && is_candidate(path)) {
            Some(path) => Some(Self::open(&path)),
            None => BUILT_IN.iter().find(|files| files.name == name).map(Self::embedded),
        }
    }

    pub fn display_name(&self) -> String {
        let own = self.pet.as_ref().ok().and_then(|pet| pet.display_name.clone());
        own.unwrap_or_else(|| one_line(&self.name, 60))
    }

    /// A copy of this entry that is marked as broken.
    pub fn broken(&self, problem: Problem) -> Self {
        Self { pet: Err(problem), ..self.clone() }
    }

    /// When anything was last added to its folder.
    pub fn added(&self) -> Option<SystemTime> {
        self.folder_stamp()?.modified
    }

    /// The file system's identity for the pet's folder, which survives a rename.
    pub(super) fn identity(&self) -> Option<FileIdentity> {
        self.folder_stamp().map(|stamp| stamp.identity)
    }

    /// Whether its files are as they were when it was opened.
    pub fn is_up_to_date(&self) -> bool {
        self.dependencies.are_unchanged()
    }

    /// Whether the two would be cut into the same frames.
    pub fn plays_like(&self, other: &Self) -> bool {
        let same_layout = matches!((&self.pet, &other.pet), (Ok(a), Ok(b)) if (a.grid, a.embedded) == (b.grid, b.embedded) && a.animations == b.animations);
        same_layout && self.sheet_stamp() == other.sheet_stamp()
    }

    /// The version of the sheet's file. It changes whenever the pixels may have changed.
    pub fn sheet_stamp(&self) -> Option<FileVersion> {
        let sheet = self.pet.as_ref().ok()?.sheet_path.as_ref()?;
        self.dependencies.0.iter().find(|(path, _)| path == sheet)?.1
    }

    /// The paths to watch for changes to this pet. Watching a folder covers the plain files in it.
    pub fn paths_to_watch(&self) -> impl Iterator<Item = PathBuf> {
        let paths = self.dependencies.0.iter().map(|(path, _)| path);
        paths
            .filter(|path| !path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()))
            .cloned()
    }

    fn folder_stamp(&self) -> Option<FileVersion> {
        self.dependencies.0.first()?.1
    }
}

/// Every pet in the pets folders, and the built-in ones.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Catalog {
    /// The pets, sorted by display name.
    pub entries: Vec<Arc<Entry>>,
    /// Folders of pets that exist but can't be read.
    pub unreadable: Vec<Problem>,
}

impl Catalog {
    /// Scans the folders of pets, reusing the entries of `previous` whose files have not changed.
    /// If two pets have the same name, the one in the earlier root wins.
    pub fn scan(roots: &[PathBuf], previous: &Self) -> Self {
        let known: HashMap<_, _> =
            previous.entries.iter().map(|entry| (entry.folder.as_deref(), entry)).collect();
        let reused = |folder: &Path| {
            known
                .get(&Some(folder))
                .filter(|entry| entry.is_up_to_date())
                .map(|entry| Arc::clone(entry))
        };
        let mut catalog = Self::default();
        for path in folders(roots, &mut catalog.unreadable) {
            catalog.entries.push(reused(&path).unwrap_or_else(|| Arc::new(Entry::open(&path))));
        }
        for files in BUILT_IN {
            if catalog.get(files.name).is_none() {
                let kept = previous.get(files.name).filter(|entry| entry.folder.is_none());
                let new = || Arc::new(Entry::embedded(files));
                catalog.entries.push(kept.cloned().unwrap_or_else(new));
            }
        }
        catalog.entries.sort_by_cached_key(|entry| place(&entry.display_name(), &entry.name));
        catalog
    }

    /// Finds a pet by its exact folder name.
    pub fn get(&self, name: &str) -> Option<&Arc<Entry>> {
        self.entries.iter().find(|entry| entry.name == name)
    }

    /// Finds a pet by its folder name, or else by its display name, ignoring case.
    pub fn find(&self, typed: &str) -> Result<&Arc<Entry>, String> {
        find(
            &self.entries,
            typed,
            |entry| (&entry.name, entry.display_name()),
            |entry| entry.folder.is_none(),
        )
    }

    /// Marks a pet as broken after its sheet failed to decode. The mark lasts until its files
    /// change.
    pub fn mark_broken(&mut self, tried: &Entry, problem: Problem) {
        if let Some(entry) = self.entries.iter_mut().find(|entry| ***entry == *tried) {
            *entry = Arc::new(tried.broken(problem));
        }
    }

    /// The user's playable pets, the most recently added first.
    pub fn newest_first(&self) -> Vec<&Arc<Entry>> {
        let mut entries: Vec<_> = self
            .entries
            .iter()
            .filter(|entry| entry.folder.is_some() && entry.pet.is_ok())
            .collect();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.added()));
        entries
    }
}

/// Lists the pets' folders: one for each name, from the earliest root that has it.
pub(super) fn folders(roots: &[PathBuf], unreadable: &mut Vec<Problem>) -> Vec<PathBuf> {
    let (mut folders, mut names) = (Vec::new(), HashSet::new());
    for root in roots {
        interrupted::restore(root);
        match fs::read_dir(root) {
            Ok(listing) => {
                let paths = listing.flatten().map(|entry| entry.path());
                folders
                    .extend(paths.filter(|path| is_candidate(path) && names.insert(name_of(path))));
            }
            Err(error) => {
                unreadable.extend(root.exists().then(|| Problem::unreadable(root, &error)))
            }
        }
    }
    folders
}

/// The key by which pets are sorted.
pub(super) fn place(display_name: &str, name: &str) -> (String, String) {
    (display_name.to_lowercase(), name.to_owned())
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether a path should be listed as a pet: a folder, a broken link, or a zip not yet unpacked.
fn is_candidate(path: &Path) -> bool {
    if folder::is_litter(path) {
        return false;
    }
    match path.metadata() {
        Ok(metadata) if metadata.is_dir() => true,
        Ok(_) => {
            path.extension().is_some_and(|e| e.eq_ignore_ascii_case("zip"))
                && !path.with_extension("").is_dir()
        }
        Err(_) => path.is_symlink(),
    }
}
