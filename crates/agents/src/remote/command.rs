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
/// Programs that run the rest of their words here, which may be an `ssh`.
const WRAPPERS: [&str; 8] =
    ["doas", "env", "nice", "proxychains", "proxychains4", "sudo", "timeout", "torsocks"];

/// Runs `sh` there, with all three streams piped. It never prompts.
///
/// `ssh` has its words read again by a shell and `docker exec` does not, so no word that needs
/// quoting would suit both. Scripts therefore go on standard input.
pub fn shell_on(remote: &Remote) -> Command {
    let prefix = remote.prefix();
    let is_named = |word: &String, names: &[&str]| names.contains(&&*processes::short_name(word));
    let searched = if is_named(&prefix[0], &WRAPPERS) { prefix.len() } else { 1 };
    let ssh = prefix[..searched].iter().position(|word| is_named(word, &["ssh"]));
    let (before, after) = prefix.split_at(ssh.unwrap_or(0) + 1);
    let mut command = Command::new(&before[0]);
    command.args(&before[1..]);
    command.args(ssh.iter().flat_map(|_| SSH_OPTIONS).flat_map(|option| ["-o", option]));
    // A jump host's `ssh` does not inherit BatchMode.
    command.args(after).arg("sh").env("SSH_ASKPASS_REQUIRE", "never");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_local_ssh_gets_the_options() {
        for (words, position) in
            [("ssh box", Some(0)), ("env A=1 /bin/ssh box", Some(2)), ("docker exec -i ssh", None)]
        {
            let command = words.split(' ').map(String::from).collect();
            let shell = shell_on(&Remote { name: "box".into(), command });
            assert_eq!(shell.get_args().position(|word| word == "-o"), position, "{words}");
            assert_eq!(shell.get_args().last().unwrap(), "sh");
        }
    }
}
