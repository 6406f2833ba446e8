//! Changes that are in force but not yet in `config.toml`.

use super::{Change, Settings};

/// The changes that still have to be written, at most one for each setting.
#[derive(Default)]
pub struct PendingChanges(Vec<Change>);

impl PendingChanges {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds a change, replacing any earlier one to the same setting.
    pub fn add(&mut self, change: Change) {
        self.0.retain(|earlier| !change.replaces(earlier));
        self.0.push(change);
    }

    /// Drops the changes to settings that someone has since edited in the file, so that the edit
    /// wins.
    pub fn yield_to_edit(&mut self, before: &Settings, after: &Settings) {
        self.0.retain(|change| change.is_same_setting_in(before, after));
    }

    /// Returns the settings with the pending changes applied.
    pub fn laid_over(&self, mut settings: Settings) -> Settings {
        self.0.iter().for_each(|change| change.apply(&mut settings));
        settings
    }

    /// Writes the changes in order, and applies each to `saved`. After a failure the rest stay
    /// pending.
    pub fn write<E>(
        &mut self,
        saved: &mut Settings,
        write: impl Fn(&Change) -> Result<(), E>,
    ) -> Result<(), E> {
        while let Some(change) = self.0.first() {
            write(change)?;
            self.0.remove(0).apply(saved);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_latest_change_counts_unless_the_file_is_edited_after_it() {
        let mut unsaved = PendingChanges::default();
        for change in [Change::Size(90), Change::Pet("pip".into()), Change::Size(150)] {
            unsaved.add(change);
        }
        let edited = Settings { pet: Some("mine".into()), ..Settings::default() };
        unsaved.yield_to_edit(&Settings::default(), &edited);
        assert_eq!(unsaved.0, [Change::Size(150)]);
        assert_eq!(unsaved.laid_over(edited.clone()), Settings { size: 150, ..edited });
    }
}
