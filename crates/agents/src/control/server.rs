//! Serving control clients, each on a thread of its own, so that none can stall the animation.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::Duration;

use deskimp_core::protocol::{MAX_REQUEST_BYTES, Request, Response};
use deskimp_os::process;
use deskimp_os::socket::{self, Listener, Stream};

use super::connections::{ConnectionLimiter, MAX_CLIENTS};
use super::request_order::{OrderedConnection, RequestOrder};
use super::status_feed::StatusFeed;
use crate::waiting_hook::{WaitRequest, WaitingHook};

/// A client that is silent for this long is disconnected.
const IDLE_TIMEOUT: Duration = Duration::from_secs(10);
/// How many reports of one client may go ahead of later clients. Their answers fit in the socket's
/// buffer, so a client that never reads them holds nobody up.
const MAX_ORDERED_REPORTS: usize = 64;
/// How long a move to another display waits for the clients that are still connected.
const HAND_OVER_TIME: Duration = Duration::from_secs(3);

/// Sends the answer to one request back to its client.
#[derive(Debug)]
pub struct Reply(SyncSender<Response>);

impl Reply {
    /// A reply, and where its answer arrives.
    pub fn channel() -> (Self, mpsc::Receiver<Response>) {
        let (sender, answer) = mpsc::sync_channel(1);
        (Self(sender), answer)
    }

    pub fn send(self, response: impl Into<Response>) {
        // A client that has gone needs no answer.
        let _ = self.0.send(response.into());
    }
}

/// Starts accepting clients, and returns at once. `deliver` is called on other threads, with one
/// request at a time from each client. `hand_over` gets each hook that waits, with its agent's name.
pub fn start(
    mut listener: Listener,
    feed: Arc<StatusFeed>,
    deliver: impl Fn(Request, Reply) + Send + Sync + 'static,
    hand_over: impl Fn(String, WaitingHook) + Send + Sync + 'static,
) {
    start_accepting(move || listener.accept(), Some(feed), deliver, hand_over);
}

/// As [`start`], for any source of clients. A relay has no `feed`, and gets the requests that only
/// a pet can serve like any other.
pub(crate) fn start_accepting(
    mut accept: impl FnMut() -> io::Result<Stream> + Send + 'static,
    feed: Option<Arc<StatusFeed>>,
    deliver: impl Fn(Request, Reply) + Send + Sync + 'static,
    hand_over: impl Fn(String, WaitingHook) + Send + Sync + 'static,
) {
    let (deliver, hand_over) = (Arc::new(deliver), Arc::new(hand_over));
    process::spawn_named("control", move || {
        let (mut limiter, order) =
            (ConnectionLimiter::default(), Arc::new(RequestOrder::default()));
        loop {
            match accept().map(|stream| limiter.admit(stream)) {
                Ok(Ok(connection)) => {
                    let (deliver, ordered) = (Arc::clone(&deliver), order.join(connection));
                    let (feed, hand_over) = (feed.clone(), Arc::clone(&hand_over));
                    let _ = thread::Builder::new()
                        .name("client".into())
                        .spawn(move || serve(&ordered, feed.as_deref(), &*deliver, &*hand_over));
                }
                Ok(Err(stream)) => {
                    let cause = format!("the pet is busy with {MAX_CLIENTS} other clients");
                    let _ = write(&stream, &Response::refused(cause));
                }
                // No command could reach this pet any more, not even `quit`.
                Err(error) if error.kind() == io::ErrorKind::AddrInUse => {
                    tracing::warn!(
                        "another deskimp has taken the control socket, so this one quits"
                    );
                    return deliver(Request::Quit, Reply::channel().0);
                }
                Err(error) => {
                    tracing::warn!("cannot accept a control client: {error}");
                    thread::sleep(Duration::from_secs(1));
                }
            }
        }
    });
}

/// Answers one client's requests until it disconnects.
fn serve(
    ordered: &OrderedConnection,
    feed: Option<&StatusFeed>,
    deliver: &dyn Fn(Request, Reply),
    hand_over: &dyn Fn(String, WaitingHook),
) -> io::Result<()> {
    let (connection, stream) = (&ordered.connection, &ordered.connection.stream);
    let mut count = 0;
    let mut deliver = |request: Request, reply| {
        count += 1;
        let is_report = matches!(request, Request::State(_) | Request::Dismiss { .. });
        connection.keep_open_while(|| ordered.in_turn(|| deliver(request, reply)));
        // Any other request may have a slow or a large answer.
        if !is_report || count >= MAX_ORDERED_REPORTS {
            ordered.leave();
        }
    };
    socket::limit_waits(stream, IDLE_TIMEOUT)?;
    let mut reader = BufReader::new(ordered);
    loop {
        let mut line = Vec::new();
        if reader.by_ref().take(MAX_REQUEST_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        if line.len() > MAX_REQUEST_BYTES {
            return write(
                stream,
                &Response::refused(format!(
                    "a request may be at most {} KB",
                    MAX_REQUEST_BYTES >> 10
                )),
            );
        }
        let (reply, answer) = Reply::channel();
        match (serde_json::from_slice(&line), feed) {
            // Answer first, since the process may be gone a moment later. The connection closes
            // only when the process ends, which is how the client knows that it has.
            (Ok(Request::Quit), Some(_)) => {
                write(stream, &Response::done())?;
                deliver(Request::Quit, reply);
                continue;
            }
            // A client that has connected may not have written its report yet.
            (Ok(Request::HandOver), Some(_)) => {
                ordered.wait_until_alone(HAND_OVER_TIME);
                deliver(Request::HandOver, reply);
            }
            (Ok(Request::Watch), Some(feed)) => {
                return feed.serve(connection, || {
                    let (reply, answer) = Reply::channel();
                    deliver(Request::Watch, reply);
                    connection.keep_open_while(|| answer.recv()).ok()?.status
                });
            }
            (Ok(request), _) => deliver(request, reply),
            (Err(error), _) => {
                // The connection outlives this thread, and no longer counts as a client.
                if let Ok(WaitRequest::WaitingHook { agent, payload }) =
                    serde_json::from_slice(&line)
                {
                    if let Some(hook) = WaitingHook::new(stream.try_clone()?, payload) {
                        ordered.in_turn(|| hand_over(agent, hook));
                    }
                    return Ok(());
                }
                let refusal = Response::refused(format!("that is not a request: {error}"));
                ordered.in_turn(|| reply.send(refusal));
                ordered.leave();
            }
        }
        let answer = connection.keep_open_while(|| answer.recv());
        write(stream, &answer.unwrap_or_else(|_| Response::refused("the pet is quitting")))?;
    }
}

pub(super) fn write(mut stream: &Stream, response: &Response) -> io::Result<()> {
    match stream.write_all((serde_json::to_string(response)? + "\n").as_bytes()) {
        // A client that has left may have sent more requests first.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}
