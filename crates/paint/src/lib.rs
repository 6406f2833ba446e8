//! Draws cards and menus into images, and tells the core their sizes.
#![deny(clippy::print_stdout, clippy::print_stderr)]

pub mod badge;
pub mod canvas;
pub mod card;
pub mod drawing;
pub mod fonts;
pub mod menu;
mod recent;
pub mod tag;
pub mod theme;
pub mod tray_icon;
