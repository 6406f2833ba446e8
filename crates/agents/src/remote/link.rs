//! Keeps a connection to each remote, and makes it again when it is lost.

use std::convert::Infallible;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use deskimp_core::activity::AgentEvent;
use deskimp_core::activity::dialog::{AnsweringMode, Instruction};
use deskimp_core::remote::wire::{LOST_AFTER, PetMessage};
use deskimp_core::remote::{Backoff, LinkEvent, RelayReader, Remote};
use deskimp_os::mutex::lock;
use deskimp_os::process;

use super::connection::{ConnectionHandle, RelayConnection};

/// Carries a link's events to the pet, with its remote's name. It is called on the link's thread.
pub type EmitLink = Arc<dyn Fn(Arc<str>, LinkEvent) + Send + Sync>;

/// Sends a message to one relay without blocking, and returns whether it is on its way.
pub type SendToRelay = Box<dyn Fn(&PetMessage) -> bool + Send>;

/// The links to all remotes. Dropping this ends them.
pub struct Links {
    links: Vec<Link>,
    mode: AnsweringMode,
    emit: EmitLink,
}

struct Link {
    remote: Remote,
    state: Arc<Mutex<LinkState>>,
    /// Ends the pause before the next try.
    retry: SyncSender<()>,
}

/// What a link's thread and the pet share. Events are sent with it locked.
struct LinkState {
    reader: RelayReader,
    connection: Option<ConnectionHandle>,
    mode: AnsweringMode,
    /// `None` once the link is no longer wanted.
    emit: Option<Box<dyn Fn(LinkEvent) + Send>>,
}

impl Links {
    pub fn new(emit: EmitLink) -> Self {
        Self { links: Vec::new(), mode: AnsweringMode::Off, emit }
    }

    pub fn set_remotes(&mut self, remotes: Vec<Remote>) {
        self.links.retain(|link| remotes.contains(&link.remote));
        for remote in remotes {
            if self.links.iter().all(|link| link.remote != remote) {
                self.links.push(Link::start(remote, self.mode, Arc::clone(&self.emit)));
            }
        }
    }

    pub fn set_answering(&mut self, mode: AnsweringMode) {
        self.mode = mode;
        for link in &self.links {
            let mut state = lock(&link.state);
            state.mode = mode;
            state.send(&PetMessage::Answering { mode });
        }
    }

    pub fn instruct(&self, name: &str, agent: String, instruction: Instruction) {
        let Some(link) = self.links.iter().find(|link| link.remote.name == name) else { return };
        let (mut state, id) = (lock(&link.state), instruction.id);
        if !state.reader.instruct(agent, instruction).is_some_and(|message| state.send(&message)) {
            let outcome = Err(format!("It was not sent to {name}"));
            state.emit(LinkEvent::Agent(AgentEvent::Outcome(id, outcome)));
        }
    }

    /// The remote of this name, and a way for another thread to send to its relay.
    pub fn sender(&self, name: &str) -> Option<(Remote, SendToRelay)> {
        let link = self.links.iter().find(|link| link.remote.name == name)?;
        let state = Arc::clone(&link.state);
        Some((link.remote.clone(), Box::new(move |message| lock(&state).send(message))))
    }

    /// Has each link that is down try again now. One that died in sleep soon falls silent.
    pub fn reconnect(&self) {
        self.links.iter().for_each(|link| _ = link.retry.try_send(()));
    }
}

impl Link {
    fn start(remote: Remote, mode: AnsweringMode, emit: EmitLink) -> Self {
        let name: Arc<str> = remote.name.as_str().into();
        let emit = Some(Box::new(move |event| emit(Arc::clone(&name), event)) as _);
        let state = Arc::new(Mutex::new(LinkState {
            reader: RelayReader::default(),
            connection: None,
            mode,
            emit,
        }));
        let (retry, retries) = mpsc::sync_channel(1);
        let (own_remote, own_state) = (remote.clone(), Arc::clone(&state));
        process::spawn_named("link", move || keep_connected(&own_remote, &own_state, &retries));
        Self { remote, state, retry }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        let mut state = lock(&self.state);
        state.emit(LinkEvent::Ended);
        state.emit = None;
        state.connection.iter().for_each(ConnectionHandle::close);
    }
}

impl LinkState {
    fn emit(&self, event: LinkEvent) {
        if let Some(emit) = &self.emit {
            emit(event);
        }
    }

    fn send(&self, message: &PetMessage) -> bool {
        self.reader.has_greeted() && self.connection.as_ref().is_some_and(|it| it.send(message))
    }
}

fn keep_connected(remote: &Remote, state: &Mutex<LinkState>, retries: &Receiver<()>) {
    let mut backoff = Backoff::default();
    while lock(state).emit.is_some() {
        let mut greeted = None;
        let Err(cause) = follow(remote, state, &mut greeted);
        let mut shared = lock(state);
        shared.reader.set_clock(SystemTime::now());
        shared.reader.disconnect();
        shared.emit(LinkEvent::Lost(cause));
        drop(shared);
        let pause =
            backoff.pause_after(greeted.map_or(Duration::ZERO, |then: Instant| then.elapsed()));
        match retries.recv_timeout(pause) {
            Ok(()) => backoff = Backoff::default(),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

/// Makes one connection, and returns why it ended. `greeted` is set to when its relay answered.
fn follow(
    remote: &Remote,
    state: &Mutex<LinkState>,
    greeted: &mut Option<Instant>,
) -> Result<Infallible, String> {
    let (mut connection, opened) = (RelayConnection::open(remote)?, Instant::now());
    lock(state).connection = Some(connection.handle());
    let mut read_line = || {
        lock(state).emit.as_ref().ok_or("it was removed")?;
        let line = connection.read_line()?;
        let mut state = lock(state);
        state.reader.set_clock(SystemTime::now());
        let events = state.reader.read(&line)?;
        if greeted.is_none() && state.reader.has_greeted() {
            *greeted = Some(Instant::now());
            state.send(&state.reader.hello());
            state.send(&PetMessage::Answering { mode: state.mode });
        } else if greeted.is_none() && opened.elapsed() > Duration::from_secs(LOST_AFTER) {
            return Err("what answers there is no relay".into());
        }
        events.into_iter().for_each(|event| state.emit(event));
        Ok::<(), String>(())
    };
    let cause = loop {
        if let Err(cause) = read_line() {
            break cause;
        }
    };
    // The command is waited for once its last handle is dropped.
    lock(state).connection = None;
    Err(cause)
}
