//! The commands that need no display.

mod autostart;
mod basics;
mod hooks;
mod no_pet;
mod remote;
mod settings;
mod terminal_text;
