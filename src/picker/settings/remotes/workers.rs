//! The workers of the "Other machines" section. A link's test may take many seconds, so it does not
//! share the thread that saves the other settings.

use std::io::{BufRead, BufReader, Write};

use deskimp_agents::remote::setup::{LinkFault, RelayCopy};
use deskimp_agents::remote::wsl;
use deskimp_core::model::diagnostic::Diagnostic;
use deskimp_core::protocol::{Request, Response};
use deskimp_core::remote::Remote;
use deskimp_os::paths::Paths;
use deskimp_os::socket::{self, Stream};
use deskimp_os::worker::{Inbox, Outbox, Worker};

use crate::picker::pet_follower;
use crate::remotes;
use crate::ui::repainter;

/// What the section asks its worker to do.
pub enum RemoteJob {
    /// Tests and saves a remote, after copying the relay there if one is given.
    Add(Remote, Option<RelayCopy>),
    Remove(String),
    ListDistributions,
}

/// The result of a [`RemoteJob`].
pub enum RemoteNews {
    Added(Remote, Result<String, LinkFault>),
    Removed(Result<(), String>),
    Distributions(Vec<Remote>),
}

pub fn run_jobs(paths: &Paths, ctx: &egui::Context) -> Worker<RemoteJob, RemoteNews> {
    let paths = paths.clone();
    let work = move |mut inbox: Inbox<RemoteJob>, outbox: Outbox<RemoteNews>| {
        while let Some(job) = inbox.next_command() {
            outbox.send(match job {
                RemoteJob::Add(remote, relay) => {
                    let result = remotes::add(&paths, &remote, relay.as_ref());
                    RemoteNews::Added(remote, result)
                }
                RemoteJob::Remove(name) => RemoteNews::Removed(
                    remotes::remove(&paths, &name).map_err(|error| format!("{error:#}")),
                ),
                RemoteJob::ListDistributions => RemoteNews::Distributions(wsl::running_remotes()),
            });
        }
    };
    Worker::start("remotes", repainter(ctx), work).detached()
}

/// Reports the running pet's sources each time that they change, and `None` when it has gone.
pub fn follow_sources(paths: &Paths, ctx: &egui::Context) -> Worker<(), Option<Vec<Diagnostic>>> {
    pet_follower::start("sources", paths, ctx, |paths, outbox| {
        if let Ok(Some(stream)) = socket::connect(paths) {
            follow_one_pet(&stream, outbox);
            outbox.send(None);
        }
    })
}

/// Returns once the pet or the page has gone.
fn follow_one_pet(mut stream: &Stream, outbox: &Outbox<Option<Vec<Diagnostic>>>) -> Option<()> {
    stream.write_all((serde_json::to_string(&Request::Watch).ok()? + "\n").as_bytes()).ok()?;
    let mut last = None;
    for line in BufReader::new(stream).lines() {
        let sources = Some(serde_json::from_str::<Response>(&line.ok()?).ok()?.status?.sources);
        if sources != last {
            outbox.try_send(sources.clone()).ok()?;
            last = sources;
        }
    }
    Some(())
}
