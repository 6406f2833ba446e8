//! The dialog that asks for confirmation before a pet goes to the trash.

use std::ops::ControlFlow;
use std::sync::Arc;

use deskimp_pets::pet::catalog::Entry;

use super::jobs::{IfTaken, PendingInstall, PickerJob};
use super::layout;
use crate::ui::widgets;

/// The action that a dialog asks about.
pub enum ConfirmAction {
    Remove(Arc<Entry>),
    Replace(Box<PendingInstall>),
}

/// An open confirmation dialog.
pub struct ConfirmDialog {
    action: ConfirmAction,
    has_focus: bool,
}

/// The button that the user chose.
#[derive(Clone, Copy)]
enum ConfirmChoice {
    No,
    KeepBoth,
    Yes,
}

impl ConfirmDialog {
    pub fn new(action: ConfirmAction) -> Self {
        Self { action, has_focus: false }
    }

    /// Draws the dialog. Once it is answered, this returns `Break` with the job to run, if any.
    pub fn show(mut self, ctx: &egui::Context) -> ControlFlow<Option<PickerJob>, Self> {
        let (title, consequence, yes) = match &self.action {
            ConfirmAction::Remove(entry) => {
                let title = format!("Remove {}?", entry.display_name());
                (title, "It goes to the trash, where you can get it back.", "Move to trash")
            }
            ConfirmAction::Replace(pending) => {
                let title = format!("You already have {}", pending.name());
                (title, "If you replace it, the old one goes to the trash.", "Replace")
            }
        };
        let shown = layout::dialog(ctx, &title, 360.0, |ui| {
            ui.label(consequence);
            ui.add_space(10.0);
            let buttons = ui.horizontal(|ui| {
                let cancel = widgets::button(ui, "Cancel");
                // Keep asking for the focus, since a dialog cannot take it in the frame in which it
                // is measured.
                self.has_focus |= ui.memory(|memory| memory.has_focus(cancel.id));
                if !self.has_focus {
                    cancel.request_focus();
                    ctx.request_repaint();
                }
                let can_keep_both = matches!(self.action, ConfirmAction::Replace(_));
                [
                    (cancel.clicked(), ConfirmChoice::No),
                    (
                        can_keep_both && widgets::button(ui, "Keep both").clicked(),
                        ConfirmChoice::KeepBoth,
                    ),
                    (widgets::danger_button(ui, yes).clicked(), ConfirmChoice::Yes),
                ]
            });
            buttons.inner.into_iter().find_map(|(is_given, answer)| is_given.then_some(answer))
        });
        let Some(answer) = shown.inner.or(shown.should_close().then_some(ConfirmChoice::No)) else {
            return ControlFlow::Continue(self);
        };
        ControlFlow::Break(match (self.action, answer) {
            (_, ConfirmChoice::No) | (ConfirmAction::Remove(_), ConfirmChoice::KeepBoth) => None,
            (ConfirmAction::Remove(entry), ConfirmChoice::Yes) => Some(PickerJob::Remove(entry)),
            (ConfirmAction::Replace(it), ConfirmChoice::Yes) => {
                Some(PickerJob::Install(it, IfTaken::Replace))
            }
            (ConfirmAction::Replace(it), ConfirmChoice::KeepBoth) => {
                Some(PickerJob::Install(it, IfTaken::KeepBoth))
            }
        })
    }
}
