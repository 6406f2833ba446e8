//! The real relay on pipes, with the scripts and hooks that report to it.
#![cfg(target_os = "linux")]

mod hooks;
mod lifetime;
mod running_relay;
mod scripts;
mod spool;
