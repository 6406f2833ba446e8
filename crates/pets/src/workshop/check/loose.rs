//! Checking a pet that has no folder: one in a zip, or a bare sheet. Nothing is unpacked.

use std::path::Path;

use deskimp_core::model::text::one_line;

use super::{CheckReport, Fault, FaultCode, Validator, files};
use crate::pet::catalog::name_of;
use crate::pet::folder::{MANIFEST_NAMES, relative_inside};
use crate::pet::{ManifestFile, Pet, Problem, sheet};
use crate::workshop::collection::{Collection, FoundPet, PetFiles};
use crate::workshop::{ManifestText, PetSource};

/// Checks a pet's files as they are in its zip, before `install` has mended anything.
pub fn examine_zipped(zip: &Collection, pet: &FoundPet) -> CheckReport {
    let place = zip.origin_of(pet);
    let source = zip.files(pet).and_then(|files| open(&pet.name, &place, files));
    let naming = source.iter().flat_map(|source| files::naming_in_zip(source, &place)).collect();
    report(&pet.name, &place, Some(&zip.origin), source, naming)
}

/// Checks a bare sheet. It needs no manifest, since `install` writes one.
pub fn examine_sheet(path: &Path) -> CheckReport {
    let source = open_sheet(path);
    let name = source.as_ref().map_or(name_of(path), |source| source.name.clone());
    report(&name, path, None, source, Vec::new())
}

/// The report on a file or folder in which no pet could be found.
pub fn refused(problem: &Problem) -> CheckReport {
    let place = &problem.file;
    let is_manifest = MANIFEST_NAMES.iter().any(|name| place.ends_with(name));
    report(
        &name_of(place),
        place,
        (!is_manifest).then_some(place),
        Err(problem.clone()),
        Vec::new(),
    )
}

/// Reads a bare sheet as a pet, with the manifest that `install` would write for it.
pub fn open_sheet(path: &Path) -> Result<PetSource, Problem> {
    let collection = Collection::open(path)?;
    let pet = &collection.pets[0];
    let (sheet_name, bytes) = collection.files(pet)?.sheet;
    let files = PetFiles { manifest: None, sheet: (path.to_owned(), bytes) };
    let mut source = open(&pet.name, Path::new(""), files)?;
    source.manifest.mend(source.pet.grid, sheet_name);
    Ok(source)
}

/// Reads a pet's files from memory. Their paths start at `place`, and are only for messages.
fn open(name: &str, place: &Path, files: PetFiles) -> Result<PetSource, Problem> {
    let PetFiles { manifest, sheet: (sheet_path, bytes) } = files;
    let sheet_path = place.join(sheet_path);
    let (manifest_path, text) = manifest.map(|(path, text)| (place.join(path), text)).unzip();
    let bad_manifest = |it| ManifestFile::problem(manifest_path.as_deref().unwrap_or(place), it);
    let file = ManifestFile::decode(text.as_deref().unwrap_or(b"{}")).map_err(bad_manifest)?;
    let manifest = ManifestText::parse(&file.json).map_err(bad_manifest)?;
    if let Some(written) = file.manifest.sheet_path().filter(|it| relative_inside(it).is_none()) {
        let written = one_line(written, 120);
        return Err(bad_manifest(format!("the sheet \"{written}\" is outside the pet's folder")));
    }
    let size = sheet::measure_bytes(&bytes).map_err(|cause| sheet::damaged(&sheet_path, cause))?;
    let pet = Pet::describe(&file.manifest, Some(sheet_path.clone()), size)
        .map_err(|cause| Problem::new(&sheet_path, cause, "resize it to 1536×1872 or 1536×2288"))?;
    let (encoding, is_loose) = (file.encoding, file.is_loose);
    let pet = Pet { manifest_path, ..pet };
    Ok(PetSource {
        name: name.into(),
        folder: None,
        pet,
        manifest,
        encoding,
        is_loose,
        sheet: bytes,
    })
}

/// Makes the report. A problem with `holder` itself, rather than a file in it, means it is no pet.
fn report(
    name: &str,
    place: &Path,
    holder: Option<&Path>,
    source: Result<PetSource, Problem>,
    mut faults: Vec<Fault>,
) -> CheckReport {
    let pet = source.as_ref().ok().map(|source| &source.pet);
    let (grid, display_name) =
        (pet.map(|pet| pet.grid), pet.and_then(|it| it.display_name.clone()));
    match source.and_then(|source| super::source_faults(&source)) {
        Ok(found) => {
            let (message, fix) = ("it is in no folder of pets", "`deskimp install` takes it");
            let blind = [Validator::Deskimp, Validator::CodexApp, Validator::CodexCli];
            faults.extend(found);
            faults.push(Fault::new(FaultCode::NotInstalled, message, fix).stopping(&blind));
        }
        Err(problem) => faults = vec![super::refusal(holder, &problem)],
    }
    super::sort(&mut faults);
    let display_name = display_name.unwrap_or_else(|| one_line(name, 60));
    CheckReport { name: name.into(), display_name, folder: Some(place.to_owned()), grid, faults }
}
