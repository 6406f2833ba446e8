//! Which changes of state the `on_event` program is told of, and when.
//!
//! They are found by comparing the list of activities with how it last was, so it doesn't matter
//! what caused one.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use super::status::activity_status;
use super::{Core, Effect};
use crate::activity::{Activity, Attention, State, ThreadId};
use crate::group::PetGroup;
use crate::protocol::{ActivityStatus, StateChange};

/// A state that had lasted this long when it was found is not news.
const OLD_AFTER: Duration = Duration::from_secs(60);
/// How long a change waits to hear whether its thread is looked at.
const FOCUS_WAIT: Duration = Duration::from_secs(2);

/// Finds the changes of state, and holds each until its thread's focus has been checked.
pub struct StateChanges {
    /// Whatever happened before this has been told by an earlier pet, or was not asked for.
    began: Instant,
    /// Each activity as it was when it last changed state.
    known: HashMap<ThreadId, Activity>,
    /// The list's length and highest serial. Every change of state changes one of them.
    mark: (usize, Option<u64>),
    held: VecDeque<HeldChange>,
}

/// A change that has not been announced yet.
struct HeldChange {
    /// Its state is idle if it has left the list.
    activity: Activity,
    previous: State,
    found_at: Instant,
}

impl StateChanges {
    fn new(began: Instant) -> Self {
        Self { began, known: HashMap::new(), mark: (0, None), held: VecDeque::new() }
    }

    pub fn announce_again(&mut self, now: Instant, activity: &Activity) {
        let (activity, previous) = (activity.clone(), activity.state);
        self.held.push_back(HeldChange { activity, previous, found_at: now });
    }

    fn find(&mut self, now: Instant, pets: &PetGroup) {
        let list = pets.activities();
        let states = State::ALL.into_iter().chain([State::Unreachable]);
        let newest = states.filter_map(|state| list.in_state(state).next());
        let mark = (list.ranked().len(), newest.map(|it| it.serial).max());
        let before = std::mem::replace(&mut self.mark, mark);
        if before == mark {
            return;
        }
        let mut found = Vec::new();
        for (_, mut ended) in self.known.extract_if(|id, _| list.get(id).is_none()) {
            found.push((std::mem::replace(&mut ended.state, State::Idle), ended));
        }
        for activity in list.ranked().iter().filter(|it| Some(it.serial) > before.1) {
            let old = self.known.insert(activity.id.clone(), activity.clone());
            let previous = old.as_ref().map_or(State::Idle, |old| old.state);
            // Last words that arrive late report their review again, with the same start.
            let is_repeat =
                previous == activity.state && old.is_some_and(|old| old.since == activity.since);
            let is_old = activity.news_at < self.began || now >= activity.news_at + OLD_AFTER;
            if !is_repeat && (!is_old || previous == State::Unreachable) {
                found.push((previous, activity.clone()));
            }
        }
        found.sort_by_key(|(_, activity)| activity.serial);
        let hold = |(previous, activity)| HeldChange { activity, previous, found_at: now };
        self.held.extend(found.into_iter().map(hold));
    }

    /// The oldest change, unless it still waits for a check of the focus.
    fn next(&mut self, now: Instant, pets: &PetGroup) -> Option<StateChange> {
        let HeldChange { activity, found_at, .. } = self.held.front_mut()?;
        let is_same = |it: &&Activity| (it.state, it.since) == (activity.state, activity.since);
        let listed = pets.activities().get(&activity.id).filter(is_same);
        let can_check = activity.state > State::Working && activity.can_be_looked_at();
        if let Some(listed) = listed {
            if can_check && listed.attention == Attention::Unchecked && now < *found_at + FOCUS_WAIT
            {
                return None;
            }
            activity.clone_from(listed);
        }
        let HeldChange { activity, previous, found_at } = self.held.pop_front()?;
        let is_checked = can_check && activity.attention != Attention::Unchecked;
        let looked_at = is_checked.then(|| pets.is_looked_at(&activity));
        let mut activity = activity_status(activity, pets.preferences().privacy);
        if activity.state == State::Idle {
            activity = ActivityStatus { message: None, details: None, ..activity };
        }
        let time = pets.clock().unix_seconds(found_at);
        Some(StateChange { activity, previous, time, away: pets.is_away(), looked_at })
    }
}

impl Core {
    pub(super) fn announce_state_changes(&mut self, now: Instant) {
        if self.settings.on_event.is_empty() || self.pet.is_none() {
            self.state_changes = None;
            return;
        }
        let changes = self.state_changes.get_or_insert_with(|| StateChanges::new(now));
        changes.find(now, &self.pets);
        while let Some(change) = changes.next(now, &self.pets) {
            self.effects.push_back(Effect::RunOnEvent(Box::new(change)));
        }
    }

    /// When a change may be due without any other event, even while the pet is hidden.
    pub(super) fn state_changes_timeout(&self) -> Option<Instant> {
        self.state_changes.as_ref()?.held.front().map(|it| it.found_at + FOCUS_WAIT)
    }
}
