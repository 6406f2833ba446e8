//! The picker's jobs, such as choosing, installing or removing a pet. One thread runs them in
//! order.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use deskimp_core::model::text::one_line;
use deskimp_core::protocol::Request;
use deskimp_core::settings::Change;
use deskimp_os::paths::Paths;
use deskimp_os::process;
use deskimp_os::worker::Worker;
use deskimp_pets::pet::catalog::Entry;
use deskimp_pets::workshop::collection::Collection;
use deskimp_pets::workshop::install::Package;
use deskimp_pets::workshop::{fix, remove};

use super::installs::{self, install_into};
use crate::ask::project::{self, Project};
use crate::control::client;
use crate::storage::settings_file;
use crate::{project_pets, ui};

/// Something slow that the user asked the picker to do.
pub enum PickerJob {
    Use(Arc<Entry>),
    /// Gives the pet to the project in this folder.
    UseFor(Arc<Entry>, PathBuf),
    /// Finds the projects that the pet could be given to.
    ListProjects(Arc<Entry>),
    Mini,
    Fix(Arc<Entry>),
    Remove(Arc<Entry>),
    /// Opens a folder in the file manager. `None` means the pets folder.
    Open(Option<PathBuf>),
    InstallFile(PathBuf),
    Install(Box<PendingInstall>, IfTaken),
    /// Installs the pets that have these indices in the collection.
    InstallFrom(Arc<Collection>, Vec<usize>),
}

/// A pet that is ready to be installed.
pub struct PendingInstall {
    pub package: Package,
    /// The install name of the gallery's listing, if it came from one.
    pub listed_as: Option<String>,
}

impl PendingInstall {
    pub fn name(&self) -> &str {
        self.package.name.as_deref().unwrap_or("pet")
    }
}

/// What to do when a pet with the same name is already installed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfTaken {
    Ask,
    Replace,
    KeepBoth,
}

/// The result of a [`PickerJob`].
pub enum JobOutcome {
    /// It worked, and needs no message.
    Done,
    Message(String),
    Failed(String),
    Installed {
        name: String,
        listed_as: Option<String>,
        notes: Vec<String>,
    },
    Taken(Box<PendingInstall>),
    Projects(Arc<Entry>, Vec<Project>),
    /// A dropped file holds several pets, from which the user must choose.
    Several(Arc<Collection>),
}

/// Starts the worker. Jobs that were sent just before the window closes still get done.
pub fn start(paths: &Paths, ctx: &egui::Context) -> Worker<PickerJob, JobOutcome> {
    let paths = paths.clone();
    Worker::start("jobs", ui::repainter(ctx), move |mut inbox, outbox| {
        let run = move |job| {
            let failed = |error| JobOutcome::Failed(one_line(&format!("{error:#}"), 600));
            outbox
                .send(perform(&paths, job, &|outcome| outbox.send(outcome)).unwrap_or_else(failed));
        };
        while let Some(job) = inbox.next_command() {
            if let PickerJob::Open(_) = job {
                // Opening may block until the file manager exits, so it gets its own thread.
                let run = run.clone();
                process::spawn_named("opener", move || run(job));
            } else {
                run(job);
            }
        }
    })
}

/// Does one job. A long one gives its earlier outcomes to `report`.
fn perform(
    paths: &Paths,
    job: PickerJob,
    report: &dyn Fn(JobOutcome),
) -> anyhow::Result<JobOutcome> {
    match job {
        PickerJob::Use(entry) => {
            let name = entry.name.clone();
            send_or_save(paths, &Request::Use { name: name.clone() }, &Change::Pet(name))?;
            let was_mini = settings_file::read(&paths.config_file(), &Default::default())
                .settings
                .preferences
                .mini;
            let is_running = if was_mini {
                send_or_save(paths, &Request::Mini { on: false }, &Change::Mini(false))?
            } else {
                client::try_send(paths, &Request::Status)?.is_some()
            };
            Ok(chosen(&entry.display_name(), is_running))
        }
        PickerJob::UseFor(entry, folder) => {
            project_pets::give(paths, &folder, &entry.name)?;
            let (pet, folder) = (entry.display_name(), project::shown(&folder, &paths.home));
            Ok(JobOutcome::Message(format!("{pet} will show while {folder} has threads.")))
        }
        PickerJob::ListProjects(entry) => {
            let mut folders = project::offered(paths);
            folders.retain(|folder| *folder != paths.home);
            Ok(JobOutcome::Projects(entry, project::named(&folders, &paths.home)))
        }
        PickerJob::Mini => Ok(chosen(
            "Mini",
            send_or_save(paths, &Request::Mini { on: true }, &Change::Mini(true))?,
        )),
        PickerJob::Fix(entry) => fix_pet(paths, &entry),
        PickerJob::Remove(entry) => {
            remove::remove(&entry)?;
            Ok(JobOutcome::Message(format!("Moved {} to the trash.", entry.display_name())))
        }
        PickerJob::Open(folder) => {
            let folder = folder.map_or_else(|| create_folder(paths.pets_folder()), Ok)?;
            // The pet may be a zip or a broken link, so open the nearest folder that exists.
            let folder = folder.ancestors().find(|path| path.is_dir()).unwrap_or(&folder);
            process::open(folder.as_os_str()).map(|()| JobOutcome::Done)
        }
        PickerJob::InstallFile(path) => installs::install_file(&paths.pets_folder(), &path),
        PickerJob::InstallFrom(collection, chosen) => {
            Ok(installs::install_chosen(&paths.pets_folder(), &collection, &chosen, report))
        }
        PickerJob::Install(pending, if_taken) => {
            install_into(&paths.pets_folder(), pending, if_taken)
        }
    }
}

fn create_folder(folder: PathBuf) -> anyhow::Result<PathBuf> {
    fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    Ok(folder)
}

/// Sends the request to the running pet, or else writes the change to the settings. Returns whether
/// a pet is running.
fn send_or_save(paths: &Paths, request: &Request, change: &Change) -> anyhow::Result<bool> {
    let is_running = client::try_send(paths, request)?.is_some();
    if !is_running {
        settings_file::write(&paths.config_file(), change)?;
    }
    Ok(is_running)
}

/// The outcome of choosing a pet. It needs a message only if no pet is running to show the change.
fn chosen(name: &str, is_running: bool) -> JobOutcome {
    if is_running {
        return JobOutcome::Done;
    }
    JobOutcome::Message(format!("{name} will show when you start deskimp."))
}

/// The entry's path, if the entry is a zip that has not been unpacked.
pub fn zip_of(entry: &Entry) -> Option<&Path> {
    entry.folder.as_deref().filter(|path| path.is_file())
}

fn fix_pet(paths: &Paths, entry: &Entry) -> anyhow::Result<JobOutcome> {
    if let Some(zip) = zip_of(entry) {
        // Unpack it beside itself, since a zip is not listed once a folder has its name.
        let name = zip.file_stem().map(|stem| stem.to_string_lossy().into_owned());
        let collection = Collection::open(zip)?;
        let Some(pet) = collection.main() else {
            return Ok(JobOutcome::Several(Arc::new(collection)));
        };
        let package = Package { name, ..collection.package(pet)? };
        let beside = zip.parent().context("the zip is in no folder")?;
        return install_into(
            beside,
            Box::new(PendingInstall { package, listed_as: None }),
            IfTaken::KeepBoth,
        );
    }
    let name = entry.display_name();
    Ok(JobOutcome::Message(match fix::apply(entry, &paths.state.join("originals"))? {
        Some(fixed) => format!("Fixed {name}. The original is in {}.", fixed.original.display()),
        None => format!("{name} has nothing left that can be fixed for you."),
    }))
}
