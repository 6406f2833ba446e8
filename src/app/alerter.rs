//! Carrying out alerts, off the event loop. Nothing here stays once an alert is over.
//!
//! A sound is played by a short process of its own, so no audio library or thread is ever part of
//! the pet. A notification has a thread until it is withdrawn.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use deskimp_core::alerts::{Alert, Notification, Sound};
use deskimp_core::app::Event;
use deskimp_os::{mutex, process};

use super::message::MessageSender;
use crate::desktop::ShownNotification;

/// How long quitting waits for a notification to be withdrawn.
const TIME_TO_WITHDRAW: Duration = Duration::from_secs(1);

/// Plays sounds and keeps the notification.
pub struct Alerter {
    sender: MessageSender,
    /// Takes revisions to the notification's thread. Dropping it withdraws the notification.
    revisions: Option<Sender<Notification>>,
    /// The thread of the last notification, which may still be withdrawing it.
    thread: Option<JoinHandle<()>>,
}

impl Alerter {
    pub fn new(sender: MessageSender) -> Self {
        Self { sender, revisions: None, thread: None }
    }

    pub fn carry_out(&mut self, alert: Alert) {
        match alert {
            Alert::Play(sound) => play(sound),
            Alert::Notify(notification) => {
                let (revisions, inbox) = mpsc::channel();
                self.revisions = Some(revisions);
                let sender = self.sender.clone();
                self.thread = Some(process::spawn_named("notify", move || {
                    if let Err(error) = keep_shown(&notification, &inbox, &sender) {
                        tracing::debug!("no notification: {error:#}");
                    }
                    sender.event(Event::MemoryFreed);
                }));
            }
            Alert::Revise(notification) => {
                let _ = self.revisions.as_ref().map(|revisions| revisions.send(notification));
            }
            Alert::Withdraw => self.revisions = None,
        }
    }

    /// Withdraws the notification, before the pet quits.
    pub fn finish(mut self) {
        self.revisions = None;
        if let Some(thread) = self.thread.take() {
            process::run_with_timeout(TIME_TO_WITHDRAW, move || drop(thread.join()));
        }
    }
}

fn play(sound: Sound) {
    process::spawn_named("sound", move || {
        if let Err(error) = process::run_self(&["sound", sound.name(), "--as-alert"]) {
            tracing::debug!("no sound: {error:#}");
        }
    });
}

/// Shows a notification and its revisions, until the other end of `revisions` is dropped.
fn keep_shown(
    first: &Notification,
    revisions: &Receiver<Notification>,
    sender: &MessageSender,
) -> anyhow::Result<()> {
    let thread = Arc::new(Mutex::new(first.thread.clone()));
    let (clicked, sender) = (Arc::clone(&thread), sender.clone());
    let on_click = move || {
        let thread = mutex::lock(&clicked).clone();
        sender.event(Event::NotificationClicked(thread));
    };
    let Some(mut shown) = ShownNotification::show(first, on_click)? else { return Ok(()) };
    while let Ok(next) = revisions.recv() {
        let latest = revisions.try_iter().last().unwrap_or(next);
        *mutex::lock(&thread) = latest.thread.clone();
        shown.revise(&latest)?;
    }
    Ok(())
}
