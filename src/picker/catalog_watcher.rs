//! The worker thread that watches the pets folders and the settings, and reports what is installed.

use std::sync::Arc;

use deskimp_agents::remote::wsl;
use deskimp_core::settings::Settings;
use deskimp_os::paths::Paths;
use deskimp_os::process;
use deskimp_os::worker::{Task, Worker};
use deskimp_pets::gallery::Location;
use deskimp_pets::pet::Problem;
use deskimp_pets::pet::catalog::{Catalog, Entry};
use deskimp_pets::pet::choice::{self, Claim};
use deskimp_pets::pet::roster::Roster;

use crate::storage::{settings_file, state_file};
use crate::ui;

/// The installed pets, and the settings that the Pets and Galleries pages need.
#[derive(Clone, PartialEq)]
pub struct CatalogSnapshot {
    pub catalog: Catalog,
    /// The pet that is on the desktop, or would be if deskimp were running.
    pub current: Option<Arc<Entry>>,
    pub is_mini: bool,
    pub galleries: [Location; 3],
    /// Warnings about anything that could not be read or watched.
    pub warnings: Vec<String>,
}

impl CatalogSnapshot {
    /// Whether this pet is the one on the desktop. In mini mode none is.
    pub fn is_showing(&self, name: &str) -> bool {
        !self.is_mini && self.current.as_ref().is_some_and(|current| current.name == name)
    }
}

/// Tells the watcher that a pet's sheet could not be decoded, so that it is listed as broken.
pub struct DecodeError {
    pub entry: Arc<Entry>,
    pub problem: Problem,
}

/// Starts the watcher. It reports a snapshot at once, and another after each change.
pub fn start(paths: &Paths, ctx: &egui::Context) -> Worker<DecodeError, CatalogSnapshot> {
    let paths = paths.clone();
    let watcher = Worker::start("catalog", ui::repainter(ctx), move |mut inbox, outbox| {
        let (own_paths, alarm) = (paths.clone(), inbox.alarm());
        process::spawn_named("wsl pets", move || {
            wsl::copy_pets(&own_paths);
            alarm();
        });
        let (mut settings, mut catalog) = (Settings::default(), Catalog::default());
        let mut published: Option<CatalogSnapshot> = None;
        loop {
            let parsed = settings_file::read(&paths.config_file(), &settings);
            let mut warnings = if parsed.is_unreadable { parsed.problems } else { Vec::new() };
            settings = parsed.settings;
            let roots = paths.pet_roots(&settings.pet_folders);
            catalog = Catalog::scan(&roots, &catalog);
            warnings.extend(catalog.unreadable.iter().map(Problem::to_string));
            warnings.extend(inbox.watch_failure());
            let showing = published.as_ref().and_then(|snapshot| snapshot.current.clone());
            let snapshot = CatalogSnapshot {
                current: current(&paths, &settings, &catalog, showing),
                catalog: catalog.clone(),
                is_mini: settings.preferences.mini,
                galleries: settings.galleries.clone(),
                warnings,
            };
            if published.as_ref() != Some(&snapshot) {
                outbox.send(snapshot.clone());
                published = Some(snapshot);
            }
            let inside = catalog.entries.iter().flat_map(|entry| entry.paths_to_watch());
            let files = [paths.config_file(), paths.state_file()];
            inbox.follow(files.into_iter().chain(roots).chain(inside));
            match inbox.next_task() {
                Some(Task::Command(DecodeError { entry, problem })) => {
                    catalog.mark_broken(&entry, problem)
                }
                Some(Task::FilesChanged) => {}
                None => return,
            }
        }
    });
    // A scan of a slow drive must not keep the window from closing.
    watcher.detached()
}

/// Finds the current pet by the same rules as the running pet, so that the two always agree.
fn current(
    paths: &Paths,
    settings: &Settings,
    catalog: &Catalog,
    showing: Option<Arc<Entry>>,
) -> Option<Arc<Entry>> {
    let recent = || state_file::read(&paths.state_file()).recent_pets.into_iter().next();
    let wanted = settings.pet.clone().or_else(recent);
    let is_acceptable = |entry: &Entry, claim| entry.pet.is_ok() || claim == Claim::Showing;
    choice::first(
        &Roster::of(catalog),
        wanted.as_deref(),
        showing,
        &paths.codex_home,
        is_acceptable,
    )
}
