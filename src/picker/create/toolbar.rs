//! The row above the tiles: how far the pet is, and the next step for the whole of it.

use deskimp_pets::workshop::draw::{Status, Subject};
use egui::{Align, Align2, FontId, Layout, Rect, Role, Sense, Ui, WidgetInfo, vec2};

use super::command::Command;
use super::draft::Draft;
use super::{Form, Gesture, words};
use crate::ui::theme::{CONTROL_HEIGHT, Palette};
use crate::ui::widgets;

pub fn show(ui: &mut Ui, draft: &Draft, form: &mut Form) -> Option<Gesture> {
    let buttons = buttons(draft, form);
    // The buttons are laid out last, so that Tab takes the controls from left to right.
    let width = |label: &str| {
        let font = FontId::proportional(14.0);
        let words = ui.painter().layout_no_wrap(label.into(), font, Default::default());
        words.size().x.ceil() + 28.0 + ui.spacing().item_spacing.x
    };
    let room = ui.available_width() - buttons.iter().map(|(label, ..)| width(label)).sum::<f32>();
    let size = vec2(room, CONTROL_HEIGHT);
    ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_size(size);
        progress(ui, draft);
    });
    let mut gesture = None;
    for (label, is_primary, its_gesture) in buttons {
        let button = if is_primary { widgets::primary_button } else { widgets::button };
        if button(ui, &label).clicked() {
            gesture = Some(its_gesture);
        }
    }
    gesture
}

/// Each button's label, whether it is the primary one, and what it does.
fn buttons(draft: &Draft, form: &Form) -> Vec<(String, bool, Gesture)> {
    let mut buttons = vec![("Open folder".into(), false, Gesture::OpenFolder)];
    if draft.is_drawing {
        buttons.push(("Stop".into(), false, Gesture::Send(Command::Stop)));
    } else if !draft.is_blank() {
        buttons.push(("Start over".into(), false, Gesture::Send(Command::StartOver)));
        if draft.cost.least > 0 && draft.has_codex && !draft.awaits_approval() {
            let draw = Command::Draw { description: String::new(), name: form.name() };
            let label = format!("Draw {} more", draft.cost.least);
            buttons.push((label, !draft.can_hatch, Gesture::Send(draw)));
        }
    }
    buttons
}

/// Draws a line of text over a bar that has a segment for each picture.
fn progress(ui: &mut Ui, draft: &Draft) {
    const GAP: f32 = 3.0;
    let palette = Palette::of(ui.ctx());
    let size = vec2((ui.available_width() - 8.0).clamp(0.0, 320.0), CONTROL_HEIGHT);
    let (area, response) = ui.allocate_exact_size(size, Sense::hover());
    let text = words::progress(draft.count(Status::Done));
    response.widget_info(|| WidgetInfo::labeled(Role::ProgressIndicator, true, &text));
    let painter = ui.painter().with_clip_rect(area);
    painter.text(
        area.left_top(),
        Align2::LEFT_TOP,
        text,
        FontId::proportional(13.0),
        palette.faint,
    );
    let pitch = (area.width() + GAP) / Subject::COUNT as f32;
    for (index, slot) in draft.slots.iter().enumerate() {
        let corner = area.left_bottom() + vec2(index as f32 * pitch, -9.0);
        let colour = match slot.status {
            Status::Done => palette.accent,
            Status::Missing | Status::Queued => palette.border,
            _ => palette.border.lerp_to_gamma(palette.accent, 0.4),
        };
        painter.rect_filled(Rect::from_min_size(corner, vec2(pitch - GAP, 6.0)), 3, colour);
    }
}
