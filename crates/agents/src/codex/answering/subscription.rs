//! One thread's open requests while we are subscribed to it, and what became of our answers.
//!
//! The daemon says that a request is over, but not whose answer it took. The end of the request's
//! item tells: a declined one ends at once, and an allowed one when its work is done.

use std::time::{Duration, Instant};

use deskimp_core::activity::dialog::{Answer, Dialog, DialogId, InstructionId};
use serde_json::{Value, json};

use super::changes;
use super::message::CallResult;
use super::request::{Request, RequestKind};
use crate::AgentEvent;

/// How long the daemon has to say that an answered request is over.
const RESOLVING_TIME: Duration = Duration::from_secs(10);
/// How long after that an item has to end, if it was declined.
const DECLINING_TIME: Duration = Duration::from_secs(3);
const MAX_REQUESTS: usize = 64;

/// Our subscription to one thread.
#[derive(Default)]
pub struct Subscription {
    pub is_wanted: bool,
    /// Whether the daemon has confirmed it. Any earlier request may be left from an older one.
    pub is_confirmed: bool,
    /// How many of our `thread/resume` calls have no result yet.
    pub resumes: usize,
    /// The dialog that the pet has.
    offered: Option<DialogId>,
    /// Oldest first.
    requests: Vec<OpenRequest>,
    sent: Vec<SentAnswer>,
}

struct OpenRequest {
    request: Request,
    dialog: Option<Dialog>,
}

/// An answer of which we don't know yet whether it counted.
struct SentAnswer {
    instruction: InstructionId,
    request: Value,
    item: String,
    answer: Answer,
    is_resolved: bool,
    due: Instant,
}

impl Subscription {
    /// Takes a request, which may be a replay. Returns whether its changes must be fetched.
    pub fn add(&mut self, request: Request) -> bool {
        if !self.is_confirmed || self.requests.iter().any(|open| open.request == request) {
            return false;
        }
        self.requests.retain(|open| open.request.id != request.id);
        if self.requests.len() == MAX_REQUESTS {
            return false;
        }
        let needs_changes = request.kind == RequestKind::Files;
        self.requests.push(OpenRequest { dialog: request.dialog(), request });
        needs_changes
    }

    /// Takes the thread's last turn, which was fetched for the file request with this id.
    pub fn add_changes(&mut self, id: &Value, result: &CallResult) {
        let awaits = |it: &Request| it.id == *id && it.kind == RequestKind::Files;
        if let Some(open) = self.requests.iter_mut().find(|open| awaits(&open.request)) {
            let changes = result.changes_for(&open.request);
            open.dialog = changes.and_then(|changes| changes::dialog(&open.request, changes));
        }
    }

    /// Forgets the requests of a turn that has ended.
    pub fn clear_requests(&mut self) {
        self.requests.clear();
    }

    /// The message that gives this answer to the dialog on offer, or why there is none.
    pub fn answer(
        &mut self,
        now: Instant,
        instruction: InstructionId,
        dialog: DialogId,
        answer: Answer,
    ) -> Result<Value, &'static str> {
        // The pet forgets a dialog once it has answered.
        let was_offered = self.offered.take_if(|offered| *offered == dialog).is_some();
        let current = self.current().filter(|(_, current)| was_offered && current.id == dialog);
        let (request, _) = current.ok_or(super::NO_LONGER_OPEN)?;
        let result = request.result(&answer).ok_or("Codex does not take that answer")?;
        let (request, item) = (request.id.clone(), request.item.clone());
        let message = json!({"id": request, "result": result});
        let due = now + RESOLVING_TIME;
        self.sent.push(SentAnswer { instruction, request, item, answer, is_resolved: false, due });
        Ok(message)
    }

    pub fn resolve(&mut self, now: Instant, id: &Value) {
        self.requests.retain(|open| open.request.id != *id);
        for sent in self.sent.iter_mut().filter(|sent| sent.request == *id) {
            // A question has no item whose end could say more.
            let is_question = matches!(sent.answer, Answer::Questions(_));
            sent.is_resolved = true;
            sent.due = if is_question { now } else { now + DECLINING_TIME };
        }
    }

    /// The outcomes that the end of this item decides.
    pub fn end_item(&mut self, item: &str, was_declined: bool) -> Vec<AgentEvent> {
        self.requests.retain(|open| open.request.item != item);
        let outcome = |sent: SentAnswer| match (&sent.answer, was_declined) {
            (Answer::Deny, false) => sent.outcome(Err("It was allowed in the terminal first")),
            (Answer::Allow | Answer::AllowForSession, true) => {
                sent.outcome(Err("It was denied in the terminal first"))
            }
            _ => sent.outcome(Ok(())),
        };
        self.sent.extract_if(.., |sent| sent.item == item).map(outcome).collect()
    }

    /// The outcomes of the answers about which nothing more came in time.
    pub fn take_overdue(&mut self, now: Instant) -> Vec<AgentEvent> {
        let outcome = |sent: SentAnswer| match (&sent.answer, sent.is_resolved) {
            (_, false) => sent.outcome(Err("Codex has not confirmed it; see its terminal")),
            (Answer::Deny, true) => sent.outcome(Err("It was not denied; see the terminal")),
            (_, true) => sent.outcome(Ok(())),
        };
        self.sent.extract_if(.., |sent| sent.due <= now).map(outcome).collect()
    }

    /// The instructions that have no outcome yet.
    pub fn instructions(&self) -> impl Iterator<Item = InstructionId> {
        self.sent.iter().map(|sent| sent.instruction)
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.sent.iter().map(|sent| sent.due).min()
    }

    /// The dialog that the pet should now have, if that is not the one that it has.
    pub fn take_new_offer(&mut self) -> Option<Option<Box<Dialog>>> {
        let dialog = self.current().map(|(_, dialog)| dialog);
        let id = dialog.map(|dialog| dialog.id);
        let change = (id != self.offered).then(|| dialog.cloned().map(Box::new));
        self.offered = id;
        change
    }

    /// Whether it is time to unsubscribe. A resume that is under way would subscribe us again.
    pub fn is_over(&self) -> bool {
        !self.is_wanted && self.resumes == 0 && self.sent.is_empty()
    }

    /// The oldest request, if it can be answered now.
    fn current(&self) -> Option<(&Request, &Dialog)> {
        let OpenRequest { request, dialog } = self.requests.first().filter(|_| self.is_wanted)?;
        let is_answered = self.sent.iter().any(|sent| sent.request == request.id);
        Some((request, dialog.as_ref().filter(|dialog| !is_answered && dialog.fits_a_card())?))
    }
}

impl SentAnswer {
    fn outcome(&self, outcome: Result<(), &str>) -> AgentEvent {
        AgentEvent::Outcome(self.instruction, outcome.map_err(String::from))
    }
}
