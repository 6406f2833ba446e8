//! The menu as data. The tray and our own pop-up both show this.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::geometry::Rect;
use super::sprite::Sprite;

/// What a menu item does.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    /// Go to the thread with this id, as `status` gives it.
    Visit(String),
    DismissAll,
    Use(String),
    Resize(Resize),
    ResetPlace,
    /// Write this entry of `project_pets`, or remove it.
    SetProjectPet(PathBuf, Option<String>),
    /// The number is that of the pet's id.
    ResizeProjectPet(u8, Resize),
    ResetProjectPetPlace(u8),
    Toggle,
    SetMini(bool),
    SetAutostart(bool),
    /// Keep quiet for this long. Zero ends it.
    SetQuiet(Duration),
    OpenPetsFolder,
    Open(AppWindowKind),
    Quit,
}

/// A window that runs as a process of its own, so that the resting pet pays nothing for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum AppWindowKind {
    Pets,
    Settings,
    Activity,
    Ask,
}

/// A change of width, in logical pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Resize {
    To(i32),
    By(i32),
    Reset,
}

/// The rows of one level of a menu.
pub type Menu = Arc<[Item]>;

/// One row of a menu.
#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    pub label: String,
    pub kind: Kind,
    pub checked: bool,
    pub icon: Option<Arc<Sprite>>,
}

/// What choosing a menu item leads to.
#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Action(Action),
    Submenu(Menu),
    Disabled,
    Separator,
}

impl Item {
    pub fn new(label: impl Into<String>, kind: Kind) -> Self {
        Self { label: label.into(), kind, checked: false, icon: None }
    }

    pub fn action(label: impl Into<String>, action: Action) -> Self {
        Self::new(label, Kind::Action(action))
    }

    pub fn separator() -> Self {
        Self::new("", Kind::Separator)
    }

    pub fn is_selectable(&self) -> bool {
        matches!(self.kind, Kind::Action(_) | Kind::Submenu(_))
    }
}

/// One open level of the pop-up menu, laid out and ready to be painted.
#[derive(Debug, Clone, PartialEq)]
pub struct Panel {
    pub items: Menu,
    /// On the desktop.
    pub bounds: Rect,
    /// The items in view, by index, each with its rectangle inside the panel.
    pub rows: Vec<(usize, Rect)>,
    pub highlighted: Option<usize>,
    pub scale: f64,
}
