//! The choices and remembered places that both the settings files and the core speak of.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::geometry::Point;

/// In logical pixels.
pub const DEFAULT_WIDTH: i32 = 112;
pub const WIDTHS: RangeInclusive<i32> = 48..=576;

/// When the pet follows the pointer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GazeMode {
    /// Follows the pointer only while there is no activity to show.
    Idle,
    Always,
    Off,
}

/// The settings that change the pet's behaviour.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Preferences {
    pub gaze: GazeMode,
    /// Multiplies the speed of the resting animations.
    pub pace: f64,
    pub reduced_motion: bool,
    /// The pet does things unprompted: uneven pauses, fidgets, cheers and nudges. This is no setting.
    /// The resident pet turns it on, and tests of anything else leave it off.
    pub is_lively: bool,
    /// The pet strolls, and walks to the window of a thread that waits.
    pub roam: bool,
    /// Only the badge and the cards show.
    pub mini: bool,
    /// Titles and messages are not shown.
    pub privacy: bool,
    /// Cards have buttons that answer, reply and stop.
    pub answering: bool,
    pub hide_for_full_screen: bool,
    /// How long finished work stays if it is never seen.
    pub clear_after: Duration,
    /// Runs with no terminal and no app leave a card when they succeed, too.
    pub show_unattended_results: bool,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            gaze: GazeMode::Idle,
            pace: 1.0,
            reduced_motion: false,
            is_lively: false,
            roam: false,
            mini: false,
            privacy: false,
            answering: true,
            hide_for_full_screen: true,
            clear_after: Duration::from_secs(3600),
            show_unattended_results: false,
        }
    }
}

/// Where the user left the pet in one arrangement of monitors.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedPosition {
    pub layout: String,
    /// The middle of the cell's bottom edge, in desktop pixels.
    pub feet: Point,
}
