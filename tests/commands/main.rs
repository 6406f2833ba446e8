//! The commands that need no display.

mod autostart;
mod basics;
mod hooks;
mod no_pet;
#[cfg(unix)]
mod project_pets;
mod remote;
mod settings;
mod terminal_text;
