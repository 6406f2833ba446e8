//! The pet's side of the `watch` request.
//!
//! The event loop only stores the latest status here. Each watcher's own thread waits for it to
//! differ from what that watcher last got, so nothing queues up behind a slow one.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{io, thread};

use deskimp_core::protocol::{Response, Status};
use deskimp_os::socket;

use super::connections::ClientConnection;
use super::server::write;

/// Watchers stay connected, so they get only a part of the clients' places.
const MAX_WATCHERS: usize = 32;
/// The least time between two lines to one watcher.
const PAUSE: Duration = Duration::from_millis(250);

/// The latest status, for as long as any client watches it.
#[derive(Default)]
pub struct StatusFeed {
    state: Mutex<FeedState>,
    changed: Condvar,
}

#[derive(Default)]
struct FeedState {
    watchers: usize,
    latest: Option<Status>,
}

impl StatusFeed {
    /// Takes the status if anyone watches it.
    pub fn publish(&self, status: impl FnOnce() -> Status) {
        let mut state = self.state();
        let status = (state.watchers > 0).then(status);
        if status != state.latest {
            state.latest = status;
            self.changed.notify_all();
        }
    }

    /// Writes the status to a client now and at each change, until it leaves. `ask` gets the status
    /// from the event loop, or `None` if the pet is quitting.
    pub(super) fn serve(
        &self,
        connection: &ClientConnection,
        ask: impl FnMut() -> Option<Status>,
    ) -> io::Result<()> {
        let mut state = self.state();
        if state.watchers >= MAX_WATCHERS {
            drop(state);
            let cause = format!("{MAX_WATCHERS} other clients are watching the pet already");
            return write(&connection.stream, &Response::refused(cause));
        }
        state.watchers += 1;
        drop(state);
        let result = self.write_changes(connection, ask);
        self.state().watchers -= 1;
        result
    }

    fn write_changes(
        &self,
        connection: &ClientConnection,
        mut ask: impl FnMut() -> Option<Status>,
    ) -> io::Result<()> {
        let (stream, has_left) = (&connection.stream, AtomicBool::new(false));
        let mut last = Response { status: ask(), ..Response::done() };
        if last.status.is_none() {
            return Ok(());
        }
        write(stream, &last)?;
        socket::allow_any_wait(stream);
        thread::scope(|scope| {
            thread::Builder::new().name("watcher".into()).spawn_scoped(scope, || {
                let _ = io::copy(&mut { stream }, &mut io::sink());
                let _state = self.state();
                has_left.store(true, Ordering::Relaxed);
                self.changed.notify_all();
            })?;
            loop {
                connection.keep_open_while(|| {
                    thread::sleep(PAUSE);
                    let is_unchanged = |state: &mut FeedState| {
                        !has_left.load(Ordering::Relaxed) && state.latest == last.status
                    };
                    drop(self.changed.wait_while(self.state(), is_unchanged));
                });
                // The stored status is from the end of a turn, so it may be older than our last.
                let status = (!has_left.load(Ordering::Relaxed)).then(&mut ask).flatten();
                if status == last.status {
                    continue;
                }
                last.status = status;
                if last.status.is_none() || write(stream, &last).is_err() {
                    socket::hang_up(stream);
                    return Ok(());
                }
            }
        })
    }

    fn state(&self) -> MutexGuard<'_, FeedState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
