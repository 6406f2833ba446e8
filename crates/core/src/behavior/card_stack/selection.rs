//! Which activities get a card, and which are only counted on the badge.

use super::CardStack;
use crate::activity::{Activity, ActivityList, Attention, State};
use crate::behavior::card_text::CardSource;

/// The states that have a card without being pointed at, the most important first.
const ANNOUNCED_STATES: [State; 4] =
    [State::Waiting, State::Failed, State::Review, State::Unreachable];

/// The activities that get a card now, and how many do not.
pub struct Selection<'a> {
    pub shown: Vec<&'a Activity>,
    /// How many of those have a card without being pointed at.
    pub announced: usize,
    /// How many more would have one if there were room.
    pub unseen: usize,
    /// How many in each state are left to the badge.
    pub quiet: Vec<(State, usize)>,
}

impl CardStack {
    /// Picks at most `most` activities. Working ones are only counted, however many there are.
    pub(super) fn select<'a>(&self, source: CardSource<'a>, most: usize) -> Selection<'a> {
        let CardSource { now, activities, is_away, .. } = source;
        let noticed = self.notice.as_ref().and_then(|(id, ..)| activities.get(id));
        let is_noticed =
            |activity: &Activity| noticed.is_some_and(|it| it.serial == activity.serial);
        let is_quiet = |activity: &&Activity| {
            let is_collapsed = self.is_collapsed(activity);
            let is_looked_at = activity.attention == Attention::InFront && !is_away;
            (is_collapsed || is_looked_at || activities.has_yielded(activity, now))
                && !is_noticed(activity)
        };
        let unseen_in = |state| activities.in_state(state).filter(|it| !it.is_seen());
        let with_cards = ANNOUNCED_STATES.into_iter().flat_map(unseen_in);
        let working = activities.in_state(State::Working);
        let noticed_working = noticed.filter(|activity| activity.state == State::Working);

        let quiet_working = working.len() - noticed_working.iter().len();
        let quiet: Vec<_> = (ANNOUNCED_STATES.into_iter())
            .map(|state| (state, unseen_in(state).filter(is_quiet).count()))
            .chain([(State::Working, quiet_working)])
            .filter(|&(_, count)| count > 0)
            .collect();
        let announced = with_cards.clone().filter(|it| !is_quiet(it)).chain(noticed_working);
        let announced_count = announced.clone().count();
        let mut total = announced_count;
        if self.is_expanded {
            total += quiet.iter().map(|(_, count)| count).sum::<usize>();
        }
        let all = announced
            .chain(with_cards.filter(is_quiet))
            .chain(working.filter(|it| !is_noticed(it)));
        let shown: Vec<_> =
            all.cycle().skip(self.skipped % total.max(1)).take(most.min(total)).collect();
        let announced = announced_count.min(shown.len());
        Selection { unseen: total - shown.len(), shown, announced, quiet }
    }
}

/// How many activities are in each state that has any, the most important first.
pub fn counts(activities: &ActivityList) -> impl Iterator<Item = (State, usize)> {
    let states = ANNOUNCED_STATES.into_iter().chain([State::Working]);
    states.map(|state| (state, activities.in_state(state).len())).filter(|&(_, count)| count > 0)
}
