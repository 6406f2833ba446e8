//! A named pipe that only this user can open. It is the one-instance lock too: only one process
//! can make the first pipe of a name, and the name goes when that process does.

use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::OwnedHandle;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Context;
pub use uds_windows::UnixStream;
use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_PIPE_BUSY};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_FIRST_PIPE_INSTANCE, FILE_FLAG_OVERLAPPED, PIPE_ACCESS_DUPLEX,
    SECURITY_IDENTIFICATION,
};
use windows_sys::Win32::System::Pipes::{
    CreateNamedPipeW, PIPE_REJECT_REMOTE_CLIENTS, PIPE_TYPE_BYTE, PIPE_UNLIMITED_INSTANCES,
    WaitNamedPipeW,
};

pub use super::pipe::{
    Stream, allow_any_wait, hang_up, is_readable, limit_waits, peer_pid, wait_until_readable,
};
use super::{is, own, user, wide};
use crate::paths::{Paths, fingerprint};

/// Holds a whole request, so that a hook can write and leave.
const BUFFER_BYTES: u32 = 64 << 10;
/// How long a client waits for its turn.
const QUEUE_TIME: Duration = Duration::from_secs(5);

/// The control pipe's listener. Holding it makes this process the user's one running pet.
pub struct Listener {
    address: PathBuf,
    user: String,
    /// The pipe for the next client. Each client gets one of its own.
    waiting: Stream,
}

impl Listener {
    /// Returns `None` if another process has the pipe.
    pub fn claim(paths: &Paths) -> anyhow::Result<Option<Self>> {
        let (address, user) =
            (address(paths), current_user().context("cannot tell who the user is")?);
        match create(&address, &user, FILE_FLAG_FIRST_PIPE_INSTANCE) {
            Ok(waiting) => Ok(Some(Self { address, user, waiting })),
            Err(error) if is(&error, ERROR_ACCESS_DENIED) => Ok(None),
            Err(error) => Err(error).context(format!("cannot listen on {}", address.display())),
        }
    }

    /// Takes the running pet's place. `dismiss` gets a connection to that pet, and must make it quit.
    /// Returns `None` if no pet is running, or if the pipe is still taken.
    pub fn take_over(
        paths: &Paths,
        dismiss: impl FnOnce(&Stream) -> anyhow::Result<()>,
    ) -> anyhow::Result<Option<Self>> {
        let Some(connection) = connect(paths)? else { return Ok(None) };
        dismiss(&connection)?;
        drop(connection);
        Self::claim(paths)
    }

    /// Returns a function to call when quitting. It does nothing, since a pipe leaves no file.
    pub fn remover(&self) -> impl FnOnce() + use<> {
        || {}
    }

    pub fn accept(&mut self) -> io::Result<Stream> {
        let arrival = self.waiting.wait_for_client();
        // Made before the other can close, or the name would be free for a moment.
        let next = create(&self.address, &self.user, 0)?;
        let stream = std::mem::replace(&mut self.waiting, next);
        arrival.map(|()| stream)
    }
}

/// Connects to the running pet. Returns `None` if no pet is listening.
pub fn connect(paths: &Paths) -> io::Result<Option<Stream>> {
    let (address, start) = (address(paths), Instant::now());
    let mut options = OpenOptions::new();
    options.read(true).write(true).custom_flags(FILE_FLAG_OVERLAPPED);
    // Whoever listens must not be able to act as us.
    options.security_qos_flags(SECURITY_IDENTIFICATION);
    let pipe: OwnedHandle = loop {
        match options.open(&address) {
            Ok(pipe) => break pipe.into(),
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) if is(&error, ERROR_PIPE_BUSY) && start.elapsed() < QUEUE_TIME => {
                // SAFETY: the name ends in a zero. However the wait ends, the next try tells.
                unsafe { WaitNamedPipeW(wide(&address).as_ptr(), 100) };
            }
            Err(error) => return Err(error),
        }
    };
    // All users share the pipes' names, so someone else could have taken ours first.
    if user::owning(&pipe)? != current_user()? {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "another user owns that pipe"));
    }
    Ok(Some(Stream::new(pipe)))
}

/// The pipe's name. It differs for each user and for each state folder.
pub fn address(paths: &Paths) -> PathBuf {
    let folder: PathBuf = paths.state.components().collect();
    let owner = current_user().unwrap_or_default() + &folder.to_string_lossy().to_lowercase();
    format!(r"\\.\pipe\deskimp-{:x}", fingerprint(owner.as_bytes())).into()
}

/// Where another program's socket really is, if it exists.
pub fn locate(path: &Path) -> Option<PathBuf> {
    // A socket can't be opened as a file here, which rules out `canonicalize`.
    let real = fs::read_link(path).map_or_else(|_| path.to_owned(), |to| path.with_file_name(to));
    real.symlink_metadata().is_ok().then_some(real)
}

fn current_user() -> io::Result<String> {
    user::of(std::process::id())
}

fn create(address: &Path, user: &str, flags: u32) -> io::Result<Stream> {
    let name = wide(address);
    // SAFETY: the name ends in a zero, the attributes outlive the call, and the handle is new.
    let pipe = user::privately(user, |attributes| unsafe {
        own(CreateNamedPipeW(
            name.as_ptr(),
            PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | flags,
            PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS,
            PIPE_UNLIMITED_INSTANCES,
            BUFFER_BYTES,
            BUFFER_BYTES,
            0,
            attributes,
        ))
    });
    pipe.map(Stream::new)
}
