//! The dark body, which holds the shape on a light desktop, and the lights, which hold it on a dark one.

use crate::pipeline::canvas::HexColour;

pub const INDIGO: HexColour = 0x19145a;
pub const WHITE: HexColour = 0xffffff;

#[derive(Clone, Copy)]
pub struct Light {
    /// The hot middle of a line.
    pub core: HexColour,
    pub colour: HexColour,
    /// What it throws on the body nearby.
    pub haze: HexColour,
}

/// The two lights of a mood.
#[derive(Clone, Copy)]
pub struct Glow {
    pub rim: Light,
    pub accent: Light,
}

pub const CYAN: Light = Light { core: 0xe1ffff, colour: 0x37e6ff, haze: 0x286eff };
pub const PINK: Light = Light { core: 0xffe1fa, colour: 0xff64dc, haze: 0xaa32e6 };
pub const VIOLET: Light = Light { core: 0xf0e6ff, colour: 0xaf87ff, haze: 0x6e3cff };
pub const AZURE: Light = Light { core: 0xdcf0ff, colour: 0x64aaff, haze: 0x2d50ff };
pub const AMBER: Light = Light { core: 0xfffad2, colour: 0xffc837, haze: 0xff5f46 };
pub const CORAL: Light = Light { core: 0xffe6cd, colour: 0xff8c50, haze: 0xd7417d };
pub const MINT: Light = Light { core: 0xe6fff0, colour: 0x4bffa5, haze: 0x0fb4a0 };
pub const LIME: Light = Light { core: 0xfaffe1, colour: 0xc8fa6e, haze: 0x23a58c };
pub const RED: Light = Light { core: 0xffcdcd, colour: 0xff465f, haze: 0xbe1e50 };
pub const EMBER: Light = Light { core: 0xe6a0b4, colour: 0xc8557d, haze: 0x782d6e };

pub const CALM: Glow = Glow { rim: CYAN, accent: PINK };
pub const FOND: Glow = Glow { rim: PINK, accent: CYAN };
pub const BUSY: Glow = Glow { rim: VIOLET, accent: AZURE };
pub const ASKING: Glow = Glow { rim: AMBER, accent: CORAL };
pub const PROUD: Glow = Glow { rim: MINT, accent: LIME };
pub const HURT: Glow = Glow { rim: RED, accent: EMBER };
