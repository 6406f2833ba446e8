//! Finds the folders that agents use as homes, such as `~/.claude-work`.
//!
//! It looks in the user's home and in `~/.config` for names that start with an agent's, and inside
//! those that are no home themselves, such as `~/.claude-profiles`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use deskimp_core::agents::AgentInfo;
use deskimp_os::paths::Paths;

use crate::folder::entries;
use crate::{Emit, FirstLook, RunningAdapter};

/// How many folders inside a folder of profiles are looked at.
const MAX_PROFILES: usize = 64;

/// How to know one agent's home, and how to follow it.
pub struct HomeKind {
    pub agent: AgentInfo,
    /// The folder in which its running sessions show.
    pub live_folder: &'static str,
    /// Where the home's name does not say whose it is, one of these must be in it too.
    pub signs: &'static [&'static str],
    /// The home that the environment gives.
    pub usual: fn(&Paths) -> &Path,
    pub start: fn(PathBuf, Emit, FirstLook) -> RunningAdapter,
}

impl HomeKind {
    fn is_named_in(&self, folder: &Path) -> bool {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        name.trim_start_matches('.').starts_with(self.agent.name)
    }

    fn lives_in(&self, folder: &Path) -> bool {
        folder.join(self.live_folder).is_dir()
            && (self.is_named_in(folder) || self.signs.iter().any(|it| folder.join(it).exists()))
    }
}

/// The result of one search.
#[derive(Default)]
pub struct HomeSearch {
    /// Each home other than an agent's usual one. Those that the user listed come first.
    pub homes: Vec<(&'static HomeKind, PathBuf)>,
    /// The listed folders that are no agent's home.
    pub unknown: Vec<PathBuf>,
    /// The folders in which a new or lost name could change the result.
    pub to_watch: HashSet<PathBuf>,
    /// The real paths of the live folders so far. Homes that share one through a link are one home.
    live_folders: HashSet<PathBuf>,
}

impl HomeSearch {
    pub fn run(kinds: &'static [HomeKind], paths: &Paths, listed: &[PathBuf]) -> Self {
        let mut search = Self::default();
        let usual: Vec<_> = kinds.iter().map(|kind| (kind.usual)(paths)).collect();
        for (kind, home) in kinds.iter().zip(&usual) {
            search.live_folders.extend(home.join(kind.live_folder).canonicalize());
        }
        for folder in listed.iter().map(|folder| paths.expand(folder)) {
            let above = folder.ancestors().skip(1).find(|ancestor| ancestor.is_dir());
            search.to_watch.extend(above.map(Path::to_owned));
            if !usual.contains(&&*folder) && !search.try_with_profiles(kinds, &folder) {
                search.unknown.push(folder);
            }
        }
        for parent in [paths.home.clone(), paths.home.join(".config")] {
            let is_named = |folder: &PathBuf| kinds.iter().any(|kind| kind.is_named_in(folder));
            for folder in sorted_folders(entries(&parent).filter(is_named)) {
                // `~/claude-demo` is a project, where builds would wake us all day.
                let is_hidden =
                    folder.file_name().is_some_and(|name| name.as_encoded_bytes()[0] == b'.');
                if !usual.contains(&&*folder) && (is_hidden || parent != paths.home) {
                    search.try_with_profiles(kinds, &folder);
                }
            }
            search.to_watch.insert(parent);
        }
        search
    }

    /// Adds this folder if it is a home, and otherwise the homes in it. Returns whether any is one.
    fn try_with_profiles(&mut self, kinds: &'static [HomeKind], folder: &Path) -> bool {
        self.try_folder(kinds, folder) || {
            let profiles = sorted_folders(entries(folder).take(MAX_PROFILES));
            profiles.iter().filter(|profile| self.try_folder(kinds, profile)).count() > 0
        }
    }

    fn try_folder(&mut self, kinds: &'static [HomeKind], folder: &Path) -> bool {
        let Some(kind) = kinds.iter().find(|kind| kind.lives_in(folder)) else {
            self.to_watch.insert(folder.into());
            return false;
        };
        let live_folder = folder.join(kind.live_folder).canonicalize();
        if live_folder.is_ok_and(|real| self.live_folders.insert(real)) {
            self.homes.push((kind, folder.into()));
        }
        true
    }
}

fn sorted_folders(paths: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut folders: Vec<_> = paths.filter(|path| path.is_dir()).collect();
    folders.sort();
    folders
}
