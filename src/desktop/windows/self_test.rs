//! The self-test's view of a pet on Windows. [`crate::desktop::self_test`] lists what is here.

use std::path::Path;
use std::ptr::{null, null_mut};
use std::time::Duration;

use anyhow::{bail, ensure};
use deskimp_core::model::geometry::Rect;
use image::RgbImage;
use windows_sys::Win32::Foundation::{E_NOTIMPL, HWND, RECT};
use windows_sys::Win32::Graphics::Gdi::{BitBlt, CAPTUREBLT, GetDC, ReleaseDC, SRCCOPY};
use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{
    INPUT, INPUT_0, INPUT_KEYBOARD, KEYBDINPUT, KEYEVENTF_KEYUP, SendInput, VK_F9, VK_SHIFT,
};
use windows_sys::Win32::UI::Shell::{NOTIFYICONIDENTIFIER, Shell_NotifyIconGetRect};
use windows_sys::Win32::UI::WindowsAndMessaging::{FindWindowExW, GetWindowThreadProcessId};
use windows_sys::core::BOOL;
use windows_sys::w;

use super::window::succeeded;
use super::{appearance, canvas, monitors};
use crate::desktop::self_test::{
    NotTried, ScreenReader, desktop_area, note_interruption, picture_from_bgrx,
};

/// When a console closes, Windows ends us as soon as the handler returns, or after five seconds.
const TIME_TO_CLEAR_UP: Duration = Duration::from_secs(5);
/// tray-icon gives an icon a small number, from a counter that it uses for other things too.
const LAST_ICON_ID: u32 = 8;

pub fn description() -> String {
    format!("Windows, build {}", appearance::build())
}

pub fn host_name() -> Option<String> {
    std::env::var("COMPUTERNAME").ok()
}

pub fn catch_interruptions() {
    extern "system" fn handle(_event: u32) -> BOOL {
        note_interruption();
        std::thread::sleep(TIME_TO_CLEAR_UP);
        1
    }
    // SAFETY: The handler has the right type, and may run on any thread.
    unsafe { SetConsoleCtrlHandler(Some(handle), 1) };
}

pub fn screen_reader(_folder: &Path) -> anyhow::Result<ScreenReader> {
    monitors::use_real_pixels();
    Ok(Box::new(|area| read(desktop_area(&monitors::read(), area)?)))
}

fn read(area: Rect) -> anyhow::Result<RgbImage> {
    let Rect { x, y, width, height } = area;
    // SAFETY: The target is alive, and the screen's context is given back.
    let bytes = canvas::read_back(area.size(), |target| unsafe {
        let screen = GetDC(null_mut());
        // Without CAPTUREBLT, layered windows may be left out.
        let copied =
            succeeded(BitBlt(target, 0, 0, width, height, screen, x, y, SRCCOPY | CAPTUREBLT) != 0);
        ReleaseDC(null_mut(), screen);
        copied
    })?;
    picture_from_bgrx(width, height, bytes.as_flattened())
}

pub fn ensure_hotkey_leaves_no_trace() -> anyhow::Result<()> {
    Ok(())
}

pub fn press_hotkey() -> anyhow::Result<()> {
    let keys = [(VK_SHIFT, 0), (VK_F9, 0), (VK_F9, KEYEVENTF_KEYUP), (VK_SHIFT, KEYEVENTF_KEYUP)];
    let inputs = keys.map(|(key, flags)| INPUT {
        r#type: INPUT_KEYBOARD,
        Anonymous: INPUT_0 { ki: KEYBDINPUT { wVk: key, dwFlags: flags, ..Default::default() } },
    });
    // SAFETY: The count and the size describe `inputs`.
    let sent =
        unsafe { SendInput(inputs.len() as u32, inputs.as_ptr(), size_of::<INPUT>() as i32) };
    ensure!(sent as usize == inputs.len(), NotTried("Windows does not let us press keys".into()));
    Ok(())
}

/// Asks the taskbar where the icon is.
pub fn has_tray_icon(pid: u32) -> anyhow::Result<bool> {
    let Some(window) = tray_window(pid) else { return Ok(false) };
    let ask = |id| {
        let size = size_of::<NOTIFYICONIDENTIFIER>() as u32;
        let icon =
            NOTIFYICONIDENTIFIER { cbSize: size, hWnd: window, uID: id, ..Default::default() };
        // SAFETY: The structure states its own size, and the rectangle outlives the call.
        unsafe { Shell_NotifyIconGetRect(&icon, &mut RECT::default()) }
    };
    ensure!(ask(1) != E_NOTIMPL, NotTried("this taskbar does not say which icons it has".into()));
    Ok((1..=LAST_ICON_ID).any(|id| ask(id) >= 0))
}

pub fn click_tray_icon(_pid: u32) -> anyhow::Result<()> {
    bail!(NotTried("on Windows that would take your pointer".into()))
}

/// The hidden window that owns this process's tray icon.
fn tray_window(pid: u32) -> Option<HWND> {
    let after = |previous: &HWND| {
        // SAFETY: The class name ends in nul, and it refuses a window that has gone.
        let next = unsafe { FindWindowExW(null_mut(), *previous, w!("tray_icon_app"), null()) };
        (!next.is_null()).then_some(next)
    };
    std::iter::successors(after(&null_mut()), after).find(|&window| {
        let mut owner = 0;
        // SAFETY: It writes only to `owner`, and refuses a window that has gone.
        unsafe { GetWindowThreadProcessId(window, &mut owner) };
        owner == pid
    })
}
