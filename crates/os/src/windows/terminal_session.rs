//! Recognising the first process of a terminal's tab or window.

use std::ptr::{null, null_mut};

use windows_sys::Win32::UI::WindowsAndMessaging::{
    FindWindowExW, GetWindowThreadProcessId, IsWindowVisible,
};

use super::{processes, wide};
use crate::terminal_session::held_by;

/// The class of the hidden window that stands for a tab of Windows Terminal, or an editor's terminal.
const PSEUDO_CONSOLE: &str = "PseudoConsoleWindow";
/// The class of a plain console. An app that runs a program unseen gives it a hidden one.
const CONSOLE: &str = "ConsoleWindowClass";

/// Whether a terminal was opened for this process. A console's window reports the pid of its first
/// process. Older consoles make that window late, so the children of an app that has
/// terminals open count without it.
pub fn is_leader(pid: u32) -> bool {
    has_window(pid, PSEUDO_CONSOLE, false)
        || has_window(pid, CONSOLE, true)
        || processes::parent(pid).is_some_and(has_terminals)
}

/// Whether this is an app that draws terminals itself, so that their hosts have no windows.
fn has_terminals(pid: u32) -> bool {
    let is_headless = |host| processes::arguments(host).iter().any(|word| word == "--headless");
    processes::is_graphical(pid) && held_by(pid).into_iter().any(is_headless)
}

fn has_window(pid: u32, class: &str, must_be_visible: bool) -> bool {
    let (class, mut window) = (wide(class), null_mut());
    loop {
        let mut owner = 0;
        // SAFETY: each call accepts any handle, the class ends in a zero, and one number is written.
        let is_visible = unsafe {
            window = FindWindowExW(null_mut(), window, class.as_ptr(), null());
            if window.is_null() {
                return false;
            }
            GetWindowThreadProcessId(window, &mut owner);
            IsWindowVisible(window) != 0
        };
        if owner == pid && (is_visible || !must_be_visible) {
            return true;
        }
    }
}
