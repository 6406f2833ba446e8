//! The paints. With no outline, each one on the silhouette must show on black and on white.

use crate::pipeline::canvas::HexColour;

pub const APRICOT: HexColour = 0xff9b3c;
pub const ORANGE: HexColour = 0xf56e23;
pub const VERMILION: HexColour = 0xe1501e;
pub const RUST: HexColour = 0xb93c23;

pub const IVORY: HexColour = 0xfffaeb;
pub const CREAM: HexColour = 0xffe6be;
pub const BISCUIT: HexColour = 0xf5c391;
/// Darker than cream, so that the tip of the tail shows on a white desktop.
pub const BUFF: HexColour = 0xfabe78;
pub const ROSE: HexColour = 0xfa8c78;

pub const PLUM: HexColour = 0x8c4b78;
pub const DAMSON: HexColour = 0x6e4169;
/// Too dark for a black desktop, so it is kept for the face.
pub const SLOE: HexColour = 0x371e37;

pub const TEAL: HexColour = 0x1ea5a0;
pub const PINE: HexColour = 0x14787d;
pub const MUSTARD: HexColour = 0xfabe28;
pub const OCHRE: HexColour = 0xc88c46;
pub const UMBER: HexColour = 0x96643c;
pub const LEAF: HexColour = 0x46af5a;
pub const MOSS: HexColour = 0x288c50;
pub const BERRY: HexColour = 0xe12d4b;
pub const WINE: HexColour = 0xb41e41;
pub const RAIN: HexColour = 0x6eb9e6;
pub const SLATE: HexColour = 0x7387af;
