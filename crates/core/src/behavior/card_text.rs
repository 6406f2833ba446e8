//! Writes each activity's card, and keeps a working card from flickering.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use super::dialogs::{Dialogs, OpenDialog};
use crate::activity::card::{
    BodyWriter, Button, ButtonAction, CARD_WIDTH, CardContent, CardRow, Tone, Typeface, Wrapper,
};
use crate::activity::{Activity, ActivityList, Host, State, Subject, ThreadId};
use crate::model::wall_clock::WallClock;

/// A working card shows each call for at least this long.
const CALL_STAYS: Duration = Duration::from_secs(1);
/// The narrowest room for a text on a closed card, in logical pixels.
const SURELY_FITS: i32 = 200;

/// What the cards are made from.
#[derive(Clone, Copy)]
pub struct CardSource<'a> {
    pub now: Instant,
    pub clock: WallClock,
    pub activities: &'a ActivityList,
    /// `None` while answering is turned off.
    pub dialogs: Option<&'a Dialogs>,
    pub lost_hosts: &'a HashSet<Host>,
    pub is_private: bool,
    pub is_away: bool,
}

/// The call that a working card shows.
struct ShownCall {
    serial: u64,
    subject: Subject,
    /// It is kept once it is over, so that the card keeps its height between calls.
    is_over: bool,
    stays_until: Instant,
}

/// Turns activities into the contents of cards.
#[derive(Default)]
pub struct CardWriter {
    pub wrapper: Wrapper,
    calls: HashMap<ThreadId, ShownCall>,
    /// When something that has been written would next read differently.
    next_change: Option<Instant>,
}

impl CardWriter {
    /// Ends a round of writing. Returns when to write again, and forgets the cards that are not shown.
    pub fn finish(&mut self, is_shown: impl Fn(&ThreadId) -> bool) -> Option<Instant> {
        self.calls.retain(|id, _| is_shown(id));
        self.next_change.take()
    }

    /// An activity's card, which is open if `open_width` is given. A `notice` of ours comes first.
    pub fn write(
        &mut self,
        source: CardSource,
        activity: &Activity,
        open_width: Option<i32>,
        notice: Option<String>,
        with_seconds: bool,
    ) -> CardContent {
        let CardSource { now, is_private, .. } = source;
        let has_sibling = has_sibling(source.activities, activity);
        let mut card = CardContent::header(activity, is_private, has_sibling, open_width.is_some());
        card.elapsed = elapsed(now.saturating_duration_since(activity.since), with_seconds);
        self.note_change(next_tick(now, activity.since, with_seconds));
        let host = &activity.id.host;
        let is_lost = activity.state == State::Unreachable || source.lost_hosts.contains(host);
        let notice = notice.or_else(|| is_lost.then(|| host.cannot_be_reached()));
        card.rows.extend(notice.map(|notice| CardRow::text(notice, Tone::Notice)));
        if let Some(open) = source.dialogs.and_then(|dialogs| dialogs.get(&activity.id)) {
            let folder = source.dialogs.and_then(|dialogs| dialogs.folder(&activity.id));
            self.write_dialog(
                &mut card,
                folder,
                open,
                open_width.unwrap_or(CARD_WIDTH),
                is_private,
            );
            return card;
        }
        let steering = source.dialogs.map(|it| it.steering(&activity.id)).unwrap_or_default();
        let offers = [
            (ButtonAction::Reply, steering.can_reply && activity.state != State::Waiting),
            (ButtonAction::Stop, steering.can_stop && activity.state == State::Working),
        ];
        let actions =
            offers.into_iter().filter_map(|(action, is_offered)| is_offered.then_some(action));
        card.buttons.extend(Button::in_header(actions));
        if is_private || activity.state == State::Unreachable {
            return card;
        }
        self.follow_call(now, activity);
        let call = self.calls.get(&activity.id);
        let doing =
            call.map(|it| (&it.subject, if it.is_over { Tone::Faint } else { Tone::Plain }));
        let writer = BodyWriter::new(&mut self.wrapper, open_width.unwrap_or(CARD_WIDTH));
        let body = match open_width {
            Some(_) => writer.open(activity, doing, source.clock.unix_seconds(now)),
            None => writer.closed(activity, doing),
        };
        card.rows.extend(body.rows);
        CardContent { footer: body.footer, ..card }
    }

    /// Whether a closed card may end its title or a row with an ellipsis.
    pub fn is_cut(&mut self, card: &CardContent) -> bool {
        let mut texts = card.rows.iter().map(CardRow::words).chain([card.title.clone()]);
        texts.any(|text| !self.wrapper.fits(&text, Typeface::Bold, SURELY_FITS))
    }

    /// Allow goes on a card only beside every character of the request.
    fn write_dialog(
        &mut self,
        card: &mut CardContent,
        folder: Option<&str>,
        open: &OpenDialog,
        width: i32,
        is_private: bool,
    ) {
        card.asked = Some(open.asked());
        if is_private && !open.is_revealed {
            let reveal = vec![(ButtonAction::Reveal, "Show the request".into())];
            card.buttons = Button::in_rows(reveal, &mut self.wrapper, width);
            return;
        }
        let question = open.asked().question;
        let writer = BodyWriter::new(&mut self.wrapper, width);
        let (body, is_whole) = writer.dialog(&open.dialog, folder, question, card.is_open);
        card.rows.extend(body.rows);
        let mut choices = open.choices();
        for (action, label) in &mut choices {
            // An open card numbers the options in its text, and those digits are their keys.
            if let (ButtonAction::Option(index), true) = (*action, card.is_open) {
                *label = format!("{} · {label}", index + 1);
            }
        }
        card.buttons = Button::in_rows(choices, &mut self.wrapper, width);
        for button in &mut card.buttons {
            button.is_ticked =
                matches!(button.action, ButtonAction::Option(it) if open.ticked.contains(&it));
        }
        if !is_whole {
            card.withhold_allow("Rest here to read it all");
        }
    }

    fn follow_call(&mut self, now: Instant, activity: &Activity) {
        let shown = self.calls.remove(&activity.id).filter(|it| it.serial == activity.serial);
        let current =
            activity.details.subject.as_ref().filter(|_| activity.state == State::Working);
        let next = match (shown, current) {
            (Some(shown), _) if Some(&shown.subject).filter(|_| !shown.is_over) == current => shown,
            (Some(shown), _) if now < shown.stays_until => {
                self.note_change(shown.stays_until);
                shown
            }
            (_, Some(subject)) => ShownCall {
                serial: activity.serial,
                subject: subject.clone(),
                is_over: false,
                stays_until: now + CALL_STAYS,
            },
            (Some(shown), None) => ShownCall { is_over: true, ..shown },
            (None, None) => return,
        };
        self.calls.insert(activity.id.clone(), next);
    }

    fn note_change(&mut self, due: Instant) {
        self.next_change = Some(self.next_change.map_or(due, |next| next.min(due)));
    }
}

/// Whether a thread of the same project is on another branch.
fn has_sibling(activities: &ActivityList, activity: &Activity) -> bool {
    let differs = |other: &Activity| {
        other.details.branch.is_some()
            && other.project == activity.project
            && other.details.branch != activity.details.branch
    };
    activity.details.branch.is_some() && activities.ranked().iter().any(differs)
}

/// Seconds are shown only to someone who is looking, since each costs a redraw.
fn elapsed(time: Duration, with_seconds: bool) -> String {
    match (time.as_secs() / 3600, time.as_secs() / 60 % 60, time.as_secs() % 60) {
        (0, 0, seconds) if with_seconds => format!("{seconds}s"),
        (0, 0, _) => "now".into(),
        (0, minutes, _) => format!("{minutes}m"),
        (hours, minutes, _) => format!("{hours}h {minutes}m"),
    }
}

fn next_tick(now: Instant, since: Instant, with_seconds: bool) -> Instant {
    let seconds = now.saturating_duration_since(since).as_secs();
    since
        + Duration::from_secs(if with_seconds && seconds < 60 {
            seconds + 1
        } else {
            (seconds / 60 + 1) * 60
        })
}
