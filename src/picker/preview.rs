//! The large preview of the selected pet. It plays every state, and follows the pointer.

use std::time::Instant;

use deskimp_core::activity::State;
use deskimp_core::behavior::gaze::Gaze;
use deskimp_core::model::geometry::{self, Point};
use deskimp_pets::pet::row::Row;
use egui::{Align2, FontId, Pos2, Rect, Role, Sense, Ui, WidgetInfo, vec2};

use super::loader::LoadKey;
use super::pictures::{AnimationTextures, PictureCache, STILL};
use super::playback::Playback;
use super::tile::{self, TileImage};
use crate::ui::theme::{self, Palette};
use crate::ui::widgets;

const STATES: [(Row, &str); 9] = [
    (Row::Idle, State::Idle.words().label),
    (Row::Working, State::Working.words().label),
    (Row::Waiting, State::Waiting.words().label),
    (Row::Review, State::Review.words().label),
    (Row::Failed, State::Failed.words().label),
    (Row::Waving, "Waving"),
    (Row::Jumping, "Jumping"),
    (Row::RunningLeft, "Run left"),
    (Row::RunningRight, "Run right"),
];

/// The state of the large preview's animation.
#[derive(Default)]
pub struct LivePreview {
    /// The key of the pet that was shown in the last frame.
    key: Option<LoadKey>,
    playback: Playback,
    /// The state that the user asked for, which stays once it has played.
    held: Option<Row>,
    shown: Option<Row>,
    gaze: Gaze,
}

impl LivePreview {
    /// Plays each state in turn.
    pub fn play_all(&mut self) {
        self.playback = Playback::of(STATES.into_iter().flat_map(|(row, _)| [row; 2]));
        (self.key, self.held) = (None, None);
    }

    /// Draws the preview. A new `key` resets the animation.
    pub fn picture(
        &mut self,
        ui: &mut Ui,
        pictures: &mut PictureCache,
        key: LoadKey,
        image: &TileImage,
    ) {
        if self.key.replace(key).is_some_and(|before| before != key) {
            *self = Self { key: Some(key), ..Self::default() };
        }
        let can_move = matches!(image, TileImage::Picture(source) if source.can_move());
        let size = if can_move { 2.0 * STILL } else { STILL };
        let (_, floor) = ui.allocate_space(vec2(ui.available_width(), size.y + 16.0));
        ui.painter().rect_filled(floor, tile::RADIUS, Palette::of(ui.ctx()).window);
        let area = Rect::from_center_size(floor.center(), size);
        let animation = match image {
            TileImage::Picture(source) => pictures.animation(ui.ctx(), source),
            TileImage::Mini | TileImage::Broken => None,
        };
        match animation {
            Some(animation) => {
                let cell = self.cell(ui, animation, floor);
                animation.paint(ui, cell, area);
            }
            None => image.paint(ui, pictures, area),
        }
    }

    /// The cell to show in this frame.
    fn cell(&mut self, ui: &Ui, animation: &AnimationTextures, floor: Rect) -> usize {
        let (now, frames) = (Instant::now(), &animation.frames);
        let resting = self.held.unwrap_or(Row::Idle);
        let at_rest = frames.animations[resting].frames[0].cell;
        self.shown = Some(resting);
        if theme::reduced_motion(ui.ctx()) {
            return at_rest;
        }
        let playing = self.playback.advance(ui.ctx(), &frames.animations);
        // While a state is shown, follow the pointer only when it is over the preview.
        let is_busy = playing.is_some() || resting != Row::Idle;
        let pointer = ui.input(|input| {
            input.pointer.hover_pos().filter(|_| input.pointer.delta() != egui::Vec2::ZERO)
        });
        if let Some(pointer) = pointer.filter(|&pointer| !is_busy || floor.contains(pointer)) {
            let point = |at: Pos2| Point::new(at.x as i32, at.y as i32);
            let head = point(floor.center() - vec2(24.0, 24.0));
            self.gaze.follow(now, geometry::Rect::new(head.x, head.y, 48, 48), point(pointer));
        }
        if let Some(cell) = self.gaze.direction(now).and_then(|way| frames.gaze_cell(way)) {
            ui.ctx().request_repaint_after(self.gaze.lets_go(now).unwrap_or(now) - now);
            return cell;
        }
        let (row, cell) = playing.unwrap_or((resting, at_rest));
        self.shown = Some(row);
        cell
    }

    /// Draws a button for each state, with the one that is playing lit.
    pub fn states(&mut self, ui: &mut Ui) {
        const GAP: f32 = 6.0;
        let palette = Palette::of(ui.ctx());
        let pitch = vec2(((ui.available_width() + GAP) / 3.0).floor(), 26.0 + GAP);
        let (_, all) = ui.allocate_space(3.0 * pitch - vec2(GAP, GAP));
        for (index, (row, label)) in STATES.into_iter().enumerate() {
            let corner = all.min + vec2((index % 3) as f32, (index / 3) as f32) * pitch;
            let area = Rect::from_min_size(corner, pitch - vec2(GAP, GAP));
            let response = ui.interact(area, ui.make_persistent_id(label), Sense::click());
            let is_lit = self.shown.unwrap_or(Row::Idle) == row;
            response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_lit, label));
            let (fill, ink) = match (is_lit, response.hovered()) {
                (true, _) => (palette.accent_soft, palette.accent_text),
                (false, true) => (palette.raised, palette.text),
                (false, false) => (palette.window, palette.faint),
            };
            let font = FontId::proportional(12.5);
            ui.painter().rect_filled(area, 8, fill);
            ui.painter().text(area.center(), Align2::CENTER_CENTER, label, font, ink);
            widgets::focus_ring(ui, &response, 8);
            if response.clicked() {
                (self.playback, self.held) = (Playback::of([row; 5]), Some(row));
                self.gaze = Gaze::default();
                ui.ctx().request_repaint();
            }
        }
    }
}
