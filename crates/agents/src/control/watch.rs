//! Following the status of whichever pet is running, across its restarts.

use std::io::{BufRead, BufReader, Write};
use std::thread;
use std::time::Duration;

use anyhow::Context;
use deskimp_core::protocol::{Request, Status};
use deskimp_os::paths::Paths;
use deskimp_os::socket::Stream;
use deskimp_os::worker;

use super::client;

/// Time for a pet that has closed our connection to finish ending.
const ENDING_TIME: Duration = Duration::from_millis(100);
/// How often to look for a pet if the system has run out of file watches.
const UNWATCHED_PAUSE: Duration = Duration::from_secs(2);

/// Calls `changed` at once and at each change, with `None` while no pet runs. It returns only with
/// an error, which may be that of `changed`.
pub fn follow(
    paths: &Paths,
    mut changed: impl FnMut(Option<Status>) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    loop {
        let stream = match client::connect(paths)? {
            Some(stream) => stream,
            None => {
                changed(None)?;
                wait_for(paths, client::connect)?
            }
        };
        // A pet that refuses the connection writes why, so read on even if this write fails.
        let _ = (&stream).write_all(client::encode(&Request::Watch)?.as_bytes());
        let (mut reader, mut line) = (BufReader::new(&stream), String::new());
        while reader.read_line(&mut line).is_ok() && line.ends_with('\n') {
            changed(Some(client::decode(&line)?.status.context("the pet sent no status")?))?;
            line.clear();
        }
        drop(stream);
        thread::sleep(ENDING_TIME);
    }
}

/// Sleeps until `connect` succeeds. A pet or a relay that starts listening changes the state folder.
pub fn wait_for(
    paths: &Paths,
    connect: fn(&Paths) -> anyhow::Result<Option<Stream>>,
) -> anyhow::Result<Stream> {
    let (_, mut inbox) = worker::channel::<()>();
    loop {
        inbox.follow([paths.state.clone()]);
        if let Some(stream) = connect(paths)? {
            return Ok(stream);
        }
        if inbox.watch_failure().is_some() {
            inbox.look_again_in(UNWATCHED_PAUSE);
        }
        inbox.wait();
    }
}
