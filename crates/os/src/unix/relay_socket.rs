//! The sockets of the relays on this machine, which only this user can open.
//!
//! Each relay has its own, beside the pet's, with a link to it in the state folder. They share no
//! lock or name with the pet or with each other. A name holds its relay's start time, and clients
//! take the newest that answers.

use std::os::unix::fs::symlink;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use super::listener::{listen, make_private};
use super::socket::{Stream, connect_to_first, host_name, socket_folders};
use crate::paths::{Paths, fingerprint};
use crate::{private, processes};

/// One relay's listener.
pub struct RelayListener {
    socket: UnixListener,
    files: [PathBuf; 2],
}

impl RelayListener {
    /// Starts listening, and clears away the sockets of relays that were killed.
    pub fn bind(paths: &Paths) -> anyhow::Result<Self> {
        let others = socket_files(paths);
        others.iter().filter(|file| is_abandoned(file)).for_each(|file| _ = fs::remove_file(file));
        // We must come after the others even if the clock has been put back.
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        let others = others.iter().filter_map(|file| start_and_pid(file));
        let start = others.map(|(start, _)| start.saturating_add(1)).fold(now, u64::max);
        let name = format!("{}{start:x}-{}", prefix(), std::process::id());
        let listen_in = |folder: PathBuf| {
            make_private(&folder)?;
            let address = folder.join(&name);
            anyhow::Ok((listen(&address)?, address))
        };
        let [usual, spare] = socket_folders(paths);
        let (socket, address) = listen_in(usual).or_else(|_| listen_in(spare))?;
        let link = paths.state.join(&name);
        if let Err(error) =
            private::create_folder(&paths.state).and_then(|()| symlink(&address, &link))
        {
            tracing::warn!("cannot create {}: {error}", link.display());
        }
        Ok(Self { socket, files: [address, link] })
    }

    /// Returns a function that removes the socket's files.
    pub fn remover(&self) -> impl FnOnce() + use<> {
        let files = self.files.clone();
        move || files.iter().for_each(|file| _ = fs::remove_file(file))
    }

    pub fn accept(&mut self) -> io::Result<Stream> {
        self.socket.accept().map(|(stream, _)| stream)
    }
}

/// Connects to the newest relay. Returns `None` if none is listening.
pub fn connect(paths: &Paths) -> io::Result<Option<Stream>> {
    let addresses =
        socket_files(paths).into_iter().map(|file| fs::read_link(&file).unwrap_or(file));
    Ok(connect_to_first(addresses)?.map(|(_, stream)| stream))
}

/// Tells this machine's files from those of others that share the home.
pub fn machine_tag() -> String {
    format!("{:x}", fingerprint(&host_name()) as u32)
}

fn prefix() -> String {
    format!("relay-{}-", machine_tag())
}

/// This machine's relays' sockets and the links to them, the newest first.
fn socket_files(paths: &Paths) -> Vec<PathBuf> {
    let folders = socket_folders(paths).into_iter().chain([paths.state.clone()]);
    let files = folders.flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> = files.filter_map(|file| Some((start_and_pid(&file)?, file))).collect();
    files.sort_unstable();
    files.into_iter().rev().map(|(_, file)| file).collect()
}

fn start_and_pid(file: &Path) -> Option<(u64, u32)> {
    let (start, pid) = file.file_name()?.to_str()?.strip_prefix(&prefix())?.split_once('-')?;
    Some((u64::from_str_radix(start, 16).ok()?, pid.parse().ok()?))
}

/// Either test alone could be wrong: a relay may be about to listen, or be in another container.
fn is_abandoned(file: &Path) -> bool {
    let address = fs::read_link(file).unwrap_or_else(|_| file.into());
    start_and_pid(file).is_some_and(|(_, pid)| processes::has_ended(pid, None))
        && matches!(connect_to_first([address].into_iter()), Ok(None))
}
