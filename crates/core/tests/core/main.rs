//! The core in virtual time, with no display.

mod alerts;
mod animation;
mod answering;
mod card_pointing;
mod card_text;
mod cards;
mod checks;
mod desktop;
mod go;
mod greeting;
mod handling;
mod kept;
mod menus;
mod moods;
mod movement_property;
mod posing;
mod projects;
mod properties;
mod real_pets;
mod remote;
mod rig;
mod roaming;
mod stage;
mod state_changes;
mod terminals;
mod weight;
