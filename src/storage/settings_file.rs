//! Reading and writing `config.toml`.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use deskimp_core::protocol::Request;
use deskimp_core::settings::{Change, Doubt, Parsed, Settings, edit, parse, template};
use deskimp_os::paths::Paths;
use deskimp_os::text_file::{self, Encoding};
use deskimp_os::{atomic, rewrite};

use crate::control::client;

const MAX_BYTES: u64 = 1 << 20;
/// How many times an edit is tried, `PAUSE` apart, while someone else is writing the file.
const TRIES: u32 = 100;
const PAUSE: Duration = Duration::from_millis(20);

/// Reads the settings. A missing or blank file gives the defaults, but never undoes a private choice
/// in the `last` settings. An unreadable one gives those settings, with privacy on and the
/// galleries off. Each problem names the file.
pub fn read(path: &Path, last: &Settings) -> Parsed {
    let unreadable = |doubt, problem| Parsed::unreadable(last, doubt, problem);
    let mut parsed = match read_bytes(path) {
        Ok(bytes) => match text_file::decode(&bytes.unwrap_or_default()).content {
            text if text.trim().is_empty() => Parsed::vanished(last),
            text => parse(&text).unwrap_or_else(|error| {
                unreadable(Doubt::BrokenLine(error.line), error.to_string())
            }),
        },
        Err(error) if error.kind() == ErrorKind::NotFound => {
            unreadable(Doubt::BrokenLink, error.to_string())
        }
        Err(error) => unreadable(Doubt::Unreadable, format!("cannot read it: {error}")),
    };
    for problem in &mut parsed.problems {
        *problem = format!("{}: {problem}", path.display());
    }
    parsed
}

/// Writes one change, and refuses to touch a file that it cannot read whole. A lock orders
/// deskimp's own processes, and anything that another program writes meanwhile is kept.
pub fn write(path: &Path, change: &Change) -> anyhow::Result<()> {
    write_with(path, |text| edit(text, change))
}

/// Fails if `edit` would refuse the file as it is now. Nothing is written.
pub fn try_edit(path: &Path, edit: impl Fn(&str) -> Result<String, String>) -> anyhow::Result<()> {
    let bytes = read_bytes(path).with_context(|| format!("cannot read {}", path.display()))?;
    let text = text_file::decode(&bytes.unwrap_or_default()).content;
    parse(&text).with_context(|| path.display().to_string())?;
    edit(&text).map(drop).map_err(|cause| anyhow!(cause))
}

/// As [`write`], for a change that depends on what the file says.
pub fn write_with(
    path: &Path,
    edit: impl Fn(&str) -> Result<String, String>,
) -> anyhow::Result<()> {
    let name = path.display();
    let (cannot_read, cannot_write) =
        (|| format!("cannot read {name}"), || format!("cannot write {name}"));
    // Read before locking. Locking creates the folder, and its error would not mention a broken
    // link.
    read_bytes(path).with_context(cannot_read)?;
    let _turn = atomic::lock_dir(path).with_context(cannot_write)?;
    let template = template::text();
    for _ in 0..TRIES {
        let old = read_bytes(path).with_context(cannot_read)?;
        let text = text_file::decode(old.as_deref().unwrap_or(template.as_bytes()));
        if text.encoding == Encoding::NotUnicode {
            bail!("{name}: it is not Unicode text; save it as UTF-8");
        }
        let edited = edit(&text.content).map_err(|cause| anyhow!("{name}: {cause}"))?;
        // Check for a read-only file, which an atomic write would replace without noticing.
        if path.metadata().is_ok_and(|file| file.permissions().readonly()) {
            bail!("{name} is read-only; make it writable, or make the change by hand");
        }
        if rewrite::replace(path, old.as_deref(), edited.as_bytes()).with_context(cannot_write)? {
            return Ok(());
        }
        std::thread::sleep(PAUSE);
    }
    bail!("another program is writing {name}; try again once it has finished")
}

/// Reads the file, or returns `None` if there is none. A broken link is an error, since the user
/// does have settings behind it.
fn read_bytes(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match text_file::read_bytes(path, MAX_BYTES) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let Some(link) = path.ancestors().find(|it| it.is_symlink() && !it.exists()) else {
                return Ok(None);
            };
            let cause = format!(
                "the link {} leads nowhere; bring back what it led to, or remove it",
                link.display()
            );
            Err(io::Error::new(ErrorKind::NotFound, cause))
        }
        other => other.map(Some),
    }
}

/// Returns once a running pet has read the file again.
pub fn tell_running_pet(paths: &Paths) {
    if let Err(error) = client::try_send(paths, &Request::Reload) {
        tracing::warn!("it is saved, but {error:#}");
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use deskimp_core::model::hotkey::HotkeyAction;
    use deskimp_core::model::preferences::GazeMode;
    use deskimp_core::settings::TerminalChoice;

    use super::*;

    #[test]
    fn the_first_write_starts_from_the_commented_template() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("deskimp/config.toml");
        assert_eq!(read(&path, &Settings::default()), Parsed::default());

        let name = "a \"quoted\" \\ name";
        write(&path, &Change::Pet(name.into())).unwrap();

        assert_eq!(
            fs::read_to_string(&path).unwrap().lines().count(),
            template::text().lines().count()
        );
        assert_eq!(
            read(&path, &Settings::default()).settings,
            Settings { pet: Some(name.into()), ..Settings::default() }
        );
    }

    fn one_of_each() -> Vec<Change> {
        vec![
            Change::Pet("pip".into()),
            Change::Size(200),
            Change::Mini(true),
            Change::for_hotkey(HotkeyAction::Toggle, None),
            Change::for_hotkey(HotkeyAction::Ask, "ctrl+alt+\\".parse().ok()),
            Change::Gaze(GazeMode::Always),
            Change::Pace(2.5),
            Change::ReducedMotion(Some(true)),
            Change::Roam(true),
            Change::Dark(Some(false)),
            Change::Privacy(true),
            Change::HideForFullScreen(false),
            Change::HideFromScreenShare(true),
            Change::Terminal(TerminalChoice::Words(vec!["my term".into(), "-e".into()])),
            Change::AskAgent("claude".into()),
        ]
    }

    #[test]
    fn changes_made_at_the_same_time_all_read_back_and_each_has_one_line() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("config.toml");
        fs::write(path, "Hide-For-FullScreen = true\n").unwrap();
        std::thread::scope(|scope| {
            for change in one_of_each() {
                scope.spawn(move || write(path, &change).unwrap());
            }
        });
        let mut expected = Parsed::default();
        one_of_each().into_iter().for_each(|change| change.apply(&mut expected.settings));
        assert_eq!(read(path, &Settings::default()), expected);
        assert_eq!(fs::read_to_string(path).unwrap().lines().count(), one_of_each().len());
    }

    #[test]
    fn a_read_only_file_is_left_alone() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut permissions = file.as_file().metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(file.path(), permissions).unwrap();
        let error = write(file.path(), &Change::Size(99)).unwrap_err();
        assert!(error.to_string().contains("read-only"));
        assert_eq!(fs::read(file.path()).unwrap(), b"");
    }

    #[test]
    fn a_file_that_cannot_be_read_whole_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config.toml");
        for (content, cause) in [(&b"size = = 3"[..], "line 1"), (b"# \xC1\xE1\n", "UTF-8")] {
            fs::write(&path, content).unwrap();
            assert!(write(&path, &Change::Size(99)).unwrap_err().to_string().contains(cause));
            assert_eq!(fs::read(&path).unwrap(), content);
        }
    }
}
