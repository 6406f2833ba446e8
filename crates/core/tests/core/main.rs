//! The core in virtual time, with no display.

mod animation;
mod cards;
mod checks;
mod desktop;
mod handling;
mod kept;
mod menus;
mod properties;
mod real_pets;
mod stage;
mod terminals;
