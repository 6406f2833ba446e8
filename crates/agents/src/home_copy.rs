//! Telling a copy of an agent's home from the home that its process uses. A copy that was made
//! during a turn names a living process, but is never written again.

use std::path::{Path, PathBuf};

use deskimp_os::IS_WINDOWS;
use deskimp_os::file_version::FileVersion;
use deskimp_os::processes::Variables;

/// The home of a running agent: the folder that its `variable` names, or else `usual` in its user's.
pub fn home_of(pid: u32, variable: &str, usual: &str) -> Option<PathBuf> {
    let variables = Variables::of(pid);
    let get = |name| variables.get(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    get(variable)
        .or_else(|| Some(get(if IS_WINDOWS { "USERPROFILE" } else { "HOME" })?.join(usual)))
}

/// Whether `own`, the file that a process keeps, is in another folder than the one that we `found`.
pub fn is_copy(found: &Path, own: &Path) -> bool {
    // The folders are compared, since the file itself may be replaced at each change.
    let folder = |file: &Path| Some(FileVersion::of(file.parent()?)?.identity);
    own.exists() && folder(own) != folder(found)
}
