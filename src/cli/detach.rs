//! `deskimp start`: runs the pet in the background, and returns once it shows.
//!
//! Until then the pet's standard error is a pipe to the starter, which passes on its warnings, or
//! the cause of its failure.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use clap::ValueEnum;
use deskimp_core::protocol::Request;
use deskimp_os::channel::receive_by;
use deskimp_os::paths::Paths;
use deskimp_os::{background, process, terminal};

use crate::control::client;
use crate::desktop::RendererChoice;

/// The pet's last line to its starter.
const SHOWN: &str = "deskimp is running";
/// How long the pet may take to show.
const TIME_LIMIT: Duration = Duration::from_secs(60);
/// Time for a compositor to accept the pet's window and show it.
const DRAWING_TIME: Duration = Duration::from_millis(50);
const MONITOR_LOOKS: usize = 40;

pub fn start(paths: &Paths, renderer: RendererChoice) -> anyhow::Result<()> {
    let mut pet = background::spawn_detached(&mut pet_command(paths, renderer)?)
        .context("cannot start the pet")?;
    let stderr = BufReader::new(pet.stderr.take().context("cannot hear from the pet")?);
    let (sender, lines) = mpsc::channel();
    process::spawn_named("starter", move || {
        for line in stderr.split(b'\n').map_while(Result::ok) {
            let _ = sender.send(String::from_utf8_lossy(&line).into_owned());
        }
    });
    // The last line is held back, since it may be the cause of a failure.
    let (due, mut last) = (Instant::now() + TIME_LIMIT, None);
    let ended = loop {
        match receive_by(&lines, Some(due)) {
            Ok(line) if line == SHOWN => break None,
            Ok(line) => last.replace(line).into_iter().for_each(terminal::say),
            Err(RecvTimeoutError::Disconnected) => break Some(pet.wait()?),
            Err(RecvTimeoutError::Timeout) => {
                last.into_iter().for_each(terminal::say);
                pet.kill()?;
                bail!("the pet did not show within {} s, and was ended", TIME_LIMIT.as_secs());
            }
        }
    };
    let failure = ended.filter(|status| !status.success());
    if let Some(cause) = failure.and(last.as_deref().and_then(|it| it.strip_prefix("deskimp: "))) {
        bail!("{cause}");
    }
    last.into_iter().for_each(terminal::say);
    match ended {
        Some(status) if !status.success() => bail!("the pet ended as it started ({status})"),
        // It has shown a pet that was running, or else its display has closed.
        Some(_) => client::try_send(paths, &Request::Status)?
            .map(drop)
            .context("the pet ended as it started"),
        None => Ok(()),
    }
}

fn pet_command(paths: &Paths, renderer: RendererChoice) -> anyhow::Result<Command> {
    let renderer = renderer.to_possible_value().context("that renderer has no name")?;
    let mut command = Command::new(process::own_program()?);
    command.args(["--detached", "--renderer", renderer.get_name()]);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    process::move_to_root(&mut command, paths);
    Ok(command)
}

/// Call this in the pet once it holds the socket. It lets go of the starter when the pet shows.
pub fn tell_starter_once_shown(paths: Paths) {
    process::spawn_named("starter", move || {
        // A request can time out on a slow machine. If the pet fails instead, this process ends.
        let status = || loop {
            thread::sleep(DRAWING_TIME);
            if let Ok(answer) = client::send(&paths, &Request::Status) {
                break answer.status;
            }
        };
        // An answer waits for the pet's frames, but not for a monitor, which may never come.
        let _ = (0..MONITOR_LOOKS).any(|_| status().is_some_and(|it| it.work_area.is_some()));
        // This one comes after the turn that draws the pet.
        status();
        terminal::say(SHOWN);
        background::discard_stderr();
    });
}
