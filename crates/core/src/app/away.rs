//! The user's leaving and coming back. Time that the computer slept counts as away.

use std::time::{Instant, SystemTime};

use super::{Core, Effect};
use crate::activity::{AWAY_AFTER, Attention, State};
use crate::model::wall_clock::WallClock;

impl Core {
    /// Whether anything waits or has finished, so that it matters whether the user is there.
    pub fn depends_on_presence(&self) -> bool {
        self.pets.activities().ranked().first().is_some_and(|it| it.state > State::Working)
    }

    pub(super) fn set_away(&mut self, now: Instant, is_away: bool) {
        if is_away != self.pets.is_away() {
            self.pets.set_away(now, is_away);
            if is_away {
                self.announce_unattended(now);
            } else {
                self.focus.note_return();
            }
        }
    }

    /// The user counts as away only a while after leaving. A wait or a failure that came to the front
    /// terminal meanwhile had nobody looking at it after all.
    fn announce_unattended(&mut self, now: Instant) {
        let activities = self.pets.activities();
        for state in [State::Waiting, State::Failed] {
            let recent = activities.in_state(state).take_while(|it| now <= it.since + AWAY_AFTER);
            for activity in recent.filter(|it| it.attention == Attention::InFront && !it.is_seen())
            {
                self.alerts.schedule.announce_again(now, activity);
                self.state_changes.iter_mut().for_each(|it| it.announce_again(now, activity));
            }
        }
    }

    /// Sleep shows as a time of day that has run ahead, or on Windows as a timer that is very late.
    pub(super) fn set_clock(&mut self, now: Instant, time: SystemTime) {
        let last = self.pets.clock();
        self.pets.set_clock(WallClock { read_at: now, time });
        let has_jumped = time.duration_since(last.at(now)).is_ok_and(|ahead| ahead > AWAY_AFTER);
        let missed = [self.pets.poll_timeout(), self.pets.activities_change_at()];
        let missed = missed.into_iter().flatten().min().filter(|due| *due + AWAY_AFTER < now);
        let fell_asleep = missed.or(has_jumped.then_some(now));
        if fell_asleep.is_some() && !self.settings.remotes.is_empty() {
            self.effects.push_back(Effect::Reconnect);
        }
        if let Some(then) = fell_asleep.filter(|_| self.depends_on_presence())
            && !self.pets.is_away()
        {
            // The focus is not checked anew, since the screen may be locked.
            self.pets.set_away(then, true);
            self.pets.set_away(now, false);
        }
    }
}
