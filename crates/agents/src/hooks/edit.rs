//! Connecting and disconnecting an agent. The edit is worked out first, so that it can be shown
//! before it is made.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use deskimp_os::paths::Paths;
use deskimp_os::{atomic, backup, process, rewrite, text_file};

use super::plugin_folder::FolderEdit;
use super::{HookAgent, preview, setup};

const LARGEST_FILE: u64 = 4 << 20;

/// A planned edit that adds or removes our hooks, and the plugin that goes with them if there is one.
pub struct HookEdit {
    hooks: HooksFileEdit,
    plugin: Option<FolderEdit>,
}

impl HookEdit {
    /// Plans adding our hooks.
    pub fn connecting(agent: HookAgent, paths: &Paths) -> anyhow::Result<Self> {
        let (hooks, program) = (HooksFileEdit::connecting(agent, paths)?, process::own_program()?);
        let plugin = agent.plugin().map(|it| FolderEdit::plan(agent, it, paths, Some(&program)));
        Ok(Self { hooks, plugin: plugin.transpose()? })
    }

    /// Plans removing our hooks.
    pub fn disconnecting(agent: HookAgent, paths: &Paths) -> anyhow::Result<Self> {
        let hooks = HooksFileEdit::disconnecting(agent, paths)?;
        let plugin = agent.plugin().map(|it| FolderEdit::plan(agent, it, paths, None));
        Ok(Self { hooks, plugin: plugin.transpose()? })
    }

    /// The agent's file that holds the hooks.
    pub fn file(&self) -> &Path {
        &self.hooks.file
    }

    /// Whether the edit would change nothing.
    pub fn is_empty(&self) -> bool {
        self.hooks.is_empty() && self.plugin.iter().all(FolderEdit::is_empty)
    }

    /// Whether any part of our set-up is there.
    pub fn was_connected(&self) -> bool {
        self.hooks.was_connected() || self.plugin.iter().any(|plugin| plugin.was_installed)
    }

    /// The change as a diff that shows none of the user's own text.
    pub fn diff(&self) -> String {
        let program = process::own_program().unwrap_or_default();
        let hooks = (!self.hooks.is_empty()).then(|| self.hooks.diff(&program));
        hooks.into_iter().chain(self.plugin.iter().map(|plugin| plugin.diff(&program))).collect()
    }

    /// Makes the edit. Returns notes for the user, such as where the backup is.
    pub fn apply(&self) -> anyhow::Result<Vec<String>> {
        self.plugin.iter().try_for_each(FolderEdit::ensure_writable)?;
        let mut notes = if self.hooks.is_empty() { Vec::new() } else { self.hooks.apply()? };
        match self.plugin.iter().try_for_each(|plugin| plugin.apply(&mut notes)) {
            Err(error) if !notes.is_empty() => bail!("{error:#}. {}", notes.join(" ")),
            result => result.map(|()| notes),
        }
    }
}

/// A planned edit of the agent's file that holds the hooks.
struct HooksFileEdit {
    agent: HookAgent,
    file: PathBuf,
    /// A file of ours that names the agent's file if we created it. Only then may we remove that
    /// file.
    creation_record: PathBuf,
    /// The text before the edit. Here and in `after`, `None` means that the file does not exist.
    before: Option<String>,
    after: Option<String>,
    needs_backup: bool,
}

impl HooksFileEdit {
    /// Plans adding our hooks.
    fn connecting(agent: HookAgent, paths: &Paths) -> anyhow::Result<Self> {
        let (mut edit, program) = (Self::unchanged(agent, paths)?, process::own_program()?);
        let after = setup::with_ours(agent, edit.old_text(), &program);
        edit.after = Some(after.with_context(|| refusal(&edit.file))?);
        edit.needs_backup = !setup::is_unedited_plugin(agent, edit.old_text());
        Ok(edit)
    }

    /// Plans removing our hooks. Where it can, it restores the file exactly as it was before
    /// `connect`.
    fn disconnecting(agent: HookAgent, paths: &Paths) -> anyhow::Result<Self> {
        let mut edit = Self::unchanged(agent, paths)?;
        let text = edit.old_text();
        let without = setup::without_ours(agent, text).with_context(|| refusal(&edit.file))?;
        if without == text {
            return Ok(edit);
        }
        // Removing a link would leave the hooks in the file that it leads to.
        let is_ours = !edit.file.is_symlink()
            && (without.is_empty()
                || (edit.was_created_by_us() && setup::differs_only_by_ours(agent, text, "")));
        // Only the backup knows whether an empty list or a line break was there before us.
        let original = edit.last_original();
        let original = original.filter(|old| setup::differs_only_by_ours(agent, text, old));
        edit.needs_backup = setup::is_edited(agent, text);
        edit.after = (!is_ours).then(|| original.unwrap_or(without));
        Ok(edit)
    }

    /// Whether the edit would change nothing.
    fn is_empty(&self) -> bool {
        self.before == self.after
    }

    fn was_connected(&self) -> bool {
        setup::is_present(self.agent, self.old_text())
    }

    /// The change as a diff that shows none of the user's own text.
    fn diff(&self, program: &str) -> String {
        let file = self.file.display().to_string();
        let names = [&self.before, &self.after]
            .map(|text| if text.is_some() { file.as_str() } else { "/dev/null" });
        let mut ours = setup::with_ours(self.agent, "", program).unwrap_or_default();
        if setup::is_unedited_plugin(self.agent, self.old_text()) {
            ours += self.old_text();
        }
        preview::diff(self.old_text(), self.after.as_deref().unwrap_or_default(), &ours, names)
    }

    /// Makes the edit. Returns notes for the user, such as where the backup is.
    fn apply(&self) -> anyhow::Result<Vec<String>> {
        ensure_writable(&self.file)?;
        let mut notes = Vec::new();
        if let Some(old) = self.before.as_ref().filter(|_| self.needs_backup) {
            // A backup keeps the permissions, since settings may hold keys.
            let first = self.first_backup();
            let kept = backup::keep(old.as_bytes(), &self.file, &first)
                .with_context(|| format!("cannot write {}", first.display()))?;
            notes.push(format!("The old file is kept as {}.", kept.display()));
        }
        let file = self.file.display();
        write_or_remove(&self.file, self.before.as_deref(), self.after.as_deref())?;

        let after = self.after.as_deref().unwrap_or_default();
        let is_connected = setup::is_present(self.agent, after);
        if self.before.is_none() && !self.file.is_symlink() {
            let noted =
                atomic::write(&self.creation_record, self.file.as_os_str().as_encoded_bytes());
            if let Err(error) = noted {
                tracing::warn!("cannot write {}: {error}", self.creation_record.display());
            }
        } else if !(self.was_connected() && is_connected) && self.was_created_by_us() {
            let _ = fs::remove_file(&self.creation_record);
        }
        if !is_connected && after.contains(&format!(" hook {} ", self.agent.name())) {
            notes.push(format!("{file} still has a hook of your own that runs deskimp."));
        }
        Ok(notes)
    }

    /// Reads the agent's file, as an edit that changes nothing yet.
    fn unchanged(agent: HookAgent, paths: &Paths) -> anyhow::Result<Self> {
        let file = agent.file(paths);
        let before = read(&file)?;
        let creation_record = paths.state.join("created").join(agent.name());
        Ok(Self { agent, file, creation_record, after: before.clone(), before, needs_backup: true })
    }

    fn old_text(&self) -> &str {
        self.before.as_deref().unwrap_or_default()
    }

    fn was_created_by_us(&self) -> bool {
        fs::read(&self.creation_record)
            .is_ok_and(|named| named == self.file.as_os_str().as_encoded_bytes())
    }

    /// The text of the newest backup that has none of our hooks.
    fn last_original(&self) -> Option<String> {
        let mut texts = backup::all(&self.first_backup())
            .into_iter()
            .rev()
            .filter_map(|path| read(&path).ok()?);
        texts.find(|text| !setup::is_present(self.agent, text))
    }

    /// The path of the first backup. Its extension differs from the file's, so that the agent does
    /// not load it.
    fn first_backup(&self) -> PathBuf {
        self.file.with_added_extension("deskimp-backup")
    }
}

/// Reads an agent's file. Returns `None` if it does not exist.
pub fn read(file: &Path) -> anyhow::Result<Option<String>> {
    match text_file::read_bytes(file, LARGEST_FILE) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", file.display())),
        Ok(bytes) => {
            let text = String::from_utf8(bytes).ok().context("it is not UTF-8");
            text.map(Some).with_context(|| refusal(file))
        }
    }
}

/// Fails for a read-only file, which an atomic write would otherwise replace.
pub fn ensure_writable(file: &Path) -> anyhow::Result<()> {
    let is_read_only = file.metadata().is_ok_and(|file| file.permissions().readonly());
    let file = file.display();
    ensure!(!is_read_only, "{file} is read-only; make it writable, or make the change by hand");
    Ok(())
}

/// Gives a file the text `after`, or removes it, unless its text is no longer `before`.
pub fn write_or_remove(
    file: &Path,
    before: Option<&str>,
    after: Option<&str>,
) -> anyhow::Result<()> {
    let is_done = match after {
        Some(text) => rewrite::replace(file, before.map(str::as_bytes), text.as_bytes()),
        None if read(file)?.as_deref() != before => Ok(false),
        None => fs::remove_file(file).map(|()| true),
    };
    let file = file.display();
    let is_done = is_done.with_context(|| format!("cannot change {file}"))?;
    ensure!(is_done, "{file} has just changed; try again");
    Ok(())
}

pub fn refusal(file: &Path) -> String {
    format!("{} is left as it is; mend or move it, then try again", file.display())
}
