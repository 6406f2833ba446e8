//! `claude-mod`: what our mod runs from inside Claude Code.

use std::io::{self, Write};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Context;
use deskimp_agents::claude::listener_payload;
use deskimp_agents::waiting_hook;
use deskimp_core::agents::CLAUDE;
use deskimp_core::protocol::Request;
use deskimp_os::paths::Paths;
use deskimp_os::{process, socket};
use serde_json::Value;

use super::{detach, pets};
use crate::control::{client, watch};
use crate::desktop::RendererChoice;

/// The pause after a pet has let go of us, as one that is still starting does. It doubles each time.
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// A pet that held the connection for this long had accepted it.
const ACCEPTED_AFTER: Duration = Duration::from_secs(2);

/// A subcommand of `claude-mod`.
#[derive(clap::Subcommand)]
pub enum ModCommand {
    /// Carry out /pet
    Pet { argument: String },
    /// Print each order from the pet as a line, and read its outcome as a line
    Listen,
}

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

/// Passes orders from whichever pet is running to the mod, until the mod closes our input.
fn listen(out: &mut impl Write, paths: &Paths) -> anyhow::Result<()> {
    let (sender, outcomes) = mpsc::channel();
    process::spawn_named("mod", move || {
        io::stdin().lines().map_while(Result::ok).for_each(|line| _ = sender.send(line));
        std::process::exit(0);
    });
    let (mut outcome, mut pause) = (Value::Null, FIRST_PAUSE);
    loop {
        if !matches!(socket::connect(paths), Ok(Some(_))) && watch::wait_for_pet(paths).is_ok() {
            pause = FIRST_PAUSE;
        }
        let (payload, start) = (listener_payload(outcome.take()), Instant::now());
        let order = waiting_hook::ask(paths, CLAUDE.name, payload);
        if order.is_some() || start.elapsed() > ACCEPTED_AFTER {
            pause = FIRST_PAUSE;
        }
        if let Some(order) = order {
            writeln!(out, "{order}")?;
            outcome = serde_json::from_str(&outcomes.recv()?)?;
        } else {
            thread::sleep(pause);
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }
}
