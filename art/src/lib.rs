//! Draws deskimp's built-in pets. `pipeline` knows no character; each other module is one.

mod axolotl;
mod imp;
mod jelly;
pub mod pipeline;
mod sprig;
mod tinbot;

/// Every pet the generator draws.
pub const CHARACTERS: &[pipeline::Character] =
    &[imp::IMP, axolotl::AXOLOTL, tinbot::TINBOT, sprig::SPRIG, jelly::JELLY];

/// The pet whose face is the product's icon.
pub const MASCOT: &pipeline::Character = &imp::IMP;
