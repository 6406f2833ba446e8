//! Whether deskimp, the Codex app and the Codex CLI would each take a pet, and if not, why.

mod cells;
pub(super) mod codex_cli;
mod files;
mod gaze;
mod key;
mod key_colour;
mod places;
mod report;
mod rim;

use std::path::Path;

pub use cells::remove_rims;
pub use files::{PetLayout, misnamed_format};
pub use places::PetRoots;
pub use report::{CellFinding, CheckReport, CheckVerdict, Fault, FaultCode, Validator};

use super::{PetSource, pet_folder};
use crate::pet::Problem;
use crate::pet::catalog::Entry;

/// Checks a pet. Without `places`, it checks only the pet's files and not where they are.
pub fn examine(entry: &Entry, places: Option<&PetRoots>) -> CheckReport {
    let mut faults = content_faults(entry).unwrap_or_else(|problem| vec![refusal(entry, &problem)]);
    faults.extend(places.into_iter().flat_map(|places| places.faults(entry)));
    faults.sort_by_key(|fault| {
        fault.stops.iter().min().map_or(u8::MAX, |&validator| validator as u8)
    });
    CheckReport {
        name: entry.name.clone(),
        display_name: entry.display_name(),
        folder: entry.folder.clone(),
        grid: entry.pet.as_ref().ok().map(|pet| pet.grid),
        faults,
    }
}

fn content_faults(entry: &Entry) -> Result<Vec<Fault>, Problem> {
    let source = PetSource::open(entry)?;
    let (pet, sheet) = (&source.pet, source.decode()?);
    let mut faults = files::faults(&source);
    faults.extend(codex_cli::faults(&source));
    match pet.verify_frames(&sheet) {
        Ok(()) => faults.extend(cells::faults(pet, &sheet)),
        Err(problem) => faults.push(
            Fault::new(FaultCode::Blank, problem.cause, "draw the pet, or download it again")
                .stopping(&[Validator::Deskimp, Validator::Strict]),
        ),
    }
    if entry.folder.as_ref().is_some_and(|folder| !pet_folder::may_change(folder)) {
        faults.iter_mut().for_each(|fault| fault.fixable = false);
    }
    Ok(faults)
}

/// The fault for a pet that could not be loaded at all.
fn refusal(entry: &Entry, problem: &Problem) -> Fault {
    let is_json = |file: &Path| file.extension().is_some_and(|e| e.eq_ignore_ascii_case("json"));
    let code = match &problem.file {
        file if Some(file) == entry.folder.as_ref() => FaultCode::NotAPet,
        file if is_json(file) => FaultCode::BadManifest,
        _ => FaultCode::BadSheet,
    };
    Fault::new(code, problem.brief(), problem.remedy).stopping(&Validator::ALL)
}
