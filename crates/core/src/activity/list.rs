//! The list of activities, and which of them the pet acts out.
//!
//! Activities rank waiting, failed, review, working, and the newest wins a tie. After half a minute
//! review and failed yield the pet's row to anything working, but stay listed until they are seen.
//! While the user is away, no result yields, expires or is seen.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::{Duration, Instant};

use super::{Activity, Attention, Details, Host, LONGEST_TEXT, Report, State, ThreadId, sanitize};
use crate::model::diagnostic::Diagnostic;
use crate::model::location::SessionLocation;
use crate::model::text::one_line;

pub const MAX_ACTIVITIES: usize = 2048;
const YIELD_AFTER: Duration = Duration::from_secs(30);
/// How long the user must touch nothing to count as away.
pub const AWAY_AFTER: Duration = Duration::from_secs(60);

/// How a finished thread's window was found to have the focus.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FocusObservation {
    /// It had it when the work finished.
    AlreadyFocused,
    GainedFocus,
}

/// Sorts the most important activity first. No two have the same.
type Rank = Reverse<(State, u64)>;

impl Activity {
    fn rank(&self) -> Rank {
        Reverse((self.state, self.serial))
    }
}

/// Every activity, in order of importance. A report costs the same however many are working.
#[derive(Debug, Clone, Default)]
pub struct ActivityList {
    /// Most important first.
    activities: Vec<Activity>,
    ranks: HashMap<ThreadId, Rank>,
    last_serial: u64,
    /// How many of each state the limit has pushed out since the list was last empty.
    dropped: BTreeMap<State, usize>,
    /// The threads that have come, changed or gone since [`Self::take_changed`].
    changed: HashSet<ThreadId>,
    /// When the user left, while they are away.
    away_since: Option<Instant>,
}

impl ActivityList {
    /// Takes a report from this computer.
    pub fn report(&mut self, now: Instant, report: Report) {
        self.report_from(now, Host::Local, report);
    }

    pub fn report_from(&mut self, now: Instant, host: Host, report: Report) {
        let id = ThreadId { host, key: report.id };
        let old = self.remove(&id);
        if report.state == State::Idle {
            return;
        }
        // A repeated "working" or "waiting" keeps its start time. A repeated finish is a new one,
        // and so is a wait for something else.
        let asks_anew = |old: &Activity| match (&old.details.subject, &report.details.subject) {
            (Some(asked), Some(asks)) if old.state == State::Waiting => {
                let folder = report.details.folder.as_ref().or(old.details.folder.as_ref());
                *asked != asks.clone().bounded(folder.map(String::as_str))
            }
            _ => false,
        };
        let continued = (old.as_ref())
            .filter(|old| old.state == report.state && !old.state.is_finished() && !asks_anew(old));
        let attention = continued.map_or(Attention::Unchecked, |old| old.attention);
        let (since, serial) = continued.map(|old| (old.since, old.serial)).unwrap_or_else(|| {
            self.last_serial += 1;
            (before(now, report.age), self.last_serial)
        });
        let news_at = continued.map_or(since, |old| old.news_at);
        let worked = match &old {
            Some(old) if old.state == State::Working => old.worked + (since - old.since),
            Some(old) if !old.state.is_finished() => old.worked,
            _ => Duration::ZERO,
        };
        let (old_title, old_project, old_location, old_details) =
            old.map(|old| (old.title, old.project, old.location, old.details)).unwrap_or_default();
        let mut activity = Activity {
            id,
            agent: one_line(&report.agent, LONGEST_TEXT),
            state: report.state,
            title: report.title.as_deref().and_then(sanitize).or(old_title),
            project: report.project.as_deref().and_then(sanitize).or(old_project),
            message: None,
            details: old_details,
            location: if report.location == SessionLocation::Unknown {
                old_location
            } else {
                report.location
            },
            attention,
            counted_from: now,
            leaves_at: None,
            since,
            news_at,
            worked,
            serial,
        };
        activity.describe(report.message.as_deref(), *report.details);
        if !activity.can_be_looked_at() {
            activity.attention = Attention::Elsewhere;
        }
        self.insert(activity);
    }

    /// Takes an activity from another list, in place of any for the same thread.
    pub(crate) fn put(&mut self, activity: Activity) {
        self.remove(&activity.id);
        self.insert(activity);
    }

    pub(crate) fn last_serial(&self) -> u64 {
        self.last_serial
    }

    /// Gives new activities serials above this one, so that several lists can be merged.
    pub(crate) fn count_from(&mut self, serial: u64) {
        self.last_serial = serial;
    }

    fn insert(&mut self, activity: Activity) {
        let position = self.activities.partition_point(|other| other.rank() < activity.rank());
        self.changed.insert(activity.id.clone());
        self.ranks.insert(activity.id.clone(), activity.rank());
        self.activities.insert(position, activity);
        if let Some(least) = self.activities.get(MAX_ACTIVITIES) {
            *self.dropped.entry(least.state).or_default() += 1;
            self.remove(&least.id.clone());
        }
    }

    pub(crate) fn remove(&mut self, id: &ThreadId) -> Option<Activity> {
        let activity = self.activities.remove(self.position(id)?);
        self.ranks.remove(id);
        self.changed.insert(id.clone());
        if self.activities.is_empty() {
            self.dropped.clear();
        }
        Some(activity)
    }

    fn remove_clearable(&mut self, is_over: impl Fn(&Self, &Activity) -> bool) {
        let over = self.clearable().filter(|activity| is_over(self, activity));
        for id in over.map(|activity| activity.id.clone()).collect::<Vec<_>>() {
            self.remove(&id);
        }
    }

    fn position(&self, id: &ThreadId) -> Option<usize> {
        self.activities.binary_search_by_key(self.ranks.get(id)?, Activity::rank).ok()
    }

    /// The activities in review or failed, the most important first.
    fn finished(&self) -> impl Iterator<Item = &Activity> {
        self.in_state(State::Failed).chain(self.in_state(State::Review))
    }

    /// The activities that can be dismissed, and that expire.
    fn clearable(&self) -> impl Iterator<Item = &Activity> {
        self.finished().chain(self.in_state(State::Unreachable))
    }

    /// The threads that have come, changed or gone since the last call.
    pub fn take_changed(&mut self) -> HashSet<ThreadId> {
        std::mem::take(&mut self.changed)
    }

    /// Stops the results' time while the user is away. At the return, a result that had folded
    /// before they left goes on from there, and any other starts afresh.
    pub fn set_away(&mut self, now: Instant, is_away: bool) {
        if is_away {
            // Leaving is noticed only after a while.
            self.away_since.get_or_insert(before(now, AWAY_AFTER));
        } else if let Some(left) = self.away_since.take() {
            for activity in &mut self.activities {
                let shown = left.saturating_duration_since(activity.counted_from);
                activity.counted_from = if shown < YIELD_AFTER { now } else { before(now, shown) };
            }
        }
    }

    /// What the limit has pushed out, as a line for `status`.
    pub fn overflow(&self) -> Option<Diagnostic> {
        let counts =
            self.dropped.iter().map(|(state, count)| format!("{count} {}", state.words().word));
        let counts = counts.reduce(|all, one| format!("{all}, {one}"))?;
        let detail = format!("at most {MAX_ACTIVITIES} are kept, so these were dropped: {counts}");
        Some(Diagnostic::missing("activities", detail))
    }

    pub fn retitle(&mut self, id: &ThreadId, title: &str) {
        if let Some(position) = self.position(id) {
            let activity = &mut self.activities[position];
            activity.title = sanitize(title).or(activity.title.take());
            self.changed.insert(id.clone());
        }
    }

    pub fn describe(&mut self, id: &ThreadId, message: Option<&str>, details: Details) {
        if let Some(position) = self.position(id) {
            self.activities[position].describe(message, details);
            self.changed.insert(id.clone());
        }
    }

    /// Makes an activity's state count as news from now.
    pub fn renew(&mut self, now: Instant, id: &ThreadId) {
        if let Some(position) = self.position(id) {
            self.activities[position].news_at = now;
        }
    }

    /// Notes the answer to a check, unless the thread's state has changed since it was made.
    pub fn set_attention(&mut self, id: &ThreadId, serial: u64, attention: Attention) {
        if let Some(position) = self.position(id).filter(|&it| self.activities[it].serial == serial)
        {
            self.activities[position].attention = attention;
        }
    }

    /// Clears finished work whose window has the focus. If the window had it already, a review plays
    /// once first, and a failure stays until the window gains the focus again.
    pub fn observe_focus(
        &mut self,
        now: Instant,
        serial: u64,
        how: FocusObservation,
        one_review: Duration,
    ) {
        let Some(activity) = self.activities.iter_mut().find(|activity| activity.serial == serial)
        else {
            return;
        };
        match (how, activity.state) {
            _ if self.away_since.is_some() => return,
            (FocusObservation::GainedFocus, State::Review | State::Failed) => {
                activity.leaves_at = Some(now)
            }
            (FocusObservation::AlreadyFocused, State::Review) => {
                activity.leaves_at = Some(activity.counted_from + one_review)
            }
            _ => return,
        }
        self.changed.insert(activity.id.clone());
    }

    /// Drops what has been seen, or has gone unseen for too long. Returns when to call again.
    pub fn expire(&mut self, now: Instant, clear_after: Duration) -> Option<Instant> {
        let end = |list: &Self, result: &Activity| {
            let expiry = list.away_since.is_none().then(|| result.counted_from + clear_after);
            result.leaves_at.or(expiry)
        };
        self.remove_clearable(|list, result| end(list, result).is_some_and(|end| end <= now));
        self.clearable().filter_map(|result| end(self, result)).min()
    }

    pub fn get(&self, id: &ThreadId) -> Option<&Activity> {
        self.activities.get(self.position(id)?)
    }

    /// Marks one finished activity as seen.
    pub fn dismiss(&mut self, id: &str) -> Result<(), String> {
        match self.activities.iter().position(|activity| activity.id.to_string() == id) {
            None => Err(format!("there is no activity {id:?}; `deskimp status` lists them")),
            Some(position) if self.activities[position].state.can_be_dismissed() => {
                self.remove(&self.activities[position].id.clone());
                Ok(())
            }
            Some(position) => {
                let state = self.activities[position].state.words().word;
                Err(format!(
                    "{id:?} is still {state}; only what is done or failed can be dismissed"
                ))
            }
        }
    }

    pub fn dismiss_all(&mut self) {
        self.remove_clearable(|_, _| true);
    }

    pub fn ranked(&self) -> &[Activity] {
        &self.activities
    }

    /// The activities in one state, the newest first.
    pub fn in_state(&self, state: State) -> impl ExactSizeIterator<Item = &Activity> + Clone {
        let start = self.activities.partition_point(|activity| activity.state > state);
        let end = self.activities.partition_point(|activity| activity.state >= state);
        self.activities[start..end].iter()
    }

    /// The activity that the pet acts out.
    pub fn leading(&self, now: Instant) -> Option<&Activity> {
        let mut known = self.activities.iter().take_while(|it| it.state != State::Unreachable);
        known.find(|activity| !self.has_yielded(activity, now))
    }

    pub fn has_yielded(&self, activity: &Activity, now: Instant) -> bool {
        activity.state.is_finished()
            && self.away_since.unwrap_or(now) >= activity.counted_from + YIELD_AFTER
            && self.anything_working()
    }

    /// When something will next yield.
    pub fn next_change(&self, now: Instant) -> Option<Instant> {
        let all = self.finished().map(|activity| activity.counted_from + YIELD_AFTER);
        let next = all.filter(|&due| now < due).min();
        next.filter(|_| self.anything_working() && self.away_since.is_none())
    }

    fn anything_working(&self) -> bool {
        self.in_state(State::Working).len() > 0
    }
}

/// The instant `age` before `now`. Where instants start at boot, it may be only part of that.
fn before(now: Instant, age: Duration) -> Instant {
    let mut halves = std::iter::successors(Some(age), |age| Some(*age / 2));
    halves.find_map(|age| now.checked_sub(age)).unwrap_or(now)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(id: &str, state: State) -> Report {
        Report { id: id.into(), state, ..Report::default() }
    }

    fn ids(activities: &ActivityList) -> Vec<&str> {
        activities.ranked().iter().map(|activity| activity.id.key.as_str()).collect()
    }

    #[test]
    fn states_rank_and_the_newest_wins_a_tie() {
        let (mut activities, now) = (ActivityList::default(), Instant::now());
        activities.report(now, report("asks", State::Waiting));
        activities.report(now, report("old", State::Working));
        activities.report(now, report("broke", State::Failed));
        activities.report(now, report("done", State::Review));
        activities.report(now, report("new", State::Working));
        activities.report(now, report("old", State::Working));
        assert_eq!(ids(&activities), ["asks", "broke", "done", "new", "old"]);

        activities.report(now, report("asks", State::Idle));
        assert_eq!(ids(&activities), ["broke", "done", "new", "old"]);
    }

    #[test]
    fn finished_work_yields_only_to_work_and_stays_listed() {
        let (mut activities, start) = (ActivityList::default(), Instant::now());
        let later = start + YIELD_AFTER;
        activities.report(start, report("broke", State::Failed));
        assert_eq!(activities.next_change(start), None);
        assert_eq!(activities.leading(later).unwrap().id.key, "broke");

        activities.report(start, report("busy", State::Working));
        assert_eq!(activities.leading(start).unwrap().id.key, "broke");
        assert_eq!(activities.next_change(start), Some(later));
        assert_eq!(activities.leading(later).unwrap().id.key, "busy");
        assert_eq!(ids(&activities), ["broke", "busy"]);
    }

    #[test]
    fn only_finished_work_can_be_dismissed() {
        let (mut activities, now) = (ActivityList::default(), Instant::now());
        activities.report(now, report("asks", State::Waiting));
        activities.report(now, report("done", State::Review));
        assert!(activities.dismiss("asks").unwrap_err().contains("still waiting"));
        assert!(activities.dismiss("nobody").unwrap_err().contains("no activity"));
        activities.dismiss_all();
        assert_eq!(ids(&activities), ["asks"]);
    }

    #[test]
    fn a_title_outlives_a_change_of_state_and_a_message_does_not() {
        let (mut activities, now) = (ActivityList::default(), Instant::now());
        let first = Report {
            title: Some("Build".into()),
            message: Some("Sign?".into()),
            ..report("a", State::Waiting)
        };
        activities.report(now, first);
        activities.report(now, report("a", State::Working));
        assert_eq!(
            (activities.ranked()[0].title.as_deref(), &activities.ranked()[0].message),
            (Some("Build"), &None)
        );
    }

    #[test]
    fn a_flood_pushes_out_the_least_important() {
        let (mut activities, now) = (ActivityList::default(), Instant::now());
        activities.report(now, report("asks", State::Waiting));
        (0..3000).for_each(|n| activities.report(now, report(&n.to_string(), State::Working)));
        activities.report(now, report("asks too", State::Waiting));
        assert_eq!(activities.ranked().len(), MAX_ACTIVITIES);
        assert_eq!(ids(&activities)[..3], ["asks too", "asks", "2999"]);
        assert!(activities.get(&ThreadId::local("0")).is_none());
        assert!(activities.overflow().unwrap().detail.ends_with("dropped: 954 working"));

        for activity in activities.ranked().to_vec() {
            activities.report(now, report(&activity.id.key, State::Idle));
        }
        assert_eq!((activities.overflow(), activities.ranks.len()), (None, 0));
    }
}
