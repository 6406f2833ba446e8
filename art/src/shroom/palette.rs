//! Shroom's colours. Each ramp runs from cool shadow to warm light, and has its own outline.
//!
//! Every channel is a multiple of 5, which the sheet's rounding leaves alone.

use crate::pipeline::canvas::HexColour;
use crate::pipeline::pixel::Palette;

pub const INK: HexColour = 0x2d1437;

pub const COLOURS: Palette = &[
    ('K', INK),
    // The cap.
    ('0', 0x3c1e64),
    ('1', 0x5a288c),
    ('2', 0x7d37a0),
    ('3', 0xb446aa),
    ('4', 0xe66eb4),
    ('5', 0xffaabe),
    // The stalk, the gills and paper.
    ('f', 0x6e3c55),
    ('u', 0x965a69),
    ('e', 0xcd8c82),
    ('d', 0xebb996),
    ('c', 0xffe6be),
    ('W', 0xfffff0),
    ('p', 0xff9691),
    // The tunic.
    ('j', 0x194150),
    ('h', 0x237869),
    ('g', 0x3caf64),
    ('G', 0x9bdc64),
    // Leather.
    ('m', 0x5f2d37),
    ('l', 0xa55a37),
    ('L', 0xdc914b),
    // Brass and flame.
    ('o', 0xf58c28),
    ('y', 0xffcd37),
    ('Y', 0xfff596),
    // Rain and cloud.
    ('n', 0x464678),
    ('s', 0x7378aa),
    ('S', 0xa5afd2),
    ('b', 0x4ba5f0),
    ('B', 0xb4ebff),
];
