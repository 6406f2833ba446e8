//! Talking to Codex's shared daemon: JSON-RPC over a WebSocket on a local socket.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::anyhow;
use deskimp_os::process;
use deskimp_os::socket::UnixStream;
use serde_json::Value;
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Message, WebSocket};

use super::rpc::{DaemonEvent, RpcSession};

const TIMEOUT: Duration = Duration::from_secs(10);
/// A thread's description holds its whole first prompt, and a sub-agent's request its command.
const LONGEST_MESSAGE: usize = 64 << 20;

/// A connection to the daemon, read by a thread of its own. Dropping it disconnects.
pub struct DaemonConnection {
    /// It only writes, so a message goes out while the other thread is blocked reading.
    socket: WebSocket<SharedStream>,
}

/// One thread's handle on a stream that two write to. Each write goes out whole, so that their
/// frames never mix.
struct SharedStream {
    stream: UnixStream,
    writing: Arc<Mutex<()>>,
}

impl DaemonConnection {
    /// Connects. `deliver` is called on another thread, and its last event is
    /// [`DaemonEvent::Gone`].
    pub fn open(socket: &Path, deliver: impl Fn(DaemonEvent) + Send + 'static) -> io::Result<Self> {
        let ours = SharedStream { stream: UnixStream::connect(socket)?, writing: Arc::default() };
        let theirs =
            SharedStream { stream: ours.stream.try_clone()?, writing: Arc::clone(&ours.writing) };
        limit_waits(&ours.stream)?;
        limit_waits(&theirs.stream)?;
        process::spawn_named("codex-daemon", move || {
            // After a panic too, the watcher must learn that nobody is listening any more.
            let cause = match panic::catch_unwind(AssertUnwindSafe(|| listen(theirs, &deliver))) {
                Ok(Err(error)) => error.to_string(),
                Err(_) => "stopped by a bug in deskimp, which is in the log".into(),
            };
            deliver(DaemonEvent::Gone(cause));
        });
        let config = WebSocketConfig::default().read_buffer_size(0);
        Ok(Self { socket: WebSocket::from_raw_socket(ours, Role::Client, Some(config)) })
    }

    /// Sends a message, once the daemon has sent an event. A failure ends the connection.
    pub fn send(&mut self, message: &Value) {
        if self.socket.send(message.to_string().into()).is_err() {
            self.hang_up();
        }
    }

    fn hang_up(&self) {
        let _ = self.socket.get_ref().stream.shutdown(Shutdown::Both);
    }
}

impl Drop for DaemonConnection {
    fn drop(&mut self) {
        self.hang_up();
    }
}

impl Read for SharedStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream.read(buffer)
    }
}

impl Write for SharedStream {
    fn write(&mut self, frames: &[u8]) -> io::Result<usize> {
        let _turn = self.writing.lock().unwrap_or_else(PoisonError::into_inner);
        self.stream.write_all(frames).map(|()| frames.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

/// Opens the WebSocket. Reads and writes on it time out, until the caller changes that.
pub fn handshake(stream: UnixStream) -> anyhow::Result<WebSocket<UnixStream>> {
    limit_waits(&stream)?;
    open_web_socket(stream)
}

fn limit_waits(stream: &UnixStream) -> io::Result<()> {
    stream.set_read_timeout(Some(TIMEOUT))?;
    stream.set_write_timeout(Some(TIMEOUT))
}

fn open_web_socket<S: Read + Write>(stream: S) -> anyhow::Result<WebSocket<S>> {
    let config = WebSocketConfig::default()
        .read_buffer_size(8 << 10)
        .max_frame_size(Some(LONGEST_MESSAGE))
        .max_message_size(Some(LONGEST_MESSAGE));
    let (socket, _) =
        tungstenite::client::client_with_config("ws://localhost/", stream, Some(config))
            .map_err(|error| anyhow!("{error}"))?;
    Ok(socket)
}

/// Exchanges messages with the daemon until the connection fails.
fn listen(
    stream: SharedStream,
    deliver: &impl Fn(DaemonEvent),
) -> anyhow::Result<std::convert::Infallible> {
    let mut socket = open_web_socket(stream)?;
    let mut rpc = RpcSession::begin();
    loop {
        for message in rpc.take_unsent() {
            socket.send(message.to_string().into())?;
        }
        let Message::Text(json) = socket.read()? else { continue };
        let was_joining = !rpc.has_joined();
        rpc.handle_message(json.as_bytes(), deliver)?;
        if was_joining && rpc.has_joined() {
            socket.get_ref().stream.set_read_timeout(None)?;
        }
    }
}
