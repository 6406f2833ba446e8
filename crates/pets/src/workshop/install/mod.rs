//! Putting a pet into the pets folder, whole or not at all.

pub(super) mod name;
mod package;
mod staging;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use deskimp_os::text_file;
pub use name::{numbered, safe_name};
pub use package::Package;
use staging::StagingDir;

use super::pet_folder;
use crate::pet::interrupted::INSTALL_FOLDER;

/// The result of a successful install.
#[derive(Debug)]
pub struct InstalledPet {
    pub name: String,
    pub folder: PathBuf,
    pub replaced: bool,
    /// What happened to the replaced pet, and to anything that an interrupted install left.
    pub notes: Vec<String>,
}

/// The error when a pet of that name is there already, and is not to be replaced.
#[derive(Debug, thiserror::Error)]
#[error(
    "{} is already there; add --force to replace it, or --name to keep both",
    folder.display()
)]
pub struct NameTaken {
    pub folder: PathBuf,
}

/// Fails as [`put`] would if the name is taken. Call it before a slow download or hatch.
pub fn ensure_name_is_free(pets_folder: &Path, name: &str) -> anyhow::Result<()> {
    match occupant(pets_folder, &folder_name(name)?) {
        Some(name) => Err(NameTaken { folder: pets_folder.join(name) }.into()),
        None => Ok(()),
    }
}

/// The folder that a pet of this name would replace, or else the one that it would get.
pub fn destination(pets_folder: &Path, name: &str) -> anyhow::Result<PathBuf> {
    let wanted = folder_name(name)?;
    Ok(pets_folder.join(occupant(pets_folder, &wanted).unwrap_or(wanted.into())))
}

/// Whether the pet of this name has exactly these two files already.
pub fn is_installed(pets_folder: &Path, name: &str, package: &Package) -> bool {
    let Ok(folder) = destination(pets_folder, name) else { return false };
    package.files().into_iter().all(|(file, content)| {
        text_file::read_bytes(&folder.join(file), content.len() as u64)
            .is_ok_and(|it| it == content)
    })
}

/// Installs a pet. A replaced pet's whole folder goes to the trash. If that is a link, its target
/// is left alone.
pub fn put(
    pets_folder: &Path,
    name: &str,
    package: &Package,
    replace: bool,
) -> anyhow::Result<InstalledPet> {
    let wanted = folder_name(name)?;
    let unwritable = || {
        let folder = pets_folder.display();
        format!("can't install into {folder}; see that it is a folder you can write to, with room")
    };
    let mut notes = Vec::new();
    let staging = StagingDir::take(pets_folder, &mut notes).with_context(unwritable)?;
    if !replace {
        ensure_name_is_free(pets_folder, &wanted)?;
    }
    // Keep the old folder's spelling, since deskimp's and Codex's settings may name it.
    let occupant = occupant(pets_folder, &wanted);
    let replaced = occupant.is_some();
    let name = occupant.unwrap_or(wanted.into());
    let folder = pets_folder.join(&name);
    if replaced && !pet_folder::may_discard(&folder) {
        bail!("{} is no pet, so it stays; move it away, or choose another name", folder.display());
    }
    let link_target = fs::read_link(&folder).ok();

    staging.draft(&name, package.files()).with_context(unwritable)?;
    if replaced { staging.swap(&name) } else { staging.add(&name) }.with_context(unwritable)?;

    notes.extend(link_target.map(|target| format!("it was a link; {target:?} is untouched")));
    if let Err(error) = staging.clear("the replaced copy", &mut notes) {
        let place = pets_folder.join(INSTALL_FOLDER);
        notes.push(format!("the replaced pet stays in {} for now ({error})", place.display()));
    }
    Ok(InstalledPet { name: name.to_string_lossy().into_owned(), folder, replaced, notes })
}

/// Finishes or undoes what a killed install left, and says what it did.
pub fn recover(pets_folder: &Path) -> anyhow::Result<Vec<String>> {
    let mut notes = Vec::new();
    StagingDir::recover(pets_folder, &mut notes)
        .with_context(|| format!("can't clear up an install in {}", pets_folder.display()))?;
    Ok(notes)
}

fn folder_name(name: &str) -> anyhow::Result<String> {
    safe_name(name).with_context(|| format!("{name:?} can't name a folder; choose one with --name"))
}

/// The name of the installed pet that has this name. Case is ignored, as it is on Windows and macOS
/// and by `deskimp use`.
fn occupant(pets_folder: &Path, name: &str) -> Option<OsString> {
    let names = fs::read_dir(pets_folder).into_iter().flatten().flatten().map(|e| e.file_name());
    let alike = names.filter(|own| own.to_string_lossy().to_lowercase() == name.to_lowercase());
    // A file system may treat more names as equal, as macOS does with accents.
    let by_the_drive = || pets_folder.join(name).symlink_metadata().ok().map(|_| name.into());
    alike.min_by_key(|own| own != name).or_else(by_the_drive)
}
