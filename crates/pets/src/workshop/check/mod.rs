//! Whether deskimp, the Codex app and the Codex CLI would each take a pet, and if not, why.

mod cells;
pub(super) mod codex_cli;
mod files;
mod gaze;
pub(super) mod key;
mod key_colour;
pub(super) mod loose;
mod places;
mod report;
mod rim;
mod target;

use std::path::Path;

pub use cells::remove_rims;
pub use files::{PetLayout, misnamed_format};
pub use places::PetRoots;
pub use report::{CellFinding, CheckReport, CheckVerdict, Fault, FaultCode, Validator};
pub use target::{CheckTarget, CheckTargets};

use super::{PetSource, pet_folder};
use crate::pet::Problem;
use crate::pet::catalog::Entry;

/// Checks a pet. Without `places`, it checks only the pet's files and not where they are.
pub fn examine(entry: &Entry, places: Option<&PetRoots>) -> CheckReport {
    let folder = entry.folder.as_deref();
    let found = PetSource::open(entry).and_then(|source| source_faults(&source));
    let mut faults = found.unwrap_or_else(|problem| vec![refusal(folder, &problem)]);
    if folder.is_some_and(|folder| !pet_folder::may_change(folder)) {
        faults.iter_mut().for_each(|fault| fault.fixable = false);
    }
    faults.extend(places.into_iter().flat_map(|places| places.faults(entry)));
    sort(&mut faults);
    CheckReport {
        name: entry.name.clone(),
        display_name: entry.display_name(),
        folder: entry.folder.clone(),
        grid: entry.pet.as_ref().ok().map(|pet| pet.grid),
        faults,
    }
}

/// Puts the most serious faults first.
fn sort(faults: &mut [Fault]) {
    faults.sort_by_key(|fault| {
        fault.stops.iter().min().map_or(u8::MAX, |&validator| validator as u8)
    });
}

/// The faults in a pet's two files.
fn source_faults(source: &PetSource) -> Result<Vec<Fault>, Problem> {
    let (pet, sheet) = (&source.pet, source.decode()?);
    let mut faults = files::faults(source);
    faults.extend(codex_cli::faults(source));
    match pet.verify_frames(&sheet) {
        Ok(()) => faults.extend(cells::faults(pet, &sheet)),
        Err(problem) => faults.push(
            Fault::new(FaultCode::Blank, problem.cause, "draw the pet, or download it again")
                .stopping(&[Validator::Deskimp, Validator::Strict]),
        ),
    }
    Ok(faults)
}

/// The fault for a pet that could not be loaded at all.
fn refusal(folder: Option<&Path>, problem: &Problem) -> Fault {
    let is_json = |file: &Path| file.extension().is_some_and(|e| e.eq_ignore_ascii_case("json"));
    let code = match &problem.file {
        file if Some(file.as_path()) == folder => FaultCode::NotAPet,
        file if is_json(file) => FaultCode::BadManifest,
        _ => FaultCode::BadSheet,
    };
    Fault::new(code, problem.brief(), problem.remedy).stopping(&Validator::ALL)
}
