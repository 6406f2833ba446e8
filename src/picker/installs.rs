//! The picker's jobs that install pets.

use std::path::Path;
use std::sync::Arc;

use deskimp_core::model::text::one_line;
use deskimp_pets::workshop::collection::Collection;
use deskimp_pets::workshop::install::{self, NameTaken};

use super::jobs::{IfTaken, JobOutcome, PendingInstall};
use super::layout::count_of_pets;

/// Installs the pet in a dropped file or folder. If it holds several, the user is asked first.
pub fn install_file(folder: &Path, path: &Path) -> anyhow::Result<JobOutcome> {
    let collection = Collection::open(path)?;
    let [pet] = &collection.pets[..] else { return Ok(JobOutcome::Several(Arc::new(collection))) };
    let mut package = collection.package(pet)?;
    package.notes.extend(collection.skipped.iter().map(|problem| format!("skipped {problem}")));
    install_into(folder, Box::new(PendingInstall { package, listed_as: None }), IfTaken::Ask)
}

/// Installs some pets of a collection, and sums up how it went. Progress, and each pet whose name
/// another has, go to `report`.
pub fn install_chosen(
    folder: &Path,
    collection: &Collection,
    chosen: &[usize],
    report: &dyn Fn(JobOutcome),
) -> JobOutcome {
    let (mut installed, mut unchanged, mut failures) = (0, 0, Vec::new());
    for (number, &index) in (1..).zip(chosen) {
        report(JobOutcome::Message(format!("Installing {number} of {}…", chosen.len())));
        let pet = &collection.pets[index];
        let outcome = collection.package(pet).map_err(Into::into).and_then(|package| {
            if install::is_installed(folder, &pet.name, &package) {
                return Ok(None);
            }
            let pending = Box::new(PendingInstall { package, listed_as: None });
            install_into(folder, pending, IfTaken::Ask).map(Some)
        });
        match outcome {
            Ok(None) => unchanged += 1,
            Ok(Some(outcome @ JobOutcome::Installed { .. })) if chosen.len() == 1 => {
                return outcome;
            }
            Ok(Some(outcome)) => {
                installed += usize::from(matches!(outcome, JobOutcome::Installed { .. }));
                report(outcome);
            }
            Err(error) => failures.push((pet.name.as_str(), error)),
        }
    }
    let mut summary = format!("Installed {}.", count_of_pets(installed));
    if unchanged > 0 {
        summary += &format!(" You had {} already.", count_of_pets(unchanged));
    }
    let Some((_, first)) = failures.first() else { return JobOutcome::Message(summary) };
    let names: Vec<_> = failures.iter().map(|(name, _)| *name).collect();
    let names = one_line(&names.join(", "), 200);
    JobOutcome::Failed(one_line(&format!("{summary} Could not install {names}. {first:#}"), 600))
}

pub fn install_into(
    folder: &Path,
    pending: Box<PendingInstall>,
    if_taken: IfTaken,
) -> anyhow::Result<JobOutcome> {
    let is_taken = |name: &String| {
        install::ensure_name_is_free(folder, name).is_err_and(|error| error.is::<NameTaken>())
    };
    let mut name = pending.name().to_owned();
    if if_taken == IfTaken::KeepBoth && is_taken(&name) {
        let free = install::numbered(&name).find(|name| !is_taken(name));
        name = free.unwrap_or(name);
    }
    match install::put(folder, &name, &pending.package, if_taken == IfTaken::Replace) {
        Err(error) if error.is::<NameTaken>() && if_taken == IfTaken::Ask => {
            Ok(JobOutcome::Taken(pending))
        }
        Err(error) => Err(error),
        Ok(installed) => Ok(JobOutcome::Installed {
            name: installed.name,
            listed_as: pending.listed_as,
            notes: [pending.package.notes, installed.notes].concat(),
        }),
    }
}
