//! `hook`: what the agents' hooks run. Whatever happens, it is silent and successful. Only
//! Claude Code's takes long, since it waits for the user.

use std::io::{self, BufReader, Read, Write};
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Context;
use deskimp_agents::control::client;
use deskimp_agents::hooks::{self, Caller, HookAgent};
use deskimp_agents::jsonl::read_object;
use deskimp_agents::{claude, opencode};
use deskimp_core::agents::CLAUDE;
use deskimp_os::paths::Paths;
use deskimp_os::terminal;

use crate::arguments::HookArguments;

/// How long a hook waits for more input, or for a hung pet whose queue is full.
const GIVE_UP_AFTER: Duration = Duration::from_millis(500);
/// How long it reads a payload that keeps coming. This is less than agents allow a hook.
const LONGEST_READ: Duration = Duration::from_secs(2);

/// Standard input, which signals each time that it has been read.
struct SignallingInput(SyncSender<()>);

impl Read for SignallingInput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        io::stdin().read(buffer).inspect(|_| _ = self.0.try_send(()))
    }
}

pub fn run(HookArguments { agent, event }: HookArguments) {
    if opencode::is_wait(&agent, event.as_deref()) {
        return opencode::wait_for_pet();
    }
    let Some(agent) = HookAgent::named(&agent) else { return };
    if agent.name() == CLAUDE.name {
        if let Some(decision) = claude::run_hook(io::stdin()) {
            let _ = writeln!(terminal::stdout(), "{decision}");
        }
        return;
    }
    let (start, (signal, progress)) = (Instant::now(), mpsc::sync_channel(1));
    // The channel closes when the work is done, or if its thread can't start.
    let _ = thread::Builder::new().spawn(move || {
        let mut input = SignallingInput(signal);
        if let Err(error) = forward(agent, event.as_deref(), &mut input) {
            tracing::debug!("the pet was not told: {error:#}");
        }
    });
    while progress.recv_timeout(GIVE_UP_AFTER).is_ok() && start.elapsed() < LONGEST_READ {}
    if let Some(output) = agent.hook_output() {
        let _ = writeln!(terminal::stdout(), "{output}");
    }
}

/// Reads the payload, and sends the pet what it means.
fn forward(agent: HookAgent, event: Option<&str>, input: impl Read) -> anyhow::Result<()> {
    let mut payload = read_object(BufReader::new(input)).context("the input is no JSON object")?;
    Caller::identify(agent).add_to(&mut payload);
    let request =
        hooks::request_for(agent, event, &payload).context("the event changes nothing")?;
    client::post(&Paths::from_environment()?, &request)
}
