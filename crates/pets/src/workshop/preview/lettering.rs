//! Text in the system's fonts, or in capitals of our own on a machine that has none.

use deskimp_core::model::geometry::{Point, Rect, Size};
use deskimp_paint::canvas::{Canvas, Shapes};
use deskimp_paint::fonts::{Fonts, Style};
use deskimp_paint::theme::Colour;

const ALPHABET: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-.,°×·";
/// The built-in letters, three dots by five. Each octal digit is a line, from the top.
const GLYPHS: [u16; 42] = [
    0o25755, 0o65656, 0o34443, 0o65556, 0o74647, 0o74644, 0o34553, 0o55755, 0o72227, 0o11152,
    0o55655, 0o44447, 0o57755, 0o75555, 0o25552, 0o65644, 0o25573, 0o65655, 0o34216, 0o72222,
    0o55557, 0o55552, 0o55775, 0o55255, 0o55222, 0o71247, 0o75557, 0o26227, 0o71747, 0o71317,
    0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717, 0o00700, 0o00002, 0o00024, 0o66000,
    0o05250, 0o00200,
];

/// The size, weight and colour of text.
#[derive(Clone, Copy)]
pub struct TextPen {
    pub size: i32,
    pub bold: bool,
    pub colour: Colour,
}

impl TextPen {
    fn style(self) -> Style {
        if self.bold {
            Style::bold(self.size as f32, 1.0)
        } else {
            Style::plain(self.size as f32, 1.0)
        }
    }

    fn dot(self) -> i32 {
        (self.size + 3) / 7
    }
}

/// Draws text in the system's fonts, or in built-in capitals if there are none.
pub struct Lettering<'a>(pub Option<&'a mut Fonts>);

impl Lettering<'_> {
    /// Whether every character of the text can be drawn.
    pub fn covers(&mut self, text: &str) -> bool {
        match &mut self.0 {
            Some(fonts) => fonts.covers(text),
            None => text.chars().all(|letter| letter == ' ' || glyph(letter).is_some()),
        }
    }

    pub fn width(&mut self, text: &str, pen: TextPen) -> i32 {
        match &mut self.0 {
            Some(fonts) => fonts.width(text, pen.style()),
            None => text.chars().count() as i32 * 4 * pen.dot(),
        }
    }

    /// Draws one line of text. `start` is the middle of the line's left end. Returns the width
    /// drawn.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        text: &str,
        pen: TextPen,
        start: Point,
        room: i32,
    ) -> i32 {
        let width = self.width(text, pen).min(room);
        if let Some(fonts) = &mut self.0 {
            let area = Rect::new(start.x, start.y - pen.size, room, pen.size * 2);
            fonts.draw(canvas, text, pen.style(), pen.colour, area);
            return width;
        }
        let dot = pen.dot();
        for (letter, place) in text.chars().zip(0..width / (4 * dot)) {
            let dots = glyph(letter).unwrap_or(0);
            for bit in (0..15).filter(|bit| dots >> (14 - bit) & 1 == 1) {
                let offset = Point::new((place * 4 + bit % 3) * dot, bit / 3 * dot - dot * 5 / 2);
                canvas.fill(Rect::at(start + offset, Size::new(dot, dot)), 0.0, pen.colour);
            }
        }
        width
    }

    pub fn centre(&mut self, canvas: &mut Canvas, text: &str, pen: TextPen, centre: Point) {
        let width = self.width(text, pen);
        self.draw(canvas, text, pen, centre - Point::new(width / 2, 0), width + pen.size);
    }
}

fn glyph(letter: char) -> Option<u16> {
    ALPHABET.chars().position(|known| known == letter.to_ascii_uppercase()).map(|at| GLYPHS[at])
}
