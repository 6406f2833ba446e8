//! What makes a prompt or a reply look like a card: its panel, header, notes and buttons.

use deskimp_core::activity::card::{OPEN_WIDTH, PADDING};
use deskimp_core::model::geometry::{Point, Size, scaled};
use deskimp_paint::canvas::Canvas;
use deskimp_paint::card::agent_mark;
use egui::accesskit::Live;
use egui::{
    CentralPanel, Color32, ColorImage, Context, Frame, Id, Label, Margin, Panel, Rect, Response,
    RichText, Role, Sense, Stroke, TextureHandle, TextureOptions, Ui, UiBuilder, Vec2,
    ViewportCommand, WidgetInfo, pos2, vec2,
};

use crate::desktop::app_window::OUTLINE;
use crate::ui::theme::{CONTROL_RADIUS, Palette, bold};
use crate::ui::widgets;

pub const WIDTH: f32 = OPEN_WIDTH as f32;
pub const KEYS: &str = "Enter sends  ·  Shift+Enter adds a line  ·  Esc closes";
const SIDE_PADDING: i8 = PADDING as i8;
const HEADER_HEIGHT: f32 = 55.0;
const MARK_SIDE: f32 = 28.0;
const CLOSE_SIDE: f32 = 24.0;

/// What the top of the window says.
pub struct Header<'a> {
    /// The name of the agent whose mark shows.
    pub agent: &'a str,
    pub title: &'a str,
    pub detail: &'a str,
}

/// Draws the panel and the header. Returns the room below them, and whether Close was clicked.
pub fn begin(ui: &mut Ui, header: &Header) -> (Ui, bool) {
    let (palette, whole, scale) = (Palette::of(ui.ctx()), ui.max_rect(), ui.pixels_per_point());
    let body = whole.shrink((OUTLINE.margin * scale).round() / scale);
    // The window's outline cuts this down to a hairline.
    let hairline = scale.floor().max(1.0) / scale;
    ui.painter().rect_filled(whole.expand(1.0), 0, palette.edge);
    ui.painter().rect_filled(body.shrink(hairline), OUTLINE.radius - hairline, palette.card);
    // With no title bar, the window is moved by any bare part of it. Sensing clicks too makes the
    // drag wait for movement. Otherwise the window manager would take every release.
    if ui.interact(body, Id::unique("handle"), Sense::CLICK | Sense::DRAG).drag_started() {
        ui.ctx().send_viewport_cmd(ViewportCommand::StartDrag);
    }

    let padding = f32::from(SIDE_PADDING);
    let mark = Rect::from_min_size(body.min + Vec2::splat(padding), Vec2::splat(MARK_SIDE));
    paint_mark(ui, header.agent, mark);
    let close =
        Rect::from_center_size(body.right_top() + vec2(-22.0, 22.0), Vec2::splat(CLOSE_SIDE));
    let top = body.top() + if header.detail.is_empty() { 20.0 } else { 11.0 };
    let words =
        Rect::from_x_y_ranges(mark.right() + 10.0..=close.left() - 4.0, top..=mark.bottom());
    let mut lines = ui.new_child(UiBuilder::new().id_salt("header").max_rect(words));
    lines.spacing_mut().item_spacing.y = 4.0;
    lines.add(Label::new(RichText::new(header.title).font(bold(13.0))).truncate());
    lines.add(Label::new(RichText::new(header.detail).size(11.5).color(palette.faint)).truncate());

    let rest = body.with_min_y(body.top() + HEADER_HEIGHT);
    (ui.new_child(UiBuilder::new().id_salt("contents").max_rect(rest)), close_button(ui, close))
}

/// Tab passes this by, since Esc does the same.
fn close_button(ui: &Ui, area: Rect) -> bool {
    let palette = Palette::of(ui.ctx());
    let response = ui.interact(area, Id::unique("close"), Sense::CLICK);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, "Close"));
    if response.hovered() {
        ui.painter().rect_filled(area, CONTROL_RADIUS, palette.button);
    }
    let stroke = Stroke::new(1.6, if response.hovered() { palette.text } else { palette.faint });
    for arm in [vec2(4.0, 4.0), vec2(4.0, -4.0)] {
        ui.painter().line_segment([area.center() - arm, area.center() + arm], stroke);
    }
    response.clicked()
}

fn paint_mark(ui: &Ui, agent: &str, area: Rect) {
    let scale = ui.pixels_per_point();
    let id = Id::unique(("mark", agent, scale.to_bits()));
    let known = ui.data(|data| data.get_temp::<TextureHandle>(id));
    let Some(texture) = known.or_else(|| load_mark(ui.ctx(), agent, scale)) else { return };
    // On whole pixels, the picture is copied exactly.
    let corner = ((area.min.to_vec2() * scale).round() / scale).to_pos2();
    let area = Rect::from_min_size(corner, texture.resolution_vec2() / scale);
    let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
    ui.painter().image(texture.id(), area, whole, Color32::WHITE);
    ui.data_mut(|data| _ = data.insert_temp(id, texture));
}

fn load_mark(context: &Context, agent: &str, scale: f32) -> Option<TextureHandle> {
    let scale = f64::from(scale * MARK_SIDE) / f64::from(agent_mark::SIDE);
    let half = scaled(agent_mark::SIDE / 2, scale);
    let mut canvas = Canvas::new(Size::new(2 * half, 2 * half))?;
    agent_mark::paint(&mut canvas, agent, Point::new(half, half), scale);
    let image = ColorImage::from_rgba_premultiplied([2 * half as usize; 2], &canvas.into_bytes());
    Some(context.load_texture("mark", image, TextureOptions::LINEAR))
}

/// Draws the contents at the bottom, as high as they need to be.
pub fn footer(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let panel = Panel::bottom("footer").resizable(false).show_separator_line(false);
    panel.frame(padded(9, 12)).show(ui, |ui| {
        ui.spacing_mut().item_spacing = vec2(6.0, 8.0);
        ui.spacing_mut().interact_size.y = crate::ui::theme::SMALL_CONTROL_HEIGHT;
        contents(ui);
        // The panel is placed by its last height, so its buttons would jump for one frame.
        let (id, height) = (Id::unique("footer height"), ui.min_rect().height());
        if ui.data(|data| data.get_temp(id)) != Some(height) {
            ui.data_mut(|data| _ = data.insert_temp(id, height));
            ui.ctx().request_discard("the footer's height changed");
        }
    });
}

/// Draws the contents in the room between the header and the footer.
pub fn middle(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    CentralPanel::default().frame(padded(0, 0)).show(ui, contents);
}

fn padded(top: i8, bottom: i8) -> Frame {
    Frame::NONE.inner_margin(Margin { left: SIDE_PADDING, right: SIDE_PADDING, top, bottom })
}

/// Draws a small line of text. A screen reader says it when it changes.
pub fn note(ui: &mut Ui, text: &str, colour: Color32) {
    let note = ui.add(Label::new(RichText::new(text).size(11.5).color(colour)).wrap());
    ui.ctx().accesskit_node_builder(note.id, |node| node.set_live(Live::Polite));
}

/// Draws Send. Like a card's button, it is pale while it takes no click.
pub fn send_button(ui: &mut Ui, is_enabled: bool) -> Response {
    let palette = Palette::of(ui.ctx());
    // A disabled `Ui` makes each shape translucent, which would muddy the label.
    let mut painter = ui.painter().clone();
    painter.set_opacity(1.0);
    ui.add_enabled(is_enabled, |ui: &mut Ui| {
        let (area, response) = ui.allocate_exact_size(
            vec2(76.0, crate::ui::theme::SMALL_CONTROL_HEIGHT),
            Sense::click(),
        );
        response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), "Send"));
        let fill = palette.accent.lerp_to_gamma(palette.text, widgets::emphasis(&response));
        let fade = if ui.is_enabled() { 0.0 } else { 0.55 };
        let [fill, ink] = [fill, palette.on_accent].map(|it| it.lerp_to_gamma(palette.card, fade));
        let words = painter.layout_no_wrap("Send".into(), bold(12.0), ink);
        painter.rect_filled(area, CONTROL_RADIUS, fill);
        painter.galley(area.center() - words.size() / 2.0, words, ink);
        widgets::focus_ring(ui, &response, CONTROL_RADIUS);
        response
    })
}
