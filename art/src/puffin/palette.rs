//! The papers that the puffin and its props are cut from.

use crate::pipeline::canvas::HexColour;

pub const BACKING: HexColour = 0xfaebcd;
/// Keeps the backing apart from a white desktop.
pub const BACKING_EDGE: HexColour = 0xc8aa82;
pub const SHADOW: HexColour = 0x1e143c;

pub const NIGHT: HexColour = 0x191e37;
pub const NAVY: HexColour = 0x28325a;
pub const SLATE: HexColour = 0x374b7d;
pub const DENIM: HexColour = 0x4b6ea5;
pub const STEEL: HexColour = 0x7396c3;
pub const MIST: HexColour = 0xcddceb;
pub const FROST: HexColour = 0xe6f0f5;
pub const WHITE: HexColour = 0xffffff;

pub const YELLOW: HexColour = 0xffcd3c;
pub const ORANGE: HexColour = 0xff822d;
pub const FLAME: HexColour = 0xf55528;
pub const RED: HexColour = 0xe13237;
pub const WINE: HexColour = 0x821e3c;
pub const CORAL: HexColour = 0xf5786e;
pub const BLUSH: HexColour = 0xffb9aa;

pub const SKY: HexColour = 0x78d2eb;
pub const SEA: HexColour = 0x32a0c8;
pub const TEAL: HexColour = 0x1e8c96;
pub const MINT: HexColour = 0x50c8be;
pub const SPRING: HexColour = 0xb9ebb4;
pub const GREEN: HexColour = 0x28af69;
