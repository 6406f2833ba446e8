//! The faults in a pet's files that deskimp tolerates and Codex does not.

use std::path::{Path, PathBuf};

use deskimp_core::model::geometry::Size;
use deskimp_core::model::text::one_line;
use deskimp_os::text_file::Encoding;
use image::ImageFormat;

use super::{Fault, FaultCode, Validator};
use crate::pet::catalog::name_of;
use crate::pet::folder::{self, MANIFEST_NAMES};
use crate::pet::grid::Grid;
use crate::workshop::PetSource;
use crate::workshop::manifest_text::{SHEET_KEY, VERSION_KEY};

const CODEX: &[Validator] = &[Validator::CodexApp, Validator::CodexCli, Validator::Strict];

/// Where a pet's files are, and what Codex expects.
pub struct PetLayout<'a> {
    pub folder: &'a Path,
    /// The folder that holds the files: `folder`, unless the pet is one too deep.
    pub holder: PathBuf,
    pub manifest_name: &'static str,
    /// The sheet's path, relative to `holder`.
    pub sheet: &'a Path,
}

impl<'a> PetLayout<'a> {
    /// Returns `None` for a built-in pet.
    pub fn of(source: &'a PetSource) -> Option<Self> {
        let folder = source.folder.as_deref()?;
        let holder = folder::too_deep(folder).unwrap_or_else(|| folder.to_owned());
        let sheet = source.pet.sheet_path.as_ref()?.strip_prefix(&holder).ok()?;
        let is_avatar = folder.parent().is_some_and(|parent| parent.ends_with("avatars"))
            && holder.join(MANIFEST_NAMES[1]).is_file();
        Some(Self { folder, holder, manifest_name: MANIFEST_NAMES[usize::from(is_avatar)], sheet })
    }

    pub fn is_too_deep(&self) -> bool {
        self.holder != self.folder
    }
}

/// The format that the sheet's extension names, if its bytes are in the other format.
pub fn misnamed_format(source: &PetSource) -> Option<ImageFormat> {
    let promised = ImageFormat::from_path(source.pet.sheet_path.as_ref()?).ok()?;
    let is_ours = matches!(promised, ImageFormat::Png | ImageFormat::WebP);
    (is_ours && promised != source.sheet_format()).then_some(promised)
}

/// Checks a pet's file names, its manifest's encoding and version, and its sheet's type and size.
pub fn faults(source: &PetSource) -> Vec<Fault> {
    let mut faults: Vec<_> =
        [encoding(source), loose_json(source), version(source)].into_iter().flatten().collect();
    faults.extend(PetLayout::of(source).into_iter().flat_map(|layout| naming(source, &layout)));
    // Writing back text that could not be decoded would damage it for good.
    faults.iter_mut().for_each(|fault| fault.fixable = source.encoding != Encoding::NotUnicode);
    faults.extend([sheet_type(source), size(source.pet.grid)].into_iter().flatten());
    faults
}

fn encoding(source: &PetSource) -> Option<Fault> {
    let message = match source.encoding {
        Encoding::Utf8 => return None,
        Encoding::Utf8WithBom => "the manifest starts with a byte order mark (BOM)",
        Encoding::Utf16 => "the manifest is UTF-16",
        Encoding::NotUnicode => "the manifest is not Unicode; it may be in an old code page",
    };
    Some(Fault::new(FaultCode::Encoding, message, "save it as UTF-8 without a BOM").stopping(CODEX))
}

fn loose_json(source: &PetSource) -> Option<Fault> {
    let message = "the manifest has comments or trailing commas, which JSON does not allow";
    source
        .is_loose
        .then(|| Fault::new(FaultCode::LooseJson, message, "take them out").stopping(CODEX))
}

fn version(source: &PetSource) -> Option<Fault> {
    let (grid, manifest) = (source.pet.grid, &source.manifest);
    if manifest.declares(grid) {
        return None;
    }
    let declared = manifest
        .get(VERSION_KEY)
        .map_or("missing".into(), |value| one_line(&value.to_string(), 40));
    let version = grid.version();
    let message = format!("the sheet is a v{version}, but \"{VERSION_KEY}\" is {declared}");
    let fault =
        Fault::new(FaultCode::Version, message, format!("write \"{VERSION_KEY}\": {version}"));
    Some(fault.stopping(&[Validator::CodexApp, Validator::Strict]))
}

/// Checks that the files are where Codex looks for them, under the names that it expects.
fn naming(source: &PetSource, layout: &PetLayout) -> Vec<Fault> {
    let mut faults = Vec::new();
    if layout.is_too_deep() {
        let message = format!("the pet is one folder too deep, in {}", name_of(&layout.holder));
        faults.push(Fault::new(FaultCode::TooDeep, message, "move its files up one folder"));
    }
    let wanted = layout.manifest_name;
    if !layout.holder.join(wanted).is_file() {
        faults.push(manifest_name(source, wanted));
    }
    // Compare real paths, since Codex ignores case wherever the file system does.
    let opened = source.manifest.sheet_for_codex();
    let real = |sheet: &Path| layout.holder.join(sheet).canonicalize().ok();
    if !source.manifest.names(Path::new(&opened)) || real(opened.as_ref()) != real(layout.sheet) {
        faults.push(sheet_path(source, layout.sheet));
    }
    faults.into_iter().map(|fault| fault.stopping(CODEX)).collect()
}

/// Checks the names of a zipped pet's files, whose paths start at `place`.
pub fn naming_in_zip(source: &PetSource, place: &Path) -> Vec<Fault> {
    let wanted = MANIFEST_NAMES[0];
    let has_manifest = source.pet.manifest_path.as_ref().is_some_and(|it| it.ends_with(wanted));
    let sheet = source.pet.sheet_path.as_ref().and_then(|path| path.strip_prefix(place).ok());
    let faults = [
        (!has_manifest).then(|| manifest_name(source, wanted)),
        sheet.filter(|sheet| !source.manifest.names(sheet)).map(|sheet| sheet_path(source, sheet)),
    ];
    faults.into_iter().flatten().map(|fault| fault.stopping(CODEX)).collect()
}

fn manifest_name(source: &PetSource, wanted: &str) -> Fault {
    let (message, fix) = match &source.pet.manifest_path {
        Some(path) => (format!("the manifest is called {}", name_of(path)), "rename it to"),
        None => ("the pet has no manifest".into(), "add a"),
    };
    Fault::new(FaultCode::ManifestName, message, format!("{fix} {wanted}"))
}

fn sheet_path(source: &PetSource, sheet: &Path) -> Fault {
    let opened = one_line(&source.manifest.sheet_for_codex(), 80);
    let sheet = sheet.display().to_string().replace('\\', "/");
    let message = format!("Codex looks for {opened}, but the sheet is {sheet}");
    Fault::new(FaultCode::SheetPath, message, format!("write \"{SHEET_KEY}\": {sheet:?}"))
}

/// Reports a sheet whose extension is wrong. The Codex CLI chooses its decoder by the extension.
fn sheet_type(source: &PetSource) -> Option<Fault> {
    let (path, format) = (source.pet.sheet_path.as_ref()?, source.sheet_format());
    if ImageFormat::from_path(path).ok() == Some(format) {
        return None;
    }
    let real = if format == ImageFormat::Png { "PNG" } else { "WebP" };
    let message = format!("{} is really a {real}", path.file_name()?.display());
    let fault = Fault::new(FaultCode::SheetType, message, "make its name and its type agree");
    Some(fault.stopping(&[Validator::CodexCli]).fixable(misnamed_format(source).is_some()))
}

fn size(grid: Grid) -> Option<Fault> {
    let standard = if grid.version() == 2 { Grid::V2 } else { Grid::V1 };
    if grid == standard {
        return None;
    }
    let Size { width, height } = grid.sheet_size();
    let Size { width: cell_width, height: cell_height } = grid.cell;
    let message = format!("the sheet is {width}×{height}, in cells of {cell_width}×{cell_height}");
    let Size { width, height } = standard.sheet_size();
    let fix = format!("make it {width}×{height}: 8 columns and {} rows of 192×208", standard.rows);
    // The Codex CLI lets a manifest divide a sheet of the v1 size in its own way.
    let is_v1_size = grid.sheet_size() == Grid::V1.sheet_size();
    let stops = if is_v1_size { &[Validator::CodexApp, Validator::Strict] } else { CODEX };
    Some(Fault::new(FaultCode::SheetSize, message, fix).stopping(stops))
}
