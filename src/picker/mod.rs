//! The picker: the window for seeing, choosing, getting, making and setting up pets, and for recent activity.
//!
//! It runs in its own process, and reaches the pet only through the socket and the settings file.
//! Each page draws itself and returns what the user asked for. Slow work happens on other threads.

mod activity;
mod catalog_watcher;
mod collection_dialog;
mod confirm;
mod create;
mod downloads;
mod galleries;
mod gallery_search;
mod grid;
mod installs;
mod jobs;
mod layout;
mod loader;
mod pet_follower;
mod pets;
mod pictures;
mod playback;
mod preview;
mod project_dialog;
mod root;
mod settings;
mod tile;

use std::sync::Arc;

use clap::ValueEnum;
use deskimp_os::paths::Paths;
use deskimp_pets::pet::catalog::Entry;

use crate::desktop::app_window::{Options, SingleInstance};
use crate::ui::window;

const TITLE: &str = "Pets - deskimp";

/// One of the picker's pages.
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum PageName {
    Pets,
    Galleries,
    Create,
    Settings,
    Activity,
}

/// What a page asks of the window.
enum PageAction {
    Do(jobs::PickerJob),
    /// Removes a pet, once the user has confirmed it.
    Remove(Arc<Entry>),
    /// Searches the galleries for these words.
    Search(String),
    /// Only clears the status line, since the page has started something itself.
    ClearStatus,
    /// Shows a message in the status line. A failure is an `Err`.
    Say(Result<String, String>),
    /// Installs a pet that was made here, and shows it among the others.
    Install(Box<jobs::PendingInstall>),
}

/// Opens the picker. It returns when the window closes, or at once if one was already open.
pub fn open(paths: &Paths, page: PageName) -> anyhow::Result<()> {
    let options = Options {
        single: Some(SingleInstance { name: "pets", note: format!("{page:?}") }),
        title: TITLE,
        size: egui::vec2(1020.0, 680.0),
        least_size: egui::vec2(800.0, 480.0),
        floating: false,
        beside: None,
        within: None,
    };
    window::open(paths, options, |ctx| root::Picker::new(paths, ctx, page))
}
