//! What the self-test needs of the system to watch and work a pet from outside.
//!
//! Each system's `self_test.rs` provides:
//!
//! - `description()` and `host_name()`;
//! - `catch_interruptions()`, after which Ctrl-C sets [`is_interrupted`] and does not end us;
//! - `screen_reader(folder)`, which asks for no permission, and writes nowhere but in that folder;
//! - `has_tray_icon(pid)` and `click_tray_icon(pid)`;
//! - `ensure_hotkey_leaves_no_trace()`, and `press_hotkey()`, which presses [`HOTKEY`].
//!
//! The last four fail with [`NotTried`] where the system does not allow them.

use std::sync::atomic::{AtomicBool, Ordering};

use deskimp_core::model::geometry::Rect;
use image::RgbImage;

pub use super::native::self_test::{
    catch_interruptions, click_tray_icon, description, ensure_hotkey_leaves_no_trace,
    has_tray_icon, host_name, press_hotkey, screen_reader,
};

/// Keys that are unlikely to be the desktop's, or the hotkey of the user's own pet.
pub const HOTKEY: &str = "shift+f9";

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Why something can't be tried here. That is neither a pass nor a failure.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NotTried(pub String);

/// Reads an area of one monitor, given in logical pixels, as the user sees it.
pub type ScreenReader = Box<dyn FnMut(Rect) -> anyhow::Result<RgbImage>>;

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

pub(super) fn note_interruption() {
    INTERRUPTED.store(true, Ordering::Relaxed);
}

/// The desktop pixels of an area that is given in logical ones.
#[cfg(not(target_os = "macos"))]
pub(super) fn desktop_area(
    monitors: &[deskimp_core::model::monitor::Monitor],
    area: Rect,
) -> anyhow::Result<Rect> {
    let monitor = monitors.iter().find(|it| it.logical_work_area().contains(area.center()));
    let monitor = anyhow::Context::context(monitor, "the monitor has gone")?;
    let corner = |x: i32, y: i32| monitor.to_desktop((x.into(), y.into()));
    let (first, last) = (corner(area.x, area.y), corner(area.right(), area.bottom()));
    Ok(Rect::from_edges(first.x, first.y, last.x, last.y))
}

/// A picture from unpadded rows of pixels that are blue, green, red and a spare byte.
#[cfg(not(target_os = "macos"))]
pub(super) fn picture_from_bgrx(width: i32, height: i32, bytes: &[u8]) -> anyhow::Result<RgbImage> {
    let pixels = bytes.as_chunks().0.iter().flat_map(|&[blue, green, red, _]| [red, green, blue]);
    let picture = RgbImage::from_raw(width as u32, height as u32, pixels.collect());
    anyhow::Context::context(picture, "its pixels are in an unknown format")
}
