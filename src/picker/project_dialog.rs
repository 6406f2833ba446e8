//! The dialog that asks which project gets a pet.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use deskimp_pets::pet::catalog::Entry;
use egui::vec2;

use super::jobs::PickerJob;
use super::layout;
use crate::ask::project::{self, Project};
use crate::ui::chooser::{Chooser, ChooserItem};
use crate::ui::widgets;

const LIST_HEIGHT: f32 = 240.0;

/// An open dialog, with the pet to give and the projects to offer.
pub struct ProjectDialog {
    pet: Arc<Entry>,
    projects: Vec<Project>,
    chooser: Chooser,
}

impl ProjectDialog {
    pub fn new(pet: Arc<Entry>, projects: Vec<Project>) -> Self {
        Self { pet, projects, chooser: Chooser::default() }
    }

    /// Draws the dialog. Once it is answered, this returns `Break` with the job to run, if any.
    pub fn show(
        mut self,
        ctx: &egui::Context,
        home: &Path,
    ) -> ControlFlow<Option<PickerJob>, Self> {
        let title = format!("Which project gets {}?", self.pet.display_name());
        let shown = layout::dialog(ctx, &title, 440.0, |ui| {
            ui.label("It shows that project’s threads, while there are any.");
            let item = |name: &str, folder: PathBuf| ChooserItem {
                name: name.into(),
                detail: project::shown(&folder, home),
                value: folder,
            };
            let items = self.projects.iter().map(|it| item(&it.name, it.folder.clone())).collect();
            let typed = |text: &str, is_alone: bool| {
                let folder = project::typed(text, home).filter(|it| is_alone || it.is_dir())?;
                Some(item("Use this folder", folder))
            };
            let field = ("Search projects", "Search, or type a folder’s path");
            let size = vec2(ui.available_width(), LIST_HEIGHT);
            let chosen = ui.allocate_ui(size, |ui| self.chooser.ui(ui, field, items, typed)).inner;
            (chosen, widgets::button(ui, "Cancel").clicked())
        });
        let is_closed = shown.should_close();
        match shown.inner {
            (Some(folder), _) => ControlFlow::Break(Some(PickerJob::UseFor(self.pet, folder))),
            (None, is_cancelled) if is_cancelled || is_closed => ControlFlow::Break(None),
            (None, _) => ControlFlow::Continue(self),
        }
    }
}
