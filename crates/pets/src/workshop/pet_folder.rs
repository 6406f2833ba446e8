//! Telling a pet's own folder from one that merely has a sheet in it, such as a project.
//!
//! The loader plays anything that it can, but a command must check here before it moves or changes
//! files.

use std::fs;
use std::path::{Path, PathBuf};

use super::archive;
use crate::pet::catalog::name_of;
use crate::pet::folder::{self, MANIFEST_NAMES, SHEET_NAMES, holds_pet, is_litter, named};

/// The extensions of files that often come with a pet: its readme, its licence and pictures of it.
const COMPANIONS: [&str; 7] = ["md", "txt", "png", "webp", "gif", "jpg", "jpeg"];

/// Whether `remove` and `install --force` may move this to the trash. They may move a broken pet,
/// and also a link or an empty folder, since nothing is lost with those.
pub fn may_discard(path: &Path) -> bool {
    if path.is_symlink() {
        return true;
    }
    if path.is_file() {
        return archive::holds_pet(path);
    }
    fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none())
        || may_change(path)
        || has(path, &SHEET_NAMES) && is_among_pets(path)
        || folder::too_deep(path).is_some_and(|inner| has(&inner, &MANIFEST_NAMES))
}

/// Whether `check --fix` may write in this folder, and move a pet that is too deep up into it.
pub fn may_change(path: &Path) -> bool {
    let Some(inner) = folder::too_deep(path) else {
        let is_bare_sheet =
            || is_among_pets(path) || entries(path).iter().all(|it| is_companion(it));
        return has(path, &MANIFEST_NAMES) || has(path, &SHEET_NAMES) && is_bare_sheet();
    };
    let mut beside = entries(path).into_iter().filter(|entry| *entry != inner);
    if is_among_pets(path) {
        holds_pet(&entries(&inner)) && beside.all(|entry| is_companion(&entry))
    } else {
        has(&inner, &MANIFEST_NAMES) && beside.all(|entry| is_system_litter(&entry))
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

fn has(folder: &Path, names: &[&str]) -> bool {
    named(&entries(folder), names).is_some()
}

/// Whether a folder is really inside a `pets` or `avatars` folder, and not just linked there.
fn is_among_pets(folder: &Path) -> bool {
    let is_root = |parent: &Path| parent.ends_with("pets") || parent.ends_with("avatars");
    !folder.is_symlink() && folder.parent().is_some_and(is_root)
}

/// Whether a file is of a kind that often comes with a pet, such as a readme.
fn is_companion(path: &Path) -> bool {
    let name = name_of(path).to_lowercase();
    let extension = path.extension().unwrap_or_default();
    let is_document = ["readme", "licen", "copying"].iter().any(|start| name.starts_with(start))
        || COMPANIONS.iter().any(|it| extension.eq_ignore_ascii_case(it));
    is_system_litter(path) || path.is_file() && is_document
}

/// Whether a path is a hidden file that can be ignored. `.git` cannot, since it marks a project.
fn is_system_litter(path: &Path) -> bool {
    is_litter(path) && !path.ends_with(".git")
}
