//! Asking the running pet to do something, and reporting to it or to a relay.

use std::io::{BufRead, BufReader, Read, Write};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use deskimp_core::protocol::{MAX_REQUEST_BYTES, Request, Response};
use deskimp_os::paths::Paths;
use deskimp_os::relay_socket;
use deskimp_os::socket::{self, Stream};

use crate::remote::relay;

/// Long enough for the largest sheet to be decoded.
const TIMEOUT: Duration = Duration::from_secs(15);
const NO_PET: &str = "no pet is running; start one with `deskimp start`";

/// Sends a request and waits for the answer. Returns `None` if no pet is running. A refusal is an
/// error.
pub fn try_send(paths: &Paths, request: &Request) -> anyhow::Result<Option<Response>> {
    connect(paths)?.map(|stream| exchange(&stream, request)).transpose()
}

/// Returns `None` if no pet is running.
pub(super) fn connect(paths: &Paths) -> anyhow::Result<Option<Stream>> {
    let cannot_reach = || format!("cannot reach the pet at {}", socket::address(paths).display());
    socket::connect(paths).with_context(cannot_reach)
}

/// As [`try_send`], but it is an error if no pet is running.
pub fn send(paths: &Paths, request: &Request) -> anyhow::Result<Response> {
    try_send(paths, request)?.with_context(|| match relay_socket::connect(paths) {
        Ok(Some(_)) => relay::NEEDS_PET,
        _ => NO_PET,
    })
}

/// Connects to whoever gets this machine's hooks: its pet, or else its newest relay.
pub fn connect_receiver(paths: &Paths) -> anyhow::Result<Option<Stream>> {
    connect(paths)?.map_or_else(|| connect_relay(paths), |pet| Ok(Some(pet)))
}

fn connect_relay(paths: &Paths) -> anyhow::Result<Option<Stream>> {
    relay_socket::connect(paths).context("cannot reach the relay")
}

/// Sends a report and waits until it is taken. It is an error if nobody will ever get it.
pub fn report(paths: &Paths, request: &Request) -> anyhow::Result<()> {
    let is_taken = deliver(paths, request, |stream| exchange(stream, request).map(drop))?;
    ensure!(is_taken, NO_PET);
    Ok(())
}

/// Sends a report without waiting for an answer. If nobody will ever get it, it does nothing.
pub fn post(paths: &Paths, request: &Request) -> anyhow::Result<()> {
    deliver(paths, request, |mut stream| Ok(stream.write_all(encode(request)?.as_bytes())?))
        .map(drop)
}

/// A report that no relay gets directly goes into the spool, if a relay has run here lately.
/// Returns whether it was written anywhere.
fn deliver(
    paths: &Paths,
    request: &Request,
    write: impl FnOnce(&Stream) -> anyhow::Result<()>,
) -> anyhow::Result<bool> {
    let written = if let Some(pet) = connect(paths)? {
        let _ = relay::keep_for_later(paths, request);
        Some(write(&pet))
    } else if let Some(relay) = connect_relay(paths)? {
        Some(write(&relay))
    } else {
        relay::keep_for_later(paths, request)
    };
    Ok(written.transpose()?.is_some())
}

pub(super) fn encode(request: &Request) -> anyhow::Result<String> {
    let line = serde_json::to_string(request)? + "\n";
    ensure!(
        line.len() <= MAX_REQUEST_BYTES,
        "the request is over the limit of {} KB",
        MAX_REQUEST_BYTES >> 10
    );
    Ok(line)
}

/// Reads one answer. A refusal is an error.
pub(super) fn decode(line: &str) -> anyhow::Result<Response> {
    let response: Response =
        serde_json::from_str(line).context("the pet's answer made no sense")?;
    if !response.ok {
        bail!(response.error.unwrap_or_else(|| "the pet refused".into()));
    }
    Ok(response)
}

/// Writes one request and reads its answer. A refusal is an error.
pub fn exchange(stream: &Stream, request: &Request) -> anyhow::Result<Response> {
    socket::limit_waits(stream, TIMEOUT)?;
    exchange_patiently(stream, request)
}

/// As [`exchange`], with no limit on how long the answer may take.
pub fn exchange_patiently(mut stream: &Stream, request: &Request) -> anyhow::Result<Response> {
    let mut line = encode(request)?;
    // A pet that refuses the connection writes why and closes it, so read the answer even if this
    // write fails.
    let _ = stream.write_all(line.as_bytes());
    line.clear();
    let length = BufReader::new(stream).read_line(&mut line).context("the pet did not answer")?;
    ensure!(length > 0, "the pet closed without answering");
    let response = decode(&line)?;
    if *request == Request::Quit {
        // The socket closes when the process ends. After that a new pet can start.
        let _ = stream.read(&mut [0]);
    }
    Ok(response)
}
