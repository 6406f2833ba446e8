//! Connects the rules of [`crate::alerts`] to the rest of the core.

use std::time::{Duration, Instant};

use super::{Core, Effect};
use crate::activity::{Activity, ThreadId};
use crate::alerts::{AlertContext, AlertSchedule, LONGEST_QUIET, QuietPeriod, TrayStatus};

/// The core's state for sounds, the notification and the tray.
pub struct Alerts {
    pub schedule: AlertSchedule,
    /// As the tray was last told.
    tray: TrayStatus,
    quiet_ends: Option<Instant>,
    /// The serial of the activity that a click on the notification is leading to.
    clicked: Option<u64>,
}

impl Alerts {
    pub fn new(now: Instant) -> Self {
        let (schedule, tray) = (AlertSchedule::new(now), TrayStatus::default());
        Self { schedule, tray, quiet_ends: None, clicked: None }
    }
}

impl Core {
    pub(super) fn update_alerts(&mut self, now: Instant) {
        let time = self.pets.clock().at(now);
        let quiet_left = self.state.quiet_until.and_then(|quiet| quiet.left_at(time));
        if quiet_left.is_none() {
            self.store_quiet(None);
        }
        self.alerts.quiet_ends = quiet_left.map(|left| now + left.min(LONGEST_QUIET));
        let (is_quiet, pets) = (quiet_left.is_some(), &self.pets);
        let context = AlertContext {
            pets,
            settings: &self.settings.alerts,
            is_on_screen: self.shows_all_news(),
            is_quiet,
            is_starting: self.pet.is_none(),
        };
        let alerts = self.alerts.schedule.update(now, &context);
        self.effects.extend(alerts.into_iter().map(Effect::Alert));
        if self.alerts.schedule.take_focus_check() {
            self.focus.note_change();
        }
        let tray = TrayStatus::of(pets.activities(), pets.preferences().privacy, is_quiet);
        if tray != self.alerts.tray {
            self.alerts.tray = tray.clone();
            self.effects.push_back(Effect::SetTrayStatus(tray));
        }
    }

    /// These timers run while the pet is hidden too. Finished work that expires then must leave
    /// the tray and the notification.
    pub(super) fn alerts_timeout(&self) -> Option<Instant> {
        let Alerts { schedule, quiet_ends, .. } = &self.alerts;
        [schedule.poll_timeout(), *quiet_ends, self.pets.activities_change_at()]
            .into_iter()
            .flatten()
            .min()
    }

    /// Starts a quiet period in place of any other, or with zero ends it.
    pub(super) fn set_quiet(&mut self, now: Instant, length: Duration) -> Result<(), String> {
        if length > LONGEST_QUIET {
            return Err(format!("quiet can last at most {} seconds", LONGEST_QUIET.as_secs()));
        }
        let clock = self.pets.clock();
        self.store_quiet((!length.is_zero()).then(|| QuietPeriod::starting(now, clock, length)));
        Ok(())
    }

    fn store_quiet(&mut self, quiet: Option<QuietPeriod>) {
        if self.state.quiet_until != quiet {
            self.change_state(|state| state.quiet_until = quiet);
            self.menu.invalidate();
        }
    }

    /// Goes to the thread. If it has no window to go to, the pet comes back to show its card.
    pub(super) fn handle_notification_click(&mut self, now: Instant, id: &ThreadId) {
        self.alerts.schedule.note_click(id);
        let Some(activity) = self.pets.activities().get(id) else { return };
        if activity.has_window() {
            self.alerts.clicked = Some(activity.serial);
            self.effects.push_back(Effect::Visit(Box::new(self.pets.sought(activity))));
        } else {
            self.set_visible(now, true);
        }
    }

    /// Brings the pet back if a click on the notification led nowhere, so that the card can say why.
    pub(super) fn show_if_click_failed(&mut self, now: Instant, to: &Activity, has_failed: bool) {
        if self.alerts.clicked.take_if(|serial| *serial == to.serial).is_some() && has_failed {
            self.set_visible(now, true);
        }
    }
}
