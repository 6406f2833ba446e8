//! `list` and `use`. Neither needs a display or a running pet.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};
use std::thread;

use anyhow::{Context, anyhow};
use deskimp_agents::remote::wsl;
use deskimp_core::model::text::one_line;
use deskimp_core::protocol::Request;
use deskimp_core::settings::{Change, Settings};
use deskimp_os::paths::Paths;
use deskimp_pets::pet::Problem;
use deskimp_pets::pet::catalog::{Catalog, Entry};
use serde::Serialize;

use crate::control::client;
use crate::project_pets;
use crate::storage::settings_file;

/// The most pets whose sheets are decoded to find damage. With more, decoding would be too slow.
const MAX_TO_DECODE: usize = 50;

const NOT_DECODED: &str = "its sheet was not decoded; `deskimp check NAME` does that";

/// One pet in the output of `deskimp list`.
#[derive(Serialize)]
struct ListedPet<'a> {
    name: &'a str,
    display_name: String,
    /// The pet's folder, or `None` for a built-in pet.
    path: Option<String>,
    version: Option<i32>,
    ok: bool,
    problem: Option<String>,
    notes: Vec<&'a str>,
}

impl<'a> ListedPet<'a> {
    fn new(entry: &'a Entry) -> Self {
        let pet = entry.pet.as_ref();
        Self {
            name: &entry.name,
            display_name: entry.display_name(),
            path: entry.folder.as_ref().map(|folder| folder.display().to_string()),
            version: pet.ok().map(|pet| pet.grid.version()),
            ok: pet.is_ok(),
            problem: pet.err().map(Problem::to_string),
            notes: pet.iter().flat_map(|pet| &pet.notes).map(String::as_str).collect(),
        }
    }
}

pub fn list(out: &mut impl Write, paths: &Paths, json: bool) -> anyhow::Result<()> {
    wsl::copy_pets(paths);
    let catalog = verified_catalog(paths, &settings_or_defaults(paths));
    catalog.unreadable.iter().for_each(|problem| tracing::warn!("{problem}"));
    let mut listed: Vec<_> = catalog.entries.iter().map(|entry| ListedPet::new(entry)).collect();
    let caveat = decoding_caveat(&catalog);
    if json {
        let undecoded = listed.iter_mut().filter(|pet| pet.ok && pet.path.is_some());
        undecoded.for_each(|pet| pet.notes.extend(caveat.as_ref().map(|_| NOT_DECODED)));
        return Ok(writeln!(out, "{}", serde_json::to_string_pretty(&listed)?)?);
    }
    let width = listed.iter().map(|pet| pet.name.chars().count()).max().unwrap_or(0).min(40);
    for pet in &listed {
        let name = one_line(pet.name, 255);
        let built_in = if pet.path.is_none() { " (built in)" } else { "" };
        match (&pet.problem, pet.version) {
            (None, Some(version)) => {
                writeln!(out, "{name:width$}  v{version}  {}{built_in}", pet.display_name)?
            }
            (problem, _) => writeln!(
                out,
                "{name:width$}  broken: {}",
                one_line(problem.as_deref().unwrap_or_default(), 2000)
            )?,
        }
        for note in &pet.notes {
            writeln!(out, "{:width$}      note: {note}", "")?;
        }
    }
    caveat.iter().for_each(|caveat| tracing::warn!("{caveat}"));
    Ok(())
}

/// What [`verified_catalog`] has left unchecked, if anything.
pub fn decoding_caveat(catalog: &Catalog) -> Option<String> {
    (catalog.newest_first().len() > MAX_TO_DECODE).then(|| {
        format!(
            "with over {MAX_TO_DECODE} pets, only the sheets' headers were read; \
             `deskimp check NAME` decodes one"
        )
    })
}

/// Switches the running pet, or else saves the choice in the settings.
pub fn switch(paths: &Paths, typed: String) -> anyhow::Result<()> {
    look_in_wsl(paths, &typed);
    if client::try_send(paths, &Request::Use { name: typed.clone() })?.is_some() {
        return Ok(());
    }
    settings_file::write(&paths.config_file(), &Change::Pet(playable_name(paths, &typed)?))
}

/// Gives the project in `folder` a pet. With no name, it is left to the main pet.
pub fn switch_project(paths: &Paths, typed: Option<&str>, folder: &Path) -> anyhow::Result<()> {
    let Some(typed) = typed else { return project_pets::take_away(paths, folder) };
    look_in_wsl(paths, typed);
    project_pets::give(paths, folder, &playable_name(paths, typed)?)
}

/// Copies WSL's pets if none of ours has this name.
fn look_in_wsl(paths: &Paths, typed: &str) {
    if deskimp_os::wsl::has_distributions()
        && scan(paths, &settings_or_defaults(paths)).find(typed).is_err()
    {
        wsl::copy_pets(paths);
    }
}

fn playable_name(paths: &Paths, typed: &str) -> anyhow::Result<String> {
    let catalog = scan(paths, &settings_or_defaults(paths));
    let entry = catalog.find(typed).map_err(|cause| anyhow!(cause))?;
    verify(entry).with_context(|| format!("{} can't be played", entry.name))?;
    Ok(entry.name.clone())
}

/// Scans the pets and, unless there are very many, decodes each one to find damaged sheets.
pub fn verified_catalog(paths: &Paths, settings: &Settings) -> Catalog {
    let mut catalog = scan(paths, settings);
    let pets: Vec<_> = catalog.newest_first().into_iter().cloned().collect();
    if pets.len() > MAX_TO_DECODE {
        return catalog;
    }
    let threads = thread::available_parallelism().map_or(1, |count| count.get().min(4));
    let failures = |share: &[Arc<Entry>]| -> Vec<_> {
        share.iter().filter_map(|entry| Some((Arc::clone(entry), verify(entry).err()?))).collect()
    };
    thread::scope(|scope| {
        let shares = pets.chunks(pets.len().div_ceil(threads).max(1));
        let workers: Vec<_> = shares.map(|share| scope.spawn(move || failures(share))).collect();
        for (entry, problem) in
            workers.into_iter().flat_map(|worker| worker.join().expect("the loader never panics"))
        {
            catalog.mark_broken(&entry, problem);
        }
    });
    catalog
}

/// The folders in which to look for pets.
pub fn roots(paths: &Paths) -> Vec<PathBuf> {
    paths.pet_roots(&settings_or_defaults(paths).pet_folders)
}

pub fn scan(paths: &Paths, settings: &Settings) -> Catalog {
    Catalog::scan(&paths.pet_roots(&settings.pet_folders), &Catalog::default())
}

fn verify(entry: &Entry) -> Result<(), Problem> {
    let pet = entry.pet.as_ref().map_err(Problem::clone)?;
    pet.verify_frames(&pet.decode()?.pixels)
}

/// Reads the settings, and warns of any problems in them.
pub fn settings_or_defaults(paths: &Paths) -> Settings {
    let parsed = settings_file::read(&paths.config_file(), &Settings::default());
    warn_of_settings(&parsed.problems);
    parsed.settings
}

/// Warns of problems in the settings, only once even if a command reads them several times.
pub fn warn_of_settings(problems: &[String]) {
    static WARNED: Once = Once::new();
    WARNED.call_once(|| problems.iter().for_each(|problem| tracing::warn!("{problem}")));
}
