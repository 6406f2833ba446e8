//! A plugin of several files, which `connect` installs in a folder of its own beside the hooks.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use deskimp_os::paths::Paths;
use deskimp_os::{atomic, backup};

use super::edit::{ensure_writable, read, refusal, write_or_remove};
use super::{HookAgent, preview, setup};

/// The description of a plugin that is a folder.
#[derive(Debug)]
pub struct PluginFolder {
    /// Relative to the agent's folder.
    pub path: &'static str,
    /// In the order of writing. They are removed in reverse.
    pub files: &'static [PluginFile],
    /// If one of the files has these words, the others are ours too, though perhaps edited.
    pub mark: &'static str,
    /// What it adds and what that needs of the agent, as a clause for `connect`.
    pub needs: &'static str,
}

/// One file of a [`PluginFolder`].
#[derive(Debug)]
pub struct PluginFile {
    /// Relative to the plugin's folder.
    pub path: &'static str,
    /// In a script, the first `"deskimp"` is replaced by our path.
    pub source: &'static str,
}

impl PluginFile {
    fn is_script(&self) -> bool {
        self.path.ends_with(".js")
    }

    fn text(&self, program: &str) -> String {
        if self.is_script() { setup::naming(self.source, program) } else { self.source.into() }
    }

    fn is_unedited(&self, text: &str) -> bool {
        if self.is_script() { setup::is_from(self.source, text) } else { text == self.source }
    }
}

/// A planned installation or removal of a [`PluginFolder`].
pub struct FolderEdit {
    plugin: &'static PluginFolder,
    folder: PathBuf,
    /// Backups go here, so that the plugin's folder can be removed.
    agent_folder: PathBuf,
    /// A file of ours that names the folder above the plugin's, if we created that.
    creation_record: PathBuf,
    pub was_installed: bool,
    is_removal: bool,
    /// Only the files that change.
    changes: Vec<FileEdit>,
}

/// The change to one file. `None` means that the file does not exist.
struct FileEdit {
    file: &'static PluginFile,
    path: PathBuf,
    before: Option<String>,
    after: Option<String>,
}

impl FolderEdit {
    /// Plans installing the plugin so that it runs `program`, or with `None`, removing it.
    pub fn plan(
        agent: HookAgent,
        plugin: &'static PluginFolder,
        paths: &Paths,
        program: Option<&str>,
    ) -> anyhow::Result<Self> {
        let agent_folder = (agent.folder)(paths);
        let folder = agent_folder.join(plugin.path);
        let mut changes = Vec::new();
        for file in plugin.files {
            let (path, after) = (folder.join(file.path), program.map(|it| file.text(it)));
            changes.push(FileEdit { file, before: read(&path)?, path, after });
        }
        let is_marked =
            |it: &FileEdit| it.before.as_ref().is_some_and(|it| it.contains(plugin.mark));
        let is_ours = changes.iter().any(is_marked);
        if !is_ours {
            if let Some(other) = changes.iter().find(|it| it.is_edited() && program.is_some()) {
                return Err(anyhow!("deskimp did not write it").context(refusal(&other.path)));
            }
            // One file of another plugin may happen to be the same as ours.
            if changes.iter().any(FileEdit::is_edited) {
                changes.clear();
            }
        }
        let was_installed = changes.iter().any(|it| it.before.is_some());
        changes.retain(|it| it.before != it.after);
        if program.is_none() {
            changes.reverse();
        }
        let creation_record = paths.state.join(format!("created/{}-plugins", agent.name()));
        let is_removal = program.is_none();
        Ok(Self {
            plugin,
            folder,
            agent_folder,
            creation_record,
            was_installed,
            is_removal,
            changes,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// The change as a diff that shows none of the user's own text.
    pub fn diff(&self, program: &str) -> String {
        self.changes.iter().map(|change| change.diff(program)).collect()
    }

    pub fn ensure_writable(&self) -> anyhow::Result<()> {
        let mut changed = self.changes.iter().filter(|it| !it.removes_link());
        changed.try_for_each(|it| ensure_writable(&it.path))
    }

    /// Makes the edit, and adds notes for the user, such as where a backup is.
    pub fn apply(&self, notes: &mut Vec<String>) -> anyhow::Result<()> {
        let Some(parent) = self.folder.parent().filter(|_| !self.is_empty()) else { return Ok(()) };
        let name = parent.as_os_str().as_encoded_bytes();
        if !parent.exists()
            && let Err(error) = atomic::write(&self.creation_record, name)
        {
            tracing::warn!("cannot write {}: {error}", self.creation_record.display());
        }
        for change in &self.changes {
            notes.extend(self.keep_users_part(change)?);
            write_or_remove(&change.path, change.before.as_deref(), change.after.as_deref())?;
        }
        if !self.is_removal {
            return Ok(());
        }
        let files = self.plugin.files.iter().map(|file| self.folder.join(file.path));
        files.for_each(|file| file.parent().into_iter().for_each(remove_if_empty));
        remove_if_empty(&self.folder);
        if self.folder.exists() {
            let folder = self.folder.display();
            notes.push(format!("{folder} stays, since it is a link or has files of your own."));
        }
        if fs::read(&self.creation_record).is_ok_and(|named| named == name) {
            remove_if_empty(parent);
            let _ = fs::remove_file(&self.creation_record);
        }
        Ok(())
    }

    /// Backs up an edited file. Returns a note that says where the user's version is.
    fn keep_users_part(&self, change: &FileEdit) -> anyhow::Result<Option<String>> {
        let file = change.path.display();
        if change.removes_link() {
            let target = fs::canonicalize(&change.path)?;
            return Ok(Some(format!("{file} was a link to {}, which stays.", target.display())));
        }
        let Some(old) = change.before.as_ref().filter(|_| change.is_edited()) else {
            return Ok(None);
        };
        let [folder, name] =
            [&self.folder, &change.path].map(|it| it.file_name().unwrap_or_default().display());
        let first = self.agent_folder.join(format!("{folder}-{name}.deskimp-backup"));
        let kept = backup::keep(old.as_bytes(), &change.path, &first)
            .with_context(|| format!("cannot write {}", first.display()))?;
        Ok(Some(format!("Your edited {name} is kept as {}.", kept.display())))
    }
}

impl FileEdit {
    fn is_edited(&self) -> bool {
        self.before.as_ref().is_some_and(|text| !self.file.is_unedited(text))
    }

    /// Removing a link is enough to unload the file, so the file that it leads to stays.
    fn removes_link(&self) -> bool {
        self.after.is_none() && self.path.is_symlink()
    }

    fn diff(&self, program: &str) -> String {
        let path = self.path.display().to_string();
        let texts = [&self.before, &self.after].map(Option::as_deref);
        let names = texts.map(|text| if text.is_some() { path.as_str() } else { "/dev/null" });
        let [before, after] = texts.map(Option::unwrap_or_default);
        let ours = self.file.text(program) + if self.is_edited() { "" } else { before };
        preview::diff(before, after, &ours, names)
    }
}

fn remove_if_empty(folder: &Path) {
    // On Windows this call would remove a link to any folder.
    if !folder.is_symlink() {
        let _ = fs::remove_dir(folder);
    }
}
