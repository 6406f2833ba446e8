//! The one-instance lock, and the socket that its holder listens on.
//!
//! The lock decides who runs. The system drops it when its holder dies, so a socket file found by
//! whoever holds the lock is stale and can be replaced. Both lie in a folder that logging out, or a
//! cleaner, may remove. So a second lock lies in the state folder, beside a link to the socket.
//! Whichever of these files is removed is made again.

mod bound_socket;
mod removal_watch;

use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Context;

use self::bound_socket::{BoundSocket, OwnFile};
pub(super) use self::bound_socket::{listen, make_private};
use self::removal_watch::RemovalWatch;
use super::socket::{self, Stream, host_name, poll, socket_link};
use crate::mutex::lock;
use crate::paths::{Paths, fingerprint};
use crate::private;

/// Time for whoever is removing the folder to finish.
const REMOVAL_TIME: Duration = Duration::from_millis(300);
/// The time between tries to make a lost socket again, after one has failed.
const RETRY_TIME: Duration = Duration::from_secs(5);

/// The control socket's listener. Holding it makes this process the user's one running pet.
pub struct Listener {
    paths: Paths,
    binding: BoundSocket,
    /// Notices the removal of our files. It is made at the first `accept`, so that it does not slow
    /// the start.
    watch: Option<RemovalWatch>,
    /// The socket's file, for quitting. `None` once the pet is quitting.
    shared_file: Arc<Mutex<Option<OwnFile>>>,
    state_lock: Option<File>,
    /// The lock and the link in the state folder, if they could be made.
    state_files: Vec<PathBuf>,
    /// When to make lost files again.
    restore_at: Option<Instant>,
    /// Whether the last try to make the socket again failed.
    has_failed: bool,
}

impl Listener {
    /// Returns `None` if another process holds the lock.
    pub fn claim(paths: &Paths) -> anyhow::Result<Option<Self>> {
        Self::claim_with(paths, || BoundSocket::claim(paths))
    }

    /// Takes the running pet's place, so that no client is turned away meanwhile: later ones wait for
    /// this listener. `dismiss` gets the last connection to that pet, and must make it quit. Returns
    /// `None` if no pet is running, or if a third one got the lock.
    pub fn take_over(
        paths: &Paths,
        dismiss: impl FnOnce(&Stream) -> anyhow::Result<()>,
    ) -> anyhow::Result<Option<Self>> {
        let Some((address, _)) = socket::find(paths)? else { return Ok(None) };
        let [theirs, ours] = ["old", "new"]
            .map(|name| address.with_file_name(format!("{name}{}", std::process::id())));
        let swap = || {
            let socket = listen(&ours)?;
            fs::hard_link(&address, &theirs)?;
            fs::rename(&ours, &address)?;
            anyhow::Ok((socket, UnixStream::connect(&theirs)?))
        };
        let swapped = swap();
        let _ = [theirs, ours].map(fs::remove_file);
        let (socket, last_connection) =
            swapped.with_context(|| format!("cannot take over {}", address.display()))?;
        dismiss(&last_connection)?;
        // A process that is ending may close its connections a moment before its locks.
        let (folder, start) = (address.parent().unwrap_or(&address), Instant::now());
        loop {
            let bind = || BoundSocket::claim_in(folder, |_| Ok(socket.try_clone()?));
            let claimed = Self::claim_with(paths, bind)?;
            if claimed.is_some() || start.elapsed() > RETRY_TIME {
                return Ok(claimed);
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    fn claim_with(
        paths: &Paths,
        bind: impl FnOnce() -> anyhow::Result<Option<BoundSocket>>,
    ) -> anyhow::Result<Option<Self>> {
        let state_lock = match lock_state(paths) {
            Err(TryLockError::WouldBlock) => return Ok(None),
            taken => taken.ok(),
        };
        let Some(binding) = bind()? else { return Ok(None) };
        let mut listener = Self {
            paths: paths.clone(),
            shared_file: Arc::new(Mutex::new(Some(binding.file.clone()))),
            binding,
            watch: None,
            state_lock,
            state_files: Vec::new(),
            restore_at: None,
            has_failed: false,
        };
        listener.link();
        Ok(Some(listener))
    }

    /// Returns a function that removes the socket's files, unless they are another pet's by then.
    /// Call it when quitting, while the lock is still held.
    pub fn remover(&self) -> impl FnOnce() + use<> {
        let (file, link) = (Arc::clone(&self.shared_file), socket_link(&self.paths));
        move || match lock(&file).take() {
            Some(file) if file.is_replaced() => {}
            file => file.map(|it| it.path).into_iter().chain([link]).for_each(|path| {
                let _ = fs::remove_file(path);
            }),
        }
    }

    /// Waits for a client, and makes any of our files again that is removed meanwhile. It fails with
    /// `AddrInUse` if another pet has started while the locks were gone.
    pub fn accept(&mut self) -> io::Result<Stream> {
        loop {
            let watch = match self.watch.take() {
                Some(watch) => watch,
                None => RemovalWatch::new([self.binding.folder(), &self.paths.state])?,
            };
            let watch = self.watch.insert(watch);
            let is_damaged = !self.binding.file.is_intact()
                || self.state_files.iter().any(|file| file.symlink_metadata().is_err());
            let (now, pause) =
                (Instant::now(), if self.has_failed { RETRY_TIME } else { REMOVAL_TIME });
            self.restore_at = is_damaged.then(|| self.restore_at.unwrap_or(now + pause));
            if self.restore_at.take_if(|time| *time <= now).is_some() {
                self.restore()?;
                continue;
            }
            let waiting = [self.binding.socket.as_fd(), watch.changes.as_fd()];
            match poll(waiting, self.restore_at.map(|time| time - now))? {
                [true, _] => return self.binding.socket.accept().map(|(stream, _)| stream),
                [_, true] => drop(watch.changes.read(&mut [0; 256])?),
                _ => {}
            }
        }
    }

    /// Makes the socket, the locks and the link again, where they are lost.
    fn restore(&mut self) -> io::Result<()> {
        let shared_file = Arc::clone(&self.shared_file);
        let mut shared_file = lock(&shared_file);
        if shared_file.is_none() || self.binding.is_being_taken_over() {
            return Ok(());
        }
        if !self.binding.file.is_intact() {
            // If the system's runtime folder has gone, use another rather than create it.
            self.paths.runtime.take_if(|ours| !ours.parent().is_some_and(Path::is_dir));
            self.binding.lock.unlock()?;
            match BoundSocket::claim(&self.paths) {
                Ok(Some(binding)) => self.binding = binding,
                Ok(None) => return Err(io::ErrorKind::AddrInUse.into()),
                Err(error) => {
                    if !std::mem::replace(&mut self.has_failed, true) {
                        tracing::warn!("the control socket is lost until this passes: {error:#}");
                    }
                    return Ok(());
                }
            }
            *shared_file = Some(self.binding.file.clone());
        }
        self.state_lock.take().map(|old| old.unlock());
        self.state_lock = lock_state(&self.paths).ok();
        self.link();
        (self.watch, self.has_failed) = (None, false);
        Ok(())
    }

    /// Links to the socket from the state folder, and notes which of our files are there.
    fn link(&mut self) {
        let (link, socket) = (socket_link(&self.paths), &self.binding.file.path);
        if fs::read_link(&link).ok().as_ref() != Some(socket) {
            let _ = fs::remove_file(&link);
            if let Err(error) = symlink(socket, &link) {
                tracing::warn!("cannot create {}: {error}", link.display());
            }
        }
        self.state_files = vec![link, state_lock_path(&self.paths)];
        self.state_files.retain(|file| file.symlink_metadata().is_ok());
    }
}

fn lock_state(paths: &Paths) -> Result<File, TryLockError> {
    let _ = private::create_folder(&paths.state);
    let file = File::create(state_lock_path(paths)).map_err(TryLockError::Error)?;
    file.try_lock().map(|()| file)
}

/// Several computers may share a home, and each has a pet of its own.
fn state_lock_path(paths: &Paths) -> PathBuf {
    paths.state.join(format!("instance-{:x}.lock", fingerprint(&host_name())))
}
