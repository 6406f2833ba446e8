//! Windows 10 (1703) and later, through Win32 alone.
//!
//! The host loop's thread owns the pet's windows. Menus run loops of their own until they close, so
//! they have a second thread. Window procedures and hooks hold no state: they only post an event.
#![allow(unsafe_code)]

pub mod appearance;
mod apps;
mod canvas;
mod capture;
mod events;
mod full_screen;
mod gpu;
mod hooks;
mod hotkeys;
mod idle;
mod keyboard_loan;
pub mod logoff;
pub mod monitors;
pub mod notification;
mod overlay;
mod pointer;
pub mod self_test;
mod session;
mod shell;
pub mod sound;
mod window;

use anyhow::ensure;
pub use apps::Apps;
use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use deskimp_core::model::hotkey::Hotkeys;
pub use session::run;
pub use shell::check_tray;
use windows_sys::Win32::System::StationsAndDesktops::{
    GetProcessWindowStation, GetUserObjectInformationW, UOI_FLAGS, USEROBJECTFLAGS,
};
use windows_sys::Win32::UI::WindowsAndMessaging::WSF_VISIBLE;

use super::pointer::PointerSource;
use super::system_hotkey::SystemHotkey;

/// Fails, saying why, if [`run`] would find no display.
pub fn ensure_display() -> anyhow::Result<()> {
    let mut flags = USEROBJECTFLAGS::default();
    // SAFETY: The buffer is of the type and size that UOI_FLAGS asks for.
    let is_known = unsafe {
        let (buffer, size) = ((&raw mut flags).cast(), size_of_val(&flags) as u32);
        let station = GetProcessWindowStation();
        GetUserObjectInformationW(station, UOI_FLAGS, buffer, size, std::ptr::null_mut()) != 0
    };
    ensure!(
        !is_known || flags.dwFlags & WSF_VISIBLE as u32 != 0,
        "this session has no desktop, as in a service or over ssh; start deskimp where you are signed in"
    );
    Ok(())
}

/// The checks that a pet would give if it were started now.
pub fn probe(hotkeys: Hotkeys) -> Vec<Diagnostic> {
    let look = || -> anyhow::Result<Vec<Diagnostic>> {
        ensure_display()?;
        monitors::use_real_pixels();
        let mut registered = SystemHotkey::new(hotkeys::HotkeyWindow::new()?);
        registered.set(hotkeys);
        let mut checks = vec![Diagnostic::display("Windows", &monitors::read()), gpu::probe()];
        checks.extend(registered.checks());
        checks.extend([
            pointer::gaze_diagnostic(pointer::Win32Pointer::new()?.listen(true)?),
            full_screen::check(&hooks::WinEventHook::on_focus()),
            capture::check(&capture::support()),
            Apps::check(),
        ]);
        Ok(checks)
    };
    look().unwrap_or_else(|error| vec![Diagnostic::missing(Topic::Display, format!("{error:#}"))])
}
