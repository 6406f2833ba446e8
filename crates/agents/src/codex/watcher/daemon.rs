//! The watcher's handling of the daemon: connecting when one appears, and taking its events.

use std::io;
use std::time::{Duration, Instant};

use super::CodexWatcher;
use crate::codex::daemon::DaemonConnection;
use crate::codex::diagnostics::DaemonState;
use crate::codex::input::WatcherInput;
use crate::codex::owner::{LockOwner, OwnerRole};
use crate::codex::rpc::DaemonEvent;

/// How long old turns are held back for the daemon to confirm them.
const JOINING_TIME: Duration = Duration::from_secs(1);

impl CodexWatcher {
    /// Connects to the daemon, unless we are connected or it has no thread yet.
    pub(super) fn join_daemon(&mut self) {
        if self.connection.is_some() {
            return;
        }
        // The daemon labels its threads and requests after its first client, which must not be us.
        let mut owners = self.table.all().filter_map(|(_, thread)| thread.owner.as_ref());
        let may_be_daemon =
            |owner: &LockOwner| matches!(owner.role, OwnerRole::Daemon | OwnerRole::Unknown);
        let sender = self.sender.clone();
        let socket = self.home.socket().filter(|_| owners.any(may_be_daemon));
        let opened = socket.map(|socket| {
            DaemonConnection::open(&socket, move |event| sender.send(WatcherInput::Daemon(event)))
        });
        (self.connection, self.daemon_state) = match opened {
            Some(Ok(connection)) => (Some(connection), DaemonState::Joining),
            // A killed daemon leaves its socket behind.
            Some(Err(error)) if error.kind() != io::ErrorKind::ConnectionRefused => {
                (None, DaemonState::Broken(error.to_string()))
            }
            _ => (None, DaemonState::Absent),
        };
        (self.last_join_attempt, self.work.checks) = (Instant::now(), true);
    }

    /// While we are joining the daemon, the time until which old turns are held back.
    pub(super) fn joining_until(&self) -> Option<Instant> {
        (self.daemon_state == DaemonState::Joining).then(|| self.last_join_attempt + JOINING_TIME)
    }

    pub(super) fn handle_daemon(&mut self, event: DaemonEvent) {
        let now = Instant::now();
        match &event {
            DaemonEvent::Status { id, status } => {
                if !status.is_active() {
                    self.answering.note_turn_end(id);
                }
                self.read_rollout_now(id)
            }
            DaemonEvent::Joined => {
                self.daemon_state = DaemonState::Live;
                (self.work.checks, self.work.offers) = (true, true);
            }
            DaemonEvent::Gone(cause) => {
                let was_live = self.daemon_state == DaemonState::Live;
                self.daemon_state =
                    if was_live { DaemonState::Absent } else { DaemonState::Broken(cause.clone()) };
                (self.connection, self.work.checks) = (None, true);
                self.answering.disconnect();
                // The daemon may still be running, so reconnect. If it dropped us at once, wait for
                // the next turn.
                self.work.daemon |= was_live && now > self.last_join_attempt + JOINING_TIME;
            }
            DaemonEvent::Thread { .. }
            | DaemonEvent::Answering(_)
            | DaemonEvent::Title { .. }
            | DaemonEvent::GoalStopped { .. } => {}
        }
        match event {
            DaemonEvent::Answering(message) => self.answering.handle_message(now, message),
            event => self.table.handle_daemon(now, event),
        }
    }
}
