//! The files of a zip or a folder, seen in the same way, so that both give the same pets.

use std::collections::{BTreeMap, VecDeque};
use std::ffi::OsStr;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use deskimp_core::model::text::one_line;
use deskimp_os::mutex::lock;
use deskimp_os::text_file;

use crate::pet::folder::{holds_pet, is_litter};
use crate::pet::{Problem, sheet};
use crate::workshop::archive::{MAX_ENTRIES, Seekable, ZipFiles};

/// How many folders deep a file may be. Deeper ones are not seen.
const MAX_DEPTH: usize = 12;
/// The only hidden folders that are searched. Repositories mirror them to show where a pet goes.
const HIDDEN_HOMES: [&str; 2] = [".codex", ".petdex"];

/// The files in a zip or below a folder. Every path is relative to its top.
pub struct FileTree {
    /// The zip or folder, as errors name it.
    pub origin: PathBuf,
    /// The visible files of each folder that has any, in order.
    pub folders: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// The folders that could not be read.
    pub unreadable: Vec<Problem>,
    store: Store,
}

/// Where a tree's files are read from.
enum Store {
    /// A folder, by its canonical path.
    Folder(PathBuf),
    Zip(Mutex<ZipFiles>),
}

impl FileTree {
    pub fn of_zip(origin: &Path, content: Box<dyn Seekable>) -> Result<Self, Problem> {
        let zip = ZipFiles::open(origin, content)?;
        let mut folders = BTreeMap::<_, Vec<_>>::new();
        for path in zip.entries.keys() {
            if let Some(folder) = path.parent()
                && folder.iter().count() <= MAX_DEPTH
                && folder.iter().all(is_searched)
                && !is_litter(path)
            {
                folders.entry(folder.to_owned()).or_default().push(path.clone());
            }
        }
        let store = Store::Zip(Mutex::new(zip));
        Ok(Self { origin: origin.to_owned(), folders, unreadable: Vec::new(), store })
    }

    /// Lists a folder and those below it. Links to folders are not followed.
    pub fn of_folder(origin: &Path) -> Result<Self, Problem> {
        let root = origin.canonicalize().map_err(|error| Problem::unreadable(origin, &error))?;
        let (mut folders, mut unreadable) = (BTreeMap::<_, Vec<PathBuf>>::new(), Vec::new());
        let (mut waiting, mut count) = (VecDeque::from([PathBuf::new()]), 0);
        while let Some(folder) = waiting.pop_front() {
            let listing = match fs::read_dir(root.join(&folder)) {
                Ok(listing) => listing,
                Err(error) if count == 0 => return Err(Problem::unreadable(origin, &error)),
                Err(error) => {
                    unreadable.push(Problem::unreadable(&origin.join(&folder), &error));
                    continue;
                }
            };
            let mut files = Vec::new();
            for entry in listing.flatten() {
                count += 1;
                let path = folder.join(entry.file_name());
                if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    files.extend((!is_litter(&path)).then_some(path));
                } else if is_searched(&entry.file_name()) && path.iter().count() <= MAX_DEPTH {
                    waiting.push_back(path);
                }
            }
            files.sort();
            folders.extend((!files.is_empty()).then_some((folder, files)));
            if count > MAX_ENTRIES {
                // A pet's own folder is usable, however much else is in it.
                if folders.get(Path::new("")).is_some_and(|files| holds_pet(files)) {
                    break;
                }
                let cause = format!("it has over {MAX_ENTRIES} files and folders");
                return Err(Problem::new(origin, cause, "give the folder that holds the pets"));
            }
        }
        Ok(Self { origin: origin.to_owned(), folders, unreadable, store: Store::Folder(root) })
    }

    pub fn is_zip(&self) -> bool {
        matches!(self.store, Store::Zip(_))
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.folders.values().flatten()
    }

    /// The files directly in a folder, whose name may differ in case.
    pub fn files_in(&self, folder: &Path) -> &[PathBuf] {
        let is_alike = |own: &Path| own.as_os_str().eq_ignore_ascii_case(folder);
        let alike = || self.folders.iter().find(|(own, _)| is_alike(own)).map(|(_, files)| files);
        self.folders.get(folder).or_else(alike).map_or(&[], Vec::as_slice)
    }

    /// Whether a file's path is text, and not bytes in an unknown encoding.
    pub fn is_legible(&self, path: &Path) -> bool {
        match &self.store {
            Store::Folder(_) => path.to_str().is_some(),
            Store::Zip(zip) => lock(zip).entries[path].is_utf8,
        }
    }

    /// The file that a path leads to. It fails for a link that does not end inside `within`.
    pub fn resolve(&self, path: &Path, within: &Path) -> Result<PathBuf, Problem> {
        let target = match &self.store {
            Store::Folder(root) if !root.join(path).is_symlink() => return Ok(path.to_owned()),
            Store::Folder(root) => {
                let real = root.join(path).canonicalize().ok().filter(|real| real.is_file());
                real.and_then(|real| Some(real.strip_prefix(root).ok()?.to_owned()))
            }
            Store::Zip(zip) => lock(zip).resolve(path),
        };
        target.filter(|target| target.starts_with(within)).ok_or_else(|| {
            let link = one_line(&path.file_name().unwrap_or_default().to_string_lossy(), 120);
            let cause = format!("\"{link}\" is a link that leads outside the pet's folder");
            Problem::new(
                &self.shown(path.parent().unwrap_or(path)),
                cause,
                "put the file itself there",
            )
        })
    }

    /// Reads a file that [`Self::resolve`] returned.
    pub fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>, Problem> {
        match &self.store {
            Store::Folder(root) => text_file::read_bytes(&root.join(path), limit)
                .map_err(|error| Problem::unreadable(&self.origin.join(path), &error)),
            Store::Zip(zip) => lock(zip).inflate(path, limit),
        }
    }

    /// The size of a file that [`Self::resolve`] returned, or 0 if it can't be told.
    pub fn size(&self, path: &Path) -> u64 {
        match &self.store {
            Store::Folder(root) => root.join(path).metadata().map_or(0, |it| it.len()),
            Store::Zip(zip) => lock(zip).entries[path].size,
        }
    }

    /// A number that is the same for sheets with the same content. Nothing is inflated for it.
    pub fn checksum(&self, sheet: &Path) -> Option<u64> {
        if let Store::Zip(zip) = &self.store {
            return Some(lock(zip).entries[sheet].checksum.into());
        }
        let mut hasher = DefaultHasher::new();
        self.read(sheet, sheet::MAX_BYTES).ok()?.hash(&mut hasher);
        Some(hasher.finish())
    }

    /// A place in the tree, as errors name it.
    pub fn shown(&self, place: &Path) -> PathBuf {
        if place.as_os_str().is_empty() { self.origin.clone() } else { self.origin.join(place) }
    }
}

/// Whether a folder of this name is searched for pets.
fn is_searched(name: &OsStr) -> bool {
    HIDDEN_HOMES.iter().any(|home| name == *home)
        || !(is_litter(name.as_ref()) || name == "node_modules")
}
