//! The contents of `state.json`: what deskimp remembers by itself between runs.

use serde::{Deserialize, Serialize};

use crate::alerts::QuietPeriod;
use crate::model::preferences::SavedPosition;

const MAX_RECENT_PETS: usize = 16;

/// What deskimp saves between runs, apart from the settings.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PersistentState {
    /// The names of the pets that were shown, the latest first.
    pub recent_pets: Vec<String>,
    /// The pet's position for each layout of monitors, the latest first.
    pub places: Vec<SavedPosition>,
    /// The projects that have had a pet of their own, the latest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub projects: Vec<SavedProject>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_offered_codex_hook: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_offered_claude_hook: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub greeted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quiet_until: Option<QuietPeriod>,
    /// Fields that a newer release stored. They are kept for when it runs again.
    #[serde(flatten)]
    unknown: serde_json::Map<String, serde_json::Value>,
}

/// What is remembered of one project's pet.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedProject {
    pub id: String,
    pub name: String,
    /// The pet that `pet_for_each_project` gave it.
    pub pet: Option<String>,
    /// `None` until the user sizes it. It then arrives as large as the main pet.
    pub size: Option<i32>,
    pub places: Vec<SavedPosition>,
}

impl PersistentState {
    /// Records that this pet is the one most recently shown.
    pub fn note_pet(&mut self, name: &str) {
        self.recent_pets.retain(|recent| recent != name);
        self.recent_pets.insert(0, name.to_owned());
        self.recent_pets.truncate(MAX_RECENT_PETS);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_format_reads_back_whole() {
        let stored = serde_json::json!({
            "recent_pets": ["pip", "imp"],
            "places": [{"layout": "1920x1080+0+0", "feet": {"x": 5, "y": -6}}],
            "has_offered_codex_hook": true,
            "greeted": true,
            "from_a_newer_release": [1],
        });
        let remembered: PersistentState = serde_json::from_value(stored.clone()).unwrap();
        assert_eq!(remembered.places[0].feet.y, -6);
        assert_eq!(serde_json::to_value(remembered).unwrap(), stored);
    }
}
