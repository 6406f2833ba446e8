//! Finding the pets among a tree's files, and telling which are copies of each other.

use std::cell::{Cell, OnceCell};
use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use deskimp_core::model::text::one_line;
use deskimp_os::text_file::Encoding;

use super::naming::{self, NameClues};
use super::tree::FileTree;
use crate::pet::folder::{MANIFEST_NAMES, SHEET_NAMES, named, only_image, relative_inside};
use crate::pet::{ManifestFile, Problem, manifest};

/// How the error for a source with no pet in it begins.
pub const NO_PET: &str = "it holds no pet.json and no sheet";
const MAX_PETS: usize = 5000;
/// For all the manifests together.
const MAX_MANIFEST_BYTES: u64 = 32 << 20;

/// One of a pet's two files in a tree.
#[derive(Debug, Clone)]
pub struct TreeFile {
    pub path: PathBuf,
    /// Where its content is. It differs from `path` for a link.
    pub target: PathBuf,
}

/// A folder that holds a pet.
pub struct Candidate {
    pub folder: PathBuf,
    pub manifest: Option<TreeFile>,
    pub sheet: TreeFile,
    pub clues: NameClues,
    /// The folders of its other copies whose sheets are not the same.
    pub differing_copies: Vec<PathBuf>,
    folder_name: Option<String>,
    has_readable_manifest: bool,
    version: Option<i32>,
    size: u64,
    checksum: OnceCell<Option<u64>>,
}

/// Finds a tree's pets, each once and in the order of their folders. Also returns why each manifest
/// that is part of no pet was skipped. `source_name` is the name of the zip or folder.
pub fn scan(tree: &FileTree, source_name: &str) -> Result<(Vec<Candidate>, Vec<Problem>), Problem> {
    let holding = |names: [&'static str; 2]| {
        tree.folders.values().filter_map(move |files| named(files, &names))
    };
    let manifests: Vec<_> = holding(MANIFEST_NAMES).collect();
    let mut bare = bare_sheets(holding(SHEET_NAMES), &manifests);
    if manifests.is_empty() && bare.is_empty() && tree.files().count() == 1 {
        bare.extend(tree.folders.values().filter_map(|files| only_image(files)));
    }
    if manifests.len() + bare.len() > MAX_PETS {
        let cause = format!("it holds over {MAX_PETS} pets");
        return Err(Problem::new(&tree.origin, cause, "give a folder with fewer"));
    }
    let is_only = manifests.len() == 1;
    let bytes_read = Cell::new(0);
    let with_manifest =
        manifests.iter().map(|path| open(tree, source_name, path, is_only, &bytes_read));
    let without = bare.iter().map(|sheet| Candidate::new(tree, source_name, None, sheet, None));
    let (mut found, mut skipped) = (Vec::new(), Vec::new());
    for candidate in with_manifest.chain(without) {
        if bytes_read.get() > MAX_MANIFEST_BYTES {
            let cause = format!("its manifests take over {} MB", MAX_MANIFEST_BYTES >> 20);
            return Err(Problem::new(&tree.origin, cause, "give a folder with fewer pets"));
        }
        match candidate {
            Ok(candidate) => found.push(candidate),
            Err(problem) => skipped.push(problem),
        }
    }
    if found.is_empty() {
        let cause = skipped.iter().chain(&tree.unreadable).next().cloned();
        return Err(cause.unwrap_or_else(|| no_pet(tree)));
    }
    Ok((without_copies(tree, found), skipped))
}

/// The sheets with no manifest that count as pets. Where other pets have manifests, such a sheet is
/// a draft, unless its folder stands in a row with theirs.
fn bare_sheets<'a>(
    sheets: impl Iterator<Item = &'a PathBuf>,
    manifests: &[&PathBuf],
) -> Vec<&'a PathBuf> {
    let mut rows = HashMap::<_, Vec<_>>::new();
    for folder in manifests.iter().map(|path| folder_of(path)) {
        rows.entry(folder.parent()).or_default().push(folder);
    }
    let stands_in_a_row = |folder: &Path| {
        rows.get(&folder.parent()).is_some_and(|row| row.len() > 1 && !row.contains(&folder))
            && folder.file_name().and_then(|name| naming::own_name(name.to_str()?)).is_some()
    };
    sheets.filter(|sheet| manifests.is_empty() || stands_in_a_row(folder_of(sheet))).collect()
}

/// Reads a manifest and finds its sheet. A manifest that can't be read is reported when its pet is
/// opened, so that the pet is still listed.
fn open(
    tree: &FileTree,
    source_name: &str,
    path: &Path,
    is_only: bool,
    bytes_read: &Cell<u64>,
) -> Result<Candidate, Problem> {
    let folder = folder_of(path);
    // A manifest is copied whatever it holds, so its link must not reach another's JSON file.
    let file = TreeFile { path: path.to_owned(), target: tree.resolve(path, folder)? };
    let bytes = tree.read(&file.target, manifest::MAX_BYTES);
    let length = bytes.as_ref().map_or(manifest::MAX_BYTES, |bytes| bytes.len() as u64);
    bytes_read.set(bytes_read.get() + length);
    let parsed = bytes.and_then(|bytes| {
        ManifestFile::decode(&bytes).map_err(|it| ManifestFile::problem(&tree.shown(path), it))
    });
    let written = parsed.as_ref().ok().and_then(|file| file.manifest.sheet_path());
    let siblings = tree.files_in(folder);
    // An old encoding can garble the sheet's name. Among several manifests, any other lone image is
    // more likely a preview.
    let is_garbled = parsed.as_ref().is_ok_and(|file| file.encoding == Encoding::NotUnicode);
    let lone = only_image(siblings).filter(|it| is_only || is_garbled || !tree.is_legible(it));
    let declared = written.and_then(|written| declared_sheet(tree, folder, written));
    let Some(sheet) = declared.or_else(|| named(siblings, &SHEET_NAMES)).or(lone) else {
        let written = written.unwrap_or(SHEET_NAMES[0]);
        let fault = match relative_inside(written) {
            Some(_) => "is missing",
            None => "is outside the pet's folder",
        };
        let cause = format!("its sheet \"{}\" {fault}", one_line(written, 120));
        let remedy = "put it beside pet.json, or correct \"spritesheetPath\"";
        return Err(parsed.err().unwrap_or(Problem::new(&tree.shown(folder), cause, remedy)));
    };
    Candidate::new(tree, source_name, Some(file), sheet, parsed.ok())
}

/// Finds the sheet that a manifest names, in any case and with either extension.
fn declared_sheet<'a>(tree: &'a FileTree, folder: &Path, written: &str) -> Option<&'a PathBuf> {
    let relative = relative_inside(written).filter(|path| path.file_name().is_some())?;
    let path = folder.join(relative);
    let spellings = [path.clone(), path.with_extension("webp"), path.with_extension("png")];
    let names: Vec<_> = spellings.iter().filter_map(|path| path.file_name()?.to_str()).collect();
    named(tree.files_in(path.parent()?), &names)
}

fn no_pet(tree: &FileTree) -> Problem {
    let is_zip =
        |path: &&PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("zip"));
    let Some(zip) = tree.files().find(is_zip) else {
        return Problem::new(&tree.origin, NO_PET, "give a zip or a folder that has a pet in it");
    };
    let cause = format!("{NO_PET}, but has \"{}\"", one_line(&zip.to_string_lossy(), 120));
    Problem::new(&tree.origin, cause, "give that zip by itself")
}

/// Keeps the best copy of each pet: one with a manifest, nearest the top, newest and largest.
fn without_copies(tree: &FileTree, mut found: Vec<Candidate>) -> Vec<Candidate> {
    found.sort_by_cached_key(|it| {
        let depth = it.folder.iter().count();
        (!it.has_readable_manifest, depth, Reverse((it.version.unwrap_or(1), it.size)))
    });
    let mut kept = Vec::<Candidate>::new();
    for candidate in found {
        if kept.iter().any(|pet| candidate.is_exact_copy_of(pet, tree)) {
            continue;
        }
        match kept.iter_mut().find(|pet| candidate.is_other_copy_of(pet)) {
            Some(pet) => pet.differing_copies.push(candidate.folder),
            None => kept.push(candidate),
        }
    }
    kept.sort_by(|a, b| a.folder.cmp(&b.folder));
    kept
}

impl Candidate {
    fn new(
        tree: &FileTree,
        source_name: &str,
        manifest: Option<TreeFile>,
        sheet: &Path,
        parsed: Option<ManifestFile>,
    ) -> Result<Self, Problem> {
        let first = manifest.as_ref().map_or(sheet, |file| &file.path);
        let folder = folder_of(first).to_owned();
        let legible = if tree.is_legible(first) { &folder } else { Path::new("") };
        let parsed = parsed.map(|file| file.manifest);
        let clues = NameClues::new(source_name, legible, parsed.as_ref());
        let target = tree.resolve(sheet, Path::new(""))?;
        Ok(Self {
            size: tree.size(&target),
            sheet: TreeFile { path: sheet.to_owned(), target },
            folder,
            manifest,
            folder_name: clues.folder_name(),
            clues,
            differing_copies: Vec::new(),
            has_readable_manifest: parsed.is_some(),
            version: parsed.and_then(|manifest| manifest.declared_version()),
            checksum: OnceCell::new(),
        })
    }

    /// Whether the two have the same sheet, and their manifests don't present them as two pets.
    fn is_exact_copy_of(&self, other: &Self, tree: &FileTree) -> bool {
        let checksum = |it: &Self| *it.checksum.get_or_init(|| tree.checksum(&it.sheet.target));
        let verdicts = || {
            let (own, others) = (&self.clues, &other.clues);
            [agree(&own.id, &others.id), agree(&own.display_name, &others.display_name)]
        };
        self.size == other.size
            && (verdicts().contains(&Some(true)) || verdicts() == [None, None])
            && checksum(self).is_some()
            && checksum(self) == checksum(other)
    }

    /// Whether this is a draft, an export or a smaller copy of the other. Two folders with names of
    /// their own, such as `pixel` and `cartoon`, hold two pets even if they share an id.
    fn is_other_copy_of(&self, other: &Self) -> bool {
        let (own, others) = (&self.clues, &other.clues);
        agree(&own.id, &others.id) == Some(true)
            && agree(&own.display_name, &others.display_name) != Some(false)
            && (self.folder.starts_with(&other.folder)
                || agree(&self.folder_name, &other.folder_name) != Some(false))
    }
}

/// Whether two texts are the same, if both are known.
fn agree(one: &Option<String>, other: &Option<String>) -> Option<bool> {
    Some(one.as_ref()?.eq_ignore_ascii_case(other.as_ref()?))
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}
