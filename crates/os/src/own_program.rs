//! Telling whether another process runs the same program as this one.

use std::path::{Component, Path};

use crate::processes;

/// Whether the process runs our program, or the version of it that an upgrade has replaced.
pub fn is_run_by(pid: u32) -> bool {
    let programs = processes::program(std::process::id()).zip(processes::program(pid));
    programs.is_some_and(|(ours, theirs)| is_same_installation(&ours, &theirs))
}

/// An upgrade either replaces the file, and then the old one's name gains the suffix
/// " (deleted)" or ".old", or it installs beside it, in a folder that is named after the version.
fn is_same_installation(ours: &Path, theirs: &Path) -> bool {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let name =
        |path: &Path| name(path).trim_end_matches(" (deleted)").trim_end_matches(".old").to_owned();
    let has_our_name = name(theirs) == name(ours);
    let is_version = |folder: &Component| {
        let name = folder.as_os_str().to_string_lossy();
        name.contains('.') && name.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit())
    };
    let [ours, theirs] =
        [ours, theirs].map(|path| path.parent().unwrap_or(path).components().collect::<Vec<_>>());
    let is_alike = |(a, b): (&Component, &Component)| a == b || (is_version(a) && is_version(b));
    has_our_name && ours.len() == theirs.len() && ours.iter().zip(&theirs).all(is_alike)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_upgraded_program_is_still_ours_and_a_namesake_is_not() {
        for (ours, theirs, expected) in [
            ("/usr/bin/deskimp", "/usr/bin/deskimp", true),
            ("/usr/bin/deskimp", "/usr/bin/deskimp (deleted)", true),
            ("/usr/bin/deskimp (deleted)", "/usr/bin/deskimp", true),
            ("/apps/deskimp.exe", "/apps/deskimp.exe.old", true),
            ("/Cellar/deskimp/1.1/bin/deskimp", "/Cellar/deskimp/1.0/bin/deskimp", true),
            ("/usr/bin/deskimp", "/tmp/bin/deskimp", false),
            ("/usr/bin/deskimp", "/tmp/deskimp (deleted)", false),
            ("/usr/bin/deskimp", "/usr/bin/x/deskimp", false),
            ("/usr/bin/deskimp", "/usr/bin/deskimp2", false),
            ("/usr/bin/deskimp", "/usr/bin/python3", false),
        ] {
            let found = is_same_installation(Path::new(ours), Path::new(theirs));
            assert_eq!(found, expected, "{ours} and {theirs}");
        }
    }
}
