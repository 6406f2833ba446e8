//! Draws deskimp's built-in pets. `pipeline` knows no character; each other module is one.

mod axolotl;
mod fox;
mod imp;
pub mod pipeline;
mod tinbot;

/// Every pet the generator draws.
pub const CHARACTERS: &[pipeline::Character] =
    &[imp::IMP, axolotl::AXOLOTL, tinbot::TINBOT, fox::FOX];

/// The pet whose face is the product's icon.
pub const MASCOT: &pipeline::Character = &imp::IMP;
