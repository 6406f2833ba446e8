//! The settings page's rows about projects' own pets.

use deskimp_core::model::text::one_line;
use deskimp_core::settings::Change;
use egui::{Ui, UiBuilder};

use super::SettingsForm;
use super::worker::SettingsFacts;
use crate::ui::widgets;

impl SettingsForm {
    pub(super) fn project_rows(&mut self, ui: &mut Ui, facts: &SettingsFacts) {
        let about =
            ["A pet for each project", "Every project with threads gets its own, up to eight."];
        self.switch_row(ui, about, facts.settings.pet_for_each_project, Change::PetForEachProject);
        // Rows come and go in a scope of their own, so that later controls keep their ids.
        ui.scope(|ui| {
            for (folder, pet) in &facts.settings.project_pets {
                let title = one_line(&folder.to_string_lossy(), 200);
                let pet = if pet.is_empty() { "The main pet".into() } else { one_line(pet, 60) };
                let row = |ui: &mut Ui| {
                    widgets::row(ui, &title, &pet, |ui| widgets::button(ui, "Remove"))
                };
                let button = ui.scope_builder(UiBuilder::new().id_salt(folder), row).inner;
                widgets::name(&button, &format!("Remove {title}"));
                if button.clicked() {
                    self.save(Change::ProjectPet(folder.clone(), None));
                }
            }
            widgets::faint(ui, "To choose a project's pet, select it on the Pets page.");
        });
    }
}
