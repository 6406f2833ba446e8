//! WSL's distributions. Running a command in one, or touching its files, starts it, so everything
//! here first asks which are running.

mod pets;

use std::io::ErrorKind;
use std::process::Command;

use deskimp_core::model::text::one_line;
use deskimp_core::remote::Remote;
use deskimp_os::processes;

pub use self::pets::copy_pets;
use super::script;

/// A remote for each distribution that is running. There are none without WSL.
pub fn running_remotes() -> Vec<Remote> {
    let remote =
        |name: String| Remote { command: vec!["wsl".into(), "-d".into(), name.clone()], name };
    // Docker's and its rivals' own distributions run no agents.
    let is_the_users = |name: &String| {
        !["docker-desktop", "rancher-desktop", "podman-"].iter().any(|it| name.starts_with(it))
    };
    let running = deskimp_os::wsl::has_distributions().then(|| running("wsl").ok()).flatten();
    running.into_iter().flatten().filter(is_the_users).map(remote).collect()
}

/// The running distributions that none of these remotes leads to.
pub fn not_among<'a>(running: &'a [Remote], known: &[Remote]) -> Vec<&'a Remote> {
    let is_known = |name: &str| {
        let names = known.iter().flat_map(|it| [Some(&*it.name), distribution(&it.command)]);
        names.flatten().any(|it| it.eq_ignore_ascii_case(name))
    };
    running.iter().filter(|it| !is_known(&it.name)).collect()
}

/// Fails if this remote's command is `wsl` and would start a distribution.
pub(super) fn check_running(remote: &Remote) -> Result<(), String> {
    let Some(program) = remote.command.first().filter(|it| is_wsl(it)) else { return Ok(()) };
    let running = running(program)?;
    let name = match distribution(&remote.command) {
        Some(name) => Some(name.to_owned()),
        None if remote.command.iter().any(|it| it == "--distribution-id") => None,
        None => list(program, &["--verbose"])?.lines().find_map(|line| {
            Some(line.trim_start().strip_prefix('*')?.split_whitespace().next()?.to_owned())
        }),
    };
    let name = name.ok_or("name the distribution, as in `wsl -d Ubuntu`")?;
    if running.iter().any(|it| it.eq_ignore_ascii_case(&name)) {
        return Ok(());
    }
    Err(format!("{} is not running in WSL, and deskimp never starts it", one_line(&name, 64)))
}

/// `wsl` prints UTF-16 with no byte order mark, unless `WSL_UTF8` is set.
pub(super) fn decode(bytes: &[u8]) -> String {
    if !bytes.contains(&0) {
        return String::from_utf8_lossy(bytes).into();
    }
    let units: Vec<_> = bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect();
    String::from_utf16_lossy(&units).trim_start_matches('\u{feff}').into()
}

fn is_wsl(program: &str) -> bool {
    matches!(&*processes::short_name(program), "wsl" | "wsl.exe")
}

/// The distribution that a `wsl` command names.
fn distribution(command: &[String]) -> Option<&str> {
    command.first().filter(|it| is_wsl(it))?;
    let mut options = command.iter().take_while(|it| !matches!(&***it, "--" | "-e" | "--exec"));
    options.find(|it| matches!(&***it, "-d" | "--distribution"))?;
    options.next().map(String::as_str)
}

fn running(program: &str) -> Result<Vec<String>, String> {
    let listed = list(program, &["--running", "--quiet"])?;
    let names = listed.lines().map(str::trim).filter(|line| Remote::check_name(line).is_ok());
    Ok(names.map(Into::into).collect())
}

/// What `wsl --list` prints. With nothing to list it fails, and prints a sentence in the user's
/// language.
fn list(program: &str, options: &[&str]) -> Result<String, String> {
    match script::run(Command::new(program).arg("--list").args(options), String::new(), None) {
        Ok(listed) if listed.has_timed_out => Err("WSL does not answer".into()),
        Ok(listed) if listed.exit_code == Some(0) => Ok(decode(&listed.output)),
        Ok(_) => Ok(String::new()),
        Err(error) if error.kind() == ErrorKind::NotFound => Err("WSL is not installed".into()),
        Err(error) => Err(format!("cannot run {program}: {error}")),
    }
}
