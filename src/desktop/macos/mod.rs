//! macOS, through AppKit. Nothing here needs the Accessibility or Screen Recording permission.
//!
//! AppKit calls back at any moment, even from inside our own calls to it. So a callback only posts
//! an event, and all the work is done in a turn of the host loop, which a timer starts.
#![allow(unsafe_code)]

mod apps;
mod event_loop;
mod full_screen;
mod hotkeys;
mod idle;
mod keyboard_layout;
mod keyboard_loan;
mod menus;
pub mod notification;
mod observer;
mod overlay;
mod painter;
mod panel;
mod pointer;
mod run_loop;
mod screens;
pub mod self_test;
mod session;
pub mod sound;
mod window_list;

use anyhow::Context;
pub use apps::Apps;
use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use deskimp_core::model::hotkey::Hotkeys;
pub use event_loop::run;
use hotkeys::HotkeyHandler;
use objc2::MainThreadMarker;
use objc2::rc::Retained;
use objc2_app_kit::NSApplication;
use objc2_core_graphics::CGSessionCopyCurrentDictionary;
use screens::MacScreens;

use super::system_hotkey::SystemHotkey;

/// Fails, saying why, if [`run`] would find no display.
pub fn ensure_display() -> anyhow::Result<()> {
    CGSessionCopyCurrentDictionary()
        .map(drop)
        .context("there is no desktop here; start deskimp where you are logged in at the screen")
}

/// The checks that a pet would give if it were started now.
pub fn probe(hotkeys: Hotkeys) -> Vec<Diagnostic> {
    let app = match application() {
        Ok(app) => app,
        Err(error) => return vec![Diagnostic::missing(Topic::Display, format!("{error:#}"))],
    };
    let main = MainThreadMarker::from(&*app);
    let mut key = SystemHotkey::new(HotkeyHandler::install(main));
    key.set(hotkeys);
    let screens = MacScreens::read(main);
    checks(&screens, Diagnostic::ok(Topic::Renderer, "wgpu on Metal is tried first"), &key)
}

pub fn check_tray() -> Diagnostic {
    match ensure_display() {
        Ok(()) => Diagnostic::ok(Topic::Tray, "an item in the menu bar"),
        Err(_) => Diagnostic::missing(Topic::Tray, "there is no menu bar without a desktop"),
    }
}

/// The shared application. The desktop is checked first, since AppKit aborts without one.
fn application() -> anyhow::Result<Retained<NSApplication>> {
    ensure_display()?;
    let main = MainThreadMarker::new().context("AppKit works only on the main thread")?;
    Ok(NSApplication::sharedApplication(main))
}

fn checks(
    screens: &MacScreens,
    renderer: Diagnostic,
    hotkey: &SystemHotkey<HotkeyHandler>,
) -> Vec<Diagnostic> {
    let mut checks = vec![Diagnostic::display("macOS", &screens.monitors), renderer];
    checks.extend(hotkey.checks());
    checks.extend([
        Diagnostic::ok(Topic::Gaze, "the pointer is seen everywhere"),
        Diagnostic::limited(
            Topic::FullScreen,
            "seen for each monitor, but not in Split View, and not always while another app is active",
        ),
        Diagnostic::limited(
            Topic::ScreenShare,
            "from macOS 15, apps that record with ScreenCaptureKit see the pet even when it asks \
             to be left out; hide it, or share one window",
        ),
        Diagnostic::limited(
            Topic::Windows,
            "a card brings its app forward, but macOS does not let us choose the window or tab",
        ),
    ]);
    checks
}
