//! The dialog that asks which pets of a dropped collection to install.

use std::ops::ControlFlow;
use std::sync::Arc;

use deskimp_core::model::text::one_line;
use deskimp_os::paths::Paths;
use deskimp_pets::pet::catalog::name_of;
use deskimp_pets::workshop::collection::Collection;
use egui::text::{LayoutJob, TextWrapping};
use egui::{FontId, Rect, Role, ScrollArea, Sense, StrokeKind, Ui, WidgetInfo, pos2, vec2};

use super::jobs::PickerJob;
use super::layout;
use super::pictures::{PictureCache, PictureSource, STILL};
use super::tile::{self, TileImage};
use crate::ui::theme::{self, Palette};
use crate::ui::widgets;

const WIDTH: f32 = 480.0;
const ROW_HEIGHT: f32 = 60.0;
/// The height of the window that the list leaves to the rest of the dialog and its margins.
const HEIGHT_AROUND_LIST: f32 = 240.0;

/// An open dialog, with a collection and which of its pets are ticked.
pub struct CollectionDialog {
    collection: Arc<Collection>,
    ticked: Vec<bool>,
    pictures: PictureCache,
    has_focus: bool,
}

/// The button that the user chose.
enum Answer {
    Cancel,
    Ticked,
    All,
}

impl CollectionDialog {
    pub fn new(paths: &Paths, collection: Arc<Collection>) -> Self {
        let mut ticked = vec![false; collection.pets.len()];
        ticked[0] = collection.main().is_some();
        let pictures = PictureCache::new(paths.cache.join("tiles"), 2, |_, _| ());
        Self { collection, ticked, pictures, has_focus: false }
    }

    /// Draws the dialog. Once it is answered, this returns `Break` with the job to run, if any.
    pub fn show(
        mut self: Box<Self>,
        ctx: &egui::Context,
    ) -> ControlFlow<Option<PickerJob>, Box<Self>> {
        let source = one_line(&name_of(&self.collection.origin), 60);
        let title = format!("{source} holds {}", layout::count_of_pets(self.ticked.len()));
        let shown = layout::dialog(ctx, &title, WIDTH, |ui| self.contents(ui));
        self.pictures.end_frame(ctx);
        let is_closed = shown.should_close();
        match shown.inner.or(is_closed.then_some(Answer::Cancel)) {
            None => return ControlFlow::Continue(self),
            Some(Answer::Cancel) => return ControlFlow::Break(None),
            Some(Answer::All) => self.ticked.fill(true),
            Some(Answer::Ticked) => {}
        }
        let chosen = (0..self.ticked.len()).filter(|&index| self.ticked[index]).collect();
        ControlFlow::Break(Some(PickerJob::InstallFrom(self.collection, chosen)))
    }

    fn contents(&mut self, ui: &mut Ui) -> Option<Answer> {
        ui.label("Choose the ones to install.");
        let height = (ui.ctx().content_rect().height() - HEIGHT_AROUND_LIST).max(ROW_HEIGHT);
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            // Every row is made, so that Tab reaches it. Only those in sight are painted.
            (0..self.ticked.len()).for_each(|index| self.row(ui, index));
        });
        if let [first, rest @ ..] = &self.collection.skipped[..] {
            let more = if rest.is_empty() { "".into() } else { format!(" ({} more)", rest.len()) };
            widgets::faint(ui, &format!("Skipped {}{more}", one_line(&first.brief(), 120)));
        }
        ui.add_space(10.0);
        let count = self.ticked.iter().filter(|is_ticked| **is_ticked).count();
        let buttons = ui.horizontal(|ui| {
            let cancel = widgets::button(ui, "Cancel").clicked();
            let all = widgets::button(ui, "Install all").clicked();
            let label = format!("Install {}", layout::count_of_pets(count));
            let ticked = count > 0 && widgets::primary_button(ui, &label).clicked();
            [(cancel, Answer::Cancel), (all, Answer::All), (ticked, Answer::Ticked)]
        });
        buttons.inner.into_iter().find_map(|(is_given, answer)| is_given.then_some(answer))
    }

    /// Draws one pet's row, which is a check box.
    fn row(&mut self, ui: &mut Ui, index: usize) {
        let size = vec2(ui.available_width(), ROW_HEIGHT);
        let (whole, response) = ui.allocate_exact_size(size, Sense::click());
        // Keep asking for the focus, since a dialog cannot take it in the frame in which it is
        // measured.
        if index == 0 && !self.has_focus {
            self.has_focus = ui.memory(|memory| memory.has_focus(response.id));
            response.request_focus();
            ui.ctx().request_repaint();
        }
        self.ticked[index] ^= response.clicked();
        let (pet, is_ticked) = (&self.collection.pets[index], self.ticked[index]);
        response.widget_info(|| WidgetInfo::selected(Role::CheckBox, true, is_ticked, &pet.name));
        if response.gained_focus() {
            response.scroll_to_me(None);
        }
        if !ui.is_rect_visible(whole) {
            return;
        }

        let (palette, painter, area) = (Palette::of(ui.ctx()), ui.painter(), whole.shrink(2.0));
        let fill = if is_ticked { palette.accent_soft } else { palette.card };
        let fill = fill.lerp_to_gamma(palette.text, widgets::emphasis(&response));
        let ring = if response.has_focus() { 2.0 } else { 0.0 };
        painter.rect(area, 10, fill, (ring, palette.accent_text), StrokeKind::Inside);
        let mark = area.left_center() + vec2(20.0, 0.0);
        let check_box = Rect::from_center_size(mark, vec2(18.0, 18.0));
        if is_ticked {
            painter.rect_filled(check_box, 5, palette.accent);
            tile::tick(ui, mark);
        } else {
            painter.rect_stroke(check_box, 5, (1.5, palette.faint), StrokeKind::Inside);
        }
        let picture = Rect::from_center_size(mark + vec2(46.0, 0.0), STILL / 2.0);
        let source = PictureSource::Found(Arc::clone(&self.collection), index);
        TileImage::Picture(source).paint(ui, &mut self.pictures, picture);

        let left = picture.right() + 12.0;
        let line = |text: &str, top: f32, font, colour| {
            let mut job = LayoutJob::simple_singleline(text.to_owned(), font, colour);
            job.wrap = TextWrapping::truncate_at_width(area.right() - left - 12.0);
            painter.galley(pos2(left, area.top() + top), painter.layout_job(job), colour);
        };
        let title = pet.display_name.as_ref().unwrap_or(&pet.name);
        line(title, 10.0, theme::bold(13.5), palette.text);
        line(&pet.name, 30.0, FontId::proportional(11.5), palette.faint);
    }
}
