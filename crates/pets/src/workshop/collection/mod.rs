//! The pets in whatever a user has: a zip, a folder, a bare sheet or a download.
//!
//! It may be one pet's two files, or a whole repository with several pets, copies and drafts. A zip
//! and its unzipped folder give the same pets under the same names. Listing decodes no sheet.

mod naming;
mod scan;
mod tree;

use std::io::{Read, Seek};
use std::path::{self, Path, PathBuf};

use deskimp_core::model::text::one_line;
use deskimp_os::text_file;
use naming::NameClues;
pub(super) use scan::NO_PET;
use scan::TreeFile;
use tree::FileTree;

use super::archive::{self, Seekable};
use super::install::Package;
use super::install::name::{from_file_name, has_file_ending, safe_name, without_revision};
use crate::gallery::{Download, DownloadContent};
use crate::pet::catalog::name_of;
use crate::pet::folder::{MANIFEST_NAMES, SHEET_NAMES};
use crate::pet::{ManifestFile, Problem, manifest, sheet};

/// The pets in a zip, a folder, a sheet or a download.
pub struct Collection {
    /// The path or address, as messages name it.
    pub origin: PathBuf,
    /// There is at least one, and no two have the same name.
    pub pets: Vec<FoundPet>,
    /// The manifests that have no sheet, and the folders that could not be read.
    pub skipped: Vec<Problem>,
    /// The files of a zip or a folder.
    tree: Option<FileTree>,
}

/// One pet of a [`Collection`]. It may still prove unplayable.
pub struct FoundPet {
    /// The name to install it under. It is safe as a folder's name.
    pub name: String,
    pub display_name: Option<String>,
    /// Its folder within the collection, which is empty at the top.
    pub place: PathBuf,
    notes: Vec<String>,
    content: PetContent,
}

/// Where a found pet's two files are.
enum PetContent {
    InTree { manifest: Option<TreeFile>, sheet: TreeFile },
    InMemory(PetFiles),
}

/// A pet's files as they were found, unchecked and unmended. The paths are relative to its folder.
/// Those from a zip are a stranger's text, though they never lead out of that folder.
#[derive(Clone)]
pub struct PetFiles {
    pub manifest: Option<(PathBuf, Vec<u8>)>,
    pub sheet: (PathBuf, Vec<u8>),
}

impl Collection {
    /// Lists the pets in a folder, a zip or a bare sheet. A manifest's path gives only its own pet.
    pub fn open(path: &Path) -> Result<Self, Problem> {
        let unreadable = |error| Problem::unreadable(path, &error);
        let file_name = name_of(path);
        if path.is_dir() {
            return Self::from_folder(path);
        }
        let file = text_file::open_limited(path, u64::MAX).map_err(unreadable)?;
        if !MANIFEST_NAMES.iter().any(|name| file_name.eq_ignore_ascii_case(name)) {
            return Self::from_file(path, &file_name, Box::new(file));
        }
        let folder = path::absolute(path).map_err(unreadable)?.with_file_name("");
        let mut collection = Self::from_folder(&folder)?;
        collection.pets.retain(|pet| pet.place.as_os_str().is_empty());
        let skipped = std::mem::take(&mut collection.skipped).into_iter().next();
        if collection.pets.is_empty() {
            return Err(skipped.unwrap_or(ManifestFile::problem(path, "it can't be read".into())));
        }
        Ok(collection)
    }

    /// Lists the pets in a download. A gallery's pet keeps the gallery's name.
    pub fn from_download(download: Download) -> Result<Self, Problem> {
        let Download { origin, path, listing, content, .. } = download;
        let origin = Path::new(&origin);
        // A last part with no extension may be a script's name or a number, so it is not used.
        let file_name = path.last().filter(|last| has_file_ending(last)).map_or("", |it| it);
        let mut collection = match content {
            DownloadContent::File(content) => {
                Self::from_file(origin, file_name, Box::new(content))?
            }
            DownloadContent::Pair { manifest, sheet } => {
                Self::from_memory(origin, "", Some(manifest), sheet)
            }
        };
        let has_main = collection.main().is_some();
        let Some(pet) = collection.pets.first_mut().filter(|_| has_main) else {
            return Ok(collection);
        };
        if let Some(listing) = listing {
            pet.name = safe_name(&listing.slug).unwrap_or(pet.name.clone());
            pet.notes.extend(listing.author.map(|author| format!("made by {author}")));
            pet.notes.extend(listing.license.map(|license| format!("its licence is {license}")));
        } else if from_file_name(&pet.name).is_none() {
            let part = path.iter().rev().find_map(|part| from_file_name(part));
            let name = part.and_then(|part| safe_name(without_revision(&part)));
            pet.name = name.unwrap_or(pet.name.clone());
        }
        Ok(collection)
    }

    /// The pet that the whole source stands for: the only one, or one whose folder holds the others.
    pub fn main(&self) -> Option<&FoundPet> {
        let first = self.pets.first()?;
        self.pets.iter().all(|pet| pet.place.starts_with(&first.place)).then_some(first)
    }

    /// Finds a pet by its name or else its display name, in any case.
    pub fn find(&self, typed: &str) -> Option<&FoundPet> {
        let typed = typed.trim().to_lowercase();
        let is_typed = |name: &String| name.to_lowercase() == typed;
        let mut alike = self.pets.iter().filter(|pet| pet.display_name.iter().any(is_typed));
        let by_name = self.pets.iter().find(|pet| is_typed(&pet.name));
        by_name.or_else(|| alike.next().filter(|_| alike.next().is_none()))
    }

    /// A pet's folder on the disk, unless it is in a zip or has none.
    pub fn folder_of(&self, pet: &FoundPet) -> Option<PathBuf> {
        self.tree.as_ref().filter(|tree| !tree.is_zip()).map(|tree| tree.shown(&pet.place))
    }

    /// The path that names one of its pets in messages.
    pub fn origin_of(&self, pet: &FoundPet) -> PathBuf {
        let tree = self.tree.as_ref().filter(|_| self.pets.len() > 1);
        tree.map_or(self.origin.clone(), |tree| tree.shown(&pet.place))
    }

    /// Reads the files of one of its pets.
    pub fn files(&self, pet: &FoundPet) -> Result<PetFiles, Problem> {
        let (manifest, sheet) = match &pet.content {
            PetContent::InMemory(files) => return Ok(files.clone()),
            PetContent::InTree { manifest, sheet } => (manifest, sheet),
        };
        let tree = self.tree.as_ref().expect("the pet is one of this collection's");
        let read = |file: &TreeFile, limit| {
            // The manifest may spell the sheet's folder in another case, so count the parts.
            let path = file.path.iter().skip(pet.place.iter().count()).collect();
            tree.read(&file.target, limit).map(|bytes| (path, bytes))
        };
        let manifest = manifest.as_ref().map(|file| read(file, manifest::MAX_BYTES)).transpose()?;
        Ok(PetFiles { manifest, sheet: read(sheet, sheet::MAX_BYTES)? })
    }

    /// Reads one of its pets, checks that it plays, and prepares it for installing.
    pub fn package(&self, pet: &FoundPet) -> Result<Package, Problem> {
        let PetFiles { manifest, sheet: (_, sheet) } = self.files(pet)?;
        let manifest = manifest.as_ref().map(|(_, bytes)| bytes.as_slice());
        let mut package = Package::new(&self.origin_of(pet), manifest, sheet)?;
        package.name = Some(pet.name.clone());
        package.notes.extend(pet.notes.iter().cloned());
        Ok(package)
    }

    fn from_folder(folder: &Path) -> Result<Self, Problem> {
        let tree = FileTree::of_folder(folder)?;
        // A path such as `.` has no name of its own. A link's own name is the pet's name.
        let real = folder.file_name().is_none().then(|| folder.canonicalize().ok()).flatten();
        let name = real.as_deref().unwrap_or(folder).file_name().and_then(|name| name.to_str());
        Self::from_tree(tree, name.unwrap_or_default())
    }

    /// Lists a zip or a bare sheet, which are told apart by their content.
    fn from_file(
        origin: &Path,
        file_name: &str,
        mut content: Box<dyn Seekable>,
    ) -> Result<Self, Problem> {
        let mut first = |count| {
            let mut bytes = Vec::new();
            content
                .rewind()
                .and_then(|()| (&mut content).take(count).read_to_end(&mut bytes))
                .map_err(|error| Problem::unreadable(origin, &error))?;
            Ok::<_, Problem>(bytes)
        };
        let start = first(64)?;
        if archive::is_zip(&start) {
            return Self::from_tree(FileTree::of_zip(origin, content)?, file_name);
        }
        if image::guess_format(&start).is_err() {
            let remedy = "give a pet's folder, its zip, or its sheet as a PNG or WebP";
            return Err(Problem::new(origin, "it is neither a zip nor an image", remedy));
        }
        let sheet = first(sheet::MAX_BYTES + 1)?;
        if sheet.len() as u64 > sheet::MAX_BYTES {
            let cause = text_file::too_large(sheet::MAX_BYTES);
            return Err(Problem::new(origin, cause, "make it smaller"));
        }
        Ok(Self::from_memory(origin, file_name, None, sheet))
    }

    fn from_memory(
        origin: &Path,
        file_name: &str,
        manifest: Option<Vec<u8>>,
        sheet: Vec<u8>,
    ) -> Self {
        let parsed = manifest.as_ref().and_then(|bytes| ManifestFile::decode(bytes).ok());
        let clues =
            NameClues::new(file_name, Path::new(""), parsed.as_ref().map(|it| &it.manifest));
        let sheet_name = SHEET_NAMES[usize::from(!sheet.starts_with(b"RIFF"))];
        let manifest = manifest.map(|bytes| (MANIFEST_NAMES[0].into(), bytes));
        let pet = FoundPet {
            // A sheet's name is never a repository's, so it keeps an ending such as `-1.2`.
            name: from_file_name(file_name).or_else(|| clues.name()).unwrap_or("pet".into()),
            display_name: clues.display_name,
            place: PathBuf::new(),
            notes: Vec::new(),
            content: PetContent::InMemory(PetFiles { manifest, sheet: (sheet_name.into(), sheet) }),
        };
        Self { origin: origin.to_owned(), pets: vec![pet], skipped: Vec::new(), tree: None }
    }

    fn from_tree(mut tree: FileTree, source_name: &str) -> Result<Self, Problem> {
        let (found, mut skipped) = scan::scan(&tree, source_name)?;
        skipped.append(&mut tree.unreadable);
        let has_main = found.iter().all(|pet| pet.folder.starts_with(&found[0].folder));
        let clues: Vec<_> = found.iter().map(|pet| &pet.clues).collect();
        let names = naming::distinct_names(&clues, has_main);
        let is_alone = found.len() == 1;
        let describe = |(pet, name): (scan::Candidate, String)| {
            let mut notes = Vec::from_iter(pet.differing_copies.iter().map(|copy| {
                let copy = one_line(&copy.to_string_lossy(), 120);
                format!("passed over a copy with another sheet in \"{copy}\"")
            }));
            let own_files = 1 + usize::from(pet.manifest.is_some());
            match is_alone.then(|| tree.files().count().saturating_sub(own_files)) {
                None | Some(0) => {}
                Some(1) => notes.push("left out 1 other file".into()),
                Some(count) => notes.push(format!("left out {count} other files")),
            }
            let content = PetContent::InTree { manifest: pet.manifest, sheet: pet.sheet };
            let display_name = pet.clues.display_name;
            FoundPet { name, display_name, place: pet.folder, notes, content }
        };
        let pets = found.into_iter().zip(names).map(describe).collect();
        Ok(Self { origin: tree.origin.clone(), pets, skipped, tree: Some(tree) })
    }
}
