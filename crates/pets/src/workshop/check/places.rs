//! The check that a pet is in a folder where deskimp and Codex will find it.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Fault, FaultCode, Validator};
use crate::pet::catalog::{Catalog, Entry};
use crate::pet::folder::MANIFEST_NAMES;

const CODEX: [Validator; 2] = [Validator::CodexApp, Validator::CodexCli];

/// The folders in which deskimp and Codex look for pets.
pub struct PetRoots {
    /// The folders in which deskimp looks. If two pets have the same name, the earlier one wins.
    pub roots: Vec<PathBuf>,
    pub codex_home: PathBuf,
}

impl PetRoots {
    pub(super) fn faults(&self, entry: &Entry) -> Vec<Fault> {
        let pets = self.codex_home.join("pets");
        let Some(folder) = &entry.folder else {
            let name = &entry.name;
            let fix = format!(
                "`deskimp pack {name}` makes a zip of it, and `deskimp install` takes that"
            );
            return vec![
                Fault::new(FaultCode::NotInCodex, "it is built into deskimp", fix).stopping(&CODEX),
            ];
        };
        let is_ours = |other: &Path| same_folder(other, folder);
        let holds_it = |root: &Path| {
            fs::read_dir(root).into_iter().flatten().flatten().any(|child| is_ours(&child.path()))
        };
        let catalog = Catalog::scan(&self.roots, &Catalog::default());
        let is_listed =
            catalog.entries.iter().any(|pet| pet.folder.as_deref().is_some_and(is_ours));
        let is_avatar =
            holds_it(&self.codex_home.join("avatars")) && folder.join(MANIFEST_NAMES[1]).is_file();
        let rival = pets.join(&entry.name);
        let in_codex = holds_it(&pets) || is_avatar && !rival.join(MANIFEST_NAMES[0]).is_file();

        let mut blind = Vec::new();
        blind.extend((!is_listed).then_some(Validator::Deskimp));
        blind.extend(CODEX.into_iter().filter(|_| !in_codex));
        let namesakes = self.roots.iter().map(|root| root.join(&entry.name));
        let namesake = namesakes.filter(|other| other.is_dir()).find(|other| !is_ours(other));
        let install = "`deskimp install` with this folder copies it there";
        let fault = match namesake {
            Some(winner) if !is_listed && self.roots.iter().any(|root| holds_it(root)) => {
                Fault::new(
                    FaultCode::Shadowed,
                    format!("{} has the same name, and is found first", winner.display()),
                    "rename one of the two folders",
                )
            }
            Some(installed) if !is_listed => Fault::new(
                FaultCode::NotInstalled,
                format!("the pet installed under this name is {}", installed.display()),
                "`deskimp install --force` with this folder replaces it",
            ),
            None if !is_listed => Fault::new(
                FaultCode::NotInstalled,
                format!("it is not in {}", pets.display()),
                install,
            ),
            _ if !in_codex => {
                let message = format!("Codex looks in {}, and it is not there", pets.display());
                Fault::new(FaultCode::NotInCodex, message, install)
            }
            Some(hidden) => Fault::new(
                FaultCode::Shadows,
                format!("it hides {}, which has the same name", hidden.display()),
                "rename one of the two folders, if you want both",
            ),
            None => return Vec::new(),
        };
        vec![fault.stopping(&blind)]
    }
}

pub(super) fn same_folder(a: &Path, b: &Path) -> bool {
    a == b || matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_built_in_pet_is_packed_by_its_own_name() {
        let places = PetRoots { roots: Vec::new(), codex_home: PathBuf::new() };
        let faults = places.faults(&Entry::open_named(&[], "axolotl").unwrap());
        assert!(faults[0].fix.starts_with("`deskimp pack axolotl`"), "{}", faults[0].fix);
    }
}
