//! Adding and removing remotes, for `deskimp remote` and the Settings page. Each call may block.

use std::path::{self, Path};

use deskimp_agents::remote::setup::{self, LinkFault, RelayCopy};
use deskimp_core::remote::Remote;
use deskimp_core::settings::RemoteEdit;
use deskimp_os::paths::Paths;

use crate::storage::settings_file;

/// Tests the link, after copying `relay` there if one is given, and saves the remote if it works.
/// Returns what to tell the user.
pub fn add(paths: &Paths, remote: &Remote, relay: Option<&RelayCopy>) -> Result<String, LinkFault> {
    let described = |error: anyhow::Error| format!("{error:#}");
    let remote = with_absolute_program(remote.clone())?;
    let edit = RemoteEdit::Add(remote.clone());
    settings_file::try_edit(&paths.config_file(), |text| edit.apply(text)).map_err(described)?;
    if let Some(relay) = relay {
        relay.send_to(&remote)?;
    }
    let version = setup::test_link(&remote)?;
    save(paths, &edit).map_err(described)?;
    Ok(format!(
        "Added {}, whose relay is version {version}. To answer Claude Code from its cards too, run \
         `{}deskimp connect claude` there.",
        remote.name,
        if relay.is_some() { "~/.local/bin/" } else { "" },
    ))
}

pub fn remove(paths: &Paths, name: &str) -> anyhow::Result<()> {
    let edit = RemoteEdit::Remove(name.into());
    settings_file::try_edit(&paths.config_file(), |text| edit.apply(text))?;
    save(paths, &edit)
}

fn save(paths: &Paths, edit: &RemoteEdit) -> anyhow::Result<()> {
    settings_file::write_with(&paths.config_file(), |text| edit.apply(text))?;
    settings_file::tell_running_pet(paths);
    Ok(())
}

/// The pet runs in another folder, where a relative path would lead elsewhere.
fn with_absolute_program(mut remote: Remote) -> Result<Remote, String> {
    if let Some(program) = remote.command.first_mut()
        && Path::new(program).components().count() > 1
        && Path::new(program).exists()
    {
        let absolute = path::absolute(&program).map_err(|error| format!("{program}: {error}"))?;
        *program = absolute.to_string_lossy().into();
    }
    Ok(remote)
}
