//! Finds where folders really are, and which repositories they are in.

use std::path::{Path, PathBuf};

use deskimp_agents::checkout::{self, Worktrees};
use deskimp_core::app::Event;
use deskimp_core::projects::FolderFacts;
use deskimp_os::paths::{Paths, resolved};
use deskimp_os::process;

use super::message::MessageSender;

/// Looks on a thread of its own, since a folder may be on a slow disk.
pub fn look_at(folders: Vec<PathBuf>, paths: Paths, sender: MessageSender) {
    process::spawn_named("folders", move || {
        let home = resolved(&paths.home);
        let look = |folder: PathBuf| {
            let facts = facts_of(resolved(&paths.expand(&folder)), &home);
            (folder, facts)
        };
        sender.event(Event::FoldersFound(folders.into_iter().map(look).collect()));
    });
}

fn facts_of(real: PathBuf, home: &Path) -> FolderFacts {
    // Many people keep their home folder in git, and that makes no project of all that is in it.
    let is_project = |root: &Path| !home.starts_with(root);
    let worktrees = checkout::worktrees_of(&real).filter(|it| is_project(&it.main));
    let in_main = |Worktrees { main, own }: &Worktrees| {
        Some(main.join(real.strip_prefix(own).ok()?)).filter(|_| main != own)
    };
    let in_main_worktree = worktrees.as_ref().and_then(in_main);
    let root = worktrees.map_or_else(|| real.clone(), |it| it.main);
    let written_root = root.strip_prefix(home).map_or(root.clone(), |it| Path::new("~").join(it));
    FolderFacts { root: is_project(&root).then_some(root), real, in_main_worktree, written_root }
}
