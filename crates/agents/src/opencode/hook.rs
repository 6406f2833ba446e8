//! `deskimp hook opencode wait`, which only our plugin runs.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc;

use deskimp_core::agents::OPENCODE;
use deskimp_core::protocol::MAX_REQUEST_BYTES;
use deskimp_os::paths::Paths;
use deskimp_os::{process, terminal};

use crate::waiting_hook;

/// Whether these arguments of `deskimp hook` ask for [`wait_for_pet`].
pub fn is_wait(agent: &str, event: Option<&str>) -> bool {
    agent == OPENCODE.name && event == Some("wait")
}

/// Sends a line of standard input to the pet, and prints the answer, if one comes.
///
/// It returns as soon as the input closes, so it can't outlive OpenCode even if the pet hangs.
pub fn wait_for_pet() {
    let mut line = String::new();
    let _ = io::stdin().lock().take(MAX_REQUEST_BYTES as u64).read_line(&mut line);
    let (Ok(payload), Ok(paths)) = (serde_json::from_str(&line), Paths::from_environment()) else {
        return;
    };
    let (answered, answer) = mpsc::channel();
    let closed = answered.clone();
    process::spawn_named("pet", move || {
        let _ = answered.send(waiting_hook::ask(&paths, OPENCODE.name, payload));
    });
    process::spawn_named("input", move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        let _ = closed.send(None);
    });
    if let Ok(Some(answer)) = answer.recv() {
        let _ = writeln!(terminal::stdout(), "{answer}");
    }
}
