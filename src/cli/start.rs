//! `deskimp` with no command: runs the pet, or shows the one that is already running.

use std::thread;
use std::time::Duration;

use anyhow::bail;
use deskimp_core::protocol::Request;
use deskimp_os::paths::Paths;
use deskimp_os::socket::Listener;
use deskimp_os::{process, terminal};

use super::logging::FILE_ONLY;
use crate::control::client;
use crate::desktop::{self, RendererChoice};

/// Runs the pet. If one is running on another display, that one quits and hands over its
/// activities. `is_detached` means that `deskimp start` waits to hear that the pet shows.
pub fn run(paths: Paths, renderer: RendererChoice, is_detached: bool) -> anyhow::Result<()> {
    process::leave_own_console();
    let (display, mut inherited) = (desktop::open_display(), Vec::new());
    let here = display.as_ref().ok().cloned().flatten();
    // Retry, since another pet may hold the lock while it is still starting or already quitting.
    for _attempt in 0..100 {
        let mut listener = None;
        if let Ok(Some(answer)) = client::try_send(&paths, &Request::Status) {
            let there = answer.status.and_then(|status| status.display);
            if let Some(there) = there.filter(|there| here.as_ref().is_some_and(|it| it != there)) {
                listener = Listener::take_over(&paths, |old_pet| {
                    let answer = client::exchange(old_pet, &Request::HandOver)?;
                    inherited = answer.handed_over.unwrap_or_default();
                    client::exchange(old_pet, &Request::Quit).map(drop)
                })?;
                terminal::say(format_args!("deskimp has moved here from {there}"));
            } else if client::send(&paths, &Request::Show).is_ok() {
                terminal::say("deskimp is already running");
                return Ok(());
            }
        }
        if display.is_err() {
            return display.map(drop);
        }
        if listener.is_none() {
            listener = Listener::claim(&paths)?;
        }
        if let Some(listener) = listener {
            tracing::info!(target: FILE_ONLY, "deskimp {} starts", env!("CARGO_PKG_VERSION"));
            if is_detached {
                super::detach::tell_starter_once_shown(paths.clone());
            }
            return crate::app::run(paths, listener, renderer, here, inherited);
        }
        client::try_send(&paths, &Request::Status)?;
        thread::sleep(Duration::from_millis(30));
    }
    bail!("another deskimp is running but does not answer; end it and try again")
}
