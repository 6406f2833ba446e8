//! Packing a pet for a gallery: a flat zip of exactly the manifest and the sheet.

use std::path::Path;

use anyhow::Context;
use deskimp_core::model::text::folded;
use image::{RgbaImage, imageops};
use serde_json::Value;

use super::check::codex_cli;
use super::collection::Collection;
use super::install::Package;
use super::manifest_text::{LOOSE_JSON_NOTE, SHEET_KEY, VERSION_KEY};
use super::output::{OutputWriter, OverwritePolicy};
use super::{ManifestText, PetSource, archive, sheet};
use crate::pet::Problem;
use crate::pet::catalog::Entry;
use crate::pet::folder::SHEET_NAMES;
use crate::pet::grid::Grid;

/// Prepares a pet for packing. With `v1`, the gaze rows are dropped. The pet itself is never
/// changed.
pub fn package(entry: &Entry, v1: bool) -> Result<Package, Problem> {
    let has_gaze = entry.pet.as_ref().is_ok_and(|pet| pet.grid.version() == 2);
    let mut package =
        if v1 && has_gaze { without_gaze(entry) } else { Package::from_entry(entry) }?;
    if v1 {
        let objection = cli_objection(entry, &package)?;
        package
            .notes
            .extend(objection.map(|cause| format!("the Codex CLI will still refuse it: {cause}")));
    }
    Ok(package)
}

/// Why the Codex CLI would refuse the packed pet, if it would.
fn cli_objection(entry: &Entry, package: &Package) -> Result<Option<String>, Problem> {
    let (size, wanted) = (package.grid.sheet_size(), Grid::V1.sheet_size());
    if size != wanted {
        return Ok(Some(format!("it takes only sheets of {}×{}", wanted.width, wanted.height)));
    }
    let mut packed = PetSource::open(entry)?;
    packed.pet.grid = package.grid;
    let manifest = ManifestText::parse(&String::from_utf8_lossy(&package.manifest));
    packed.manifest = manifest.unwrap_or(packed.manifest);
    Ok(codex_cli::faults(&packed).pop().map(|fault| fault.message))
}

/// Writes the zip. An existing pet's zip is backed up first, and the returned note says where.
pub fn write(
    package: &Package,
    zip: &Path,
    output: &OutputWriter,
) -> anyhow::Result<Option<String>> {
    let policy = match is_upload(zip) {
        true => OverwritePolicy::BackUp,
        false => OverwritePolicy::Refuse("choose another name with -o"),
    };
    let (folder, name) = zip.parent().zip(zip.file_name()).context("-o must name a file")?;
    output.write(folder, &[(name, archive::write(package.files())?)], policy)
}

/// Whether a zip holds exactly a manifest and its sheet, as those from [`write`] do.
fn is_upload(zip: &Path) -> bool {
    let has_both =
        |found: Collection| found.files(&found.pets[0]).is_ok_and(|it| it.manifest.is_some());
    archive::entry_count(zip) == Some(2) && Collection::open(zip).is_ok_and(has_both)
}

/// Makes a v1 copy of a v2 pet.
fn without_gaze(entry: &Entry) -> Result<Package, Problem> {
    let origin = entry.folder.as_deref().unwrap_or(entry.name.as_ref());
    let source = PetSource::open(entry)?;
    let (pet, mut manifest) = (&source.pet, source.manifest_to_edit()?);
    let grid = Grid { rows: Grid::V1.rows, ..pet.grid };
    if pet.animations.cells().any(|cell| cell >= grid.cell_count()) {
        let remedy = "take them out of \"animations\", or pack it without --v1";
        return Err(Problem::new(origin, "its animations play cells of the gaze rows", remedy));
    }
    let size = grid.sheet_size();
    sheet::allow_encoding(size)
        .map_err(|cause| Problem::new(origin, cause, "scale it down, or pack it without --v1"))?;
    // The gaze rows are the last, so the pixels need no copying.
    let mut bytes = source.decode()?.pixels.into_raw();
    bytes.truncate(size.area() * 4);
    bytes.shrink_to_fit();
    let mut pixels = RgbaImage::from_raw(size.width as u32, size.height as u32, bytes)
        .expect("the sheet has at least these rows");
    // A v1 has no neutral pose, and its unused cells must be empty.
    if pet.animations.cells().all(|cell| cell != sheet::NEUTRAL_CELL) {
        let area = grid.cell_rect(sheet::NEUTRAL_CELL);
        let blank = RgbaImage::new(area.width as u32, area.height as u32);
        imageops::replace(&mut pixels, &blank, area.x.into(), area.y.into());
    }

    manifest.set(VERSION_KEY, 1);
    if let Some(Value::Object(mut frame)) = manifest.get("frame") {
        let rows = frame.iter_mut().filter(|(key, _)| folded(key) == "rows");
        rows.for_each(|(_, rows)| *rows = grid.rows.into());
        manifest.set("frame", frame);
    }
    manifest.set(SHEET_KEY, SHEET_NAMES[0]);
    sheet::clear_hidden_colour(&mut pixels);
    let webp = sheet::encode_webp(&pixels);
    drop(pixels);
    let mut package = Package::new(origin, Some(manifest.text().as_bytes()), webp)?;
    package.notes.extend(source.is_loose.then(|| LOOSE_JSON_NOTE.into()));
    Ok(package)
}
