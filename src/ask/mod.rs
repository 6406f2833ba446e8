//! The quick prompt: the user types a prompt, and an agent starts on it in a terminal, in the
//! chosen project.
//!
//! Many terminals pass their command through a shell or split it again, so they are never given the
//! prompt or the project. They run `deskimp ask-start TICKET` instead. The ticket is a private file
//! that holds both. That command starts the agent, and tells the waiting window the outcome.

mod agent;
mod card;
mod draft;
mod editor;
mod launch;
pub mod project;
pub mod reply;
mod request;
mod route;
mod shim;
pub mod start;
mod ticket;
mod view;
mod worker;

use std::path::PathBuf;

use anyhow::ensure;
use deskimp_core::behavior::with_room_for_cards;
use deskimp_core::model::geometry::Rect;
use deskimp_core::protocol::Status;
use deskimp_os::paths::Paths;

pub use self::request::AskRequest;
pub use self::view::{Prompt, SIZE};

/// The longest prompt, in characters. It fits on a Windows command line however it is escaped.
pub const LONGEST_PROMPT: usize = 15_000;

/// Refuses a prompt that cannot be passed to an agent.
pub fn check(prompt: &str) -> anyhow::Result<()> {
    let length = prompt.chars().count();
    ensure!(
        length <= LONGEST_PROMPT,
        "the prompt has {length} characters and the limit is {LONGEST_PROMPT}; put the long part \
         in a file and name that"
    );
    ensure!(!prompt.contains('\0'), "no program can be given a NUL character; take it out");
    Ok(())
}

/// The area of the pet and its cards, which the prompt avoids because cards stay on top of it.
pub fn area_with_cards(&Status { x, y, size, height, work_area, .. }: &Status) -> Rect {
    let pet = Rect::new(x, y, size, height);
    work_area.map_or(pet, |work_area| with_room_for_cards(pet, work_area))
}

/// The folder of drafts and tickets. Only this user can open it.
fn folder(paths: &Paths) -> PathBuf {
    paths.state.join("ask")
}

/// A name that no other draft or ticket has.
fn fresh_name() -> String {
    let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    format!("{:x}-{:x}", now.as_micros(), std::process::id())
}
