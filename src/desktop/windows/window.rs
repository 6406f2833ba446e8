//! A window of our own: frameless, on top, and in neither the taskbar nor Alt+Tab.

use std::io;
use std::ptr::{null, null_mut};

use anyhow::Context;
use deskimp_core::model::geometry::Rect;
use deskimp_core::model::input::Input;
use deskimp_os::wide;
use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, RECT, WPARAM};
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CreateWindowExW, DefWindowProcW, DestroyWindow, HWND_TOPMOST, IDC_HAND, LoadCursorW,
    MA_NOACTIVATE, RegisterClassW, SET_WINDOW_POS_FLAGS, SWP_HIDEWINDOW, SWP_NOACTIVATE,
    SWP_NOMOVE, SWP_NOSIZE, SWP_NOZORDER, SWP_SHOWWINDOW, SetWindowPos, WINDOW_EX_STYLE, WM_CLOSE,
    WM_DPICHANGED, WM_MOUSEACTIVATE, WNDCLASSW, WS_EX_TOOLWINDOW, WS_EX_TOPMOST, WS_POPUP,
};

use super::events::{self, Win32Event};

/// A Win32 window procedure.
pub type Procedure = extern "system" fn(HWND, u32, WPARAM, LPARAM) -> LRESULT;

/// A window of ours, destroyed when dropped. It belongs to the thread that made it.
pub struct OwnedWindow(HWND);

impl OwnedWindow {
    /// Makes a hidden window. A class keeps the first procedure that it is given.
    pub fn new(
        class: &str,
        title: &str,
        style: WINDOW_EX_STYLE,
        procedure: Procedure,
    ) -> anyhow::Result<Self> {
        let (class, title) = (wide(class), wide(title));
        let style = style | WS_EX_TOOLWINDOW | WS_EX_TOPMOST;
        // SAFETY: The strings end in nul and outlive the calls. Registering a class twice is harmless.
        let handle = unsafe {
            let module = GetModuleHandleW(null());
            RegisterClassW(&WNDCLASSW {
                lpfnWndProc: Some(procedure),
                hInstance: module,
                hCursor: LoadCursorW(null_mut(), IDC_HAND),
                lpszClassName: class.as_ptr(),
                ..Default::default()
            });
            let (class, title, none) = (class.as_ptr(), title.as_ptr(), null_mut());
            CreateWindowExW(style, class, title, WS_POPUP, 0, 0, 1, 1, none, none, module, null())
        };
        succeeded(!handle.is_null()).context("cannot create a window")?;
        Ok(Self(handle))
    }

    pub fn handle(&self) -> HWND {
        self.0
    }

    pub fn place(&self, bounds: Rect) {
        self.arrange(bounds, SWP_NOZORDER);
    }

    /// Shows the window, above every other.
    pub fn show(&self) {
        self.arrange(Rect::default(), SWP_NOMOVE | SWP_NOSIZE | SWP_SHOWWINDOW);
    }

    /// Takes the other window's place among the windows, and hides it.
    pub fn replace(&self, other: &Self) {
        let flags = SWP_NOMOVE | SWP_NOSIZE | SWP_SHOWWINDOW | SWP_NOACTIVATE;
        // SAFETY: Both windows are ours, and alive.
        unsafe { SetWindowPos(self.0, other.0, 0, 0, 0, 0, flags) };
        other.hide();
    }

    pub fn hide(&self) {
        self.arrange(Rect::default(), SWP_NOMOVE | SWP_NOSIZE | SWP_NOZORDER | SWP_HIDEWINDOW);
    }

    fn arrange(&self, Rect { x, y, width, height }: Rect, flags: SET_WINDOW_POS_FLAGS) {
        // SAFETY: The window is ours, and alive.
        unsafe { SetWindowPos(self.0, HWND_TOPMOST, x, y, width, height, flags | SWP_NOACTIVATE) };
    }
}

impl Drop for OwnedWindow {
    fn drop(&mut self) {
        // SAFETY: The window is ours, and this is the thread that made it.
        unsafe { DestroyWindow(self.0) };
    }
}

/// What every window of ours does with a message that it has no use for.
pub extern "system" fn default_procedure(
    window: HWND,
    message: u32,
    w: WPARAM,
    l: LPARAM,
) -> LRESULT {
    match message {
        WM_MOUSEACTIVATE => return MA_NOACTIVATE as LRESULT,
        WM_CLOSE => events::post(Win32Event::Input(Input::Closed)),
        // The core sizes our windows, so the size that Windows suggests is not taken.
        WM_DPICHANGED => events::post(Win32Event::DesktopChanged),
        // SAFETY: The message is passed on just as Windows sent it.
        _ => return unsafe { DefWindowProcW(window, message, w, l) },
    }
    0
}

/// Turns a Win32 call's outcome into a result. Call it straight after that call, while its error
/// code is current.
pub fn succeeded(outcome: bool) -> io::Result<()> {
    if outcome { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// The text up to the first nul.
pub fn from_wide(buffer: &[u16]) -> String {
    String::from_utf16_lossy(buffer.split(|&unit| unit == 0).next().unwrap_or_default())
}

pub fn rect(RECT { left, top, right, bottom }: RECT) -> Rect {
    Rect::from_edges(left, top, right, bottom)
}
