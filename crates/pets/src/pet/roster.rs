//! The list of pets that the resident pet keeps all day. It holds only a few words for most of them.
//!
//! At most [`MAX_WATCHED`] pets are known in full and watched. A change inside one of the rest is seen at the
//! next scan, which any other change or a switch of pets brings.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use deskimp_core::pet::index::{PetIndex, PetSummary};
use deskimp_os::file_version::FileVersion;

use super::catalog::{self, Catalog, Entry};
use super::{BUILT_IN, Problem};

pub const MAX_WATCHED: usize = 50;

/// One pet in a [`Roster`]: its summary, and how to get at its files.
#[derive(Debug, Clone, PartialEq)]
pub struct Listing {
    summary: Arc<PetSummary>,
    /// A hash of the versions of all that is in its folder.
    contents: u64,
    source: Source,
}

impl Deref for Listing {
    type Target = PetSummary;

    fn deref(&self) -> &PetSummary {
        &self.summary
    }
}

#[derive(Debug, Clone, PartialEq)]
enum Source {
    Known(Arc<Entry>),
    /// It is the folder of its name in this one.
    Under(Arc<PathBuf>),
}

impl Listing {
    pub fn of(entry: Arc<Entry>) -> Self {
        let summary = PetSummary {
            name: entry.name.as_str().into(),
            display_name: entry.display_name().as_str().into(),
            fault: entry.pet.as_ref().err().map(|problem| problem.brief().as_str().into()),
            added: entry.added(),
            is_built_in: entry.folder.is_none(),
            folder_id: entry.identity().map(hash),
        };
        Self { summary: Arc::new(summary), contents: 0, source: Source::Known(entry) }
    }

    /// Reads the pet's files, unless it is known in full.
    pub fn entry(&self) -> Arc<Entry> {
        match &self.source {
            Source::Known(entry) => Arc::clone(entry),
            Source::Under(root) => Arc::new(Entry::open(&root.join(&*self.name))),
        }
    }

    fn open(folder: &Path) -> Self {
        // Noted first, so that a change made while the pet is read is not missed.
        let contents = contents_of(folder);
        Self { contents, ..Self::of(Arc::new(Entry::open(folder))) }
    }

    fn folder(&self) -> Option<Cow<'_, Path>> {
        match &self.source {
            Source::Known(entry) => entry.folder.as_deref().map(Cow::Borrowed),
            Source::Under(root) => Some(root.join(&*self.name).into()),
        }
    }

    fn is_up_to_date_with(&self, folder: &Path) -> bool {
        self.folder().as_deref() == Some(folder)
            && match &self.source {
                Source::Known(entry) => entry.is_up_to_date(),
                Source::Under(_) => self.contents == contents_of(folder),
            }
    }

    /// Without its entry. `None` if it has none, or if its name would not lead back to its folder.
    fn shortened(&self, roots: &[Arc<PathBuf>]) -> Option<Self> {
        let Source::Known(entry) = &self.source else { return None };
        let leads_back = |root: &&Arc<PathBuf>| entry.folder == Some(root.join(&*self.name));
        let root = Arc::clone(roots.iter().find(leads_back)?);
        Some(Self { source: Source::Under(root), ..self.clone() })
    }
}

/// Every installed pet, kept up to date cheaply.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Roster {
    /// By display name.
    pub listings: Vec<Arc<Listing>>,
    roots: Vec<Arc<PathBuf>>,
}

impl Roster {
    pub fn of(catalog: &Catalog) -> Self {
        let listing = |entry: &Arc<Entry>| Arc::new(Listing::of(Arc::clone(entry)));
        Self { listings: catalog.entries.iter().map(listing).collect(), roots: Vec::new() }
    }

    /// Lists what [`Catalog::scan`] would, and reads only the pets that have changed.
    pub fn rescan(&mut self, roots: &[PathBuf]) {
        self.roots = roots.iter().cloned().map(Arc::new).collect();
        let before = std::mem::take(&mut self.listings);
        let known: HashMap<_, _> = before.iter().map(|listing| (&*listing.name, listing)).collect();
        for folder in catalog::folders(roots, &mut Vec::new()) {
            let kept = known.get(catalog::name_of(&folder).as_str());
            let listing = match kept.filter(|listing| listing.is_up_to_date_with(&folder)) {
                Some(listing) => Arc::clone(listing),
                None => {
                    let whole = Listing::open(&folder);
                    let is_crowded = self.listings.len() >= MAX_WATCHED;
                    let short = is_crowded.then(|| whole.shortened(&self.roots)).flatten();
                    Arc::new(short.unwrap_or(whole))
                }
            };
            self.listings.push(listing);
        }
        for files in BUILT_IN {
            if self.get(files.name).is_none() {
                let kept = known.get(files.name).filter(|listing| listing.is_built_in);
                let new = || Arc::new(Listing::of(Arc::new(Entry::embedded(files))));
                self.listings.push(kept.map_or_else(new, |&listing| Arc::clone(listing)));
            }
        }
        self.listings.sort_by_cached_key(|pet| catalog::place(&pet.display_name, &pet.name));
    }

    /// Settles which pets are watched: these, then the broken, which may be half copied, then the
    /// newest. Returns the paths to watch.
    pub fn choose_watched(&mut self, names: &[&str]) -> Vec<PathBuf> {
        let mut ranked: Vec<_> = self.listings.iter().filter(|pet| !pet.is_built_in).collect();
        ranked.sort_by_key(|pet| {
            Reverse((names.contains(&&*pet.name), pet.fault.is_some(), pet.added))
        });
        let watched: HashSet<_> =
            ranked.iter().take(MAX_WATCHED).map(|pet| pet.name.clone()).collect();
        let mut paths = Vec::new();
        for listing in &mut self.listings {
            let changed = match (&listing.source, watched.contains(&listing.name)) {
                (Source::Under(_), true) => listing.folder().map(|folder| Listing::open(&folder)),
                (Source::Known(_), false) => listing.shortened(&self.roots),
                _ => None,
            };
            if let Some(changed) = changed {
                *listing = Arc::new(changed);
            }
            if let Source::Known(entry) = &listing.source {
                paths.extend(entry.paths_to_watch());
            }
        }
        paths
    }

    pub fn index(&self) -> PetIndex {
        PetIndex {
            pets: self.listings.iter().map(|listing| Arc::clone(&listing.summary)).collect(),
            built_in: BUILT_IN.iter().map(|files| files.name).collect(),
        }
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Listing>> {
        self.listings.iter().find(|listing| *listing.name == *name)
    }

    /// As [`Catalog::find`].
    pub fn find(&self, typed: &str) -> Result<&Arc<Listing>, String> {
        catalog::find(
            &self.listings,
            typed,
            |pet| (&pet.name, pet.display_name.to_string()),
            |pet| pet.is_built_in,
        )
    }

    /// Records what only decoding could show. It stands until the pet's files change.
    pub fn mark_broken(&mut self, tried: &Entry, problem: Problem) {
        let is_it =
            |listing: &&mut Arc<Listing>| listing.folder().as_deref() == tried.folder.as_deref();
        if let Some(listing) =
            self.listings.iter_mut().filter(|pet| *pet.name == tried.name).find(is_it)
        {
            let broken = Listing::of(Arc::new(tried.broken(problem)));
            *listing = Arc::new(Listing { contents: listing.contents, ..broken });
        }
    }
}

fn contents_of(folder: &Path) -> u64 {
    let inside = fs::read_dir(folder).into_iter().flatten().flatten();
    let stamps = inside.map(|file| FileVersion::of(&file.path())).chain([FileVersion::of(folder)]);
    stamps.map(hash).fold(0, u64::wrapping_add)
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
