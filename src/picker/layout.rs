//! The layout that the Pets and Galleries pages share: a grid on the left, and details on the
//! right.

use egui::{Align, Frame, Label, Layout, Rect, RichText, ScrollArea, StrokeKind, Ui, UiBuilder};

use super::tile;
use crate::ui::theme::{self, Palette};

const PANE_WIDTH: f32 = 300.0;

/// Splits the page into the grid and the pane. egui's panels would put the pane first for Tab.
pub fn halves(ui: &mut Ui, page: &str) -> (Ui, Ui) {
    let whole = ui.available_rect_before_wrap();
    let (left, right) = whole.split_left_right_at_x(whole.right() - PANE_WIDTH);
    let mut half =
        |name, area: Rect| ui.new_child(UiBuilder::new().id_salt((page, name)).max_rect(area));
    (half("grid", left.with_max_x(left.right() - 6.0)), half("pane", right))
}

/// Adds margins that line the contents up with the tiles below.
pub fn inset<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let margin = egui::Margin { left: 4, right: 16, top: 0, bottom: 0 };
    Frame::new().inner_margin(margin).show(ui, contents).inner
}

/// Draws the row above the grid.
pub fn toolbar<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    inset(ui, |ui| ui.horizontal(contents).inner)
}

/// Draws the scrolling pane of details.
pub fn pane<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let (palette, area) = (Palette::of(ui.ctx()), ui.max_rect());
    let edge = (1.0, palette.border);
    ui.painter().rect(area, tile::RADIUS + 4, palette.card, edge, StrokeKind::Inside);
    let padded = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.y = 10.0;
        Frame::new().inner_margin(14).show(ui, contents).inner
    };
    ScrollArea::vertical().auto_shrink(false).show(ui, padded).inner
}

/// Draws a pet's name, and a faint line below it.
pub fn title(ui: &mut Ui, name: &str, facts: &str) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        let palette = Palette::of(ui.ctx());
        ui.add(Label::new(RichText::new(name).font(theme::bold(19.0)).color(palette.text)).wrap());
        ui.add(Label::new(RichText::new(facts).size(12.5).color(palette.faint)).wrap());
    });
}

/// Draws the message that replaces a grid with no tiles.
pub fn empty<R>(ui: &mut Ui, headline: &str, advice: &str, more: impl FnOnce(&mut Ui) -> R) -> R {
    let palette = Palette::of(ui.ctx());
    ui.add_space(ui.available_height() * 0.3);
    let centred = ui.with_layout(Layout::top_down(Align::Center), |ui| {
        ui.label(RichText::new(headline).font(theme::bold(17.0)).color(palette.text));
        ui.label(RichText::new(advice).color(palette.faint));
        ui.add_space(6.0);
        more(ui)
    });
    centred.inner
}

/// Draws a dialog over the window.
pub fn dialog<R>(
    ctx: &egui::Context,
    title: &str,
    width: f32,
    contents: impl FnOnce(&mut Ui) -> R,
) -> egui::ModalResponse<R> {
    let palette = Palette::of(ctx);
    let frame = Frame::new().fill(palette.card).stroke((1.0, palette.border));
    let modal =
        egui::Modal::new(egui::Id::unique(title)).frame(frame.corner_radius(16).inner_margin(24));
    modal.show(ctx, |ui| {
        ui.set_width(width);
        ui.label(RichText::new(title).font(theme::bold(17.0)).color(palette.text));
        contents(ui)
    })
}

/// Turns a lower-case message into a sentence, with a capital and a full stop.
pub fn sentence(text: &str) -> String {
    capitalised(text) + "."
}

pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

pub fn count_of_pets(count: usize) -> String {
    if count == 1 { "1 pet".into() } else { format!("{count} pets") }
}
