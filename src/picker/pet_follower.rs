//! A worker that connects to the running pet, and again to each one that starts after it.

use std::time::Duration;

use deskimp_os::paths::Paths;
use deskimp_os::socket;
use deskimp_os::worker::{Inbox, Outbox, Worker};

use crate::ui::repainter;

/// How often to look for a pet where its socket can't be watched, or where it failed to answer.
const RETRY: Duration = Duration::from_secs(2);

/// Calls `follow_one_pet` whenever a pet may have started, until the page closes.
pub fn start<T: Send + 'static>(
    name: &str,
    paths: &Paths,
    ctx: &egui::Context,
    follow_one_pet: fn(&Paths, &Outbox<T>),
) -> Worker<(), T> {
    let paths = paths.clone();
    let work = move |mut inbox: Inbox<()>, outbox: Outbox<T>| {
        loop {
            if !deskimp_os::IS_WINDOWS {
                inbox.follow([socket::address(&paths)]);
            }
            follow_one_pet(&paths, &outbox);
            // A pet's socket file appears a moment before it listens.
            if deskimp_os::IS_WINDOWS || socket::address(&paths).exists() {
                inbox.look_again_in(RETRY);
            }
            if inbox.next_task().is_none() {
                return;
            }
        }
    };
    Worker::start(name, repainter(ctx), work).detached()
}
