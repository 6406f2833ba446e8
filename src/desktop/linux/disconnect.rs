//! Detects that the display has gone, so that the pet can exit cleanly.
//!
//! Whichever library touches the dead connection first fails in its own way: with an error, a
//! panic, or a printed line. The socket's state shows whether the cause was only that the display
//! ended.

use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, MutexGuard, Once};

use deskimp_os::mutex;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::net::Shutdown;

/// Copies of our sockets to the display, used to check their state.
#[derive(Clone)]
pub struct DisconnectDetector(Arc<[OwnedFd]>);

impl DisconnectDetector {
    /// `sockets` are our connections to the display.
    pub fn new(sockets: &[BorrowedFd]) -> io::Result<Self> {
        sockets.iter().map(BorrowedFd::try_clone_to_owned).collect::<Result<_, _>>().map(Self)
    }

    pub fn is_disconnected(&self) -> bool {
        self.reports(PollFlags::RDHUP)
    }

    /// Whether a write would succeed now.
    pub fn has_room(&self) -> bool {
        self.reports(PollFlags::OUT)
    }

    /// Shuts the connection down, even if other libraries still hold it.
    pub fn hang_up(&self) {
        for socket in self.0.iter() {
            let _ = rustix::net::shutdown(socket, Shutdown::Both);
        }
    }

    /// Whether the display has sent anything that is still unread.
    pub fn has_unread_data(&self) -> bool {
        self.0.iter().any(|socket| rustix::io::ioctl_fionread(socket).is_ok_and(|bytes| bytes > 0))
    }

    /// Whether any socket has one of these events, an error or a hang-up now.
    fn reports(&self, events: PollFlags) -> bool {
        self.0.iter().any(|socket| {
            let no_wait = Timespec::default();
            rustix::event::poll(&mut [PollFd::new(socket, events)], Some(&no_wait)) == Ok(1)
        })
    }

    /// Runs an event loop. Returns `None` if the display has gone, whether the loop returned or
    /// panicked. The caller must then leak what it holds on the display, since a driver may crash
    /// in freeing it.
    pub fn run<T>(&self, event_loop: impl FnOnce() -> T) -> Option<T> {
        static HOOK: Once = Once::new();
        *current() = Some(self.clone());
        HOOK.call_once(|| {
            let report = panic::take_hook();
            panic::set_hook(Box::new(move |panic| {
                if !current().as_ref().is_some_and(Self::is_disconnected) {
                    report(panic);
                }
            }));
        });
        let outcome = panic::catch_unwind(AssertUnwindSafe(event_loop));
        (!self.is_disconnected())
            .then(|| outcome.unwrap_or_else(|panic| panic::resume_unwind(panic)))
    }
}

/// The detector of the latest event loop. While it is disconnected, panics are not reported.
fn current() -> MutexGuard<'static, Option<DisconnectDetector>> {
    static CURRENT: Mutex<Option<DisconnectDetector>> = Mutex::new(None);
    mutex::lock(&CURRENT)
}

/// Logs that the display has gone. That is how a login session normally ends, so it is not an
/// error.
pub fn log_disconnect() {
    tracing::warn!("the display has gone, so the pet quits");
}
