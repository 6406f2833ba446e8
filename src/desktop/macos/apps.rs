//! Other programs, to be used off the event loop.
//!
//! Without permissions we can neither read a window's title nor raise one window of several. So
//! each app is listed as one window with no title.

use anyhow::{Context, ensure};
use deskimp_core::model::location::{AppWindow, WindowBounds};
use objc2::available;
use objc2::rc::{Retained, autoreleasepool};
use objc2_app_kit::{
    NSApplicationActivationOptions, NSApplicationActivationPolicy, NSRunningApplication,
    NSWorkspace,
};
use objc2_core_graphics::CGWindowListOption;

use super::window_list::{self, ListedWindow};

/// Added to a pid, so that a terminal's `WINDOWID` is never mistaken for one of our ids.
const APP: u64 = 1 << 63;

/// Lists and activates other apps on macOS.
pub struct Apps(Retained<NSWorkspace>);

impl Apps {
    pub fn connect() -> anyhow::Result<Self> {
        super::ensure_display()?;
        Ok(Self(autoreleasepool(|_| NSWorkspace::sharedWorkspace())))
    }

    pub fn windows(&self) -> Vec<AppWindow> {
        let describe =
            |app: Retained<NSRunningApplication>| {
                let pid = u32::try_from(app.processIdentifier()).ok()?;
                // An editor's helpers are apps too, and are nearer ancestors than the editor.
                (app.activationPolicy() == NSApplicationActivationPolicy::Regular).then(|| {
                    AppWindow { id: APP | u64::from(pid), pid: Some(pid), title: String::new() }
                })
            };
        autoreleasepool(|_| self.0.runningApplications().iter().filter_map(describe).collect())
    }

    /// The front app. It is `None` if that app has several windows, since we can't tell which the
    /// user is looking at.
    pub fn focused(&self) -> Option<u64> {
        let pid = autoreleasepool(|_| Some(self.0.frontmostApplication()?.processIdentifier()))?;
        let id = APP | u64::try_from(pid).ok()?;
        self.bounds(id).map(|_| id)
    }

    /// Where the app's window is. It is `None` unless the app has just one, and that is in view.
    pub fn bounds(&self, window: u64) -> Option<WindowBounds> {
        let pid = i32::try_from(window & !APP).ok()?;
        let mut windows = window_list::read(CGWindowListOption::OptionAll);
        windows.retain(|window| window.pid == pid && is_user_window(window));
        let [only] = &windows[..] else { return None };
        only.is_on_screen.then_some(WindowBounds::Logical(only.bounds))
    }

    pub fn raise(&self, window: u64) -> anyhow::Result<()> {
        let pid = i32::try_from(window & !APP)?;
        autoreleasepool(|_| {
            let app = NSRunningApplication::runningApplicationWithProcessIdentifier(pid)
                .context("the app has quit")?;
            app.unhide();
            #[expect(deprecated, reason = "before macOS 14 nothing happens without it")]
            let options = NSApplicationActivationOptions::ActivateIgnoringOtherApps;
            let take_over =
                |front: Retained<_>| app.activateFromApplication_options(&front, options);
            let is_granted = app.activateWithOptions(options)
                || (available!(macos = 14.0)
                    && self.0.frontmostApplication().is_some_and(take_over));
            ensure!(is_granted, "macOS would not bring the app forward");
            Ok(())
        })
    }
}

/// Whether the user could be working in this window. AppKit also keeps hidden windows in every app:
/// strips for the menu bar, and small squares.
fn is_user_window(window: &ListedWindow) -> bool {
    let size = window.bounds.size();
    window.is_ordinary() && size.height > 100 && (window.is_on_screen || size.width != size.height)
}
