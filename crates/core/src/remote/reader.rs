//! Turns a relay's lines into events. Nothing in them is trusted.
//!
//! One reader serves every connection to its remote, so that work which finished while the link
//! was down is delivered, and only once.

use std::collections::{HashMap, HashSet, VecDeque};
use std::time::Duration;

use super::LinkEvent;
use super::wire::{PROTOCOL, PetMessage, RelayLine, RelayMessage, RemoteReport};
use crate::activity::dialog::{Dialog, DialogId, Instruction, InstructionKind, Steering};
use crate::activity::{AgentEvent, Details, Report, State, sanitize};
use crate::model::diagnostic::{Diagnostic, Topic};
use crate::model::location::SessionLocation;
use crate::model::text::one_line;
use crate::protocol::is_valid_id;

/// The most threads of one remote that are listed, and the most that can be steered.
pub const MAX_THREADS: usize = 128;
const MAX_SOURCES: usize = 32;
const LONGEST_WORD: usize = 40;
/// How late a relay may report a finish, in milliseconds. A new link looks back this much further,
/// and two finishes of a thread that are this close are the same one.
const SLACK: u64 = 3000;
/// An older state would make no alert, though the user could not have heard of it.
const AGE_OF_NEWS: Duration = Duration::from_secs(5);
const OLDEST: Duration = Duration::from_secs(7 * 24 * 3600);

/// What the pet knows of one remote's threads.
#[derive(Default)]
pub struct RelayReader {
    connection: Connection,
    /// How many connections there have been.
    connections: u64,
    /// The relay's time up to which everything has been heard.
    heard_until: Option<u64>,
    /// The listed threads and their states, the least recently changed first.
    threads: VecDeque<(String, State)>,
    /// The latest finishes: each one's thread, time and connection.
    finishes: VecDeque<(String, u64, u64)>,
}

/// What holds only until the link is lost.
#[derive(Default)]
struct Connection {
    has_greeted: bool,
    is_caught_up: bool,
    /// Each open dialog as the relay sent it, and its id here.
    dialogs: HashMap<String, (Dialog, DialogId)>,
    steered: HashSet<String>,
    sources: HashSet<String>,
}

impl RelayReader {
    /// Takes one line, and skips it if it makes no sense. Fails if the relay can't be understood.
    pub fn read(&mut self, line: &[u8]) -> Result<Vec<LinkEvent>, String> {
        let Ok(RelayLine { time, message }) = serde_json::from_slice(line) else {
            return Ok(Vec::new());
        };
        let events = match message {
            RelayMessage::Hello { oldest, newest, version } if !self.has_greeted() => {
                return self.greet(oldest, newest, one_line(&version, LONGEST_WORD));
            }
            _ if !self.has_greeted() => return Ok(Vec::new()),
            RelayMessage::CaughtUp if !self.connection.is_caught_up => {
                self.connection.is_caught_up = true;
                vec![LinkEvent::CaughtUp]
            }
            RelayMessage::Report(report) => {
                self.report(time, report).into_iter().map(LinkEvent::Agent).collect()
            }
            RelayMessage::Located { query, places } => vec![LinkEvent::Located(query, places)],
            other => Vec::from_iter(self.event(other).map(LinkEvent::Agent)),
        };
        if self.connection.is_caught_up {
            self.heard_until = Some(time);
        }
        Ok(events)
    }

    pub fn has_greeted(&self) -> bool {
        self.connection.has_greeted
    }

    /// The answer to the relay's hello.
    pub fn hello(&self) -> PetMessage {
        PetMessage::Hello {
            protocol: PROTOCOL,
            since: self.heard_until.map(|it| it.saturating_sub(SLACK)),
        }
    }

    /// Call this when the link is lost. No answer reaches a dialog of an earlier connection.
    pub fn disconnect(&mut self) {
        self.connection = Connection::default();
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
        oldest: u32,
        newest: u32,
        version: String,
    ) -> Result<Vec<LinkEvent>, String> {
        if newest < PROTOCOL {
            return Err(format!("its relay ({version}) is too old; copy a newer one there"));
        } else if oldest > PROTOCOL {
            return Err(format!("its relay ({version}) is too new; upgrade deskimp here"));
        }
        (self.connection.has_greeted, self.connections) = (true, self.connections + 1);
        Ok(vec![LinkEvent::Connected(version)])
    }

    fn report(&mut self, time: u64, report: RemoteReport) -> Vec<AgentEvent> {
        let location =
            if report.has_process { SessionLocation::Remote } else { SessionLocation::Unknown };
        let RemoteReport {
            id, agent, state, title, project, message, details, launch, age_ms, ..
        } = report;
        let is_repeat = state.is_finished() && self.note_finish(&id, time.saturating_sub(age_ms));
        if !is_valid_id(&id) || state == State::Unreachable || is_repeat {
            return Vec::new();
        }
        let index = self.threads.iter().position(|(known, _)| *known == id);
        let before = index.and_then(|index| self.threads.remove(index)).map(|(_, state)| state);
        if state != State::Waiting {
            self.connection.dialogs.remove(&id);
        }
        let mut events = Vec::new();
        if state != State::Idle {
            events.extend(self.make_room());
            self.threads.push_back((id.clone(), state));
        }
        let is_news = self.heard_until.is_some() && (before != Some(state) || state.is_finished());
        let age = Duration::from_millis(age_ms).min(if is_news { AGE_OF_NEWS } else { OLDEST });
        let report =
            Report { id, agent, state, title, project, message, launch, age, ..Report::default() };
        events.push(AgentEvent::Report(Report {
            details: details_in(details),
            location,
            ..report
        }));
        events
    }

    /// Returns whether an earlier connection delivered this finish.
    fn note_finish(&mut self, id: &str, time: u64) -> bool {
        let is_same = |(known, then, connection): &(String, u64, u64)| {
            known == id && then.abs_diff(time) <= SLACK && *connection != self.connections
        };
        let earlier =
            self.finishes.iter().position(is_same).and_then(|it| self.finishes.remove(it));
        if is_valid_id(id) {
            self.finishes.truncate(MAX_THREADS);
            self.finishes.push_front((id.into(), time, self.connections));
        }
        earlier.is_some()
    }

    /// At the limit, drops the thread that has mattered least for longest.
    fn make_room(&mut self) -> Option<AgentEvent> {
        if self.threads.len() < MAX_THREADS {
            return None;
        }
        let importance = |state: State| (!state.is_finished(), state);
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
                let dialog = serde_json::from_value(dialog).ok().filter(Dialog::fits_a_card);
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
    serde_json::from_value(json).unwrap_or_default()
}

/// Adds a name to a set unless that is full. Returns whether it is in the set.
fn admit(set: &mut HashSet<String>, name: &str, most: usize) -> bool {
    set.contains(name) || (set.len() < most && set.insert(name.into()))
}
