//! The core in virtual time, with no display.

mod animation;
mod card_pointing;
mod card_text;
mod cards;
mod checks;
mod desktop;
mod handling;
mod menus;
mod properties;
mod real_pets;
mod stage;
mod terminals;
