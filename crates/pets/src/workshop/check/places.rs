//! The check that a pet is in a folder where deskimp and Codex will find it.

use std::cell::OnceCell;
use std::collections::HashSet;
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
    codex_home: PathBuf,
    /// Read once, however many pets are checked.
    contents: OnceCell<Contents>,
}

/// The canonical paths of what the folders hold.
struct Contents {
    /// The pets that deskimp lists.
    listed: HashSet<PathBuf>,
    in_roots: HashSet<PathBuf>,
    in_codex_pets: HashSet<PathBuf>,
    in_codex_avatars: HashSet<PathBuf>,
}

impl PetRoots {
    pub fn new(roots: Vec<PathBuf>, codex_home: PathBuf) -> Self {
        Self { roots, codex_home, contents: OnceCell::new() }
    }

    fn read_contents(&self) -> Contents {
        let inside = |root: &PathBuf| {
            fs::read_dir(root).into_iter().flatten().flatten().map(|child| canonical(&child.path()))
        };
        let catalog = Catalog::scan(&self.roots, &Catalog::default());
        let folders = catalog.entries.iter().filter_map(|pet| pet.folder.as_deref());
        Contents {
            listed: folders.map(canonical).collect(),
            in_roots: self.roots.iter().flat_map(inside).collect(),
            in_codex_pets: inside(&self.codex_home.join("pets")).collect(),
            in_codex_avatars: inside(&self.codex_home.join("avatars")).collect(),
        }
    }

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
        let (contents, own) =
            (self.contents.get_or_init(|| self.read_contents()), canonical(folder));
        let is_listed = contents.listed.contains(&own);
        let is_avatar =
            contents.in_codex_avatars.contains(&own) && folder.join(MANIFEST_NAMES[1]).is_file();
        let rival = pets.join(&entry.name);
        let in_codex = contents.in_codex_pets.contains(&own)
            || is_avatar && !rival.join(MANIFEST_NAMES[0]).is_file();

        let mut blind = Vec::new();
        blind.extend((!is_listed).then_some(Validator::Deskimp));
        blind.extend(CODEX.into_iter().filter(|_| !in_codex));
        let namesakes = self.roots.iter().map(|root| root.join(&entry.name));
        let namesake = namesakes.filter(|other| other.is_dir()).find(|other| !is_ours(other));
        let install = "`deskimp install` with this folder copies it there";
        let fault = match namesake {
            Some(winner) if !is_listed && contents.in_roots.contains(&own) => Fault::new(
                FaultCode::Shadowed,
                format!("{} has the same name, and is found first", winner.display()),
                "rename one of the two folders",
            ),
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
    canonical(a) == canonical(b)
}

fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_built_in_pet_is_packed_by_its_own_name() {
        let places = PetRoots::new(Vec::new(), PathBuf::new());
        let faults = places.faults(&Entry::open_named(&[], "axolotl").unwrap());
        assert!(faults[0].fix.starts_with("`deskimp pack axolotl`"), "{}", faults[0].fix);
    }
}
