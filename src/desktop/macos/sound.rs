//! Playing a sound through AppKit.

use std::time::Duration;

use anyhow::{Context, ensure};
use deskimp_core::alerts::Sound;
use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use objc2::AnyThread;
use objc2_app_kit::NSSound;
use objc2_foundation::NSData;

/// How far an output, such as wireless headphones, may lag.
const LATENCY: Duration = Duration::from_millis(500);

/// Plays a sound, and returns once it has ended.
pub fn play_sound(sound: Sound) -> anyhow::Result<()> {
    let player = NSSound::initWithData(NSSound::alloc(), &NSData::with_bytes(&sound.wav()))
        .context("macOS can't read the sound")?;
    ensure!(player.play(), "macOS has no sound output");
    std::thread::sleep(Duration::from_secs_f64(player.duration()) + LATENCY);
    Ok(())
}

/// `doctor`'s line for sound.
pub fn check_sound() -> Diagnostic {
    match super::notification::read_focus() {
        Some(_) => Diagnostic::ok(Topic::Sound, "silent during a Focus that you turn on yourself"),
        None => Diagnostic::limited(
            Topic::Sound,
            "a Focus does not silence sounds, since macOS hides it from programs without Full \
             Disk Access; use `deskimp quiet`",
        ),
    }
}
