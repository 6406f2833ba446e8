//! What the Create page and its worker tell each other.

use std::path::PathBuf;

use deskimp_pets::workshop::draw::Subject;
use deskimp_pets::workshop::hatch::Strip;

use super::draft::Draft;
use crate::picker::PageAction;

/// What the page asks of the worker. `name` is the pet's name so far.
pub enum Command {
    /// Draws every missing picture. An empty description leaves it as it is.
    Draw {
        description: String,
        name: String,
    },
    /// Accepts the character, and draws every missing strip.
    Approve {
        name: String,
    },
    RedrawCharacter(String),
    Redraw {
        strip: Strip,
        name: String,
    },
    Stop,
    /// Takes a dropped picture, or the pictures in a dropped folder.
    Add(PathBuf, DropTarget),
    RemoveLike(usize),
    StartOver,
    Install {
        name: String,
    },
}

/// What a dropped picture is for, if its name doesn't say.
#[derive(Clone, Copy)]
pub enum DropTarget {
    /// It is one that the character should look like.
    Like,
    Subject(Subject),
    None,
}

/// What the worker tells the page.
pub enum Report {
    Draft(Box<Draft>),
    Action(PageAction),
}
