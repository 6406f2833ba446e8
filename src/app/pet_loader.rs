//! The workers that follow the pets folders, and decode the pet on screen and the menu's thumbnails.

use std::path::PathBuf;
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Arc, Weak};

use deskimp_core::app::{Event, LoadedPet, RequestId};
use deskimp_core::group::WantedPet;
use deskimp_core::pet::choice::{LoadReason, PetChoice};
use deskimp_core::protocol::Response;
use deskimp_core::settings::Settings;
use deskimp_os::paths::Paths;
use deskimp_os::process;
use deskimp_os::worker::{self, Inbox, Task, Worker, WorkerHandle};
use deskimp_pets::pet::catalog::Entry;
use deskimp_pets::pet::frames::Frames;
use deskimp_pets::pet::roster::{Listing, Roster};
use deskimp_pets::pet::{Problem, choice, frame_cache, thumbnail};

use super::message::{Message, MessageSender};
use super::project_loader::ProjectLoader;

/// The width before the display has told its scale.
const UNKNOWN: i32 = 0;

enum LoaderCommand {
    Select(String, Option<RequestId>),
    Want(String),
    SetRoots(Vec<PathBuf>),
    WidthChanged,
    SetProjectPets(Vec<WantedPet>),
}

/// The event loop's end of the worker that loads the pet.
pub struct PetLoader {
    commands: WorkerHandle<LoaderCommand>,
    /// Read at the last moment, so that a run of resizes costs one decode.
    width: Arc<AtomicI32>,
}

impl PetLoader {
    pub fn start(
        paths: &Paths,
        settings: &Settings,
        wanted: Option<String>,
        sender: MessageSender,
    ) -> Self {
        let (commands, inbox) = worker::channel();
        let width = Arc::new(AtomicI32::new(UNKNOWN));
        let thread = LoaderThread {
            roots: paths.pet_roots(&settings.pet_folders),
            codex_home: paths.codex_home.clone(),
            cache: paths.cache.join("frames"),
            uncached: Weak::new(),
            roster: Roster::default(),
            choice: PetChoice::new(wanted),
            showing: None,
            projects: ProjectLoader::default(),
            warning: None,
            width: Arc::clone(&width),
            guessed_width: settings.size,
            sender,
        };
        process::spawn_named("pet-loader", move || thread.run(inbox));
        Self { commands, width }
    }

    /// Switches to the pet, or refuses and changes nothing.
    pub fn select(&self, name: String, request: Option<RequestId>) {
        self.commands.send(LoaderCommand::Select(name, request));
    }

    /// Switches to the pet as soon as it can be played.
    pub fn want(&self, name: String) {
        self.commands.send(LoaderCommand::Want(name));
    }

    pub fn set_roots(&self, roots: Vec<PathBuf>) {
        self.commands.send(LoaderCommand::SetRoots(roots));
    }

    pub fn set_project_pets(&self, wanted: Vec<WantedPet>) {
        self.commands.send(LoaderCommand::SetProjectPets(wanted));
    }

    pub fn set_width(&self, width: i32) {
        self.width.store(width, Ordering::Relaxed);
        self.commands.send(LoaderCommand::WidthChanged);
    }
}

/// The worker's own state.
struct LoaderThread {
    roots: Vec<PathBuf>,
    codex_home: PathBuf,
    cache: PathBuf,
    /// Frames that have been cut but not yet offered to the cache.
    uncached: Weak<Frames>,
    roster: Roster,
    choice: PetChoice,
    /// The last good version of the pet on screen.
    showing: Option<(Arc<Entry>, Arc<Frames>)>,
    projects: ProjectLoader,
    /// What we last logged about the wanted pet, so as not to log it at every look.
    warning: Option<String>,
    width: Arc<AtomicI32>,
    /// Used while `width` is unknown.
    guessed_width: i32,
    sender: MessageSender,
}

impl LoaderThread {
    fn run(mut self, mut inbox: Inbox<LoaderCommand>) {
        self.show_likeliest_pet();
        let (mut task, mut published) = (Task::FilesChanged, None);
        loop {
            let is_for_projects = matches!(task, Task::Command(LoaderCommand::SetProjectPets(_)));
            let needs_scan =
                !is_for_projects && !matches!(task, Task::Command(LoaderCommand::WidthChanged));
            if let Task::Command(LoaderCommand::SetRoots(roots)) = &mut task {
                self.roots = std::mem::take(roots);
            }
            if needs_scan {
                self.roster.rescan(&self.roots);
            }
            match task {
                Task::Command(LoaderCommand::Select(name, request)) => self.select(&name, request),
                Task::Command(LoaderCommand::Want(name)) => {
                    self.choice = PetChoice::new(Some(name))
                }
                Task::Command(LoaderCommand::SetProjectPets(it)) => self.projects.set_wanted(it),
                _ => {}
            }
            self.show_chosen_pet();
            self.warn_if_unplayable();
            self.projects.update(
                &mut self.roster,
                &self.cache,
                self.showing.as_ref(),
                &self.sender,
            );
            if needs_scan || is_for_projects {
                inbox.follow(self.paths_to_watch());
            }
            let latest = (self.roster.clone(), inbox.watch_failure());
            if published.replace(latest.clone()).as_ref() != Some(&latest) {
                self.sender.send(Message::Roster { roster: latest.0, watch_failure: latest.1 });
            }
            self.cache_frames();
            task = inbox.wait();
        }
    }

    /// This comes before the first scan, so that a large collection doesn't delay the pet.
    fn show_likeliest_pet(&mut self) {
        let likeliest = choice::likeliest(&self.roots, self.choice.wanted(), &self.codex_home);
        let Some(entry) = likeliest else { return };
        let stored = frame_cache::widths(&self.cache, &entry);
        if let Some(&latest) = stored.first().filter(|_| !stored.contains(&self.guessed_width)) {
            self.guessed_width = latest;
        }
        if let Ok(frames) = self.frames_of(&entry) {
            self.choice = PetChoice::new(Some(entry.name.clone()));
            self.show(Arc::new(entry), frames, LoadReason::Configured, None);
        }
    }

    fn select(&mut self, typed: &str, request: Option<RequestId>) {
        let loaded = self.roster.find(typed).map(|listing| listing.entry()).and_then(|entry| {
            match self.frames_of(&entry) {
                Ok(frames) => Ok((entry, frames)),
                Err(problem) => Err(format!("{} can't be played: {problem}", entry.name)),
            }
        });
        match (loaded, request) {
            (Ok((entry, frames)), request) => {
                self.choice = PetChoice::new(Some(entry.name.clone()));
                self.show(entry, frames, LoadReason::UserSelected, request);
            }
            (Err(cause), Some(request)) => self.sender.reply(request, Response::refused(cause)),
            (Err(cause), None) => tracing::warn!("{cause}"),
        }
    }

    fn show_chosen_pet(&mut self) {
        let showing = self.showing.as_ref().map(|(entry, _)| Listing::of(Arc::clone(entry)));
        let (roster, codex_home) = (self.roster.clone(), self.codex_home.clone());
        let mut pet_choice = std::mem::take(&mut self.choice);
        let selected = || choice::selected_in_codex(&codex_home);
        let chosen =
            pet_choice.choose(&roster.index(), showing.as_deref(), selected, |candidate| {
                let entry = choice::entry_of(&roster, candidate);
                Some((self.frames_of(&entry).ok()?, entry))
            });
        self.choice = pet_choice;
        let Some(((frames, entry), reason)) = chosen else { return };
        let is_same =
            |(old, shown): &(Arc<Entry>, _)| old.name == entry.name && Arc::ptr_eq(shown, &frames);
        if !self.showing.as_ref().is_some_and(is_same) {
            self.show(entry, frames, reason, None);
        }
    }

    fn paths_to_watch(&mut self) -> Vec<PathBuf> {
        let wanted = self.choice.wanted().and_then(|name| self.roster.find(name).ok()).cloned();
        let names = [
            self.showing.as_ref().map(|(entry, _)| entry.name.as_str()),
            wanted.as_ref().map(|listing| &*listing.name),
            self.choice.former_name(),
        ];
        let names = names.into_iter().flatten().chain(self.projects.names());
        let inside = self.roster.choose_watched(&Vec::from_iter(names));
        [self.roots.clone(), inside].concat()
    }

    fn warn_if_unplayable(&mut self) {
        let warning = self.choice.wanted().and_then(|name| match self.roster.find(name) {
            Ok(listing) => {
                let entry = listing.entry();
                entry.pet.as_ref().err().map(|problem| format!("{name} can't be played: {problem}"))
            }
            Err(cause) => Some(cause),
        });
        if let Some(new) = warning.as_ref().filter(|_| warning != self.warning) {
            tracing::warn!("{new}");
        }
        self.warning = warning;
    }

    /// Decodes only if what is on screen won't do.
    fn frames_of(&mut self, entry: &Entry) -> Result<Arc<Frames>, Problem> {
        let pet = entry.pet.as_ref().map_err(Problem::clone)?;
        let width = || match self.width.load(Ordering::Relaxed) {
            UNKNOWN => self.guessed_width,
            told => told,
        };
        if let Some((_, frames)) = self
            .showing
            .as_ref()
            .filter(|(shown, frames)| shown.plays_like(entry) && frames.suits(width()))
        {
            return Ok(Arc::clone(frames));
        }
        if let Some(frames) = frame_cache::load(&self.cache, entry, width()) {
            return Ok(Arc::new(frames));
        }
        let cut = pet.decode().and_then(|sheet| pet.cut_frames(&sheet, width()));
        cut.map(Arc::new)
            .inspect(|frames| self.uncached = Arc::downgrade(frames))
            .inspect_err(|problem| self.roster.mark_broken(entry, problem.clone()))
    }

    /// The frames on screen are swapped for the stored ones, which frees their memory.
    fn cache_frames(&mut self) {
        let fresh = std::mem::take(&mut self.uncached);
        if let Some((entry, frames)) = self.showing.clone()
            && fresh.as_ptr() == Arc::as_ptr(&frames)
            && entry.is_up_to_date()
            && let Some(stored) = frame_cache::store(&self.cache, &entry, &frames)
        {
            self.show(entry, Arc::new(stored), LoadReason::Transient, None);
        }
    }

    fn show(
        &mut self,
        entry: Arc<Entry>,
        frames: Arc<Frames>,
        reason: LoadReason,
        request: Option<RequestId>,
    ) {
        let name = entry.name.clone();
        self.showing = Some((entry, Arc::clone(&frames)));
        self.sender.event(Event::PetLoaded(LoadedPet { name, frames, reason, request }));
    }
}

/// Draws the menu's thumbnails on a thread of its own.
pub struct ThumbnailLoader {
    roster: Roster,
    worker: Worker<Arc<Listing>>,
}

impl ThumbnailLoader {
    pub fn start(paths: &Paths, sender: MessageSender) -> Self {
        let cache = paths.cache.join("thumbnails");
        let work = move |mut inbox: Inbox<Arc<Listing>>, _| {
            while let Some(pet) = inbox.next_command() {
                if let Some(sprite) = thumbnail::load(&pet.entry(), &cache) {
                    sender.event(Event::Thumbnail(pet.name.to_string(), Arc::new(sprite)));
                }
            }
        };
        let worker = Worker::start("thumbnails", || (), work).detached();
        Self { roster: Roster::default(), worker }
    }

    pub fn set_roster(&mut self, roster: Roster) {
        self.roster = roster;
    }

    pub fn load(&self, name: &str) {
        if let Some(pet) = self.roster.get(name) {
            self.worker.send(Arc::clone(pet));
        }
    }
}
