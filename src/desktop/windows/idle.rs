//! How long the user has touched nothing.

use std::time::Duration;

use windows_sys::Win32::System::StationsAndDesktops::{
    CloseDesktop, DESKTOP_SWITCHDESKTOP, OpenInputDesktop,
};
use windows_sys::Win32::System::SystemInformation::GetTickCount;
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{GetLastInputInfo, LASTINPUTINFO};

/// The time since the last input, or `None` while input goes to the sign-in screen.
pub fn time() -> Option<Duration> {
    let mut last = LASTINPUTINFO { cbSize: size_of::<LASTINPUTINFO>() as u32, dwTime: 0 };
    // SAFETY: The desktop's handle is closed once, and `last` states its own size.
    unsafe {
        let desktop = OpenInputDesktop(0, 0, DESKTOP_SWITCHDESKTOP);
        if desktop.is_null() {
            return None;
        }
        CloseDesktop(desktop);
        if GetLastInputInfo(&raw mut last) == 0 {
            return Some(Duration::ZERO);
        }
        // The count wraps after 49 days, and an input may be stamped a little ahead of it.
        let millis = GetTickCount().wrapping_sub(last.dwTime).cast_signed();
        Some(Duration::from_millis(millis.try_into().unwrap_or(0)))
    }
}
