//! Installing, checking and making pets. The process that shows the pet does not use this module.

mod archive;
mod backup;
pub mod check;
pub mod collection;
pub mod draw;
pub mod fix;
pub mod hatch;
pub mod install;
pub mod manifest_text;
pub mod output;
pub mod pack;
mod pet_folder;
pub mod preview;
pub mod remove;
pub mod sheet;
pub mod source;

pub use manifest_text::ManifestText;
pub use source::PetSource;
