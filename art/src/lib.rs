//! Draws deskimp's built-in pets. `pipeline` knows no character; each other module is one.

mod axolotl;
mod crab;
mod fox;
mod imp;
mod jelly;
pub mod pipeline;
mod puffin;
mod shroom;
mod sprig;
mod tinbot;

pub use imp::draw_icon;

/// Every pet the generator draws.
pub const CHARACTERS: &[pipeline::Character] = &[
    imp::IMP,
    axolotl::AXOLOTL,
    tinbot::TINBOT,
    fox::FOX,
    puffin::PUFFIN,
    shroom::SHROOM,
    crab::CRAB,
    sprig::SPRIG,
    jelly::JELLY,
];
