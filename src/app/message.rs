//! How other threads reach the event loop.

use std::sync::mpsc::{self, Receiver, Sender};

use deskimp_agents::WaitingHook;
use deskimp_core::app::{Event, RequestId};
use deskimp_core::protocol::{Request, Response};
use deskimp_paint::fonts::Fonts;
use deskimp_pets::pet::roster::Roster;

use crate::control::server::Reply;
use crate::desktop::Waker;

/// What another thread has for the event loop.
pub enum Message {
    /// Goes straight to the core.
    Event(Event),
    Request(Request, Reply),
    /// Goes to the adapters of the agent with this name, and never to the core.
    WaitingHook(String, WaitingHook),
    /// A worker has finished what a request asked for.
    Reply(RequestId, Box<Response>),
    Roster {
        roster: Roster,
        watch_failure: Option<String>,
    },
    Fonts(Result<Box<Fonts>, String>),
}

/// Sends messages to the event loop, and wakes it.
#[derive(Clone)]
pub struct MessageSender {
    sender: Sender<Message>,
    waker: Waker,
}

impl MessageSender {
    pub fn new(waker: Waker) -> (Self, Receiver<Message>) {
        let (sender, inbox) = mpsc::channel();
        (Self { sender, waker }, inbox)
    }

    pub fn send(&self, message: Message) {
        // This fails only while we are quitting.
        if self.sender.send(message).is_ok() {
            self.waker.wake();
        }
    }

    pub fn event(&self, event: Event) {
        self.send(Message::Event(event));
    }

    pub fn reply(&self, request: RequestId, response: Response) {
        self.send(Message::Reply(request, Box::new(response)));
    }
}
