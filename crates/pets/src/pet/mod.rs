//! Codex pets: finding them, reading them forgivingly, and cutting their sheets into frames.

pub mod budget;
pub mod catalog;
pub mod choice;
pub mod codec;
mod codex_choice;
pub mod folder;
pub mod frame_cache;
pub mod frames;
pub mod interrupted;
mod manifest_file;
mod problem;
pub mod roster;
pub mod sheet;
pub mod thumbnail;
mod webp;

use std::path::PathBuf;
use std::sync::Arc;

pub use deskimp_assets::{BUILT_IN, BuiltIn};
use deskimp_core::model::geometry::Size;
pub use deskimp_core::pet::{Animations, Clip, Frame, grid, manifest, row};
use grid::Grid;
use manifest::Manifest;
pub use manifest_file::ManifestFile;
pub use problem::Problem;
use sheet::DecodedImage;

/// A pet with a valid manifest and sheet header. Its pixels have not been read.
#[derive(Debug, Clone, PartialEq)]
pub struct Pet {
    pub display_name: Option<String>,
    /// The sheet's file, or `None` for a built-in pet.
    pub sheet_path: Option<PathBuf>,
    /// The manifest's file, or `None` for a built-in pet or one that has no manifest.
    pub manifest_path: Option<PathBuf>,
    pub embedded: Option<&'static BuiltIn>,
    pub grid: Grid,
    /// Notes for the user on what was unusual in the pet's files, and how it was handled.
    pub notes: Vec<String>,
    /// The animations. They are shared, since nearly every pet has the standard ones.
    pub animations: Arc<Animations>,
}

impl Pet {
    /// The default built-in pet, the imp.
    pub fn built_in() -> Self {
        Self::embedded(&BUILT_IN[0])
    }

    fn embedded(files: &'static BuiltIn) -> Self {
        let pet = Manifest::parse(files.manifest)
            .and_then(|manifest| Self::describe(&manifest, None, Grid::V2.sheet_size()));
        Self { embedded: Some(files), ..pet.expect("a built-in pet is a valid v2") }
    }

    /// Works out a pet's grid and animations from its manifest and its sheet's size.
    pub fn describe(
        manifest: &Manifest,
        sheet_path: Option<PathBuf>,
        size: Size,
    ) -> Result<Self, String> {
        let mut notes = Vec::new();
        let grid = Grid::tell(size, manifest, &mut notes)?;
        let animations = Animations::read(manifest, grid, &mut notes);
        let display_name = manifest.display_name();
        Ok(Self {
            display_name,
            sheet_path,
            manifest_path: None,
            embedded: None,
            grid,
            notes,
            animations,
        })
    }

    /// Decodes the whole sheet, which takes about a tenth of a second.
    pub fn decode(&self) -> Result<DecodedImage, Problem> {
        match &self.sheet_path {
            Some(path) => self.if_unchanged(sheet::decode_file(path)?),
            None => self.decode_bytes(self.embedded_sheet()),
        }
    }

    /// As [`Self::decode`], for a sheet that has been read already.
    pub fn decode_bytes(&self, bytes: &[u8]) -> Result<DecodedImage, Problem> {
        self.if_unchanged(sheet::decode(bytes).map_err(|cause| self.sheet_problem(cause))?)
    }

    /// Checks that the decoded sheet still has the size that its header had.
    fn if_unchanged(&self, image: DecodedImage) -> Result<DecodedImage, Problem> {
        if sheet::image_size(&image) != self.grid.sheet_size() {
            return Err(self.sheet_problem("it changed while it was being read".into()));
        }
        Ok(image)
    }

    /// The bytes of a built-in pet's sheet. It is empty for any other pet.
    pub fn embedded_sheet(&self) -> &'static [u8] {
        self.embedded.map_or(&[], |files| files.sheet)
    }

    fn sheet_problem(&self, cause: String) -> Problem {
        let name = self.embedded.map_or("", |files| files.name);
        sheet::damaged(self.sheet_path.as_deref().unwrap_or(name.as_ref()), cause)
    }
}
