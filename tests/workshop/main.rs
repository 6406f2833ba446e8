//! The commands that get, check and make pets. None needs a display.

mod check;
mod check_targets;
mod collections;
#[cfg(target_os = "linux")]
mod describe;
mod download;
mod failing_disk;
mod figure;
mod fix;
mod hatch;
mod install;
mod interrupted;
mod limits;
mod manifests;
mod memory;
mod pack;
mod preview;
mod rims;
mod search;
mod shelf;
mod zips;
