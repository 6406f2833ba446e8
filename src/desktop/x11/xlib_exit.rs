//! Lets us save before exiting when Xlib, which winit uses, finds its connection broken.
//!
//! Xlib then ends the process. It can be told not to, but crashes at its next request.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::c_int;
use std::os::fd::BorrowedFd;
use std::time::Duration;

use anyhow::{Context, bail};
use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use x11_dl::xlib::{Display, Xlib};

use crate::desktop::linux::disconnect;

/// How long the main thread has to save and quit once the display has gone.
const TIME_TO_QUIT: Duration = Duration::from_secs(5);

thread_local! {
    /// Points to a `&dyn Fn()` while [`with_io_error_handler`] runs.
    static ON_IO_ERROR: Cell<Option<*const ()>> = const { Cell::new(None) };
}

/// If the connection breaks during `work`, `on_io_error` is called from inside whichever Xlib call
/// found out, and the process ends with success.
pub fn with_io_error_handler<T>(on_io_error: &dyn Fn(), work: impl FnOnce() -> T) -> T {
    struct ClearHandler;
    impl Drop for ClearHandler {
        fn drop(&mut self) {
            ON_IO_ERROR.set(None);
        }
    }
    if let Ok(xlib) = Xlib::open() {
        // SAFETY: the handler has the type that Xlib asks for, and lasts as long as the process.
        unsafe { (xlib.XSetIOErrorHandler)(Some(handle_io_error)) };
    }
    ON_IO_ERROR.set(Some((&raw const on_io_error).cast()));
    let _reset = ClearHandler;
    work()
}

extern "C" fn handle_io_error(_: *mut Display) -> c_int {
    // If a starting driver finds out first, the main thread must still have time to save.
    if std::thread::current().name() != Some("main") {
        exit_if_stuck();
    }
    let Some(on_io_error) = ON_IO_ERROR.take() else { return 0 };
    // SAFETY: the pointer is set only while its target is borrowed further up this thread's stack.
    // `_exit` skips the drivers' exit handlers, which would talk to the display.
    unsafe {
        (*on_io_error.cast::<&dyn Fn()>())();
        libc::_exit(0)
    }
}

/// Ends the process if it outlives its display. Call it on another thread than the main one.
///
/// Mesa's software EGL driver loops for ever if the connection breaks in mid-frame. The pet would
/// then use a whole core, and keep the next session's pet from starting.
pub fn exit_if_stuck() -> ! {
    std::thread::sleep(TIME_TO_QUIT);
    disconnect::log_disconnect();
    // SAFETY: `_exit` may be called at any time. It skips the drivers' exit handlers.
    unsafe { libc::_exit(0) }
}

/// The socket of winit's connection to the X server.
pub fn socket(event_loop: &impl HasDisplayHandle) -> anyhow::Result<BorrowedFd<'_>> {
    let RawDisplayHandle::Xlib(handle) = event_loop.display_handle()?.as_raw() else {
        bail!("winit does not use Xlib");
    };
    let display = handle.display.context("winit has no display")?.as_ptr().cast();
    let xlib = Xlib::open()?;
    // SAFETY: `display` and its socket stay open while `event_loop` is borrowed.
    Ok(unsafe { BorrowedFd::borrow_raw((xlib.XConnectionNumber)(display)) })
}
