//! The socket and the lock beside it, in a private folder.

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::file_version::{FileIdentity, FileVersion};
use crate::paths::Paths;
use crate::unix::socket::{SOCKET_NAME, socket_folders, user_id};

const LOCK_NAME: &str = "instance.lock";

/// A listening socket, and the lock beside it.
pub struct BoundSocket {
    pub socket: UnixListener,
    pub file: OwnFile,
    pub lock: File,
    lock_file: OwnFile,
}

/// A file that we made, and that another program may remove or replace.
#[derive(Clone)]
pub struct OwnFile {
    pub path: PathBuf,
    identity: Option<FileIdentity>,
}

impl BoundSocket {
    pub fn claim(paths: &Paths) -> anyhow::Result<Option<Self>> {
        let [usual, spare] = socket_folders(paths);
        // A pet may be running in the spare folder, if it started when the usual one could not be
        // used.
        let is_ours = spare.symlink_metadata().is_ok_and(|folder| folder.uid() == user_id());
        let lock = is_ours.then(|| File::open(spare.join(LOCK_NAME)).ok()).flatten();
        if lock.is_some_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
        {
            return Ok(None);
        }
        // A home that is full or read-only must not keep the pet from starting.
        Self::claim_in(&usual, listen).or_else(|error| match Self::claim_in(&spare, listen) {
            Ok(claimed) => {
                tracing::warn!("{error:#}; using {} instead", spare.display());
                Ok(claimed)
            }
            Err(_) => Err(error),
        })
    }

    /// Takes the lock in `folder`, and then gets the socket for its address from `bind`.
    pub fn claim_in(
        folder: &Path,
        bind: impl FnOnce(&Path) -> anyhow::Result<UnixListener>,
    ) -> anyhow::Result<Option<Self>> {
        make_private(folder).with_context(|| format!("cannot use {}", folder.display()))?;
        let lock_path = folder.join(LOCK_NAME);
        let cannot_lock = || format!("cannot lock {}", lock_path.display());
        let lock = File::create(&lock_path).with_context(cannot_lock)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => return Err(error).with_context(cannot_lock),
        }

        let address = folder.join(SOCKET_NAME);
        let socket = bind(&address)?;
        Ok(Some(Self {
            socket,
            file: OwnFile::at(address),
            lock,
            lock_file: OwnFile::at(lock_path),
        }))
    }

    pub fn folder(&self) -> &Path {
        self.file.path.parent().unwrap_or(&self.file.path)
    }

    /// Whether another process listens at our address, and waits for our lock.
    pub fn is_being_taken_over(&self) -> bool {
        self.file.is_replaced()
            && self.lock_file.is_intact()
            && UnixStream::connect(&self.file.path).is_ok()
    }
}

/// Makes a socket that only this user can open, in place of any stale one.
pub fn listen(address: &Path) -> anyhow::Result<UnixListener> {
    let _ = fs::remove_file(address);
    let socket = UnixListener::bind(address)
        .with_context(|| format!("cannot listen on {}", address.display()))?;
    fs::set_permissions(address, Permissions::from_mode(0o600))?;
    Ok(socket)
}

impl OwnFile {
    fn at(path: PathBuf) -> Self {
        Self { identity: identity(&path), path }
    }

    pub fn is_intact(&self) -> bool {
        self.identity.is_some() && identity(&self.path) == self.identity
    }

    pub fn is_replaced(&self) -> bool {
        identity(&self.path).is_some_and(|now| Some(now) != self.identity)
    }
}

fn identity(path: &Path) -> Option<FileIdentity> {
    FileVersion::of(path).map(|version| version.identity)
}

pub fn make_private(folder: &Path) -> anyhow::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let metadata = folder.symlink_metadata()?;
    ensure!(metadata.is_dir() && metadata.uid() == user_id(), "it is not a folder of this user's");
    Ok(fs::set_permissions(folder, Permissions::from_mode(0o700))?)
}
