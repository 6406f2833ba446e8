//! The menu of a project's pet, and the rows that a card adds to the main pet's.

use std::path::Path;
use std::time::Instant;

use super::Core;
use crate::behavior::menu::Contents;
use crate::group::ProjectPet;
use crate::model::geometry::Point;
use crate::model::menu::{Action, AppWindowKind, Item, Kind};
use crate::model::text::one_line;
use crate::settings::Change;

const LONGEST_NAME: usize = 24;

impl Core {
    /// Gives the project in a folder a pet, or with `None` removes its entry from the settings.
    pub(super) fn set_project_pet(&mut self, now: Instant, folder: &Path, pet: Option<String>) {
        let change = Change::ProjectPet(folder.into(), pet);
        change.apply(&mut self.settings);
        self.save(change, None);
        // The pointer may still be on the card, which would hold its place.
        self.pets.change_current(now, |pet| pet.stand_back(now));
        self.pets.set_projects(now, &self.settings);
    }

    /// The rows that offer a pet to the project of the main pet's card at this point.
    pub(super) fn card_rows(&self, at: Point, contents: &Contents) -> Option<[Item; 2]> {
        let (_, card) = self.pets.main().layout().cards.iter().find(|it| it.0.contains(at))?;
        let activity = self.pets.activities().get(card.thread()?)?;
        let (project, configured) = self.pets.projects().project_of(activity)?;
        let folder = project.folder?;
        let name = one_line(&project.name, LONGEST_NAME);
        let contents = Contents { current: configured.unwrap_or_default(), ..*contents };
        let mut pets = redirected(&contents.pet_items(), &|action| giving(&folder, action));
        if configured.is_some_and(|pet| !pet.is_empty()) {
            pets.extend([Item::separator(), self.taking_away(&name, &folder)]);
        }
        let label = format!("Give {name} its own pet");
        Some([Item::new(label, Kind::Submenu(pets.into())), Item::separator()])
    }

    /// The main menu, with the choice of a pet, the size and the place made this pet's own.
    pub(super) fn project_pet_rows(&self, pet: &ProjectPet, contents: &Contents) -> Vec<Item> {
        let width = pet.behavior.placement().width();
        let contents = Contents { current: pet.name(), width, ..*contents };
        let name = one_line(&pet.project.name, LONGEST_NAME);
        let mut rows = Vec::new();
        if let Some(folder) = &pet.project.folder {
            rows.push(Item::new(format!("Pet for {name}"), Kind::Disabled));
            rows.extend(redirected(&contents.pet_items(), &|action| giving(folder, action)));
            rows.push(self.taking_away(&name, folder));
        }
        rows.push(Item::action("Choose the main pet…", Action::Open(AppWindowKind::Pets)));
        let own = |action: &Action| match action {
            Action::Resize(resize) => Action::ResizeProjectPet(pet.id.0, *resize),
            Action::ResetPlace => Action::ResetProjectPetPlace(pet.id.0),
            other => other.clone(),
        };
        rows.extend(redirected(&contents.command_items("Back beside the main pet"), &own));
        rows
    }

    fn taking_away(&self, name: &str, folder: &Path) -> Item {
        // With no entry at all, `pet_for_each_project` would give it another pet.
        let entry = self.pets.projects().has_pet_for_each().then(String::new);
        Item::action(format!("No pet for {name}"), Action::SetProjectPet(folder.into(), entry))
    }
}

fn giving(folder: &Path, action: &Action) -> Action {
    match action {
        Action::Use(name) => Action::SetProjectPet(folder.into(), Some(name.clone())),
        other => other.clone(),
    }
}

/// The same rows and submenus, with each action replaced.
fn redirected(items: &[Item], replace: &dyn Fn(&Action) -> Action) -> Vec<Item> {
    let redirect = |item: &Item| {
        let kind = match &item.kind {
            Kind::Action(action) => Kind::Action(replace(action)),
            Kind::Submenu(items) => Kind::Submenu(redirected(items, replace).into()),
            other => other.clone(),
        };
        Item { kind, ..item.clone() }
    };
    items.iter().map(redirect).collect()
}
