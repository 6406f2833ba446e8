//! Painting one tile of the grid.

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align2, Color32, FontId, Pos2, Rect, Response, Role, Sense, Shape, Stroke, StrokeKind, Ui,
    WidgetInfo, pos2, vec2,
};

use super::loader::LoadKey;
use super::pictures::{PictureCache, PictureSource, STILL, StillPicture};
use crate::ui::theme::{self, Palette};

pub const RADIUS: u8 = 12;
pub const HEIGHT: f32 = 166.0;
pub const HEIGHT_WITH_BUTTON: f32 = 202.0;

/// What one tile of the grid shows.
pub struct Tile {
    /// The tile's identity. It survives a change to the pet, so that the tile keeps the focus.
    pub key: LoadKey,
    pub title: String,
    pub caption: String,
    pub image: TileImage,
    pub is_current: bool,
    pub button: Option<TileButton>,
}

/// The picture on a tile: a pet, the symbol for mini mode, or the symbol for a broken pet.
pub enum TileImage {
    Picture(PictureSource),
    Mini,
    Broken,
}

/// The button on a gallery's tile.
pub struct TileButton {
    pub label: &'static str,
    /// How much of the button is filled in as a progress bar, from 0 to 1.
    pub progress: f32,
}

impl TileImage {
    pub fn paint(&self, ui: &Ui, pictures: &mut PictureCache, area: Rect) {
        let (palette, painter) = (Palette::of(ui.ctx()), ui.painter());
        let (centre, unit) = (area.center(), area.width() / STILL.x);
        let sign = |text, colour: Color32| {
            painter.circle_filled(centre, 24.0 * unit, colour.gamma_multiply(0.15));
            painter.text(centre, Align2::CENTER_CENTER, text, theme::bold(26.0 * unit), colour);
        };
        match self {
            Self::Broken => sign("!", palette.bad),
            Self::Picture(source) => match pictures.still(ui.ctx(), source) {
                StillPicture::Ready(picture) => picture.paint(ui, area),
                StillPicture::Missing => sign("?", palette.faint),
                StillPicture::Loading => sign("", palette.faint),
            },
            Self::Mini => {
                let part = |x, y, width, height| {
                    Rect::from_min_size(centre + vec2(x, y) * unit, vec2(width, height) * unit)
                };
                let (card, line) =
                    (part(-42.0, -32.0, 84.0, 36.0), Stroke::new(1.0, palette.faint));
                painter.rect(card, 8.0 * unit, palette.window, line, StrokeKind::Inside);
                painter.circle_filled(centre + vec2(-29.0, -14.0) * unit, 4.0 * unit, palette.good);
                painter.rect_filled(part(-19.0, -22.0, 50.0, 5.0), 3.0 * unit, palette.faint);
                painter.rect_filled(part(-19.0, -11.0, 32.0, 5.0), 3.0 * unit, palette.border);
                let badge = centre + vec2(0.0, 24.0) * unit;
                painter.circle_filled(badge, 13.0 * unit, palette.accent);
                let font = theme::bold(14.0 * unit);
                painter.text(badge, Align2::CENTER_CENTER, "1", font, palette.on_accent);
            }
        }
    }
}

impl Tile {
    pub fn picture_area(area: Rect) -> Rect {
        Rect::from_center_size(pos2(area.center().x, area.top() + 12.0 + STILL.y / 2.0), STILL)
    }

    /// Describes the tile to screen readers.
    pub fn announce(&self, response: &Response) {
        response.widget_info(|| match self.button {
            Some(_) => WidgetInfo::labeled(Role::Button, true, &self.title),
            None => WidgetInfo::selected(Role::RadioButton, true, self.is_current, &self.title),
        });
        response.ctx.accesskit_node_builder(response.id, |node| {
            node.set_description(self.caption.as_str());
        });
    }

    /// Paints everything but the tile's picture and its button.
    pub fn paint(&self, ui: &Ui, area: Rect, is_selected: bool, is_hovered: bool) {
        let (palette, painter) = (Palette::of(ui.ctx()), ui.painter());
        let fill = if self.is_current { palette.accent_soft } else { palette.card };
        let edge = match (is_selected, is_hovered) {
            (true, _) => Stroke::new(2.0, palette.accent),
            (false, true) => Stroke::new(1.0, palette.accent),
            (false, false) => Stroke::new(1.0, palette.border),
        };
        painter.rect(area, RADIUS, fill, edge, StrokeKind::Inside);

        let line = |text: &str, top: f32, font, colour| {
            let mut job = LayoutJob::simple_singleline(text.to_owned(), font, colour);
            job.wrap = TextWrapping::truncate_at_width(area.width() - 16.0);
            let galley = painter.layout_job(job);
            let left = area.center().x - galley.size().x / 2.0;
            painter.galley(pos2(left, area.top() + top), galley, colour);
        };
        let caption = match self.image {
            TileImage::Broken => palette.bad,
            _ if self.is_current => palette.accent_text,
            _ => palette.faint,
        };
        line(&self.title, 122.0, theme::bold(13.5), palette.text);
        line(&self.caption, 141.0, FontId::proportional(11.5), caption);
        if self.is_current {
            tick(ui, area.right_top() + vec2(-16.0, 16.0));
        }
    }

    /// Draws the tile's button, and returns whether it was clicked. The keyboard presses it through
    /// the tile itself.
    pub fn button(&self, ui: &Ui, tile: &Response) -> bool {
        let Some(TileButton { label, progress }) = self.button else { return false };
        let corner = tile.rect.left_bottom() + vec2(12.0, -38.0);
        let area = Rect::from_min_size(corner, vec2(tile.rect.width() - 24.0, 26.0));
        let response = ui.interact(area, tile.id.with("button"), Sense::CLICK);
        let name = || format!("{label} {}", self.title);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name()));

        let (palette, painter) = (Palette::of(ui.ctx()), ui.painter());
        let (fill, ink) = match response.hovered() && progress == 0.0 {
            true => (palette.accent, palette.on_accent),
            false => (palette.accent_soft, palette.accent_text),
        };
        painter.rect_filled(area, 13, fill);
        if progress > 0.0 {
            let done = painter.with_clip_rect(area.split_left_right_at_fraction(progress).0);
            done.rect_filled(area, 13, palette.accent.gamma_multiply(0.35));
        }
        painter.text(area.center(), Align2::CENTER_CENTER, label, theme::bold(12.5), ink);
        response.clicked()
    }
}

pub fn tick(ui: &Ui, centre: Pos2) {
    let palette = Palette::of(ui.ctx());
    let points = [vec2(-4.0, 0.2), vec2(-1.2, 3.0), vec2(4.0, -3.0)].map(|point| centre + point);
    ui.painter().circle_filled(centre, 9.0, palette.accent);
    ui.painter().add(Shape::line(points.into(), Stroke::new(1.8, palette.on_accent)));
}
