//! The whole resident pet as a state machine: one [`Event`] in, and [`Effect`]s out.
//!
//! After handling events, the caller carries out each effect, draws what the getters describe, and
//! sleeps until [`Core::poll_timeout`].

mod alerts;
mod approvals;
mod away;
mod event;
mod focus;
mod go;
mod input;
mod instructions;
mod journal;
mod keys;
mod last_words;
mod memory_trim;
mod menus;
mod overview;
mod owners;
mod project_menus;
mod remotes;
mod reports;
mod requests;
mod state_changes;
mod status;

use std::collections::VecDeque;
use std::time::Instant;

use self::alerts::Alerts;
use self::approvals::ApprovalChecks;
pub use self::event::{DesktopStatus, Effect, Event, LoadedPet, RequestId};
use self::focus::FocusChecks;
use self::instructions::Instructions;
pub use self::instructions::PromptId;
use self::journal::Journal;
use self::memory_trim::TrimTimer;
use self::menus::{MenuModel, PopupState};
use self::overview::OverviewClients;
use self::owners::Owners;
use crate::behavior::{Behavior, BehaviorEffect, tips};
use crate::group::{GroupEffect, PetGroup};
use crate::model::diagnostic::Diagnostic;
use crate::model::input::Appearance;
use crate::model::menu::{Panel, Resize};
use crate::model::preferences::Preferences;
use crate::model::scene::PetId;
use crate::pet::choice::LoadReason;
use crate::protocol::Request;
use crate::settings::state::PersistentState;
use crate::settings::{Change, Settings};

/// Every rule of the resident pet.
pub struct Core {
    pets: PetGroup,
    settings: Settings,
    state: PersistentState,
    appearance: Appearance,
    desktop: DesktopStatus,
    /// The display that the pet is on, where a user can have several.
    display: Option<String>,
    /// The name of the pet on screen.
    pet: Option<String>,
    /// Requests that came before the first pet did.
    early_requests: Vec<(RequestId, Request)>,
    /// The request that waits for the next hotkey, and when it came.
    hotkey_capture: Option<(Instant, RequestId)>,
    /// Why the pets' files can't be watched.
    watch_failure: Option<String>,
    /// Each source of activities, by name.
    sources: Vec<Diagnostic>,
    /// The window manager has taken the pet off the screen.
    is_minimized: bool,
    /// [`Event::Enliven`] has come.
    is_lively: bool,
    owners: Owners,
    journal: Journal,
    overview_clients: OverviewClients,
    early_last_words: last_words::EarlyLastWords,
    focus: FocusChecks,
    instructions: Instructions,
    remotes: remotes::Remotes,
    approvals: ApprovalChecks,
    go: go::GoState,
    /// `None` while `on_event` is off.
    state_changes: Option<state_changes::StateChanges>,
    menu: MenuModel,
    alerts: Alerts,
    popup: PopupState,
    trim: TrimTimer,
    effects: VecDeque<Effect>,
}

impl Core {
    pub fn new(
        now: Instant,
        settings: Settings,
        state: PersistentState,
        display: Option<String>,
    ) -> Self {
        let mut core = Self {
            pets: PetGroup::new(now, settings.size, &state),
            settings,
            state,
            appearance: Appearance::default(),
            desktop: DesktopStatus::default(),
            display,
            pet: None,
            early_requests: Vec::new(),
            hotkey_capture: None,
            watch_failure: None,
            sources: Vec::new(),
            is_minimized: false,
            is_lively: false,
            owners: Owners::default(),
            journal: Journal::default(),
            overview_clients: OverviewClients::default(),
            early_last_words: Default::default(),
            focus: FocusChecks::default(),
            instructions: Instructions::default(),
            remotes: Default::default(),
            approvals: ApprovalChecks::default(),
            go: Default::default(),
            state_changes: None,
            menu: MenuModel::default(),
            alerts: Alerts::new(now),
            popup: PopupState::Closed,
            trim: TrimTimer::default(),
            effects: VecDeque::new(),
        };
        core.apply_preferences(now);
        core.pets.set_projects(now, &core.settings);
        core
    }

    pub fn handle(&mut self, now: Instant, event: Event) {
        if !matches!(
            event,
            Event::Tick
                | Event::CardsDrawn(..)
                | Event::Clock(_)
                | Event::Input(_)
                | Event::TurnEnded
        ) {
            self.trim.note_work(now);
        }
        match event {
            Event::Tick => self.handle_tick(now),
            Event::Seed(seed) => return self.pets.set_seed(seed),
            Event::Enliven => {
                self.is_lively = true;
                self.apply_preferences(now);
            }
            Event::Clock(time) => return self.set_clock(now, time),
            Event::Input(input) => self.handle_input(now, input),
            Event::Desktop(status) => {
                self.desktop = status;
                self.menu.invalidate();
            }
            Event::Request(id, request) if self.pet.is_none() => {
                self.early_requests.push((id, request))
            }
            Event::Request(id, request) => self.handle_request(now, id, request),
            Event::Agent(host, event) => self.handle_agent(now, host, event),
            Event::Link(name, event) => self.handle_link(now, name, event),
            Event::Inherited(activities) => self.inherit(now, activities),
            Event::Restored(threads) => self.restore(now, threads),
            Event::Away(is_away) => self.set_away(now, is_away),
            Event::ProcessEnded(pid) => self.handle_process_end(now, pid),
            Event::SettingsEdited { before, after } => self.apply_settings(now, &before, *after),
            Event::SettingsDoubt(doubt) => {
                let alert = doubt.map(|doubt| tips::staying_private(&doubt));
                self.pets.change_main(now, |pet| pet.set_alert(now, alert));
            }
            Event::Autostart(is_on) => self.menu.set_autostart(is_on),
            Event::AutostartEntryKept => self.pets.show_tip(now, tips::autostart_entry_kept()),
            Event::Pets { index, watch_failure } => {
                self.pets.set_index(now, index.clone());
                self.menu.set_index(index);
                self.watch_failure = watch_failure;
            }
            Event::PetLoaded(pet) => self.show_pet(now, pet),
            Event::ProjectPetLoaded(ticket, loaded) => self.pets.handle_loaded(now, ticket, loaded),
            Event::FoldersFound(found) => self.pets.handle_folders(now, found),
            Event::Thumbnail(name, sprite) => self.menu.set_thumbnail(name, sprite),
            Event::GreetingPrepared(hotkey, agents) => {
                self.pets.show_tip(now, tips::greeting(hotkey, &agents))
            }
            Event::FocusChecked(found) => self.focus.note_answer(now, found, &mut self.pets),
            Event::TitlesChecked(found) => self.approvals.note_answer(now, found, &mut self.pets),
            Event::Visited(activity, result) => {
                self.show_if_click_failed(now, &activity, result.is_err());
                self.finish_visit(now, &activity, result)
            }
            Event::WindowFound(serial, bounds) => {
                self.pets.change_all(now, |pet| pet.handle_window_found(now, serial, bounds))
            }
            Event::NotificationClicked(id) => self.handle_notification_click(now, &id),
            Event::MenuOpened(measure) => self.popup.finish_opening(measure),
            Event::CardsDrawn(pet, since) => return self.pets.handle_cards_drawn(now, pet, since),
            Event::Typed(prompt, text) => self.handle_typed(now, prompt, text),
            Event::PromptClosed(prompt) => self.instructions.forget_prompt(prompt),
            Event::Fonts(measure) => self.pets.set_measure(now, measure),
            Event::TurnEnded => {
                self.greet_once();
                self.trim_if_due(now);
            }
            Event::MemoryFreed => {}
            Event::Quit => self.quit(now),
        }
        self.follow_up(now);
    }

    pub fn poll_effect(&mut self) -> Option<Effect> {
        self.effects.pop_front()
    }

    /// When to send the next [`Event::Tick`]. A hidden pet needs one only for work that goes on unseen.
    pub fn poll_timeout(&self) -> Option<Instant> {
        let deadlines = [
            self.pets.poll_timeout(),
            self.popup.poll_timeout(),
            self.trim.poll_timeout().filter(|_| self.pets.is_visible()),
            self.focus.poll_timeout(&self.pets).filter(|_| self.shows_threads()),
            self.approvals.poll_timeout(),
            self.state_changes_timeout(),
            self.alerts_timeout(),
            self.menu.poll_timeout(),
            self.instructions.poll_timeout(),
        ];
        deadlines.into_iter().flatten().min()
    }

    /// The main pet, with its Scene and its cards.
    pub fn behavior(&self) -> &Behavior {
        self.pets.main()
    }

    /// All the pets.
    pub fn pets(&self) -> &PetGroup {
        &self.pets
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn is_dark(&self) -> bool {
        self.settings.dark.unwrap_or(self.appearance.dark)
    }

    /// The open levels of our own pop-up menu, the root first.
    pub fn menu_panels(&self) -> &[Panel] {
        self.popup.panels()
    }

    /// Whether a menu waits for [`Event::MenuOpened`].
    pub fn is_opening_menu(&self) -> bool {
        matches!(self.popup, PopupState::Opening(..))
    }

    /// Whether text shows, or may at any moment. Otherwise the fonts can be dropped.
    pub fn needs_fonts(&self) -> bool {
        !matches!(self.popup, PopupState::Closed)
            || self
                .pets
                .iter()
                .any(|(_, pet)| !pet.layout().cards.is_empty() || pet.is_being_handled())
    }

    /// Whether the pet or a notification is telling of threads.
    fn shows_threads(&self) -> bool {
        self.pets.is_visible() || self.alerts.schedule.has_notification()
    }

    fn handle_tick(&mut self, now: Instant) {
        self.pets.handle_timeout(now);
        self.popup.handle_timeout(now);
    }

    fn trim_if_due(&mut self, now: Instant) {
        if self.trim.take_turn(now, !self.pets.is_visible()) {
            self.effects.push_back(Effect::TrimMemory);
        }
    }

    /// Does what any event may have made due.
    fn follow_up(&mut self, now: Instant) {
        self.pets.hold_still(now, self.is_minimized || !self.popup.panels().is_empty());
        self.take_behavior_effects(now);
        self.announce_state_changes(now);
        if !self.pets.is_visible() {
            self.popup = PopupState::Closed;
        }
        self.update_alerts(now);
        let is_shown = self.shows_threads();
        self.effects.extend(self.focus.next(now, &self.pets, is_shown).map(Effect::CheckFocus));
        self.effects.extend(self.approvals.next(now, &self.pets).map(Effect::CheckTitles));
        self.follow_instructions(now);
        let has_news = self.update_journal(now);
        if has_news {
            self.announce_overview(now);
        }
        self.update_menu(now, has_news);
    }

    fn take_behavior_effects(&mut self, now: Instant) {
        while let Some(effect) = self.pets.poll_effect() {
            match effect {
                GroupEffect::Pet(pet, effect) => self.take_pet_effect(now, pet, effect),
                GroupEffect::LookAtFolders(it) => self.effects.push_back(Effect::LookAtFolders(it)),
                GroupEffect::LoadPets(it) => self.effects.push_back(Effect::LoadProjectPets(it)),
                GroupEffect::SaveProjects(saved) if saved == self.state.projects => {}
                GroupEffect::SaveProjects(saved) => self.change_state(|it| it.projects = saved),
            }
        }
    }

    /// Only the main pet's size, places and frames come here.
    fn take_pet_effect(&mut self, now: Instant, pet: PetId, effect: BehaviorEffect) {
        match effect {
            BehaviorEffect::SaveSize(width) => self.save(Change::Size(width), None),
            BehaviorEffect::SavePlaces(places) if places == self.state.places => {}
            BehaviorEffect::SavePlaces(places) => self.change_state(|state| state.places = places),
            BehaviorEffect::CutFrames(width) => self.effects.push_back(Effect::CutFrames(width)),
            // Only the group knows the names of the other pets' threads.
            BehaviorEffect::Visit(thread) => {
                self.effects.push_back(Effect::Visit(self.pets.sought(&thread.activity).into()))
            }
            BehaviorEffect::FindWindow(thread) => self
                .effects
                .push_back(Effect::FindWindow(self.pets.sought(&thread.activity).into())),
            BehaviorEffect::Instruct(target, kind) => self.instruct(now, target, kind, None),
            BehaviorEffect::OpenReply(target, heading) => self.open_reply(target, heading),
            BehaviorEffect::OpenMenu(at) => {
                self.pets.change_current(now, |pet| pet.give_keys_back(now));
                self.open_menu(pet, at)
            }
        }
    }

    fn show_pet(&mut self, now: Instant, LoadedPet { name, frames, reason, request }: LoadedPet) {
        let before = self.pet.replace(name.clone());
        let is_new = before.as_ref() != Some(&name) && reason != LoadReason::Renamed;
        self.pets.set_main_frames(now, &name, frames, is_new || reason == LoadReason::UserSelected);
        let is_named_in_settings = reason == LoadReason::Renamed && self.settings.pet.is_some();
        if reason == LoadReason::UserSelected || is_named_in_settings {
            self.settings.pet = Some(name.clone());
            self.save(Change::Pet(name.clone()), request);
        }
        if reason != LoadReason::Transient && self.state.recent_pets.first() != Some(&name) {
            self.change_state(|state| state.note_pet(&name));
        }
        // The agents' first look competes for the processor, so it waits for the first pet.
        if before.is_none() {
            self.effects.push_back(Effect::StartAgents);
            self.follow_remotes(now);
        }
        for (id, request) in std::mem::take(&mut self.early_requests) {
            self.handle_request(now, id, request);
        }
    }

    /// Acts only on what the edit changed, since the wheel may have changed the size since it was saved.
    fn apply_settings(&mut self, now: Instant, before: &Settings, after: Settings) {
        if after.pet != before.pet {
            self.effects.extend(after.pet.clone().map(Effect::WantPet));
        }
        if after.pet_folders != before.pet_folders {
            self.effects.push_back(Effect::SetPetFolders(after.pet_folders.clone()));
        }
        if after.agent_homes != before.agent_homes {
            self.effects.push_back(Effect::SetAgentHomes(after.agent_homes.clone()));
        }
        if after.size != before.size {
            self.pets.change_main(now, |pet| pet.resize(now, Resize::To(after.size)));
        }
        self.settings = after;
        self.pets.set_projects(now, &self.settings);
        if self.pet.is_some() {
            self.follow_remotes(now);
        }
        self.apply_preferences(now);
    }

    fn apply_preferences(&mut self, now: Instant) {
        let reduced_motion = self.settings.reduced_motion.unwrap_or(self.appearance.reduced_motion);
        let preferences =
            Preferences { reduced_motion, is_lively: self.is_lively, ..self.settings.preferences };
        self.pets.change_all(now, |pet| pet.set_preferences(now, preferences));
    }

    /// Runs after a turn has drawn, so that the first pixels never wait for the greeting.
    fn greet_once(&mut self) {
        if self.state.greeted || self.pet.is_none() || !self.pets.main().is_visible() {
            return;
        }
        self.change_state(|state| state.greeted = true);
        self.effects.push_back(Effect::PrepareGreeting);
    }

    /// Saves what was still waiting for a timer, and then asks to end.
    fn quit(&mut self, now: Instant) {
        self.pets.change_all(now, |pet| pet.handle_quit(now));
        self.take_behavior_effects(now);
        self.effects.push_back(Effect::Quit);
    }

    fn save(&mut self, change: Change, request: Option<RequestId>) {
        self.effects.push_back(Effect::SaveSetting(change, request));
    }

    fn change_state(&mut self, change: impl FnOnce(&mut PersistentState)) {
        change(&mut self.state);
        self.effects.push_back(Effect::SaveState(self.state.clone()));
    }
}
