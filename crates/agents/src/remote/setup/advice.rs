//! Saying what is wrong with a link's command, and what to do about it.

use std::io;

use deskimp_core::model::text::one_line;
use deskimp_core::remote::Remote;
use deskimp_os::processes;

use crate::remote::script::{PATIENCE, Transcript};
use crate::remote::wsl;

/// What OpenSSH, Docker, Podman, kubectl and shells print, in lower case, and what that means. The
/// first match counts. `COMMAND` stands for the link's command.
const KNOWN_FAILURES: &[(&[&str], &str)] = &[
    (
        &["identification has changed", "has changed and you have", "revoked host key"],
        "its host key has changed, which may mean that another machine is answering; \
         run `COMMAND` in a terminal, and check the new key with the machine's owner",
    ),
    (
        &["host key verification failed"],
        "its host key is not known yet; run `COMMAND` in a terminal once, check the key and accept it",
    ),
    (
        &["permission denied (", "too many authentication failures", "signing failed"],
        "it wants a password, or a key that is locked or not accepted, and deskimp never prompts; \
         load your key with `ssh-add`, or install it there with `ssh-copy-id`",
    ),
    (
        &["could not resolve hostname"],
        "there is no such host; check the name and your SSH config, or give the command that reaches it",
    ),
    (
        &["connection refused"],
        "it refused the connection; check the port, and that its server runs",
    ),
    (&["timed out"], "the connection timed out; check that it is on, and your network or VPN"),
    (
        &["no route to host", "network is unreachable"],
        "there is no route to it; check that it is on, and your network or VPN",
    ),
    (
        &["no such container", "no container with name", "(notfound)"],
        "there is no such container; check its name",
    ),
    (
        &["is not running", "on running containers", "is paused"],
        "it is not running; start it first",
    ),
    (&["not a tty"], "the command asks for a terminal; leave out its `-t`"),
    (
        &[
            "\"sh\": executable file not found",
            "executable file `sh` not found",
            " sh: not found",
            " sh: command not found",
            "command not found: sh",
            "'sh': no such file",
            "‘sh’: no such file",
            "'sh' is not recognized",
        ],
        "it has no `sh`; the relay needs Linux, macOS or another system with a POSIX shell",
    ),
];

/// For a command that could not be started here.
pub fn for_start(remote: &Remote, error: &io::Error) -> String {
    let program = one_line(&remote.prefix()[0], 200);
    match error.kind() {
        io::ErrorKind::NotFound if program.contains(' ') && remote.command.len() == 1 => {
            format!("there is no command `{program}` here; write its words without quotes")
        }
        io::ErrorKind::NotFound => {
            format!("there is no command `{program}` here; install it, or give its full path")
        }
        _ => format!("cannot run `{program}`: {error}"),
    }
}

/// For a command that ran, but did not run our script.
pub fn for_failure(remote: &Remote, transcript: &Transcript) -> String {
    // Docker and WSL print some of their errors on standard output.
    let streams = [&transcript.output, &transcript.errors].map(|bytes| wsl::decode(bytes));
    let printed = streams.join("\n");
    let lines: Vec<_> = printed.lines().filter(|line| !line.trim().is_empty()).collect();
    let known = KNOWN_FAILURES.iter().find_map(|(signs, advice)| {
        let has_sign = |line: &&&str| {
            signs.iter().any(|sign| format!(" {line}").to_lowercase().contains(sign))
        };
        Some((*advice, *lines.iter().rfind(has_sign)?))
    });
    let prefix = remote.prefix();
    let timed_out = format!(
        "it did not answer within {} s; check that `COMMAND` works without asking anything",
        PATIENCE.as_secs()
    );
    let advice = match known {
        Some((advice, _)) => advice,
        None if transcript.has_timed_out => &timed_out,
        None if transcript.exit_code == Some(0) && processes::short_name(&prefix[0]) != "ssh" => {
            "`COMMAND` did not pass its input on to `sh`; `docker exec` and its like need `-i`"
        }
        None => "`COMMAND sh` failed; check that it works in a terminal",
    };
    let advice = advice.replace("COMMAND", &one_line(&prefix.join(" "), 200));
    let quoted = known.map(|(_, line)| line).or(lines.last().copied());
    let quoted = quoted.map(|line| format!(". It said: {}", one_line(line, 300)));
    format!("{} can't be reached: {advice}{}", remote.name, quoted.unwrap_or_default())
}
