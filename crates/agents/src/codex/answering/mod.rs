//! Answering, replying and stopping through the daemon: what to send it, and what to tell the pet.
//!
//! The daemon sends a thread's requests to its subscribers, and takes the first answer. A subscriber
//! also keeps the thread loaded and locked, so we subscribe only while it waits. Any reply to a
//! request, even an error, decides it, so nothing but the user's answer is ever sent.

mod changes;
mod message;
mod request;
mod subscription;

use std::collections::{BTreeMap, HashMap};
use std::time::{Instant, SystemTime};

use deskimp_core::activity::dialog::{Answer, DialogId, InstructionId};
use serde_json::{Value, json};

pub use self::message::AnsweringMessage;
use self::message::{CALL_PREFIX, CallResult};
use self::subscription::Subscription;
use super::report::activity_id;
use crate::AgentEvent;

const NO_LONGER_OPEN: &str = "That request is no longer open";
pub const NOT_RUNNING: &str = "That turn has already ended";

/// The state of answering on one connection. A new daemon uses the same request ids again, so none
/// of it outlasts the connection.
#[derive(Default)]
pub struct Answering {
    /// By thread id.
    subscriptions: BTreeMap<String, Subscription>,
    /// Our calls that have no result yet, each with its thread.
    calls: HashMap<u64, (String, Purpose)>,
    last_call: u64,
    unsent: Vec<Value>,
    events: Vec<AgentEvent>,
}

/// Why we made a call.
enum Purpose {
    Subscribe,
    /// To get the changes of the file request with this id.
    ReadChanges(Value),
    Unsubscribe,
    FindTurnToStop(InstructionId),
    /// The call's result is this instruction's outcome.
    Instruct(InstructionId),
}

impl Answering {
    /// Says whether a thread's requests should be offered. Subscribing loads a thread and takes its
    /// lock, so this must be true only for one that the daemon says is waiting.
    pub fn set_wanted(&mut self, thread: &str, is_wanted: bool) {
        if is_wanted && !self.subscriptions.contains_key(thread) {
            self.resume(thread, Purpose::Subscribe, json!({}));
        }
        if let Some(subscription) = self.subscriptions.get_mut(thread) {
            subscription.is_wanted = is_wanted;
        }
    }

    pub fn note_turn_end(&mut self, thread: &str) {
        self.subscriptions.get_mut(thread).into_iter().for_each(Subscription::clear_requests);
    }

    pub fn answer(
        &mut self,
        now: Instant,
        instruction: InstructionId,
        thread: &str,
        dialog: DialogId,
        answer: Answer,
    ) {
        let subscription = self.subscriptions.get_mut(thread).ok_or(NO_LONGER_OPEN);
        match subscription.and_then(|it| it.answer(now, instruction, dialog, answer)) {
            Ok(message) => self.unsent.push(message),
            Err(cause) => self.refuse(instruction, cause),
        }
    }

    /// Starts a turn in one of the daemon's threads, or adds to the turn under way.
    pub fn reply(&mut self, instruction: InstructionId, thread: &str, text: &str) {
        let params = json!({"input": [{"type": "text", "text": text}]});
        self.call(thread, Purpose::Instruct(instruction), "turn/start", params);
    }

    /// Leaves a prompt for a terminal outside the daemon, which looks for one every few seconds.
    pub fn queue_reply(&mut self, instruction: InstructionId, thread: &str, text: &str) {
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let id = format!("deskimp-{}-{}", time.as_millis(), instruction.0);
        let params = json!({"input": [{"type": "text", "text": text}], "clientUserMessageId": id});
        self.call(thread, Purpose::Instruct(instruction), "thread/queue/add", params);
    }

    pub fn stop(&mut self, instruction: InstructionId, thread: &str) {
        let params = json!({"limit": 1, "itemsView": "notLoaded"});
        self.call(thread, Purpose::FindTurnToStop(instruction), "thread/turns/list", params);
    }

    pub fn refuse(&mut self, instruction: InstructionId, cause: &str) {
        self.events.push(AgentEvent::Outcome(instruction, Err(cause.into())));
    }

    /// Takes a message. The requests of threads that we did not subscribe to are ignored.
    pub fn handle_message(&mut self, now: Instant, message: AnsweringMessage) {
        match message {
            AnsweringMessage::Request { thread, request } => {
                let id = request.id.clone();
                if self.subscriptions.get_mut(&thread).is_some_and(|it| it.add(*request)) {
                    // No other call returns an item that is still in progress.
                    let params = json!({"initialTurnsPage": {"limit": 1, "itemsView": "full"}});
                    self.resume(&thread, Purpose::ReadChanges(id), params);
                }
            }
            AnsweringMessage::Resolved { thread, id } => {
                self.subscriptions.get_mut(&thread).into_iter().for_each(|it| it.resolve(now, &id))
            }
            AnsweringMessage::ItemEnded { thread, item, was_declined } => {
                if let Some(subscription) = self.subscriptions.get_mut(&thread) {
                    self.events.extend(subscription.end_item(&item, was_declined));
                }
            }
            // The daemon subscribes every client to each new sub-agent.
            AnsweringMessage::TurnStarted { thread } => {
                if !self.subscriptions.contains_key(&thread) {
                    self.call(&thread, Purpose::Unsubscribe, "thread/unsubscribe", json!({}));
                }
            }
            AnsweringMessage::Reply { call, result } => {
                if let Some((thread, purpose)) = self.calls.remove(&call) {
                    self.handle_result(&thread, purpose, result);
                }
            }
        }
    }

    /// Applies the timers, offers each thread's dialog, and ends the subscriptions that are over.
    pub fn advance(&mut self, now: Instant) {
        for (thread, subscription) in &mut self.subscriptions {
            self.events.extend(subscription.take_overdue(now));
            if let Some(dialog) = subscription.take_new_offer() {
                self.events.push(AgentEvent::Dialog { id: activity_id(thread), dialog });
            }
        }
        let over: Vec<_> = self.subscriptions.extract_if(.., |_, it| it.is_over()).collect();
        for (thread, _) in over {
            self.call(&thread, Purpose::Unsubscribe, "thread/unsubscribe", json!({}));
        }
    }

    /// When [`Self::advance`] next has something to do.
    pub fn deadline(&self) -> Option<Instant> {
        self.subscriptions.values().filter_map(Subscription::deadline).min()
    }

    /// Withdraws every dialog, fails every unfinished instruction, and starts afresh.
    pub fn disconnect(&mut self) {
        let Self { subscriptions, calls, events, .. } = std::mem::take(self);
        self.events = events;
        let called = calls.into_values().filter_map(|(_, purpose)| match purpose {
            Purpose::FindTurnToStop(instruction) | Purpose::Instruct(instruction) => {
                Some(instruction)
            }
            _ => None,
        });
        for instruction in called.chain(subscriptions.values().flat_map(|it| it.instructions())) {
            self.refuse(instruction, "The connection to Codex was lost; see its terminal");
        }
        let withdrawn =
            |thread: &String| AgentEvent::Dialog { id: activity_id(thread), dialog: None };
        self.events.extend(subscriptions.keys().map(withdrawn));
    }

    /// Takes the messages for the daemon.
    pub fn take_unsent(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.unsent)
    }

    /// Takes the events for the pet.
    pub fn take_events(&mut self) -> Vec<AgentEvent> {
        std::mem::take(&mut self.events)
    }

    fn handle_result(
        &mut self,
        thread: &str,
        purpose: Purpose,
        result: Result<CallResult, String>,
    ) {
        match (purpose, result) {
            (Purpose::Subscribe, result) => {
                let Some(subscription) = self.subscriptions.get_mut(thread) else { return };
                subscription.resumes -= 1;
                subscription.is_confirmed = result.is_ok();
            }
            (Purpose::ReadChanges(request), result) => {
                let Some(subscription) = self.subscriptions.get_mut(thread) else { return };
                subscription.resumes -= 1;
                subscription.add_changes(&request, &result.unwrap_or_default());
            }
            (Purpose::Unsubscribe, _) => {}
            (Purpose::FindTurnToStop(instruction), Ok(result)) => match result.running_turn() {
                Some(turn) => {
                    let params = json!({"turnId": turn});
                    self.call(thread, Purpose::Instruct(instruction), "turn/interrupt", params)
                }
                None => self.refuse(instruction, NOT_RUNNING),
            },
            (Purpose::Instruct(instruction), Ok(_)) => {
                self.events.push(AgentEvent::Outcome(instruction, Ok(())))
            }
            (Purpose::FindTurnToStop(instruction) | Purpose::Instruct(instruction), Err(cause)) => {
                self.refuse(instruction, &format!("Codex refused: {cause}"))
            }
        }
    }

    /// Subscribes, after which the daemon sends the thread's open requests again.
    fn resume(&mut self, thread: &str, purpose: Purpose, mut params: Value) {
        self.subscriptions.entry(thread.into()).or_default().resumes += 1;
        params["excludeTurns"] = true.into();
        self.call(thread, purpose, "thread/resume", params);
    }

    fn call(&mut self, thread: &str, purpose: Purpose, method: &str, mut params: Value) {
        self.last_call += 1;
        self.calls.insert(self.last_call, (thread.into(), purpose));
        params["threadId"] = thread.into();
        let id = format!("{CALL_PREFIX}{}", self.last_call);
        self.unsent.push(json!({"id": id, "method": method, "params": params}));
    }
}
