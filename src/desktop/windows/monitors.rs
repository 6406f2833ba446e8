//! Monitors, each in its own pixels.

use std::ptr::{null, null_mut};

use deskimp_core::model::monitor::{self, Monitor, Output};
use windows_sys::Win32::Foundation::{LPARAM, RECT};
use windows_sys::Win32::Graphics::Gdi::{
    DEVMODEW, ENUM_CURRENT_SETTINGS, EnumDisplayMonitors, EnumDisplaySettingsW, GetMonitorInfoW,
    HDC, HMONITOR, MONITORINFOEXW,
};
use windows_sys::Win32::UI::HiDpi::{
    DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE, DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2,
    GetDpiForMonitor, MDT_EFFECTIVE_DPI, SetProcessDpiAwarenessContext,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{MONITORINFOF_PRIMARY, USER_DEFAULT_SCREEN_DPI};
use windows_sys::core::BOOL;

use super::window::rect;

/// Stops Windows from scaling our pictures and coordinates. Call it before making a window.
pub fn use_real_pixels() {
    // SAFETY: Both are constants that the function defines.
    unsafe {
        if SetProcessDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2) == 0 {
            SetProcessDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE);
        }
    }
}

pub fn read() -> Vec<Monitor> {
    unsafe extern "system" fn collect(
        monitor: HMONITOR,
        _: HDC,
        _: *mut RECT,
        list: LPARAM,
    ) -> BOOL {
        // SAFETY: This is the vector below, which nothing else touches meanwhile.
        unsafe { &mut *(list as *mut Vec<Output>) }.extend(describe(monitor));
        1
    }
    let mut outputs = Vec::<Output>::new();
    // SAFETY: The callback runs only during the call.
    unsafe { EnumDisplayMonitors(null_mut(), null(), Some(collect), &raw mut outputs as LPARAM) };
    monitor::from_physical(&outputs)
}

fn describe(monitor: HMONITOR) -> Option<Output> {
    let mut named = MONITORINFOEXW::default();
    named.monitorInfo.cbSize = size_of::<MONITORINFOEXW>() as u32;
    let (mut dpi, mut same) = (0, 0);
    // SAFETY: Each writes only to the locals that it is given, and refuses a monitor that has gone.
    let (exists, has_dpi) = unsafe {
        (
            GetMonitorInfoW(monitor, (&raw mut named).cast()) != 0,
            GetDpiForMonitor(monitor, MDT_EFFECTIVE_DPI, &mut dpi, &mut same) >= 0 && dpi > 0,
        )
    };
    let info = named.monitorInfo;
    exists.then(|| Output {
        bounds: rect(info.rcMonitor),
        work_area: rect(info.rcWork),
        scale: if has_dpi { f64::from(dpi) / f64::from(USER_DEFAULT_SCREEN_DPI) } else { 1.0 },
        primary: info.dwFlags & MONITORINFOF_PRIMARY != 0,
        refresh_rate: refresh_rate(&named),
    })
}

fn refresh_rate(monitor: &MONITORINFOEXW) -> Option<f64> {
    let mut mode = DEVMODEW { dmSize: size_of::<DEVMODEW>() as u16, ..Default::default() };
    // SAFETY: The name ends in nul, and the structure states its own size.
    let is_known = unsafe {
        EnumDisplaySettingsW(monitor.szDevice.as_ptr(), ENUM_CURRENT_SETTINGS, &mut mode)
    };
    (is_known != 0).then(|| mode.dmDisplayFrequency.into())
}
