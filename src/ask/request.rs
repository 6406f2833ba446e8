//! What a run of `deskimp ask` asks for: a text, an agent and a project.

use std::path::{Path, PathBuf};
use std::{env, path};

use anyhow::{Context, ensure};
use deskimp_os::paths::Paths;
use serde::{Deserialize, Serialize};

use super::agent;

/// What the prompt starts with, or what a second start passes to the open window.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AskRequest {
    pub text: String,
    /// The name of an installed agent.
    pub agent: Option<String>,
    /// The folder that `--project` named.
    pub project: Option<PathBuf>,
    /// Without `--project`, the folder that the command was run in, if that could be a project.
    pub current_folder: Option<PathBuf>,
}

impl AskRequest {
    /// Checks the command's arguments.
    pub fn new(
        paths: &Paths,
        text: String,
        agent: Option<&str>,
        project: Option<&Path>,
    ) -> anyhow::Result<Self> {
        super::check(&text)?;
        let agent = agent.map(str::to_lowercase);
        if let Some(name) = &agent {
            let is_installed = agent::installed(paths, None).iter().any(|it| it.name == name);
            ensure!(is_installed, "{}", agent::not_found(name));
        }
        let project = project.map(|folder| named_folder(folder, &paths.home)).transpose()?;
        let current_folder = env::current_dir().ok();
        let current_folder =
            current_folder.filter(|it| project.is_none() && !is_launchers_folder(it, &paths.home));
        Ok(Self { text, agent, project, current_folder })
    }

    pub fn to_note(&self) -> anyhow::Result<String> {
        serde_json::to_string(self)
            .context("the project's path is not Unicode; name another with --project")
    }

    /// A note that is not a request is taken as text, so that none is lost.
    pub fn from_note(note: &str) -> Self {
        serde_json::from_str(note).unwrap_or_else(|_| Self { text: note.into(), ..Self::default() })
    }
}

/// The whole path of the folder that `--project` names. A shell leaves `~` alone after a `=`.
fn named_folder(named: &Path, home: &Path) -> anyhow::Result<PathBuf> {
    let folder = named.strip_prefix("~").map_or_else(|_| named.to_owned(), |rest| home.join(rest));
    let metadata =
        folder.metadata().with_context(|| format!("cannot use the project {}", named.display()))?;
    ensure!(metadata.is_dir(), "the project {} is not a folder", named.display());
    // On Windows a real path starts with `\\?\`, which a console cannot start in.
    Ok(if deskimp_os::IS_WINDOWS { path::absolute(folder)? } else { folder.canonicalize()? })
}

/// Whether launchers run programs here: in the home folder or a root, and on Windows also in the
/// system's folder or the program's own.
fn is_launchers_folder(folder: &Path, home: &Path) -> bool {
    let is_one_of_windows = || {
        env::var_os("SystemRoot").is_some_and(|system| folder.starts_with(system))
            || env::current_exe().is_ok_and(|program| program.parent() == Some(folder))
    };
    folder.parent().is_none()
        || folder.canonicalize().ok() == home.canonicalize().ok()
        || (deskimp_os::IS_WINDOWS && is_one_of_windows())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn home_and_the_root_are_not_taken_for_projects() {
        let home = tempfile::tempdir().unwrap();
        let (home, project) = (home.path(), &home.path().join("api"));
        std::fs::create_dir(project).unwrap();
        let folders = [home, home.ancestors().last().unwrap(), project];
        assert_eq!(folders.map(|it| is_launchers_folder(it, home)), [true, true, false]);
    }
}
