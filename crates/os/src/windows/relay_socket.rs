//! The pipe of a relay on this machine. It is like the pet's, under another name, so the first
//! relay keeps it.

use std::io;

use anyhow::Context;

use super::socket::{self, Listener, Stream};
use crate::paths::Paths;

/// One relay's listener.
pub struct RelayListener(Listener);

impl RelayListener {
    pub fn bind(paths: &Paths) -> anyhow::Result<Self> {
        Listener::claim(&for_relay(paths))?.map(Self).context("another relay has the pipe")
    }

    /// Returns a function to call when ending.
    pub fn remover(&self) -> impl FnOnce() + use<> {
        self.0.remover()
    }

    pub fn accept(&mut self) -> io::Result<Stream> {
        self.0.accept()
    }
}

/// Connects to the relay. Returns `None` if none is listening.
pub fn connect(paths: &Paths) -> io::Result<Option<Stream>> {
    socket::connect(&for_relay(paths))
}

/// Tells this machine's files from those of others. Here the state folder is never shared.
pub fn machine_tag() -> String {
    "local".into()
}

fn for_relay(paths: &Paths) -> Paths {
    Paths { state: paths.state.join("relay"), ..paths.clone() }
}
