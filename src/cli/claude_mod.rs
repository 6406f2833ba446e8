//! `claude-mod`: what our mod runs from inside Claude Code.

use std::io::Write;

use anyhow::Context;
use deskimp_core::protocol::Request;
use deskimp_os::paths::Paths;
use deskimp_relay::claude_mod::{ModCommand, listen};

use super::{detach, pets};
use crate::control::client;
use crate::desktop::RendererChoice;

pub fn run(out: &mut impl Write, paths: &Paths, command: ModCommand) -> anyhow::Result<()> {
    match command {
        ModCommand::Pet { argument } => Ok(writeln!(out, "{}", pet(paths, argument)?)?),
        ModCommand::Listen => listen(out, paths),
    }
}

/// Carries out `/pet`, and returns what to tell the user.
fn pet(paths: &Paths, argument: String) -> anyhow::Result<String> {
    let request = match argument.to_lowercase().as_str() {
        "" => Request::Toggle,
        "show" => Request::Show,
        "hide" => Request::Hide,
        _ => {
            pets::switch(paths, argument)?;
            Request::Show
        }
    };
    if client::try_send(paths, &request)?.is_none() {
        if request == Request::Hide {
            return Ok("No pet is running.".into());
        }
        detach::start(paths, RendererChoice::default())?;
    }
    let status = client::send(paths, &Request::Status)?.status.context("the pet sent no status")?;
    Ok(match (status.visible, status.stepped_aside) {
        (_, true) => format!("{} will show when the full-screen app leaves.", status.pet),
        (true, _) => format!("{} is on screen.", status.pet),
        (false, _) => format!("{} is hidden.", status.pet),
    })
}
