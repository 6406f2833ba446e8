//! Our own process, and starting other programs. Arguments never go through a shell.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use anyhow::Context;

pub use super::sys_family::opener::open;
use crate::paths::{Paths, folder_in_variable};

/// These may name a folder relative to ours.
const FOLDER_VARIABLES: [&str; 4] =
    ["CODEX_HOME", "CLAUDE_CONFIG_DIR", "COPILOT_HOME", "GEMINI_CLI_HOME"];

/// Our own path. A link on `PATH` is preferred, since it outlasts an upgrade that moves its target.
pub fn own_program() -> anyhow::Result<String> {
    let mut path = env::current_exe().context("cannot tell where deskimp itself is")?;
    // Linux adds this suffix once an upgrade has replaced the file.
    if let Some(replaced) = path.to_str().and_then(|text| text.strip_suffix(" (deleted)")) {
        path = PathBuf::from(replaced);
    }
    let real = path.canonicalize().ok();
    let link = env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .map(|folder| folder.join("deskimp").with_extension(env::consts::EXE_EXTENSION))
        .find(|link| link.is_absolute() && real.is_some() && link.canonicalize().ok() == real);
    let path = link.unwrap_or(path);
    let text = path.to_str().map(str::to_owned);
    text.with_context(|| format!("{} is not Unicode; move deskimp elsewhere", path.display()))
}

/// Has another deskimp run in the root. A working folder can't be unmounted, or on Windows removed,
/// and the prompt would take it for the project.
pub fn move_to_root(command: &mut Command, paths: &Paths) {
    for name in FOLDER_VARIABLES {
        command.envs(folder_in_variable(name, &paths.home).map(|folder| (name, folder)));
    }
    let root = paths.home.ancestors().last().filter(|root| root.has_root());
    command.current_dir(root.unwrap_or(".".as_ref())).env_remove("PWD");
}

/// Runs another deskimp and waits for it to end. It has no console, and outlives a Ctrl-C to us.
pub fn run_self(arguments: &[&str]) -> anyhow::Result<()> {
    run_self_with(arguments, |_| {})
}

/// As [`run_self`], with changes to the command.
pub fn run_self_with(arguments: &[&str], change: impl FnOnce(&mut Command)) -> anyhow::Result<()> {
    let program = own_program()?;
    let mut command = Command::new(&program);
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::null());
    change(&mut command);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(
        &mut command,
        windows_sys::Win32::System::Threading::DETACHED_PROCESS,
    );
    let status = command.status().with_context(|| format!("cannot run {program}"))?;
    anyhow::ensure!(status.success(), "`deskimp {}` ended with {status}", arguments.join(" "));
    Ok(())
}

/// Carries the argument that [`hide_argument`] took off the command line. Remove it for children.
pub const HIDDEN_ARGUMENT: &str = "DESKIMP_HIDDEN_ARGUMENT";

/// Takes a text off our command line, which other users can read on Unix, and leaves `kept` there.
///
/// It starts this process afresh with the text in its environment, and returns the text there.
#[cfg_attr(windows, expect(unused_variables))]
pub fn hide_argument(kept: &[&OsStr], text: String) -> anyhow::Result<String> {
    if text.is_empty() {
        return Ok(env::var(HIDDEN_ARGUMENT).unwrap_or_default());
    }
    #[cfg(unix)]
    {
        let mut command = Command::new(own_program()?);
        command.args(kept).env(HIDDEN_ARGUMENT, text);
        Err(std::os::unix::process::CommandExt::exec(&mut command))
            .context("cannot restart deskimp")
    }
    #[cfg(windows)]
    Ok(text)
}

/// Closes a console window that was opened only for us. Only Windows opens one.
pub fn leave_own_console() {
    #[cfg(windows)]
    super::windows::console::leave_if_alone();
}

/// On Windows, makes sure that our standard streams lead to a console window. Elsewhere it does
/// nothing.
pub fn take_console() {
    #[cfg(windows)]
    super::windows::console::take();
}

/// Calls `asked`, on another thread, when a signal asks us to end. Windows tells a window instead.
#[cfg_attr(windows, expect(unused_variables))]
pub fn on_termination(asked: impl FnOnce() + Send + 'static) {
    #[cfg(unix)]
    if let Err(error) = super::unix::termination::listen(asked) {
        tracing::warn!("cannot catch signals: {error}");
    }
}

/// Starts a named thread. Without threads nothing here can work, so failing to get one is fatal.
pub fn spawn_named(name: &str, work: impl FnOnce() + Send + 'static) -> thread::JoinHandle<()> {
    thread::Builder::new().name(name.into()).spawn(work).expect("the system refused a new thread")
}

/// Runs `work` on another thread, and waits for it for at most `timeout`. The thread is not stopped
/// after that. If no thread can be started, the work is skipped.
pub fn run_with_timeout(timeout: Duration, work: impl FnOnce() + Send + 'static) {
    let (working, done) = mpsc::channel::<()>();
    let _ = thread::Builder::new().spawn(move || {
        work();
        drop(working);
    });
    let _ = done.recv_timeout(timeout);
}
