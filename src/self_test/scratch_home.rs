//! A temporary home folder, and the deskimp processes that run in it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;
use std::{env, io};

use anyhow::{Context, ensure};
use deskimp_core::protocol::Request;
use deskimp_os::background::ProcessTree;
use deskimp_os::paths::Paths;
use deskimp_os::{IS_LINUX, IS_MACOS, IS_WINDOWS, mutex, private, process, socket};

use super::poll;
use crate::control::client;

/// How long each step of clearing away may take.
const GRACE: Duration = Duration::from_secs(2);
/// The file that gets the processes' standard error.
const ERRORS: &str = "errors.txt";
const MAX_COMPLAINTS: usize = 3;

/// A home in which a pet finds nothing of the user's but the desktop.
pub struct ScratchHome {
    pub paths: Paths,
    environment: Vec<(&'static str, OsString)>,
    /// `None` once the home is cleared away, so that a trial which was given up starts nothing more.
    processes: Mutex<Option<Vec<(Child, ProcessTree)>>>,
}

impl ScratchHome {
    pub fn new() -> anyhow::Result<Self> {
        let folder = tempfile::Builder::new().prefix("deskimp-test-").tempdir();
        let folder = folder.context("cannot make a scratch home in the temporary folder")?;
        let home = folder.path().to_owned();
        // macOS has no variable for this folder.
        let data = home.join(if IS_MACOS { "Library/Application Support" } else { "data" });
        let runtime = home.join("run");
        let paths = Paths {
            codex_home: home.join(".codex"),
            claude_home: home.join(".claude"),
            copilot_home: home.join(".copilot"),
            config: data.join("deskimp"),
            state: data.join("deskimp"),
            cache: home.join("cache").join("deskimp"),
            runtime: IS_LINUX.then(|| runtime.join("deskimp")),
            home,
        };
        // Trials make no folder later, so one that was given up can't bring the home back.
        let (pet, sessions) = (pet_folder(&paths), sessions_folder(&paths));
        for folder in [&paths.home, &runtime, &paths.state, &pet, &sessions] {
            private::create_folder(folder).context("cannot fill the scratch home")?;
        }
        let folders = [
            ("HOME", &paths.home),
            ("USERPROFILE", &paths.home),
            ("GEMINI_CLI_HOME", &paths.home),
            ("CODEX_HOME", &paths.codex_home),
            ("CLAUDE_CONFIG_DIR", &paths.claude_home),
            ("COPILOT_HOME", &paths.copilot_home),
            ("APPDATA", &data),
            ("LOCALAPPDATA", &data),
            ("XDG_CONFIG_HOME", &data),
            ("XDG_DATA_HOME", &data),
            ("XDG_STATE_HOME", &data),
            ("XDG_CACHE_HOME", &paths.home.join("cache")),
            ("XDG_RUNTIME_DIR", &runtime),
        ];
        let mut environment: Vec<_> = folders.map(|(name, path)| (name, path.into())).into();
        environment.extend(ways_to_the_desktop());
        // No fidget or doze may change the picture.
        environment.push(("DESKIMP_STEADY", "1".into()));
        environment.push(("DESKIMP_AWAY_AFTER_SECONDS", "31536000".into()));
        let _ = folder.keep();
        Ok(Self { paths, environment, processes: Mutex::new(Some(Vec::new())) })
    }

    /// Starts deskimp in this home, and returns its pid.
    pub fn spawn(&self, arguments: &[&str]) -> anyhow::Result<u32> {
        let mut command = Command::new(process::own_program()?);
        command.args(arguments).envs(self.environment.clone()).env_remove("DESKIMP_DEBUG");
        let mut processes = self.processes();
        let processes = processes.as_mut().context("the scratch home is gone")?;
        let errors = File::options().create(true).append(true).open(self.paths.home.join(ERRORS));
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(errors?);
        let (child, tree) = ProcessTree::spawn(&mut command).context("cannot run deskimp")?;
        let pid = child.id();
        processes.push((child, tree));
        Ok(pid)
    }

    /// How one of our processes ended, or `None` while it runs.
    pub fn exit_status(&self, pid: u32) -> Option<ExitStatus> {
        let mut processes = self.processes();
        let (child, _) = processes.iter_mut().flatten().find(|(child, _)| child.id() == pid)?;
        child.try_wait().ok()?
    }

    pub fn kill(&self, pid: u32) {
        let mut processes = self.processes();
        processes.iter_mut().flatten().filter(|(child, _)| child.id() == pid).for_each(kill);
    }

    /// The last lines that the processes wrote to standard error.
    pub fn complaints(&self) -> Option<String> {
        let bytes = fs::read(self.paths.home.join(ERRORS)).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        (!lines.is_empty()).then(|| lines[lines.len().saturating_sub(MAX_COMPLAINTS)..].join(" | "))
    }

    /// Ends the processes, and removes the home.
    pub fn clear_away(&self) -> anyhow::Result<()> {
        let mut processes = self.processes().take().unwrap_or_default();
        let (paths, address) = (self.paths.clone(), socket::address(&self.paths));
        // A pet that is killed would leave its icon in Windows' tray.
        process::run_with_timeout(GRACE, move || drop(client::try_send(&paths, &Request::Quit)));
        processes.iter_mut().for_each(kill);
        // A socket whose path would be too long is in a folder elsewhere, named after this home.
        let socket_folder = address.parent().filter(|_| !IS_WINDOWS);
        socket_folder.into_iter().chain([&*self.paths.home]).try_for_each(remove_folder)
    }

    fn processes(&self) -> MutexGuard<'_, Option<Vec<(Child, ProcessTree)>>> {
        mutex::lock(&self.processes)
    }
}

/// The folder of the home's only pet.
pub fn pet_folder(paths: &Paths) -> PathBuf {
    paths.pets_folder().join("pattern")
}

/// Where Claude Code describes its running sessions.
pub fn sessions_folder(paths: &Paths) -> PathBuf {
    paths.claude_home.join("sessions")
}

/// Variables that name in full what programs would otherwise look for in the user's own folders.
fn ways_to_the_desktop() -> Vec<(&'static str, OsString)> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    let runtime = dirs::runtime_dir();
    let inside = |folder: Option<PathBuf>, name| Some(folder?.join(variable(name)?).into());
    let by_default = |name, value: Option<OsString>| (name, variable(name).or(value));
    let bus = runtime.as_ref().map(|folder| format!("unix:path={}/bus", folder.display()).into());
    let authority = dirs::home_dir().map(|home| home.join(".Xauthority").into());
    let (hyprland, instance) =
        (runtime.as_ref().map(|folder| folder.join("hypr")), "HYPRLAND_INSTANCE_SIGNATURE");
    let ways = [
        ("WAYLAND_DISPLAY", inside(runtime, "WAYLAND_DISPLAY")),
        (instance, inside(hyprland, instance)),
        by_default("DBUS_SESSION_BUS_ADDRESS", bus),
        by_default("XAUTHORITY", authority),
    ];
    ways.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

fn kill((child, tree): &mut (Child, ProcessTree)) {
    // Once it has been waited for, its pid may be another program's.
    if let Ok(None) = child.try_wait() {
        tree.kill();
        let _ = poll(GRACE, || Ok(child.try_wait()?));
    }
}

/// It tries for a while, since Windows keeps a process's files open for a moment after it ends.
fn remove_folder(folder: &Path) -> anyhow::Result<()> {
    let is_gone = || match fs::remove_dir_all(folder) {
        Ok(()) => true,
        Err(error) => error.kind() == io::ErrorKind::NotFound,
    };
    let name = folder.file_name().unwrap_or_default().display();
    let removed = poll(GRACE, || Ok(is_gone().then_some(())))?;
    ensure!(removed.is_some(), "cannot remove {name} from the temporary folder");
    Ok(())
}
