//! What a desktop reports, in terms that are the same on every window system.

use super::geometry::{Point, Rect};
use super::hotkey::{HotkeyAction, Key};
use super::menu::Action;
use super::monitor::Monitor;
use super::scene::PetId;

/// Something that the user or the window system did.
#[derive(Debug, Clone, PartialEq)]
pub enum Input {
    PointerMoved(Point),
    /// It has left our windows, for somewhere that we can't see it.
    PointerLeft,
    Pressed(Button, Point),
    Released(Button, Point),
    /// Notches turned, positive away from the user. Touchpads send fractions.
    Wheel(f32),
    /// Arrives only while our pop-up menu is open, or a card has the keyboard.
    Key(Key),
    /// Shift and Tab.
    BackTab,
    /// A key that has no [`Key`], or one that was pressed with a modifier.
    OtherKey,
    /// A card could not take the keyboard, or another window has taken it.
    KeysLost,
    Hotkey(HotkeyAction),
    /// The user chose from a menu that the system drew.
    Chose(Action),
    /// The pop-up menu could not take the pointer, so it could never be clicked away.
    MenuRefused,
    /// The window manager has put this pet's top left here.
    MovedTo(PetId, Point),
    /// Whether the window manager has minimised the pet, or cleared the desktop of it.
    Minimized(bool),
    /// Another window has the focus now.
    FocusChanged,
    Monitors(Vec<Monitor>),
    /// The bounds of each monitor that a full-screen app covers.
    FullScreen(Vec<Rect>),
    Appearance(Appearance),
    /// The user opened the app again, and the system told us and started no second process.
    Reopened,
    /// The display is going away, or the window manager closed the pet.
    Closed,
}

/// A mouse button.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Button {
    Primary,
    Secondary,
}

/// The system's own preferences.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Appearance {
    pub dark: bool,
    pub reduced_motion: bool,
}
