//! What the user does: with the pointer, a hotkey or a menu.

use std::time::{Duration, Instant};

use super::{Core, Effect, RequestId};
use crate::behavior::KeyOpener;
use crate::model::hotkey::{HotkeyAction, Key};
use crate::model::input::Input;
use crate::model::menu::{Action, AppWindowKind, Resize};
use crate::model::scene::PetId;
use crate::protocol::Response;
use crate::settings::Change;

/// How long a request to capture a hotkey stands. A picker that has died must not swallow a press
/// long after, and one that lives asks again.
const CAPTURE_TIME: Duration = Duration::from_secs(15);

impl Core {
    pub(super) fn handle_input(&mut self, now: Instant, input: Input) {
        let was_menu_open = !self.popup.panels().is_empty();
        if let Some(action) = self.popup.handle(now, &input) {
            self.act(now, action);
        }
        match input {
            Input::PointerMoved(point) => self.pets.handle_pointer(now, point),
            Input::PointerLeft => self.pets.change_all(now, |pet| pet.handle_pointer_left(now)),
            Input::Pressed(..) | Input::Released(..) | Input::Wheel(_) if was_menu_open => {}
            Input::Pressed(button, point) => self.pets.handle_press(now, button, point),
            Input::Released(button, point) => {
                self.pets.change_current(now, |pet| pet.handle_release(now, button, point))
            }
            Input::Wheel(notches) => {
                self.pets.change_current(now, |pet| pet.handle_wheel(now, notches))
            }
            Input::Key(key) if !was_menu_open => {
                self.pets.change_current(now, |pet| pet.handle_key(now, key))
            }
            Input::BackTab => self.pets.change_current(now, |pet| pet.handle_key(now, Key::Left)),
            Input::OtherKey => self.pets.change_current(now, |pet| pet.handle_stray_key(now)),
            Input::KeysLost => self.pets.change_current(now, |pet| pet.give_keys_back(now)),
            Input::Key(_) | Input::MenuRefused => {}
            Input::FullScreen(covered) => self.pets.set_full_screens(now, &covered),
            Input::Hotkey(action) => self.handle_hotkey(now, action),
            Input::Chose(action) => self.act(now, action),
            Input::MovedTo(pet, corner) => {
                _ = self.pets.change(now, pet, |it| it.handle_moved(now, corner))
            }
            Input::Minimized(is_minimized) => self.is_minimized = is_minimized,
            Input::FocusChanged => self.focus.note_change(),
            Input::Monitors(monitors) => self.pets.set_monitors(now, monitors),
            Input::Appearance(appearance) => {
                self.appearance = appearance;
                self.apply_preferences(now);
            }
            Input::Reopened => self.set_visible(now, true),
            Input::Closed => self.quit(now),
        }
    }

    /// While the picker records a hotkey, it is told of the press, which the system would keep from it.
    fn handle_hotkey(&mut self, now: Instant, action: HotkeyAction) {
        let capture = self.hotkey_capture.take_if(|(since, _)| now < *since + CAPTURE_TIME);
        self.capture_hotkey(now, None);
        match (capture, action) {
            (Some((_, request)), _) => {
                let spare = self.desktop.spare_hotkey.filter(|_| action == HotkeyAction::Toggle);
                let keys = spare.or(self.settings.hotkeys[action]).map(|it| it.to_string());
                self.reply(request, Response { hotkey: Some(action), keys, ..Response::done() });
            }
            (None, HotkeyAction::Toggle) => self.toggle(now),
            (None, HotkeyAction::Card) => _ = self.open_card(now, KeyOpener::Hotkey),
            (None, HotkeyAction::Go) => self.go(now, None, None),
            (None, HotkeyAction::Ask) => {
                self.effects.push_back(Effect::OpenWindow(AppWindowKind::Ask))
            }
        }
    }

    /// Has `request` wait for the next hotkey. One that was waiting is answered with none.
    pub(super) fn capture_hotkey(&mut self, now: Instant, request: Option<RequestId>) {
        let new = request.map(|request| (now, request));
        if let Some((_, old)) = std::mem::replace(&mut self.hotkey_capture, new) {
            self.reply(old, Response::done());
        }
    }

    fn act(&mut self, now: Instant, action: Action) {
        // A tray unticks a ticked item when it is clicked, though nothing has changed.
        self.menu.invalidate();
        match action {
            // A thread that has gone since the menu was built leads nowhere.
            Action::Visit(id) => self.go(now, Some(&id), None),
            Action::DismissAll => _ = self.pets.dismiss(now, None),
            Action::Use(name) => self.effects.push_back(Effect::SelectPet(name, None)),
            Action::Resize(resize) => self.resize(now, resize, None),
            Action::ResetPlace => self.pets.change_main(now, |pet| pet.move_to(now, None)),
            Action::SetProjectPet(folder, pet) => self.set_project_pet(now, &folder, pet),
            Action::ResizeProjectPet(id, to) => self.pets.resize_project_pet(now, PetId(id), to),
            Action::ResetProjectPetPlace(id) => self.pets.reset_place(now, PetId(id)),
            Action::Toggle => self.toggle(now),
            Action::SetMini(mini) => self.set_mini(now, mini, None),
            Action::SetAutostart(on) => self.effects.push_back(Effect::SetAutostart(on)),
            Action::SetQuiet(length) => drop(self.set_quiet(now, length)),
            Action::OpenPetsFolder => self.effects.push_back(Effect::OpenPetsFolder),
            Action::Open(window) => self.effects.push_back(Effect::OpenWindow(window)),
            Action::Quit => self.quit(now),
        }
    }

    pub(super) fn is_on_screen(&self) -> bool {
        self.pets.is_visible() && !self.is_minimized
    }

    /// Whether no wait or result is with a pet that is out of sight.
    pub(super) fn shows_all_news(&self) -> bool {
        self.pets.shows_all_news() && !self.is_minimized
    }

    pub(super) fn toggle(&mut self, now: Instant) {
        self.set_visible(now, !self.is_on_screen());
    }

    pub(super) fn set_visible(&mut self, now: Instant, visible: bool) {
        if std::mem::take(&mut self.is_minimized) {
            self.effects.push_back(Effect::ShowAfresh);
        }
        self.pets.change_all(now, |pet| pet.set_visible(now, visible));
    }

    pub(super) fn set_mini(&mut self, now: Instant, mini: bool, request: Option<RequestId>) {
        self.settings.preferences.mini = mini;
        self.apply_preferences(now);
        self.save(Change::Mini(mini), request);
    }

    pub(super) fn resize(&mut self, now: Instant, resize: Resize, request: Option<RequestId>) {
        self.pets.change_main(now, |pet| pet.resize(now, resize));
        self.save(Change::Size(self.pets.main().placement().width()), request);
    }
}
