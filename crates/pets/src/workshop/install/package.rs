//! Preparing a pet for installation: its two files in memory, checked and named as Codex expects.

use std::path::Path;

use deskimp_core::model::text::one_line;
use deskimp_os::text_file::{self, Encoding, too_large};

use super::name::safe_name;
use crate::gallery::Download;
use crate::pet::catalog::Entry;
use crate::pet::folder::{MANIFEST_NAMES, SHEET_NAMES, relative_inside};
use crate::pet::grid::Grid;
use crate::pet::manifest::{self, Manifest};
use crate::pet::{ManifestFile, Pet, Problem, sheet};
use crate::workshop::collection::Collection;
use crate::workshop::manifest_text::{LOOSE_JSON_NOTE, SHEET_KEY, VERSION_KEY};
use crate::workshop::{ManifestText, PetSource};

/// A pet's two files in memory, known to play and ready to install.
pub struct Package {
    /// The name that the pet's source suggests. It is safe as a folder's name.
    pub name: Option<String>,
    pub manifest: Vec<u8>,
    pub sheet_name: String,
    pub sheet: Vec<u8>,
    pub grid: Grid,
    /// What was mended or left out.
    pub notes: Vec<String>,
}

impl Package {
    /// Checks that the pet plays, and mends its manifest for Codex. The sheet is never changed.
    /// Neither is a manifest that Codex can read or that isn't Unicode.
    pub fn new(origin: &Path, manifest: Option<&[u8]>, sheet: Vec<u8>) -> Result<Self, Problem> {
        let bad_manifest = |cause: String| {
            let remedy = "mend it, or download the pet again";
            Problem::new(origin, format!("its pet.json can't be read: {cause}"), remedy)
        };
        if manifest.is_some_and(|bytes| bytes.len() as u64 > manifest::MAX_BYTES) {
            return Err(bad_manifest(too_large(manifest::MAX_BYTES)));
        }
        let ManifestFile { manifest: parsed, json, encoding, is_loose } =
            ManifestFile::decode(manifest.unwrap_or(b"{\n}\n")).map_err(bad_manifest)?;
        let grid = verify_playable(origin, &parsed, &sheet)?;
        let id = parsed.get("id").and_then(|id| safe_name(id.as_str()?));
        let name = id.or_else(|| safe_name(&parsed.display_name()?));

        if let (Some(bytes), Encoding::NotUnicode) = (manifest, encoding) {
            let sheet_name = sheet_name(parsed.sheet_path().unwrap_or_default(), &sheet);
            let note = "its pet.json is not Unicode, so it was copied unmended; save it as UTF-8, \
                which Codex needs";
            let (manifest, notes) = (bytes.into(), vec![note.into()]);
            return Ok(Self { name, manifest, sheet_name, sheet, grid, notes });
        }
        let mut notes = Vec::from_iter(is_loose.then(|| LOOSE_JSON_NOTE.into()));
        if encoding != Encoding::Utf8 {
            notes.push("saved pet.json as plain UTF-8, for Codex".into());
        }
        let mut mended = ManifestText::parse(&json).map_err(bad_manifest)?;
        let sheet_name = sheet_name(&mended.sheet_for_codex(), &sheet);
        if !mended.names(sheet_name.as_ref()) {
            // Other players accept a PNG that the manifest doesn't name, so leave such a manifest
            // as it is.
            if parsed.sheet_path().is_none() {
                notes.push("Codex may miss its sheet; `deskimp check --fix` mends that".into());
            } else {
                mended.set(SHEET_KEY, sheet_name.as_str());
                notes.push(format!("set \"{SHEET_KEY}\" to \"{sheet_name}\", for Codex"));
            }
        }
        if !mended.declares(grid) {
            mended.set(VERSION_KEY, grid.version());
            notes.push(format!("set \"{VERSION_KEY}\" to {}, for Codex", grid.version()));
        }
        if manifest.is_none() {
            mended.set(SHEET_KEY, sheet_name.as_str());
            notes = vec!["wrote a pet.json, since it had none".into()];
        }
        // Check the size again, since mending or a change of encoding can make the manifest larger.
        if mended.text().len() as u64 > manifest::MAX_BYTES {
            return Err(bad_manifest(too_large(manifest::MAX_BYTES)));
        }
        Ok(Self { name, manifest: mended.text().into(), sheet_name, sheet, grid, notes })
    }

    /// Prepares the main pet of a folder, a zip or a bare sheet.
    pub fn from_path(path: &Path) -> Result<Self, Problem> {
        Self::from_main(&Collection::open(path)?)
    }

    /// Prepares the main pet of a download.
    pub fn from_download(download: Download) -> Result<Self, Problem> {
        Self::from_main(&Collection::from_download(download)?)
    }

    fn from_main(found: &Collection) -> Result<Self, Problem> {
        let several = || {
            let cause = format!("it holds {} pets", found.pets.len());
            Problem::new(&found.origin, cause, "give the folder of the one that you want")
        };
        found.package(found.main().ok_or_else(several)?)
    }

    pub fn from_entry(entry: &Entry) -> Result<Self, Problem> {
        let source = PetSource::open(entry)?;
        let origin = entry.folder.as_deref().unwrap_or(entry.name.as_ref());
        let read = |path: &Path| {
            text_file::read_bytes(path, manifest::MAX_BYTES)
                .map_err(|error| Problem::unreadable(path, &error))
        };
        let manifest = match (&source.pet.manifest_path, &entry.folder) {
            (Some(path), _) => Some(read(path)?),
            (None, Some(_)) => None,
            (None, None) => Some(source.manifest.text().into()),
        };
        Ok(Self::new(origin, manifest.as_deref(), source.sheet)?.named(safe_name(&entry.name)))
    }

    pub fn files(&self) -> [(&str, &[u8]); 2] {
        [(MANIFEST_NAMES[0], &self.manifest), (&self.sheet_name, &self.sheet)]
    }

    fn named(self, name: Option<String>) -> Self {
        Self { name: name.or(self.name), ..self }
    }
}

/// Checks that the files play, by loading them as the running pet would. Returns their grid.
fn verify_playable(origin: &Path, manifest: &Manifest, sheet: &[u8]) -> Result<Grid, Problem> {
    if let Some(written) = manifest.sheet_path().filter(|path| relative_inside(path).is_none()) {
        let cause = format!("its sheet \"{}\" is outside the pet's folder", one_line(written, 120));
        return Err(Problem::new(origin, cause, "correct \"spritesheetPath\" in its pet.json"));
    }
    let bad_sheet = |cause| sheet::damaged(origin, format!("its sheet can't be played: {cause}"));
    if sheet.len() as u64 > sheet::MAX_BYTES {
        return Err(bad_sheet(too_large(sheet::MAX_BYTES)));
    }
    if sheet.starts_with(b"version https://git-lfs.") {
        let remedy = "download the sheet itself from the repository, or clone it with Git LFS";
        return Err(Problem::new(origin, "its sheet is only a Git LFS pointer", remedy));
    }
    let size = sheet::measure_bytes(sheet).map_err(bad_sheet)?;
    let pet = Pet::describe(manifest, None, size).map_err(bad_sheet)?;
    let pixels = sheet::decode(sheet).map_err(bad_sheet)?;
    pet.verify_frames(&pixels).map_err(|problem| bad_sheet(problem.cause))?;
    Ok(pet.grid)
}

/// Chooses the sheet's file name. The manifest's choice is kept only if it is safe and has the
/// image's true extension, so that a stranger cannot plant an `.exe`.
fn sheet_name(written: &str, sheet: &[u8]) -> String {
    let standard = SHEET_NAMES[usize::from(!sheet.starts_with(b"RIFF"))];
    let name = written.trim_start_matches("./");
    let extension = |name: &str| Some(Path::new(name).extension()?.to_ascii_lowercase());
    let is_fit = extension(name) == extension(standard) && safe_name(name).as_deref() == Some(name);
    if is_fit { name } else { standard }.into()
}
