//! Sprig's few, muted pigments. Only a state's sign is warmer than sage and grey.

use crate::pipeline::canvas::HexColour;

pub const INK: HexColour = 0x37352f;
pub const PAPER: HexColour = 0xfaf5eb;
pub const SUNLIGHT: HexColour = 0xe6e1a5;

#[derive(Clone, Copy, PartialEq)]
pub struct Pigment {
    /// One thin coat on paper.
    pub thin: HexColour,
    /// Where it pools, or is laid on twice.
    pub deep: HexColour,
}

pub const SAGE: Pigment = Pigment { thin: 0xafc3a0, deep: 0x6e9173 };
pub const SHADED_SAGE: Pigment = Pigment { thin: 0x829f91, deep: 0x4b6e69 };
pub const NEW_GROWTH: Pigment = Pigment { thin: 0xcdd7a0, deep: 0x8ca56e };
pub const STRAW: Pigment = Pigment { thin: 0xcdb987, deep: 0x9b784b };
pub const OLIVE: Pigment = Pigment { thin: 0xa5a582, deep: 0x6e6e55 };

pub const GLAZE: Pigment = Pigment { thin: 0xe1d8cb, deep: 0x968f94 };
pub const CLAY: Pigment = Pigment { thin: 0xc3aa96, deep: 0x917869 };
pub const SOIL: Pigment = Pigment { thin: 0x7d6e5f, deep: 0x55483c };
pub const CARD: Pigment = Pigment { thin: 0xf5f0e1, deep: 0xcdc3af };

pub const OCHRE: Pigment = Pigment { thin: 0xf0be5a, deep: 0xc8872d };
pub const ROSE: Pigment = Pigment { thin: 0xf5cdc8, deep: 0xd7878c };
pub const RUST: Pigment = Pigment { thin: 0xcd644b, deep: 0xa03c32 };
pub const FERN: Pigment = Pigment { thin: 0x5aa06e, deep: 0x327350 };
pub const SLATE: Pigment = Pigment { thin: 0x91afcd, deep: 0x5a789b };
