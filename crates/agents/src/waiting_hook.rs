//! Hooks that wait for the pet's answer.
//!
//! The hook sends one line to the control socket, and blocks. The pet hands the connection to the
//! agent's adapters, which write one line or close it. The form of both lines may change.

use std::io::{BufRead, BufReader, Read, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use deskimp_core::protocol::MAX_REQUEST_BYTES;
use deskimp_os::paths::Paths;
use deskimp_os::socket::{self, Stream};
use deskimp_os::{own_program, processes};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::ancestry;
use crate::control::client;

/// Each holds a descriptor, so any more are released at once.
const MAX_WAITING: usize = 128;
const MAX_ANSWER_BYTES: u64 = 4 << 20;
/// How long a hook that does not read its answer may hold up an adapter.
const WRITE_TIME: Duration = Duration::from_secs(1);
/// How many relays in a row may send one hook on to another.
const MAX_REDIRECTS: usize = 16;

static WAITING: AtomicUsize = AtomicUsize::new(0);

/// The control request of a hook that waits.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum WaitRequest {
    WaitingHook { agent: String, payload: Value },
}

/// Sends a payload to the adapters of `agent`, and blocks until one answers.
///
/// Returns `None` if the payload is too large for a request, if no pet is running, or if the pet
/// gives no answer. Anything but this same program at the socket counts as no pet.
pub fn ask(paths: &Paths, agent: &str, payload: Value) -> Option<Value> {
    let request = WaitRequest::WaitingHook { agent: agent.into(), payload };
    let line = serde_json::to_string(&request).ok()? + "\n";
    if line.len() > MAX_REQUEST_BYTES {
        return None;
    }
    let mut responses = (0..=MAX_REDIRECTS).map_while(|_| ask_once(paths, &line));
    responses.find(|response| response["ask_again"] != true)?.get_mut("answer").map(Value::take)
}

fn ask_once(paths: &Paths, line: &str) -> Option<Value> {
    let stream = client::connect_receiver(paths).ok()??;
    if !own_program::is_run_by(socket::peer_pid(&stream)?) {
        return None;
    }
    (&stream).write_all(line.as_bytes()).ok()?;
    let mut line = String::new();
    BufReader::new((&stream).take(MAX_ANSWER_BYTES)).read_line(&mut line).ok()?;
    serde_json::from_str(&line).ok()
}

/// The pet's end of a hook that waits. Dropping every clone releases it with no answer.
#[derive(Clone)]
pub struct WaitingHook(Arc<Connection>);

struct Connection {
    payload: Value,
    pid: u32,
    started: u64,
    /// `None` once it has been answered.
    stream: Mutex<Option<Stream>>,
}

impl WaitingHook {
    /// Returns `None` if the system does not say who is at the other end, or if too many wait.
    pub fn new(stream: Stream, payload: Value) -> Option<Self> {
        let pid = socket::peer_pid(&stream)?;
        let started = processes::start_time(pid)?;
        socket::limit_waits(&stream, WRITE_TIME).ok()?;
        let others = WAITING.fetch_add(1, Ordering::Relaxed);
        let connection = Connection { payload, pid, started, stream: Mutex::new(Some(stream)) };
        (others < MAX_WAITING).then(|| Self(Arc::new(connection)))
    }

    /// What the hook sent. Any of the user's programs could have written it.
    pub fn payload(&self) -> &Value {
        &self.0.payload
    }

    /// The hook's process, as the system reports it.
    pub fn pid(&self) -> u32 {
        self.0.pid
    }

    /// Whether the hook still runs, and the process `ancestor` is among its ancestors.
    pub fn descends_from(&self, ancestor: u32) -> bool {
        ancestry::ancestors(self.0.pid).any(|pid| pid == ancestor)
            && !processes::has_ended(self.0.pid, Some(self.0.started))
    }

    /// Whether the hook has had no answer yet, and has not hung up.
    pub fn is_waiting(&self) -> bool {
        self.stream().as_ref().is_some_and(|stream| !socket::is_readable(stream))
    }

    /// Gives the hook its answer, and returns whether that was sent. Only the first is.
    pub fn answer(&self, answer: Value) -> bool {
        self.respond(&json!({"ok": true, "answer": answer}))
    }

    /// Has the hook ask again, of whoever gets this machine's hooks now.
    pub(crate) fn redirect(&self) {
        self.respond(&json!({"ok": false, "ask_again": true}));
    }

    pub(crate) fn downgrade(&self) -> WeakHook {
        WeakHook(Arc::downgrade(&self.0))
    }

    fn respond(&self, response: &Value) -> bool {
        let line = response.to_string() + "\n";
        let stream = self.stream().take();
        stream.is_some_and(|stream| (&stream).write_all(line.as_bytes()).is_ok())
    }

    fn stream(&self) -> MutexGuard<'_, Option<Stream>> {
        self.0.stream.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Refers to a [`WaitingHook`] without keeping it from being released.
pub(crate) struct WeakHook(Weak<Connection>);

impl WeakHook {
    pub(crate) fn upgrade(&self) -> Option<WaitingHook> {
        self.0.upgrade().map(WaitingHook)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        WAITING.fetch_sub(1, Ordering::Relaxed);
    }
}

impl std::fmt::Debug for WaitingHook {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("WaitingHook").field("pid", &self.0.pid).finish_non_exhaustive()
    }
}
