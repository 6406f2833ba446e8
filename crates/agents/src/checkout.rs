//! Which git branch and worktree a folder is in, read from git's files without running git.

use std::path::{Path, PathBuf};

use deskimp_os::text_file;

/// `.git` and `HEAD` files hold one path or one name.
const MAX_FILE_BYTES: u64 = 8 << 10;
/// What `HEAD` names in a repository that keeps its real references in a reftable.
const PLACEHOLDER_BRANCH: &str = ".invalid";

/// What git has checked out in a folder.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Checkout {
    /// `None` outside a repository, and when `HEAD` is detached.
    pub branch: Option<String>,
    /// The name of the linked worktree. A main worktree has none.
    pub worktree: Option<String>,
}

/// The checkout that an absolute `folder` is in. Whatever can't be read is left out.
pub fn of(folder: &Path) -> Checkout {
    let mut roots = folder.ancestors().filter(|root| root.is_absolute());
    let root = roots.find(|root| root.join(".git").exists());
    let Some(git_folder) = root.and_then(git_folder) else { return Checkout::default() };
    // A submodule's `.git` is a file too, but only a linked worktree has `commondir`.
    let worktree = git_folder.file_name().filter(|_| git_folder.join("commondir").is_file());
    Checkout {
        branch: value_in(&git_folder.join("HEAD"), "ref:").and_then(|name| branch_of(&name)),
        worktree: worktree.map(|name| name.to_string_lossy().into_owned()),
    }
}

/// A repository's main worktree, and the worktree of it that a folder is in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Worktrees {
    pub main: PathBuf,
    pub own: PathBuf,
}

/// The repository that an absolute `folder` is in. A submodule counts as part of the one around it.
pub fn worktrees_of(folder: &Path) -> Option<Worktrees> {
    folder.ancestors().filter(|root| root.is_absolute()).find_map(|root| {
        if root.join(".git").is_dir() {
            return Some(Worktrees { main: root.into(), own: root.into() });
        }
        let linked = git_folder(root)?;
        let common = linked.join(value_in(&linked.join("commondir"), "")?).canonicalize().ok()?;
        // A bare repository has no main worktree. One named like `.bare` stands in a folder that does.
        let is_hidden = common.file_name()?.as_encoded_bytes().starts_with(b".");
        let main = if is_hidden { common.parent()?.into() } else { common };
        Some(Worktrees { main, own: root.into() })
    })
}

/// Where git keeps the files of the working tree at `root`.
fn git_folder(root: &Path) -> Option<PathBuf> {
    let dot_git = root.join(".git");
    if dot_git.is_dir() { Some(dot_git) } else { Some(root.join(value_in(&dot_git, "gitdir:")?)) }
}

fn branch_of(reference: &str) -> Option<String> {
    let name = reference.strip_prefix("refs/heads/")?;
    (!name.is_empty() && name != PLACEHOLDER_BRANCH).then(|| name.into())
}

/// What follows `label` on the first line of a small file.
fn value_in(path: &Path, label: &str) -> Option<String> {
    let text = text_file::read(path, MAX_FILE_BYTES).ok()?.content;
    Some(text.lines().next()?.strip_prefix(label)?.trim().into())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// The branch and worktree of `folder` among these files. `ROOT` in them is their folder.
    fn found(files: &[(&str, &str)], folder: &str) -> [String; 2] {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text.replace("ROOT", root.path().to_str().unwrap())).unwrap();
        }
        let Checkout { branch, worktree } = of(&root.path().join(folder));
        [branch, worktree].map(|name| name.unwrap_or_else(|| "-".into()))
    }

    #[test]
    fn only_a_head_that_names_a_branch_gives_one() {
        let too_long = format!("ref: refs/heads/{}", "x".repeat(10_000));
        for (head, branch) in [
            ("ref: refs/heads/fix/till\n", "fix/till"),
            ("ref: refs/heads/main\r\n", "main"),
            ("3f786850e387550fdab836ed7e6dc881de23001b\n", "-"),
            ("ref: refs/heads/.invalid\n", "-"),
            ("", "-"),
            (&too_long, "-"),
        ] {
            for folder in ["shop", "shop/src/till"] {
                assert_eq!(found(&[("shop/.git/HEAD", head)], folder), [branch, "-"]);
            }
        }
    }

    #[test]
    fn a_linked_worktree_has_a_name_and_a_submodule_has_none() {
        let files = [
            ("shop/.git/HEAD", "ref: refs/heads/main\n"),
            ("shop/.git/worktrees/refunds/HEAD", "ref: refs/heads/fix\n"),
            ("shop/.git/worktrees/refunds/commondir", "../..\n"),
            ("shop/trees/refunds/.git", "gitdir: ROOT/shop/.git/worktrees/refunds\n"),
            ("shop/.git/modules/worktrees/lib/HEAD", "ref: refs/heads/stable\n"),
            ("shop/lib/.git", "gitdir: ../.git/modules/worktrees/lib\n"),
            ("shop/pruned/.git", "gitdir: ROOT/shop/.git/worktrees/pruned\n"),
        ];
        assert_eq!(found(&files, "shop/trees/refunds/src"), ["fix", "refunds"]);
        assert_eq!(found(&files, "shop/lib"), ["stable", "-"]);
        assert_eq!(found(&files, "shop/pruned"), ["-", "-"]);
    }

    #[test]
    fn a_relative_folder_is_not_looked_for_in_our_own() {
        assert_eq!(of(Path::new("../../crates")), Checkout::default());
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_pipe_is_not_opened() {
        for pipe in [".git", ".git/HEAD"] {
            let root = tempfile::tempdir().unwrap();
            let pipe = root.path().join(pipe);
            fs::create_dir_all(pipe.parent().unwrap()).unwrap();
            assert!(std::process::Command::new("mkfifo").arg(pipe).status().unwrap().success());
            assert_eq!(of(root.path()), Checkout::default());
        }
    }
}
