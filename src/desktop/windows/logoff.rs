//! Detects that the user is logging off, for our ordinary windows. winit doesn't report it.

use std::sync::Mutex;
use std::thread;

use deskimp_os::{mutex, process};
use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows_sys::Win32::System::Shutdown::ShutdownBlockReasonCreate;
use windows_sys::Win32::UI::WindowsAndMessaging::{WM_ENDSESSION, WM_QUERYENDSESSION};
use windows_sys::w;

use super::events::WakeEvent;
use super::window::{self, OwnedWindow};

static QUIT: Mutex<Option<Box<dyn FnOnce() + Send>>> = Mutex::new(None);

/// At logoff, calls `quit` on another thread, and keeps Windows waiting until the process ends by
/// itself. After five seconds Windows asks the user whether to go on waiting.
pub fn listen(quit: impl FnOnce() + Send + 'static) {
    *mutex::lock(&QUIT) = Some(Box::new(quit));
    process::spawn_named("logoff", || match OwnedWindow::new("deskimp logoff", "", 0, procedure) {
        // Nothing sets this event, so the thread serves its window until the process ends.
        Ok(_window) => WakeEvent::new().wait(None),
        Err(error) => tracing::warn!("a logoff will not wait for this window: {error:#}"),
    });
}

extern "system" fn procedure(window: HWND, message: u32, w: WPARAM, l: LPARAM) -> LRESULT {
    if message == WM_QUERYENDSESSION {
        // Without a reason, Windows soon ends a process whose visible windows have closed.
        // SAFETY: The window is this thread's, and the text ends in nul.
        unsafe { ShutdownBlockReasonCreate(window, w!("Finishing an install or a save")) };
    }
    if message == WM_ENDSESSION
        && w != 0
        && let Some(quit) = mutex::lock(&QUIT).take()
    {
        quit();
        loop {
            thread::park();
        }
    }
    window::default_procedure(window, message, w, l)
}
