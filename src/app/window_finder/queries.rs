//! Asking a relay where its threads are on show, and waiting a bounded time for its answer.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use deskimp_agents::remote::SendToRelay;
use deskimp_core::activity::window::RemotePlace;
use deskimp_core::remote::LinkEvent;
use deskimp_core::remote::wire::PetMessage;
use deskimp_os::mutex;

/// The queries that wait for an answer. Clones share them.
#[derive(Clone, Default)]
pub struct RelayQueries(Arc<Mutex<OpenQueries>>);

#[derive(Default)]
struct OpenQueries {
    last_number: u64,
    /// By the remote's name and the query's number.
    waiting: HashMap<(String, u64), Sender<Vec<RemotePlace>>>,
}

/// A query that has been sent. An answer that comes after this is dropped is ignored.
pub struct SentQuery {
    queries: RelayQueries,
    key: (String, u64),
    answer: Receiver<Vec<RemotePlace>>,
}

impl RelayQueries {
    /// Takes each event of a link, and returns it unless it is an answer.
    pub fn intercept(&self, remote: &str, event: LinkEvent) -> Option<LinkEvent> {
        match event {
            LinkEvent::Located(number, places) => {
                let _ = self.lock().waiting.remove(&(remote.into(), number))?.send(places);
                return None;
            }
            LinkEvent::Lost(_) => self.lock().waiting.retain(|(name, _), _| name != remote),
            _ => {}
        }
        Some(event)
    }

    /// `None` if the link is down.
    pub fn ask(
        &self,
        remote: &str,
        send: &SendToRelay,
        threads: Vec<String>,
        select: bool,
    ) -> Option<SentQuery> {
        let (sender, answer) = mpsc::channel();
        let mut open = self.lock();
        open.last_number += 1;
        let (query, key) = (open.last_number, (remote.to_owned(), open.last_number));
        open.waiting.insert(key.clone(), sender);
        // A link holds its own lock while it calls `intercept`.
        drop(open);
        let sent = SentQuery { queries: self.clone(), key, answer };
        send(&PetMessage::Locate { query, threads, select }).then_some(sent)
    }

    fn lock(&self) -> MutexGuard<'_, OpenQueries> {
        mutex::lock(&self.0)
    }
}

impl SentQuery {
    /// The places, in the order of the query's threads. `None` at the deadline, or if the link is lost.
    pub fn answer_by(self, deadline: Instant) -> Option<Vec<RemotePlace>> {
        self.answer.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()
    }
}

impl Drop for SentQuery {
    fn drop(&mut self) {
        self.queries.lock().waiting.remove(&self.key);
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn only_the_relay_that_was_asked_can_answer_and_nothing_waits_for_ever() {
        let queries = RelayQueries::default();
        let (up, down): (SendToRelay, SendToRelay) = (Box::new(|_| true), Box::new(|_| false));
        let ask = |send| queries.ask("box", send, vec!["a".into()], false);
        let located = |number| LinkEvent::Located(number, vec![RemotePlace::unknown()]);

        let first = ask(&up).unwrap();
        assert_eq!(queries.intercept("web", located(1)), None);
        assert_eq!(first.answer_by(Instant::now()), None);

        let second = ask(&up).unwrap();
        queries.intercept("box", LinkEvent::Located(1, Vec::new()));
        queries.intercept("box", located(2));
        assert_eq!(second.answer_by(Instant::now()), Some(vec![RemotePlace::unknown()]));

        let third = ask(&up).unwrap();
        assert!(queries.intercept("box", LinkEvent::Lost("cut".into())).is_some());
        assert_eq!(third.answer_by(Instant::now() + Duration::from_secs(3600)), None);
        assert!(ask(&down).is_none() && queries.lock().waiting.is_empty());
    }
}
