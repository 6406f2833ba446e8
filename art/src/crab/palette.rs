//! The crab's six colours.
//!
//! Every channel is a multiple of 5, which the sheet's rounding leaves alone.

use crate::pipeline::canvas::HexColour;
use crate::pipeline::pixel::Palette;

pub const INK: HexColour = 0x191437;

pub const COLOURS: Palette = &[
    ('K', INK),
    ('r', 0xfa5532),
    ('d', 0xb9233c),
    ('y', 0xffc846),
    ('W', 0xfffaf0),
    ('t', 0x1eb9aa),
];
