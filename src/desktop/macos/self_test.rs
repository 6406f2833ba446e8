//! The self-test's view of a pet on macOS. [`crate::desktop::self_test`] lists what is here.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, bail, ensure};
use deskimp_core::model::geometry::Rect;
use deskimp_os::process;
use image::RgbImage;
use objc2_core_graphics::CGPreflightScreenCaptureAccess;

use crate::desktop::self_test::{NotTried, ScreenReader, note_interruption};

const SRGB: &str = "/System/Library/ColorSync/Profiles/sRGB Profile.icc";

pub fn description() -> String {
    let version = run(Command::new("/usr/bin/sw_vers").arg("-productVersion"));
    format!("macOS {}", version.unwrap_or_default())
}

pub fn host_name() -> Option<String> {
    run(&mut Command::new("/bin/hostname")).ok()
}

pub fn catch_interruptions() {
    process::on_termination(note_interruption);
}

pub fn screen_reader(folder: &Path) -> anyhow::Result<ScreenReader> {
    ensure!(
        CGPreflightScreenCaptureAccess(),
        "this terminal lacks the Screen Recording permission"
    );
    let file = folder.join("screen.png");
    Ok(Box::new(move |area| read(area, &file)))
}

fn read(Rect { x, y, width, height }: Rect, file: &Path) -> anyhow::Result<RgbImage> {
    let region = format!("-R{x},{y},{width},{height}");
    run(Command::new("/usr/sbin/screencapture").args(["-x", "-tpng", &region]).arg(file))?;
    // The picture is in the monitor's own colours.
    run(Command::new("/usr/bin/sips").args(["--matchTo", SRGB]).arg(file))?;
    Ok(image::open(file)?.into_rgb8())
}

pub fn ensure_hotkey_leaves_no_trace() -> anyhow::Result<()> {
    Ok(())
}

pub fn press_hotkey() -> anyhow::Result<()> {
    bail!(NotTried("pressing keys would need the Accessibility permission".into()))
}

pub fn has_tray_icon(_pid: u32) -> anyhow::Result<bool> {
    bail!(NotTried("reading the menu bar would need the Accessibility permission".into()))
}

pub fn click_tray_icon(_pid: u32) -> anyhow::Result<()> {
    bail!(NotTried("clicking would need the Accessibility permission".into()))
}

/// Runs one of the system's programs, and returns what it printed.
fn run(command: &mut Command) -> anyhow::Result<String> {
    let name = Path::new(command.get_program()).file_name().unwrap_or_default().to_owned();
    let output = command.output().with_context(|| format!("cannot run {}", name.display()))?;
    ensure!(output.status.success(), "{} ended with {}", name.display(), output.status);
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
