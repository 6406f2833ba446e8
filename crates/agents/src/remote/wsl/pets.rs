//! The pets in running distributions.
//!
//! They are copied to our cache and played from there. Watching their own folders would keep a
//! distribution alive, and reading them later would start it again.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use deskimp_core::remote::Remote;
use deskimp_os::IS_WINDOWS;
use deskimp_os::paths::Paths;

use crate::remote::script;

/// Says the Windows path of each of the distribution's folders of pets.
const FIND_FOLDERS: &str = concat!(
    r#"tell() { [ ! -d "$2" ] || say "$1" "$(wslpath -w "$2")"; }; "#,
    r#"tell codex "${CODEX_HOME:-$HOME/.codex}/pets"; tell petdex "$HOME/.petdex/pets"; say done"#,
);
/// The file in each copy that names its distribution.
const ORIGIN: &str = ".distribution";
const MAX_FILE_BYTES: u64 = 64 << 20;

/// Brings our copies in line with each running distribution. Those of a stopped one are kept.
pub fn copy_pets(paths: &Paths) {
    for remote in super::running_remotes() {
        if let Err(error) = copy_from(&remote, &paths.wsl_pets_folder()) {
            tracing::warn!("cannot list the pets in {}: {error}", remote.name);
        }
    }
}

fn copy_from(remote: &Remote, copies: &Path) -> io::Result<()> {
    // It may have stopped while the one before it was read.
    super::check_running(remote).map_err(io::Error::other)?;
    let found = script::run_on(remote, FIND_FOLDERS, None)?;
    found.said("done").ok_or_else(|| io::Error::other("it did not answer"))?;
    // A folder on one of Windows' own drives is not the distribution's.
    let is_inside = |root: &String| {
        !IS_WINDOWS || [r"\\wsl.localhost\", r"\\wsl$\"].iter().any(|it| root.starts_with(it))
    };
    let origin = |copy: &Path| fs::read_to_string(copy.join(ORIGIN)).ok();
    let mut current = Vec::new();
    for root in ["codex", "petdex"].into_iter().filter_map(|it| found.said(it)).filter(is_inside) {
        for pet in entries(Path::new(&root))? {
            let copy = copies.join(pet.file_name().unwrap_or_default());
            let is_pet = ["pet.json", "avatar.json"].iter().any(|it| pet.join(it).is_file());
            if !is_pet
                || current.contains(&copy)
                || origin(&copy).is_some_and(|it| it != remote.name)
            {
                continue;
            }
            if origin(&copy).is_none() {
                fs::create_dir_all(&copy)?;
                fs::write(copy.join(ORIGIN), &remote.name)?;
            }
            if let Err(error) = copy_files(&pet, &copy) {
                tracing::warn!("cannot read {}: {error}", pet.display());
            }
            current.push(copy);
        }
    }
    let is_gone = |copy: &PathBuf| {
        !current.contains(copy) && origin(copy).is_some_and(|it| it == remote.name)
    };
    entries(copies).into_iter().flatten().filter(is_gone).try_for_each(fs::remove_dir_all)
}

/// Copies the manifests and pictures that have changed, and removes those that are gone.
fn copy_files(pet: &Path, copy: &Path) -> io::Result<()> {
    let stamp = |file: &Path| file.metadata().and_then(|it| Ok((it.len(), it.modified()?)));
    let is_part = |file: &PathBuf| {
        let has = |kind: &&str| file.extension().is_some_and(|it| it.eq_ignore_ascii_case(kind));
        ["json", "webp", "png"].iter().any(has) && file.is_file()
    };
    for file in entries(pet)?.into_iter().filter(is_part) {
        let target = copy.join(file.file_name().unwrap_or_default());
        let (bytes, modified) = stamp(&file)?;
        if bytes <= MAX_FILE_BYTES && stamp(&target).ok() != Some((bytes, modified)) {
            let partial = copy.join(format!(".partial-{}", std::process::id()));
            let mut written = File::create(&partial)?;
            io::copy(&mut File::open(&file)?, &mut written)?;
            written.set_modified(modified)?;
            drop(written);
            fs::rename(partial, target)?;
        }
    }
    let is_gone = |file: &PathBuf| !pet.join(file.file_name().unwrap_or_default()).exists();
    entries(copy)?.into_iter().filter(is_part).filter(is_gone).try_for_each(fs::remove_file)
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}
