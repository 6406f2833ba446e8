//! Turns a relay's lines into events. Nothing in them is trusted.
//!
//! One reader serves every connection to its remote, so that work which finished while the link
//! was down is delivered, and only once.

use std::collections::{HashMap, HashSet, VecDeque};
use std::time::{Duration, SystemTime};

use super::LinkEvent;
use super::history::{History, Moment, ReportedChange};
use super::wire::{PROTOCOL, PetMessage, RelayLine, RelayMessage, RemoteReport};
use crate::activity::dialog::{
    Dialog, DialogBody, DialogId, Instruction, InstructionKind, Steering,
};
use crate::activity::{AgentEvent, Details, Report, State, sanitize};
use crate::model::diagnostic::{Diagnostic, Topic};
use crate::model::location::SessionLocation;
use crate::model::text::one_line;
use crate::protocol::is_valid_id;

/// The most threads of one remote that are listed, and the most that can be steered.
pub const MAX_THREADS: usize = 128;
const MAX_SOURCES: usize = 32;
const LONGEST_WORD: usize = 40;
/// The most files and warnings in a dialog. Empty ones would pass any limit on its text.
const MAX_DIALOG_PARTS: usize = 256;
const OLDEST: Duration = Duration::from_secs(7 * 24 * 3600);

/// What the pet knows of one remote's threads.
#[derive(Default)]
pub struct RelayReader {
    connection: Connection,
    history: History,
    /// Our time of day, in milliseconds since the Unix epoch.
    now: u64,
    /// The listed threads and their states, the least recently changed first.
    threads: VecDeque<(String, State)>,
}

/// What holds only until the link is lost.
#[derive(Default)]
struct Connection {
    has_greeted: bool,
    is_caught_up: bool,
    /// The relay's time from which it is to report finishes.
    since: Option<u64>,
    /// Each open dialog as the relay sent it, and its id here.
    dialogs: HashMap<String, (Dialog, DialogId)>,
    steered: HashSet<String>,
    sources: HashSet<String>,
}

impl RelayReader {
    /// Call this before each line, so that a far clock that has been set is noticed.
    pub fn set_clock(&mut self, time: SystemTime) {
        let since_epoch = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        self.now = since_epoch.as_millis().try_into().unwrap_or(u64::MAX);
    }

    /// Takes one line, and skips it if it makes no sense. Fails if the relay can't be understood.
    pub fn read(&mut self, line: &[u8]) -> Result<Vec<LinkEvent>, String> {
        let Ok(RelayLine { time, message }) = serde_json::from_slice(line) else {
            return Ok(Vec::new());
        };
        let time = Moment { there: time, here: self.now };
        let events = match message {
            RelayMessage::Hello { oldest, newest, version } if !self.has_greeted() => {
                return self.greet(time, oldest, newest, one_line(&version, LONGEST_WORD));
            }
            _ if !self.has_greeted() => return Ok(Vec::new()),
            RelayMessage::CaughtUp if !self.connection.is_caught_up => {
                self.connection.is_caught_up = true;
                self.threads.retain(|(_, state)| *state != State::Unreachable);
                vec![LinkEvent::CaughtUp]
            }
            RelayMessage::Report(report) => self.report(time, report),
            RelayMessage::Located { query, places } => vec![LinkEvent::Located(query, places)],
            other => Vec::from_iter(self.event(other).map(LinkEvent::Agent)),
        };
        if self.connection.is_caught_up {
            self.history.note_heard(time);
        }
        Ok(events)
    }

    pub fn has_greeted(&self) -> bool {
        self.connection.has_greeted
    }

    /// The answer to the relay's hello.
    pub fn hello(&self) -> PetMessage {
        PetMessage::Hello { protocol: PROTOCOL, since: self.connection.since }
    }

    /// Call this when the link is lost. No answer reaches a dialog of an earlier connection.
    pub fn disconnect(&mut self) {
        self.connection = Connection::default();
        self.history.note_failure(self.now);
        for (_, state) in self.threads.iter_mut().filter(|(_, state)| !state.is_finished()) {
            *state = State::Unreachable;
        }
    }

    /// The message that gives an instruction to the relay, unless its dialog or the link has gone.
    pub fn instruct(&mut self, agent: String, mut instruction: Instruction) -> Option<PetMessage> {
        if let InstructionKind::Answer(id, _) = &mut instruction.kind {
            let dialogs = &mut self.connection.dialogs;
            *id = dialogs.get(&instruction.thread).filter(|(_, local)| local == id)?.0.id;
            dialogs.remove(&instruction.thread);
        }
        self.has_greeted().then_some(PetMessage::Instruct { agent, instruction })
    }

    fn greet(
        &mut self,
        time: Moment,
        oldest: u32,
        newest: u32,
        version: String,
    ) -> Result<Vec<LinkEvent>, String> {
        if newest < PROTOCOL {
            return Err(format!("its relay ({version}) is too old; copy a newer one there"));
        } else if oldest > PROTOCOL {
            return Err(format!("its relay ({version}) is too new; upgrade deskimp here"));
        }
        (self.connection.has_greeted, self.connection.since) = (true, self.history.connect(time));
        Ok(vec![LinkEvent::Connected(version)])
    }

    fn report(&mut self, time: Moment, report: RemoteReport) -> Vec<LinkEvent> {
        let location =
            if report.has_process { SessionLocation::Remote } else { SessionLocation::Unknown };
        let RemoteReport {
            id, agent, state, title, project, message, details, launch, age_ms, ..
        } = report;
        if !is_valid_id(&id) || state == State::Unreachable {
            return Vec::new();
        }
        let message = message.as_deref().and_then(sanitize);
        let change = ReportedChange {
            thread: id.clone(),
            state,
            message: message.clone(),
            reported: time,
            age_ms,
        };
        let is_repeat =
            state != State::Idle && self.history.note_change(change, !self.connection.is_caught_up);
        if is_repeat && state.is_finished() {
            return Vec::new();
        }
        self.threads.retain(|(known, _)| *known != id);
        if state != State::Waiting {
            self.connection.dialogs.remove(&id);
        }
        let mut events = Vec::new();
        if state != State::Idle {
            events.extend(self.make_room().map(LinkEvent::Agent));
            self.threads.push_back((id.clone(), state));
        }
        let age = Duration::from_millis(age_ms).min(OLDEST);
        let report =
            Report { id, agent, state, title, project, message, launch, age, ..Report::default() };
        let report = Report { details: details_in(details), location, ..report };
        let is_missed =
            state > State::Working && !is_repeat && self.history.may_have_missed(age_ms);
        events.push(match is_missed {
            true => LinkEvent::Missed(report),
            false => LinkEvent::Agent(AgentEvent::Report(report)),
        });
        events
    }

    /// At the limit, drops the oldest result, which has most likely been seen, or else the oldest
    /// of the least important threads.
    fn make_room(&mut self) -> Option<AgentEvent> {
        if self.threads.len() < MAX_THREADS {
            return None;
        }
        let importance = |state: State| Some(state).filter(|state| !state.is_finished());
        let index =
            (0..self.threads.len()).min_by_key(|&index| importance(self.threads[index].1))?;
        let (id, _) = self.threads.remove(index)?;
        self.connection.dialogs.remove(&id);
        Some(AgentEvent::Report(Report { id, ..Report::default() }))
    }

    fn event(&mut self, message: RelayMessage) -> Option<AgentEvent> {
        let Connection { steered, sources, .. } = &mut self.connection;
        Some(match message {
            RelayMessage::Retitle { id, title } => AgentEvent::Retitle { id, title },
            RelayMessage::Describe { id, message, details } => {
                AgentEvent::Describe { id, message, details: details_in(details) }
            }
            RelayMessage::Dialog { id, dialog } => {
                let dialog = serde_json::from_value(dialog).ok().filter(can_be_shown);
                AgentEvent::Dialog { dialog: self.adopt(&id, dialog).map(Box::new), id }
            }
            RelayMessage::Steering { id, steering } => {
                let is_kept = match steering == Steering::default() {
                    true => steered.remove(&id),
                    false => is_valid_id(&id) && admit(steered, &id, MAX_THREADS),
                };
                is_kept.then_some(AgentEvent::Steering { id, steering })?
            }
            RelayMessage::Outcome { instruction, error } => {
                let error = error.map(|error| sanitize(&error).unwrap_or_default());
                AgentEvent::Outcome(instruction, error.map_or(Ok(()), Err))
            }
            RelayMessage::Source { source } => {
                let name = one_line(source.topic.name(), LONGEST_WORD);
                let detail = sanitize(&source.detail).unwrap_or_default();
                admit(sources, &name, MAX_SOURCES).then_some(())?;
                AgentEvent::Source(Diagnostic { topic: Topic::Source(name), detail, ..source })
            }
            RelayMessage::SourceGone { name } => {
                AgentEvent::SourceGone(sources.take(&one_line(&name, LONGEST_WORD))?)
            }
            _ => return None,
        })
    }

    /// Gives a dialog an id of ours, which is new whenever anything in it is.
    fn adopt(&mut self, thread: &str, dialog: Option<Dialog>) -> Option<Dialog> {
        let earlier = self.connection.dialogs.remove(thread);
        let is_waiting =
            self.threads.iter().any(|(id, state)| id == thread && *state == State::Waiting);
        let dialog = dialog.filter(|_| is_waiting)?;
        let id =
            earlier.filter(|(old, _)| *old == dialog).map_or_else(DialogId::unique, |(_, id)| id);
        self.connection.dialogs.insert(thread.into(), (dialog.clone(), id));
        Some(Dialog { id, ..dialog })
    }
}

fn details_in(json: serde_json::Value) -> Box<Details> {
    Box::new(serde_json::from_value::<Details>(json).unwrap_or_default().bounded())
}

fn can_be_shown(dialog: &Dialog) -> bool {
    let files = if let DialogBody::Files(files) = &dialog.body { files.len() } else { 0 };
    files + dialog.warnings.len() <= MAX_DIALOG_PARTS && dialog.fits_a_card()
}

/// Adds a name to a set unless that is full. Returns whether it is in the set.
fn admit(set: &mut HashSet<String>, name: &str, most: usize) -> bool {
    set.contains(name) || (set.len() < most && set.insert(name.into()))
}
