//! Scratch homes, desktops and stand-ins, for deskimp's tests and benchmarks.
#![cfg(unix)]

pub mod capped;
#[cfg(all(feature = "desktop", target_os = "linux"))]
pub mod desktop;
pub mod fake_artist;
pub mod fake_claude;
pub mod fake_codex;
pub mod fake_codex_daemon;
pub mod fake_gallery;
pub mod fake_relay;
pub mod home;
#[cfg(all(feature = "desktop", target_os = "linux"))]
pub mod screen;
pub mod strips;
pub mod test_pet;

use std::path::PathBuf;

/// The folder of the profile that is being tested, such as `target/debug`.
pub fn build_folder() -> PathBuf {
    let program = std::env::current_exe().unwrap();
    program.ancestors().nth(2).expect("tests run from deps/").to_owned()
}
