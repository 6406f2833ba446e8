//! Draws deskimp's built-in pets. `pipeline` knows no character; each other module is one.

mod axolotl;
mod crab;
mod imp;
pub mod pipeline;
mod shroom;
mod tinbot;

/// Every pet the generator draws.
pub const CHARACTERS: &[pipeline::Character] =
    &[imp::IMP, axolotl::AXOLOTL, tinbot::TINBOT, shroom::SHROOM, crab::CRAB];

/// The pet whose face is the product's icon.
pub const MASCOT: &pipeline::Character = &imp::IMP;
