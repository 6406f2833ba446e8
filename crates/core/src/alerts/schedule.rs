//! Which changes make an alert, and when.
//!
//! A thread that starts to wait, fails or finishes is *pending* for a moment, in which it may move
//! on or be found in front. Then it makes a sound and joins the notification, unless it belongs to
//! a burst that has made them already.

use std::time::{Duration, Instant};

use super::{AlertSettings, NEWS, Notification, Sound};
use crate::activity::{Activity, Attention, State, ThreadId};
use crate::group::PetGroup;

/// A state that is over sooner than this makes no alert.
const SETTLE: Duration = Duration::from_secs(1);
/// How long an alert waits to hear whether its thread is in front.
const LONGEST_CHECK: Duration = Duration::from_secs(3);
/// How long an alert waits for others that are pending, so that the most important one sounds.
const GATHER: Duration = Duration::from_secs(1);
/// News this soon after the last belongs to the same burst, until that has lasted [`LONGEST_BURST`].
const BURST_GAP: Duration = Duration::from_secs(2);
const LONGEST_BURST: Duration = Duration::from_secs(10);
/// A report that is older than this when it arrives makes no sound.
const OLD: Duration = Duration::from_secs(15);
const REMIND_AFTER: Duration = Duration::from_secs(5 * 60);

/// Something to do to get the user's attention, or to stop asking for it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Alert {
    Play(Sound),
    /// Show this as news, in place of any earlier notification.
    Notify(Notification),
    /// Change the notification's text if it still shows.
    Revise(Notification),
    Withdraw,
}

/// What the schedule needs to know besides the time.
pub struct AlertContext<'a> {
    pub pets: &'a PetGroup,
    pub settings: &'a AlertSettings,
    pub is_on_screen: bool,
    pub is_quiet: bool,
    /// The pet is not up yet, so whatever is listed was restored or handed over.
    pub is_starting: bool,
}

impl AlertContext<'_> {
    /// The activity, if it is still in that state and the user doesn't know of it.
    fn unnoticed(&self, news: &News) -> Option<&Activity> {
        self.listed(news).filter(|it| !self.pets.is_looked_at(it))
    }

    fn listed(&self, news: &News) -> Option<&Activity> {
        let activity = self.pets.activities().get(&news.id)?;
        (activity.serial == news.serial && !activity.is_seen()).then_some(activity)
    }

    fn may_notify(&self) -> bool {
        self.settings.notifications && !self.is_on_screen && !self.is_quiet
    }
}

/// One change of a thread's state, or the reminder of one.
struct News {
    id: ThreadId,
    serial: u64,
    arrived: Instant,
    may_sound: bool,
    /// Whether it is still unknown, at the last update, if its thread is in front.
    is_unchecked: bool,
}

/// A run of news with no pause in it.
struct Burst {
    first: Instant,
    last: Instant,
    has_sounded: bool,
    has_notified: bool,
}

/// Turns changes in the list of activities into [`Alert`]s.
pub struct AlertSchedule {
    started: Instant,
    updated: Instant,
    /// The newest activity that has been considered.
    last_serial: u64,
    pending: Vec<News>,
    burst: Option<Burst>,
    /// What the notification stands for.
    notified: Vec<News>,
    shown: Option<Notification>,
    due: Option<Instant>,
    wants_focus_check: bool,
}

impl AlertSchedule {
    pub fn new(now: Instant) -> Self {
        Self {
            started: now,
            updated: now,
            last_serial: 0,
            pending: Vec::new(),
            burst: None,
            notified: Vec::new(),
            shown: None,
            due: None,
            wants_focus_check: false,
        }
    }

    /// Call it after each event. Returns what to do now.
    pub fn update(&mut self, now: Instant, context: &AlertContext) -> Vec<Alert> {
        let next_reminder = self.add_reminders(now, context);
        self.add_news(now, context);
        self.updated = now;
        let (mut next_alert, mut sound, mut is_news) = (self.next_alert(), None, false);
        if next_alert.is_some_and(|due| due <= now) {
            (sound, is_news) = self.take_ready(now, context);
            next_alert = self.next_alert();
        }
        self.due = next_alert.into_iter().chain(next_reminder).min();
        sound.map(Alert::Play).into_iter().chain(self.sync_notification(is_news, context)).collect()
    }

    /// When to call [`Self::update`] if nothing happens before.
    pub fn poll_timeout(&self) -> Option<Instant> {
        self.due
    }

    pub fn announce_again(&mut self, now: Instant, activity: &Activity) {
        if self.pending.iter().all(|news| news.serial != activity.serial) {
            self.pending.push(News::of(activity, now, true));
        }
    }

    pub fn has_notification(&self) -> bool {
        self.shown.is_some()
    }

    /// Whether a reminder is coming, for which it must be checked again what is in front.
    pub fn take_focus_check(&mut self) -> bool {
        std::mem::take(&mut self.wants_focus_check)
    }

    /// The user has clicked the notification for this thread, which closes it. Any other threads
    /// that it stood for get a new one.
    pub fn note_click(&mut self, id: &ThreadId) {
        self.notified.retain(|news| news.id != *id);
        if !self.notified.is_empty() {
            self.shown = None;
        }
    }

    /// Makes the waits that have just become old pending again. Returns when the next one does.
    fn add_reminders(&mut self, now: Instant, context: &AlertContext) -> Option<Instant> {
        let mut next = None;
        for wait in context.pets.activities().in_state(State::Waiting) {
            let due = wait.since + (REMIND_AFTER - SETTLE);
            if due > now {
                next = Some(next.map_or(due, |next| due.min(next)));
            } else if due > self.updated && wait.serial <= self.last_serial {
                self.pending.push(News::of(wait, now, true));
                // A switch of tab or pane is not watched for while the pet is hidden.
                self.wants_focus_check |= !context.pets.shows_all_news();
            }
        }
        next
    }

    fn add_news(&mut self, now: Instant, context: &AlertContext) {
        let known = self.last_serial;
        for state in NEWS {
            let in_state = context.pets.activities().in_state(state);
            for activity in in_state.take_while(|it| it.serial > known) {
                self.last_serial = self.last_serial.max(activity.serial);
                let is_old = context.is_starting
                    || activity.news_at < self.started
                    || activity.news_at + OLD < now;
                if !is_old || context.may_notify() {
                    self.pending.push(News::of(activity, now, !is_old));
                }
            }
        }
        self.pending.retain_mut(|news| {
            let attention = context.listed(news).map(|activity| activity.attention);
            news.is_unchecked = attention == Some(Attention::Unchecked);
            attention.is_some()
        });
    }

    /// When the pending news is to be announced.
    fn next_alert(&self) -> Option<Instant> {
        let ready = || self.pending.iter().map(News::ready_at);
        Some(ready().max()?.min(ready().min()? + GATHER))
    }

    /// Announces the pending news that is ready. Returns the sound to play, and whether to notify
    /// afresh.
    fn take_ready(&mut self, now: Instant, context: &AlertContext) -> (Option<Sound>, bool) {
        let mut ready: Vec<_> =
            self.pending.extract_if(.., |news| news.ready_at() <= now).collect();
        ready.retain(|news| !context.is_quiet && context.unnoticed(news).is_some());
        let (Some(first), Some(last)) = (ready.first(), ready.last()) else { return (None, false) };
        let (first, last) = (first.arrived, last.arrived);
        self.burst.take_if(|it| first > it.last + BURST_GAP || first >= it.first + LONGEST_BURST);
        let new = Burst { first, last, has_sounded: false, has_notified: false };
        let burst = self.burst.get_or_insert(new);
        burst.last = burst.last.max(last);

        let is_called_for = |sound: &Sound| {
            let mut audible = ready.iter().filter(|news| news.may_sound);
            context.settings.sounds.contains(sound)
                && audible.any(|it| context.listed(it).is_some_and(|it| it.state == sound.state()))
        };
        let sound = Sound::ALL.into_iter().find(is_called_for).filter(|_| !burst.has_sounded);
        burst.has_sounded |= sound.is_some();

        let is_news = context.may_notify() && !std::mem::replace(&mut burst.has_notified, true);
        self.notified.retain(|old| ready.iter().all(|new| new.serial != old.serial));
        self.notified.extend(ready);
        (sound, is_news)
    }

    /// Brings the notification in line with the threads that it stands for.
    fn sync_notification(&mut self, is_news: bool, context: &AlertContext) -> Option<Alert> {
        self.notified.retain(|news| context.may_notify() && context.unnoticed(news).is_some());
        let activities: Vec<_> = self.notified.iter().filter_map(|it| context.listed(it)).collect();
        let has_text = context.settings.notification_text && !context.pets.preferences().privacy;
        let wanted = Notification::of(&activities, has_text);
        match (std::mem::replace(&mut self.shown, wanted.clone()), wanted) {
            (Some(_), None) => Some(Alert::Withdraw),
            (old, Some(new)) if is_news || old.is_none() => Some(Alert::Notify(new)),
            (Some(old), Some(new)) if old != new => Some(Alert::Revise(new)),
            _ => None,
        }
    }
}

impl News {
    fn of(activity: &Activity, arrived: Instant, may_sound: bool) -> Self {
        Self {
            id: activity.id.clone(),
            serial: activity.serial,
            arrived,
            may_sound,
            is_unchecked: true,
        }
    }

    fn ready_at(&self) -> Instant {
        self.arrived + if self.is_unchecked { LONGEST_CHECK } else { SETTLE }
    }
}
