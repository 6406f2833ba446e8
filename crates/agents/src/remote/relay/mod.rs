//! The relay: follows this machine's agents for a pet that is on another.

mod locator;

use std::io::{self, BufRead, Write};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};

use deskimp_core::activity::AgentEvent;
use deskimp_core::remote::wire::{BEAT_EVERY, PetMessage, RelayLine, RelayMessage};
use deskimp_os::paths::Paths;
use deskimp_os::process;

use self::locator::Locator;
use crate::{AdapterCommand, Adapters};

/// How long the adapters get for their first look.
const FIRST_LOOK: Duration = Duration::from_secs(3);

/// What the relay's loop waits for.
#[allow(clippy::large_enum_variant, reason = "nearly all are agents' events, and none is kept")]
enum RelayInput {
    Pet(PetMessage),
    Agent(AgentEvent),
    /// The locator's answer.
    Located(RelayMessage),
    PetGone,
}

/// Serves one pet on these streams, until its input ends.
pub fn run(
    paths: &Paths,
    input: impl BufRead + Send + 'static,
    mut output: impl Write,
) -> io::Result<()> {
    let (sender, inputs) = mpsc::channel();
    let from_pet = sender.clone();
    process::spawn_named("pet", move || {
        let lines = input.split(b'\n').map_while(Result::ok);
        let messages = lines.filter_map(|line| serde_json::from_slice(&line).ok());
        let _ = messages
            .map(RelayInput::Pet)
            .chain([RelayInput::PetGone])
            .try_for_each(|it| from_pet.send(it).ok());
    });
    let located = sender.clone();
    let mut locator = Locator::start(move |answer| _ = located.send(RelayInput::Located(answer)));
    let (mut adapters, mut caught_up_at) = (None, None);
    let mut beat_at = write(&mut output, RelayMessage::hello())?;
    loop {
        let due = caught_up_at.unwrap_or(beat_at);
        let message = match inputs.recv_timeout(due.saturating_duration_since(Instant::now())) {
            Ok(RelayInput::Agent(event)) => {
                locator.note(&event);
                RelayMessage::of(event)
            }
            Ok(RelayInput::Pet(PetMessage::Locate { query, threads, select })) => {
                locator.locate(query, &threads, select);
                None
            }
            Ok(RelayInput::Located(answer)) => Some(answer),
            Ok(RelayInput::Pet(PetMessage::Hello { .. })) if adapters.is_none() => {
                let sender = sender.clone();
                let emit = Arc::new(move |event| _ = sender.send(RelayInput::Agent(event)));
                adapters = Some(Adapters::start(paths, Vec::new(), emit));
                caught_up_at = Some(Instant::now() + FIRST_LOOK);
                None
            }
            Ok(RelayInput::Pet(message)) => {
                match (message, &adapters) {
                    (PetMessage::Answering { mode }, Some(adapters)) => {
                        adapters.set_answering(mode)
                    }
                    (PetMessage::Instruct { agent, instruction }, Some(adapters)) => {
                        adapters.send(&agent, AdapterCommand::Instruct(instruction))
                    }
                    _ => {}
                }
                None
            }
            Err(RecvTimeoutError::Timeout) => {
                Some(caught_up_at.take().map_or(RelayMessage::Beat, |_| RelayMessage::CaughtUp))
            }
            Ok(RelayInput::PetGone) | Err(RecvTimeoutError::Disconnected) => return Ok(()),
        };
        if let Some(message) = message {
            beat_at = write(&mut output, message)?;
        }
    }
}

/// Returns when the next line is due at the latest.
fn write(output: &mut impl Write, message: RelayMessage) -> io::Result<Instant> {
    let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
    output.write_all((serde_json::to_string(&RelayLine { time, message })? + "\n").as_bytes())?;
    output.flush()?;
    Ok(Instant::now() + Duration::from_secs(BEAT_EVERY))
}
