//! What `check` was given: one pet, a bare sheet, or the pets in a zip or a folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::{self, Path, PathBuf};
use std::rc::Rc;

use super::places::same_folder;
use super::{CheckReport, PetRoots, loose};
use crate::pet::Problem;
use crate::pet::catalog::{Catalog, Entry};
use crate::pet::folder::{MANIFEST_NAMES, SHEET_NAMES, holds_pet, is_litter, named, too_deep};
use crate::workshop::collection::{Collection, NO_PET};
use crate::workshop::{archive, source};

/// One pet to check.
pub enum CheckTarget {
    /// A pet in a folder, or a built-in one.
    Pet(Entry),
    /// A sheet with no manifest, found by searching a folder. It may be part of some other project,
    /// so `--fix` leaves it alone.
    Stray(Entry),
    /// A zip, and the pet's index in it.
    Zipped(Rc<Collection>, usize),
    /// A sheet by itself.
    Sheet(PathBuf),
    /// A file or folder that should hold a pet, but can't be read as one.
    Unreadable(Problem),
}

/// The pets that a name or a path stands for.
pub enum CheckTargets {
    One(Box<CheckTarget>),
    Several(Vec<CheckTarget>),
}

impl CheckTarget {
    pub fn examine(&self, places: &PetRoots) -> CheckReport {
        match self {
            Self::Pet(entry) => super::examine(entry, Some(places)),
            Self::Stray(entry) => super::examine(entry, Some(places)).unfixable(),
            Self::Zipped(zip, index) => loose::examine_zipped(zip, &zip.pets[*index]).unfixable(),
            Self::Sheet(path) => loose::examine_sheet(path),
            Self::Unreadable(problem) => loose::refused(problem),
        }
    }
}

impl CheckTargets {
    /// Finds what `typed` means. `roots` are the folders in which deskimp looks for pets.
    pub fn find(roots: &[PathBuf], typed: &str) -> anyhow::Result<Self> {
        let path = Path::new(typed);
        // Everything in such a folder is meant as a pet. With only one, it must not be taken for a
        // pet that is one folder too deep.
        if path.is_dir() && roots.iter().any(|root| same_folder(root, path)) {
            let catalog = Catalog::scan(&[path::absolute(path)?], &Catalog::default());
            let pets = catalog.entries.iter().filter(|entry| entry.folder.is_some());
            let pets = pets.map(|entry| CheckTarget::Pet(Entry::clone(entry)));
            let unreadable = catalog.unreadable.iter().cloned().map(CheckTarget::Unreadable);
            return Ok(Self::Several(pets.chain(unreadable).collect()));
        }
        let found = match source::locate(roots, typed) {
            Err(_) if path.is_file() => {
                let file = path::absolute(path)?;
                owner_of(&file).map_or_else(|| in_file(&file), |pet| vec![CheckTarget::Pet(pet)])
            }
            Err(error) => return Err(error),
            Ok(entry) => {
                let is_typed = |own: &Path| same_folder(own, path);
                match &entry.pet {
                    // It is a zip, or a folder with no pet at its top.
                    Err(Problem { file, .. })
                        if entry.folder.as_ref() == Some(file) && is_typed(file) =>
                    {
                        let found = if file.is_file() { in_file(file) } else { in_folder(file) };
                        if found.is_empty() { vec![CheckTarget::Pet(entry)] } else { found }
                    }
                    Ok(pet)
                        if pet.manifest_path.is_none()
                            && pet.sheet_path.as_deref().is_some_and(is_typed) =>
                    {
                        in_file(&path::absolute(path)?)
                    }
                    // One unzipped pet beside zipped ones is not a pet that is a folder too deep.
                    _ if entry.folder.as_deref().is_some_and(is_typed)
                        && too_deep(path).is_some()
                        && children(path).iter().any(|it| is_pet_zip(it)) =>
                    {
                        in_folder(&path::absolute(path)?)
                    }
                    _ => vec![CheckTarget::Pet(entry)],
                }
            }
        };
        Ok(match <[_; 1]>::try_from(found) {
            Ok([only]) => Self::One(Box::new(only)),
            Err(several) => Self::Several(several),
        })
    }
}

/// The pet that a manifest belongs to, or the broken pet whose sheet this is.
fn owner_of(file: &Path) -> Option<Entry> {
    let (folder, alone) = (file.parent()?, [file.to_owned()]);
    if named(&alone, &MANIFEST_NAMES).is_some() {
        return Some(Entry::open(folder));
    }
    named(&alone, &SHEET_NAMES).and(named(&children(folder), &MANIFEST_NAMES))?;
    Some(Entry::open(folder)).filter(|entry| entry.pet.is_err())
}

/// The pets in a zip, or else the file as a sheet.
fn in_file(path: &Path) -> Vec<CheckTarget> {
    let zip = match Collection::open(path) {
        Err(problem) => return vec![CheckTarget::Unreadable(problem)],
        Ok(_) if archive::entry_count(path).is_none() => {
            return vec![CheckTarget::Sheet(path.to_owned())];
        }
        Ok(zip) => Rc::new(zip),
    };
    // Drafts and examples below a pet's own folder are left out, as they are when it is unzipped.
    let count = if zip.main().is_some() { 1 } else { zip.pets.len() };
    let is_draft = |problem: &&Problem| {
        zip.main().is_some_and(|pet| problem.file.starts_with(zip.origin.join(&pet.place)))
    };
    let skipped = zip.skipped.iter().filter(|problem| !is_draft(problem)).cloned();
    let pets = (0..count).map(|index| CheckTarget::Zipped(Rc::clone(&zip), index));
    pets.chain(skipped.map(CheckTarget::Unreadable)).collect()
}

/// The pets below a folder, and those in the zips directly in it.
fn in_folder(folder: &Path) -> Vec<CheckTarget> {
    // A collection leaves out links and copies, but each one directly in the folder needs a check.
    let (zips, mut folders): (BTreeSet<_>, BTreeSet<_>) = children(folder)
        .into_iter()
        .filter(|child| holds_pet(&children(child)) || is_pet_zip(child))
        .partition(|child| child.is_file());
    let mut skipped = match Collection::open(folder) {
        Ok(collection) => {
            folders.extend(collection.pets.iter().filter_map(|pet| collection.folder_of(pet)));
            collection.skipped
        }
        Err(problem) => Vec::from_iter(Some(problem).filter(|it| !it.cause.starts_with(NO_PET))),
    };
    skipped.retain(|problem| !problem.file.ancestors().any(|above| folders.contains(above)));
    let pets = folders.iter().map(|folder| match Entry::open(folder) {
        entry if entry.pet.as_ref().is_ok_and(|pet| pet.manifest_path.is_none()) => {
            CheckTarget::Stray(entry)
        }
        entry => CheckTarget::Pet(entry),
    });
    let zipped = zips.iter().flat_map(|zip| in_file(zip));
    pets.chain(zipped).chain(skipped.into_iter().map(CheckTarget::Unreadable)).collect()
}

fn is_pet_zip(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("zip")) && archive::holds_pet(path)
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| !is_litter(path)).collect()
}
