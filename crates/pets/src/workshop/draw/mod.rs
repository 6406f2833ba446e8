//! Drawing a pet's pictures from a description, through the user's own Codex.
//!
//! A [`Drawing`] fills a folder with the character and its strips, which `hatch` then makes into a
//! pet. `plan` has the rules, `folder` keeps what is needed to resume, and `codex` is the [`Artist`].

mod artist;
mod codex;
mod drawing;
mod folder;
mod plan;
mod progress;

pub use artist::{Artist, Failure, News, Order};
pub use codex::{Codex, Waker};
pub use drawing::{Drawing, LONGEST_DESCRIPTION, MAX_LIKES};
pub use folder::{pictures_below, subject_of};
pub use plan::Subject;
pub use progress::{Cost, Event, Pause, Status};
