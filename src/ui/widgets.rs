//! The controls that our windows share. Each works by keyboard, shows its focus, and has a name.

use egui::style::Widgets;
use egui::{
    Align, Color32, FontId, Frame, Label, Layout, Margin, Response, RichText, Role, Sense, Slider,
    Stroke, StrokeKind, TextEdit, Ui, Vec2, WidgetInfo, lerp, pos2, vec2,
};

use super::theme::{CONTROL_HEIGHT, CONTROL_RADIUS, Palette, RADIUS, bold};

pub fn button(ui: &mut Ui, text: &str) -> Response {
    let palette = Palette::of(ui.ctx());
    push_button(ui, text, palette.text, palette.card, palette.border)
}

pub fn primary_button(ui: &mut Ui, text: &str) -> Response {
    let palette = Palette::of(ui.ctx());
    push_button(ui, text, palette.on_accent, palette.accent, Color32::TRANSPARENT)
}

pub fn danger_button(ui: &mut Ui, text: &str) -> Response {
    let palette = Palette::of(ui.ctx());
    push_button(ui, text, palette.bad, palette.card, palette.border)
}

fn push_button(ui: &mut Ui, text: &str, ink: Color32, fill: Color32, border: Color32) -> Response {
    let words = ui.painter().layout_no_wrap(text.into(), FontId::proportional(14.0), ink);
    let size = vec2(words.size().x.ceil() + 28.0, CONTROL_HEIGHT);
    let (area, response) = ui.allocate_exact_size(size, Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), text));
    let fill = fill.lerp_to_gamma(ink, emphasis(&response));
    ui.painter().rect(area, CONTROL_RADIUS, fill, Stroke::new(1.0, border), StrokeKind::Inside);
    ui.painter().galley(area.center() - words.size() / 2.0, words, ink);
    focus_ring(ui, &response, CONTROL_RADIUS);
    response
}

/// How far a hovered or pressed control's fill is blended towards its text colour.
pub fn emphasis(response: &Response) -> f32 {
    match (response.is_pointer_button_down_on(), response.hovered()) {
        (true, _) => 0.16,
        (_, true) => 0.08,
        _ => 0.0,
    }
}

/// Draws a toggle with no label. Only screen readers get its name, so put it in a [`row`].
pub fn switch(ui: &mut Ui, name: &str, is_on: &mut bool) -> Response {
    let palette = Palette::of(ui.ctx());
    let (area, mut response) = ui.allocate_exact_size(vec2(42.0, 24.0), Sense::click());
    if response.clicked() {
        *is_on = !*is_on;
        response.mark_changed();
    }
    response.widget_info(|| WidgetInfo::selected(Role::Switch, ui.is_enabled(), *is_on, name));
    let progress = ui.ctx().animate_bool(response.id, *is_on);
    let off = palette.border.lerp_to_gamma(palette.faint, 0.4);
    let track = off.lerp_to_gamma(palette.accent, progress);
    ui.painter().rect_filled(area, 12, track.lerp_to_gamma(palette.text, emphasis(&response)));
    let knob = pos2(lerp(area.left() + 12.0..=area.right() - 12.0, progress), area.center().y);
    ui.painter().circle_filled(knob, 9.0, palette.on_accent);
    focus_ring(ui, &response, 12);
    response
}

/// Draws a few options side by side, each named by its own text.
pub fn choice<T: PartialEq + Copy>(
    ui: &mut Ui,
    name: &str,
    chosen: &mut T,
    options: &[(T, &str)],
) -> Response {
    const INSET: f32 = 3.0;
    let palette = Palette::of(ui.ctx());
    let lay_out = |&(_, text): &(T, &str)| {
        ui.painter().layout_no_wrap(text.into(), FontId::proportional(14.0), Color32::PLACEHOLDER)
    };
    let labels: Vec<_> = options.iter().map(lay_out).collect();
    let width = |words: &egui::Galley| words.size().x.ceil() + 24.0;
    let size =
        vec2(labels.iter().map(|words| width(words)).sum::<f32>() + 2.0 * INSET, CONTROL_HEIGHT);
    let (area, mut whole) = ui.allocate_exact_size(size, Sense::hover());
    whole.widget_info(|| WidgetInfo::labeled(Role::RadioGroup, ui.is_enabled(), name));
    ui.painter().rect_filled(area, CONTROL_RADIUS, palette.raised);

    let mut part = area.shrink(INSET);
    for (&(value, text), words) in options.iter().zip(labels) {
        part.set_width(width(&words));
        let response = ui.interact(part, whole.id.with(text), Sense::click());
        if response.clicked() && *chosen != value {
            *chosen = value;
            whole.mark_changed();
        }
        let is_chosen = *chosen == value;
        response.widget_info(|| {
            WidgetInfo::selected(Role::RadioButton, ui.is_enabled(), is_chosen, text)
        });
        ui.ctx().accesskit_node_builder(response.id, |node| node.set_description(name));
        let (fill, ink) = match is_chosen {
            true => (palette.accent, palette.on_accent),
            false => (palette.raised, palette.text),
        };
        let radius = CONTROL_RADIUS - 2;
        ui.painter().rect_filled(part, radius, fill.lerp_to_gamma(ink, emphasis(&response)));
        ui.painter().galley(part.center() - words.size() / 2.0, words, ink);
        focus_ring(ui, &response, radius);
        part.min.x = part.max.x;
    }
    whole
}

/// Adds egui's slider in our colours, without its number.
pub fn slider(ui: &mut Ui, name: &str, slider: Slider) -> Response {
    let palette = Palette::of(ui.ctx());
    let shown = ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = 24.0;
        let visuals = ui.visuals_mut();
        visuals.selection.bg_fill = palette.accent;
        let Widgets { inactive, hovered, active, .. } = &mut visuals.widgets;
        for state in [inactive, hovered, active] {
            state.fg_stroke = Stroke::new(3.0, palette.accent);
        }
        ui.add(slider.show_value(false)).accessible_name(name)
    });
    focus_ring(ui, &shown.inner, 12);
    shown.inner
}

pub fn text_field(ui: &mut Ui, name: &str, hint: &str, text: &mut String, width: f32) -> Response {
    let palette = Palette::of(ui.ctx());
    let frame = Frame::new()
        .fill(palette.card)
        .stroke(Stroke::new(1.0, palette.border))
        .corner_radius(CONTROL_RADIUS)
        .inner_margin(Margin::symmetric(10, 6));
    let field = TextEdit::singleline(text)
        .id_salt(name)
        .hint_text(hint.to_owned())
        .frame(frame)
        .desired_width(width)
        .min_size(vec2(0.0, CONTROL_HEIGHT))
        .align(egui::Align2::LEFT_CENTER);
    let response = ui.add(field).accessible_name(name);
    if response.has_focus() {
        let ring = Stroke::new(2.0, palette.accent_text);
        ui.painter().rect_stroke(response.rect, CONTROL_RADIUS, ring, StrokeKind::Inside);
    }
    reveal(ui, &response);
    response
}

/// Draws a small, faint label.
pub fn faint(ui: &mut Ui, text: &str) -> Response {
    ui.label(RichText::new(text).size(13.0).color(Palette::of(ui.ctx()).faint))
}

/// Draws a title, and the contents on a card of the full width.
pub fn section<R>(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let palette = Palette::of(ui.ctx());
    ui.label(RichText::new(title).font(bold(15.0)));
    let card = Frame::new()
        .fill(palette.card)
        .stroke(Stroke::new(1.0, palette.border))
        .corner_radius(RADIUS)
        .inner_margin(Margin::symmetric(18, 14));
    let shown = card.show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = 12.0;
        contents(ui)
    });
    ui.add_space(16.0);
    shown.inner
}

/// Draws a title on the left, and controls from the right. The explanation wraps in the room left.
pub fn row<R>(
    ui: &mut Ui,
    title: &str,
    explanation: &str,
    controls: impl FnOnce(&mut Ui) -> R,
) -> R {
    let size = vec2(ui.available_width(), CONTROL_HEIGHT + 4.0);
    let shown = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        let result = controls(ui);
        ui.add_space(12.0);
        if explanation.is_empty() {
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(title).truncate())
            });
        } else {
            ui.with_layout(Layout::top_down(Align::Min), |ui| {
                ui.spacing_mut().item_spacing.y = 3.0;
                ui.add(Label::new(title).truncate());
                faint(ui, explanation);
            });
        }
        result
    });
    shown.inner
}

/// Draws a message in a tinted box. A screen reader says it when it appears.
pub fn notice(ui: &mut Ui, colour: Color32, text: &str) -> Response {
    let card = Palette::of(ui.ctx()).card;
    let frame = Frame::new()
        .fill(card.lerp_to_gamma(colour, 0.1))
        .stroke(Stroke::new(1.0, card.lerp_to_gamma(colour, 0.35)))
        .corner_radius(CONTROL_RADIUS)
        .inner_margin(Margin::symmetric(12, 9));
    let label = Label::new(RichText::new(text).color(colour)).wrap();
    let response = frame.show(ui, |ui| ui.add(label)).inner;
    ui.ctx()
        .accesskit_node_builder(response.id, |node| node.set_live(egui::accesskit::Live::Polite));
    response
}

/// Draws a ring around the widget while it has the focus, and scrolls to it when it gains the
/// focus.
pub fn focus_ring(ui: &Ui, response: &Response, radius: u8) {
    if response.has_focus() {
        let ring = Stroke::new(2.0, Palette::of(ui.ctx()).accent_text);
        let radius = radius.saturating_add(1);
        ui.painter().rect_stroke(response.rect.expand(1.0), radius, ring, StrokeKind::Outside);
    }
    reveal(ui, response);
}

/// Scrolls to a widget that has just gained the focus.
fn reveal(ui: &Ui, response: &Response) {
    if response.gained_focus() {
        ui.scroll_to_rect(response.rect.expand2(Vec2::splat(8.0)), None);
    }
}

/// Gives a widget the name that a screen reader says.
pub fn name(response: &Response, name: &str) {
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(name));
}
