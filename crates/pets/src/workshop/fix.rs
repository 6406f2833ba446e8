//! `check --fix`: mending the faults that need no judgement. Every step is atomic, and leaves a pet
//! that plays.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use deskimp_os::atomic;
use deskimp_os::file_version::FileVersion;
use image::ImageFormat;

use super::check::{self, CheckTarget, Fault, FaultCode, PetLayout, loose};
use super::{PetSource, backup, pet_folder, sheet};
use crate::pet::catalog::Entry;
use crate::pet::folder;

/// The faults that were mended, and where the backup is.
#[derive(Debug)]
pub struct FixResult {
    pub faults: Vec<Fault>,
    /// The folder that holds the manifest and the sheet as they were.
    pub original: PathBuf,
}

/// As [`apply`], for whatever `check` was given. Afterwards `target` is the mended pet.
pub fn apply_to(target: &mut CheckTarget, originals: &Path) -> anyhow::Result<Option<FixResult>> {
    match target {
        CheckTarget::Pet(entry) => {
            let Some(folder) = entry.folder.clone() else { return Ok(None) };
            let fixed = apply(entry, originals);
            *entry = Entry::open(&folder);
            fixed
        }
        CheckTarget::Sheet(path) => apply_to_sheet(path, originals),
        CheckTarget::Zipped(zip, index) => {
            let report = loose::examine_zipped(zip, &zip.pets[*index]);
            let is_fixable = |it: &Fault| {
                it.fixable || matches!(it.code, FaultCode::ManifestName | FaultCode::SheetPath)
            };
            if report.faults.iter().any(is_fixable) {
                bail!(
                    "{} is a zip, so nothing was changed; install or unzip the pet, and fix that",
                    zip.origin.display()
                );
            }
            Ok(None)
        }
        CheckTarget::Stray(_) | CheckTarget::Unreadable(_) => Ok(None),
    }
}

/// Mends a sheet that has no manifest, where it lies.
fn apply_to_sheet(path: &Path, originals: &Path) -> anyhow::Result<Option<FixResult>> {
    let version = FileVersion::of(path);
    let mut faults = loose::examine_sheet(path).faults;
    faults.retain(|fault| fault.fixable);
    if faults.is_empty() {
        return Ok(None);
    }
    let source = loose::open_sheet(path)?;
    let bytes = encode(&source)?;
    let folder = path.parent().unwrap_or(path);
    let original = backup::back_up(originals, &source.name, folder, &[path])?;
    if FileVersion::of(path) != version {
        bail!("{} changed while it was being read, so it was left alone; try again", source.name);
    }
    write(path, &bytes)?;
    Ok(Some(FixResult { faults, original }))
}

/// Backs the pet up in `originals` and mends it. Returns `None` if nothing can be mended.
/// `originals` must not be a folder of pets.
pub fn apply(entry: &Entry, originals: &Path) -> anyhow::Result<Option<FixResult>> {
    if let Some(folder) = entry.folder.as_deref().filter(|_| entry.pet.is_ok())
        && !pet_folder::may_change(folder)
    {
        let holder = folder::too_deep(folder).unwrap_or_else(|| folder.to_owned());
        bail!(
            "{} is not a pet's own folder, so nothing was changed; `deskimp install {}` makes a \
             pet of a copy",
            folder.display(),
            holder.display()
        );
    }
    let mut faults = check::examine(entry, None).faults;
    faults.retain(|fault| fault.fixable);
    if faults.is_empty() {
        return Ok(None);
    }
    let source = PetSource::open(entry)?;
    let layout = PetLayout::of(&source).context("the built-in pet can't be changed")?;
    let is_about_sheet = |fault: &Fault| {
        matches!(fault.code, FaultCode::HiddenColour | FaultCode::KeyFringe | FaultCode::SheetType)
    };
    let new_sheet = faults.iter().any(is_about_sheet).then(|| encode(&source)).transpose()?;
    let mends_manifest = !faults.iter().all(is_about_sheet);
    let sheet_above = layout.folder.join(layout.sheet);
    if mends_manifest && layout.is_too_deep() && sheet_above.symlink_metadata().is_ok() {
        bail!("{}: it is in the way of the pet's sheet; move it away", sheet_above.display());
    }

    let files = source.pet.manifest_path.iter().chain(&source.pet.sheet_path);
    let files: Vec<_> = files.map(PathBuf::as_path).collect();
    let original = backup::back_up(originals, &source.name, &layout.holder, &files)?;
    if !entry.is_up_to_date() {
        bail!("{} changed while it was being read, so it was left alone; try again", entry.name);
    }
    let mend = || -> anyhow::Result<()> {
        if let Some(bytes) = &new_sheet {
            write(&layout.holder.join(layout.sheet), bytes)?;
        }
        if mends_manifest {
            mend_manifest(&source, &layout, new_sheet.as_ref().unwrap_or(&source.sheet))?;
        }
        Ok(())
    };
    mend().with_context(|| {
        format!("the fix is unfinished (the original is in {})", original.display())
    })?;
    Ok(Some(FixResult { faults, original }))
}

/// Encodes the mended sheet in the format that its extension names, so the manifest can stay.
fn encode(source: &PetSource) -> anyhow::Result<Vec<u8>> {
    if let Err(cause) = sheet::allow_encoding(source.pet.grid.sheet_size()) {
        bail!("{}: {cause}, so nothing was changed; scale it down", source.name);
    }
    let mut image = source.decode()?;
    check::remove_rims(&source.pet, &mut image.pixels);
    sheet::clear_hidden_colour(&mut image.pixels);
    let bytes = match check::misnamed_format(source).unwrap_or(source.sheet_format()) {
        ImageFormat::Png => sheet::encode_png(&image),
        _ => sheet::encode_webp(&image),
    };
    if bytes.len() as u64 > crate::pet::sheet::MAX_BYTES {
        bail!("the mended sheet would be too large to play, so nothing was changed; scale it down");
    }
    Ok(bytes)
}

fn mend_manifest(source: &PetSource, layout: &PetLayout, sheet: &[u8]) -> anyhow::Result<()> {
    let target = layout.folder.join(layout.manifest_name);
    let is_new = !target.is_file();
    let write_naming = |sheet: &Path| {
        let mut manifest = source.manifest_to_edit()?;
        if source.pet.manifest_path.is_none() {
            manifest.set("id", source.name.as_str());
            manifest.set("displayName", source.name.as_str());
        }
        manifest.mend(source.pet.grid, sheet);
        write(&target, manifest.text().as_bytes())
    };
    let old_sheet = layout.holder.join(layout.sheet);
    if layout.is_too_deep() {
        // First write the upper manifest pointing at the old sheet, so that it always has a sheet.
        write_naming(old_sheet.strip_prefix(layout.folder)?)?;
        write(&layout.folder.join(layout.sheet), sheet)?;
    }
    write_naming(layout.sheet)?;

    // Remove nothing from a linked folder, since its files may be in use elsewhere.
    if layout.is_too_deep() && layout.holder.is_symlink() {
        return Ok(());
    }
    let old_manifest = source.pet.manifest_path.as_ref().filter(|_| is_new);
    for path in old_manifest.into_iter().chain(layout.is_too_deep().then_some(&old_sheet)) {
        fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
    }
    if layout.is_too_deep() {
        // The folder stays if it holds anything else, such as a licence.
        let _ = fs::remove_dir(&layout.holder);
    }
    Ok(())
}

fn write(path: &Path, content: &[u8]) -> anyhow::Result<()> {
    atomic::write(path, content).with_context(|| format!("cannot write {}", path.display()))
}
