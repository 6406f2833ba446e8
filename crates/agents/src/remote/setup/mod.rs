//! Testing the link to a new remote, and copying a relay there.

mod advice;
mod copy;

use std::time::{Duration, Instant};

use deskimp_core::model::text::one_line;
use deskimp_core::remote::Remote;
use deskimp_core::remote::wire::{LOST_AFTER, PROTOCOL, RelayLine, RelayMessage};

pub use self::copy::RelayCopy;
use super::command::SET_PATH;
use super::script::{self, Transcript};
use super::{RelayConnection, wsl};

const HOW_TO_INSTALL: &str = "install deskimp there, on the PATH or in ~/.local/bin";

/// Why a link does not work.
#[derive(Debug, Clone, PartialEq)]
pub struct LinkFault {
    /// What is wrong and what to do, on one line.
    pub message: String,
    /// A relay that would mend it.
    pub offer: Option<RelayCopy>,
}

impl From<String> for LinkFault {
    fn from(message: String) -> Self {
        Self { message, offer: None }
    }
}

/// Connects as the pet would, and returns the relay's version. It never prompts.
pub fn test_link(remote: &Remote) -> Result<String, LinkFault> {
    let probe = format!(
        r#"{SET_PATH}; {}; say kind "$(uname -sm)"; found=$(command -v deskimp) && say found "$found"; case "$found" in ""|"$target"|"$HOME/.cargo/bin/deskimp") is_free && say free;; esac"#,
        copy::DEFINITIONS
    );
    let probe = run(remote, &probe, None)?;
    let kind = probe.said("kind").ok_or_else(|| advice::for_failure(remote, &probe))?;
    let name = &remote.name;
    let needs_relay = |problem: String, otherwise: &str| {
        let is_free = probe.said("free").is_some();
        match RelayCopy::for_kind(&kind).filter(|_| is_free) {
            Some(offer) => LinkFault { message: problem, offer: Some(offer) },
            None if is_free => {
                let kind = one_line(&kind, 60);
                format!("{problem}, and there is none here for {kind}; {otherwise}").into()
            }
            None => format!("{problem}; {otherwise}").into(),
        }
    };
    let Some(found) = probe.said("found").map(|path| one_line(&path, 200)) else {
        let otherwise = match probe.said("free") {
            Some(_) => HOW_TO_INSTALL,
            None => "~/.local/bin/deskimp there is no program, so move it away",
        };
        return Err(needs_relay(format!("{name} has no relay"), otherwise));
    };
    let upgrade = format!("upgrade or remove {found} there");
    match hello(remote) {
        Ok((_, newest, version)) if newest < PROTOCOL => {
            Err(needs_relay(format!("the relay on {name} ({version}) is too old"), &upgrade))
        }
        Ok((oldest, _, version)) if oldest > PROTOCOL => {
            Err(format!("the relay on {name} ({version}) is too new; upgrade deskimp here").into())
        }
        Ok((.., version)) => Ok(version),
        Err(_) if lacks_relay_command(remote) => {
            Err(needs_relay(format!("the deskimp on {name} is too old to have a relay"), &upgrade))
        }
        Err(cause) => {
            Err(needs_relay(format!("the relay on {name} does not start ({cause})"), &upgrade))
        }
    }
}

/// The oldest and newest protocols that the relay speaks, and its version.
fn hello(remote: &Remote) -> Result<(u32, u32, String), String> {
    let (mut connection, opened) = (RelayConnection::open(remote)?, Instant::now());
    while opened.elapsed() < Duration::from_secs(LOST_AFTER) {
        if let Ok(RelayLine {
            message: RelayMessage::Hello { oldest, newest, version, .. }, ..
        }) = serde_json::from_slice(&connection.read_line()?)
        {
            return Ok((oldest, newest, one_line(&version, 40)));
        }
    }
    Err("what answers there is no relay".into())
}

fn lacks_relay_command(remote: &Remote) -> bool {
    run(remote, &format!("{SET_PATH}; deskimp relay </dev/null"), None)
        .is_ok_and(|it| String::from_utf8_lossy(&it.errors).contains("unrecognized subcommand"))
}

fn run(remote: &Remote, script: &str, payload: Option<Vec<u8>>) -> Result<Transcript, String> {
    wsl::check_running(remote)?;
    script::run_on(remote, script, payload).map_err(|error| advice::for_start(remote, &error))
}
