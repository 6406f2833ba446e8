//! Shaping and drawing single lines of text in the system's fonts, in any script.

use std::sync::Arc;

use cosmic_text::{
    Attrs, Buffer, CacheKey, Color, Ellipsize, EllipsizeHeightLimit, Family, Font, FontSystem,
    Metrics, Shaping, SwashCache, Weight, Wrap,
};
use deskimp_core::activity::card::{MeasureText, Typeface};
use deskimp_core::model::geometry::{Point, Rect, Size};

use super::canvas::Canvas;
use super::recent::Recent;
use super::theme::Colour;

/// Enough for the lines of an open card, or of a stack of closed ones.
const KEPT_LINES: usize = 64;

/// The fonts to try, in order: desktops' own interface fonts, then ones that most systems have.
const FAMILIES: [&str; 9] = [
    "Segoe UI",
    "Helvetica Neue",
    "Adwaita Sans",
    "Inter",
    "Ubuntu",
    "Cantarell",
    "Noto Sans",
    "Liberation Sans",
    "DejaVu Sans",
];

/// The same for commands. None of these joins characters such as `!=` into one sign.
const MONOSPACE_FAMILIES: [&str; 8] = [
    "Cascadia Mono",
    "Consolas",
    "Menlo",
    "Adwaita Mono",
    "DejaVu Sans Mono",
    "Noto Sans Mono",
    "Liberation Mono",
    "Ubuntu Mono",
];

/// The size and weight of text.
#[derive(Debug, Clone, Copy)]
pub struct Style {
    size: f32,
    weight: Weight,
    is_monospace: bool,
    /// A line that is too long loses its start instead of its end.
    keeps_end: bool,
}

impl Style {
    pub fn plain(logical_size: f32, scale: f64) -> Self {
        let size = logical_size * scale as f32;
        Self { size, weight: Weight::NORMAL, is_monospace: false, keeps_end: false }
    }

    pub fn bold(logical_size: f32, scale: f64) -> Self {
        Self { weight: Weight::BOLD, ..Self::plain(logical_size, scale) }
    }

    /// The style of a card's rows.
    pub fn of(typeface: Typeface, scale: f64) -> Self {
        match typeface {
            Typeface::Plain => Self::plain(12.0, scale),
            Typeface::Bold => Self::bold(12.0, scale),
            Typeface::Monospace => Self { is_monospace: true, ..Self::plain(11.5, scale) },
        }
    }

    pub fn keeping_end(self) -> Self {
        Self { keeps_end: true, ..self }
    }

    fn key(self, text: &str) -> TextKey {
        (text.into(), self.size.to_bits(), self.weight, [self.is_monospace, self.keeps_end])
    }
}

/// A text and its style, in a form that can be hashed.
type TextKey = (Box<str>, u32, Weight, [bool; 2]);

/// One line of text that is ready to draw. Places are from its room's top left corner.
#[derive(Default, PartialEq, Eq)]
pub(crate) struct TextLine {
    glyphs: Vec<(CacheKey, Point)>,
    pub width: i32,
    /// All that drawing it touches.
    pub ink: Rect,
}

/// One installed font. Its bytes are those of the file, which may hold others.
pub struct InstalledFont {
    pub name: String,
    pub index: u32,
    font: Arc<Font>,
}

impl AsRef<[u8]> for InstalledFont {
    fn as_ref(&self) -> &[u8] {
        self.font.data()
    }
}

/// The system's fonts, and a cache of their glyphs and of the latest lines.
pub struct Fonts {
    system: FontSystem,
    glyphs: SwashCache,
    widths: Recent<TextKey, i32, KEPT_LINES>,
    lines: Recent<(TextKey, [i32; 2]), Arc<TextLine>, KEPT_LINES>,
}

impl Fonts {
    /// Scans every installed font. It is slow, so keep it off the event loop.
    pub fn load() -> Result<Self, String> {
        let mut system = FontSystem::new();
        let installed =
            || system.db().faces().flat_map(|face| &face.families).map(|(family, _)| family);
        let first_of = |wanted: &[&str]| {
            wanted.iter().find_map(|wanted| installed().find(|family| family == wanted)).cloned()
        };
        let any_monospace = system.db().faces().filter(|face| face.monospaced);
        let any_monospace =
            any_monospace.flat_map(|face| &face.families).map(|(name, _)| name).next();
        let monospace = first_of(&MONOSPACE_FAMILIES).or(any_monospace.cloned());
        let family = first_of(&FAMILIES).or_else(|| installed().next().cloned());
        let family =
            family.ok_or("no font is installed; install one, such as fonts-dejavu-core")?;
        system.db_mut().set_monospace_family(monospace.unwrap_or(family.clone()));
        system.db_mut().set_sans_serif_family(family);
        Ok(Self {
            system,
            glyphs: SwashCache::new(),
            widths: Recent::default(),
            lines: Recent::default(),
        })
    }

    /// The width of one line of text, in device pixels.
    pub fn width(&mut self, text: &str, style: Style) -> i32 {
        self.widths.get(style.key(text), || {
            width_of(&shape(&mut self.system, text, style, style.size, None)).ceil() as i32
        })
    }

    /// Whether some font has a glyph for every character.
    pub fn covers(&mut self, text: &str) -> bool {
        let line = shape(&mut self.system, text, Style::plain(16.0, 1.0), 16.0, None);
        line.layout_runs().flat_map(|run| run.glyphs).all(|glyph| glyph.glyph_id != 0)
    }

    /// The font that we would draw this letter in, if any has it.
    pub fn face_for(&mut self, letter: &str, typeface: Typeface) -> Option<InstalledFont> {
        let line = shape(&mut self.system, letter, Style::of(typeface, 1.0), 16.0, None);
        let glyph =
            line.layout_runs().next()?.glyphs.first().filter(|glyph| glyph.glyph_id != 0)?;
        let font = self.system.get_font(glyph.font_id, glyph.font_weight)?;
        let about = self.system.db().face(glyph.font_id)?;
        Some(InstalledFont { name: about.post_script_name.clone(), index: about.index, font })
    }

    /// Draws one [`Self::line`] in the area. Returns the width that it takes.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        text: &str,
        style: Style,
        colour: Colour,
        area: Rect,
    ) -> i32 {
        let line = self.line(text, style, area.size());
        self.draw_line(canvas, &line, colour, area.origin());
        line.width
    }

    /// One line, centred in the room's height. A line that is too long gets an ellipsis.
    pub(crate) fn line(&mut self, text: &str, style: Style, room: Size) -> Arc<TextLine> {
        if room.width <= 0 {
            return Arc::default();
        }
        self.lines.get((style.key(text), [room.width, room.height]), || {
            let (height, width) = (room.height as f32, Some(room.width as f32));
            let shaped = shape(&mut self.system, text, style, height, width);
            let (mut glyphs, mut ink) = (Vec::new(), None::<Rect>);
            for run in shaped.layout_runs() {
                for glyph in run.glyphs.iter().map(|it| it.physical((0.0, run.line_y), 1.0)) {
                    let image = self.glyphs.get_image(&mut self.system, glyph.cache_key);
                    let Some(place) = image.as_ref().map(|image| image.placement) else { continue };
                    let size = Size::new(place.width as i32, place.height as i32);
                    let bounds =
                        Rect::at(Point::new(glyph.x + place.left, glyph.y - place.top), size);
                    ink = Some(ink.map_or(bounds, |ink| ink.union(bounds)));
                    glyphs.push((glyph.cache_key, Point::new(glyph.x, glyph.y)));
                }
            }
            // Stacked accents would otherwise run into the next line.
            let ink =
                ink.and_then(|ink| ink.intersection(Rect { y: 0, height: room.height, ..ink }));
            let width = width_of(&shaped).ceil() as i32;
            Arc::new(TextLine { glyphs, width, ink: ink.unwrap_or_default() })
        })
    }

    /// Draws a line whose room has this top left corner.
    pub(crate) fn draw_line(
        &mut self,
        canvas: &mut Canvas,
        line: &TextLine,
        [red, green, blue, alpha]: Colour,
        corner: Point,
    ) {
        let colour = Color::rgba(red, green, blue, alpha);
        for &(glyph, origin) in &line.glyphs {
            self.glyphs.with_pixels(&mut self.system, glyph, colour, |x, y, colour| {
                let point = origin + Point::new(x, y);
                if colour.a() > 0 && line.ink.contains(point) {
                    canvas.blend(corner + point, colour.as_rgba());
                }
            });
        }
    }
}

/// Lays out one line. With `room`, it is shortened to that width.
fn shape(
    system: &mut FontSystem,
    text: &str,
    style: Style,
    height: f32,
    room: Option<f32>,
) -> Buffer {
    let mut line = Buffer::new_empty(Metrics::new(style.size, height.max(1.0)));
    line.set_wrap(Wrap::None);
    let ellipsize = if style.keeps_end { Ellipsize::Start } else { Ellipsize::End };
    line.set_ellipsize(ellipsize(EllipsizeHeightLimit::Lines(1)));
    line.set_size(room, None);
    let family = if style.is_monospace { Family::Monospace } else { Family::SansSerif };
    let attributes = Attrs::new().family(family).weight(style.weight);
    line.set_text(text, &attributes, Shaping::Advanced, Some(cosmic_text::Align::Left));
    line.shape_until_scroll(system, false);
    line
}

impl MeasureText for Fonts {
    fn text_width(&mut self, text: &str, typeface: Typeface) -> f32 {
        let style = Style::of(typeface, 1.0);
        width_of(&shape(&mut self.system, text, style, style.size, None))
    }
}

fn width_of(line: &Buffer) -> f32 {
    line.layout_runs().map(|run| run.line_w).fold(0.0, f32::max)
}
