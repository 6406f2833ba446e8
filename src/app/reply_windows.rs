//! The pet's side of the reply windows. It starts each one, and passes on what comes back.

use std::collections::HashMap;
use std::io::{BufReader, Read, Write};
use std::sync::mpsc::{self, Receiver, Sender};

use deskimp_core::app::{Event, PromptId};
use deskimp_os::companion::{self, Channel};
use deskimp_os::process;

use super::message::MessageSender;
use crate::ask;
use crate::ask::reply::link::{self, Opening, Outcome};

/// The way to each open reply window.
#[derive(Default)]
pub struct ReplyWindows(HashMap<PromptId, Sender<Outcome>>);

impl ReplyWindows {
    /// Opens a window. However that ends, `Event::PromptClosed` follows.
    pub fn open(&mut self, prompt: PromptId, opening: Opening, events: MessageSender) {
        let (sender, outcomes) = mpsc::channel();
        self.0.insert(prompt, sender);
        process::spawn_named("reply", move || match companion::start(&[ask::reply::COMMAND]) {
            Ok((mut window, Channel { reader, writer })) => {
                process::spawn_named("reply out", move || tell(writer, &opening, outcomes));
                listen(reader, prompt, &events);
                let _ = window.wait();
            }
            Err(error) => {
                tracing::warn!("cannot open a reply: {error:#}");
                events.event(Event::PromptClosed(prompt));
            }
        });
    }

    pub fn report(&self, prompt: PromptId, outcome: Outcome) {
        if let Some(window) = self.0.get(&prompt) {
            let _ = window.send(outcome);
        }
    }

    pub fn forget(&mut self, prompt: PromptId) {
        self.0.remove(&prompt);
    }
}

/// Writes to the window, on a thread of its own so that a stopped window cannot stall the pet.
fn tell(mut window: impl Write, opening: &Opening, outcomes: Receiver<Outcome>) {
    let _ = link::send(&mut window, opening)
        .and_then(|()| outcomes.iter().try_for_each(|outcome| link::send(&mut window, &outcome)));
}

/// Passes on the window's texts, until it closes or sends something that no window would.
fn listen(window: impl Read, prompt: PromptId, events: &MessageSender) {
    let mut window = BufReader::new(window);
    let mut pass_on = || -> anyhow::Result<()> {
        while let Some(text) = link::receive::<String>(&mut window)? {
            ask::check(&text)?;
            events.event(Event::Typed(prompt, text));
        }
        Ok(())
    };
    if let Err(error) = pass_on() {
        tracing::warn!("lost a reply window: {error:#}");
    }
    events.event(Event::PromptClosed(prompt));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::message::Message;
    use crate::desktop::Waker;

    /// The texts that the core gets from a window that writes this, up to the window's end.
    fn texts_from(written: &str) -> Vec<String> {
        let (events, inbox) = MessageSender::new(Waker::default());
        listen(written.as_bytes(), PromptId(7), &events);
        let mut messages: Vec<_> = inbox.try_iter().collect();
        assert!(matches!(messages.pop(), Some(Message::Event(Event::PromptClosed(PromptId(7))))));
        let text = |message| match message {
            Message::Event(Event::Typed(PromptId(7), text)) => text,
            _ => panic!("a window sent something other than its text"),
        };
        messages.into_iter().map(text).collect()
    }

    #[test]
    fn only_whole_texts_within_the_limit_reach_the_core() {
        assert_eq!(texts_from("\"a\\nb\"\n\"c\"\n\"cut short"), ["a\nb", "c"]);
        let too_long = format!("\"{}\"", "a".repeat(ask::LONGEST_PROMPT + 1));
        for bad in [&too_long, "\"\\u0000\"", "{\"command\": \"quit\"}"] {
            assert_eq!(texts_from(&format!("\"a\"\n{bad}\n\"b\"\n")), ["a"]);
        }
    }
}
