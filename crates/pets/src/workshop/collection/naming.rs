//! Choosing the names of the pets in a zip or a folder.

use std::collections::{HashMap, HashSet};
use std::iter;
use std::path::Path;

use deskimp_core::model::text::folded;

use crate::pet::manifest::Manifest;
use crate::workshop::install::name::{from_file_name, numbered, safe_name, without_revision};

/// What a pet could be named after.
pub struct NameClues {
    /// The name of the zip or folder that was given, and then of each folder down to the pet's.
    folders: Vec<String>,
    pub id: Option<String>,
    pub display_name: Option<String>,
}

impl NameClues {
    pub fn new(source_name: &str, folder: &Path, manifest: Option<&Manifest>) -> Self {
        let parts = folder.iter().map(|part| part.to_string_lossy().into_owned());
        Self {
            folders: iter::once(source_name.to_owned()).chain(parts).collect(),
            id: manifest.and_then(|manifest| safe_name(manifest.get("id")?.as_str()?)),
            display_name: manifest.and_then(Manifest::display_name),
        }
    }

    /// The name of the pet's own folder, unless it is generic or a repository's.
    pub fn folder_name(&self) -> Option<String> {
        own_name(self.folders.last()?)
    }

    /// The best name, if anything suggests one.
    pub fn name(&self) -> Option<String> {
        // A repository's folders have names such as `codex` or `pixel`, except directly in `pets`.
        let is_in_repository = self.folders.iter().any(|name| is_repository(name));
        let trusts_folder = !is_in_repository || self.parent() == Some("pets");
        let nearest = || {
            let name = self.folders.iter().rev().find_map(|name| from_file_name(name))?;
            from_file_name(without_revision(&name))
        };
        (self.folder_name().filter(|_| trusts_folder))
            .or_else(|| self.id.clone().filter(|id| from_file_name(id).is_some()))
            .or_else(|| self.folder_name())
            .or_else(nearest)
            .or_else(|| self.id.clone())
            .or_else(|| safe_name(self.display_name.as_ref()?))
    }

    fn parent(&self) -> Option<&str> {
        self.folders.iter().rev().nth(1).map(String::as_str)
    }

    /// The names to try in turn, while another pet has the same one.
    fn choices(&self) -> Vec<String> {
        let with_folder = |front: Option<&str>| {
            let (front, folder) = (front?, self.folders.last()?);
            let has_front = folder.to_lowercase().contains(&front.to_lowercase());
            safe_name(&if has_front { folder.clone() } else { format!("{front}-{folder}") })
        };
        let first = self.name().unwrap_or("pet".into());
        let others = [self.id.clone(), with_folder(self.id.as_deref()), with_folder(self.parent())];
        let others = others.into_iter().map(|name| name.unwrap_or(first.clone()));
        iter::once(first.clone()).chain(others).collect()
    }
}

/// A folder's name as a pet's, unless it is generic or a repository's.
pub fn own_name(folder: &str) -> Option<String> {
    from_file_name(folder).filter(|_| !is_repository(folder))
}

/// Whether a zip or a folder is named as a repository or its download is, such as `cat-main`.
fn is_repository(name: &str) -> bool {
    from_file_name(name)
        .is_some_and(|name| without_revision(&name) != name || folded(&name).contains("codexpet"))
}

/// Gives each pet a name that no other has, in any case. The first pet keeps its best name if
/// `first_is_main`.
pub fn distinct_names(pets: &[&NameClues], first_is_main: bool) -> Vec<String> {
    let mut choices: Vec<_> = pets.iter().map(|pet| pet.choices().into_iter()).collect();
    let mut names: Vec<_> = choices.iter_mut().filter_map(Iterator::next).collect();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        let mut counts = HashMap::<_, usize>::new();
        names.iter().for_each(|name| *counts.entry(name.to_lowercase()).or_default() += 1);
        for (name, rest) in names.iter_mut().zip(&mut choices).skip(first_is_main.into()) {
            if counts[&name.to_lowercase()] > 1
                && let Some(next) = rest.next()
            {
                (*name, has_changed) = (next, true);
            }
        }
    }
    let mut taken = HashSet::new();
    let first_free = |name: String| {
        let mut spellings = iter::once(name.clone()).chain(numbered(&name));
        spellings.find(|name| taken.insert(name.to_lowercase())).unwrap_or(name.clone())
    };
    names.into_iter().map(first_free).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clues(path: &str, id: &str) -> NameClues {
        let folders = path.split('/').map(String::from).collect();
        NameClues { folders, id: safe_name(id), display_name: None }
    }

    #[test]
    fn a_folder_names_its_pet_unless_it_is_generic_or_a_repositorys() {
        for (path, id, name) in [
            ("Boba (1).zip", "pip", "Boba"),
            ("boba.codex-pet.zip", "pip", "boba"),
            ("pip-v1.zip", "pip", "pip-v1"),
            ("x.zip/ladybug-dev", "pip", "ladybug-dev"),
            ("x.zip/cat-defaced", "pip", "cat-defaced"),
            ("x.zip/dist", "pip", "pip"),
            ("x.zip/licky-cat-codex-pet-main", "licky", "licky"),
            ("licky-cat-codex-pet-some-branch", "licky", "licky"),
            ("cat-master (2)", "pip", "pip"),
            ("cat-1.2.0", "pip", "pip"),
            ("ana-cat-bf6e7fe", "pip", "pip"),
            ("cat-main/art/pixel", "pip", "pip"),
            ("cat-main/pets/boba", "pip", "boba"),
            ("cat-main/boba", "pet", "boba"),
            ("main.zip/cat-main/pet", "", "cat"),
        ] {
            assert_eq!(clues(path, id).name().as_deref(), Some(name), "{path}");
        }
    }

    #[test]
    fn pets_that_would_share_a_name_are_told_apart() {
        for (paths, ids, names) in [
            (["x/a/pixel", "x/b/Pixel"], ["ana", "bo"], ["ana", "bo"]),
            (["x/a/pixel", "x/b/pixel"], ["", ""], ["a-pixel", "b-pixel"]),
            (["x-main/v1", "x-main/v2"], ["pip", "pip"], ["pip-v1", "pip-v2"]),
            (["x-main/pip", "x-main/pip-blue"], ["pip", "pip"], ["pip", "pip-blue"]),
            (["x/a/p/pip", "x/b/p/pip"], ["", ""], ["pip", "pip-2"]),
        ] {
            let [one, other] = [0, 1].map(|at| clues(paths[at], ids[at]));
            assert_eq!(distinct_names(&[&one, &other], false), names);
        }
    }
}
