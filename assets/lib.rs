//! The pets and the icon that are part of the program. `art/` draws them.

use std::fmt;

/// The icon of the tray and the windows, as a PNG.
pub const ICON: &[u8] = include_bytes!("icon.png");

/// The two files of a built-in pet.
pub struct BuiltIn {
    pub name: &'static str,
    pub manifest: &'static str,
    pub sheet: &'static [u8],
}

macro_rules! embed {
    ($name:literal) => {
        BuiltIn {
            name: $name,
            manifest: include_str!(concat!("pets/", $name, "/pet.json")),
            sheet: include_bytes!(concat!("pets/", $name, "/spritesheet.webp")),
        }
    };
}

/// The first shows when the user has no pets.
pub static BUILT_IN: &[BuiltIn] = &[
    embed!("imp"),
    embed!("axolotl"),
    embed!("tinbot"),
    embed!("fox"),
    embed!("puffin"),
    embed!("shroom"),
    embed!("crab"),
    embed!("sprig"),
    embed!("jelly"),
];

/// By name, so that the sheet is never read into memory for it.
impl PartialEq for BuiltIn {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for BuiltIn {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}
