//! The Activity page's workers. One hears of each change from the pet, and one passes on requests.

use std::time::Duration;

use deskimp_core::protocol::{Overview, Request};
use deskimp_os::paths::Paths;
use deskimp_os::socket;
use deskimp_os::worker::{Inbox, Outbox, Worker};

use crate::control::client;
use crate::picker::pet_follower;
use crate::ui::repainter;

/// However busy the agents are, the page changes at most this often.
const PAUSE: Duration = Duration::from_millis(200);

/// What the pet has for the page.
pub enum Feed {
    Overview(Overview),
    NoPet,
    Failed(String),
}

pub fn follow(paths: &Paths, ctx: &egui::Context) -> Worker<(), Feed> {
    pet_follower::start("activity", paths, ctx, |paths, outbox| {
        if let Some(feed) = follow_one_pet(paths, outbox) {
            outbox.send(feed);
        }
    })
}

/// Passes on each overview until there is no pet to give one. Returns `None` if the page has closed.
fn follow_one_pet(paths: &Paths, outbox: &Outbox<Feed>) -> Option<Feed> {
    let stream = match socket::connect(paths) {
        Ok(Some(stream)) => stream,
        Ok(None) => return Some(Feed::NoPet),
        Err(error) => return Some(Feed::Failed(error.to_string())),
    };
    let mut after = None;
    loop {
        let answer = client::exchange_patiently(&stream, &Request::Overview { after });
        let overview = match answer.map(|response| response.overview) {
            Ok(Some(overview)) => overview,
            // A pet of an older release refuses the first request.
            Err(error) if after.is_none() => return Some(Feed::Failed(format!("{error:#}"))),
            _ => return Some(Feed::NoPet),
        };
        after = Some(overview.revision);
        outbox.try_send(Feed::Overview(overview)).ok()?;
        std::thread::sleep(PAUSE);
    }
}

/// Starts the worker that sends requests to the pet, and reports why any was refused.
pub fn requests(paths: &Paths, ctx: &egui::Context) -> Worker<Request, String> {
    let paths = paths.clone();
    let work = move |mut inbox: Inbox<Request>, outbox: Outbox<String>| {
        while let Some(request) = inbox.next_command() {
            if let Err(error) = client::send(&paths, &request) {
                outbox.send(format!("{error:#}"));
            }
        }
    };
    Worker::start("requests", repainter(ctx), work).detached()
}
