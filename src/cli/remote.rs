//! `remote add`, `list` and `remove`. None needs a running pet.

use std::io::{self, IsTerminal, Write};

use anyhow::{anyhow, bail};
use deskimp_agents::remote::setup::LinkFault;
use deskimp_agents::remote::wsl;
use deskimp_core::model::text::one_line;
use deskimp_core::protocol::Request;
use deskimp_core::remote::Remote;
use deskimp_os::paths::Paths;
use deskimp_os::terminal;
use serde::Serialize;

use crate::control::client;
use crate::remotes;

/// A subcommand of `deskimp remote`. The comments on the variants are the text of `--help`.
#[derive(clap::Subcommand)]
pub enum RemoteCommand {
    /// Test the link to a machine, and follow its agents from now on
    ///
    /// If it has no relay, this offers to copy one there. Nothing is saved unless the link works.
    #[command(after_help = "Examples:
  deskimp remote add devbox
  deskimp remote add ubuntu -- wsl -d Ubuntu
  deskimp remote add web -- docker exec -i web")]
    Add {
        /// What its cards call it
        name: String,
        /// Copy a relay there without asking, if it needs one
        #[arg(long, short)]
        yes: bool,
        /// The words that run a program there [default: ssh NAME]
        #[arg(last = true)]
        command: Vec<String>,
    },
    /// List the machines, with the state of each link if a pet is running
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Stop following a machine. Nothing there is changed
    Remove {
        /// A name from `deskimp remote list`
        name: String,
    },
}

/// One remote in the output of `deskimp remote list`.
#[derive(Serialize)]
struct ListedRemote {
    name: String,
    command: Vec<String>,
    /// Whether its link is up. This and `detail` are `None` if no pet is running.
    ok: Option<bool>,
    detail: Option<String>,
}

pub fn run(out: &mut impl Write, paths: &Paths, command: RemoteCommand) -> anyhow::Result<()> {
    match command {
        RemoteCommand::Add { name, yes, command } => {
            add(out, paths, &Remote { name, command }, yes)
        }
        RemoteCommand::List { json } => list(out, paths, json),
        RemoteCommand::Remove { name } => {
            remotes::remove(paths, &name)?;
            Ok(writeln!(out, "Removed {name}")?)
        }
    }
}

fn add(out: &mut impl Write, paths: &Paths, remote: &Remote, yes: bool) -> anyhow::Result<()> {
    let added = match remotes::add(paths, remote, None) {
        Err(LinkFault { message, offer: Some(relay) }) => {
            let copy = relay.describe();
            if !yes && !agrees(&format!("{message}. Copy {copy}?"))? {
                bail!("{message}; add --yes to copy {copy}, or install deskimp there");
            }
            terminal::say(format_args!("Copying {copy}"));
            remotes::add(paths, remote, Some(&relay))
        }
        other => other,
    };
    Ok(writeln!(out, "{}", added.map_err(|fault| anyhow!(fault.message))?)?)
}

/// Asks at the terminal. With none, the answer is no.
fn agrees(question: &str) -> io::Result<bool> {
    let mut errors = terminal::stderr();
    if !io::stdin().is_terminal() || !errors.0.is_terminal() {
        return Ok(false);
    }
    write!(errors, "{question} [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
}

fn list(out: &mut impl Write, paths: &Paths, json: bool) -> anyhow::Result<()> {
    let remotes = super::pets::settings_or_defaults(paths).remotes;
    let status = client::try_send(paths, &Request::Status)?.and_then(|answer| answer.status);
    let listed = remotes.iter().map(|remote| {
        let mut sources = status.iter().flat_map(|status| &status.sources);
        let link = sources.find(|source| source.topic.name() == remote.name);
        ListedRemote {
            name: remote.name.clone(),
            command: remote.prefix(),
            ok: link.map(|link| link.ok),
            detail: link.map(|link| link.detail.clone()),
        }
    });
    let listed: Vec<_> = listed.collect();
    if json {
        return Ok(writeln!(out, "{}", serde_json::to_string_pretty(&listed)?)?);
    }
    let width = listed.iter().map(|it| it.name.chars().count()).max().unwrap_or(0);
    for ListedRemote { name, command, detail, .. } in &listed {
        let state = detail.as_ref().map(|detail| format!("  ({})", one_line(detail, 2000)));
        let command = one_line(&command.join(" "), 2000);
        writeln!(out, "{name:width$}  {command}{}", state.unwrap_or_default())?;
    }
    if listed.is_empty() {
        terminal::say("There are no remotes; add one with `deskimp remote add NAME`.");
    } else if status.is_none() {
        terminal::say("No pet is running, so none is connected.");
    }
    for Remote { name, command } in wsl::not_among(&wsl::running_remotes(), &remotes) {
        let command = command.join(" ");
        terminal::say(format_args!(
            "{name} is running in WSL; add it with `deskimp remote add {name} -- {command}`."
        ));
    }
    Ok(())
}
