//! What the Create page knows of the pet that is being made.

use std::path::PathBuf;
use std::sync::Arc;

use deskimp_pets::pet::catalog::Entry;
use deskimp_pets::workshop::draw::{Cost, Failure, Status, Subject};

use super::reel::Reel;
use crate::picker::layout;

/// The pet that is being made, as the worker last saw it.
#[derive(Clone)]
pub struct Draft {
    pub folder: PathBuf,
    pub description: String,
    /// The pictures that the character should look like.
    pub likes: Vec<Option<Arc<Reel>>>,
    /// One for each of [`Subject::all`].
    pub slots: Vec<Slot>,
    /// Whether the pictures that the folder had at the start have been read.
    pub is_loaded: bool,
    /// What it would spend to draw the missing pictures.
    pub cost: Cost,
    pub is_drawing: bool,
    pub has_codex: bool,
    /// Why Codex last stopped.
    pub failure: Option<Failure>,
    /// What Codex has met and is trying to get past.
    pub retrying: Option<String>,
    /// Whether there are strips enough for a pet, which is `pet` once it has hatched.
    pub can_hatch: bool,
    pub pet: Option<Arc<Entry>>,
}

/// One of the pet's pictures.
#[derive(Clone)]
pub struct Slot {
    pub status: Status,
    pub reel: Option<Arc<Reel>>,
    /// What is wrong with the picture.
    pub faults: Vec<String>,
    /// Why Codex's last attempt was not kept.
    pub setback: Vec<String>,
}

impl Slot {
    pub fn is_being_drawn(&self) -> bool {
        matches!(self.status, Status::Drawing | Status::Redrawing)
    }

    pub fn is_newer_than(&self, before: &Self) -> bool {
        let address = |slot: &Self| slot.reel.as_ref().map(Arc::as_ptr);
        self.reel.is_some() && address(self) != address(before)
    }
}

impl Draft {
    pub fn slot(&self, subject: Subject) -> &Slot {
        &self.slots[subject.index()]
    }

    pub fn count(&self, status: Status) -> usize {
        self.slots.iter().filter(|slot| slot.status == status).count()
    }

    /// Whether no picture is there or on its way.
    pub fn is_blank(&self) -> bool {
        self.count(Status::Missing) == Subject::COUNT
    }

    pub fn awaits_approval(&self) -> bool {
        self.slot(Subject::Character).status == Status::Unapproved
    }

    /// Whether Codex is there, and has not shown that it can't draw.
    pub fn can_draw(&self) -> bool {
        self.has_codex && self.failure.as_ref().is_none_or(Failure::passes)
    }

    /// What keeps Codex from drawing, and what the user can do.
    pub fn trouble(&self, takes_drops: bool) -> Option<String> {
        if let Some(trouble) = &self.retrying {
            return Some(format!("Codex is trying again: {trouble}"));
        }
        let is_needed = !self.has_codex && !self.can_hatch;
        let failure = self.failure.as_ref().or(is_needed.then_some(&Failure::NotInstalled))?;
        let advice = match (failure.passes(), takes_drops) {
            (true, _) => "Every picture is kept, so you can go on later.",
            (false, true) => {
                "Any image chat will do instead: pick a tile, copy its prompt, and drop the \
                 picture on this window."
            }
            (false, false) => {
                "Any image chat will do instead: pick a tile, copy its prompt, and save the \
                 picture in the pet's folder."
            }
        };
        Some(format!("{} {advice}", layout::sentence(&failure.to_string())))
    }
}
