//! Running a multiplexer's program to ask its server something.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use deskimp_os::timed_reader::TimedReader;
use deskimp_os::{IS_MACOS, processes};

const TIMEOUT: Duration = Duration::from_secs(5);
const HOMEBREW: [&str; 2] = ["/opt/homebrew/bin", "/usr/local/bin"];
/// With these set, a multiplexer would act on the terminal that deskimp was started in.
const OWN_TERMINAL: [&str; 6] = ["TMUX", "TMUX_PANE", "STY", "WINDOW", "ZELLIJ", "ZELLIJ_PANE_ID"];

/// Runs the program `name`, as `prepare` sets it up, and returns its output. Each copy of the program
/// is tried until one succeeds.
pub fn run(name: &str, server: Option<u32>, prepare: impl Fn(&mut Command)) -> Option<String> {
    let deadline = Instant::now() + TIMEOUT;
    programs(name, server).take_while(|_| Instant::now() < deadline).find_map(|program| {
        let mut command = Command::new(program);
        for variable in OWN_TERMINAL {
            command.env_remove(variable);
        }
        prepare(&mut command);
        output_by(deadline, &mut command)
    })
}

/// The copies of a program to try, best first.
///
/// The server's own comes first, since a pet that started at login may have none on its `PATH`, or
/// another version. That file may be gone after an upgrade, so the usual ones follow.
fn programs(name: &str, server: Option<u32>) -> impl Iterator<Item = PathBuf> {
    // By now the pid may be another program's.
    let has_name = |file: &PathBuf| {
        file.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(name.as_bytes()))
    };
    let servers = server.and_then(processes::program).filter(has_name);
    let folders = HOMEBREW.into_iter().filter(|_| IS_MACOS);
    let homebrew = folders.map(move |folder| Path::new(folder).join(name));
    servers.into_iter().chain([PathBuf::from(name)]).chain(homebrew)
}

/// Runs a command and returns its output, or `None` if it fails or passes the deadline.
fn output_by(deadline: Instant, command: &mut Command) -> Option<String> {
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    // A stopped server holds the pipe open, so a plain read could block for ever.
    let patience = deadline.saturating_duration_since(Instant::now());
    let mut output = Vec::new();
    let read = TimedReader::new(child.stdout.take()?, patience).read_to_end(&mut output);
    while child.try_wait().ok()?.is_none() {
        if Instant::now() > deadline {
            let _ = child.kill().and_then(|()| child.wait());
            return None;
        }
        thread::sleep(Duration::from_millis(2));
    }
    read.and(child.wait()).ok().filter(|status| status.success())?;
    Some(String::from_utf8_lossy(&output).into_owned())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn an_answer_longer_than_a_pipe_holds_is_read_whole() {
        let output = run("seq", None, |command| _ = command.arg("100000"));
        assert_eq!(output.unwrap().lines().count(), 100_000);
    }

    #[test]
    fn a_pid_that_is_not_the_servers_names_no_program() {
        assert!(processes::program(std::process::id()).is_some());
        assert_eq!(programs("tmux", Some(std::process::id())).next(), Some("tmux".into()));
    }
}
