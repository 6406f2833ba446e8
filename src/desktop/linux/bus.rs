//! The session bus, which may come late or start again.
//!
//! One connection watches the bus, and tells the modules that have connections of their own. While
//! there is no bus, we watch for its socket file, so nothing polls.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, mpsc};
use std::thread;
use std::time::Duration;

use deskimp_os::mutex;
use deskimp_os::watch::Watch;
use zbus::Address;
use zbus::address::transport::{Transport, UnixSocket};
use zbus::blocking::{Connection, connection};

/// How long a call may take. At login a service may be slow to start.
const TIMEOUT: Duration = Duration::from_secs(60);
/// The waits before each attempt to connect, in milliseconds. A socket's file exists a moment
/// before anyone listens on it.
const PAUSES: [u64; 3] = [50, 250, 1000];

/// A change in the session bus or the desktop portal.
#[derive(Debug)]
pub enum BusEvent {
    Connected,
    Lost,
    /// The desktop portal has this new name on the bus, or has gone.
    Portal(Option<String>),
}

type Subscriber = Box<dyn Fn(&BusEvent) + Send>;

fn subscribers() -> MutexGuard<'static, Vec<Subscriber>> {
    static SUBSCRIBERS: Mutex<Vec<Subscriber>> = Mutex::new(Vec::new());
    mutex::lock(&SUBSCRIBERS)
}

/// `handle_event` is called on the thread that runs [`serve_each_connection`].
pub fn subscribe(handle_event: impl Fn(&BusEvent) + Send + 'static) {
    subscribers().push(Box::new(handle_event));
}

pub fn announce(event: &BusEvent) {
    subscribers().iter().for_each(|handle_event| handle_event(event));
}

/// Calls `serve` each time the bus starts. Returns when the bus can't come back.
pub fn serve_each_connection(mut serve: impl FnMut(&Connection)) {
    let mut next = connect().or_else(wait_for_bus);
    while let Some(bus) = next {
        announce(&BusEvent::Connected);
        serve(&bus);
        bus.closed();
        drop(bus);
        announce(&BusEvent::Lost);
        next = wait_for_bus();
    }
}

fn connect() -> Option<Connection> {
    let built = connection::Builder::session().and_then(|bus| bus.method_timeout(TIMEOUT).build());
    built.inspect_err(|error| tracing::debug!("no session bus: {error}")).ok()
}

fn wait_for_bus() -> Option<Connection> {
    let try_for_a_while = || {
        PAUSES.into_iter().find_map(|pause| {
            thread::sleep(Duration::from_millis(pause));
            connect()
        })
    };
    let Some(socket) = reusable_socket() else { return try_for_a_while() };
    let (notify, changed) = mpsc::sync_channel(1);
    let mut watch = Watch::new(move |_| _ = notify.try_send(()));
    loop {
        watch.follow([socket.clone()]);
        if let Some(bus) = try_for_a_while() {
            return Some(bus);
        }
        changed.recv().ok()?;
    }
}

/// The bus's socket file, if a restarted bus could use it again. An address with a `guid` is valid
/// for only one run of the bus.
fn reusable_socket() -> Option<PathBuf> {
    let address = Address::session().ok().filter(|address| address.guid().is_none())?;
    let Transport::Unix(unix) = address.transport() else { return None };
    let UnixSocket::File(path) = unix.path() else { return None };
    Some(path.clone())
}
