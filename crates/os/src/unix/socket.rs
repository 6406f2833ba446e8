//! A local socket that only this user can open: where it is, and talking through it.

use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
pub use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use rustix::event::{PollFd, PollFlags, Timespec};

pub use super::listener::Listener;
use crate::IS_MACOS;
use crate::paths::{Paths, fingerprint};
pub use crate::sys::peer::peer_pid;

/// One connection to the control socket.
pub type Stream = UnixStream;

pub(super) const SOCKET_NAME: &str = "control.sock";

/// `sockaddr_un` holds 104 bytes on macOS and 108 on Linux.
const LONGEST_ADDRESS: usize = 100;

/// Connects to the running pet. Returns `None` if no pet is listening.
pub fn connect(paths: &Paths) -> io::Result<Option<Stream>> {
    Ok(find(paths)?.map(|(_, stream)| stream))
}

/// As [`connect`], with the address at which the pet listens.
pub(super) fn find(paths: &Paths) -> io::Result<Option<(PathBuf, Stream)>> {
    let linked = fs::read_link(socket_link(paths)).ok();
    let addresses = socket_folders(paths).map(|folder| folder.join(SOCKET_NAME));
    connect_to_first(addresses.into_iter().chain(linked))
}

/// Connects to the first of these sockets that is this user's, and that somebody listens on.
pub(super) fn connect_to_first(
    addresses: impl Iterator<Item = PathBuf>,
) -> io::Result<Option<(PathBuf, Stream)>> {
    for address in addresses {
        // In a shared temporary folder, someone else could have put a socket or a link at our address.
        let is_ours = |path: &Path| path.symlink_metadata().is_ok_and(|it| it.uid() == user_id());
        if !address.ancestors().take(2).all(is_ours) {
            continue;
        }
        match UnixStream::connect(&address) {
            Ok(stream) => return Ok(Some((address, stream))),
            Err(error) if is_nobody_there(&error) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(None)
}

/// The control socket's path, for messages.
pub fn address(paths: &Paths) -> PathBuf {
    let [usual, spare] = socket_folders(paths).map(|folder| folder.join(SOCKET_NAME));
    if spare.exists() && !usual.exists() { spare } else { usual }
}

/// Ends the connection, and any read or write that another thread is waiting in.
pub fn hang_up(stream: &Stream) {
    let _ = stream.shutdown(std::net::Shutdown::Both);
}

/// Whether a read would return at once.
pub fn is_readable(stream: &Stream) -> bool {
    poll([stream.as_fd()], Some(Duration::ZERO)).is_ok_and(|[is_ready]| is_ready)
}

/// Waits as a read would, but takes nothing.
pub fn wait_until_readable(stream: &Stream) -> io::Result<()> {
    match poll([stream.as_fd()], stream.read_timeout()?)? {
        [true] => Ok(()),
        [false] => Err(io::ErrorKind::TimedOut.into()),
    }
}

/// Waits until one of these can be read, and says which can.
pub(crate) fn poll<const N: usize>(
    descriptors: [BorrowedFd; N],
    timeout: Option<Duration>,
) -> io::Result<[bool; N]> {
    let mut waits = descriptors.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
    let timeout = timeout.map(Timespec::try_from).transpose().map_err(io::Error::other)?;
    rustix::io::retry_on_intr(|| rustix::event::poll(&mut waits, timeout.as_ref()))?;
    Ok(waits.map(|wait| !wait.revents().is_empty()))
}

/// From now on, a read or write that waits this long fails.
pub fn limit_waits(stream: &Stream, timeout: Duration) -> io::Result<()> {
    let timeout = Some(timeout);
    match stream.set_read_timeout(timeout).and_then(|()| stream.set_write_timeout(timeout)) {
        // The other end has hung up. What it wrote is still there, and nothing can wait any more.
        Err(error) if IS_MACOS && error.kind() == io::ErrorKind::InvalidInput => Ok(()),
        other => other,
    }
}

/// From now on, a read or write may wait for ever.
pub fn allow_any_wait(stream: &Stream) {
    // This fails only if the other end has hung up, and then nothing can wait any more.
    let _ = stream.set_read_timeout(None).and_then(|()| stream.set_write_timeout(None));
}

/// Where another program's socket really is, if it exists.
pub fn locate(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
}

fn is_nobody_there(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused)
}

/// The usual folder for the socket, and a spare one for when that cannot be written to.
pub(super) fn socket_folders(paths: &Paths) -> [PathBuf; 2] {
    let preferred = paths.runtime.clone().unwrap_or_else(|| paths.state.join("run"));
    let hash = fingerprint(preferred.as_os_str().as_bytes());
    let spare = PathBuf::from(format!("/tmp/deskimp-{}-{hash:x}", user_id()));
    let fits = preferred.join(SOCKET_NAME).as_os_str().len() <= LONGEST_ADDRESS;
    [if fits { preferred } else { spare.clone() }, spare]
}

/// The path of a symlink to the socket. Cron jobs and agents' hooks need it, since they often run
/// without `XDG_RUNTIME_DIR`.
pub(super) fn socket_link(paths: &Paths) -> PathBuf {
    paths.state.join(SOCKET_NAME)
}

pub(super) fn user_id() -> u32 {
    rustix::process::geteuid().as_raw()
}

pub(super) fn host_name() -> Vec<u8> {
    rustix::system::uname().nodename().to_bytes().to_owned()
}
