//! The Windows implementations, and helpers for calling the system.
#![allow(unsafe_code)]

pub mod background;
pub mod companion;
pub mod console;
pub mod exit;
pub mod file_version;
pub mod job;
pub mod locks;
pub mod memory;
pub mod open_file_watch;
pub mod opener;
mod pipe;
pub mod processes;
pub mod program;
pub mod relay_socket;
pub mod socket;
pub mod terminal_session;
pub mod trash;
mod user;

use std::ffi::OsStr;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{FromRawHandle, OwnedHandle};

use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::System::Threading::CreateEventW;
use windows_sys::core::BOOL;

/// Text as the system takes it: UTF-16, with a zero at the end.
pub fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

/// Turns a failed call's `BOOL` into the last error.
fn check(succeeded: BOOL) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Whether the error has this system code.
fn is(error: &io::Error, code: u32) -> bool {
    error.raw_os_error() == Some(code as i32)
}

/// # Safety
///
/// `handle` is what a call that opens something has just returned, and has no other owner.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: it is valid, and the caller gives it up.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

/// An event that stays set once it is set.
fn new_event() -> io::Result<OwnedHandle> {
    // SAFETY: both pointers may be null, and the handle is new.
    unsafe { own(CreateEventW(std::ptr::null(), 1, 0, std::ptr::null())) }
}

/// # Safety
///
/// `text` points to UTF-16 that ends in a zero.
unsafe fn read_wide(text: *const u16) -> String {
    // SAFETY: nothing past the zero is read.
    let units = (0..).map(|index| unsafe { *text.add(index) }).take_while(|&unit| unit != 0);
    String::from_utf16_lossy(&units.collect::<Vec<_>>())
}
