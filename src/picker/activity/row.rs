//! One thread or result in the list.

use deskimp_core::activity::kept::KeptThread;
use deskimp_core::activity::{State, StateWords};
use deskimp_core::agents;
use deskimp_core::protocol::OverviewEntry;
use deskimp_paint::theme::{Colour, Theme};
use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Color32, FontId, Pos2, Response, Role, Sense, Shape, Stroke, StrokeKind, Ui, WidgetInfo, pos2,
    vec2,
};

use crate::ui::theme::{self, Palette, RADIUS};
use crate::ui::widgets;

const TEXT_LEFT: f32 = 44.0;
const PADDING: f32 = 12.0;
const LINE: f32 = 19.0;

/// The thread's title, or else its project or its agent.
pub fn title(thread: &KeptThread) -> &str {
    thread.title.as_deref().or(thread.project.as_deref()).unwrap_or(agents::label(&thread.agent))
}

/// The agent, the host and the project, unless the title says them.
pub fn origin(thread: &KeptThread) -> Vec<&str> {
    let parts =
        [Some(agents::label(&thread.agent)), thread.host.as_deref(), thread.project.as_deref()];
    parts.into_iter().flatten().filter(|part| *part != title(thread)).collect()
}

pub fn state(thread: &KeptThread) -> &'static str {
    StateWords::of(thread.state, thread.message.as_deref()).label
}

pub fn is_unseen(thread: &KeptThread) -> bool {
    thread.state.is_finished() && !thread.is_cleared
}

/// How long it has been open, or how long ago it finished.
pub fn age(thread: &KeptThread, now: u64) -> String {
    let age = match thread.age(now).as_secs() / 60 {
        0 => return "now".into(),
        minutes @ ..60 => format!("{minutes}m"),
        minutes @ ..1440 => format!("{}h", minutes / 60),
        minutes => format!("{}d", minutes / 1440),
    };
    if thread.state.is_finished() { age + " ago" } else { age }
}

/// The state's colour, for text.
pub fn state_colour(ui: &Ui, state: State) -> Color32 {
    colour(Theme::new(ui.visuals().dark_mode).state_text(state))
}

fn colour([red, green, blue, _]: Colour) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

/// Only the chosen row is a stop for Tab. The arrows lead to the others.
pub fn show(ui: &mut Ui, entry: &OverviewEntry, is_chosen: bool, now: u64) -> Response {
    let (thread, palette) = (&entry.thread, Palette::of(ui.ctx()));
    let lines = if thread.message.is_some() { 3.0 } else { 2.0 };
    let (_, area) = ui.allocate_space(vec2(ui.available_width(), lines * LINE + 18.0));
    let sense = if is_chosen { Sense::click() } else { Sense::CLICK };
    let response = ui.interact(area, egui::Id::unique(("activity", &entry.key)), sense);
    response.widget_info(|| {
        let unseen = if is_unseen(thread) { ", new" } else { "" };
        let name = format!("{}: {}{unseen}", state(thread), title(thread));
        WidgetInfo::selected(Role::Button, true, is_chosen, name)
    });
    widgets::focus_ring(ui, &response, RADIUS);
    if !ui.is_rect_visible(area) {
        return response;
    }

    let (fill, edge) = match (is_chosen, response.hovered()) {
        (true, _) if response.has_focus() => (palette.accent_soft, palette.accent_soft),
        (true, _) => (palette.accent_soft, palette.accent_text),
        (_, true) => (palette.raised, palette.border),
        _ => (palette.card, palette.border),
    };
    let painter = ui.painter();
    painter.rect(area, RADIUS, fill, (1.0, edge), StrokeKind::Inside);
    let middle_of = |line: f32| area.top() + 9.0 + LINE * (line + 0.5);
    mark(ui, pos2(area.left() + 23.0, middle_of(0.5)), thread);

    // Returns where the text ends.
    let write = |text: &str, font, ink, line, (left, right): (f32, f32)| {
        let mut job = LayoutJob::simple_singleline(text.into(), font, ink);
        job.wrap = TextWrapping::truncate_at_width(right - left);
        let words = painter.layout_job(job);
        let size = words.size();
        painter.galley(pos2(left, middle_of(line) - size.y / 2.0), words, ink);
        left + size.x
    };
    let (left, right, small) =
        (area.left() + TEXT_LEFT, area.right() - PADDING, FontId::proportional(12.5));
    let corner = pos2(right, middle_of(0.0));
    let age = painter.text(
        corner,
        egui::Align2::RIGHT_CENTER,
        age(thread, now),
        small.clone(),
        palette.faint,
    );
    let font = if thread.is_cleared { FontId::proportional(14.0) } else { theme::bold(14.0) };
    write(title(thread), font, palette.text, 0.0, (left, age.left() - 8.0));

    let after_state =
        write(state(thread), small.clone(), state_colour(ui, thread.state), 1.0, (left, right));
    let origin: String = origin(thread).into_iter().flat_map(|part| [" · ", part]).collect();
    write(&origin, small, palette.faint, 1.0, (after_state, right - 16.0));
    if is_unseen(thread) {
        painter.circle_filled(pos2(right - 4.0, middle_of(1.0)), 4.0, palette.accent_text);
    }
    if let Some(message) = &thread.message {
        let ink = if thread.is_cleared { palette.faint } else { palette.text };
        write(message, FontId::proportional(13.0), ink, 2.0, (left, right));
    }
    response
}

/// Draws the disc that stands for a state. That of a cleared result is pale.
fn mark(ui: &Ui, centre: Pos2, thread: &KeptThread) {
    let (theme, painter) = (Theme::new(ui.visuals().dark_mode), ui.painter());
    let (disc, sign) = match (colour(theme.state(thread.state)), thread.is_cleared) {
        (disc, true) => (disc.gamma_multiply(0.18), state_colour(ui, thread.state)),
        (disc, false) => (disc, colour(theme.on_state(thread.state))),
    };
    painter.circle_filled(centre, 11.0, disc);
    let at = |&(x, y): &(f32, f32)| centre + vec2(x, y);
    let line = |points: &[(f32, f32)]| {
        painter.add(Shape::line(points.iter().map(at).collect(), Stroke::new(2.0, sign)));
    };
    let dot = |point| _ = painter.circle_filled(at(&point), 1.4, sign);
    match thread.state {
        State::Review => line(&[(-4.5, 0.2), (-1.4, 3.4), (4.6, -3.4)]),
        State::Failed => {
            line(&[(-3.6, -3.6), (3.6, 3.6)]);
            line(&[(-3.6, 3.6), (3.6, -3.6)]);
        }
        State::Waiting => {
            // A question mark, as on a card.
            line(&[
                (-3.0, -2.8),
                (-2.2, -4.7),
                (0.0, -5.5),
                (2.2, -4.7),
                (3.0, -2.8),
                (2.2, -1.2),
                (0.0, 0.4),
                (0.0, 2.0),
            ]);
            dot((0.0, 5.0));
        }
        State::Unreachable => {
            line(&[(-5.0, 0.0), (-2.6, 0.0)]);
            line(&[(2.6, 0.0), (5.0, 0.0)]);
            line(&[(1.4, -4.8), (-1.4, 4.8)]);
        }
        State::Working | State::Idle => {
            [(-4.6, 0.0), (0.0, 0.0), (4.6, 0.0)].into_iter().for_each(dot)
        }
    }
}
