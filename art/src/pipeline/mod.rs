//! From paths to a finished pet: geometry, rig maths, cel painting and sheet assembly.

pub mod canvas;
pub mod contact;
pub mod export;
pub mod geometry;
pub mod pixel;
pub mod rig;
pub mod shape;
pub mod sheet;
pub mod spine;

use canvas::{Drawing, HexColour};
use sheet::Cell;

/// All that the pipeline needs to know about a pet.
pub struct Character {
    /// The folder name under `assets/pets`.
    pub id: &'static str,
    pub display_name: &'static str,
    pub description: &'static str,
    /// The colour of its linework.
    pub ink: HexColour,
    /// Paints one 192×208 cell.
    pub draw: fn(&mut Drawing, Cell),
}
