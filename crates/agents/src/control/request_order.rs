//! Keeping requests from different connections in the order in which they were sent.
//!
//! Each hook connects, writes one request and leaves. When several pile up, as while the pet is
//! stopped, their threads would race. So a request waits for every earlier connection in the queue
//! that has sent data. A silent connection delays nobody.

use std::io::{self, Read};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use deskimp_os::socket;

use super::connections::ClientConnection;

/// The connections that later ones must wait for, oldest first.
#[derive(Default)]
pub struct RequestOrder {
    queue: Mutex<Vec<QueuedConnection>>,
    changed: Condvar,
}

/// A connection in the queue.
struct QueuedConnection {
    connection: Arc<ClientConnection>,
    /// Whether its thread has handled everything that it has read.
    is_idle: bool,
}

/// A connection with its position in the queue. Read from the connection through this.
pub struct OrderedConnection {
    order: Arc<RequestOrder>,
    pub connection: Arc<ClientConnection>,
}

impl RequestOrder {
    /// Adds a connection to the queue. Call this in the order in which connections were accepted.
    pub fn join(self: &Arc<Self>, connection: Arc<ClientConnection>) -> OrderedConnection {
        self.queue().push(QueuedConnection { connection: Arc::clone(&connection), is_idle: true });
        OrderedConnection { order: Arc::clone(self), connection }
    }

    fn queue(&self) -> MutexGuard<'_, Vec<QueuedConnection>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl OrderedConnection {
    /// Waits until no earlier connection has a request pending, and runs `deliver`.
    pub fn in_turn(&self, deliver: impl FnOnce()) {
        let must_wait = |queue: &mut Vec<QueuedConnection>| {
            let position = queue.iter().position(|queued| self.is(queued)).unwrap_or(0);
            let has_request = |queued: &QueuedConnection| {
                !queued.is_idle || socket::is_readable(&queued.connection.stream)
            };
            queue[..position].iter().rev().any(has_request)
        };
        drop(self.order.changed.wait_while(self.order.queue(), must_wait));
        deliver();
    }

    /// Waits until every other connection has left the queue, for at most `timeout`.
    pub fn wait_until_alone(&self, timeout: Duration) {
        let has_others = |queue: &mut Vec<QueuedConnection>| queue.iter().any(|it| !self.is(it));
        drop(self.order.changed.wait_timeout_while(self.order.queue(), timeout, has_others));
    }

    fn is(&self, queued: &QueuedConnection) -> bool {
        Arc::ptr_eq(&queued.connection, &self.connection)
    }

    /// Marks the connection as idle or busy. Returns whether it is still in the queue.
    fn set_idle(&self, is_idle: bool) -> bool {
        let mut queue = self.order.queue();
        let Some(queued) = queue.iter_mut().find(|queued| self.is(queued)) else { return false };
        if !std::mem::replace(&mut queued.is_idle, is_idle) && is_idle {
            self.order.changed.notify_all();
        }
        true
    }

    /// Lets later connections go ahead from now on.
    pub fn leave(&self) {
        self.order.queue().retain(|queued| !self.is(queued));
        self.order.changed.notify_all();
    }
}

impl Read for &OrderedConnection {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Mark the connection busy before reading. Until then, other threads can see the bytes in
        // the socket.
        if self.set_idle(true) {
            socket::wait_until_readable(&self.connection.stream)?;
            self.set_idle(false);
        }
        (&self.connection.stream).read(buffer)
    }
}

impl Drop for OrderedConnection {
    fn drop(&mut self) {
        self.leave();
    }
}
