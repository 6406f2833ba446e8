//! The relay: follows this machine's agents and scripts for a pet that is on another.

mod gemini_turn;
mod locator;
mod output;
mod reports;
mod script_thread;
mod service;
mod spool;

use std::io::{self, BufRead, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use deskimp_core::activity::AgentEvent;
use deskimp_core::protocol::Request;
use deskimp_core::remote::wire::{PetMessage, RelayMessage};
use deskimp_os::paths::Paths;
use deskimp_os::process;

use self::locator::Locator;
use self::output::RelayOutput;
pub(crate) use self::reports::keep_for_later;
use self::service::RelayService;
use crate::control::server::Reply;
use crate::{AdapterCommand, WaitingHook};

/// Why anything but a report is refused.
pub const NEEDS_PET: &str =
    "no pet is running here, only a relay; do this on the machine that shows the pet";
/// How long clients that had connected get to send their reports, once the socket has gone.
const LAST_CALL: Duration = Duration::from_millis(100);

/// What the relay's loop waits for.
#[allow(clippy::large_enum_variant, reason = "nearly all are agents' events, and none is kept")]
enum RelayInput {
    Pet(PetMessage),
    Agent(AgentEvent),
    Request(Request, Reply),
    /// A hook that waits, with its agent's name.
    WaitingHook(String, WaitingHook),
    ProcessEnded(u32),
    FilesChanged,
    /// The adapters have reported all that they found at their start.
    CaughtUp,
    /// The locator's answer.
    Located(RelayMessage),
    PetGone,
}

/// Serves one pet on these streams, until its input ends or a signal asks us to.
pub fn run(
    paths: &Paths,
    input: impl BufRead + Send + 'static,
    output: impl Write + Send + 'static,
) -> io::Result<()> {
    let (sender, inputs) = mpsc::channel();
    let (from_pet, signals) = (sender.clone(), sender.clone());
    process::on_termination(move || _ = signals.send(RelayInput::PetGone));
    process::spawn_named("pet", move || {
        let lines = input.split(b'\n').map_while(Result::ok);
        let messages = lines.filter_map(|line| serde_json::from_slice(&line).ok());
        let _ = messages
            .map(RelayInput::Pet)
            .chain([RelayInput::PetGone])
            .try_for_each(|it| from_pet.send(it).ok());
    });
    let (mut output, mut service) = (RelayOutput::start(output), None);
    let result = serve(paths, &sender, &inputs, &mut output, &mut service);
    if let Some(service) = &mut service {
        wind_down(service, &inputs);
    }
    output.close();
    result
}

fn serve(
    paths: &Paths,
    sender: &Sender<RelayInput>,
    inputs: &Receiver<RelayInput>,
    output: &mut RelayOutput,
    service: &mut Option<RelayService>,
) -> io::Result<()> {
    let located = sender.clone();
    let mut locator = Locator::start(move |answer| _ = located.send(RelayInput::Located(answer)));
    output.send(RelayMessage::hello())?;
    loop {
        let input = inputs.recv_timeout(output.beat_at.saturating_duration_since(Instant::now()));
        match (input, &mut *service) {
            (Ok(RelayInput::PetGone) | Err(RecvTimeoutError::Disconnected), _) => return Ok(()),
            (Ok(RelayInput::Pet(PetMessage::Hello { since, .. })), None) => {
                *service = Some(RelayService::start(paths, since, sender));
            }
            (Ok(RelayInput::CaughtUp), _) => output.send(RelayMessage::CaughtUp)?,
            (Ok(RelayInput::Pet(PetMessage::Locate { query, threads, select })), _) => {
                locator.locate(query, &threads, select)
            }
            (Ok(RelayInput::Located(answer)), _) => output.send(answer)?,
            (Ok(input), Some(service)) => handle(service, input),
            (Ok(_), None) => {}
            (Err(RecvTimeoutError::Timeout), _) => output.send(RelayMessage::Beat)?,
        }
        for event in service.iter_mut().flat_map(RelayService::take_events) {
            locator.note(&event);
            RelayMessage::of(event).map_or(Ok(()), |message| output.send(message))?;
        }
    }
}

fn handle(service: &mut RelayService, input: RelayInput) {
    match input {
        RelayInput::Agent(event) => service.reports.note_adapter_event(event),
        RelayInput::Pet(PetMessage::Answering { mode }) => service.adapters.set_answering(mode),
        RelayInput::Pet(PetMessage::Instruct { agent, instruction }) => {
            service.adapters.send(&agent, AdapterCommand::Instruct(instruction))
        }
        // The pet gets a report even if the spool could not be written.
        RelayInput::Request(request, reply) => {
            reply.send(service.reports.record(request).map(drop))
        }
        RelayInput::WaitingHook(agent, hook) => service.hold(&agent, hook),
        RelayInput::ProcessEnded(pid) => service.reports.note_exit(pid),
        RelayInput::FilesChanged => service.handle_changed_files(),
        RelayInput::Pet(_)
        | RelayInput::Located(_)
        | RelayInput::CaughtUp
        | RelayInput::PetGone => {}
    }
}

/// Stops listening, and puts the reports that were on their way in the spool.
fn wind_down(service: &mut RelayService, inputs: &Receiver<RelayInput>) {
    service.stop_listening();
    let end = Instant::now() + LAST_CALL;
    while let Ok(input) = inputs.recv_timeout(end.saturating_duration_since(Instant::now())) {
        match input {
            RelayInput::Request(..) => handle(service, input),
            RelayInput::WaitingHook(_, hook) => hook.redirect(),
            _ => {}
        }
    }
}
