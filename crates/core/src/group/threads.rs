//! The threads of all the pets as one list, and news of each for the pet that holds it.

use std::collections::HashSet;
use std::time::Instant;

use super::{PetGroup, WAITING_ROOM};
use crate::activity::dialog::Steering;
use crate::activity::window::SoughtThread;
use crate::activity::{Activity, ActivityList, Attention, Host, Report, State, ThreadId};
use crate::behavior::Behavior;
use crate::model::scene::PetId;

impl PetGroup {
    /// Every pet's activities.
    pub fn activities(&self) -> &ActivityList {
        self.merged.as_ref().unwrap_or(self.main.activities())
    }

    /// The most important state that a pet acts out.
    pub fn leading_state(&self, now: Instant) -> State {
        let leading = self.holders().filter_map(|(_, pet)| pet.activities().leading(now));
        leading.map(|activity| activity.state).max().unwrap_or_default()
    }

    /// As [`Self::change`], for the pet that holds this thread. The main pet takes news of threads
    /// that are not listed.
    pub fn change_holder<T>(
        &mut self,
        now: Instant,
        id: &ThreadId,
        change: impl FnOnce(&mut Behavior) -> T,
    ) -> T {
        let holder = self.holder_of(id).map_or(PetId::MAIN, |(holder, _)| holder);
        self.change(now, holder, change).expect("a thread's holder is in the group")
    }

    pub fn report(&mut self, now: Instant, host: Host, report: Report) {
        self.change(now, self.recipient(&host, &report), |pet| pet.report(now, host, report));
    }

    /// As [`Self::report`], for a report that comes from an adapter.
    pub fn report_from_adapter(&mut self, now: Instant, host: Host, report: Report) {
        let recipient = self.recipient(&host, &report);
        self.change(now, recipient, |pet| pet.report_from_adapter(now, host, report));
    }

    /// Makes a remote thread's state news, though it began long ago.
    pub fn note_missed(&mut self, now: Instant, id: &ThreadId) {
        self.merged.iter_mut().for_each(|merged| merged.renew(now, id));
        self.change_holder(now, id, |pet| pet.note_missed(now, id));
    }

    /// Takes whether each thread, as it was at this serial, is in front.
    pub fn set_attention<'a>(
        &mut self,
        now: Instant,
        found: impl Iterator<Item = (&'a ThreadId, u64, Attention)> + Clone,
    ) {
        if let Some(merged) = &mut self.merged {
            found.clone().for_each(|(id, serial, to)| merged.set_attention(id, serial, to));
        }
        self.change_all(now, |pet| pet.set_attention(now, found.clone()));
    }

    /// Marks one finished activity as seen, or with `None` all of them. `id` is as `status` gives it.
    pub fn dismiss(&mut self, now: Instant, id: Option<&str>) -> Result<(), String> {
        let Some(id) = id else {
            self.change_all(now, |pet| drop(pet.dismiss(now, None)));
            return Ok(());
        };
        let listed = self.activities().ranked().iter().find(|it| it.id.to_string() == id);
        let thread = listed.map_or_else(|| ThreadId::local(id), |it| it.id.clone());
        self.change_holder(now, &thread, |pet| pet.dismiss(now, Some(id)))
    }

    /// Any pet may come to hold a thread of this computer, and only the main one a remote's.
    pub fn set_steering(&mut self, now: Instant, id: ThreadId, steering: Steering) {
        match id.host {
            Host::Local => self.change_all(now, |pet| pet.set_steering(now, id.clone(), steering)),
            Host::Remote(_) => self.change_main(now, |pet| pet.set_steering(now, id, steering)),
        }
    }

    pub fn has_dialog(&self, id: &ThreadId) -> bool {
        self.holders().any(|(_, pet)| pet.has_dialog(id))
    }

    /// The threads that have come, changed or gone since the last call.
    pub fn take_changed(&mut self) -> HashSet<ThreadId> {
        std::mem::take(&mut self.changed)
    }

    /// When an activity next expires or yields.
    pub fn activities_change_at(&self) -> Option<Instant> {
        self.holders().filter_map(|(_, pet)| pet.activities_change_at()).min()
    }

    /// What is needed to find an activity's terminal.
    pub fn sought(&self, activity: &Activity) -> SoughtThread {
        self.main.sought(activity)
    }

    /// Whether the user is at the machine, with this thread's terminal in front.
    pub fn is_looked_at(&self, activity: &Activity) -> bool {
        self.main.is_looked_at(activity)
    }

    pub(super) fn holder_of(&self, id: &ThreadId) -> Option<(PetId, &Activity)> {
        self.holders().find_map(|(holder, pet)| Some((holder, pet.activities().get(id)?)))
    }

    fn recipient(&self, host: &Host, report: &Report) -> PetId {
        if self.merged.is_none() || *host != Host::Local {
            return PetId::MAIN;
        }
        self.holder_of(&ThreadId::local(&report.id)).map_or(WAITING_ROOM, |(holder, _)| holder)
    }

    /// Brings the merged list up to date. Returns the threads that it has taken anew.
    pub(super) fn gather_changes(&mut self, now: Instant) -> Vec<ThreadId> {
        let changed: HashSet<_> = self.holders_mut().flat_map(Behavior::take_changed).collect();
        self.changed.extend(changed.iter().cloned());
        let Some(mut merged) = self.merged.take() else { return Vec::new() };
        // Removals come first, so that they leave room for the rest.
        for id in changed.iter().filter(|id| self.holder_of(id).is_none()) {
            merged.remove(id);
        }
        for id in &changed {
            if let Some(activity) = self.holder_of(id).map(|(_, activity)| activity.clone()) {
                self.main.note_name_of(&activity);
                merged.put(activity);
            }
        }
        // The limit on activities is for all the pets together.
        for id in merged.take_changed().into_iter().filter(|id| merged.get(id).is_none()) {
            for pet in self.holders_mut() {
                if pet.take_thread(&id).is_some() {
                    pet.catch_up(now);
                }
            }
        }
        self.merged = Some(merged);
        changed.into_iter().collect()
    }
}
