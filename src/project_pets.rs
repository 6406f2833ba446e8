//! Giving a project a pet and taking it away, for `deskimp use` and the picker. Each call may block.

use std::fs;
use std::path::{self, Component, Path, PathBuf};

use anyhow::{Context, bail, ensure};
use deskimp_core::settings::{Change, Settings};
use deskimp_os::paths::Paths;

use crate::storage::settings_file;

/// Saves this pet as the one of the project in `folder`.
pub fn give(paths: &Paths, folder: &Path, pet: &str) -> anyhow::Result<()> {
    ensure_folder(folder)?;
    let key = key_for(paths, &read_settings(paths), folder)?;
    save(paths, &Change::ProjectPet(key, Some(pet.into())))
}

/// Leaves the project in `folder` to the main pet. The folder may be gone.
pub fn take_away(paths: &Paths, folder: &Path) -> anyhow::Result<()> {
    let settings = read_settings(paths);
    let key = key_for(paths, &settings, folder)?;
    let is_listed = settings.project_pets.contains_key(&key);
    let is_inside_another = settings.project_pets.iter().any(|(other, pet)| {
        *other != key
            && !pet.is_empty()
            && resolved(paths, &key).starts_with(resolved(paths, other))
    });
    if !is_listed {
        ensure_folder(folder)?;
    }
    // With no entry the project would get a pet by itself, or that of a folder above it.
    let needs_entry = (settings.pet_for_each_project || is_inside_another) && folder.is_dir();
    if !is_listed && !needs_entry {
        bail!("{} has no pet of its own", folder.display());
    }
    save(paths, &Change::ProjectPet(key, needs_entry.then(String::new)))
}

fn ensure_folder(folder: &Path) -> anyhow::Result<()> {
    let found =
        fs::metadata(folder).with_context(|| format!("cannot find {}", folder.display()))?;
    ensure!(found.is_dir(), "{} is not a folder", folder.display());
    Ok(())
}

fn read_settings(paths: &Paths) -> Settings {
    settings_file::read(&paths.config_file(), &Settings::default()).settings
}

/// The folder as the settings already spell it, or else as a whole path, with `~` for the home folder.
fn key_for(paths: &Paths, settings: &Settings, folder: &Path) -> anyhow::Result<PathBuf> {
    let folder: PathBuf = path::absolute(folder)?.components().collect();
    let target = resolved(paths, &folder);
    if let Some(key) = settings.project_pets.keys().find(|key| resolved(paths, key) == target) {
        return Ok(key.clone());
    }
    let goes_up = folder.components().any(|part| part == Component::ParentDir);
    let folder = if goes_up { target } else { folder };
    ensure!(folder.to_str().is_some(), "{} is not named in UTF-8", folder.display());
    Ok(match folder.strip_prefix(&paths.home) {
        Ok(inside) => Path::new("~").join(inside),
        Err(_) => folder,
    })
}

fn resolved(paths: &Paths, folder: &Path) -> PathBuf {
    let folder = paths.expand(folder);
    fs::canonicalize(&folder).unwrap_or(folder)
}

fn save(paths: &Paths, change: &Change) -> anyhow::Result<()> {
    settings_file::write(&paths.config_file(), change)?;
    settings_file::tell_running_pet(paths);
    Ok(())
}
