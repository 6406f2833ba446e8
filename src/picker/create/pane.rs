//! The pane on the right: the description, the character to approve, one row, or the finished pet.

use std::mem::take;
use std::sync::Arc;

use deskimp_core::model::text::one_line;
use deskimp_pets::pet::catalog::Entry;
use deskimp_pets::workshop::draw::{LONGEST_DESCRIPTION, Status, Subject};
use deskimp_pets::workshop::hatch::Strip;
use egui::{
    Align2, FontId, Frame, Key, Margin, Modifiers, Rect, Response, Role, Sense, StrokeKind,
    TextEdit, Ui, WidgetInfo, vec2,
};

use super::command::Command;
use super::draft::Draft;
use super::{CreatePage, Gesture, words};
use crate::desktop::app_window;
use crate::picker::layout;
use crate::picker::pictures::{PictureSource, STILL};
use crate::picker::tile::{self, TileImage};
use crate::ui::theme::{CONTROL_RADIUS, Palette};
use crate::ui::widgets;

impl CreatePage {
    pub(super) fn pane(&mut self, ui: &mut Ui, draft: &Draft) -> Option<Gesture> {
        match (self.board.selected, &draft.pet) {
            (Subject::Strip(strip), _) => self.strip(ui, draft, strip),
            _ if draft.is_blank() => self.description(ui, draft),
            _ if draft.awaits_approval() => self.approval(ui, draft),
            (_, Some(pet)) => self.finished(ui, draft, pet),
            _ => self.character(ui, draft),
        }
    }

    fn description(&mut self, ui: &mut Ui, draft: &Draft) -> Option<Gesture> {
        let steps = "The character comes first. Once you like it, every animation follows.";
        layout::title(ui, "Describe a pet", steps);
        let form = &mut self.form;
        let is_given = !form.description.trim().is_empty() || !draft.likes.is_empty();
        let (field, is_entered) =
            text_box(ui, "Description", words::IDEAS[0], &mut form.description, 6);
        if take(&mut form.wants_focus) {
            field.request_focus();
        }
        let mut gesture = None;
        ui.horizontal(|ui| {
            let label = if draft.has_codex { "Draw it" } else { "Copy prompt" };
            let go = ui.add_enabled_ui(is_given, |ui| widgets::primary_button(ui, label)).inner;
            if go.clicked() || (is_entered && is_given) {
                let (description, name) = (form.description.clone(), form.name());
                gesture = Some(match draft.has_codex {
                    true => Gesture::Send(Command::Draw { description, name }),
                    false => Gesture::CopyPrompt(Subject::Character),
                });
            }
            if widgets::button(ui, "Surprise me").clicked() {
                form.ideas += 1;
                form.description = words::IDEAS[form.ideas % words::IDEAS.len()].into();
            }
        });
        if !draft.has_codex {
            return gesture;
        }
        widgets::faint(ui, &words::cost(draft.cost));
        if !draft.can_draw() && is_given && widgets::button(ui, "Copy prompt").clicked() {
            gesture = Some(Gesture::CopyPrompt(Subject::Character));
        }
        if draft.likes.is_empty() && draft.can_draw() && app_window::takes_drops(ui.ctx()) {
            drop_zone(ui, "Have a photo or a sketch?\nDrop it here, to draw from it.");
        }
        gesture.or(likes(ui, draft))
    }

    fn approval(&mut self, ui: &mut Ui, draft: &Draft) -> Option<Gesture> {
        self.large_picture(ui, draft, Subject::Character);
        layout::title(ui, "Do you like it?", "Every animation is drawn from this picture.");
        let hint = "What should change? Leave this empty for a new design.";
        let (_, is_entered) = text_box(ui, "What should change", hint, &mut self.form.change, 2);
        let mut command = None;
        ui.horizontal(|ui| {
            if widgets::primary_button(ui, "Keep it").clicked() {
                command = Some(Command::Approve { name: self.form.name() });
            }
            let has_change = !self.form.change.trim().is_empty();
            if widgets::button(ui, "Redraw").clicked() || (is_entered && has_change) {
                command = Some(Command::RedrawCharacter(self.form.change.clone()));
            }
        });
        widgets::faint(ui, &format!("{} A redraw spends 1.", words::cost(draft.cost)));
        command.map(Gesture::Send).or(likes(ui, draft))
    }

    fn character(&mut self, ui: &mut Ui, draft: &Draft) -> Option<Gesture> {
        self.large_picture(ui, draft, Subject::Character);
        layout::title(ui, &self.form.name(), &one_line(&draft.description, 200));
        if draft.is_drawing {
            let patience = "Each picture takes a few minutes. If you close this window, the \
                            pictures are kept, and you can go on later.";
            widgets::faint(ui, patience);
        } else if draft.can_hatch {
            widgets::faint(ui, "Hatching…");
        } else if draft.has_codex && draft.cost.least > 0 {
            widgets::faint(ui, &words::cost(draft.cost));
        }
        None
    }

    fn strip(&mut self, ui: &mut Ui, draft: &Draft, strip: Strip) -> Option<Gesture> {
        let (subject, palette) = (Subject::Strip(strip), Palette::of(ui.ctx()));
        let slot = draft.slot(subject);
        self.large_picture(ui, draft, subject);
        let facts = format!("{} · {} poses", words::purpose(strip), strip.pose_count());
        layout::title(ui, words::title(subject), &facts);
        let is_settled = matches!(slot.status, Status::Missing | Status::Done);
        let can_draw =
            draft.has_codex && is_settled && !draft.is_blank() && !draft.awaits_approval();
        let mut gesture = None;
        ui.horizontal(|ui| {
            let label = if slot.status == Status::Done { "Redraw" } else { "Draw" };
            if can_draw && widgets::button(ui, label).clicked() {
                gesture = Some(Gesture::Send(Command::Redraw { strip, name: self.form.name() }));
            }
            if widgets::button(ui, "Copy prompt").clicked() {
                gesture = Some(Gesture::CopyPrompt(subject));
            }
        });
        if !slot.faults.is_empty() {
            widgets::notice(ui, palette.warn, &slot.faults.join(" "));
        }
        if !slot.setback.is_empty() {
            let reasons = slot.setback.join(" ");
            widgets::notice(ui, palette.warn, &format!("The last try was not kept. {reasons}"));
        }
        if can_draw {
            widgets::faint(ui, "Drawing it spends 1 picture, or up to 3 if it comes out badly.");
        }
        match app_window::takes_drops(ui.ctx()) {
            _ if !is_settled => {}
            true => drop_zone(ui, "Drawn it somewhere else?\nDrop the picture here."),
            false => {
                let name = strip.name();
                widgets::faint(
                    ui,
                    &format!("To use your own, save it in the folder as {name}.png."),
                );
            }
        }
        // These steps are on the character's tile, where the user might not look for them.
        let next_step = match &draft.pet {
            _ if draft.is_blank() => Some("Describe the pet"),
            _ if draft.awaits_approval() => Some("See the character"),
            Some(_) => Some("See the whole pet"),
            None => None,
        };
        if next_step.is_some_and(|label| widgets::primary_button(ui, label).clicked()) {
            self.board.selected = Subject::Character;
            self.form.wants_focus = true;
            self.preview.play_all();
            ui.ctx().request_repaint();
        }
        gesture
    }

    fn finished(&mut self, ui: &mut Ui, draft: &Draft, pet: &Arc<Entry>) -> Option<Gesture> {
        let source = PictureSource::Pet(Arc::clone(pet));
        self.preview.picture(ui, &mut self.pictures, source.key(), &TileImage::Picture(source));
        let facts = match pet.pet.as_ref().map(|pet| pet.grid.version()) {
            Ok(2) => "v2 · follows the pointer",
            _ => "v1 · add the two Look rows, and it follows the pointer",
        };
        layout::title(ui, "It has hatched!", facts);
        let row = ui.horizontal(|ui| {
            let (hint, width) = (self.form.name(), ui.available_width() - 80.0);
            let field = widgets::text_field(ui, "Name", &hint, &mut self.form.name, width);
            let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            widgets::primary_button(ui, "Install").clicked() || is_entered
        });
        self.preview.states(ui);
        widgets::faint(ui, "To redraw a row first, pick its tile.");
        if draft.has_codex && draft.cost.least > 0 {
            widgets::faint(ui, &words::cost(draft.cost));
        }
        row.inner.then(|| Gesture::Send(Command::Install { name: self.form.name() }))
    }

    fn large_picture(&self, ui: &mut Ui, draft: &Draft, subject: Subject) {
        let (_, floor) = ui.allocate_space(vec2(ui.available_width(), 2.0 * STILL.y + 16.0));
        ui.painter().rect_filled(floor, tile::RADIUS, Palette::of(ui.ctx()).window);
        self.board.picture(ui, draft, subject, Rect::from_center_size(floor.center(), 2.0 * STILL));
    }
}

/// Draws a field of several lines, and returns whether Enter was pressed in it.
fn text_box(
    ui: &mut Ui,
    name: &str,
    hint: &str,
    text: &mut String,
    rows: usize,
) -> (Response, bool) {
    let (palette, id) = (Palette::of(ui.ctx()), ui.make_persistent_id(name));
    let has_focus = ui.memory(|memory| memory.has_focus(id));
    let is_entered = has_focus && ui.input_mut(|it| it.consume_key(Modifiers::NONE, Key::Enter));
    let frame = Frame::new()
        .fill(palette.window)
        .stroke((1.0, palette.border))
        .corner_radius(CONTROL_RADIUS)
        .inner_margin(Margin::symmetric(10, 8));
    let field = TextEdit::multiline(text)
        .id(id)
        .hint_text(hint.to_owned())
        .char_limit(LONGEST_DESCRIPTION)
        .frame(frame)
        .desired_rows(rows)
        .desired_width(ui.available_width());
    let response = ui.add(field).accessible_name(name);
    if has_focus {
        let ring = (2.0, palette.accent_text);
        ui.painter().rect_stroke(response.rect, CONTROL_RADIUS, ring, StrokeKind::Inside);
    }
    (response, is_entered)
}

/// Draws a hint that pictures can be dropped. The whole window takes them.
fn drop_zone(ui: &mut Ui, text: &str) {
    let palette = Palette::of(ui.ctx());
    let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), 64.0), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, text));
    ui.painter().rect_filled(area, tile::RADIUS, palette.window);
    for (line, offset) in text.lines().zip([-9.0, 9.0]) {
        let (middle, font) = (area.center() + vec2(0.0, offset), FontId::proportional(12.5));
        ui.painter().text(middle, Align2::CENTER_CENTER, line, font, palette.faint);
    }
}

/// Draws the pictures that the character should look like. A click removes one.
fn likes(ui: &mut Ui, draft: &Draft) -> Option<Gesture> {
    if draft.likes.is_empty() {
        return None;
    }
    let palette = Palette::of(ui.ctx());
    ui.label("It will look like");
    let mut gesture = None;
    ui.horizontal(|ui| {
        for (index, like) in draft.likes.iter().enumerate() {
            let (area, response) = ui.allocate_exact_size(vec2(60.0, 65.0), Sense::click());
            let name = format!("Remove picture {}", index + 1);
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &name));
            ui.painter().rect_filled(area, CONTROL_RADIUS, palette.window);
            like.iter().for_each(|like| like.paint(ui, area, None));
            let corner = area.right_top() + vec2(-6.0, 6.0);
            let fill = if response.hovered() { palette.bad } else { palette.faint };
            ui.painter().circle_filled(corner, 8.0, fill);
            for arm in [vec2(3.0, 3.0), vec2(3.0, -3.0)] {
                ui.painter().line_segment([corner - arm, corner + arm], (1.5, palette.card));
            }
            widgets::focus_ring(ui, &response, CONTROL_RADIUS);
            if response.clicked() {
                gesture = Some(Gesture::Send(Command::RemoveLike(index)));
            }
        }
    });
    gesture
}
