//! Hatching: making a pet from strips of poses that an image chat drew.
//!
//! A strip is one picture with all the poses of one row. `folder` and `run_folder` find the strips.
//! `drawn` reads one: `key` removes its background, `poses` tells the poses apart, and `slots`,
//! `cuts` and `facing` find its flaws. `scale` measures the poses, `layout` and `gaze` place them,
//! and `compose` draws them.

mod blob;
mod compose;
mod cuts;
mod drawn;
mod facing;
mod flaw;
mod folder;
mod gaze;
mod judge;
mod key;
mod layout;
mod miscount;
mod parallel;
pub mod portrait;
mod pose;
mod poses;
pub mod prompts;
mod run_folder;
mod scale;
mod shrink;
mod slots;
mod strip;

use std::path::Path;

use anyhow::{Context, bail};
use deskimp_core::model::geometry::Rect;
use drawn::DrawnStrip;
use image::RgbaImage;
pub use judge::{Judgement, judge};
pub use miscount::Miscount;
pub use run_folder::PetRequest;
pub(super) use run_folder::{ACCEPTED, strip_folders};
pub use strip::Strip;

use super::{ManifestText, PetSource, manifest_text, sheet};
use crate::pet::folder::{MANIFEST_NAMES, SHEET_NAMES};
use crate::pet::grid::Grid;
use crate::pet::{Animations, Problem};

/// The pet's file names in the order to write them, so that the manifest never lacks its sheet.
pub const FILE_NAMES: [&str; 2] = [SHEET_NAMES[0], MANIFEST_NAMES[0]];

/// A newly hatched pet, in memory.
pub struct GeneratedPet {
    pub manifest: ManifestText,
    /// The sheet, as a lossless WebP.
    pub sheet: Vec<u8>,
    pub grid: Grid,
    /// What was mirrored, evened out or ignored.
    pub notes: Vec<String>,
}

/// The error that lists every strip that must be drawn again, so that all can be redone at once.
#[derive(Debug, thiserror::Error)]
#[error("{} of the strips can't be used, so nothing was hatched", .0.len())]
pub struct BadStrips(pub Vec<BadStrip>);

/// The reason why one strip can't be used.
#[derive(Debug, thiserror::Error)]
pub enum BadStrip {
    #[error(transparent)]
    Unusable(#[from] Problem),
    #[error(transparent)]
    Miscounted(Miscount),
}

/// Makes a pet in memory from the strips in or below `folder`. `base` supplies the manifest, and
/// the rows that have no strip.
pub fn hatch(folder: &Path, name: &str, base: Option<&PetSource>) -> anyhow::Result<GeneratedPet> {
    let mut notes = Vec::new();
    let files = folder::strips(folder, base.is_some(), &mut notes)?;
    let request = PetRequest::find(folder)?;
    let base_manifest = base.map(PetSource::manifest_to_edit).transpose()?;
    let base_sheet = base.map(standard_sheet).transpose()?;
    let (mut drawn, mut bad) = (Vec::new(), Vec::new());
    for result in parallel::map(&files, |(strip, file)| DrawnStrip::read(*strip, file)) {
        match result {
            Ok(strip) => drawn.push(strip),
            Err(fault) => bad.push(fault),
        }
    }
    if !bad.is_empty() {
        return Err(BadStrips(bad).into());
    }
    notes.extend(drawn.iter().flat_map(|one| one.flaws.iter().map(|flaw| flaw.note(one.strip))));
    let image = compose::compose(&drawn, base_sheet.as_ref(), &mut notes)
        .context("the first idle frame of the pet given with --from is blank; add idle.png")?;
    let is_v2 = image.height() as i32 == Grid::V2.sheet_size().height;
    let grid = if is_v2 { Grid::V2 } else { Grid::V1 };
    if !is_v2 {
        notes.push("with no look-row-9 or look-row-10 it won't watch the pointer".into());
    }
    notes.extend(base.filter(|base| base.is_loose).map(|_| manifest_text::LOOSE_JSON_NOTE.into()));
    let is_named = base.is_some_and(|base| base.pet.display_name.is_some());
    let manifest = manifest(base_manifest.unwrap_or_default(), name, is_named, request, grid);
    Ok(GeneratedPet { manifest, sheet: sheet::encode_webp(&image), grid, notes })
}

/// The bounds of the character in a cell, without the sparkles and props that float by it.
pub fn body(cell: &RgbaImage, min_alpha: u8) -> Option<Rect> {
    compose::pose_in(cell, min_alpha).map(|pose| pose.body)
}

/// The base pet's sheet at the standard size.
fn standard_sheet(base: &PetSource) -> anyhow::Result<RgbaImage> {
    let grid = base.pet.grid;
    let standard = if grid.version() == 2 { Grid::V2 } else { Grid::V1 };
    if (Grid { cell: standard.cell, ..grid }) != standard
        || (standard.cell.with_width(grid.cell.width).height - grid.cell.height).abs() > 1
        || !base.pet.animations.cells().eq(Animations::standard().cells())
    {
        bail!("{:?} has a grid or frames of its own; --from needs a standard pet", base.name);
    }
    let mut image = base.decode()?;
    // Old rows with a rim would not match the new ones, and would fail a v2's strict check.
    super::check::remove_rims(&base.pet, &mut image.pixels);
    if grid == standard {
        return Ok(image.pixels);
    }
    // Taking the nearest pixel keeps hidden colour, and the next cell, out of each frame.
    let size = standard.sheet_size();
    let (width, height) = (size.width as u32, size.height as u32);
    let nearest = |at: u32, from: u32, to: u32| (2 * at + 1) * from / (2 * to);
    Ok(RgbaImage::from_fn(width, height, |x, y| {
        image[(nearest(x, image.width(), width), nearest(y, image.height(), height))]
    }))
}

/// Completes the new pet's manifest. `is_named` says whether it has a display name already.
fn manifest(
    mut manifest: ManifestText,
    name: &str,
    is_named: bool,
    request: PetRequest,
    grid: Grid,
) -> ManifestText {
    manifest.set("id", name);
    if !is_named {
        manifest.set("displayName", request.display_name.as_deref().unwrap_or(name));
    }
    if manifest.get("description").is_none() {
        manifest
            .set("description", request.description.as_deref().unwrap_or("Hatched with deskimp."));
    }
    // These keys describe the base pet's sheet, so they no longer apply.
    ["frame", "frameWidth", "frameHeight"].into_iter().for_each(|key| manifest.remove(key));
    manifest.set(manifest_text::SHEET_KEY, FILE_NAMES[0]);
    manifest.mend(grid, FILE_NAMES[0]);
    manifest
}
