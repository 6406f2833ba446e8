//! The files that hold the settings, the state and recent activity.

pub mod activity_file;
pub mod settings_file;
pub mod state_file;
