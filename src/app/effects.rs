//! Carrying out what the core asks for.

use std::sync::Arc;
use std::time::Instant;

use deskimp_agents::{AdapterCommand, Adapters, Emit, installed};
use deskimp_core::activity::Host;
use deskimp_core::app::{Effect, Event, RequestId};
use deskimp_core::behavior::with_room_for_cards;
use deskimp_core::model::diagnostic::Diagnostic;
use deskimp_core::model::hotkey::{Hotkey, HotkeyAction};
use deskimp_core::model::menu::AppWindowKind;
use deskimp_core::protocol::{Request, Response};
use deskimp_os::paths::Paths;
use deskimp_os::processes::ExitWatch;
use deskimp_os::{memory, process, program};

use super::window_finder::{self, Relays};
use super::{App, folder_finder};
use crate::ask::reply::link::Opening;
use crate::control::client;
use crate::desktop::Desktop;

impl App {
    pub(super) fn apply_effects(&mut self, now: Instant, desktop: &mut dyn Desktop) {
        while let Some(effect) = self.core.poll_effect() {
            match effect {
                Effect::Diagnose(request, mut own) => {
                    own.extend(self.on_event.diagnostic());
                    own.extend(self.activity_writer.diagnostics());
                    let checks =
                        [desktop.checks(), self.settings_writer.diagnostics(), own].concat();
                    self.reply(request, Response { checks: Some(checks), ..Response::done() });
                }
                Effect::PrepareGreeting => {
                    let hotkey =
                        Diagnostic::working_hotkey(&desktop.checks(), HotkeyAction::Toggle);
                    self.prepare_greeting(hotkey);
                }
                Effect::OpenMenu(menu, at) => {
                    // Otherwise we draw it, once the fonts are ready.
                    if desktop.show_menu(menu, at) {
                        self.core.handle(now, Event::MenuOpened(None));
                    }
                }
                Effect::OpenReply(prompt, heading) => {
                    let (pet, within) = self.core.place_of_current_pet();
                    let beside = Some(within.map_or(pet, |area| with_room_for_cards(pet, area)));
                    let opening = Opening { heading, beside, within };
                    self.reply_windows.open(prompt, opening, self.sender.clone());
                }
                Effect::SetTrayMenu(menu) => desktop.set_tray_menu(menu),
                Effect::SetTrayStatus(status) => desktop.set_tray_status(status),
                Effect::ShowAfresh => desktop.present(Vec::new()),
                other => self.apply_without_desktop(other),
            }
        }
    }

    /// Skips the effects that need a desktop, which may be gone by the time we quit.
    pub(super) fn apply_without_desktop(&mut self, effect: Effect) {
        match effect {
            Effect::Reply(request, response) => self.reply(request, *response),
            Effect::SaveSetting(change, request) => self.settings_writer.save(change, request),
            Effect::SaveState(state) => self.settings_writer.save_state(state),
            Effect::Keep(changes) => self.activity_writer.save(changes),
            Effect::ReloadSettings(request) => self.settings_writer.reload(request),
            Effect::SetAutostart(on) => self.settings_writer.set_autostart(on),
            Effect::SelectPet(name, request) => self.pet_loader.select(name, request),
            Effect::WantPet(name) => self.pet_loader.want(name),
            Effect::SetPetFolders(folders) => {
                self.pet_loader.set_roots(self.paths.pet_roots(&folders))
            }
            Effect::CutFrames(width) => self.pet_loader.set_width(width),
            Effect::LoadProjectPets(wanted) => self.pet_loader.set_project_pets(wanted),
            Effect::LookAtFolders(it) => {
                folder_finder::look_at(it, self.paths.clone(), self.sender.clone())
            }
            Effect::LoadThumbnail(name) => self.thumbnails.load(&name),
            Effect::StartAgents => self.start_agents(),
            Effect::SetAgentHomes(homes) => {
                if let Some(adapters) = &self.adapters {
                    adapters.set_listed_homes(homes);
                }
            }
            Effect::PassHook(agent, payload) => self.tell(agent, AdapterCommand::Hook(payload)),
            Effect::Instruct { host: Host::Local, agent, instruction } => {
                self.tell(&agent, AdapterCommand::Instruct(instruction))
            }
            Effect::Instruct { host: Host::Remote(name), agent, instruction } => {
                self.links.instruct(&name, agent, instruction)
            }
            Effect::SetAnswering(mode) => {
                self.adapters.iter().for_each(|adapters| adapters.set_answering(mode));
                self.links.set_answering(mode);
            }
            Effect::SetRemotes(remotes) => self.links.set_remotes(remotes),
            Effect::Reconnect => self.links.reconnect(),
            Effect::ReplyOutcome(prompt, outcome) => self.reply_windows.report(prompt, outcome),
            Effect::RunOnEvent(change) => self.on_event.send(*change),
            Effect::WatchProcess(pid) => self.watch_process(pid),
            Effect::UnwatchProcess(pid) => drop(self.exit_watches.remove(&pid)),
            Effect::CheckFocus(threads) => {
                let relays = Relays::of(&threads, &self.links, &self.relay_queries);
                window_finder::check_focus(threads, relays, self.sender.clone())
            }
            Effect::CheckTitles(threads) => {
                window_finder::check_titles(threads, self.sender.clone())
            }
            Effect::Visit(thread) => {
                let relays =
                    Relays::of(std::slice::from_ref(&thread), &self.links, &self.relay_queries);
                window_finder::visit(*thread, relays, self.sender.clone())
            }
            Effect::FindWindow(thread) => {
                let relays =
                    Relays::of(std::slice::from_ref(&thread), &self.links, &self.relay_queries);
                window_finder::find_bounds(*thread, relays, self.sender.clone())
            }
            Effect::OpenWindow(window) => open_window(self.paths.clone(), window),
            Effect::OpenPetsFolder => self.open_pets_folder(),
            Effect::Alert(alert) => {
                if let Some(alerter) = &mut self.alerter {
                    alerter.carry_out(alert);
                }
            }
            Effect::TrimMemory => memory::release_freed(),
            Effect::Quit => self.is_quitting = true,
            Effect::Diagnose(..)
            | Effect::PrepareGreeting
            | Effect::OpenMenu(..)
            | Effect::OpenReply(..)
            | Effect::SetTrayMenu(_)
            | Effect::SetTrayStatus(_)
            | Effect::ShowAfresh => {}
        }
    }

    pub(super) fn reply(&mut self, request: RequestId, response: Response) {
        if let Some(reply) = self.replies.remove(&request) {
            reply.send(response);
        }
    }

    pub(super) fn tell(&self, agent: &str, command: AdapterCommand) {
        if let Some(adapters) = &self.adapters {
            adapters.send(agent, command);
        }
    }

    fn start_agents(&mut self) {
        let sender = self.sender.clone();
        let emit: Emit = Arc::new(move |event| sender.event(Event::Agent(Host::Local, event)));
        let homes = self.core.settings().agent_homes.clone();
        self.adapters = Some(Adapters::start(&self.paths, homes, emit));
    }

    /// Looks for agents on a thread of its own, since their folders may be on a slow disk.
    fn prepare_greeting(&self, hotkey: Option<Hotkey>) {
        let (paths, sender) = (self.paths.clone(), self.sender.clone());
        process::spawn_named("greeting", move || {
            let agents = installed::agents(&paths, &program::install_folders(&paths.home));
            sender.event(Event::GreetingPrepared(hotkey, agents));
        });
    }

    fn watch_process(&mut self, pid: u32) {
        let (paths, sender) = (self.paths.clone(), self.sender.clone());
        let ended = move || {
            // Its last reports may still be queued at our socket. This is answered only after them.
            let _ = client::try_send(&paths, &Request::Status);
            sender.event(Event::ProcessEnded(pid));
        };
        match ExitWatch::new(pid, ended) {
            Ok(watch) => drop(self.exit_watches.insert(pid, watch)),
            Err(error) => tracing::warn!("cannot watch process {pid}: {error}"),
        }
    }

    fn open_pets_folder(&self) {
        let folder = self.paths.pets_folder();
        process::spawn_named("open", move || {
            let opened = std::fs::create_dir_all(&folder)
                .map_err(Into::into)
                .and_then(|()| process::open(folder.as_os_str()));
            if let Err(error) = opened {
                tracing::warn!("cannot open {}: {error:#}", folder.display());
            }
        });
    }
}

fn open_window(paths: Paths, window: AppWindowKind) {
    let arguments: &[&str] = match window {
        AppWindowKind::Pets => &["pets"],
        AppWindowKind::Settings => &["pets", "--page", "settings"],
        AppWindowKind::Activity => &["pets", "--page", "activity"],
        AppWindowKind::Ask => &["ask"],
    };
    process::spawn_named("window", move || {
        if let Err(error) =
            process::run_self_with(arguments, |it| process::move_to_root(it, &paths))
        {
            tracing::warn!("{error:#}");
        }
    });
}
