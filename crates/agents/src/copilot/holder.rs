//! Finds the process that has a session open, which is called its *holder*.
//!
//! A holder writes `inuse.PID.lock` in the session's folder and keeps `inuse.PID.hold` locked. Both
//! files outlast a kill.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use deskimp_core::activity::Launch;
use deskimp_core::agents::COPILOT;
use deskimp_core::model::location::SessionLocation;
use deskimp_os::{IS_LINUX, locks, processes};

use super::session::SessionProcess;
use crate::clock::TIME_GRAIN;
use crate::{ancestry, home_copy, launch};

/// The options of `copilot -p`, and those with which the SDK starts Copilot.
const HEADLESS_OPTIONS: [&str; 4] = ["-p", "--prompt", "--headless", "--server"];

/// A living process that has a session open.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Holder {
    pub pid: u32,
    /// When it opened the session.
    pub since: SystemTime,
}

impl Holder {
    /// Reads what a card needs to know of the process.
    pub fn process(self) -> SessionProcess {
        let arguments = processes::arguments(self.pid);
        let has_option =
            |option: &str| arguments.iter().any(|word| word.split('=').next() == Some(option));
        // Editors start it with `--acp`. Otherwise, with no terminal, its prompt is piped in.
        let is_piped_to = launch::agent_run_by(&arguments) == Some(COPILOT)
            && processes::has_terminal(self.pid) == Some(false)
            && !has_option("--acp");
        let is_headless = is_piped_to || HEADLESS_OPTIONS.into_iter().any(has_option);
        SessionProcess {
            location: SessionLocation::Process(ancestry::of(self.pid)),
            is_headless,
            launch: if is_headless { launch::of(self.pid) } else { Launch::Attended },
        }
    }
}

/// The newest holder of each session's folder. One call for many folders is much cheaper than many
/// calls.
pub fn find_all(folders: impl Iterator<Item = PathBuf>) -> Vec<Option<Holder>> {
    let claims: Vec<_> = folders.map(|folder| claims_in(&folder)).collect();
    let holds = claims.iter().flatten().filter_map(|claim| claim.hold.as_deref());
    let mut lockers = locks::holders(holds).into_iter();
    let mut living = |&SessionClaim { named, ref path, ref hold }: &SessionClaim| match hold {
        Some(_) => Some(Holder { pid: lockers.next()??, ..named }),
        // A process that started after the file was written only has the same pid.
        None => processes::started(named.pid)
            .is_some_and(|started| started <= named.since + TIME_GRAIN && !is_copy(named.pid, path))
            .then_some(named),
    };
    let newest = |claims: &Vec<SessionClaim>| {
        claims.iter().filter_map(&mut living).max_by_key(|it| it.since)
    };
    claims.iter().map(newest).collect()
}

/// Whether the process keeps this `inuse` file in another home, of which this one is a copy.
fn is_copy(pid: u32, path: &Path) -> bool {
    let arguments = processes::arguments(pid);
    let mut words = arguments.iter().flat_map(|word| word.splitn(2, '='));
    let option = words.find(|word| *word == "--config-dir").and_then(|_| words.next());
    let home =
        option.map(PathBuf::from).or_else(|| home_copy::home_of(pid, "COPILOT_HOME", ".copilot"));
    // The file is `HOME/session-state/ID/inuse.PID.lock`.
    let inside = path.ancestors().nth(3).and_then(|found| path.strip_prefix(found).ok());
    home.zip(inside).is_some_and(|(home, inside)| home_copy::is_copy(path, &home.join(inside)))
}

/// What one pair of `inuse` files says. Their process may have died.
struct SessionClaim {
    named: Holder,
    /// The file that names it.
    path: PathBuf,
    /// The locked file, on Linux. There the named pid may be one inside a container, while the lock
    /// gives the pid that we know the process by.
    hold: Option<PathBuf>,
}

fn claims_in(folder: &Path) -> Vec<SessionClaim> {
    let claim = |file: fs::DirEntry| {
        let name = file.file_name();
        let pid = name.to_str()?.strip_prefix("inuse.")?.strip_suffix(".lock")?.parse().ok()?;
        let named = Holder { pid, since: file.metadata().ok()?.modified().ok()? };
        let hold =
            Some(file.path().with_extension("hold")).filter(|hold| IS_LINUX && hold.exists());
        Some(SessionClaim { named, path: file.path(), hold })
    };
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(claim).collect()
}
