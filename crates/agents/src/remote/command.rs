//! The command that gives us a shell on a remote.

use std::process::{Command, Stdio};

use deskimp_core::remote::Remote;
use deskimp_os::processes;

/// A login that is not interactive often lacks the user's own folders on its `PATH`.
pub const SET_PATH: &str = r#"PATH="$PATH:$HOME/.local/bin:$HOME/.cargo/bin""#;

/// None of these weakens a check. Forwardings are left to the user's own sessions, and we never
/// become their master, since ending ours would then end theirs. The time limits are longer
/// than our own, and end an `ssh` on a dead link if the pet was killed.
const SSH_OPTIONS: [&str; 9] = [
    "BatchMode=yes",
    "ClearAllForwardings=yes",
    "ConnectTimeout=20",
    "ControlMaster=no",
    "ForwardAgent=no",
    "ForwardX11=no",
    "RemoteCommand=none",
    "RequestTTY=no",
    "ServerAliveInterval=20",
];

/// Runs `sh` there, with all three streams piped. It never prompts.
///
/// `ssh` has its words read again by a shell and `docker exec` does not, so no word that needs
/// quoting would suit both. Scripts therefore go on standard input.
pub fn shell_on(remote: &Remote) -> Command {
    let prefix = remote.prefix();
    let mut command = Command::new(&prefix[0]);
    if processes::short_name(&prefix[0]) == "ssh" {
        command.args(SSH_OPTIONS.iter().flat_map(|option| ["-o", option]));
    }
    // A jump host's `ssh` does not inherit BatchMode.
    command.args(&prefix[1..]).arg("sh").env("SSH_ASKPASS_REQUIRE", "never");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}
