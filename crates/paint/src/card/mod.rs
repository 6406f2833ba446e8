//! Painting one card. Lengths are logical pixels.

pub mod agent_mark;
mod buttons;
mod header;
mod rows;

use deskimp_core::activity::State;
use deskimp_core::activity::card::{Card, CardContent, SHADOW};
use deskimp_core::model::geometry::{Point, Rect, Size, scaled};

use super::canvas::Shapes;
use super::drawing::Drawing;
use super::fonts::{Fonts, Style};
use super::theme::{Colour, Theme, mixed};

const RADIUS: f32 = 14.0;
const SHADOW_COLOUR: [u8; 3] = [10, 6, 30];

/// Lists what a card is made of. The drawing is larger than `size` by the shadow on every side.
pub fn draw(fonts: &mut Fonts, card: &Card, size: Size, scale: f64, theme: Theme) -> Drawing {
    let shadow = scaled(SHADOW, scale);
    let body = Rect::at(Point::new(shadow, shadow), size);
    let drawing = Drawing::new(body.grown(shadow).size());
    let mut brush = CardBrush { drawing, fonts, body, scale, theme };
    match card {
        Card::Thread(content) => {
            brush.panel(content);
            brush.header(content);
            brush.rows(content);
            brush.buttons(content);
        }
        Card::More(count) => {
            brush.panel(&CardContent::default());
            let (text, style) = (format!("{count} more"), Style::plain(11.5, scale));
            let x = body.center().x - brush.fonts.width(&text, style) / 2;
            brush.text(&text, style, theme.faint_text, Rect { x, ..body });
        }
    }
    brush.drawing
}

/// The drawing of one card, and all that is needed to draw on it.
struct CardBrush<'a> {
    drawing: Drawing,
    fonts: &'a mut Fonts,
    /// The card without its shadow, in the drawing's pixels.
    body: Rect,
    scale: f64,
    theme: Theme,
}

impl CardBrush<'_> {
    fn px(&self, logical: i32) -> i32 {
        scaled(logical, self.scale)
    }

    /// A wait has a thick border in its colour, and a failure a thin one.
    fn panel(&mut self, content: &CardContent) {
        let (body, theme, radius) = (self.body, self.theme, RADIUS * self.scale as f32);
        // The shadow's layers together stay too faint to count as clickable.
        for spread in 1..SHADOW {
            let layer = Rect { y: body.y + self.px(1), ..body }.grown(self.px(spread));
            let [red, green, blue] = SHADOW_COLOUR;
            let colour = [red, green, blue, (8 - spread) as u8];
            self.drawing.fill(layer, radius + self.px(spread) as f32, colour);
        }
        let (state, hairline) = (theme.state(content.state), self.scale.max(1.0) as i32);
        let (border, line) = match content.state {
            State::Waiting => (state, self.px(2)),
            _ if content.is_hovered => (state, hairline),
            State::Failed => (mixed(theme.border, state, 0.6), hairline),
            _ => (theme.border, hairline),
        };
        self.drawing.fill(body, radius, border);
        self.drawing.fill(body.grown(-line), radius - line as f32, theme.background);
    }

    /// Draws text at the left of `area`, and returns the part of it that is left.
    fn text(&mut self, text: &str, style: Style, colour: Colour, area: Rect) -> Rect {
        let line = self.fonts.line(text, style, area.size());
        let taken = line.width;
        self.drawing.text(line, colour, area.origin());
        without_left(area, taken)
    }

    /// Draws text at the right of `area`, and returns the part of it that is left.
    fn text_at_right(&mut self, text: &str, style: Style, colour: Colour, area: Rect) -> Rect {
        let width = self.fonts.width(text, style).min(area.width);
        self.text(text, style, colour, Rect { x: area.right() - width, width: width + 1, ..area });
        Rect { width: area.width - width, ..area }
    }
}

fn without_left(area: Rect, taken: i32) -> Rect {
    Rect { x: area.x + taken, width: area.width - taken, ..area }
}

fn without_right(area: Rect, taken: i32) -> Rect {
    Rect { width: area.width - taken, ..area }
}
