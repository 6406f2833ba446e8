//! The Settings page's rows for sounds and notifications.

use deskimp_core::alerts::Sound;
use deskimp_core::settings::Change;
use egui::Ui;

use super::SettingsForm;
use super::worker::{SettingsCommand, SettingsFacts};
use crate::ui::widgets;

impl SettingsForm {
    pub(super) fn alert_rows(&mut self, ui: &mut Ui, facts: &SettingsFacts) {
        let alerts = &facts.settings.alerts;
        for sound in Sound::ALL {
            self.sound_row(ui, sound, &alerts.sounds);
        }
        let about = ["Notifications", "While the pet is hidden or has stepped aside."];
        self.switch_row(ui, about, alerts.notifications, Change::Notifications);
        let explanation = match facts.settings.preferences.privacy {
            true => "None is sent while Privacy is on.",
            false => "The title, project and message. A lock screen may show them.",
        };
        let about = ["Thread text in notifications", explanation];
        self.switch_row(ui, about, alerts.notification_text, Change::NotificationText);
    }

    fn sound_row(&mut self, ui: &mut Ui, sound: Sound, chosen: &[Sound]) {
        let title = &format!("Sound when {}", sound.state().words().word);
        let explanation = match sound {
            Sound::Waiting => "When an agent waits for you, and again after five minutes.",
            Sound::Failed => "When an agent or a command fails.",
            Sound::Review => "When an agent ends its turn.",
        };
        let mut is_on = chosen.contains(&sound);
        widgets::row(ui, title, explanation, |ui| {
            if widgets::switch(ui, title, &mut is_on).changed() {
                let is_wanted = |it: &Sound| if *it == sound { is_on } else { chosen.contains(it) };
                self.save(Change::Sounds(Sound::ALL.into_iter().filter(is_wanted).collect()));
            }
            let play = widgets::button(ui, "Play");
            widgets::name(&play, &format!("Play the {}", title.to_lowercase()));
            if play.clicked() {
                self.send(SettingsCommand::Play(sound));
            }
        });
    }
}
