//! The twelve tiles. A picture that is missing is an egg, and each plays as it arrives.

use std::f32::consts::TAU;
use std::time::{Duration, Instant};

use deskimp_pets::workshop::draw::{Status, Subject};
use egui::{
    Align2, Color32, FontId, Rect, Role, ScrollArea, Sense, Stroke, StrokeKind, Ui, WidgetInfo,
    pos2, vec2,
};

use super::draft::{Draft, Slot};
use super::egg::Egg;
use super::words;
use crate::picker::tile::{self, Tile};
use crate::ui::theme::{self, Palette};
use crate::ui::widgets;

const GAP: f32 = 12.0;
/// Room for the focus ring.
const MARGIN: f32 = 4.0;
const SCROLL_BAR: f32 = 12.0;
const MIN_TILE_WIDTH: f32 = 116.0;
/// How long a row plays after it arrives, or after the pointer comes to it. Nothing loops for ever,
/// so that an idle window stops drawing.
const PLAY_TIME: Duration = Duration::from_secs(6);
/// An egg rocks for the first part of each period, and then rests. Both are in seconds.
const ROCKING_TIME: f32 = 0.9;
const ROCKING_PERIOD: f32 = 2.4;
const ROCKING_STEP: Duration = Duration::from_millis(40);

/// The tiles' selection and animation.
pub struct Board {
    pub selected: Subject,
    /// When each picture was last asked to play.
    began: [Option<Instant>; Subject::COUNT],
    hovered: Option<Subject>,
}

impl Default for Board {
    fn default() -> Self {
        let began = [None; Subject::COUNT];
        Self { selected: Subject::Character, began, hovered: None }
    }
}

impl Board {
    pub fn play(&mut self, subject: Subject) {
        self.began[subject.index()] = Some(Instant::now());
    }

    /// Draws the tiles, and returns whether one was clicked.
    pub fn show(&mut self, ui: &mut Ui, draft: &Draft) -> bool {
        let tiles = |ui: &mut Ui| {
            let width = ui.available_width() - 2.0 * MARGIN - SCROLL_BAR + GAP;
            let fits = |&columns: &usize| width / columns as f32 >= MIN_TILE_WIDTH + GAP;
            let columns = [6, 4, 3].into_iter().find(fits).unwrap_or(2);
            let pitch = vec2((width / columns as f32).floor(), tile::HEIGHT + GAP);
            let height = pitch.y * (Subject::COUNT / columns) as f32 - GAP + 2.0 * MARGIN;
            let (_, all) = ui.allocate_space(vec2(ui.available_width(), height));
            let (was_hovered, mut is_clicked) = (self.hovered.take(), false);
            for (index, subject) in Subject::all().enumerate() {
                let place = vec2((index % columns) as f32, (index / columns) as f32) * pitch;
                let corner = all.min + vec2(MARGIN, MARGIN) + place;
                let area = Rect::from_min_size(corner, pitch - vec2(GAP, GAP));
                is_clicked |= self.tile(ui, draft, subject, area, was_hovered == Some(subject));
            }
            is_clicked
        };
        ScrollArea::vertical().auto_shrink(false).show(ui, tiles).inner
    }

    fn tile(
        &mut self,
        ui: &Ui,
        draft: &Draft,
        subject: Subject,
        area: Rect,
        was_hovered: bool,
    ) -> bool {
        let (palette, painter) = (Palette::of(ui.ctx()), ui.painter());
        let (slot, title) = (draft.slot(subject), words::title(subject));
        let response = ui.interact(area, ui.make_persistent_id(title), Sense::click());
        if response.hovered() {
            self.hovered = Some(subject);
        }
        if response.clicked() {
            self.selected = subject;
        }
        if response.clicked() || response.gained_focus() || (response.hovered() && !was_hovered) {
            self.play(subject);
        }
        let (is_selected, (caption, ink)) =
            (self.selected == subject, caption(subject, slot, palette));
        let name = format!("{title}: {caption}");
        response.widget_info(|| WidgetInfo::selected(Role::RadioButton, true, is_selected, &name));

        let fill = if slot.is_being_drawn() { palette.accent_soft } else { palette.card };
        let edge = match (is_selected, response.hovered()) {
            (true, _) => Stroke::new(2.0, palette.accent),
            (false, true) => Stroke::new(1.0, palette.accent),
            (false, false) => Stroke::new(1.0, palette.border),
        };
        painter.rect(area, tile::RADIUS, fill, edge, StrokeKind::Inside);
        self.picture(ui, draft, subject, Tile::picture_area(area));
        let line = |top: f32| pos2(area.center().x, area.top() + top);
        painter.text(line(122.0), Align2::CENTER_TOP, title, theme::bold(13.5), palette.text);
        painter.text(line(141.0), Align2::CENTER_TOP, caption, FontId::proportional(11.5), ink);
        widgets::focus_ring(ui, &response, tile::RADIUS);
        response.clicked()
    }

    /// Paints a picture, or its egg. While Codex draws and the user watches, every row plays.
    pub fn picture(&self, ui: &Ui, draft: &Draft, subject: Subject, area: Rect) {
        let (slot, number) = (draft.slot(subject), subject.index());
        let may_move = !theme::reduced_motion(ui.ctx());
        let is_watched = may_move && draft.is_drawing && ui.input(|input| input.focused);
        let played = self.began[number].map(|began| began.elapsed()).filter(|_| may_move);
        if let Some(reel) = slot.reel.as_ref().filter(|_| !slot.is_being_drawn()) {
            return reel.paint(ui, area, played.filter(|&it| is_watched || it < PLAY_TIME));
        }
        let mut rocked = played.map_or(ROCKING_TIME, |played| played.as_secs_f32());
        if is_watched && slot.is_being_drawn() {
            rocked = (ui.input(|input| input.time) as f32 + 0.7 * number as f32) % ROCKING_PERIOD;
            ui.ctx().request_repaint_after_secs(ROCKING_PERIOD - rocked);
        }
        let progress = (rocked / ROCKING_TIME).min(1.0);
        if progress < 1.0 {
            ui.ctx().request_repaint_after(ROCKING_STEP);
        }
        let tilt = 0.3 * (2.0 * TAU * progress).sin() * (1.0 - progress);
        let is_awake = slot.status != Status::Missing && slot.status != Status::Queued;
        Egg { number, is_awake, is_cracked: is_awake || !slot.setback.is_empty(), tilt }
            .paint(ui, area);
    }
}

/// Where a picture stands, in a few words, and their colour.
fn caption(subject: Subject, slot: &Slot, palette: Palette) -> (String, Color32) {
    let (text, ink) = match (slot.status, subject) {
        (Status::Missing, _) if !slot.setback.is_empty() => ("Didn't come out", palette.bad),
        (Status::Missing, Subject::Character) => ("Comes first", palette.faint),
        (Status::Missing, Subject::Strip(strip)) => {
            return (format!("{} poses", strip.pose_count()), palette.faint);
        }
        (Status::Queued, _) => ("In line", palette.faint),
        (Status::Drawing, _) => ("Drawing…", palette.accent_text),
        (Status::Redrawing, _) => ("Trying again…", palette.accent_text),
        (Status::Unapproved, _) => ("Like it?", palette.accent_text),
        (Status::Done, _) if slot.faults.is_empty() => ("Ready", palette.good),
        (Status::Done, _) if slot.reel.is_none() => ("Can't be used", palette.bad),
        (Status::Done, _) => ("Has a flaw", palette.warn),
    };
    (text.into(), ink)
}
