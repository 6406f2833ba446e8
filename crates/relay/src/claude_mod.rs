//! `claude-mod listen`: brings replies and stops to our mod inside Claude Code.

use std::io::{self, Write};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use deskimp_agents::claude::listener_payload;
use deskimp_agents::control::{client, watch};
use deskimp_agents::waiting_hook;
use deskimp_core::agents::CLAUDE;
use deskimp_os::paths::Paths;
use deskimp_os::process;
use serde_json::Value;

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

/// Passes orders from whichever pet or relay is running to the mod, until the mod closes our input.
pub fn listen(out: &mut impl Write, paths: &Paths) -> anyhow::Result<()> {
    let (sender, outcomes) = mpsc::channel();
    process::spawn_named("mod", move || {
        io::stdin().lines().map_while(Result::ok).for_each(|line| _ = sender.send(line));
        std::process::exit(0);
    });
    let (mut outcome, mut pause) = (Value::Null, FIRST_PAUSE);
    loop {
        if !matches!(client::connect_receiver(paths), Ok(Some(_)))
            && watch::wait_for(paths, client::connect_receiver).is_ok()
        {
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
