//! Other programs' windows. Nothing here waits for their owners, so a hung program can't hang us.

use anyhow::ensure;
use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use deskimp_core::model::geometry::Rect;
use deskimp_core::model::location::{AppWindow, WindowBounds};
use windows_sys::Win32::Foundation::{HWND, LPARAM, RECT};
use windows_sys::Win32::Graphics::Dwm::{DWMWA_CLOAKED, DwmGetWindowAttribute};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    EnumWindows, GA_ROOTOWNER, GW_OWNER, GWL_EXSTYLE, GWL_STYLE, GetAncestor, GetClassNameW,
    GetForegroundWindow, GetLastActivePopup, GetShellWindow, GetWindow, GetWindowLongW,
    GetWindowRect, GetWindowThreadProcessId, InternalGetWindowText, SW_RESTORE,
    SetForegroundWindow, ShowWindowAsync, WINDOW_EX_STYLE, WINDOW_STYLE, WS_EX_APPWINDOW,
    WS_EX_TOOLWINDOW, WS_MINIMIZE, WS_VISIBLE,
};
use windows_sys::core::BOOL;

use super::window::{from_wide, rect};

/// The class of the hidden window that each Windows Terminal tab has. Its process is the tab's
/// shell, and its owner is the terminal's window. That links the two even when the terminal is not
/// an ancestor of the shell.
const PSEUDO_CONSOLE: &str = "PseudoConsoleWindow";

/// Lists and raises other programs' windows on Windows.
pub struct Apps(());

impl Apps {
    pub fn connect() -> anyhow::Result<Self> {
        super::ensure_display().map(Self)
    }

    pub(super) fn check() -> Diagnostic {
        Diagnostic::ok(
            Topic::Windows,
            "a click on a card goes to its agent's window, though not to its tab",
        )
    }

    /// Lists apps' windows, including those on other virtual desktops. A console's window is listed
    /// under its first program.
    pub fn windows(&self) -> Vec<AppWindow> {
        // Explorer is an ancestor of nearly every process, but no agent runs in its windows.
        let skipped =
            [Some(std::process::id()), ForeignWindow::desktop().and_then(ForeignWindow::pid)];
        let mut listed = Vec::new();
        for window in ForeignWindow::all() {
            let seen = if window.class() == PSEUDO_CONSOLE { window.root() } else { window };
            if !seen.is_listed() || skipped.contains(&window.pid()) {
                continue;
            }
            let app = AppWindow { id: seen.id(), pid: window.pid(), title: seen.title() };
            if !listed.contains(&app) {
                listed.push(app);
            }
        }
        listed
    }

    pub fn focused(&self) -> Option<u64> {
        ForeignWindow::focused()
            .map(|window| if window.is_listed() { window } else { window.root() }.id())
    }

    /// Where the window is, unless it is minimised or on another workspace.
    pub fn bounds(&self, window: u64) -> Option<WindowBounds> {
        let window = ForeignWindow(window as usize as HWND);
        window.is_on_screen().then(|| WindowBounds::Desktop(window.bounds()))
    }

    /// Brings the window forward. Windows lets only the program that had the last input do this,
    /// and a click on the pet counts.
    pub fn raise(&self, window: u64) -> anyhow::Result<()> {
        let window = ForeignWindow(window as usize as HWND);
        // SAFETY: Each accepts any handle.
        let dialog_or_itself = unsafe {
            if window.has_style(WS_MINIMIZE) {
                ShowWindowAsync(window.0, SW_RESTORE);
            }
            ForeignWindow(GetLastActivePopup(window.0))
        };
        let is_dialog = dialog_or_itself.has_style(WS_VISIBLE);
        let raised = if is_dialog { dialog_or_itself } else { window }.focus();
        ensure!(raised, "Windows refused to bring the window forward");
        Ok(())
    }
}

/// Any program's top-level window. It may close at any time, and then reads as hidden and nameless.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ForeignWindow(pub HWND);

impl ForeignWindow {
    /// All top-level windows, the highest first.
    pub fn all() -> Vec<Self> {
        unsafe extern "system" fn collect(window: HWND, list: LPARAM) -> BOOL {
            // SAFETY: This is the vector below, which nothing else touches meanwhile.
            unsafe { &mut *(list as *mut Vec<ForeignWindow>) }.push(ForeignWindow(window));
            1
        }
        let mut windows = Vec::<Self>::new();
        // SAFETY: The callback runs only during the call.
        unsafe { EnumWindows(Some(collect), &raw mut windows as LPARAM) };
        windows
    }

    pub fn focused() -> Option<Self> {
        // SAFETY: It takes nothing.
        Some(Self(unsafe { GetForegroundWindow() })).filter(|window| !window.0.is_null())
    }

    fn desktop() -> Option<Self> {
        // SAFETY: It takes nothing.
        Some(Self(unsafe { GetShellWindow() })).filter(|window| !window.0.is_null())
    }

    pub fn focus(self) -> bool {
        // SAFETY: It accepts any handle.
        unsafe { SetForegroundWindow(self.0) != 0 }
    }

    pub fn pid(self) -> Option<u32> {
        let mut pid = 0;
        // SAFETY: It accepts any handle, and writes one number.
        unsafe { GetWindowThreadProcessId(self.0, &mut pid) };
        (pid != 0).then_some(pid)
    }

    pub fn is_ours(self) -> bool {
        self.pid() == Some(std::process::id())
    }

    /// Whether it has all of these styles.
    pub fn has_style(self, wanted: WINDOW_STYLE) -> bool {
        // SAFETY: It accepts any handle.
        let style = unsafe { GetWindowLongW(self.0, GWL_STYLE) } as u32;
        style & wanted == wanted
    }

    /// Whether it has any of these extended styles.
    pub fn has_extra_style(self, wanted: WINDOW_EX_STYLE) -> bool {
        // SAFETY: It accepts any handle.
        let style = unsafe { GetWindowLongW(self.0, GWL_EXSTYLE) } as u32;
        style & wanted != 0
    }

    /// Whether it is visible: not hidden, minimised, suspended or on another virtual desktop.
    pub fn is_on_screen(self) -> bool {
        let is_cloaked = || {
            let mut cloaked = 0u32;
            // SAFETY: It accepts any handle, and writes at most the four bytes that it is given.
            unsafe {
                DwmGetWindowAttribute(self.0, DWMWA_CLOAKED as u32, (&raw mut cloaked).cast(), 4)
            };
            cloaked != 0
        };
        self.has_style(WS_VISIBLE) && !self.has_style(WS_MINIMIZE) && !is_cloaked()
    }

    pub fn bounds(self) -> Rect {
        let mut edges = RECT::default();
        // SAFETY: It accepts any handle, and writes one RECT.
        unsafe { GetWindowRect(self.0, &mut edges) };
        rect(edges)
    }

    pub fn class(self) -> String {
        let mut name = [0; 256];
        // SAFETY: It accepts any handle, and is told the buffer's length.
        unsafe { GetClassNameW(self.0, name.as_mut_ptr(), name.len() as i32) };
        from_wide(&name)
    }

    fn title(self) -> String {
        let mut title = [0; 1024];
        // SAFETY: It accepts any handle, and is told the buffer's length.
        unsafe { InternalGetWindowText(self.0, title.as_mut_ptr(), title.len() as i32) };
        from_wide(&title)
    }

    fn id(self) -> u64 {
        self.0 as usize as u64
    }

    fn root(self) -> Self {
        // SAFETY: It accepts any handle.
        Self(unsafe { GetAncestor(self.0, GA_ROOTOWNER) })
    }

    /// Whether it would have a button in the taskbar.
    fn is_listed(self) -> bool {
        // SAFETY: It accepts any handle.
        let is_owned = !unsafe { GetWindow(self.0, GW_OWNER) }.is_null();
        let is_main = !is_owned && !self.has_extra_style(WS_EX_TOOLWINDOW);
        self.has_style(WS_VISIBLE) && (is_main || self.has_extra_style(WS_EX_APPWINDOW))
    }
}
