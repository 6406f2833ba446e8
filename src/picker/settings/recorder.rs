//! The rows that record a hotkey.

use std::time::{Duration, Instant};

use deskimp_core::model::diagnostic::Topic;
use deskimp_core::model::hotkey::{Hotkey, HotkeyAction, HotkeyWords, Hotkeys, Key};
use deskimp_core::settings::Change;
use deskimp_os::{IS_MACOS, IS_WINDOWS};
use egui::{Event, EventFilter, Ui};

use super::hotkey_capture::HotkeyCapture;
use super::worker::SettingsCommand;
use super::{SettingsForm, remark};
use crate::desktop::app_window;
use crate::picker::layout::capitalised;
use crate::ui::theme::Palette;
use crate::ui::widgets;

/// How long the window may lose the focus before recording stops. X11 takes the focus while one of
/// the pet's hotkeys is down, so a short loss is ignored.
const FOCUS_TIMEOUT: Duration = Duration::from_secs(3);

/// A hotkey that is being recorded.
pub struct HotkeyRecording {
    purpose: HotkeyAction,
    capture: HotkeyCapture,
    /// Why the last keys were refused.
    refusal: Option<String>,
    unfocused_since: Option<Instant>,
}

/// What a key press means for a recording.
#[derive(Debug, PartialEq)]
enum RecordedKeys {
    Cancelled,
    Taken(Hotkey),
    Refused(String),
}

impl SettingsForm {
    /// Takes this frame's keys for the recording, before any control can act on them.
    pub(super) fn record(&mut self, ui: &Ui, hotkeys: Hotkeys) {
        let Some(recording) = &mut self.recording else { return };
        ui.ctx()
            .input_mut(|input| input.events.retain(|event| !matches!(event, Event::Key { .. })));
        if ui.input(|input| input.focused) {
            recording.unfocused_since = None;
        } else if recording.unfocused_since.get_or_insert_with(Instant::now).elapsed()
            < FOCUS_TIMEOUT
        {
            ui.ctx().request_repaint_after(FOCUS_TIMEOUT);
        } else {
            return self.stop_recording();
        }
        let caught = recording.capture.caught();
        let purpose = recording.purpose;
        for keys in caught.into_iter().chain(app_window::pressed_keys(ui.ctx())) {
            match interpret(keys, purpose, hotkeys) {
                RecordedKeys::Refused(refusal) => recording.refusal = Some(refusal),
                RecordedKeys::Cancelled => return self.stop_recording(),
                RecordedKeys::Taken(hotkey) => {
                    self.stop_recording();
                    return self.save(Change::for_hotkey(purpose, Some(hotkey)));
                }
            }
        }
    }

    pub(super) fn stop_recording(&mut self) {
        if let Some(HotkeyRecording { capture, .. }) = self.recording.take() {
            self.worker.send(SettingsCommand::Release(capture));
        }
    }

    pub(super) fn hotkey_row(
        &mut self,
        ui: &mut Ui,
        facts: &super::SettingsFacts,
        purpose: HotkeyAction,
    ) {
        let HotkeyWords { title, verb, .. } = purpose.words();
        let hotkey = facts.settings.hotkeys[purpose];
        let recording = self.recording.as_ref().filter(|recording| recording.purpose == purpose);
        let (is_recording, refusal) =
            (recording.is_some(), recording.and_then(|it| it.refusal.clone()));
        let check = facts
            .check(Topic::Hotkey(purpose))
            .filter(|_| facts.is_pet_running && hotkey.is_some());
        let explanation = match (hotkey, check) {
            _ if is_recording => "Hold the modifiers and press a key. Esc cancels.".into(),
            (None, _) => "Off. Click to record a hotkey.".into(),
            (_, Some(check)) if check.ok => format!("Working: {}.", check.detail),
            _ if facts.is_pet_running => String::new(),
            _ => "Not tried yet, since the pet is not running.".into(),
        };
        widgets::row(ui, title, &explanation, |ui| {
            let off =
                ui.add_enabled_ui(hotkey.is_some(), |ui| widgets::button(ui, "Turn off")).inner;
            widgets::name(&off, &format!("Turn off the hotkey to {verb}"));
            let button = match is_recording {
                true => widgets::primary_button(ui, "Press keys…"),
                false => widgets::button(ui, &hotkey.map_or("Record".into(), as_on_keyboard)),
            };
            widgets::name(&button, &format!("Hotkey to {verb}"));
            if off.clicked() {
                self.stop_recording();
                self.save(Change::for_hotkey(purpose, None));
                button.request_focus();
            } else if is_recording
                && (button.clicked() || !ui.memory(|memory| memory.has_focus(button.id)))
            {
                self.stop_recording();
            } else if button.clicked() {
                self.stop_recording();
                let capture = HotkeyCapture::start(&self.paths, ui.ctx());
                self.recording = Some(HotkeyRecording {
                    purpose,
                    capture,
                    refusal: None,
                    unfocused_since: None,
                });
                button.request_focus();
            } else if is_recording {
                let keep = EventFilter {
                    horizontal_arrows: true,
                    vertical_arrows: true,
                    escape: true,
                    ..EventFilter::default()
                };
                ui.memory_mut(|memory| memory.set_focus_lock_filter(button.id, keep));
            }
        });
        let failure = check.filter(|check| !check.ok && !is_recording).map(|check| &check.detail);
        if let Some(trouble) = refusal.as_ref().or(failure) {
            remark(ui, Palette::of(ui.ctx()).warn, trouble);
        }
    }
}

/// Decides whether the keys cancel the recording, are taken as the hotkey, or are refused.
fn interpret(keys: Hotkey, purpose: HotkeyAction, hotkeys: Hotkeys) -> RecordedKeys {
    let is_plain = !(keys.super_key || keys.ctrl || keys.alt);
    if is_plain && matches!(keys.key, Key::Escape | Key::Tab) {
        return RecordedKeys::Cancelled;
    }
    let other = hotkeys.action_of(keys).filter(|&owner| owner != purpose);
    // The file's own parser decides, so that whatever is saved reads back.
    let cause = match (keys.to_string().parse::<Hotkey>(), other) {
        (Ok(hotkey), None) => return RecordedKeys::Taken(hotkey),
        (Ok(_), Some(other)) => format!("it already {}", other.words().effect),
        (Err(cause), _) => cause,
    };
    RecordedKeys::Refused(format!("{} won't do: {cause}", as_on_keyboard(keys)))
}

/// A hotkey with the names that this system's keyboards use, such as "Command + P".
fn as_on_keyboard(hotkey: Hotkey) -> String {
    let name = |part: &str| match part {
        "super" if IS_MACOS => "Command".into(),
        "super" if IS_WINDOWS => "Win".into(),
        "alt" if IS_MACOS => "Option".into(),
        "" => "+".into(),
        other => capitalised(other),
    };
    hotkey.to_string().split_terminator('+').map(name).collect::<Vec<String>>().join(" + ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_taken_refused_or_cancel() {
        let keys = |text: &str| text.parse::<Hotkey>().unwrap();
        let hotkeys = Hotkeys::default().with(HotkeyAction::Toggle, Some(keys("ctrl+p")));
        let plain = |text| Hotkey { ctrl: false, ..keys(text) };
        let refusal = |pressed| match interpret(pressed, HotkeyAction::Ask, hotkeys) {
            RecordedKeys::Refused(refusal) => refusal,
            other => panic!("{other:?}"),
        };
        assert_eq!(
            interpret(plain("ctrl+esc"), HotkeyAction::Ask, hotkeys),
            RecordedKeys::Cancelled
        );
        for text in ["ctrl+p", "ctrl+esc", "f9"] {
            assert_eq!(
                interpret(keys(text), HotkeyAction::Toggle, hotkeys),
                RecordedKeys::Taken(keys(text))
            );
        }
        assert_eq!(
            refusal(keys("ctrl+p")),
            "Ctrl + P won't do: it already shows and hides the pet"
        );
        assert!(refusal(plain("ctrl+shift+k")).starts_with("Shift + K won't do: without super"));
    }
}
