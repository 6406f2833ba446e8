//! Every reason the core may need waking. The event loop sleeps until the earliest.

use std::time::Instant;

/// A reason to wake up.
#[derive(Debug, Clone, Copy)]
pub enum Timer {
    /// The next frame of the animation is due.
    Frame,
    /// The pet moves on, or sets off.
    Movement,
    /// The pet stops looking at a pointer that has stopped.
    Gaze,
    /// Finished work gives the row to a working thread.
    Yield,
    /// Finished work has been seen, or has waited long enough.
    Expiry,
    /// A card's clock moves on, or a notice ends.
    Cards,
    /// The pointer has stayed out of our sight.
    Leave,
    /// No key has come for the card that has the keyboard.
    Keys,
    /// The wheel has stopped turning.
    Wheel,
}

/// When each running [`Timer`] is due.
#[derive(Debug, Default)]
pub struct Timers([Option<Instant>; Timer::Wheel as usize + 1]);

impl Timers {
    pub fn set(&mut self, timer: Timer, deadline: Option<Instant>) {
        self.0[timer as usize] = deadline;
    }

    pub fn is_set(&self, timer: Timer) -> bool {
        self.0[timer as usize].is_some()
    }

    /// Returns whether it was running.
    pub fn stop(&mut self, timer: Timer) -> bool {
        self.0[timer as usize].take().is_some()
    }

    /// Stops the timer if it is due, and says whether it was.
    pub fn expire(&mut self, timer: Timer, now: Instant) -> bool {
        self.0[timer as usize].take_if(|deadline| *deadline <= now).is_some()
    }

    /// Whether this timer is due, and no other is.
    pub fn is_only_due(&self, timer: Timer, now: Instant) -> bool {
        let is_due = |deadline: &Option<Instant>| deadline.is_some_and(|it| it <= now);
        is_due(&self.0[timer as usize]) && self.0.iter().filter(|it| is_due(it)).count() == 1
    }

    pub fn earliest(&self) -> Option<Instant> {
        self.0.iter().flatten().min().copied()
    }
}
