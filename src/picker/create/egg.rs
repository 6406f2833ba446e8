//! The egg that stands in for a picture that is not drawn yet.

use std::f32::consts::TAU;

use egui::emath::Rot2;
use egui::{Color32, Pos2, Rect, Shape, Stroke, Ui, Vec2, pos2, vec2};

use crate::ui::theme::Palette;

const COLOURS: [Color32; 5] = [
    Color32::from_rgb(150, 118, 245),
    Color32::from_rgb(250, 160, 90),
    Color32::from_rgb(70, 195, 165),
    Color32::from_rgb(245, 125, 170),
    Color32::from_rgb(95, 170, 245),
];
/// Each spot's middle and radius. Here and below, the egg's middle is 0, and its top is at y = -1.
const SPOTS: [[f32; 3]; 5] = [
    [-0.30, 0.42, 0.19],
    [0.36, 0.10, 0.14],
    [0.20, 0.66, 0.09],
    [0.12, -0.52, 0.10],
    [-0.16, -0.08, 0.07],
];
const CRACK: [[f32; 2]; 6] =
    [[0.69, -0.28], [0.44, -0.14], [0.26, -0.36], [0.02, -0.16], [-0.14, -0.34], [-0.32, -0.22]];
const OUTLINE_POINTS: usize = 48;

/// How one egg looks.
pub struct Egg {
    /// Chooses its colour and its spots.
    pub number: usize,
    /// Whether its picture is on its way, which gives it its full colour.
    pub is_awake: bool,
    pub is_cracked: bool,
    /// How far it leans, in radians.
    pub tilt: f32,
}

impl Egg {
    /// Paints it standing where a pet would stand in `area`.
    pub fn paint(&self, ui: &Ui, area: Rect) {
        let (palette, painter) = (Palette::of(ui.ctx()), ui.painter());
        let colour = COLOURS[self.number % COLOURS.len()];
        let [shell, spot] = match (self.is_awake, ui.visuals().dark_mode) {
            (true, _) => [Color32::WHITE.lerp_to_gamma(colour, 0.42), colour],
            (false, false) => [0.2, 0.42].map(|share| palette.card.lerp_to_gamma(colour, share)),
            (false, true) => [0.3, 0.56].map(|share| palette.card.lerp_to_gamma(colour, share)),
        };
        let (unit, turn) = (0.36 * area.height(), Rot2::from_angle(self.tilt));
        let ground = pos2(area.center().x, area.bottom() - 0.08 * area.height());
        // It rolls on its round end, whose centre is this far above the ground.
        let (radius, side) = (0.7 * unit, if self.number.is_multiple_of(2) { 1.0 } else { -1.0 });
        let pivot = ground + vec2(self.tilt * radius, -radius);
        let place = |x: f32, y: f32| -> Pos2 { pivot + turn * (vec2(x, y - 0.3) * unit) };

        let shadow = Color32::from_black_alpha(if ui.visuals().dark_mode { 60 } else { 16 });
        let under = pos2(pivot.x, ground.y);
        painter.add(Shape::ellipse_filled(under, vec2(0.62, 0.11) * unit, shadow));
        let outline = (0..OUTLINE_POINTS).map(|index| {
            let Vec2 { x, y } = Vec2::angled(TAU * index as f32 / OUTLINE_POINTS as f32);
            place(0.76 * x * (1.0 + 0.15 * y), y)
        });
        painter.add(Shape::convex_polygon(outline.collect(), shell, Stroke::NONE));
        for [x, y, radius] in SPOTS {
            painter.circle_filled(place(side * x, y), radius * unit, spot);
        }
        let shine = Color32::from_white_alpha(if ui.visuals().dark_mode && !self.is_awake {
            24
        } else {
            150
        });
        let (from, to) = (place(-0.46, -0.40), place(-0.32, -0.66));
        let along = |step: u8| {
            let end = if step < 8 { from } else { to };
            let angle = (to - from).angle() + TAU / 4.0 + TAU / 14.0 * f32::from(step - step / 8);
            end + Vec2::angled(angle) * 0.06 * unit
        };
        painter.add(Shape::convex_polygon((0..16).map(along).collect(), shine, Stroke::NONE));
        if self.is_cracked {
            let ink = Stroke::new(0.05 * unit, colour.lerp_to_gamma(Color32::BLACK, 0.5));
            painter.add(Shape::line(CRACK.map(|[x, y]| place(x, y)).into(), ink));
        }
    }
}
