//! Limits the number of control clients. At the limit, the client that has been silent longest is
//! disconnected, so that silent clients cannot lock the others out.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

use deskimp_os::socket::{self, Stream};

pub const MAX_CLIENTS: usize = 128;
/// How long a client may be silent before it can be disconnected to make room.
const GRACE: Duration = Duration::from_millis(200);
/// How long a new client waits for room while every other client is waiting for an answer.
const QUEUE_TIME: Duration = Duration::from_secs(5);

/// One admitted client's connection.
pub struct ClientConnection {
    pub stream: Stream,
    /// Since when we have been waiting for the client. `None` while the client is waiting for us.
    quiet_since: Mutex<Option<Instant>>,
}

impl ClientConnection {
    /// Runs `work`, during which the client is not disconnected to make room.
    pub fn keep_open_while<T>(&self, work: impl FnOnce() -> T) -> T {
        *self.quiet_since() = None;
        let result = work();
        *self.quiet_since() = Some(Instant::now());
        result
    }

    fn quiet_since(&self) -> MutexGuard<'_, Option<Instant>> {
        self.quiet_since.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The connections that are open, of which there are at most [`MAX_CLIENTS`].
#[derive(Default)]
pub struct ConnectionLimiter(Vec<Weak<ClientConnection>>);

impl ConnectionLimiter {
    /// Admits a client, making room if need be. Gives the stream back if no room can be made in
    /// time.
    pub fn admit(&mut self, stream: Stream) -> Result<Arc<ClientConnection>, Stream> {
        let start = Instant::now();
        while self.is_full() {
            let quiet = |(index, connection): (usize, &Weak<ClientConnection>)| {
                let connection = connection.upgrade()?;
                let since = (*connection.quiet_since())?;
                (!socket::is_readable(&connection.stream)).then_some((since, index))
            };
            match self.0.iter().enumerate().filter_map(quiet).min() {
                Some((since, _)) if since.elapsed() < GRACE => thread::sleep(GRACE / 10),
                Some((_, index)) => {
                    self.0
                        .swap_remove(index)
                        .upgrade()
                        .inspect(|connection| socket::hang_up(&connection.stream));
                }
                None if start.elapsed() < QUEUE_TIME => thread::sleep(Duration::from_millis(1)),
                None => return Err(stream),
            }
        }
        let connection =
            Arc::new(ClientConnection { stream, quiet_since: Mutex::new(Some(Instant::now())) });
        self.0.push(Arc::downgrade(&connection));
        Ok(connection)
    }

    fn is_full(&mut self) -> bool {
        self.0.retain(|connection| connection.strong_count() > 0);
        self.0.len() >= MAX_CLIENTS
    }
}
