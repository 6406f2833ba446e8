//! Reaching a user who is looking elsewhere: sounds, a notification, and the tray.

mod notification;
mod quiet;
mod schedule;
mod sound;
mod tray;

pub use self::notification::{Notification, escape_markup};
pub use self::quiet::{LONGEST_QUIET, QuietPeriod, quiet_menu};
pub use self::schedule::{Alert, AlertContext, AlertSchedule};
pub use self::sound::{SAMPLE_RATE, Sound};
pub use self::tray::TrayStatus;
use crate::activity::{Activity, State};

/// The states that can make an alert, the most important first.
const NEWS: [State; 3] = [State::Waiting, State::Failed, State::Review];

/// The settings for sounds and notifications.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AlertSettings {
    /// The sounds that are turned on, in the order of [`Sound::ALL`].
    pub sounds: Vec<Sound>,
    pub notifications: bool,
    /// Whether a notification names the thread and quotes its message. `privacy` overrides it.
    pub notification_text: bool,
}

impl Default for AlertSettings {
    fn default() -> Self {
        let sounds = vec![Sound::Waiting, Sound::Failed];
        Self { sounds, notifications: true, notification_text: false }
    }
}

/// Says what an activity's agent is doing, without any of the thread's text.
fn headline(activity: &Activity) -> String {
    let verb = activity.words().phrase;
    let agent = crate::agents::label(&activity.agent);
    match activity.id.host.name() {
        Some(host) => format!("{agent} on {host} {verb}"),
        None => format!("{agent} {verb}"),
    }
}
