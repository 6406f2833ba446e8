//! The queue of inputs that wake the watcher.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use deskimp_core::activity::dialog::{AnsweringMode, Instruction};
use deskimp_os::channel::receive_by;
use deskimp_os::mutex::lock;
use serde_json::Value;

use super::rpc::DaemonEvent;

const CAPACITY: usize = 256;
/// With more changed paths than this waiting, everything is read again instead.
const MAX_PATHS: usize = 8192;

/// Something that the watcher must act on.
pub enum WatcherInput {
    /// This file or folder has changed.
    File(PathBuf),
    /// Some inputs were lost, so anything may have changed.
    Lost,
    Daemon(DaemonEvent),
    /// The payload of a `PermissionRequest` hook.
    Approval(Value),
    /// The process with this pid has ended.
    Exited(u32),
    Instruct(Instruction),
    SetAnswering(AnsweringMode),
    Stop,
}

/// The sending end of the queue.
#[derive(Clone)]
pub struct InputSender {
    /// `None` only wakes the watcher, to take the backlog.
    sender: SyncSender<Option<WatcherInput>>,
    backlog: Arc<Mutex<Backlog>>,
}

/// The receiving end of the queue.
pub struct InputQueue {
    receiver: Receiver<Option<WatcherInput>>,
    backlog: Arc<Mutex<Backlog>>,
}

/// The inputs from senders that must not wait.
#[derive(Default)]
struct Backlog {
    /// Each changed path is here once, however often it changed.
    paths: BTreeSet<PathBuf>,
    has_lost_paths: bool,
    others: Vec<WatcherInput>,
    has_woken_watcher: bool,
}

pub fn channel() -> (InputSender, InputQueue) {
    let (sender, receiver) = mpsc::sync_channel(CAPACITY);
    let backlog = Arc::<Mutex<Backlog>>::default();
    (InputSender { sender, backlog: backlog.clone() }, InputQueue { receiver, backlog })
}

impl InputSender {
    /// Queues an input, and waits if the queue is full.
    pub fn send(&self, input: WatcherInput) {
        let _ = self.sender.send(Some(input));
    }

    /// Queues an input without waiting.
    pub fn offer(&self, input: WatcherInput) {
        self.add_to_backlog(|backlog| backlog.others.push(input));
    }

    /// Queues a file's change, or with `None` the loss of some changes. It never waits: the watcher
    /// waits for the notifying thread when it adds a watch, so they could deadlock.
    pub fn offer_change(&self, path: Option<&Path>) {
        self.add_to_backlog(|backlog| match path {
            Some(path) if backlog.paths.len() < MAX_PATHS => _ = backlog.paths.insert(path.into()),
            _ => backlog.has_lost_paths = true,
        });
    }

    fn add_to_backlog(&self, add: impl FnOnce(&mut Backlog)) {
        let mut backlog = lock(&self.backlog);
        add(&mut backlog);
        let has_woken_watcher = std::mem::replace(&mut backlog.has_woken_watcher, true);
        drop(backlog);
        if !has_woken_watcher {
            // A full queue wakes the watcher anyway.
            let _ = self.sender.try_send(None);
        }
    }
}

impl InputQueue {
    /// Sleeps until there is input or the deadline passes, and returns all that has come.
    pub fn wait(&self, deadline: Option<Instant>) -> Vec<WatcherInput> {
        let first = receive_by(&self.receiver, deadline);
        let queued = first.into_iter().chain(self.receiver.try_iter().take(CAPACITY));
        let mut inputs: Vec<_> = queued.flatten().collect();
        let backlog = std::mem::take(&mut *lock(&self.backlog));
        inputs.extend(backlog.paths.into_iter().map(WatcherInput::File));
        inputs.extend(backlog.has_lost_paths.then_some(WatcherInput::Lost));
        inputs.extend(backlog.others);
        inputs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_changes_loses_no_approval() {
        let (sender, queue) = channel();
        (0..2 * MAX_PATHS).for_each(|n| sender.offer_change(Some(n.to_string().as_ref())));
        sender.offer(WatcherInput::Approval(Value::Null));
        let inputs = queue.wait(None);
        assert!(matches!(inputs[..], [.., WatcherInput::Lost, WatcherInput::Approval(_)]));
    }
}
