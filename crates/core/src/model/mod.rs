//! Plain data that the other modules hand to each other. Nothing here touches the outside world.

pub mod diagnostic;
pub mod geometry;
pub mod hotkey;
pub mod input;
pub mod location;
pub mod menu;
pub mod monitor;
pub mod posed;
pub mod preferences;
pub mod recolouring;
pub mod scene;
pub mod secrets;
pub mod sprite;
pub mod text;
pub mod transform;
pub mod wall_clock;
