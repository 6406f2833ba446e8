//! A searchable list for choosing a project or an agent.

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align, Color32, FontId, Key, Modifiers, Response, ScrollArea, Sense, Shape, Stroke, TextFormat,
    Ui, pos2, vec2,
};

use super::theme::{CONTROL_RADIUS, Palette, SMALL_CONTROL_HEIGHT, bold};
use super::widgets;

/// One row of a [`Chooser`], and the value that choosing it returns.
pub struct ChooserItem<T> {
    pub name: String,
    pub detail: String,
    pub value: T,
}

/// The state of an open list: its search text and its highlighted row.
#[derive(Default)]
pub struct Chooser {
    query: String,
    /// The index of the highlighted row, which Enter chooses.
    marked: usize,
    /// The search field, once it has shown.
    field: Option<egui::Id>,
}

impl Chooser {
    /// Draws the list, and returns the value chosen in this frame. `typed` may turn the query
    /// itself into an item; its second argument says whether nothing else matches.
    pub fn ui<T>(
        &mut self,
        ui: &mut Ui,
        (name, hint): (&str, &str),
        mut items: Vec<ChooserItem<T>>,
        typed: impl FnOnce(&str, bool) -> Option<ChooserItem<T>>,
    ) -> Option<T> {
        let has_keys = self.field.is_some_and(|id| ui.memory(|memory| memory.has_focus(id)));
        let presses = |key| match has_keys {
            true => ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)),
            false => 0,
        };
        let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter].map(presses);
        if up + down > 0 {
            // In a field's first frames, egui would move the focus by these keys too.
            ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        }

        let width = ui.available_width();
        let field = widgets::text_field(ui, name, hint, &mut self.query, width);
        if self.field.replace(field.id).is_none() {
            field.request_focus();
        }
        if field.changed() {
            self.marked = 0;
        }
        let query = self.query.trim().to_lowercase();
        items.retain(|it| {
            [&it.name, &it.detail].iter().any(|it| it.to_lowercase().contains(&query))
        });
        items.splice(..0, typed(&self.query, items.is_empty()));
        self.marked = (self.marked + down).saturating_sub(up).min(items.len().saturating_sub(1));

        let mut chosen = (enter > 0 && !items.is_empty()).then_some(self.marked);
        ScrollArea::vertical().id_salt(("list", name)).auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            if items.is_empty() {
                widgets::faint(ui, "Nothing matches.");
            }
            for (index, item) in items.iter().enumerate() {
                let row = row(ui, item, index == self.marked);
                if index == self.marked && (up + down > 0 || field.changed()) {
                    row.scroll_to_me(None);
                }
                if row.clicked() {
                    chosen = Some(index);
                }
            }
        });
        chosen.map(|index| items.swap_remove(index).value)
    }
}

fn row<T>(ui: &mut Ui, item: &ChooserItem<T>, is_marked: bool) -> Response {
    let palette = Palette::of(ui.ctx());
    let (area, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), SMALL_CONTROL_HEIGHT), Sense::click());
    if is_marked || response.hovered() {
        let fill = if is_marked { palette.accent_soft } else { palette.raised };
        ui.painter().rect_filled(area, CONTROL_RADIUS, fill);
    }
    let mut line = one_row(area.width() - 20.0);
    line.append(&item.name, 0.0, format(bold(12.0), palette.text));
    line.append(&item.detail, 10.0, format(FontId::proportional(11.5), palette.faint));
    let line = ui.painter().layout_job(line);
    let corner = area.left_center() + vec2(10.0, -line.size().y / 2.0);
    ui.painter().galley(corner, line, palette.text);
    finish(ui, response, &item.name)
}

/// Draws the button that shows the current choice and opens the list.
pub fn chip(ui: &mut Ui, name: &str, chosen: &str, is_open: bool, widest: f32) -> Response {
    const BESIDE_TEXT: f32 = 36.0;
    let palette = Palette::of(ui.ctx());
    let colour = if is_open { palette.accent_text } else { palette.text };
    let mut line = one_row(widest - BESIDE_TEXT);
    line.append(chosen, 0.0, format(bold(12.0), colour));
    let line = ui.painter().layout_job(line);
    let size = vec2(line.size().x + BESIDE_TEXT, SMALL_CONTROL_HEIGHT);
    let (area, response) = ui.allocate_exact_size(size, Sense::click());
    let fill = if is_open { palette.accent_soft } else { palette.button };
    let fill = fill.lerp_to_gamma(palette.text, widgets::emphasis(&response));
    let painter = ui.painter();
    painter.rect_filled(area, CONTROL_RADIUS, fill);
    painter.galley(area.left_center() + vec2(10.0, -line.size().y / 2.0), line, colour);
    let (x, y, drop) = (area.right() - 14.0, area.center().y, if is_open { -2.0 } else { 2.0 });
    let arrow = vec![pos2(x - 4.0, y - drop), pos2(x, y + drop), pos2(x + 4.0, y - drop)];
    painter.add(Shape::line(arrow, Stroke::new(1.5, palette.faint)));
    finish(ui, response, &format!("{name}: {chosen}"))
}

fn one_row(width: f32) -> LayoutJob {
    LayoutJob { wrap: TextWrapping::truncate_at_width(width), ..LayoutJob::default() }
}

fn format(font: FontId, colour: Color32) -> TextFormat {
    TextFormat { valign: Align::Center, ..TextFormat::simple(font, colour) }
}

fn finish(ui: &mut Ui, response: Response, name: &str) -> Response {
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, ui.is_enabled(), name));
    widgets::focus_ring(ui, &response, CONTROL_RADIUS);
    response
}
