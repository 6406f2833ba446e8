//! When to ask whether the user is looking at a thread that waits or has finished.
//!
//! A change of focus is announced, but a switch of tab or pane is not. So while the focused window
//! holds such a thread among several terminals, that thread is checked again each second.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use crate::activity::window::{Sighting, SoughtThread};
use crate::activity::{Attention, FocusObservation, State, ThreadId};
use crate::group::PetGroup;

const RECHECK_AFTER: Duration = Duration::from_secs(1);
/// How long the focus may take to return after a card has had the keyboard.
const FOCUS_RETURNS_IN: Duration = Duration::from_millis(500);

/// Schedules checks of the focus, one at a time.
#[derive(Default)]
pub struct FocusChecks {
    /// The newest activity that has been considered.
    last_serial: u64,
    has_focus_changed: bool,
    /// The threads of the check that is under way, by serial, and what it would mean to find each in
    /// front. That means nothing for a thread that was in front at the last check.
    asked: HashMap<u64, (ThreadId, Option<FocusObservation>)>,
    /// The threads that a switch inside the focused window could show or hide.
    watched: Vec<(ThreadId, Sighting)>,
    recheck_at: Option<Instant>,
    /// A card has the keyboard, so the focus says nothing about where the user is looking.
    is_borrowed: bool,
    /// When checks resume after that.
    resume_at: Option<Instant>,
}

impl FocusChecks {
    pub fn note_change(&mut self) {
        self.has_focus_changed = true;
    }

    /// The user is back, and finds each thread as if it had only just finished.
    pub fn note_return(&mut self) {
        (self.last_serial, self.has_focus_changed) = (0, true);
    }

    /// Takes the answer to a check, and tells `pets` what the user has seen.
    pub fn note_answer(&mut self, now: Instant, sightings: Vec<Sighting>, pets: &mut PetGroup) {
        let mut asked = std::mem::take(&mut self.asked);
        let in_front: HashSet<_> =
            sightings.iter().filter(|it| it.is_in_front).map(|it| it.serial).collect();
        let attention = |serial| match in_front.contains(serial) {
            true => Attention::InFront,
            false => Attention::Elsewhere,
        };
        pets.set_attention(
            now,
            asked.iter().map(|(serial, (id, _))| (id, *serial, attention(serial))),
        );
        for sighting in sightings {
            let Some((id, meaning)) = asked.remove(&sighting.serial) else { continue };
            if let Some(how) = meaning.filter(|_| sighting.is_in_front) {
                pets.change_holder(now, &id, |pet| pet.handle_focus(now, sighting.serial, how));
            }
            if sighting.can_switch {
                self.watched.push((id, sighting));
                self.recheck_at.get_or_insert(now + RECHECK_AFTER);
            }
        }
    }

    /// What to check now: whatever has just begun to wait or finished, all of those if the focus has moved, and
    /// otherwise the watched threads once they are due. `is_shown` is whether a card or a notification
    /// could go as a result.
    pub fn next(
        &mut self,
        now: Instant,
        pets: &PetGroup,
        is_shown: bool,
    ) -> Option<Vec<SoughtThread>> {
        if std::mem::replace(&mut self.is_borrowed, pets.wants_keys()) && !self.is_borrowed {
            self.resume_at = Some(now + FOCUS_RETURNS_IN);
        }
        self.resume_at.take_if(|due| *due <= now);
        if !self.asked.is_empty() || self.is_borrowed || self.resume_at.is_some() {
            return None;
        }
        let (activities, last_serial) = (pets.activities(), self.last_serial);
        let has_focus_changed = std::mem::take(&mut self.has_focus_changed);
        let mut wanted = Vec::new();
        for state in [State::Waiting, State::Failed, State::Review] {
            for activity in activities.in_state(state) {
                let how = match activity.serial > last_serial {
                    true => FocusObservation::AlreadyFocused,
                    false if has_focus_changed => FocusObservation::GainedFocus,
                    false => break,
                };
                self.last_serial = self.last_serial.max(activity.serial);
                wanted.push((activity, Some(how)));
            }
        }
        let can_switch = is_shown && !pets.is_away();
        let is_due = can_switch && self.recheck_at.is_some_and(|due| due <= now);
        if has_focus_changed || is_due {
            self.recheck_at = None;
            let watched = self.watched.drain(..).filter(|_| !has_focus_changed);
            wanted.extend(watched.filter_map(|(id, last)| {
                let activity = activities.get(&id).filter(|it| it.serial == last.serial)?;
                Some((activity, (!last.is_in_front).then_some(FocusObservation::GainedFocus)))
            }));
        }

        wanted.retain(|(activity, _)| activity.can_be_looked_at() && !activity.is_seen());
        self.asked = wanted.iter().map(|(it, how)| (it.serial, (it.id.clone(), *how))).collect();
        (!wanted.is_empty()).then(|| wanted.iter().map(|(it, _)| pets.sought(it)).collect())
    }

    /// When [`Self::next`] will have something without any other event, if anything is shown.
    pub fn poll_timeout(&self, pets: &PetGroup) -> Option<Instant> {
        let can_recheck = self.asked.is_empty() && !self.is_borrowed && !pets.is_away();
        self.resume_at.or(self.recheck_at.filter(|_| can_recheck))
    }
}
